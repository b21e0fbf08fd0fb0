//! A complete copy of the training samples, class after class.

use std::ops::Range;

use crate::base::numeric::simd::{dot, sum_by, vectorized};
use crate::base::numeric::standardize::{center, rescale};
use crate::{Context, Matrix, Result};

const BLOCK: usize = 32;

pub(crate) struct Training {
    /// Centred values, gene after gene; zeros for a constant gene.
    pub values: Vec<f64>,
    pub samples: usize,
    /// Each class's positions among the samples.
    pub classes: Vec<Range<usize>>,
    /// What was subtracted from each gene, and what it was then divided by; 0 if it is constant.
    pub center: Vec<f64>,
    pub spread: Vec<f64>,
}

/// Where each class lies when their columns are put end to end.
pub(crate) fn positions(classes: &[Vec<usize>]) -> Vec<Range<usize>> {
    let ranges =
        classes.iter().scan(0, |end, class| Some(std::mem::replace(end, *end + class.len())..*end));
    ranges.collect()
}

impl Training {
    /// `classes` has each class's columns. A missing or infinite value is an error.
    pub fn new(
        ctx: &Context,
        x: &Matrix,
        classes: &[Vec<usize>],
        standardize: bool,
    ) -> Result<Self> {
        let columns = classes.concat();
        let genes = x.rows();
        let what = "a standardised copy of x";
        let samples = columns.len();
        let mut values = ctx.zeros(genes * samples, what)?;
        let (mut centers, mut spreads) = (ctx.zeros(genes, what)?, ctx.zeros(genes, what)?);
        let blocks = values
            .chunks_mut(BLOCK * samples)
            .zip(centers.chunks_mut(BLOCK).zip(spreads.chunks_mut(BLOCK)));
        ctx.for_each(
            3 * genes * samples,
            blocks.enumerate(),
            |ctx, (block, (values, (centers, spreads)))| {
                let first = block * BLOCK;
                vectorized(
                    #[inline(always)]
                    || {
                        x.copy_rows(first..first + centers.len(), &columns, values);
                        for (offset, values) in values.chunks_exact_mut(samples).enumerate() {
                            if !sum_by(values, |value| value * value).is_finite() {
                                x.ensure_complete(ctx, first + offset, columns.iter().copied())?;
                                return Err(x.bad_value(
                                    ctx,
                                    first + offset,
                                    columns[0],
                                    "is among values too large to square",
                                ));
                            }
                            let origin = values[0];
                            center(values);
                            centers[offset] = origin - values[0];
                            let spread = (dot(values, values) / (samples - 1) as f64).sqrt();
                            let varies = spread > 0.0
                                && (!standardize || rescale(values, ((samples - 1) as f64).sqrt()));
                            spreads[offset] =
                                if varies && standardize { spread } else { f64::from(varies) };
                        }
                        Ok(())
                    },
                )
            },
        )?;
        Ok(Self { values, samples, classes: positions(classes), center: centers, spread: spreads })
    }

    #[inline(always)]
    pub fn gene(&self, gene: usize) -> &[f64] {
        &self.values[gene * self.samples..][..self.samples]
    }

    /// The genes that are not constant.
    pub fn varying(&self) -> Vec<usize> {
        (0..self.spread.len()).filter(|&gene| self.spread[gene] > 0.0).collect()
    }
}
