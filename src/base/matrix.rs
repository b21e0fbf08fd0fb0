//! A borrowed expression matrix in any layout.

use std::ops::Range;

use ndarray::{ArrayBase, ArrayView2, Ix2, ShapeBuilder, ViewRepr};

use super::context::Context;
use super::error::{Error, Result, ensure, invalid};
use super::labels::MISSING;
use super::names::Names;
use super::simd::prefetch;
use super::standardize::find_infinite;

/// How many columns ahead a copy asks for memory.
const AHEAD: usize = 12;
/// How many columns it reads side by side.
const TOGETHER: usize = 4;

/// A borrowed matrix with genes in rows and samples in columns, and optional names.
///
/// It holds doubles, where NaN is missing, or integers, where [`MISSING`] is. Any `ArrayView2`
/// converts with `into()`.
#[derive(Clone, Copy)]
pub struct Matrix<'a> {
    values: Values<'a>,
    row_names: Names<'a>,
    column_names: Names<'a>,
    transposed: bool,
}

#[derive(Clone, Copy)]
enum Values<'a> {
    // Spelled out, because the alias `ArrayView2` would keep the lifetime from shrinking.
    Real(ArrayBase<ViewRepr<&'a f64>, Ix2, f64>),
    Integer(ArrayBase<ViewRepr<&'a i32>, Ix2, i32>),
}

/// Evaluates the body with `$view` bound to the values, whatever their type.
macro_rules! with_view {
    ($matrix:expr, $view:ident => $body:expr) => {
        match &$matrix.values {
            Values::Real($view) => $body,
            Values::Integer($view) => $body,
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

impl<'a> From<ArrayView2<'a, f64>> for Matrix<'a> {
    fn from(view: ArrayView2<'a, f64>) -> Self {
        Self::unnamed(Values::Real(view))
    }
}

impl<'a> From<ArrayView2<'a, i32>> for Matrix<'a> {
    fn from(view: ArrayView2<'a, i32>) -> Self {
        Self::unnamed(Values::Integer(view))
    }
}

/// An empty matrix.
impl Default for Matrix<'_> {
    fn default() -> Self {
        Self::unnamed(Values::Real(ArrayView2::from(&[[0.0; 0]; 0])))
    }
}

impl<'a> Matrix<'a> {
    fn unnamed(values: Values<'a>) -> Self {
        let none = Names::default();
        Self { values, row_names: none, column_names: none, transposed: false }
    }

    /// Values stored gene after gene.
    pub fn row_major(values: &'a [f64], rows: usize, columns: usize) -> Result<Self> {
        Self::dense(values, rows, columns, false)
    }

    /// Values stored sample after sample, as R stores them.
    pub fn column_major(values: &'a [f64], rows: usize, columns: usize) -> Result<Self> {
        Self::dense(values, rows, columns, true)
    }

    fn dense(values: &'a [f64], rows: usize, columns: usize, by_column: bool) -> Result<Self> {
        match ArrayView2::from_shape((rows, columns).set_f(by_column), values) {
            Ok(view) if view.len() == values.len() => Ok(view.into()),
            _ => Err(invalid!("x: {} values do not make {rows} rows of {columns}", values.len())),
        }
    }

    /// Names the rows. Names may repeat.
    pub fn with_gene_names(self, names: impl Into<Names<'a>>) -> Result<Self> {
        Ok(Self { row_names: one_each(names.into(), self.rows(), "gene")?, ..self })
    }

    /// Names the columns, so that a named outcome is matched to them by name.
    pub fn with_sample_names(self, names: impl Into<Names<'a>>) -> Result<Self> {
        Ok(Self { column_names: one_each(names.into(), self.columns(), "sample")?, ..self })
    }

    /// The number of genes.
    pub fn rows(&self) -> usize {
        with_view!(self, view => view.nrows())
    }

    /// The number of samples.
    pub fn columns(&self) -> usize {
        with_view!(self, view => view.ncols())
    }

    pub(crate) fn len(&self) -> usize {
        self.rows() * self.columns()
    }

    pub(crate) fn row_names(&self) -> Names<'a> {
        self.row_names
    }

    pub(crate) fn column_names(&self) -> Names<'a> {
        self.column_names
    }

    pub(crate) fn ensure_not_empty(&self) -> Result<()> {
        let (rows, columns) = (self.rows(), self.columns());
        ensure!(self.len() > 0, "x: is empty, with {rows} genes and {columns} samples");
        Ok(())
    }

    /// Swaps rows and columns. Messages still tell genes from samples.
    pub(crate) fn transpose(self) -> Self {
        Self {
            values: match self.values {
                Values::Real(view) => Values::Real(view.reversed_axes()),
                Values::Integer(view) => Values::Integer(view.reversed_axes()),
            },
            row_names: self.column_names,
            column_names: self.row_names,
            transposed: !self.transposed,
        }
    }

    /// Whether memory runs down the columns rather than along the rows.
    pub(crate) fn is_column_major(&self) -> bool {
        let strides = with_view!(self, view => view.strides());
        self.rows() > 1 && strides[0].abs() <= strides[1].abs()
    }

    pub(crate) fn get(&self, row: usize, column: usize) -> f64 {
        with_view!(self, view => view[(row, column)].real())
    }

    /// Part of a column: borrowed if it is contiguous doubles, else copied into `spare`.
    #[inline(always)]
    pub(crate) fn column<'s>(
        &'s self,
        column: usize,
        rows: Range<usize>,
        spare: &'s mut [f64],
    ) -> &'s [f64] {
        if let Values::Real(view) = &self.values {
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
    pub(crate) fn copy_rows(
        &self,
        rows: impl ExactSizeIterator<Item = usize> + Clone,
        columns: impl ExactSizeIterator<Item = usize> + Clone,
        out: &mut [f64],
    ) {
        let width = columns.len();
        with_view!(self, view => if self.is_column_major() {
            // Columns lie too far apart for the processor to see the next ones coming.
            let (mut ahead, first) = (columns.clone().skip(AHEAD), rows.clone().next().unwrap_or(0));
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
            for (to, row) in out.chunks_exact_mut(width.max(1)).zip(rows) {
                let line = view.row(row);
                let pairs = to.iter_mut().zip(columns.clone());
                match line.to_slice() {
                    Some(values) => pairs.for_each(|(to, column)| *to = values[column].real()),
                    None => pairs.for_each(|(to, column)| *to = line[column].real()),
                }
            }
        });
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
            self.copy_rows(rows.iter().copied(), columns.iter().copied(), values);
            match find_infinite(values) {
                Some(at) => {
                    Err(self.bad_value(ctx, rows[at / width], columns[at % width], "is infinite"))
                }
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
            Some(column) => Err(self.bad_value(ctx, row, column, "is infinite")),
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
            Some(column) => {
                Err(self.bad_value(ctx, row, column, "is missing, which this method cannot take"))
            }
            None => Ok(()),
        }
    }

    /// An error that names the gene and the sample of a value.
    pub(crate) fn bad_value(&self, ctx: &Context, row: usize, column: usize, cause: &str) -> Error {
        if self.transposed {
            return self.transpose().bad_value(ctx, column, row, cause);
        }
        let gene = ctx.describe("gene", self.row_names, row);
        let sample = ctx.describe("sample", self.column_names, column);
        invalid!("x: the value of {gene} in {sample} {cause}")
    }
}

fn one_each<'a>(names: Names<'a>, count: usize, noun: &str) -> Result<Names<'a>> {
    let given = names.len();
    ensure!(given == 0 || given == count, "x: has {count} {noun}s but {given} {noun} names");
    Ok(names)
}
