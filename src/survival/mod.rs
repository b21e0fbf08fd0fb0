//! Survival curves, comparisons and regression.

mod concordance;
mod cox;
mod cutpoint;
mod data;
mod dealing;
mod kaplan_meier;
mod logrank;
mod logrank_permutation;
mod logrank_saddlepoint;
mod logrank_sums;
mod logrank_tilted;
mod pairwise;
mod schedule;
mod split;
mod summaries;
mod timeline;
mod weights;

pub use concordance::{Concordance, concordance_index};
pub use cox::{ChiSquare, Coefficients, CoxFit, CoxOptions, TermStatus, Ties, cox_fit};
pub use data::Survival;
pub use kaplan_meier::{ConfType, Curves, KaplanMeier, KaplanMeierOptions, kaplan_meier};
pub use logrank::{Logrank, LogrankOptions, PMethod, TestStatus, logrank};
pub use pairwise::{PairwiseLogrank, PairwiseOptions, pairwise_logrank};
pub use summaries::{Entries, Landmarks, Medians, Quantiles, RestrictedMeans};
pub use weights::Weights;

// What screening genes against survival needs.
pub(crate) use cox::{CoxScreen, complete_rows};
pub(crate) use cutpoint::{CutSearch, CutpointLaw, cutpoint_tail, log_rank_scores};
pub(crate) use data::Subjects;
pub(crate) use schedule::Schedule;
pub(crate) use split::{LANES, SplitTest, median_cut, test_splits};
