//! Synthetic data with a known truth.
//!
//! ```
//! use markerstat::Context;
//! use markerstat::simulate::{simulate_cohort, simulate_truth};
//!
//! let ctx = Context::new();
//! let truth = simulate_truth(&ctx, 1000, &Default::default())?;
//! let mut values = vec![0.0; 1000 * 60];
//! let cohort = simulate_cohort(&ctx, &truth, 60, &mut values, &Default::default())?;
//! assert_eq!(cohort.subtype.len(), 60);
//! # Ok::<(), markerstat::Error>(())
//! ```

mod assay;
mod cohort;
mod cohort_model;
mod cohort_options;
mod expression;
mod fingerprints;

pub use cohort::{Cohort, simulate_cohort};
pub use cohort_model::{CohortModel, TruthOptions, simulate_truth};
pub use cohort_options::CohortOptions;
pub(crate) use expression::Curve;
pub use expression::{
    DesignOptions, Evaluation, ExpressionModel, ExpressionOptions, ExpressionSamples,
    ProfileOptions, Role, evaluate_profiles, simulate_expression, simulate_profiles,
};
pub use fingerprints::{FingerprintOptions, Fingerprints, simulate_fingerprints};
