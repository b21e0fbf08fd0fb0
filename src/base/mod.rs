//! Floor 1: the views, threads, random streams and numeric kernels that every area shares.

pub(crate) mod adjust;
pub(crate) mod counts;
pub(crate) mod data;
pub(crate) mod numeric;
pub(crate) mod resample;
pub(crate) mod runtime;
