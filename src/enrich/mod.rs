//! Gene sets: their over-representation in signatures, and their scores in samples.

mod co_expression;
mod membership;
mod overlaps;
mod score;

pub use overlaps::{EnrichOptions, Enrichment, enrich, enrich_in_matrix};
pub use score::{ScoreOptions, SetScores, score_sets};
