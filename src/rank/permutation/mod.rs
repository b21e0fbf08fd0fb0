//! Permutation inference for every gene.

mod counts;
mod inference;
mod sums;

pub use inference::{Permutations, PermuteOptions, permute_genes, permute_genes_part};
