//! Two-class expression data from a Boolean model of signatures and profiles (Muselli et al. 2011).

mod design;
mod draw;
mod model;
mod profiles;

pub use design::{DesignOptions, ProfileOptions, simulate_profiles};
pub use draw::{ExpressionOptions, ExpressionSamples, simulate_expression};
pub(crate) use model::Curve;
pub use model::{ExpressionModel, Role};
pub use profiles::{Evaluation, evaluate_profiles};
