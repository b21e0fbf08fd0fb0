//! Weighted least squares for several genes side by side.
//!
//! Each gene has its own weights, so each has its own normal equations G b = h, where G holds the
//! weighted products of the terms after centring within blocks. With G = L D Lᵀ and z = L⁻¹h, term k
//! explains z²/D of the squares beyond the earlier terms, which is what the tests need. Without
//! weights the terms are orthonormal, and G is the identity.

use super::model::LinearModel;
use crate::base::numeric::lanes::Lanes;
use crate::base::numeric::ldl::packed;
use crate::base::numeric::simd::dot;
use crate::{Context, Result};

pub(in crate::rank) const LANES: usize = 16;
pub(in crate::rank) type Block = Lanes<LANES>;

/// A pivot below this share of a term's own squares means that a gene's gaps made it redundant.
const LEAST_PIVOT: f64 = 1e-10;

/// Some genes' values in a model's samples.
pub(in crate::rank) struct Tile {
    /// Finite; a missing value has no weight.
    pub values: Vec<Block>,
    pub weights: Vec<Block>,
    /// If not, every weight counts as 1.
    pub is_weighted: bool,
    /// The lower triangle of G, and then of L with D on the diagonal.
    factors: Vec<Block>,
    /// For each term: h, then z, then b.
    solution: Vec<Block>,
    sums: Vec<Block>,
}

/// What a regression found.
#[derive(Clone, Copy)]
pub(in crate::rank) struct Fit {
    /// The squares that the outcome explains, and its degrees of freedom.
    pub between: Block,
    pub between_df: Block,
    pub within: Block,
    pub within_df: Block,
    /// The coefficient of the last term.
    pub slope: Block,
}

impl Tile {
    pub fn new(ctx: &Context, model: &LinearModel) -> Result<Self> {
        let (samples, terms) = (model.columns.len(), model.terms.len());
        let zeros = |len| ctx.zeros(len, "a block of genes");
        Ok(Self {
            values: zeros(samples)?,
            weights: zeros(samples)?,
            is_weighted: false,
            factors: zeros(packed(terms, 0))?,
            solution: zeros(terms)?,
            sums: zeros(terms)?,
        })
    }

    /// One gene's values, with NaN for those that have no weight.
    pub fn gene(&self, lane: usize) -> impl Iterator<Item = f64> {
        let pairs = self.values.iter().zip(&self.weights);
        pairs.map(
            move |(value, weight)| {
                if self.is_weighted && weight.0[lane] == 0.0 { f64::NAN } else { value.0[lane] }
            },
        )
    }

    /// Replaces the values by their residuals from the blocks and the first `terms` terms.
    #[inline(always)]
    pub fn regress(&mut self, model: &LinearModel, terms: usize) -> Fit {
        let terms = &model.terms[..terms];
        let mut within_df = self.center(model);
        for (term, right) in terms.iter().zip(&mut self.solution) {
            *right = match self.is_weighted {
                true => total(term, &self.values, |at, value| value * self.weights[at]),
                false => total(term, &self.values, |_, value| value),
            };
        }
        if self.is_weighted {
            self.factor(model, terms);
        }
        let (mut between, mut between_df) = (Block::ZERO, Block::ZERO);
        for row in 0..terms.len() {
            let (z, inverse) = self.eliminate(row);
            let is_kept = inverse.map(|inverse| f64::from(inverse > 0.0));
            within_df -= is_kept;
            if row >= model.nuisance {
                between += z * z * inverse;
                between_df += is_kept;
            }
        }
        for (row, term) in terms.iter().enumerate().rev() {
            let slope = self.substitute(row, terms.len());
            self.values
                .iter_mut()
                .zip(term)
                .for_each(|(value, &x)| *value -= slope * Block::splat(x));
        }
        let mut within = Block::ZERO;
        if self.is_weighted {
            self.center(model);
            self.values.iter().zip(&self.weights).for_each(|(&r, &w)| within += w * r * r);
        } else {
            self.values.iter().for_each(|&r| within += r * r);
        }
        let slope = terms.len().checked_sub(1).map_or(Block::ZERO, |last| self.solution[last]);
        Fit { between, between_df, within, within_df, slope }
    }

    /// After a weighted regression on all terms, the squares of the F that limma reports. It takes each
    /// class's t against the first class with the gene's weights, but their correlations without.
    #[inline(always)]
    pub fn squares_as_limma(&mut self, model: &LinearModel) -> Block {
        let first = model.nuisance;
        let tested = model.tested();
        let mut rescaled = Vec::with_capacity(tested);
        for effect in &model.effects {
            // The effect is e·b, and its variance the squares of L⁻¹e over D.
            let (mut estimate, mut variance) = (Block::ZERO, Block::ZERO);
            for (row, &entry) in effect.iter().enumerate() {
                let mut part = Block::splat(entry);
                estimate += part * self.solution[first + row];
                (0..row).for_each(|k| {
                    part -= self.factors[packed(first + row, first + k)] * self.sums[k]
                });
                self.sums[row] = part;
                variance += part * part * self.factors[packed(first + row, first + row)];
            }
            rescaled.push(estimate * (Block::splat(dot(effect, effect)) / variance).map(f64::sqrt));
        }
        let mut squares = Block::ZERO;
        for (row, loadings) in model.loadings.iter().enumerate() {
            let along = total(&loadings[row..], &rescaled[row..], |_, effect| effect);
            squares += along * along;
        }
        squares
    }

