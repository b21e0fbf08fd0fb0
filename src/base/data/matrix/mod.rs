//! The expression matrix that every analysis borrows.

mod reading;
mod view;

pub(crate) use view::{LogScale, stored};
pub use view::{Matrix, Values};
