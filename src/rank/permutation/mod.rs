//! Permutation inference for every gene.

mod arrangements;
mod counts;
mod inference;
mod projections;
mod statistics;
mod sums;

pub use inference::{Permutations, PermuteOptions, permute_genes, permute_genes_part};
