//! Selecting a signature, with every choice made inside the folds that judge it.

mod compare;
mod criterion;
mod folds;
mod model;
mod options;
mod predict;
mod select;

pub use compare::{SelectorTable, compare_selectors};
pub use model::SignatureModel;
pub use options::{Criterion, SignatureOptions, Stop};
pub use predict::{PredictOptions, Prediction, Scale, predict_signature};
pub use select::{Signature, select_signature};
