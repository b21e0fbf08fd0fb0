//! Simulations that are fitted to real data, and the studies made on them.

pub(super) mod fitting;
pub(super) mod realism;
pub(super) mod recovery;
pub(super) mod synthetic;
