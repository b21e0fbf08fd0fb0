//! The stored numbers of a matrix, dense or sparse, read as doubles.

use std::ops::Range;

use super::element::{Dense, Lines, addresses};
use super::sparse::Sparse;

#[derive(Clone, Copy)]
pub(crate) enum Cells<'a> {
    Dense(Dense<'a>),
    Sparse(Sparse<'a>),
}

impl Cells<'_> {
    /// The numbers of rows and columns.
    #[inline]
    pub fn shape(&self) -> [usize; 2] {
        match self {
            Self::Dense(own) => own.shape(),
            Self::Sparse(own) => own.shape(),
        }
    }

    pub fn transpose(self) -> Self {
        match self {
            Self::Dense(own) => Self::Dense(own.transpose()),
            Self::Sparse(own) => Self::Sparse(own.transpose()),
        }
    }

    /// Whether memory runs down the columns rather than along the rows.
    #[inline(never)]
    pub fn is_column_major(&self) -> bool {
        match self {
            Self::Dense(own) => own.is_column_major(),
            Self::Sparse(own) => own.has_columns,
        }
    }

    pub fn get(&self, row: usize, column: usize) -> f64 {
        match self {
            Self::Dense(own) => own.get(row, column),
            Self::Sparse(own) => own.get(row, column),
        }
    }

    /// Whether a buffer shares memory with the numbers.
    pub fn overlaps(&self, buffer: &[f64]) -> bool {
        let other = addresses(buffer);
        let meets = |own: Range<usize>| own.start.max(other.start) < own.end.min(other.end);
        match self {
            Self::Dense(own) => meets(own.addresses()),
            Self::Sparse(own) => own.addresses().into_iter().any(meets),
        }
    }

    /// Part of a column: borrowed if it is contiguous doubles, else copied into `spare`.
    #[inline(always)]
    pub fn column<'s>(
        &'s self,
        column: usize,
        rows: Range<usize>,
        spare: &'s mut [f64],
    ) -> &'s [f64] {
        if let Self::Dense(Dense::Real(view)) = self {
            let line = view.column(column);
            let Some(values) = line.to_slice() else {
                let spare = &mut spare[..rows.len()];
                spare.iter_mut().zip(rows).for_each(|(to, row)| *to = line[row]);
                return spare;
            };
            return &values[rows];
        }
        let spare = &mut spare[..rows.len()];
        match self {
            Self::Dense(own) => own.copy_column(column, rows, spare),
            Self::Sparse(own) => own.copy_rows(rows.into(), (column..column + 1).into(), spare),
        }
        spare
    }

    /// Copies the chosen rows and columns into `out`, row after row.
    pub fn copy_rows(&self, rows: Lines, columns: Lines, out: &mut [f64]) {
        match self {
            Self::Dense(own) => own.copy_rows(rows, columns, out),
            Self::Sparse(own) => own.copy_rows(rows, columns, out),
        }
    }
}
