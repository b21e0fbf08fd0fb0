//! Floor 1: the views, threads, random streams and numeric kernels that every area shares.

pub(crate) mod adjust;
pub(crate) mod bits;
pub(crate) mod cholesky;
pub(crate) mod context;
pub(crate) mod error;
pub(crate) mod hash;
pub(crate) mod labels;
pub(crate) mod lanes;
pub(crate) mod matrix;
pub(crate) mod memory;
pub(crate) mod moments;
pub(crate) mod names;
pub(crate) mod pairing;
pub(crate) mod panels;
pub(crate) mod parts;
pub(crate) mod random;
pub(crate) mod relabel;
pub(crate) mod resample;
pub(crate) mod sets;
pub(crate) mod simd;
pub(crate) mod sort;
pub(crate) mod splits;
pub(crate) mod standardize;
pub(crate) mod tails;
pub(crate) mod threads;
