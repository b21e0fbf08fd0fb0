//! What a path starts from: a sound outcome, standardised genes and a grid of penalties.

use super::net::Net;
use crate::base::numeric::simd::{max_by, sum_by, widest};
use crate::base::numeric::standardize::z_scores;
use crate::base::runtime::error::ensure;
use crate::rank::cohort::{Cohort, Response};
use crate::rank::ranker::Ranker;
use crate::{Context, Matrix, Result};

const BLOCK: usize = 64;
/// Under a pure ridge no penalty empties the model, so the path starts as it would with this alpha.
const LEAST_ALPHA: f64 = 1e-3;

pub(super) fn ensure_sound(ctx: &Context, cohort: &Cohort, alpha: f64) -> Result<()> {
    ensure!((0.0..=1.0).contains(&alpha), "alpha: is {alpha}, but must be 0 to 1");
    match &cohort.response {
        Response::Classes { .. } => drop(cohort.classes(ctx, Ranker::ElasticNet)?),
        Response::Trend(values) => {
            ensure!(values.iter().any(|&y| y != values[0]), "y: is the same for every sample");
        }
        Response::Survival(subjects) => {
            ensure!(subjects.view().event.contains(&1), "y: has no event");
        }
    }
    let covariates = cohort.covariates();
    (0..covariates.rows()).try_for_each(|term| {
        let is_finite = (0..cohort.len()).all(|at| covariates.get(term, at).is_finite());
        ensure!(is_finite, "covariates: has an infinite value");
        Ok(())
    })
}

/// Genes with a mean of 0 and a mean square of 1; a constant one is all zeros.
pub(super) struct Standardized {
    /// Gene after gene.
    pub values: Vec<f64>,
    /// Each gene's mean and its root mean square about that.
    pub moments: Vec<[f64; 2]>,
}

impl Standardized {
    pub fn new(ctx: &Context, x: &Matrix, columns: &[usize]) -> Result<Self> {
        let (genes, n) = (x.rows(), columns.len());
        let mut values = ctx.zeros(genes.saturating_mul(n), "a standardised copy of x")?;
        let mut moments = ctx.zeros(genes, "the genes' means")?;
        let blocks = values.chunks_mut(BLOCK * n).zip(moments.chunks_mut(BLOCK)).enumerate();
        ctx.for_each(2 * genes * n, blocks, |ctx, (block, (values, moments))| {
            let rows = block * BLOCK..block * BLOCK + moments.len();
            x.copy_rows(rows.clone(), columns, values);
            for ((row, gene), moments) in rows.zip(values.chunks_exact_mut(n)).zip(moments) {
                *moments = match ordinary(gene) {
                    Some(moments) => moments,
                    None => {
                        x.ensure_complete(ctx, row, columns.iter().copied())?;
                        let (means, spreads) = z_scores(gene, n);
                        let stretch = (n as f64 / (n - 1).max(1) as f64).sqrt();
                        gene.iter_mut().for_each(|z| *z *= stretch);
                        [means[0], spreads[0] / stretch]
                    }
                };
            }
            Ok(())
        })?;
        Ok(Self { values, moments })
    }
}

/// Standardises a gene in three short loops, unless it is incomplete, extreme or nearly constant.
fn ordinary(gene: &mut [f64]) -> Option<[f64; 2]> {
    widest(
        #[inline(always)]
        || {
            let n = gene.len() as f64;
            let mean = sum_by(gene, |value| value) / n;
            let spread = (sum_by(gene, |value| (value - mean) * (value - mean)) / n).sqrt();
            ((1e-100..1e100).contains(&spread) && spread > 1e-4 * mean.abs()).then(
                #[inline(always)]
                || {
                    let scale = 1.0 / spread;
                    gene.iter_mut().for_each(|value| *value = (*value - mean) * scale);
                    [mean, spread]
                },
            )
        },
    )
}

/// Penalties in even steps of the logarithm, from the largest useful one down to `ratio` times it.
pub(super) fn grid(
    ctx: &Context,
    net: &Net,
    alpha: f64,
    count: usize,
    ratio: f64,
) -> Result<Vec<f64>> {
    let largest = max_by(net.null_gradient(), |size| size) / alpha.max(LEAST_ALPHA);
    let penalty = |at: usize| largest * ratio.powf(at as f64 / (count - 1).max(1) as f64);
    ctx.collect((0..count).map(penalty), "the penalties")
}
