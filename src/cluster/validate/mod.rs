//! How far to trust a clustering.

pub(super) mod agreement;
pub(super) mod any_clusters;
pub(super) mod consensus;
pub(super) mod multiscale;
pub(super) mod quality;
pub(super) mod reference;
mod resampling;
pub(super) mod support;
