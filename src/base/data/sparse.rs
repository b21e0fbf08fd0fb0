//! A matrix that stores only some entries, in compressed columns or rows. The others are zero.

use std::ops::Range;

use strum::{Display, EnumString, VariantArray};

use super::element::{Lines, Numbers, Stored, addresses, with_any};
use crate::base::numeric::simd::{prefetch, vectorized};
use crate::base::runtime::error::{Result, ensure};

/// Which values of a matrix are stored.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Display, EnumString, VariantArray)]
#[strum(serialize_all = "snake_case")]
#[repr(i32)]
pub enum Storage {
    /// All of them.
    #[default]
    Dense,
    /// Some of each sample, as compressed sparse columns; the others are zero.
    SparseColumns,
    /// Some of each gene, as compressed sparse rows.
    SparseRows,
}

/// A position in a sparse [`Matrix`](crate::Matrix): `i32`, `u32`, `i64`, `u64` or `usize`.
pub trait SparseIndex: Unsigned {}

/// Reads positions as unsigned, so that a negative one is too large.
pub trait Unsigned: bytemuck::Pod {
    fn positions(values: &[Self]) -> Positions<'_> {
        match size_of::<Self>() {
            4 => Positions::Narrow(bytemuck::cast_slice(values)),
            _ => Positions::Wide(bytemuck::cast_slice(values)),
        }
    }
}

macro_rules! sparse_index {
    ($($integer:ty),+) => {$(
        impl SparseIndex for $integer {}
        impl Unsigned for $integer {}
    )+};
}
sparse_index!(i32, u32, i64, u64, usize);

/// Positions of either width.
#[derive(Debug, Clone, Copy)]
pub enum Positions<'a> {
    Narrow(&'a [u32]),
    Wide(&'a [u64]),
}

macro_rules! with_positions {
    ($positions:expr, $own:ident => $body:expr) => {
        match $positions {
            Positions::Narrow($own) => $body,
            Positions::Wide($own) => $body,
        }
    };
}

impl Positions<'_> {
    pub(crate) fn len(&self) -> usize {
        with_positions!(self, own => own.len())
    }

    #[inline(always)]
    fn get(&self, at: usize) -> usize {
        with_positions!(self, own => own[at] as usize)
    }
}

/// Lines of entries. A line is a column or a row, and an entry's index is its place along the line.
#[derive(Clone, Copy)]
pub(crate) struct Sparse<'a> {
    values: Numbers<'a>,
    indices: Positions<'a>,
    starts: Positions<'a>,
    /// How long a line is, with its zeros.
    pub length: usize,
    pub has_columns: bool,
}

