//! Clusters around centres: k-means.

mod cloud;
mod hartigan;
pub(super) mod search;
mod seeds;
