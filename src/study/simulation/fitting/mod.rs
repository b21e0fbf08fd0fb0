//! Fitting the Boolean model to a real two-class data set.

mod effects;
mod factors;
mod fit;
mod fit_test;
mod margins;
mod separation;

pub use fit::{LikeOptions, simulate_like};
pub use fit_test::{FitOptions, FitTest, Summary, assess_fit};
