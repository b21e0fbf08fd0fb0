//! Permutation inference for every gene.

mod arrangements;
mod counts;
mod evened;
mod inference;
mod projections;
mod statistics;
mod sums;

pub(super) use arrangements::Arrangements;
pub use inference::{Permutations, PermuteOptions, permute_genes, permute_genes_part};
pub(super) use projections::Projections;
pub(super) use statistics::Statistics;
