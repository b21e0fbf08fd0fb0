//! A linear model for each gene, for covariates, blocks, trends and precision weights.

mod model;
mod regression;
mod weighted;

pub(super) use model::LinearModel;
pub(super) use regression::{Block, LANES, Tile};
pub(super) use weighted::WeightedGenes;
