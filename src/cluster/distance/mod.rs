//! Distances between samples or genes.

pub(super) mod condensed;
pub(super) mod correlation;
mod drawn_gaps;
pub(super) mod few_items;
pub(super) mod items;
pub(super) mod jaccard;
pub(super) mod matrix;
pub(super) mod metric;
pub(super) mod one_pass;
pub(super) mod pairwise_ranks;
pub(super) mod resampled;