    /// Subtracts each block's weighted mean, and returns the degrees of freedom that are left.
    #[inline(always)]
    fn center(&mut self, model: &LinearModel) -> Block {
        let mut df = Block::ZERO;
        for block in &model.blocks {
            let values = &mut self.values[block.clone()];
            let (mut sum, mut weight) = (Block::ZERO, Block::ZERO);
            if self.is_weighted {
                for (&value, &own) in values.iter().zip(&self.weights[block.clone()]) {
                    sum += own * value;
                    weight += own;
                    df += own.map(|own| f64::from(own > 0.0));
                }
            } else {
                values.iter().for_each(|&value| sum += value);
                weight = Block::splat(block.len() as f64);
                df += weight;
            }
            df -= weight.map(|weight| f64::from(weight > 0.0));
            let mean = sum * reciprocal(weight);
            values.iter_mut().for_each(|value| *value -= mean);
        }
        df
    }

    /// Makes G and factors it. D is kept as its reciprocal, which is 0 for a redundant term.
    #[inline(always)]
    fn factor(&mut self, model: &LinearModel, terms: &[Vec<f64>]) {
        for (row, term) in terms.iter().enumerate() {
            for (column, other) in terms[..=row].iter().enumerate() {
                let mut sum = Block::ZERO;
                for ((&weight, a), b) in self.weights.iter().zip(term).zip(other) {
                    sum += weight * Block::splat(a * b);
                }
                self.factors[packed(row, column)] = sum;
            }
        }
        let floors: Vec<Block> = (0..terms.len())
            .map(|row| self.factors[packed(row, row)] * Block::splat(LEAST_PIVOT))
            .collect();
        for block in &model.blocks {
            let weights = &self.weights[block.clone()];
            let mut weight = Block::ZERO;
            weights.iter().for_each(|&own| weight += own);
            let inverse = reciprocal(weight);
            for (row, term) in terms.iter().enumerate() {
                self.sums[row] = total(&term[block.clone()], weights, |_, weight| weight);
                let mean = self.sums[row] * inverse;
                for column in 0..=row {
                    self.factors[packed(row, column)] -= mean * self.sums[column];
                }
            }
        }
        for (row, floor) in floors.into_iter().enumerate() {
            // `sums` holds the row of L D.
            for column in 0..=row {
                let mut rest = self.factors[packed(row, column)];
                (0..column).for_each(|k| rest -= self.sums[k] * self.factors[packed(column, k)]);
                self.sums[column] = rest;
                self.factors[packed(row, column)] = match column < row {
                    true => rest * self.factors[packed(column, column)],
                    false => {
                        rest.zip(floor, |rest, floor| if rest > floor { rest.recip() } else { 0.0 })
                    }
                };
            }
        }
    }

    /// One step of z = L⁻¹h. Returns that entry of z, and of D⁻¹.
    #[inline(always)]
    fn eliminate(&mut self, row: usize) -> (Block, Block) {
        if !self.is_weighted {
            return (self.solution[row], Block::ONE);
        }
        for k in 0..row {
            let earlier = self.factors[packed(row, k)] * self.solution[k];
            self.solution[row] -= earlier;
        }
        (self.solution[row], self.factors[packed(row, row)])
    }

    /// One step of b = L⁻ᵀD⁻¹z, from the last term back.
    #[inline(always)]
    fn substitute(&mut self, row: usize, terms: usize) -> Block {
        if self.is_weighted {
            let mut slope = self.solution[row] * self.factors[packed(row, row)];
            (row + 1..terms).for_each(|k| slope -= self.factors[packed(k, row)] * self.solution[k]);
            self.solution[row] = slope;
        }
        self.solution[row]
    }
}

/// The sum of a term times `value(sample, block)`.
#[inline(always)]
fn total(term: &[f64], blocks: &[Block], value: impl Fn(usize, Block) -> Block) -> Block {
    let mut sum = Block::ZERO;
    for (sample, (&x, &block)) in term.iter().zip(blocks).enumerate() {
        sum += Block::splat(x) * value(sample, block);
    }
    sum
}

#[inline(always)]
fn reciprocal(weight: Block) -> Block {
    weight.map(|weight| if weight > 0.0 { weight.recip() } else { 0.0 })
}
