//! Clusters around centres: k-means.

pub(super) mod analysis;
mod cloud;
mod hartigan;
pub(super) mod search;
mod seeds;
