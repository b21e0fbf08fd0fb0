//! A matrix that stores every value, of any type and in any layout, read as doubles.

use std::ops::Range;

use ndarray::ArrayView2;

use super::element::{Dense, Lines, Stored, with_any};
use crate::base::numeric::simd::{prefetch, vectorized};

/// How many columns ahead a copy asks for memory.
const AHEAD: usize = 12;
/// A piece of a row up to this long lies in about three cache lines.
const SHORT: usize = 16;
/// How many columns it reads side by side.
const TOGETHER: usize = 4;

/// The bytes of some values that lie side by side, to be asked for ahead of time.
#[derive(Clone, Copy)]
pub(crate) struct Place<'a> {
    bytes: &'a [u8],
    size: usize,
}

impl<'a> Place<'a> {
    #[inline(always)]
    fn of<T: bytemuck::Pod>(values: &'a [T]) -> Self {
        Self { bytes: bytemuck::cast_slice(values), size: size_of::<T>() }
    }

    /// Starts loading these of the values into the cache.
    #[inline(always)]
    pub fn prefetch(self, values: Range<usize>) {
        (values.start * self.size..values.end * self.size)
            .step_by(64)
            .for_each(|at| prefetch(self.bytes, at));
    }
}

impl Dense<'_> {
    /// The numbers of rows and columns.
    #[inline]
    pub(super) fn shape(&self) -> [usize; 2] {
        with_any!(Dense, self, view => [view.nrows(), view.ncols()])
    }

    pub(super) fn transpose(mut self) -> Self {
        with_any!(Dense, &mut self, view => view.swap_axes(0, 1));
        self
    }

    /// Whether memory runs down the columns rather than along the rows.
    pub(super) fn is_column_major(&self) -> bool {
        let strides = with_any!(Dense, self, view => view.strides());
        self.shape()[0] > 1 && strides[0].abs() <= strides[1].abs()
    }

    pub(super) fn get(&self, row: usize, column: usize) -> f64 {
        with_any!(Dense, self, view => view[(row, column)].real())
    }

    /// The addresses from its first value to its last.
    pub(super) fn addresses(&self) -> Range<usize> {
        let [rows, columns] = self.shape().map(|len| [0, len.saturating_sub(1)]);
        let corners = rows.into_iter().flat_map(|row| columns.map(|column| (row, column)));
        with_any!(Dense, self, view => {
            let cells = corners.filter_map(|at| view.get(at)).map(std::slice::from_ref);
            let cells = cells.map(super::element::addresses);
            cells.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or(0..0)
        })
    }

    /// Where part of a column lies, if it is in one piece.
    #[inline(always)]
    pub(super) fn place_of(&self, column: usize, rows: Range<usize>) -> Option<Place<'_>> {
        with_any!(Dense, self, view => view.column(column).to_slice().map(|all| Place::of(&all[rows])))
    }

    /// Copies part of a column into `out`, which is as long.
    pub(super) fn copy_column(&self, column: usize, rows: Range<usize>, out: &mut [f64]) {
        vectorized(
            #[inline(always)]
            || with_any!(Dense, self, view => copy_column(view, column, rows, out)),
        );
    }

    /// Copies the chosen rows and columns into `out`, row after row.
    pub(super) fn copy_rows(&self, rows: Lines, columns: Lines, out: &mut [f64]) {
        let down = self.is_column_major();
        with_any!(Dense, self, view => match (down, rows, columns) {
            (true, Lines::Run(rows), columns) => by_columns(view, rows, &columns, out),
            (true, Lines::List(rows), columns) => by_columns(view, rows.iter().copied(), &columns, out),
            (false, rows, columns) => by_rows(view, &rows, &columns, out),
        });
    }
}

#[inline(always)]
fn copy_column<T: Stored>(
    view: &ArrayView2<T>,
    column: usize,
    rows: Range<usize>,
    out: &mut [f64],
) {
    let line = view.column(column);
    match line.to_slice() {
        Some(values) => {
            out.iter_mut().zip(&values[rows]).for_each(|(to, value)| *to = value.real())
        }
        None => out.iter_mut().zip(rows).for_each(|(to, row)| *to = line[row].real()),
    }
}

fn by_columns<T: Stored>(
    view: &ArrayView2<T>,
    rows: impl ExactSizeIterator<Item = usize> + Clone,
    columns: &Lines,
    out: &mut [f64],
) {
    let width = columns.len();
    // Columns lie too far apart for the processor to see the next ones coming.
    let mut ahead = columns.iter().skip(AHEAD);
    let first = rows.clone().next().unwrap_or(0);
    let reach = if rows.clone().nth(1) == Some(first + 1) { rows.len().min(32) } else { 0 };
    let scattered = if reach == 0 { SHORT } else { 0 };
    let mut lines = columns.iter().map(|column| {
        if let Some(later) = ahead.next().and_then(|later| view.column(later).to_slice()) {
            (0..=reach).step_by(8).for_each(|offset| prefetch(later, first + offset));
            rows.clone().take(scattered).for_each(|row| prefetch(later, row));
        }
        view.column(column)
    });
    // Several at a time, since rows of a round length compete for one set of the cache.
    let whole = width - width % TOGETHER;
    for place in (0..whole).step_by(TOGETHER) {
        let lines: [_; TOGETHER] = std::array::from_fn(|_| lines.next().expect("a counted column"));
        for (to, row) in out.chunks_exact_mut(width).zip(rows.clone()) {
            let values: [f64; TOGETHER] = std::array::from_fn(|at| lines[at][row].real());
            to[place..place + TOGETHER].copy_from_slice(&values);
        }
    }
    for (place, line) in (whole..).zip(lines) {
        for (to, row) in out.chunks_exact_mut(width).zip(rows.clone()) {
            to[place] = line[row].real();
        }
    }
}

fn by_rows<T: Stored>(view: &ArrayView2<T>, rows: &Lines, columns: &Lines, out: &mut [f64]) {
    let width = columns.len();
    // Short pieces of rows lie too far apart as well.
    let ends =
        [columns.iter().next(), columns.iter().take(SHORT).last()].map(|end| end.unwrap_or(0));
    let mut ahead = rows.iter().skip(AHEAD).take(if width <= SHORT { usize::MAX } else { 0 });
    let by_row = view.t();
    vectorized(
        #[inline(always)]
        || {
            for (to, row) in out.chunks_exact_mut(width.max(1)).zip(rows.iter()) {
                if let Some(later) = ahead.next().and_then(|later| view.row(later).to_slice()) {
                    for column in [ends[0], ends[0].midpoint(ends[1]), ends[1]] {
                        prefetch(later, column);
                    }
                }
                match columns {
                    Lines::Run(run) => copy_column(&by_row, row, run.clone(), to),
                    Lines::List(list) => {
                        let line = view.row(row);
                        let pairs = to.iter_mut().zip(*list);
                        match line.to_slice() {
                            Some(values) => {
                                pairs.for_each(|(to, &column)| *to = values[column].real())
                            }
                            None => pairs.for_each(|(to, &column)| *to = line[column].real()),
                        }
                    }
                }
            }
        },
    );
}