impl<'a> Sparse<'a> {
    /// Checks every index, which takes one pass over them.
    pub fn new(
        values: Numbers<'a>,
        [indices, starts]: [Positions<'a>; 2],
        [rows, columns]: [usize; 2],
        has_columns: bool,
    ) -> Result<Self> {
        let (lines, length, noun) =
            if has_columns { (columns, rows, "column") } else { (rows, columns, "row") };
        let count = with_any!(Numbers, values, own => own.len());
        ensure!(
            rows.max(columns) <= i32::MAX as usize,
            "x: is {rows} by {columns}, but a sparse matrix has under 2^31 of each"
        );
        ensure!(indices.len() == count, "x: has {count} values but {} indices", indices.len());
        ensure!(
            starts.len() == lines + 1,
            "x: has {lines} {noun}s but {} starts; there must be one more start",
            starts.len()
        );
        ensure!(
            starts.get(0) == 0
                && starts.get(lines) == count
                && (0..lines).all(|line| starts.get(line) <= starts.get(line + 1)),
            "x: the starts of its {noun}s must rise from 0 to its {count} values"
        );
        let sparse = Self { values, indices, starts, length, has_columns };
        let is_sound = vectorized(
            #[inline(always)]
            || {
                let mut is_sound = true;
                for line in 0..lines {
                    is_sound &= with_positions!(indices, all => {
                        let own = &all[sparse.line(line)];
                        let pairs = own.iter().zip(own.get(1..).unwrap_or_default());
                        pairs.fold(true, |rises, (a, b)| rises & (a < b))
                            && own.last().is_none_or(|&last| (last as usize) < length)
                    });
                }
                is_sound
            },
        );
        ensure!(
            is_sound,
            "x: the indices within each {noun} must rise, without repeats, from 0 to below {length}"
        );
        Ok(sparse)
    }

    /// The numbers of rows and columns.
    // Inlined, this and `get` may test their fields before the matrix is known to be sparse. That is
    // harmless, but valgrind reports it to every user.
    #[inline(never)]
    pub fn shape(&self) -> [usize; 2] {
        let lines = self.starts.len() - 1;
        if self.has_columns { [self.length, lines] } else { [lines, self.length] }
    }

    pub fn transpose(self) -> Self {
        Self { has_columns: !self.has_columns, ..self }
    }

    /// How many entries are stored.
    pub fn len(&self) -> usize {
        self.indices.len()
    }

    pub(super) fn addresses(&self) -> [Range<usize>; 3] {
        [
            with_any!(Numbers, self.values, own => addresses(own)),
            with_positions!(self.indices, own => addresses(own)),
            with_positions!(self.starts, own => addresses(own)),
        ]
    }

    /// The entries of a line.
    #[inline(always)]
    pub fn line(&self, line: usize) -> Range<usize> {
        self.starts.get(line)..self.starts.get(line + 1)
    }

    /// Asks for the memory of a few entries from this one on.
    #[inline(always)]
    pub fn prefetch(&self, entry: usize) {
        with_positions!(self.indices, own => prefetch_lines(own, entry));
        with_any!(Numbers, self.values, own => prefetch_lines(own, entry));
    }

    /// Calls `visit` with the index and the value of each of these entries.
    #[inline(always)]
    pub fn visit(&self, entries: Range<usize>, mut visit: impl FnMut(usize, f64)) {
        with_positions!(self.indices, indices => with_any!(Numbers, self.values, values => {
            for (&index, value) in indices[entries.clone()].iter().zip(&values[entries]) {
                visit(index as usize, value.real());
            }
        }));
    }

    /// Visits the first of these entries, for as long as their indices are below `limit`, and takes them off.
    #[inline(always)]
    pub fn take_below(
        &self,
        entries: &mut Range<usize>,
        limit: usize,
        mut visit: impl FnMut(usize, f64),
    ) {
        with_positions!(self.indices, indices => with_any!(Numbers, self.values, values => {
            let pairs = indices[entries.clone()].iter().zip(&values[entries.clone()]);
            let taken = pairs.take_while(|&(&index, _)| (index as usize) < limit);
            entries.start += taken.map(|(&index, value)| visit(index as usize, value.real())).count();
        }));
    }

    /// Calls `visit` with the index of each of these entries.
    #[inline(always)]
    pub fn visit_indices(&self, entries: Range<usize>, mut visit: impl FnMut(usize)) {
        with_positions!(self.indices, all => all[entries].iter().for_each(|&index| visit(index as usize)));
    }

    /// For up to [`TOGETHER`] lines, each with an index, the entries from that index on. The binary searches
    /// advance in step, so that they wait for memory together.
    #[inline(always)]
    fn seek(
        &self,
        wanted: impl Iterator<Item = (usize, usize)>,
    ) -> impl Iterator<Item = Range<usize>> {
        let mut searches = [Search::default(); TOGETHER];
        let (mut count, mut longest) = (0, 0);
        for (search, (line, least)) in searches.iter_mut().zip(wanted) {
            let Range { start, end } = self.line(line);
            // Indices rise, so an entry stands no later than its index.
            *search = Search { first: start, len: least.min(end - start), least, end };
            (count, longest) = (count + 1, longest.max(search.len));
        }
        with_positions!(self.indices, all => while longest > 0 {
            for Search { first, len, least, .. } in &mut searches[..count] {
                let half = *len / 2;
                                let is_below = (all[(*first + half).min(all.len() - 1)] as usize) < *least;
                *first += std::hint::select_unpredictable(is_below, *len - half, 0);
                *len = half;
            }
            longest /= 2;
        });
        searches.into_iter().take(count).map(|search| search.first..search.end)
    }

    /// The value at an index, given the entries from there on.
    #[inline(always)]
    fn value_at(&self, entries: Range<usize>, index: usize) -> f64 {
        match !entries.is_empty() && self.indices.get(entries.start) == index {
            true => with_any!(Numbers, self.values, values => values[entries.start].real()),
            false => 0.0,
        }
    }

    #[inline(never)]
    pub fn get(&self, row: usize, column: usize) -> f64 {
        let (line, index) = if self.has_columns { (column, row) } else { (row, column) };
        self.seek([(line, index)].into_iter()).next().map_or(0.0, |from| self.value_at(from, index))
    }

    /// Copies the chosen rows and columns into `out`, row after row, with their zeros.
    pub fn copy_rows(&self, rows: Lines, columns: Lines, out: &mut [f64]) {
        /// A stretch of a line is made dense if at least one in so many of its places is wanted.
        const WORTH: usize = 16;
        let width = columns.len();
        let out = &mut out[..rows.len() * width];
        out.fill(0.0);
        let (lines, line_step, wanted, step) =
            if self.has_columns { (columns, 1, rows, width) } else { (rows, width, columns, 1) };
        let (span, list) = match wanted {
            _ if out.is_empty() => return,
            Lines::Run(run) => (run, &[][..]),
            Lines::List(list) => {
                let ends = list
                    .iter()
                    .fold((usize::MAX, 0), |(low, high), &at| (at.min(low), at.max(high)));
                (ends.0..ends.1 + 1, list)
            }
        };
        if !list.is_empty() && span.len() > WORTH * list.len() {
            for (place, line) in lines.iter().enumerate() {
                let mut out = out[place * line_step..].iter_mut().step_by(step);
                for some in list.chunks(TOGETHER) {
                    let found = self.seek(some.iter().map(|&index| (line, index))).zip(some);
                    found
                        .zip(&mut out)
                        .for_each(|((from, &index), out)| *out = self.value_at(from, index));
                }
            }
            return;
        }
        let mut stretch = vec![0.0; if list.is_empty() { 0 } else { span.len() }];
        let mut starts = lines.iter().map(|line| (line, span.start));
        for first in (0..lines.len()).step_by(TOGETHER) {
            for (place, mut entries) in (first..).zip(self.seek(starts.by_ref())) {
                let out = &mut out[place * line_step..];
                if list.is_empty() {
                    self.take_below(&mut entries, span.end, |index, value| {
                        out[(index - span.start) * step] = value
                    });
                    continue;
                }
                stretch.fill(0.0);
                self.take_below(&mut entries, span.end, |index, value| {
                    stretch[index - span.start] = value
                });
                let pairs = out.iter_mut().step_by(step).zip(list);
                pairs.for_each(|(out, index)| *out = stretch[index - span.start]);
            }
        }
    }
}

/// The searches that advance in step.
const TOGETHER: usize = 16;

/// One binary search, whose answer lies at most `len` entries after `first`.
#[derive(Clone, Copy, Default)]
struct Search {
    first: usize,
    len: usize,
    least: usize,
    end: usize,
}

/// Asks for the cache lines of 48 values.
#[inline(always)]
fn prefetch_lines<T>(values: &[T], first: usize) {
    let step = 64 / size_of::<T>();
    for line in 0..48_usize.div_ceil(step) {
        prefetch(values, first + line * step);
    }
}
