//! Count, mean and spread of every gene in every class, in one pass and without copying the matrix.

mod dense;
mod map;
mod sparse;
mod summary;

pub(crate) use map::{map_detected, map_moments};
pub(crate) use summary::Moments;
