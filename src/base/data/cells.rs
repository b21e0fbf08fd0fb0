//! The stored numbers of a matrix, of any type and in any layout, read as doubles.

use std::ops::Range;

use ndarray::{ArrayBase, Ix2, ViewRepr};

use super::labels::MISSING;
use crate::base::numeric::simd::prefetch;

/// How many columns ahead a copy asks for memory.
const AHEAD: usize = 12;
/// A piece of a row up to this long lies in about three cache lines.
const SHORT: usize = 16;
/// How many columns it reads side by side.
const TOGETHER: usize = 4;

#[derive(Clone, Copy)]
pub(crate) enum Cells<'a> {
    // Spelled out, because the alias `ArrayView2` would keep the lifetime from shrinking.
    Real(ArrayBase<ViewRepr<&'a f64>, Ix2, f64>),
    Integer(ArrayBase<ViewRepr<&'a i32>, Ix2, i32>),
}

/// Evaluates the body with `$view` bound to the numbers, whatever their type.
macro_rules! with_view {
    ($cells:expr, $view:ident => $body:expr) => {
        match $cells {
            Cells::Real($view) => $body,
            Cells::Integer($view) => $body,
        }
    };
}

trait Element: Copy {
    fn real(self) -> f64;
}

impl Element for f64 {
    #[inline(always)]
    fn real(self) -> f64 {
        self
    }
}

impl Element for i32 {
    #[inline(always)]
    fn real(self) -> f64 {
        if self == MISSING { f64::NAN } else { f64::from(self) }
    }
}

impl Cells<'_> {
    /// The numbers of rows and columns.
    #[inline]
    pub fn shape(&self) -> [usize; 2] {
        with_view!(self, view => [view.nrows(), view.ncols()])
    }

    pub fn transpose(self) -> Self {
        match self {
            Self::Real(view) => Self::Real(view.reversed_axes()),
            Self::Integer(view) => Self::Integer(view.reversed_axes()),
        }
    }

    /// Whether memory runs down the columns rather than along the rows.
    pub fn is_column_major(&self) -> bool {
        let strides = with_view!(self, view => view.strides());
        self.shape()[0] > 1 && strides[0].abs() <= strides[1].abs()
    }

    pub fn get(&self, row: usize, column: usize) -> f64 {
        with_view!(self, view => view[(row, column)].real())
    }

    /// Part of a column: borrowed if it is contiguous doubles, else copied into `spare`.
    #[inline(always)]
    pub fn column<'s>(
        &'s self,
        column: usize,
        rows: Range<usize>,
        spare: &'s mut [f64],
    ) -> &'s [f64] {
        if let Self::Real(view) = self {
            if let Some(values) = view.column(column).to_slice() {
                return &values[rows];
            }
        }
        let spare = &mut spare[..rows.len()];
        with_view!(self, view => {
            let line = view.column(column);
            match line.to_slice() {
                Some(values) => spare.iter_mut().zip(&values[rows]).for_each(|(to, v)| *to = v.real()),
                None => spare.iter_mut().zip(rows).for_each(|(to, row)| *to = line[row].real()),
            }
        });
        spare
    }

    /// Copies the chosen rows and columns into `out`, row after row.
    #[inline(always)]
    pub fn copy_rows(
        &self,
        rows: impl ExactSizeIterator<Item = usize> + Clone,
        columns: impl ExactSizeIterator<Item = usize> + Clone,
        out: &mut [f64],
    ) {
        let width = columns.len();
        with_view!(self, view => if self.is_column_major() {
                    // Columns lie too far apart for the processor to see the next ones coming.
        let mut ahead = columns.clone().skip(AHEAD);
        let first = rows.clone().next().unwrap_or(0);
                    let reach = rows.clone().nth(1).filter(|&second| second == first + 1).map_or(0, |_| rows.len().min(32));
                    let mut lines = columns.map(|column| {
                        if let Some(later) = ahead.next().and_then(|later| view.column(later).to_slice()) {
                            (0..=reach).step_by(8).for_each(|offset| prefetch(later, first + offset));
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
                } else {
                    // The same goes for short pieces of rows.
                    let ends = [columns.clone().next(), columns.clone().take(SHORT).last()].map(|end| end.unwrap_or(0));
                    let mut ahead = rows.clone().skip(AHEAD).take(if width <= SHORT { usize::MAX } else { 0 });
                    for (to, row) in out.chunks_exact_mut(width.max(1)).zip(rows) {
                        if let Some(later) = ahead.next().and_then(|later| view.row(later).to_slice()) {
                            [ends[0], ends[0].midpoint(ends[1]), ends[1]].into_iter().for_each(|column| prefetch(later, column));
                        }
                        let line = view.row(row);
                        let pairs = to.iter_mut().zip(columns.clone());
                        match line.to_slice() {
                            Some(values) => pairs.for_each(|(to, column)| *to = values[column].real()),
                            None => pairs.for_each(|(to, column)| *to = line[column].real()),
                        }
                    }
                });
    }
}
