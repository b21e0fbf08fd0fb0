//! Measures of a prediction against what happened.

mod added;
mod intervals;
mod roc;

pub(crate) use added::{least_squares, logistic};
pub(crate) use intervals::{Interval, spread_within};
pub(crate) use roc::Ordered;
