//! A borrowed expression matrix in any layout, with what is known about its values.

use std::fmt;

use ndarray::{ArrayView2, ShapeBuilder};
use strum::{Display, EnumString, VariantArray};

use crate::base::data::cells::Cells;
use crate::base::data::element::Element;
use crate::base::data::names::Names;
use crate::base::data::sparse::{Sparse, SparseIndex};
use crate::base::numeric::simd::log2;
use crate::base::runtime::error::{Result, ensure, invalid};

/// What the numbers of an expression matrix are.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Display, EnumString, VariantArray)]
#[strum(serialize_all = "snake_case")]
#[repr(i32)]
pub enum Values {
    /// To be judged from the numbers themselves.
    #[default]
    Auto,
    /// Read counts, which are normalised and logged.
    Counts,
    /// Anything that is analysed as it stands.
    AsIs,
}

/// A borrowed matrix with genes in rows and samples in columns, and optional names.
///
/// It is dense or sparse, and holds `f64` or `f32`, where NaN is missing, `i32`, where
/// [`MISSING`](crate::MISSING) is, or `u16`. Any `ArrayView2` of those converts with `into()`.
#[derive(Clone, Copy)]
pub struct Matrix<'a> {
    pub(super) cells: Cells<'a>,
    pub(super) gene_names: Names<'a>,
    pub(super) sample_names: Names<'a>,
    values: Values,
    library_sizes: &'a [f64],
    factors: &'a [f64],
    weights: Option<Cells<'a>>,
    /// Whether the rows are the samples.
    pub(super) transposed: bool,
    /// The stored genes that are shown, if not all.
    pub(super) shown: Option<&'a [usize]>,
    /// For each sample, how its counts are logged as they are read; empty if they are not.
    pub(super) logs: &'a [LogScale],
}

/// Turns a count into log2(count × factor + offset). An intensity below zero counts as zero.
#[derive(Debug, Clone, Copy, Default, bytemuck::Zeroable)]
pub(crate) struct LogScale {
    pub factor: f64,
    pub offset: f64,
}

impl LogScale {
    #[inline(always)]
    pub fn apply(self, count: f64) -> f64 {
        log2(if count < 0.0 { 0.0 } else { count } * self.factor + self.offset)
    }
}

impl<'a, T: Element> From<ArrayView2<'a, T>> for Matrix<'a> {
    fn from(view: ArrayView2<'a, T>) -> Self {
        Self::plain(Cells::Dense(T::dense(view)))
    }
}

impl fmt::Debug for Matrix<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Matrix");
        fields.field("rows", &self.rows()).field("columns", &self.columns());
        fields.field("values", &self.values).finish_non_exhaustive()
    }
}

/// An empty matrix.
impl Default for Matrix<'_> {
    fn default() -> Self {
        ArrayView2::<f64>::from(&[[0.0; 0]; 0]).into()
    }
}

impl<'a> Matrix<'a> {
    pub(crate) fn plain(cells: Cells<'a>) -> Self {
        Self {
            cells,
            gene_names: Names::default(),
            sample_names: Names::default(),
            values: Values::Auto,
            library_sizes: &[],
            factors: &[],
            weights: None,
            transposed: false,
            shown: None,
            logs: &[],
        }
    }

    /// Values stored gene after gene.
    pub fn row_major<T: Element>(values: &'a [T], rows: usize, columns: usize) -> Result<Self> {
        Self::dense(values, rows, columns, false)
    }

    /// Values stored sample after sample, as R stores them.
    pub fn column_major<T: Element>(values: &'a [T], rows: usize, columns: usize) -> Result<Self> {
        Self::dense(values, rows, columns, true)
    }

    /// Compressed sparse columns: sample j has the entries from `starts[j]` to before `starts[j + 1]`,
    /// and `indices` has each entry's gene, rising within a sample. All other values are zero.
    pub fn sparse_columns<T: Element, I: SparseIndex, S: SparseIndex>(
        values: &'a [T],
        indices: &'a [I],
        starts: &'a [S],
        rows: usize,
        columns: usize,
    ) -> Result<Self> {
        let positions = [I::positions(indices), S::positions(starts)];
        let sparse = Sparse::new(T::numbers(values), positions, [rows, columns], true)?;
        Ok(Self::plain(Cells::Sparse(sparse)))
    }

