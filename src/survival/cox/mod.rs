//! Cox regression, for one model or for a model per gene.

mod baseline;
pub(super) mod concordance;
pub(super) mod covariates;
pub(super) mod fit;
pub(super) mod likelihood;
pub(super) mod newton;
mod proportional;

pub use baseline::Baseline;
pub(crate) use covariates::complete_rows;
pub use fit::{ChiSquare, Coefficients, CoxFit, CoxOptions, cox_fit};
pub use likelihood::Ties;
pub use newton::TermStatus;
