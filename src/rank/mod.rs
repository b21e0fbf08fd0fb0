//! Scoring and ranking genes against an outcome.

mod blocks;
mod class_moments;
mod cohort;
mod complete;
mod gs;
mod information;
mod linear;
mod moderated;
mod mrmr;
mod outcome;
mod p_values;
mod permutation;
mod ranker;
mod ranking;
mod rfe;
mod sam;
mod score;
mod scoring;
mod survival;
mod wilcoxon;

pub(crate) use cohort::{Cohort, Response};
pub use mrmr::Combine;
pub use outcome::{Design, Numbers, Outcome};
pub use permutation::{Permutations, PermuteOptions, permute_genes, permute_genes_part};
pub use ranker::{Effect, RankOptions, Ranker};
pub use ranking::{Ranking, rank_genes};
pub use score::GeneStatus;
pub(crate) use score::order_genes;
pub(crate) use scoring::{expression_of, score_expression, score_genes};
