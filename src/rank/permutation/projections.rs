//! The t and F statistics of a linear model under any arrangement, after Freedman and Lane (1983).
//!
//! What is permuted is each gene's residuals e from the blocks and covariates, times the roots of
//! their weights, and scaled to a sum of squares of 1. The permuted terms q are still orthonormal, and
//! e is still centred within blocks. So the outcome explains the sum of (q·e)² over its terms, and
//! what is left within is 1 less that sum over all terms.

use super::statistics::{Aligned, Statistics};
use super::sums::{ratio_constants, root, spread_or_zero};
use crate::base::numeric::simd::{or_zero, vectorized};
use crate::rank::linear::{Block, LANES, WeightedGenes};
use crate::rank::univariate::moderated::Prior;
use crate::{Context, Result};

pub(in crate::rank) struct Projections<'a> {
    source: &'a WeightedGenes<'a>,
    /// Each of the cohort's samples' place in the model.
    places: Vec<usize>,
    residuals: Vec<Aligned>,
    /// Per block, the slope and constant that turn the squares within into a variance.
    constants: Vec<[Block; 2]>,
}

impl<'a> Projections<'a> {
    /// With `without_effect`, the outcome's own effect is taken out too, so that the permuted statistics
    /// are null ones for every gene.
    pub fn new(
        ctx: &Context,
        source: &'a WeightedGenes<'a>,
        genes: &[usize],
        prior: Prior,
        without_effect: bool,
    ) -> Result<Self> {
        let model = &source.model;
        let blocks = genes.len().div_ceil(LANES);
        let what = "a working copy of x";
        let samples = model.samples.len();
        let mut residuals: Vec<Aligned> = ctx.zeros(blocks * samples, what)?;
        let mut constants: Vec<[Block; 2]> = ctx.zeros(blocks, what)?;
        ctx.for_each_with(
            8 * genes.len() * samples,
            genes.chunks(LANES).zip(residuals.chunks_exact_mut(samples).zip(&mut constants)),
            |ctx| source.workspace(ctx),
            |ctx, workspace, (genes, (residuals, constants))| {
                let tile = source.load(ctx, workspace, genes)?;
                vectorized(
                    #[inline(always)]
                    || {
                        let fit = tile.regress(
                            model,
                            if without_effect { model.terms.len() } else { model.nuisance },
                        );
                        let df = fit.within_df + fit.between_df;
                        if std::mem::take(&mut tile.is_weighted) {
                            tile.values
                                .iter_mut()
                                .zip(&tile.weights)
                                .for_each(|(e, &w)| *e = *e * root(w));
                        }
                        let total = tile.regress(model, model.nuisance).within;
                        let mut scale =
                            (Block::ONE / root(total)).map(|scale| or_zero(scale + 0.0 * scale));
                        scale.0[genes.len()..].fill(0.0);
                        residuals
                            .iter_mut()
                            .zip(&tile.values)
                            .for_each(|(to, &e)| to.0 = e * scale);
                        let tested = model.tested() as f64;
                        let total = total * df / fit.within_df;
                        for lane in 0..LANES {
                            [constants[0].0[lane], constants[1].0[lane]] =
                                ratio_constants(tested, df.0[lane] - tested, total.0[lane], prior);
                        }
                    },
                );
                Ok(())
            },
        )?;
        let mut places = ctx.zeros(samples, what)?;
        model.samples.iter().enumerate().for_each(|(place, &sample)| places[sample] = place);
        Ok(Self { source, places, residuals, constants })
    }
}

impl Statistics for Projections<'_> {
    /// The permuted terms, one after the other.
    type Labelling = Vec<f64>;

    fn labelling(&self, donors: &[usize]) -> Vec<f64> {
        let model = &self.source.model;
        let permuted = |term: &Vec<f64>| -> Vec<f64> {
            model.samples.iter().map(|&sample| term[self.places[donors[sample]]]).collect()
        };
        model.terms.iter().flat_map(permuted).collect()
    }

    #[inline(always)]
    fn of(&self, block: usize, terms: &Vec<f64>) -> Block {
        let samples = self.places.len();
        let residuals = &self.residuals[block * samples..][..samples];
        let (mut between, mut explained) = (Block::ZERO, Block::ZERO);
        for (number, term) in terms.chunks_exact(samples).enumerate() {
            let mut along = Block::ZERO;
            for (residual, &x) in residuals.iter().zip(term) {
                along += residual.0 * Block::splat(x);
            }
            explained += along * along;
            if number >= self.source.model.nuisance {
                between += along * along;
            }
        }
        let [slope, constant] = self.constants[block];
        root(between / (spread_or_zero(Block::ONE - explained) * slope + constant)).map(or_zero)
    }

    fn tables(&self) -> [&[Aligned]; 2] {
        [&self.residuals, &[]]
    }

    fn additions(&self) -> usize {
        2 * self.places.len() * self.source.model.terms.len()
    }
}
