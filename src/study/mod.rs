//! Whole analyses, built from the areas below.

mod like;
mod provenance;
mod realism;
mod recovery;
mod selection;
mod signature;
mod subtypes;
mod synthetic;

pub use crate::enrich::{
    EnrichOptions, Enrichment, ScoreOptions, SetScores, enrich, enrich_in_matrix, score_sets,
};
pub use like::{FitOptions, FitTest, LikeOptions, Summary, assess_fit, simulate_like};
pub use provenance::Provenance;
pub use realism::{Realism, RealismOptions, assess_realism};
pub use recovery::{Recovery, RecoveryOptions, assess_rankers};
pub use selection::{Selection, SelectionOptions, resample_selection};
pub use signature::{
    Criterion, PredictOptions, Prediction, Scale, SelectorTable, Signature, SignatureModel,
    SignatureOptions, Stop, compare_selectors, predict_signature, select_signature,
};
pub use subtypes::{SubtypeOptions, Subtypes, discover_subtypes, find_subtypes};
