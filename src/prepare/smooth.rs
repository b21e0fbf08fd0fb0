//! A moving average along an order of samples.

use super::standardize::prepare_output;
use crate::base::counts::Expression;
use crate::base::numeric::simd::{or_zero, vectorized};
use crate::base::numeric::standardize::find_infinite;
use crate::base::runtime::context::begin;
use crate::base::runtime::error::ensure;
use crate::base::runtime::threads::ranges;
use crate::{Context, Matrix, Result};

/// Samples per task.
const SAMPLES: usize = 8;
/// Genes whose sums are in the cache at a time.
const GENES: usize = 512;

/// Settings of [`smooth_expression`].
#[derive(Debug, Clone)]
pub struct SmoothOptions {
    /// Every column once, from the first sample to the last. Default: empty, for the order of `x`.
    pub order: Vec<usize>,
    /// The odd number of samples in the window. Default: 3, which has the weights 1, 2, 1.
    pub width: usize,
}

impl Default for SmoothOptions {
    fn default() -> Self {
        Self { order: Vec::new(), width: 3 }
    }
}

/// Writes each gene's triangular moving average into `smoothed`, sample after sample.
///
/// Samples keep their columns. The weights are renormalised over the values in the window, so a
/// result is missing only if all of those are. Takes time in the size of `x` times the width.
pub fn smooth_expression(
    ctx: &Context,
    x: Matrix,
    smoothed: &mut [f64],
    options: &SmoothOptions,
) -> Result<()> {
    begin!(ctx);
    prepare_output(&x, smoothed, "smoothed")?;
    let genes = x.rows();
    let samples = x.columns();
    let width = options.width;
    ensure!(width % 2 == 1, "width: is {width}, but must be odd, such as 3");
    let places = smoothing_places(ctx, &options.order, samples)?;
    let column_at = |place: usize| options.order.get(place).copied().unwrap_or(place);
    let reach = width / 2;
    let expression = Expression::unfiltered(ctx, x)?;
    let x = expression.all();
    let tasks = ranges(samples, SAMPLES).zip(smoothed.chunks_mut(SAMPLES * genes));
    ctx.for_each(x.len().saturating_mul(width.min(samples)), tasks, |ctx, (columns, smoothed)| {
        vectorized(
            #[inline(always)]
            || {
                let mut spare = [0.0; GENES];
                for rows in ranges(genes, GENES) {
                    for (column, out) in columns.clone().zip(smoothed.chunks_exact_mut(genes)) {
                        let (mut sums, mut weights) = ([0.0; GENES], [0.0; GENES]);
                        let middle = places[column];
                        for place in middle.saturating_sub(reach)..samples.min(middle + reach + 1) {
                            let weight = (reach + 1 - place.abs_diff(middle)) as f64;
                            let values = x.column(column_at(place), rows.clone(), &mut spare);
                            if place == middle
                                && let Some(row) = find_infinite(values)
                            {
                                x.ensure_finite(ctx, rows.start + row, column..column + 1)?;
                            }
                            for ((sum, total), &value) in
                                sums.iter_mut().zip(&mut weights).zip(values)
                            {
                                *sum += weight * or_zero(value);
                                *total += if value.is_nan() { 0.0 } else { weight };
                            }
                        }
                        for ((out, sum), total) in
                            out[rows.clone()].iter_mut().zip(&sums).zip(&weights)
                        {
                            *out = sum / total;
                        }
                    }
                }
                Ok(())
            },
        )
    })
}

/// Where each column stands in the order.
pub(crate) fn smoothing_places(
    ctx: &Context,
    order: &[usize],
    samples: usize,
) -> Result<Vec<usize>> {
    if order.is_empty() {
        return ctx.collect(0..samples, "the order");
    }
    ensure!(
        order.len() == samples,
        "order: has {} entries, but x has {samples} samples",
        order.len()
    );
    let mut places = ctx.collect(std::iter::repeat_n(usize::MAX, samples), "the order")?;
    for (place, &column) in order.iter().enumerate() {
        let (entry, sample) = (ctx.position(place), ctx.position(column));
        ensure!(column < samples, "order: entry {entry} is {sample}, but x has {samples} samples");
        ensure!(
            places[column] == usize::MAX,
            "order: entries {} and {entry} are both sample {sample}",
            ctx.position(places[column])
        );
        places[column] = place;
    }
    Ok(places)
}