    /// The same with a start for each gene, and with samples as the indices.
    pub fn sparse_rows<T: Element, I: SparseIndex, S: SparseIndex>(
        values: &'a [T],
        indices: &'a [I],
        starts: &'a [S],
        rows: usize,
        columns: usize,
    ) -> Result<Self> {
        let positions = [I::positions(indices), S::positions(starts)];
        let sparse = Sparse::new(T::numbers(values), positions, [rows, columns], false)?;
        Ok(Self::plain(Cells::Sparse(sparse)))
    }

    fn dense<T: Element>(
        values: &'a [T],
        rows: usize,
        columns: usize,
        by_column: bool,
    ) -> Result<Self> {
        match ArrayView2::from_shape((rows, columns).set_f(by_column), values) {
            Ok(view) if view.len() == values.len() => Ok(view.into()),
            _ => Err(invalid!("x: {} values do not make {rows} rows of {columns}", values.len())),
        }
    }

    /// Names the rows. Names may repeat.
    pub fn with_gene_names(self, names: impl Into<Names<'a>>) -> Result<Self> {
        Ok(Self { gene_names: one_each(names.into(), self.rows(), "gene")?, ..self })
    }

    /// Names the columns, so that a named outcome is matched to them by name.
    pub fn with_sample_names(self, names: impl Into<Names<'a>>) -> Result<Self> {
        Ok(Self { sample_names: one_each(names.into(), self.columns(), "sample")?, ..self })
    }

    /// Says what the numbers are, so that they need not be judged.
    pub fn with_values(self, values: Values) -> Self {
        Self { values, ..self }
    }

    /// Gives the reads of each sample's whole library, which replace its sum. They imply counts.
    pub fn with_library_sizes(self, library_sizes: &'a [f64]) -> Result<Self> {
        self.ensure_one_per_sample("library_sizes", library_sizes)?;
        Ok(Self { library_sizes, ..self })
    }

    /// Gives each sample's normalisation factor, which replaces TMM's. They imply counts.
    pub fn with_factors(self, factors: &'a [f64]) -> Result<Self> {
        self.ensure_one_per_sample("factors", factors)?;
        Ok(Self { factors, ..self })
    }

    /// Gives each value a precision weight, such as voom's, for the t, F and moderated tests.
    pub fn with_weights(self, weights: Matrix<'a>) -> Result<Self> {
        let ([genes, samples], [rows, columns]) = (self.cells.shape(), weights.cells.shape());
        ensure!(
            [genes, samples] == [rows, columns],
            "weights: is {rows} by {columns}, but x is {genes} by {samples}"
        );
        Ok(Self { weights: Some(weights.cells), ..self })
    }

    fn ensure_one_per_sample(&self, argument: &str, numbers: &[f64]) -> Result<()> {
        let (given, samples) = (numbers.len(), self.columns());
        ensure!(
            given == 0 || given == samples,
            "{argument}: has {given} entries, but x has {samples} samples"
        );
        match numbers.iter().find(|number| !(1e-100..1e100).contains(*number)) {
            Some(number) => Err(invalid!("{argument}: holds {number}, but must be positive")),
            None => Ok(()),
        }
    }

    /// The number of genes.
    pub fn rows(&self) -> usize {
        self.shown_rows().map_or(self.cells.shape()[0], <[usize]>::len)
    }

    /// The number of samples.
    pub fn columns(&self) -> usize {
        self.shown_columns().map_or(self.cells.shape()[1], <[usize]>::len)
    }

