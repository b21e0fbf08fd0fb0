//! Trained rules as plain data: applying them to new samples, and turning them into text and back.

mod export;
mod predict;
mod rule;
mod scale;

pub use export::{ModelText, classifier_model, export_model, import_model};
pub use predict::{PredictOptions, Prediction, predict_signature};
pub(super) use rule::Decisions;
pub use rule::{ModelKind, Probabilities, SignatureModel};
pub use scale::{Scale, TrainingScale};
