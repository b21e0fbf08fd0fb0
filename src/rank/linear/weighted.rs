//! Reading genes with their precision weights: none, the caller's, or voom's (Law et al. 2014).
//!
//! voom fits each gene without weights, and smooths the root of the residual deviation against the
//! mean log count. A value's weight is that trend, at the value's own fitted log count, to the
//! power -4. The weights are made anew wherever they are needed, so no matrix of them is held.

use std::f64::consts::LN_2;

use super::model::LinearModel;
use super::regression::{Block, LANES, Tile};
use crate::base::counts::Expression;
use crate::base::numeric::lowess::{Curve, lowess};
use crate::base::numeric::simd::{max_by, or_zero, sum_by, vectorized};
use crate::rank::univariate::class_moments::Anova;
use crate::{Context, Matrix, Result};

/// The share of the genes that each point of the trend rests on.
const SPAN: f64 = 0.5;
/// Tiles per task; neighbours share cache lines.
const TILES: usize = 8;

#[derive(Clone)]
pub(in crate::rank) struct WeightedGenes<'a> {
    pub x: Matrix<'a>,
    pub model: LinearModel,
    /// The trend, and what turns each sample's log counts per million into log counts.
    voom: Option<(Curve, Vec<f64>)>,
    /// Whether no count is taken to be more precise than its reads allow. The trend ends at the least
    /// mean of a gene, and so overstates the lower counts of shallow samples.
    is_careful: bool,
    /// Each sample's relative variance, which divides its weights; empty if all are alike.
    pub variances: Vec<f64>,
}

/// One thread's working memory.
type Workspace = (Tile, Vec<Block>);

impl<'a> WeightedGenes<'a> {
    /// With `voom`, the expression must be counts.
    pub fn new(
        ctx: &Context,
        expression: &'a Expression,
        model: LinearModel,
        voom: bool,
    ) -> Result<Self> {
        let x = if voom { expression.for_models() } else { expression.expressed() };
        let mut genes = Self::plain(x, model);
        if !voom {
            return Ok(genes);
        }
        let millions = |&column: &usize| ((expression.depths[column] + 1.0) / 1e6).log2();
        let shifts = ctx.collect(genes.model.columns.iter().map(millions), "the samples")?;
        let typical = sum_by(&shifts, |shift| shift) / shifts.len() as f64;
        let mut points = genes.map(
            ctx,
            #[inline(always)]
            |tile, points: &mut [(f64, f64)]| {
                let (mut sum, mut count) = (Block::ZERO, Block::ZERO);
                for (&value, &weight) in tile.values.iter().zip(&tile.weights) {
                    sum += value;
                    count += if tile.is_weighted {
                        weight.map(|w| f64::from(w > 0.0))
                    } else {
                        Block::ONE
                    };
                }
                let fit = tile.regress(&genes.model, genes.model.terms.len());
                let means = sum / count;
                let variances = fit.within / fit.within_df;
                for (lane, point) in points.iter_mut().enumerate() {
                    *point = (means.0[lane] + typical, variances.0[lane].sqrt().sqrt());
                }
            },
        )?;
        points.retain(|(level, noise)| (level + noise).is_finite());
        if points.len() > 1 {
            genes.voom = Some((lowess(ctx, &points, SPAN)?, shifts));
        }
        Ok(genes)
    }

    pub fn plain(x: Matrix<'a>, model: LinearModel) -> Self {
        Self { x, model, voom: None, is_careful: false, variances: Vec::new() }
    }

    pub fn is_unweighted(&self) -> bool {
        self.voom.is_none() && self.x.weights().is_none()
    }

    /// The same genes with careful weights, for a model of the same samples.
    pub fn careful(&self, model: LinearModel) -> Self {
        Self { voom: self.voom.clone(), is_careful: true, ..Self::plain(self.x, model) }
    }

    /// Each gene's test of the outcome: `signed` for a single term, else of all its terms.
    pub fn tests(&self, ctx: &Context, signed: bool) -> Result<Vec<Anova>> {
        self.map(
            ctx,
            #[inline(always)]
            |tile, tests: &mut [Anova]| {
                let mut size = Block::ZERO;
                for (&value, &weight) in tile.values.iter().zip(&tile.weights) {
                    size += value * value * if tile.is_weighted { weight } else { Block::ONE };
                }
                let fit = tile.regress(&self.model, self.model.terms.len());
                let tested = self.model.tested();
                let reported = match tile.is_weighted && tested > 1 {
                    true => tile.squares_as_limma(&self.model),
                    false => fit.between,
                };
                for (lane, test) in tests.iter_mut().enumerate() {
                    let own = |sums: [Block; 2]| sums.map(|sum| sum.0[lane]);
                    *test = Anova::fitted(
                        own([fit.between, fit.between_df]),
                        own([fit.within, fit.within_df]),
                        signed.then(|| fit.slope.0[lane] * self.model.effects[0][0]),
                        size.0[lane],
                    );
                    if fit.between_df.0[lane] == tested as f64 && !signed {
                        test.report(reported.0[lane]);
                    }
                }
            },
        )
    }

