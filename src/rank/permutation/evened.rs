//! Making samples of uneven noise exchangeable.
//!
//! Permuting hands a small, noisy class's labels to quiet samples, so the permuted statistics are too
//! small. Scaling each sample's deviations from the gene's mean by its noise mends that.

use crate::base::counts::Expression;
use crate::base::numeric::simd::or_zero;
use crate::rank::p_values::{Inflation, Reading, sample_variances};
use crate::rank::score::order_genes;
use crate::rank::scoring::{Scored, Test};
use crate::{Context, Matrix, Result};

/// A smaller inflation is left alone, so that ordinary data get the plain permutation test.
const TOLERATED: f64 = 1.25;
const BLOCK: usize = 32;

pub(super) struct Evened {
    /// Each sample's variance, in the order of the test's linear model.
    variances: Vec<f64>,
    /// For a test without such a model, the scaled matrix, gene after gene.
    values: Vec<f64>,
    columns: usize,
}

impl Evened {
    /// `None` if the noise does not matter to this test.
    pub fn new(ctx: &Context, test: &Test, scored: &Scored) -> Result<Option<Self>> {
        let source = if test.cohort.survival().is_some() { None } else { test.linear_genes(ctx)? };
        let Some(source) = source else { return Ok(None) };
        let (order, tested) = order_genes(ctx, &scored.scores)?;
        let model = &source.model;
        let variances = sample_variances(ctx, &source, &order[..tested], Reading::Values)?;
        // Judged at t = 4, about where a gene among thousands is called.
        if Inflation::new(ctx, model, &variances, scored.prior.df)?.at(16.0) < TOLERATED {
            return Ok(None);
        }
        let x = &test.x;
        let columns = test.x.columns();
        let mut values =
            ctx.zeros(if test.linear.is_some() { 0 } else { x.len() }, "a working copy of x")?;
        ctx.for_each(
            4 * values.len(),
            values.chunks_mut(BLOCK * columns).enumerate(),
            |_, (block, genes)| {
                x.copy_rows(
                    block * BLOCK..block * BLOCK + genes.len() / columns,
                    0..columns,
                    genes,
                );
                let samples = || model.columns.iter().zip(&variances);
                for gene in genes.chunks_exact_mut(columns) {
                    let precision: f64 =
                        samples().map(|(&at, v)| f64::from(!gene[at].is_nan()) / v).sum();
                    let mean =
                        samples().map(|(&at, v)| or_zero(gene[at]) / v).sum::<f64>() / precision;
                    samples().for_each(|(&at, v)| gene[at] = (gene[at] - mean) / v.sqrt());
                }
                Ok(())
            },
        )?;
        Ok(Some(Self { variances, values, columns }))
    }

    pub fn expression(&self) -> Result<Expression<'_>> {
        Matrix::row_major(&self.values, self.values.len() / self.columns, self.columns)
            .map(Expression::as_is)
    }

    /// The same test on the evened samples, given this one's [`Self::expression`].
    pub fn test<'a>(
        &self,
        ctx: &Context,
        test: &Test<'a>,
        expression: &'a Expression,
    ) -> Result<Test<'a>> {
        let mut evened = test.clone();
        match &mut evened.linear {
            Some(linear) => {
                linear.variances = ctx.collect(self.variances.iter().copied(), "the samples")?
            }
            None => evened.x = expression.all(),
        }
        Ok(evened)
    }
}
