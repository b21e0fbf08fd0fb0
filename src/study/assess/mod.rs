//! Judging a signature on a cohort that it has not seen.

mod classes;
mod follow_up;
mod run;
mod tables;

pub use run::assess_signature;
pub use tables::{AssessOptions, Assessment, Calibration, Metrics, PredictionMeasure, Recall, Roc};
