//! Keeping the genes that change.

use crate::base::counts::Expression;
use crate::base::data::entries::map_entries;
use crate::base::data::samples::pick;
use crate::base::numeric::moments::map_moments;
use crate::base::numeric::ranks::{largest, median};
use crate::base::numeric::simd::{or_zero, sum_by, vectorized};
use crate::base::numeric::standardize::{count_present, find_infinite};
use crate::base::runtime::context::begin;
use crate::base::runtime::error::ensure;
use crate::base::runtime::threads::ranges;
use crate::{Context, Matrix, Result, Values};

/// Genes per task.
const BLOCK: usize = 32;

/// Settings of [`filter_genes`].
#[derive(Debug, Clone)]
pub struct FilterOptions {
    /// The least change, up or down, as a ratio; 1 lets every gene pass. Default: NaN, which means 2,
    /// or 1 if `most_variable` is the only setting.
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
        Self { fold: f64::NAN, min_samples: 1, reference: Vec::new(), most_variable: 0 }
    }
}

impl FilterOptions {
    fn fold(&self) -> f64 {
        let is_by_variance =
            self.most_variable > 0 && self.min_samples == 1 && self.reference.is_empty();
        match self.fold {
            fold if !fold.is_nan() => fold,
            _ if is_by_variance => 1.0,
            _ => 2.0,
        }
    }
}

/// The rows that change enough, in ascending order. There may be none.
///
/// Values are taken as log2, but counts and other unlogged values are logged for the fold change.
/// Each gene uses the values that it has, and tied variances go by gene order. Takes time linear in
/// the size of `x`.
pub fn filter_genes(ctx: &Context, x: Matrix, options: &FilterOptions) -> Result<Vec<usize>> {
    begin!(ctx);
    let reference = checked_reference(ctx, &x, options)?;
    let expression = Expression::new(ctx, x)?;
    let (given, is_open) = (x, expression.values() == Values::AsIs);
    let x = expression.expressed();
    let mut rows = ctx.collect(0..x.rows(), "the genes")?;
    if options.fold() > 1.0 {
        let logs = is_open.then(|| Expression::on_log_scale(ctx, given)).transpose()?;
        let logs = logs.as_ref().map_or(x, Expression::expressed);
        let changes = count_changes(ctx, &logs, &reference, options.fold().log2())?;
        rows.retain(|&row| changes[row] >= options.min_samples);
    }
    if options.most_variable > 0 || options.fold() == 1.0 {
        let variances = variances(ctx, &x)?;
        if (1..rows.len()).contains(&options.most_variable) {
            rows = pick(
                &rows,
                &largest(rows.iter().map(|&row| variances[row]), options.most_variable),
            );
            rows.sort_unstable();
        }
    }
    rows.iter_mut().for_each(|row| *row = expression.row(*row));
    Ok(rows)
}

/// In how many samples each gene lies at least this far from its baseline.
fn count_changes(ctx: &Context, x: &Matrix, reference: &[usize], least: f64) -> Result<Vec<usize>> {
    let samples = x.columns();
    if x.sparse().is_some() {
        return count_sparse_changes(ctx, x, reference, least);
    }
    let mut counts = ctx.zeros(x.rows(), "the genes")?;
    ctx.for_each_with(
        5 * x.len(),
        ranges(x.rows(), BLOCK).zip(counts.chunks_mut(BLOCK)),
        |ctx| {
            let block = ctx.zeros(BLOCK.min(x.rows()) * samples, "a block of genes")?;
            Ok((block, ctx.reserve(samples, "a gene")?))
        },
        |ctx, (block, spare), (rows, counts)| {
            vectorized(
                #[inline(always)]
                || {
                    x.copy_rows(rows.clone(), 0..samples, block);
                    for ((row, count), values) in rows.zip(counts).zip(block.chunks_exact(samples))
                    {
                        x.ensure_finite(ctx, row, find_infinite(values).into_iter())?;
                        let level = baseline(values, reference, spare);
                        *count = values.iter().filter(|&v| (v - level).abs() >= least).count();
                    }
                    Ok(())
                },
            )
        },
    )?;
    Ok(counts)
}

/// The same from the stored entries.
fn count_sparse_changes(
    ctx: &Context,
    x: &Matrix,
    reference: &[usize],
    least: f64,
) -> Result<Vec<usize>> {
    let (samples, zero) = (ctx.collect(0..x.columns(), "the samples")?, x.zero());
    let new_state = |ctx: &Context| {
        Ok((
            ctx.collect(samples.iter().map(|_| zero), "a gene")?,
            ctx.reserve(samples.len(), "a gene")?,
        ))
    };
    map_entries(ctx, x, &samples, [5, 1], new_state, &|_, (values, spare), _, entries, count| {
        let zeros = samples.len() - entries.len();
        // Where most values are zero, so is the median.
        let mut level = zero;
        if zeros <= entries.len() || !reference.is_empty() {
            entries.iter().for_each(|entry| values[entry.item as usize] = entry.key);
            level = baseline(values, reference, spare);
            entries.iter().for_each(|entry| values[entry.item as usize] = zero);
        }
        let is_far = |value: f64| usize::from((value - level).abs() >= least);
        count[0] =
            zeros * is_far(zero) + entries.iter().map(|entry| is_far(entry.key)).sum::<usize>();
        Ok(())
    })
}

/// Each gene's variance over the values present, or -1 if there are fewer than two.
pub(super) fn variances(ctx: &Context, x: &Matrix) -> Result<Vec<f64>> {
    let all = [ctx.collect(0..x.columns(), "the samples")?];
    // Squares that overflow can come out as NaN, which `min` turns into the largest variance.
    map_moments(ctx, x, &all, |gene| {
        if gene[0].count < 2.0 { -1.0 } else { gene[0].variance().min(f64::MAX) }
    })
}

/// Checks the settings, and returns the reference samples, each once.
pub(crate) fn checked_reference(
    ctx: &Context,
    x: &Matrix,
    options: &FilterOptions,
) -> Result<Vec<usize>> {
    x.ensure_not_empty()?;
    let fold = options.fold();
    let least = options.min_samples;
    let samples = x.columns();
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
