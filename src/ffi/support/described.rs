//! Matrices and outcomes with more to say than their views, whose layout is fixed, have room for.
//!
//! Such a view points to a description, which can grow, and is marked by the address of [`MARK`].

use bytemuck::Zeroable;

use super::inputs::{mstat_labels, mstat_matrix, mstat_names, mstat_outcome, mstat_survival};
use super::mirror::{Choice, Import, mstat_doubles, mstat_flag, mstat_ints};
use super::pointers::{View, described, initialize, values_at};
use crate::base::data::cells::Cells;
use crate::base::data::sparse::{Sparse, Storage, Unsigned};
use crate::base::runtime::error::{ensure, invalid};
use crate::rank::{Design, Numbers, Outcome};
use crate::{Context, Element, Matrix, Result, Values};

/// The first marks a described matrix, and the second a design.
static MARK: [i32; 2] = [0; 2];

/// A matrix of any kind, with what is known about its values. `mstat_described_matrix` makes a matrix of it.
#[repr(C)]
pub struct mstat_matrix_description {
    /// Set by the init function.
    size: usize,
    /// The numbers and their names.
    matrix: mstat_matrix,
    /// What the numbers are. Default: auto.
    values: Choice<Values>,
    /// Unused.
    reserved: i32,
    /// For counts, the reads of each sample's whole library. Default: none, for its sum.
    library_sizes: mstat_doubles,
    /// For counts, each sample's normalisation factor. Default: none, for TMM's.
    factors: mstat_doubles,
    /// Each value's precision weight, such as voom's, for the t, F and moderated tests. Default: none.
    weights: mstat_matrix,
    /// The values as floats, in place of those in `matrix`; NaN is missing.
    floats: *const f32,
    /// Or the values as 16-bit counts.
    shorts: *const u16,
    /// Whether every value is stored. If not, there is a value for each index, and the strides are
    /// unused. Default: dense.
    storage: Choice<Storage>,
    /// Unused.
    reserved_too: i32,
    /// For a sparse matrix, each column's or row's first entry, and at the end the number of entries.
    starts: mstat_ints,
    /// Each entry's row or column, rising within a column or row.
    indices: mstat_ints,
    /// The starts in 64 bits, in place of `starts`.
    long_starts: mstat_longs,
    /// The indices in 64 bits, in place of `indices`.
    long_indices: mstat_longs,
}

/// Borrowed 64-bit integers.
pub type mstat_longs = View<i64>;

impl mstat_matrix_description {
    unsafe fn numbers(&self, name: &str) -> Result<Matrix<'_>> {
        let mstat_matrix { values, integers, .. } = &self.matrix;
        ensure!(
            !self.matrix.is_described(),
            "{name}: its description must hold the numbers themselves"
        );
        unsafe {
            match [
                values.is_null(),
                integers.is_null(),
                self.floats.is_null(),
                self.shorts.is_null(),
            ] {
                [_, true, true, true] => self.numbers_at(values, name),
                [true, _, true, true] => self.numbers_at(integers, name),
                [true, true, _, true] => self.numbers_at(&self.floats, name),
                [true, true, true, _] => self.numbers_at(&self.shorts, name),
                _ => Err(invalid!(
                    "{name}: has more than one of values, integers, floats and shorts"
                )),
            }
        }
    }

    unsafe fn numbers_at<'a, T: Element>(
        &'a self,
        data: &'a *const T,
        name: &str,
    ) -> Result<Matrix<'a>> {
        unsafe {
            let storage: Storage = self.storage.import(&Context::new(), "storage")?;
            if storage == Storage::Dense {
                return self.matrix.dense(data, name);
            }
            let either = |narrow: &'a mstat_ints, wide: &'a mstat_longs, field: &str| match (
                narrow.slice(field)?,
                wide.slice(field)?,
            ) {
                (narrow, []) => Ok(Unsigned::positions(narrow)),
                ([], wide) => Ok(Unsigned::positions(wide)),
                _ => Err(invalid!("{name}: has both {field} and long_{field}")),
            };
            let indices = either(&self.indices, &self.long_indices, "indices")?;
            let positions = [indices, either(&self.starts, &self.long_starts, "starts")?];
            let values = T::numbers(values_at(data, indices.len(), name)?);
            let shape = [self.matrix.rows, self.matrix.columns];
            let sparse = Sparse::new(values, positions, shape, storage == Storage::SparseColumns)?;
            Ok(Matrix::plain(Cells::Sparse(sparse)))
        }
    }
}

