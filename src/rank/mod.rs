//! Scoring and ranking genes against an outcome.

mod blocks;
mod class_moments;
mod complete;
mod design;
mod gs;
mod information;
mod moderated;
mod mrmr;
mod permutation;
mod ranker;
mod ranking;
mod rfe;
mod sam;
mod score;
mod survival;
mod wilcoxon;

pub(crate) use design::Design;
pub use design::Outcome;
pub use mrmr::Combine;
pub use permutation::{Permutations, PermuteOptions, permute_genes, permute_genes_part};
pub(crate) use ranker::score_genes;
pub use ranker::{Effect, RankOptions, Ranker};
pub use ranking::{Ranking, rank_genes};
pub use score::GeneStatus;
pub(crate) use score::order_genes;
