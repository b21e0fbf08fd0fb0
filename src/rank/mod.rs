//! Scoring and ranking genes against an outcome.
//!
//! ```
//! use markerstat::rank::{Design, Outcome, rank_genes};
//! use markerstat::{Context, Labels, Matrix};
//!
//! // Four donors, before and after a treatment.
//! let x = Matrix::row_major(&[10.0, 20.0, 30.0, 40.0, 11.0, 22.0, 33.0, 42.0], 1, 8)?;
//! let design = Design {
//!     classes: Labels::new(&[0, 0, 0, 0, 1, 1, 1, 1]),
//!     strata: Labels::new(&[0, 1, 2, 3, 0, 1, 2, 3]),
//!     ..Default::default()
//! };
//! let ranking = rank_genes(&Context::new(), x, Outcome::Design(design), &Default::default())?;
//! assert!(ranking.p_value[0] < 0.05);
//! # Ok::<(), markerstat::Error>(())
//! ```

mod cohort;
mod joint;
mod linear;
mod markers;
mod outcome;
mod p_values;
mod penalized;
mod permutation;
mod ranker;
mod ranking;
mod score;
mod scoring;
mod univariate;

pub(crate) use cohort::{Cohort, Response};
pub use markers::{MarkerOptions, MarkerTest, Markers, rank_markers};
pub use outcome::{Design, Numbers, Outcome};
pub(crate) use penalized::kernels::combine;
pub use penalized::model::{PathModel, PathPrediction, predict_path};
pub(crate) use penalized::net::{Net, Step};
pub use penalized::path::{PathOptions, PenalizedPath, penalized_path};
pub use permutation::{Permutations, PermuteOptions, permute_genes, permute_genes_part};
pub use ranker::{Combine, Effect, RankOptions, Ranker};
pub use ranking::{Ranking, rank_genes};
pub use score::GeneStatus;
pub(crate) use score::order_genes;
pub(crate) use scoring::{expression_of, score_expression, score_genes};
