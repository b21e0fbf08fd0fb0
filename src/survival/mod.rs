//! Survival curves, comparisons and regression.
//!
//! ```
//! use markerstat::Context;
//! use markerstat::survival::{Survival, logrank};
//!
//! let follow_up = Survival::new(&[3.0, 4.0, 6.0, 5.0, 8.0, 9.0], &[1; 6]);
//! let test = logrank(&Context::new(), follow_up, &[0, 0, 0, 1, 1, 1], &Default::default())?;
//! assert_eq!(test.p_value, 0.2);
//! # Ok::<(), markerstat::Error>(())
//! ```

mod censoring;
mod cox;
mod curves;
mod logrank;
mod risk_sets;
mod screen;

pub use cox::concordance::{Concordance, concordance_index};
pub use cox::{Baseline, ChiSquare, Coefficients, CoxFit, CoxOptions, TermStatus, Ties, cox_fit};
pub use curves::kaplan_meier::{ConfType, KaplanMeier, KaplanMeierOptions, kaplan_meier};
pub use curves::summaries::{Curves, Entries, Landmarks, Medians, Quantiles, RestrictedMeans};
pub use logrank::pairwise::{PairwiseLogrank, PairwiseOptions, pairwise_logrank};
pub use logrank::test::{Logrank, LogrankOptions, PMethod, TestStatus, logrank};
pub use logrank::weights::Weights;
pub use risk_sets::data::Survival;

// What judging predictions needs.
pub(crate) use censoring::Censoring;
pub(crate) use cox::concordance::concordance_with;

// What screening genes against survival needs.
pub(crate) use cox::complete_rows;
pub(crate) use risk_sets::data::Subjects;
pub(crate) use risk_sets::steps::RiskSets;
pub(crate) use screen::cox::CoxScreen;
pub(crate) use screen::cutpoint::{CutSearch, CutpointLaw, cutpoint_tail, log_rank_scores};
pub(crate) use screen::split::{LANES, SplitTest, median_cut, test_splits};