/// Sets the defaults; `size` is `sizeof *value`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_matrix_description_init(
    value: *mut mstat_matrix_description,
    size: usize,
) {
    unsafe { initialize(size, value.cast(), size) }
}

/// A matrix for any analysis. It refers to the description, which must outlive it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_described_matrix(
    description: *const mstat_matrix_description,
) -> mstat_matrix {
    let values = description.cast();
    let shape = unsafe { described::<mstat_matrix_description>(&values, "x") }
        .map_or_else(|_| Zeroable::zeroed(), |own| own.matrix);
    mstat_matrix { values, integers: &MARK[0], ..shape }
}

impl mstat_matrix {
    fn is_described(&self) -> bool {
        std::ptr::eq(self.integers, &MARK[0])
    }

    /// The numbers alone.
    unsafe fn numbers(&self, name: &str) -> Result<Matrix<'_>> {
        unsafe {
            match self.is_described() {
                true => described::<mstat_matrix_description>(&self.values, name)?.numbers(name),
                false => self.cells(name),
            }
        }
    }

    pub(crate) unsafe fn view(&self, name: &str) -> Result<Matrix<'_>> {
        unsafe {
            let matrix = if self.is_described() {
                let own: &mstat_matrix_description = described(&self.values, name)?;
                let matrix = own
                    .numbers(name)?
                    .with_values(own.values.import(&Context::new(), "values")?)
                    .with_library_sizes(own.library_sizes.slice("library_sizes")?)?
                    .with_factors(own.factors.slice("factors")?)?;
                match own.weights.numbers("weights")? {
                    weights if weights.rows() > 0 => matrix.with_weights(weights)?,
                    _ => matrix,
                }
            } else {
                self.cells(name)?
            };
            matrix
                .with_gene_names(self.gene_names.names("gene_names")?)?
                .with_sample_names(self.sample_names.names("sample_names")?)
        }
    }
}

/// One number per sample.
#[repr(C)]
pub struct mstat_numbers {
    /// Finite numbers; NaN leaves a sample out.
    values: mstat_doubles,
    /// Optional sample names, by which the numbers are matched to a matrix that has them too.
    samples: mstat_names,
}

/// An outcome with what it is adjusted for. Set one of `classes`, `trend` and `survival`.
/// `mstat_design_outcome` makes an outcome of it.
#[repr(C)]
pub struct mstat_design {
    /// Set by the init function.
    size: usize,
    /// A class per sample.
    classes: mstat_labels,
    /// Whether the classes are stages, which the t tests take as evenly spaced steps of a trend.
    ordered: mstat_flag,
    /// Unused.
    reserved: i32,
    /// Or a continuous outcome, such as age or dose.
    trend: mstat_numbers,
    /// Or follow-up.
    survival: mstat_survival,
    /// What the test adjusts for: one in each row, and a column for each sample.
    covariates: mstat_matrix,
    /// Blocks, such as donors or batches, within which samples are compared and permuted.
    strata: mstat_labels,
    /// Whose sample each one is. Folds and resamples keep a patient's samples together.
    patient: mstat_labels,
}

/// Sets the defaults; `size` is `sizeof *value`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_design_init(value: *mut mstat_design, size: usize) {
    unsafe { initialize(size, value.cast(), size) }
}

/// An outcome for any analysis. It refers to the design, which must outlive it.
#[unsafe(no_mangle)]
pub extern "C" fn mstat_design_outcome(design: *const mstat_design) -> mstat_outcome {
    let covariates =
        mstat_matrix { values: design.cast(), integers: &MARK[1], ..Zeroable::zeroed() };
    mstat_outcome { covariates, ..Zeroable::zeroed() }
}

impl mstat_outcome {
    pub(crate) unsafe fn view(&self) -> Result<Outcome<'_>> {
        unsafe {
            let (classes, survival) = (self.classes.view()?, self.survival.view()?);
            if !std::ptr::eq(self.covariates.integers, &MARK[1]) {
                let covariates = self.covariates.view("covariates")?;
                return Ok(Design { classes, survival, covariates, ..Design::default() }.into());
            }
            let own: &mstat_design = described(&self.covariates.values, "y")?;
            let trend = Numbers {
                values: own.trend.values.slice("y")?,
                samples: own.trend.samples.names("samples")?,
            };
            Ok(Outcome::Design(Design {
                classes: own.classes.view()?,
                ordered: own.ordered != 0,
                trend,
                survival: own.survival.view()?,
                covariates: own.covariates.view("covariates")?,
                strata: own.strata.view()?,
                patient: own.patient.view()?,
            }))
        }
    }
}
