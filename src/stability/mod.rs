//! How much gene sets from different resamples agree.
//!
//! ```
//! use markerstat::stability::stability;
//! use markerstat::{Context, Sets};
//!
//! let sets: Sets = [[3, 5, 8], [3, 5, 8], [3, 5, 9]].iter().map(|set| &set[..]).collect();
//! let agreement = stability(&Context::new(), &sets, 100, &Default::default())?;
//! assert!(agreement.estimate > 0.7);
//! # Ok::<(), markerstat::Error>(())
//! ```

mod frequency;
mod measure;
mod membership;
mod pairwise;
mod rankings;

pub use measure::{Measure, Stability, StabilityOptions, stability};
pub use rankings::{
    AggregateRanking, RankingAgreement, RankingStability, aggregate_rankings, compare_rankings,
    ranking_stability,
};
