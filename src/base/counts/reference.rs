//! Normalising each sample by itself against what a model learnt, so that one patient's result
//! does not depend on who else is in the batch.

use serde::{Deserialize, Serialize};

use super::expression::half_read;
use super::judge::{LARGEST_LOG, LEAST_GENES, judge_values};
use super::libraries::totals;
use super::tmm::Profile;
use crate::base::data::matrix::{LogScale, Matrix, Values};
use crate::base::numeric::simd::{or_zero, sum_by};
use crate::base::numeric::standardize::count_present;
use crate::base::runtime::context::Context;
use crate::base::runtime::error::{Result, ensure};

/// About this many genes are looked at for a reference.
const CANDIDATES: usize = 2000;
/// A mean profile counts as a sample this deep, whose own noise is slight.
const DEPTH: f64 = 1e9;

/// The typical training sample of a model that was trained on read counts; else empty.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CountReference {
    /// Some well expressed genes, as rows of the matrix of training.
    pub genes: Vec<usize>,
    /// Their names, if it had any.
    pub names: Vec<String>,
    /// Their mean log2 counts per million.
    pub level: Vec<f64>,
}

impl CountReference {
    /// `reads` has the total of each column of `x`.
    pub(crate) fn new(ctx: &Context, x: &Matrix, reads: &[f64], columns: &[usize]) -> Result<Self> {
        let candidates: Vec<usize> = (0..x.rows()).step_by(x.rows().div_ceil(CANDIDATES)).collect();
        let scales = ctx.collect(reads.iter().copied().map(half_read), "the samples")?;
        let logs = x.logged(&scales).copy_finite(ctx, &candidates, columns)?;
        let levels = logs
            .chunks_exact(columns.len())
            .map(|gene| sum_by(gene, or_zero) / count_present(gene) as f64);
        let mut genes: Vec<(usize, f64)> =
            candidates.into_iter().zip(levels).filter(|gene| gene.1.is_finite()).collect();
        // The upper half, which has reads in nearly every sample.
        genes.sort_by(|a, b| b.1.total_cmp(&a.1));
        genes.truncate((genes.len() / 2).max(4 * LEAST_GENES));
        genes.sort_unstable_by_key(|gene| gene.0);
        let (genes, level): (Vec<usize>, _) = genes.into_iter().unzip();
        Ok(Self { names: x.row_names().texts(&genes), genes, level })
    }
}

/// Whether `x` holds counts that a model has to normalise. One whose genes had these means in
/// training, far from any logarithm, was trained on counts as they are.
pub(crate) fn takes_counts(ctx: &Context, x: &Matrix, means: &[f64]) -> Result<bool> {
    let is_logged = means.iter().all(|mean| mean.abs() < LARGEST_LOG);
    Ok(x.values() == Values::Counts || is_logged && judge_values(ctx, *x)? == Values::Counts)
}

/// How to log each column of `x`, so that its `genes` lie at their `level`. Only the given columns
/// are read, and get a scale.
pub(crate) fn scales_against(
    ctx: &Context,
    x: &Matrix,
    columns: &[usize],
    genes: &[usize],
    level: &[f64],
) -> Result<Vec<LogScale>> {
    ensure!(
        genes.len() >= LEAST_GENES,
        "x: holds read counts, but only {} of the genes that could normalise them; give all genes, \
         or their log counts per million",
        genes.len()
    );
    ensure!(
        level.iter().all(|level| level.abs() < 2.0 * LARGEST_LOG),
        "x: holds read counts, but the model was not trained on their logarithms"
    );
    let counts = ctx.collect(level.iter().map(|level| level.exp2() * DEPTH / 1e6), "a sample")?;
    let shared = x.showing(genes);
    let sizes = totals(ctx, &shared, columns)?;
    let logs = Profile::new(ctx, &counts, DEPTH)?.log_factors(ctx, &shared, columns, &sizes)?;
    let mut scales = ctx.zeros(x.columns(), "the samples")?;
    for ((&column, size), log) in columns.iter().zip(sizes).zip(logs) {
        scales[column] = half_read(size * log.exp2());
    }
    Ok(scales)
}
