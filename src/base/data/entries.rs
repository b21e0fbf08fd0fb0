//! Visiting each row's entries: all of a dense matrix, and only the stored ones of a sparse one.

use std::ops::Range;

use super::matrix::{Matrix, stored};
use super::sparse::Sparse;
use crate::base::numeric::simd::{prefetch, vectorized};
use crate::base::numeric::sort::{Keyed, MAX_RECORDS};
use crate::base::runtime::context::Context;
use crate::base::runtime::error::{Result, ensure};
use crate::base::runtime::threads::{ranges, split_by};

const NONE: u32 = u32::MAX;
/// The values of a dense block, so that it stays in the second-level cache.
const BLOCK_VALUES: usize = 16_384;
/// A band of compressed columns takes about this many entries from each, or seeking them would cost
/// more than reading them.
const PIECE: usize = 128;
/// How many columns ahead a band asks for memory.
const AHEAD: usize = 2;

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
    let source = Source::new(ctx, x, columns)?;
    let results = std::iter::repeat_n(T::default(), x.rows().saturating_mul(each));
    let mut results = ctx.collect(results, "the genes' results")?;
    let pieces = split_by(&mut results, source.bands.iter().map(|band| band.len() * each));
    ctx.for_each_with(
        source.offsets[x.rows()].saturating_mul(work) + 20 * x.rows() * each,
        source.bands.iter().zip(pieces),
        |ctx| Ok((source.workspace(ctx)?, new_state(ctx)?)),
        |ctx, (workspace, state), (band, results)| {
            source.read(band, workspace);
            for (row, results) in band.clone().zip(results.chunks_mut(each)) {
                visit(ctx, state, row, source.row(ctx, band, row, workspace)?, results)?;
            }
            Ok(())
        },
    )?;
    Ok(results)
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
    /// The rows that are read together.
    bands: Vec<Range<usize>>,
}

enum Kind<'s> {
    Dense,
    /// For each stored column its first place, and for each place the next with that column.
    Rows {
        sparse: &'s Sparse<'s>,
        first: Vec<u32>,
        next: Vec<u32>,
    },
    /// For each stored row, the row that it is shown as.
    Columns {
        sparse: &'s Sparse<'s>,
        shown_as: Vec<u32>,
    },
}

/// One thread's working memory.
struct Workspace {
    entries: Vec<Keyed>,
    block: Vec<f64>,
    /// For compressed columns, what is left of each. A thread gets its bands in rising order.
    unread: Vec<Range<usize>>,
    ends: Vec<usize>,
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
        let (kind, band) = match x.sparse() {
            None => {
                offsets[1..].fill(width);
                // Whole cache lines of a column.
                (
                    Kind::Dense,
                    (BLOCK_VALUES / width.max(1)).clamp(1, 128).next_multiple_of(8) * width,
                )
            }
            Some(sparse) if sparse.has_columns => {
                let mut shown_as = none(sparse.length)?;
                // The bands of all threads together take well under the memory of the matrix.
                let shares = 6 * ctx.threads_for(usize::MAX, rows);
                let counts = count_by_row(ctx, x, sparse, columns)?;
                for row in 0..rows {
                    shown_as[stored(x.shown_rows(), row)] = row as u32;
                    offsets[row + 1] = counts[stored(x.shown_rows(), row)];
                }
                (
                    Kind::Columns { sparse, shown_as },
                    BLOCK_VALUES.max((PIECE * width).min(sparse.len() / shares)),
                )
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
        let mut bands = ctx.reserve(rows.min(offsets[rows] / band.max(1) + 1), "the lines of x")?;
        let mut start = 0;
        for end in 1..=rows {
            if end == rows || offsets[end] - offsets[start] >= band {
                bands.push(std::mem::replace(&mut start, end)..end);
            }
        }
        Ok(Self { x, columns, kind, offsets, bands })
    }

    fn workspace(&self, ctx: &Context) -> Result<Workspace> {
        let sizes = self.bands.iter().map(|band| self.offsets[band.end] - self.offsets[band.start]);
        let (most, width, what) =
            (sizes.max().unwrap_or(0), self.columns.len(), "a block of genes");
        let mut own = Workspace {
            entries: Vec::new(),
            block: Vec::new(),
            unread: Vec::new(),
            ends: Vec::new(),
        };
        match self.kind {
            Kind::Dense => own.block = ctx.zeros(most, what)?,
            Kind::Rows { .. } => {}
            Kind::Columns { sparse, .. } => {
                let lines =
                    self.columns.iter().map(|&at| sparse.line(stored(self.x.shown_columns(), at)));
                own.unread = ctx.collect(lines, what)?;
                own.ends = ctx.zeros(self.x.rows(), what)?;
            }
        }
        own.entries = ctx.zeros(if own.unread.is_empty() { width } else { most }, what)?;
        Ok(own)
    }

    fn read(&self, band: &Range<usize>, workspace: &mut Workspace) {
        let Workspace { entries, block, unread, ends } = workspace;
        let (sparse, shown_as) = match &self.kind {
            Kind::Dense => return self.x.copy_rows(band.clone(), self.columns, block),
            Kind::Rows { .. } => return,
            Kind::Columns { sparse, shown_as } => (sparse, shown_as),
        };
        band.clone().for_each(|row| ends[row] = self.offsets[row] - self.offsets[band.start]);
        let [first, last] = [band.start, band.end - 1].map(|row| stored(self.x.shown_rows(), row));
        for place in 0..unread.len() {
            if let Some(later) = unread.get(place + AHEAD) {
                sparse.prefetch(later.start);
            }
            let line = &mut unread[place];
            let start = sparse.seek(line.clone(), first);
            line.start = sparse.seek(start..line.end, last + 1);
            sparse.visit(start..line.start, |index, key| {
                if let Some(end) = ends.get_mut(shown_as[index] as usize) {
                    entries[*end] = Keyed { key, item: place as u32, tag: 0 };
                    *end += 1;
                    // The processor cannot follow so many rows.
                    prefetch(entries, *end + 4);
                }
            });
        }
    }

    /// The entries of a row of the band that was read.
    fn row<'w>(
        &self,
        ctx: &Context,
        band: &Range<usize>,
        row: usize,
        workspace: &'w mut Workspace,
    ) -> Result<&'w mut [Keyed]> {
        let Workspace { entries, block, .. } = workspace;
        let before = self.offsets[band.start];
        let own = self.offsets[row] - before..self.offsets[row + 1] - before;
        let entries = match &self.kind {
            Kind::Dense => {
                for ((entry, &key), item) in entries.iter_mut().zip(&block[own]).zip(0..) {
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
            Kind::Columns { .. } => &mut entries[own],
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

/// How many entries each stored row has in these compressed columns.
fn count_by_row(
    ctx: &Context,
    x: &Matrix,
    sparse: &Sparse,
    columns: &[usize],
) -> Result<Vec<usize>> {
    let zeros = |ctx: &Context| ctx.zeros::<usize>(sparse.length, "the lines of x");
    let parts =
        ctx.for_each_with(sparse.len(), ranges(columns.len(), 256), zeros, |_, counts, some| {
            for &column in &columns[some] {
                sparse.visit_indices(sparse.line(stored(x.shown_columns(), column)), |row| {
                    counts[row] += 1
                });
            }
            Ok(())
        })?;
    let mut counts = zeros(ctx)?;
    parts
        .iter()
        .for_each(|part| counts.iter_mut().zip(part).for_each(|(count, own)| *count += own));
    Ok(counts)
}
