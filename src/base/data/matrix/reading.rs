//! Reading a matrix's values as doubles, and the errors that name one of them.

use std::ops::Range;

use super::view::{Matrix, stored};
use crate::base::data::cells::Cells;
use crate::base::data::dense::Place;
use crate::base::data::element::Lines;
use crate::base::numeric::simd::vectorized;
use crate::base::numeric::standardize::find_infinite;
use crate::base::runtime::context::Context;
use crate::base::runtime::error::{Error, ErrorCode, Result, invalid};

impl Matrix<'_> {
    #[inline(always)]
    fn is_as_stored(&self) -> bool {
        self.shown.is_none() && self.logs.is_empty()
    }

    pub(crate) fn get(&self, row: usize, column: usize) -> f64 {
        let value =
            self.cells.get(stored(self.shown_rows(), row), stored(self.shown_columns(), column));
        let sample = if self.transposed { row } else { column };
        self.logs.get(sample).map_or(value, |scale| scale.apply(value))
    }

    /// Part of a column: borrowed if it is contiguous doubles, else copied into `spare`.
    #[inline(always)]
    pub(crate) fn column<'s>(
        &'s self,
        column: usize,
        rows: Range<usize>,
        spare: &'s mut [f64],
    ) -> &'s [f64] {
        if self.is_as_stored() {
            return self.cells.column(column, rows, spare);
        }
        let spare = &mut spare[..rows.len()];
        self.transpose().copy_rows(column..column + 1, rows, spare);
        spare
    }

    /// Where part of a column lies, if it is in one piece.
    #[inline(always)]
    pub(crate) fn place_of(&self, column: usize, rows: Range<usize>) -> Option<Place<'_>> {
        match &self.cells {
            Cells::Dense(own) if self.shown.is_none() => own.place_of(column, rows),
            _ => None,
        }
    }

    /// Copies the chosen rows and columns into `out`, row after row.
    pub(crate) fn copy_rows<'l>(
        &self,
        rows: impl Into<Lines<'l>>,
        columns: impl Into<Lines<'l>>,
        out: &mut [f64],
    ) {
        self.copy_lines(rows.into(), columns.into(), out);
    }

    fn copy_lines(&self, rows: Lines, columns: Lines, out: &mut [f64]) {
        let [mut some_rows, mut some_columns] = [Vec::new(), Vec::new()];
        let stored_rows = stored_lines(self.shown_rows(), &rows, &mut some_rows);
        let stored_columns = stored_lines(self.shown_columns(), &columns, &mut some_columns);
        self.cells.copy_rows(stored_rows, stored_columns, out);
        if self.logs.is_empty() {
            return;
        }
        let lines = out.chunks_exact_mut(columns.len().max(1)).zip(rows.iter());
        vectorized(
            #[inline(always)]
            || {
                if self.transposed {
                    for (line, sample) in lines {
                        let scale = self.logs[sample];
                        line.iter_mut().for_each(|value| *value = scale.apply(*value));
                    }
                } else {
                    let scales: Vec<_> = columns.iter().map(|at| self.logs[at]).collect();
                    for (line, _) in lines {
                        line.iter_mut().zip(&scales).for_each(|(v, scale)| *v = scale.apply(*v));
                    }
                }
            },
        );
    }

    /// A copy of the chosen rows and columns, row after row. An infinite value is an error.
    pub(crate) fn copy_finite(
        &self,
        ctx: &Context,
        rows: &[usize],
        columns: &[usize],
    ) -> Result<Vec<f64>> {
        const BLOCK: usize = 64;
        let width = columns.len();
        let mut values = ctx.zeros(rows.len().saturating_mul(width), "a copy of x")?;
        let blocks = rows.chunks(BLOCK).zip(values.chunks_mut(BLOCK * width));
        ctx.for_each(rows.len() * width, blocks, |ctx, (rows, values)| {
            self.copy_rows(rows, columns, values);
            match find_infinite(values) {
                Some(at) => Err(self.infinite(ctx, rows[at / width], columns[at % width])),
                None => Ok(()),
            }
        })?;
        Ok(values)
    }

    /// Fails at the first infinite value among these columns of a row.
    pub(crate) fn ensure_finite(
        &self,
        ctx: &Context,
        row: usize,
        mut columns: impl Iterator<Item = usize>,
    ) -> Result<()> {
        match columns.find(|&column| self.get(row, column).is_infinite()) {
            Some(column) => Err(self.infinite(ctx, row, column)),
            None => Ok(()),
        }
    }

    /// The same for methods that cannot take missing values either.
    pub(crate) fn ensure_complete(
        &self,
        ctx: &Context,
        row: usize,
        mut columns: impl Iterator<Item = usize> + Clone,
    ) -> Result<()> {
        self.ensure_finite(ctx, row, columns.clone())?;
        match columns.find(|&column| self.get(row, column).is_nan()) {
            Some(column) => Err(self.missing(ctx, row, column)),
            None => Ok(()),
        }
    }

    pub(crate) fn infinite(&self, ctx: &Context, row: usize, column: usize) -> Error {
        self.bad_value(ctx, row, column, "is infinite").coded(ErrorCode::InfiniteValue)
    }

    pub(crate) fn missing(&self, ctx: &Context, row: usize, column: usize) -> Error {
        let cause = "is missing, which this method cannot take";
        self.bad_value(ctx, row, column, cause).coded(ErrorCode::MissingValue)
    }

    /// An error that names the gene and the sample of a value.
    pub(crate) fn bad_value(&self, ctx: &Context, row: usize, column: usize, cause: &str) -> Error {
        if self.transposed {
            return self.transpose().bad_value(ctx, column, row, cause);
        }
        let gene = ctx.describe("gene", self.gene_names, stored(self.shown, row));
        let sample = ctx.describe("sample", self.sample_names, column);
        invalid!("x: the value of {gene} in {sample} {cause}")
    }
}

/// Where some shown lines are stored.
fn stored_lines<'l>(
    shown: Option<&'l [usize]>,
    lines: &Lines<'l>,
    spare: &'l mut Vec<usize>,
) -> Lines<'l> {
    match (shown, lines) {
        (None, lines) => lines.clone(),
        (Some(shown), Lines::Run(run)) => Lines::List(&shown[run.clone()]),
        (Some(shown), Lines::List(list)) => {
            spare.extend(list.iter().map(|&line| shown[line]));
            Lines::List(spare)
        }
    }
}
