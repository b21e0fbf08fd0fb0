//! Keeping the genes that change.

use crate::base::error::ensure;
use crate::base::simd::{or_zero, sum_by, vectorized};
use crate::base::sort::{median, sorted};
use crate::base::standardize::{center, count_present, find_infinite};
use crate::base::threads::ranges;
use crate::{Context, Matrix, Result};

/// Genes per task.
const BLOCK: usize = 32;

/// Settings of [`filter_genes`].
#[derive(Debug, Clone)]
pub struct FilterOptions {
    /// The least change, up or down, as a ratio; 1 lets every gene pass. Default: 2.
    pub fold: f64,
    /// How many samples must show that change. Default: 1.
    pub min_samples: usize,
    /// The samples from whose mean change is measured. Default: none, for the gene's median.
    pub reference: Vec<usize>,
    /// Of the genes that pass, keeps this many with the largest variance. Default: 0, for all.
    pub most_variable: usize,
}

impl Default for FilterOptions {
    fn default() -> Self {
        Self { fold: 2.0, min_samples: 1, reference: Vec::new(), most_variable: 0 }
    }
}

/// The rows of a log2 matrix that change enough, in ascending order. There may be none.
///
/// Each gene uses the values that it has, and tied variances go by gene order. Reads `x` once.
pub fn filter_genes(ctx: &Context, x: Matrix, options: &FilterOptions) -> Result<Vec<usize>> {
    let reference = validate(ctx, &x, options)?;
    let (samples, least_change) = (x.columns(), options.fold.log2());
    // Minus the variance, so that the most variable sort first; NaN for a gene that fails.
    let mut keys: Vec<f64> = ctx.zeros(x.rows(), "the genes")?;
    ctx.for_each_with(
        5 * x.len(),
        ranges(x.rows(), BLOCK).zip(keys.chunks_mut(BLOCK)),
        |ctx| {
            let block = ctx.zeros(BLOCK.min(x.rows()) * samples, "a block of genes")?;
            Ok((block, ctx.reserve(samples, "a gene")?))
        },
        |ctx, (block, spare), (rows, keys)| {
            vectorized(
                #[inline(always)]
                || {
                    x.copy_rows(rows.clone(), 0..samples, block);
                    for ((row, key), values) in rows.zip(keys).zip(block.chunks_exact_mut(samples))
                    {
                        x.ensure_finite(ctx, row, find_infinite(values).into_iter())?;
                        if options.fold > 1.0 {
                            let level = baseline(values, &reference, spare);
                            let changed =
                                values.iter().filter(|&v| (v - level).abs() >= least_change);
                            if changed.count() < options.min_samples {
                                *key = f64::NAN;
                                continue;
                            }
                        }
                        if options.most_variable > 0 {
                            *key = -variance(values);
                        }
                    }
                    Ok(())
                },
            )
        },
    )?;
    if options.most_variable > 0 {
        for gene in sorted(ctx, keys.iter().copied())?.iter().skip(options.most_variable) {
            keys[gene.item as usize] = f64::NAN;
        }
    }
    ctx.collect((0..x.rows()).filter(|&row| !keys[row].is_nan()), "the genes")
}

/// Returns the reference samples, each once.
fn validate(ctx: &Context, x: &Matrix, options: &FilterOptions) -> Result<Vec<usize>> {
    x.ensure_not_empty()?;
    let (fold, least, samples) = (options.fold, options.min_samples, x.columns());
    ensure!(
        fold >= 1.0 && fold.is_finite(),
        "fold: is {fold}, but must be a finite ratio of at least 1, such as 2"
    );
    ensure!(
        (1..=samples).contains(&least),
        "min_samples: is {least}, but must be from 1 to the {samples} samples"
    );
    for (place, &column) in options.reference.iter().enumerate() {
        ensure!(
            column < samples,
            "reference: entry {} is {}, but x has {samples} samples",
            ctx.position(place),
            ctx.position(column)
        );
    }
    let mut reference = ctx.collect(options.reference.iter().copied(), "the reference")?;
    reference.sort_unstable();
    reference.dedup();
    Ok(reference)
}

/// The reference samples' mean, else the median; NaN if no value is there to give it.
#[inline(always)]
fn baseline(values: &[f64], reference: &[usize], spare: &mut Vec<f64>) -> f64 {
    spare.clear();
    if reference.is_empty() {
        spare.extend(values.iter().filter(|value| !value.is_nan()));
        return if spare.is_empty() { f64::NAN } else { median(spare) };
    }
    spare.extend(reference.iter().map(|&column| values[column]));
    sum_by(spare, or_zero) / count_present(spare) as f64
}

/// The variance of the values present, or -1 if there are fewer than two. Centres them.
#[inline(always)]
pub(super) fn variance(values: &mut [f64]) -> f64 {
    let count = count_present(values);
    if count < 2 {
        return -1.0;
    }
    center(values);
    sum_by(values, |value| or_zero(value * value)) / (count - 1) as f64
}
