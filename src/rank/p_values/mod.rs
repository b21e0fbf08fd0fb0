//! P-values that hold across a genome.
//!
//! A textbook law is trusted except in three things: that all samples are equally noisy, that the
//! weights of low counts are right, and that its far tail suits skewed genes in a lopsided design.
//! A correction for any of them raises a p-value. Only a weighted F test, which limma approximates, can
//! get a lower one.

mod holding;
mod inflation;
mod noise;
mod pooled;

pub(super) use holding::{PValues, p_values};
pub(super) use inflation::Inflation;
pub(super) use noise::{Reading, sample_variances};
