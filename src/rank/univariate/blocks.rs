//! Visiting the genes a block at a time, for scores that need each gene's values side by side.

use crate::base::numeric::simd::vectorized;
use crate::base::numeric::standardize::find_infinite;
use crate::{Context, Matrix, Result};

/// Values per block, so that one stays in the second-level cache.
const BLOCK_VALUES: usize = 16_384;
/// Genes per cache line of a column; blocks are multiples of it.
const LINE: usize = 8;

/// Gives `score` blocks of genes, each gene with its values in these columns, and a place for each
/// gene's result. `work` is the rough cost of a value in nanoseconds. An infinite value is an error.
pub(crate) fn map_blocks<T: Clone + Default + Send, S: Send>(
    ctx: &Context,
    x: &Matrix,
    columns: &[usize],
    work: usize,
    new_state: impl Fn(&Context) -> Result<S> + Sync,
    score: impl Fn(&Context, &mut S, &mut [f64], &mut [T]) -> Result<()> + Sync,
) -> Result<Vec<T>> {
    let (genes, samples) = (x.rows(), columns.len());
    let block = (BLOCK_VALUES / samples).clamp(1, 128).next_multiple_of(LINE).min(genes);
    let mut results = ctx.collect(std::iter::repeat_n(T::default(), genes), "the genes' scores")?;
    ctx.for_each_with(
        work * genes * samples,
        results.chunks_mut(block).enumerate(),
        |ctx| Ok((ctx.zeros(block * samples, "a block of genes")?, new_state(ctx)?)),
        |ctx, (values, state), (index, results)| {
            let first = index * block;
            let values = &mut values[..results.len() * samples];
            let infinite = vectorized(
                #[inline(always)]
                || {
                    x.copy_rows(first..first + results.len(), columns, values);
                    find_infinite(values)
                },
            );
            match infinite {
                Some(at) => Err(x.infinite(ctx, first + at / samples, columns[at % samples])),
                None => score(ctx, state, values, results),
            }
        },
    )?;
    Ok(results)
}