    pub(crate) fn shown_rows(&self) -> Option<&'a [usize]> {
        self.shown.filter(|_| !self.transposed)
    }

    pub(crate) fn shown_columns(&self) -> Option<&'a [usize]> {
        self.shown.filter(|_| self.transposed)
    }

    pub(crate) fn len(&self) -> usize {
        self.rows() * self.columns()
    }

    pub(crate) fn values(&self) -> Values {
        self.values
    }

    pub(crate) fn library_sizes(&self) -> &'a [f64] {
        self.library_sizes
    }

    pub(crate) fn factors(&self) -> &'a [f64] {
        self.factors
    }

    /// The precision weights, laid out as this matrix is.
    pub(crate) fn weights(&self) -> Option<Self> {
        let cells =
            self.weights.map(|cells| if self.transposed { cells.transpose() } else { cells });
        cells.map(|cells| Self { cells, weights: None, logs: &[], ..*self })
    }

    pub(crate) fn without_weights(self) -> Self {
        Self { weights: None, ..self }
    }

    /// Some genes of a matrix have no names, except in messages about their values.
    pub(crate) fn row_names(&self) -> Names<'a> {
        match (self.transposed, self.shown) {
            (true, _) => self.sample_names,
            (false, None) => self.gene_names,
            (false, Some(_)) => Names::default(),
        }
    }

    pub(crate) fn column_names(&self) -> Names<'a> {
        Self { transposed: !self.transposed, ..*self }.row_names()
    }

    pub(crate) fn ensure_not_empty(&self) -> Result<()> {
        let (rows, columns) = (self.rows(), self.columns());
        ensure!(self.len() > 0, "x: is empty, with {rows} genes and {columns} samples");
        Ok(())
    }

    /// Swaps rows and columns. Messages still tell genes from samples.
    pub(crate) fn transpose(self) -> Self {
        Self { cells: self.cells.transpose(), transposed: !self.transposed, ..self }
    }

    /// Only these of the stored genes, without a copy.
    pub(crate) fn showing(self, genes: &'a [usize]) -> Self {
        Self { shown: Some(genes), ..self }
    }

    /// The logarithms of these counts, without a copy.
    pub(crate) fn logged(self, logs: &'a [LogScale]) -> Self {
        Self { logs, values: Values::AsIs, ..self }
    }

    /// Whether memory runs down the columns rather than along the rows.
    pub(crate) fn is_column_major(&self) -> bool {
        self.cells.is_column_major()
    }

    /// Whether a buffer shares memory with the values or their weights.
    pub(crate) fn overlaps(&self, buffer: &[f64]) -> bool {
        self.cells.overlaps(buffer) || self.weights.is_some_and(|own| own.overlaps(buffer))
    }

    /// What a stored zero is read as; NaN if that differs between the samples.
    pub(crate) fn zero(&self) -> f64 {
        match self.logs {
            [] => 0.0,
            [first, ..] if self.logs.iter().all(|own| own.offset == first.offset) => {
                log2(first.offset)
            }
            _ => f64::NAN,
        }
    }

    /// The stored entries, if the matrix is sparse and all others are read as [`Self::zero`].
    pub(crate) fn sparse(&self) -> Option<&Sparse<'a>> {
        let is_plain = || self.logs.is_empty() || !self.transposed && !self.zero().is_nan();
        match &self.cells {
            Cells::Sparse(own) if is_plain() && self.shown_rows().is_none_or(rises) => Some(own),
            _ => None,
        }
    }

    /// How each sample's stored values are logged; empty if they are not.
    pub(crate) fn logs(&self) -> &'a [LogScale] {
        self.logs
    }
}

fn rises(lines: &[usize]) -> bool {
    lines.is_sorted_by(|a, b| a < b)
}

#[inline(always)]
pub(crate) fn stored(shown: Option<&[usize]>, index: usize) -> usize {
    shown.map_or(index, |shown| shown[index])
}

fn one_each<'a>(names: Names<'a>, count: usize, noun: &str) -> Result<Names<'a>> {
    let given = names.len();
    ensure!(given == 0 || given == count, "x: has {count} {noun}s but {given} {noun} names");
    Ok(names)
}
