//! Clustering a cohort on some genes, and comparing the clusters' survival.

mod discover;
mod find;
mod patients;
mod types;

pub use discover::discover_subtypes;
pub use find::find_subtypes;
pub use types::{SubtypeOptions, Subtypes};
