//! Clustering a cohort on some genes, and comparing the clusters' survival.

mod discover;
mod find;
mod patients;

pub use discover::discover_subtypes;
pub use find::{SubtypeOptions, Subtypes, find_subtypes};
