//! Clustering a cohort on some genes, and comparing the clusters' survival.

mod cohort;
mod discover;
mod find;

pub use discover::discover_subtypes;
pub use find::{SubtypeOptions, Subtypes, find_subtypes};
