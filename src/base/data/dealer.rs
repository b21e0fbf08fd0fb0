//! Dealing the entries of compressed columns out into rows, a band of rows at a time.
//!
//! Each thread deals a part of the columns into memory of its own, and goes on where it stopped. A row
//! is its pieces in the order of the parts, so the number of parts changes nothing.

use std::ops::Range;

use bytemuck::Zeroable;

use super::matrix::{Matrix, stored};
use super::sparse::Sparse;
use crate::base::numeric::simd::prefetch;
use crate::base::numeric::sort::Keyed;
use crate::base::runtime::context::Context;
use crate::base::runtime::error::Result;
use crate::base::runtime::threads::ranges;

/// A band takes about this many entries from each column, or finding them would cost more than
/// reading them.
const PIECE: usize = 128;
/// The entries of a band that pay for its threads.
const WORTH: usize = 1 << 19;
/// How many columns ahead a band asks for memory.
const AHEAD: usize = 2;
/// Columns between two looks for a cancellation.
const STRIP: usize = 1024;
const WHAT: &str = "a block of genes";

/// A value with its column's place, in as few bytes as they take.
#[derive(Clone, Copy, Zeroable)]
#[repr(C, packed(4))]
struct Dealt {
    value: f64,
    place: u32,
}

pub(super) struct Dealer<'s> {
    x: &'s Matrix<'s>,
    sparse: &'s Sparse<'s>,
    parts: Vec<Part>,
    /// The first row of the band that was dealt last.
    first: usize,
}

struct Part {
    /// The place of its first column, and what is left of each.
    first: usize,
    unread: Vec<Range<usize>>,
    /// How many entries it has before each row, and in all.
    offsets: Vec<usize>,
    /// For each stored row, where its next entry goes; out of range if it is not shown.
    ends: Vec<usize>,
    dealt: Vec<Dealt>,
}

impl<'s> Dealer<'s> {
    pub fn new(
        ctx: &Context,
        x: &'s Matrix<'s>,
        sparse: &'s Sparse<'s>,
        columns: &[usize],
    ) -> Result<Self> {
        // A part holds two numbers for each row. That must be little beside its entries and the ceiling.
        let room = sparse.len().min(ctx.ceiling() / 64) / (16 * sparse.length).max(1);
        let count = ctx.threads_for(sparse.len(), columns.len().min(room));
        let mut parts = Vec::new();
        for places in ranges(columns.len(), columns.len().div_ceil(count).max(1)) {
            let line = |&column: &usize| sparse.line(stored(x.shown_columns(), column));
            parts.push(Part {
                first: places.start,
                unread: ctx.collect(columns[places].iter().map(line), WHAT)?,
                offsets: ctx.zeros(x.rows() + 1, WHAT)?,
                ends: ctx.zeros(sparse.length, WHAT)?,
                dealt: Vec::new(),
            });
        }
        ctx.for_each(sparse.len(), parts.iter_mut(), |ctx, Part { unread, offsets, ends, .. }| {
            for (place, line) in unread.iter().enumerate() {
                if place % STRIP == STRIP - 1 {
                    ctx.poll(0.0)?;
                }
                sparse.visit_indices(line.clone(), |row| ends[row] += 1);
            }
            (0..x.rows()).for_each(|row| {
                offsets[row + 1] = offsets[row] + ends[stored(x.shown_rows(), row)]
            });
            ends.fill(usize::MAX);
            Ok(())
        })?;
        Ok(Self { x, sparse, parts, first: 0 })
    }

    /// How many entries lie before a row.
    pub fn before(&self, row: usize) -> usize {
        self.parts.iter().map(|part| part.offsets[row]).sum()
    }

    /// The entries that a band should have. They take well under the memory of the matrix.
    pub fn band(&self) -> usize {
        let columns: usize = self.parts.iter().map(|part| part.unread.len()).sum();
        (PIECE * columns).max(WORTH).min(self.sparse.len() / 6)
    }

    /// Makes room for any of these bands.
    pub fn reserve(&mut self, ctx: &Context, bands: &[Range<usize>]) -> Result<()> {
        for Part { offsets, dealt, .. } in &mut self.parts {
            let sizes = bands.iter().map(|band| offsets[band.end] - offsets[band.start]);
            *dealt = ctx.zeros(sizes.max().unwrap_or(0), WHAT)?;
        }
        Ok(())
    }

    /// Deals the band that follows the last one.
    pub fn deal(&mut self, ctx: &Context, band: Range<usize>) -> Result<()> {
        let (sparse, shown) = (self.sparse, self.x.shown_rows());
        self.first = band.start;
        let work = 5 * (self.before(band.end) - self.before(band.start));
        let limit = stored(shown, band.end - 1) + 1;
        ctx.for_each(
            work,
            self.parts.iter_mut(),
            |ctx, Part { first, unread, offsets, ends, dealt }| {
                let (ends, dealt) = (ends.as_mut_slice(), dealt.as_mut_slice());
                band.clone()
                    .for_each(|row| ends[stored(shown, row)] = offsets[row] - offsets[band.start]);
                for column in 0..unread.len() {
                    if column % STRIP == STRIP - 1 {
                        ctx.poll(0.0)?;
                    }
                    if let Some(later) = unread.get(column + AHEAD) {
                        sparse.prefetch(later.start);
                    }
                    let place = (*first + column) as u32;
                    sparse.take_below(&mut unread[column], limit, |row, value| {
                        let end = ends[row];
                        if let Some(entry) = dealt.get_mut(end) {
                            *entry = Dealt { value, place };
                            ends[row] = end + 1;
                            // The processor cannot follow so many rows.
                            prefetch(dealt, end + 6);
                        }
                    });
                }
                Ok(())
            },
        )
    }

    /// Writes the entries of a row of that band, and returns their number.
    pub fn row(&self, row: usize, entries: &mut [Keyed]) -> usize {
        let mut count = 0;
        for Part { offsets, dealt, .. } in &self.parts {
            let own =
                &dealt[offsets[row] - offsets[self.first]..offsets[row + 1] - offsets[self.first]];
            for (entry, &Dealt { value, place }) in entries[count..].iter_mut().zip(own) {
                *entry = Keyed { key: value, item: place, tag: 0 };
            }
            count += own.len();
        }
        count
    }
}
