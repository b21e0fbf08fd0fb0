//! Numeric kernels and distributions.

pub(crate) mod lanes;
pub(crate) mod ldl;
pub(crate) mod lowess;
pub(crate) mod moments;
pub(crate) mod panels;
pub(crate) mod ranks;
pub(crate) mod saddlepoint;
pub(crate) mod simd;
pub(crate) mod softmax;
pub(crate) mod sort;
pub(crate) mod standardize;
pub(crate) mod tails;
pub(crate) mod vectors;
