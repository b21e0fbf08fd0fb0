//! The driver of every permutation and bootstrap run.
//!
//! A replicate is a pure function of its number and adds to integer counters. Counts of disjoint
//! ranges therefore add up to the same total however threads share them, and memory does not grow
//! with the number of replicates.

use std::ops::Range;

use crate::base::runtime::context::Context;
use crate::base::runtime::error::Result;
use crate::base::runtime::threads::ranges;

/// The work of one task, in nanoseconds: short enough to cancel promptly and to balance threads.
const TASK_WORK: usize = 100_000;

/// Sums `counters` counts over `replicates`, each of which costs about `work` nanoseconds.
pub(crate) fn tally<S: Send>(
    ctx: &Context,
    replicates: Range<usize>,
    work: usize,
    counters: usize,
    new_state: impl Fn(&Context) -> Result<S> + Sync,
    count: impl Fn(&Context, &mut S, usize, &mut [u64]) -> Result<()> + Sync,
) -> Result<Vec<u64>> {
    let batch = TASK_WORK.div_ceil(work.max(1));
    tally_batches(
        ctx,
        replicates,
        batch,
        work,
        counters,
        new_state,
        |ctx, state, mut batch, counts| {
            batch.try_for_each(|replicate| count(ctx, state, replicate, counts))
        },
    )
}

/// The same for a `count` that takes up to `batch` replicates at once.
pub(crate) fn tally_batches<S: Send>(
    ctx: &Context,
    replicates: Range<usize>,
    batch: usize,
    work: usize,
    counters: usize,
    new_state: impl Fn(&Context) -> Result<S> + Sync,
    count: impl Fn(&Context, &mut S, Range<usize>, &mut [u64]) -> Result<()> + Sync,
) -> Result<Vec<u64>> {
    let first = replicates.start;
    let parts = ctx.for_each_with(
        work.saturating_mul(replicates.len()),
        ranges(replicates.len(), batch),
        |ctx| Ok((new_state(ctx)?, ctx.zeros::<u64>(counters, "the replicates' counts")?)),
        |ctx, (state, counts), batch| {
            count(ctx, state, first + batch.start..first + batch.end, counts)
        },
    )?;
    let mut parts = parts.into_iter().map(|(_, counts)| counts);
    let mut total = parts.next().unwrap_or_default();
    for counts in parts {
        for range in ranges(counters, 1 << 20) {
            ctx.poll(0.0)?;
            total[range.clone()]
                .iter_mut()
                .zip(&counts[range])
                .for_each(|(total, count)| *total += count);
        }
    }
    Ok(total)
}

/// The least value that counts as reaching `observed`. Equal statistics that were summed in
/// another order differ by rounding, and missing them would make a p-value too small.
pub(crate) fn tie_floor(observed: f64) -> f64 {
    observed - 1e-9 * observed.abs() - 1e-12
}
