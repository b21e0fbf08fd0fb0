//! Read counts: telling them from other values, and making them comparable between samples.

mod expression;
mod judge;
mod libraries;
mod reference;
mod tmm;

pub(crate) use expression::{Expression, least_samples};
pub use judge::judge_values;
pub(crate) use judge::{LARGEST_LOG, judged, seems_unlogged};
pub(crate) use libraries::totals;
pub use reference::CountReference;
pub(crate) use reference::{scales_against, takes_counts};
