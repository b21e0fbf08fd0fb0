//! Testing many genes against one follow-up.

pub(super) mod cox;
pub(super) mod cutpoint;
pub(super) mod split;
