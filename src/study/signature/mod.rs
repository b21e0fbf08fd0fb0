//! Selecting a signature, with every choice made inside the folds that judge it.

mod assignment;
mod calibration;
mod compare;
mod criterion;
mod ensemble;
mod fitter;
mod folds;
mod options;
mod panel;
mod penalized;
mod repeats;
mod select;
mod tally;

pub(super) use assignment::model_of_clusters;
pub use assignment::{AssignOptions, subtype_model};
pub use compare::{SelectorTable, compare_selectors};
pub use options::{Criterion, Rule, SignatureOptions, Stop};
pub use select::{Signature, select_signature};
