//! The rankers that order genes together.

pub(super) mod common;
pub(super) mod information;
pub(super) mod mrmr;
pub(super) mod rfe;
