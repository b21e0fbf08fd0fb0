//! Each sample's noise, estimated from many genes, as by Ritchie et al. (2006).

use crate::base::numeric::lanes::Lanes;
use crate::base::numeric::ranks::Ranks;
use crate::base::numeric::simd::{dot, or_zero, vectorized};
use crate::rank::linear::{Block, LANES, Tile, WeightedGenes};
use crate::{Context, Result};

/// About this many values are looked at, in no fewer genes than give a useful estimate.
const VALUES: usize = 1 << 17;
pub(super) const LEAST_GENES: usize = 64;
const ROUNDS: usize = 4;

/// What a test takes of each gene.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::rank) enum Reading {
    Values,
    Ranks,
    /// Whether a value is above the gene's cut.
    Split,
}

impl Reading {
    /// Replaces a tile's values by what is read of them.
    pub(super) fn apply(self, tile: &mut Tile, cuts: &[f64], ranks: &mut Ranks) {
        for (lane, &cut) in cuts.iter().enumerate().filter(|_| self != Self::Values) {
            let mut values: Vec<f64> = tile.gene(lane).collect();
            match self {
                Self::Ranks => ranks.midranks(&mut values),
                _ => values.iter_mut().for_each(|value| *value = f64::from(*value > cut)),
            }
            tile.values.iter_mut().zip(values).for_each(|(to, value)| to.0[lane] = or_zero(value));
        }
    }
}

/// Each sample's variance, in the model's order and relative to the residual variance; empty if there
/// are too few genes to tell. `order` has the scored genes by rank, whatever the order of the rows.
pub(in crate::rank) fn sample_variances(
    ctx: &Context,
    source: &WeightedGenes,
    order: &[usize],
    reading: Reading,
) -> Result<Vec<f64>> {
    let model = &source.model;
    let samples = source.model.samples.len();
    if order.len() < LEAST_GENES {
        return Ok(Vec::new());
    }
    let count = (VALUES / samples).max(2 * LEAST_GENES).min(order.len());
    let genes: Vec<usize> =
        (0..count).map(|at| order[(2 * at + 1) * order.len() / (2 * count)]).collect();
    // NaN for a missing value, and in the lanes beyond the last gene.
    let mut squares: Vec<Block> = ctx.zeros(count.div_ceil(LANES) * samples, "the residuals")?;
    ctx.for_each_with(
        8 * count * samples,
        genes.chunks(LANES).zip(squares.chunks_mut(samples)),
        |ctx| Ok((source.workspace(ctx)?, Ranks::default())),
        |ctx, (workspace, ranks), (genes, squares)| {
            let tile = source.load(ctx, workspace, genes)?;
            reading.apply(tile, &[0.0; LANES], ranks);
            let is_gene: Block = Lanes(std::array::from_fn(|lane| f64::from(lane < genes.len())));
            vectorized(
                #[inline(always)]
                || {
                    tile.regress(model, model.terms.len());
                    for (sample, square) in squares.iter_mut().enumerate() {
                        let weight = is_gene
                            * if tile.is_weighted { tile.weights[sample] } else { Block::ONE };
                        *square = weight.zip(tile.values[sample], |w, e| {
                            if w > 0.0 { w * e * e } else { f64::NAN }
                        });
                    }
                },
            );
            Ok(())
        },
    )?;
    let freedom: Vec<f64> = model.leverages().map(|leverage| (1.0 - leverage).max(0.0)).collect();
    let mut variances = vec![1.0; samples];
    for _ in 0..ROUNDS {
        ctx.poll(0.0)?;
        vectorized(
            #[inline(always)]
            || refit(&squares, &freedom, &mut variances),
        );
    }
    Ok(variances)
}

/// Scales each gene by its variance given the samples' variances, and then estimates those anew.
#[inline(always)]
fn refit(squares: &[Block], freedom: &[f64], variances: &mut [f64]) {
    let is_present = |square: f64| f64::from(!square.is_nan());
    let mut sums = vec![[Block::ZERO; 2]; variances.len()];
    let precisions: Vec<f64> = variances.iter().map(|variance| variance.recip()).collect();
    for squares in squares.chunks_exact(variances.len()) {
        let (mut total, mut df) = (Block::ZERO, Block::ZERO);
        for ((square, &precision), &free) in squares.iter().zip(&precisions).zip(freedom) {
            total += square.map(or_zero) * Block::splat(precision);
            df += square.map(is_present) * Block::splat(free);
        }
        let scale = df / total;
        for (&square, [sum, count]) in squares.iter().zip(&mut sums) {
            let scaled = square * scale;
            *sum += scaled.map(or_zero);
            *count += scaled.map(is_present);
        }
    }
    // A sample that the model fits exactly shows nothing of its noise.
    for ((variance, sums), &free) in variances.iter_mut().zip(sums).zip(freedom) {
        let [sum, count] = sums.map(|lanes| lanes.0.iter().sum::<f64>());
        *variance =
            if free > 1e-6 && count > 0.0 { (sum / count / free).clamp(1e-2, 1e4) } else { 1.0 };
    }
    let mean = dot(variances, freedom) / freedom.iter().sum::<f64>();
    variances.iter_mut().for_each(|variance| *variance /= mean);
}