    /// Gives `summarize` every tile, with a place for the result of each of its genes.
    fn map<T: Clone + Default + Send>(
        &self,
        ctx: &Context,
        summarize: impl Fn(&mut Tile, &mut [T]) + Sync,
    ) -> Result<Vec<T>> {
        let genes = self.x.rows();
        let mut results =
            ctx.collect(std::iter::repeat_n(T::default(), genes), "the genes' scores")?;
        ctx.for_each_with(
            genes * self.model.columns.len() * (2 + self.model.terms.len()),
            results.chunks_mut(TILES * LANES).enumerate(),
            |ctx| self.workspace(ctx),
            |ctx, workspace, (task, results)| {
                for (first, results) in
                    (task * TILES * LANES..).step_by(LANES).zip(results.chunks_mut(LANES))
                {
                    ctx.poll(0.0)?;
                    let rows: Vec<usize> = (first..first + results.len()).collect();
                    let tile = self.load(ctx, workspace, &rows)?;
                    vectorized(
                        #[inline(always)]
                        || summarize(tile, results),
                    );
                }
                Ok(())
            },
        )?;
        Ok(results)
    }

    pub fn workspace(&self, ctx: &Context) -> Result<Workspace> {
        Ok((Tile::new(ctx, &self.model)?, ctx.zeros(self.model.columns.len(), "a block of genes")?))
    }

    /// The tile of up to [`LANES`] genes; the last one fills the lanes that are left.
    pub fn load<'w>(
        &self,
        ctx: &Context,
        (tile, spare): &'w mut Workspace,
        genes: &[usize],
    ) -> Result<&'w mut Tile> {
        let genes: [usize; LANES] = std::array::from_fn(|lane| genes[lane.min(genes.len() - 1)]);
        let columns = &self.model.columns;
        let read = |x: Matrix, blocks: &mut [Block]| {
            let out: &mut [f64] = bytemuck::cast_slice_mut(blocks);
            vectorized(
                #[inline(always)]
                || {
                    x.transpose().copy_rows(columns, &genes, out);
                    sum_by(out, |value| value).is_finite()
                },
            )
        };
        let is_complete = read(self.x, &mut tile.values);
        if !is_complete {
            genes
                .iter()
                .try_for_each(|&gene| self.x.ensure_finite(ctx, gene, columns.iter().copied()))?;
        }
        tile.is_weighted = !is_complete || self.x.weights().is_some();
        if let Some(weights) = self.x.weights() {
            read(weights, &mut tile.weights);
            let all: &[f64] = bytemuck::cast_slice(&tile.weights);
            if max_by(all, |weight| -weight) > 0.0 || max_by(all, |weight| weight) > 1e100 {
                let at =
                    all.iter().position(|&w| w.clamp(0.0, 1e100) != w && !w.is_nan()).unwrap_or(0);
                let cause = format!(
                    "has the weight {}, but weights must be finite and not negative",
                    all[at]
                );
                return Err(weights.bad_value(ctx, genes[at % LANES], columns[at / LANES], &cause));
            }
        } else if !is_complete {
            tile.weights.fill(Block::ONE);
        }
        vectorized(
            #[inline(always)]
            || {
                if tile.is_weighted {
                    for (value, weight) in tile.values.iter_mut().zip(&mut tile.weights) {
                        *weight = weight.zip(*value, |weight, value| or_zero(weight + 0.0 * value));
                        *value = value.map(or_zero);
                    }
                }
                if let Some((trend, shifts)) = &self.voom {
                    spare.copy_from_slice(&tile.values);
                    tile.regress(&self.model, self.model.terms.len());
                    for (sample, (&value, &shift)) in spare.iter().zip(shifts).enumerate() {
                        let fitted = value - tile.values[sample] + Block::splat(shift);
                        let noise =
                            fitted.map(|fitted| trend.at(fitted)).at_least(Block::splat(1e-3));
                        let mut variance = noise * noise * (noise * noise);
                        if self.is_careful {
                            let reads = (fitted * Block::splat(LN_2))
                                .map(|log| log.clamp(-1.0, 50.0))
                                .exp();
                            variance = variance.at_least(Block::splat(LN_2.powi(-2)) / reads);
                        }
                        let given =
                            if tile.is_weighted { tile.weights[sample] } else { Block::ONE };
                        tile.weights[sample] = given / variance;
                    }
                    std::mem::swap(&mut tile.values, spare);
                    tile.is_weighted = true;
                }
                for (weight, &variance) in tile.weights.iter_mut().zip(&self.variances) {
                    *weight = if tile.is_weighted { *weight } else { Block::ONE }
                        / Block::splat(variance);
                }
                tile.is_weighted |= !self.variances.is_empty();
            },
        );
        Ok(tile)
    }
}
