//! The log-rank family of tests.

pub(super) mod dealing;
pub(super) mod pairwise;
pub(super) mod permutation;
pub(super) mod saddlepoint;
pub(super) mod sums;
pub(super) mod test;
pub(super) mod tilted;
pub(super) mod weights;
