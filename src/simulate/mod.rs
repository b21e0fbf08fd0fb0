//! Synthetic data with a known truth.

mod cohort;
mod cohort_model;
mod expression;
mod fingerprints;

pub use cohort::{Cohort, CohortOptions, simulate_cohort};
pub use cohort_model::{CohortModel, TruthOptions, simulate_truth};
pub(crate) use expression::Curve;
pub use expression::{
    DesignOptions, Evaluation, ExpressionModel, ExpressionOptions, ExpressionSamples,
    ProfileOptions, Role, evaluate_profiles, simulate_expression, simulate_profiles,
};
pub use fingerprints::{FingerprintOptions, Fingerprints, simulate_fingerprints};
