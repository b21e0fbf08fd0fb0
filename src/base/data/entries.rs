//! Visiting each row's entries: all of a dense matrix, and only the stored ones of a sparse one.

use std::ops::Range;

use super::dealer::Dealer;
use super::matrix::{Matrix, stored};
use super::sparse::Sparse;
use crate::base::numeric::simd::vectorized;
use crate::base::numeric::sort::{Keyed, MAX_RECORDS};
use crate::base::runtime::context::Context;
use crate::base::runtime::error::{Result, ensure};
use crate::base::runtime::threads::split_by;

const NONE: u32 = u32::MAX;
/// The values of a dense block, so that it stays in the second-level cache.
const BLOCK_VALUES: usize = 16_384;

/// Takes a thread's state, a row's number, its entries and the places for its results.
type Visit<'v, S, T> =
    dyn Fn(&Context, &mut S, usize, &mut [Keyed], &mut [T]) -> Result<()> + Sync + 'v;

/// Gives `visit` each row's entries in these columns, and `each` places for its results.
///
/// An entry's key is its value, which may be NaN, and its item is its place among the columns. Those that
/// are left out have the value [`Matrix::zero`]. `work` is the rough cost of an entry in nanoseconds. An
/// infinite value is an error.
pub(crate) fn map_entries<T: Clone + Default + Send, S: Send>(
    ctx: &Context,
    x: &Matrix,
    columns: &[usize],
    [work, each]: [usize; 2],
    new_state: impl Fn(&Context) -> Result<S> + Sync,
    visit: &Visit<S, T>,
) -> Result<Vec<T>> {
    let mut source = Source::new(ctx, x, columns)?;
    let results = std::iter::repeat_n(T::default(), x.rows().saturating_mul(each));
    let mut results = ctx.collect(results, "the genes' results")?;
    for band in source.bands(ctx)? {
        if let Kind::Columns(dealer) = &mut source.kind {
            dealer.deal(ctx, band.clone())?;
        }
        let tasks = cut(ctx, &source.offsets, band.clone(), source.block)?;
        let most = tasks.iter().map(|rows| source.entries(rows)).max().unwrap_or(0);
        let lengths = tasks.iter().map(|rows| rows.len() * each);
        ctx.for_each_with(
            source.entries(&band).saturating_mul(work) + 20 * band.len() * each,
            tasks.iter().zip(split_by(&mut results[band.start * each..], lengths)),
            |ctx| Ok((source.workspace(ctx, most)?, new_state(ctx)?)),
            |ctx, (workspace, state), (rows, results)| {
                if let Kind::Dense = source.kind {
                    x.copy_rows(rows.clone(), columns, &mut workspace.block);
                }
                for (row, results) in rows.clone().zip(results.chunks_mut(each)) {
                    visit(ctx, state, row, source.row(ctx, rows.start, row, workspace)?, results)?;
                }
                Ok(())
            },
        )?;
    }
    Ok(results)
}

/// Cuts rows into runs that just reach `size` entries.
fn cut(
    ctx: &Context,
    offsets: &[usize],
    rows: Range<usize>,
    size: usize,
) -> Result<Vec<Range<usize>>> {
    let entries = offsets[rows.end] - offsets[rows.start];
    let mut runs = ctx.reserve(rows.len().min(entries / size.max(1) + 1), "the lines of x")?;
    let mut start = rows.start;
    for end in rows.start + 1..=rows.end {
        if end == rows.end || offsets[end] - offsets[start] >= size {
            runs.push(std::mem::replace(&mut start, end)..end);
        }
    }
    Ok(runs)
}

/// The classes' columns end to end, and each one's class.
pub(crate) fn end_to_end(ctx: &Context, classes: &[Vec<usize>]) -> Result<(Vec<usize>, Vec<u32>)> {
    let count = classes.iter().map(Vec::len).sum();
    let (mut columns, mut class_of) =
        (ctx.reserve(count, "the samples")?, ctx.reserve(count, "the samples")?);
    for (own, class) in classes.iter().zip(0..) {
        columns.extend(own);
        class_of.resize(columns.len(), class);
    }
    Ok((columns, class_of))
}

struct Source<'s> {
    x: &'s Matrix<'s>,
    columns: &'s [usize],
    kind: Kind<'s>,
    /// How many entries lie before each row, and in all; for compressed rows, at most.
    offsets: Vec<usize>,
    /// The entries of a task.
    block: usize,
}

enum Kind<'s> {
    Dense,
    /// For each stored column its first place, and for each place the next with that column.
    Rows {
        sparse: &'s Sparse<'s>,
        first: Vec<u32>,
        next: Vec<u32>,
    },
    Columns(Dealer<'s>),
}

