//! The columns of a penalised model: genes, and after them the terms that have no penalty.

use super::kernels::dots;
use super::loss::Loss;
use crate::base::numeric::standardize::z_scores;
use crate::rank::cohort::Cohort;
use crate::{Context, Result};

/// The genes that one task of a pass takes.
const BLOCK: usize = 128;

pub(super) struct Problem<'a> {
    pub loss: Loss,
    values: &'a [f64],
    pub genes: usize,
    /// An indicator of each block, and then the standardised covariates.
    terms: Vec<f64>,
    /// Each block's share of the samples. A Cox model needs no term for a block, and has none.
    pub shares: Vec<f64>,
    /// The covariates' means and standard deviations.
    pub moments: (Vec<f64>, Vec<f64>),
}

impl<'a> Problem<'a> {
    pub fn new(ctx: &Context, values: &'a [f64], cohort: &Cohort) -> Result<Self> {
        let (loss, n) = (Loss::new(ctx, cohort)?, cohort.len());
        let blocks = if loss.has_intercept() { cohort.blocks(ctx)? } else { Vec::new() };
        let covariates = cohort.covariates();
        let len = n.saturating_mul(blocks.len() + covariates.rows());
        let mut terms: Vec<f64> = ctx.zeros(len, "the strata and covariates")?;
        for (term, block) in terms.chunks_exact_mut(n).zip(&blocks) {
            block.iter().for_each(|&sample| term[sample] = 1.0);
        }
        let measured = &mut terms[n * blocks.len()..];
        for (at, value) in measured.iter_mut().enumerate() {
            *value = covariates.get(at / n, at % n);
        }
        let moments = z_scores(measured, n);
        let shares = blocks.iter().map(|block| block.len() as f64 / n as f64).collect();
        Ok(Self { loss, values, genes: values.len() / n, terms, shares, moments })
    }

    pub fn columns(&self) -> usize {
        self.genes + self.shares.len() + self.moments.0.len()
    }

    #[inline(always)]
    pub fn column(&self, column: usize) -> &[f64] {
        let n = self.loss.samples;
        match column.checked_sub(self.genes) {
            None => &self.values[column * n..][..n],
            Some(term) => &self.terms[term * n..][..n],
        }
    }

    /// Gene after gene, its product with each of these vectors. The genes are read once.
    pub fn pass(&self, ctx: &Context, vectors: &[f64], out: &mut [f64]) -> Result<()> {
        let n = self.loss.samples;
        let count = vectors.len() / n;
        let blocks = out[..self.genes * count].chunks_mut(BLOCK * count).enumerate();
        ctx.for_each(self.values.len() / 8 * count.max(2) / 2, blocks, |_, (block, out)| {
            if count == 1 {
                dots(|at| self.column(block * BLOCK + at), vectors, out);
                return Ok(());
            }
            for (gene, out) in (block * BLOCK..).zip(out.chunks_exact_mut(count)) {
                dots(|at| &vectors[at * n..][..n], self.column(gene), out);
            }
            Ok(())
        })
    }
}
