//! Whole analyses, built from the areas below.
//!
//! ```
//! use markerstat::simulate::{simulate_cohort, simulate_truth};
//! use markerstat::study::select_signature;
//! use markerstat::{Context, Labels, Matrix};
//!
//! let ctx = Context::new();
//! let truth = simulate_truth(&ctx, 500, &Default::default())?;
//! let mut values = vec![0.0; 500 * 60];
//! let cohort = simulate_cohort(&ctx, &truth, 60, &mut values, &Default::default())?;
//! let x = Matrix::column_major(&values, 500, 60)?;
//! let y = Labels::new(&cohort.subtype).into();
//! let signature = select_signature(&ctx, x, y, &Default::default())?;
//! assert!(signature.performance > 0.9);
//! # Ok::<(), markerstat::Error>(())
//! ```

mod assess;
mod model;
mod provenance;
mod selection;
mod signature;
mod simulation;
mod stable;
mod subtypes;

pub use crate::enrich::{
    EnrichOptions, Enrichment, ScoreOptions, SetScores, enrich, enrich_in_matrix, score_sets,
};
pub use assess::{
    AssessOptions, Assessment, Calibration, Metrics, PredictionMeasure, Recall, Roc,
    assess_signature,
};
pub use model::{
    ModelKind, ModelText, PredictOptions, Prediction, Probabilities, Scale, SignatureModel,
    TrainingScale, classifier_model, export_model, import_model, predict_signature,
};
pub use provenance::Provenance;
pub use selection::{Selection, SelectionOptions, resample_selection};
pub use signature::{
    AssignOptions, Criterion, Rule, SelectorTable, Signature, SignatureOptions, Stop,
    compare_selectors, select_signature, subtype_model,
};
pub use simulation::fitting::{
    FitOptions, FitTest, LikeOptions, Summary, assess_fit, simulate_like,
};
pub use simulation::realism::{Realism, RealismOptions, assess_realism};
pub use simulation::recovery::{Recovery, RecoveryOptions, assess_rankers};
pub use stable::{StableGenes, StableOptions, stable_genes};
pub use subtypes::{SubtypeOptions, Subtypes, discover_subtypes, find_subtypes};