/// One thread's working memory.
struct Workspace {
    entries: Vec<Keyed>,
    block: Vec<f64>,
}

impl<'s> Source<'s> {
    fn new(ctx: &Context, x: &'s Matrix<'s>, columns: &'s [usize]) -> Result<Self> {
        let (rows, width) = (x.rows(), columns.len());
        ensure!(
            width <= MAX_RECORDS,
            "x: has {width} samples, but at most {MAX_RECORDS} are taken"
        );
        let none = |len: usize| ctx.collect(std::iter::repeat_n(NONE, len), "the lines of x");
        let mut offsets: Vec<usize> = ctx.zeros(rows + 1, "the lines of x")?;
        let (kind, block) = match x.sparse() {
            None => {
                offsets[1..].fill(width);
                // Whole cache lines of a column.
                (
                    Kind::Dense,
                    (BLOCK_VALUES / width.max(1)).clamp(1, 128).next_multiple_of(8) * width,
                )
            }
            Some(sparse) if sparse.has_columns => {
                let dealer = Dealer::new(ctx, x, sparse, columns)?;
                (0..rows)
                    .for_each(|row| offsets[row + 1] = dealer.before(row + 1) - dealer.before(row));
                (Kind::Columns(dealer), BLOCK_VALUES)
            }
            Some(sparse) => {
                let (mut first, mut next) = (none(sparse.length)?, none(width)?);
                for (place, &column) in columns.iter().enumerate().rev() {
                    let first = &mut first[stored(x.shown_columns(), column)];
                    next[place] = std::mem::replace(first, place as u32);
                }
                (0..rows).for_each(|row| {
                    offsets[row + 1] = sparse.line(stored(x.shown_rows(), row)).len()
                });
                (Kind::Rows { sparse, first, next }, BLOCK_VALUES)
            }
        };
        (0..rows).for_each(|row| offsets[row + 1] += offsets[row]);
        Ok(Self { x, columns, kind, offsets, block })
    }

    fn entries(&self, rows: &Range<usize>) -> usize {
        self.offsets[rows.end] - self.offsets[rows.start]
    }

    /// The rows that are at hand together: all but those of compressed columns.
    fn bands(&mut self, ctx: &Context) -> Result<Vec<Range<usize>>> {
        let rows = 0..self.x.rows();
        let Kind::Columns(dealer) = &mut self.kind else { return Ok(vec![rows]) };
        let bands = cut(ctx, &self.offsets, rows, dealer.band().max(BLOCK_VALUES))?;
        dealer.reserve(ctx, &bands).map(|()| bands)
    }

    /// For tasks of up to `most` entries.
    fn workspace(&self, ctx: &Context, most: usize) -> Result<Workspace> {
        let block = if let Kind::Dense = self.kind { most } else { 0 };
        Ok(Workspace {
            entries: ctx.zeros(self.columns.len(), "a block of genes")?,
            block: ctx.zeros(block, "a block of genes")?,
        })
    }

    /// The entries of a row, in a task that starts at the row `start`.
    fn row<'w>(
        &self,
        ctx: &Context,
        start: usize,
        row: usize,
        Workspace { entries, block }: &'w mut Workspace,
    ) -> Result<&'w mut [Keyed]> {
        let entries = match &self.kind {
            Kind::Dense => {
                let values = &block[self.entries(&(start..row))..];
                for ((entry, &key), item) in entries.iter_mut().zip(values).zip(0..) {
                    *entry = Keyed { key, item, tag: 0 };
                }
                entries
            }
            Kind::Rows { sparse, first, next } => {
                let mut count = 0;
                sparse.visit(sparse.line(stored(self.x.shown_rows(), row)), |index, key| {
                    let mut item = first[index];
                    while item != NONE {
                        entries[count] = Keyed { key, item, tag: 0 };
                        count += 1;
                        item = next[item as usize];
                    }
                });
                &mut entries[..count]
            }
            Kind::Columns(dealer) => {
                let count = dealer.row(row, entries);
                &mut entries[..count]
            }
        };
        if let Some(entry) = entries.iter().find(|entry| entry.key.is_infinite()) {
            return Err(self.x.infinite(ctx, row, self.columns[entry.item as usize]));
        }
        let logs = self.x.logs();
        if !logs.is_empty() && !matches!(self.kind, Kind::Dense) {
            vectorized(
                #[inline(always)]
                || {
                    for entry in entries.iter_mut() {
                        entry.key = logs[self.columns[entry.item as usize]].apply(entry.key);
                    }
                },
            );
        }
        Ok(entries)
    }
}
