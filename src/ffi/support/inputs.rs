//! The views that analyses take by value. Their layout can never change.

use std::ffi::c_char;

use bytemuck::Zeroable;

use super::mirror::{Import, mstat_doubles, mstat_indices, mstat_ints, mstat_sizes, outputs};
use super::pointers::{View, strided};
use crate::base::runtime::error::ensure;
use crate::survival::Survival;
use crate::{Context, Dropped, Element, Genes, Labels, Matrix, NameSets, Result, Sets};

/// Borrowed UTF-8 names, each ending in a zero byte; empty if there are none.
pub type mstat_names = View<*const c_char>;

/// A borrowed matrix with genes in rows and samples in columns, in any layout.
#[repr(C)]
#[derive(Clone, Copy, Zeroable)]
pub struct mstat_matrix {
    /// The values as doubles; NaN is missing.
    pub(crate) values: *const f64,
    /// Or the values as integers, if `values` is null; `MSTAT_MISSING` is missing.
    pub(crate) integers: *const i32,
    /// The number of genes.
    pub(crate) rows: usize,
    /// The number of samples.
    pub(crate) columns: usize,
    /// The step from one row to the next, in values: `columns` for C's layout, 1 for R's.
    pub(crate) row_stride: usize,
    /// The step from one column to the next: 1 for C's layout, `rows` for R's.
    pub(crate) column_stride: usize,
    /// Optional names of the rows. They may repeat.
    pub(crate) gene_names: mstat_names,
    /// Optional names of the columns, by which a named outcome is matched to them.
    pub(crate) sample_names: mstat_names,
}

impl mstat_matrix {
    /// The numbers of a matrix that holds them itself.
    pub(crate) unsafe fn cells(&self, name: &str) -> Result<Matrix<'_>> {
        ensure!(
            self.values.is_null() || self.integers.is_null(),
            "{name}: has both values and integers"
        );
        match self.integers.is_null() {
            true => unsafe { self.dense(&self.values, name) },
            false => unsafe { self.dense(&self.integers, name) },
        }
    }

    /// The values at this address, in the matrix's shape and strides.
    pub(crate) unsafe fn dense<'a, T: Element>(
        &self,
        data: &'a *const T,
        name: &str,
    ) -> Result<Matrix<'a>> {
        let (shape, strides) = ((self.rows, self.columns), (self.row_stride, self.column_stride));
        Ok(unsafe { strided(data, shape, strides, name) }?.into())
    }
}

/// Borrowed matrices.
pub type mstat_matrices = View<mstat_matrix>;

/// Several lists of names, stored end to end: gene sets, signatures, or the columns of a table.
#[repr(C)]
pub struct mstat_name_sets {
    /// The first list's names, then the second's, and so on. An empty name is missing.
    members: mstat_names,
    /// How many names each list has.
    sizes: mstat_sizes,
    /// Optional names of the lists.
    labels: mstat_names,
}

impl mstat_name_sets {
    pub(crate) unsafe fn view(&self, name: &str) -> Result<NameSets<'_>> {
        unsafe {
            Ok(NameSets {
                members: self.members.names(name)?,
                sizes: self.sizes.slice(name)?,
                labels: self.labels.names(name)?,
            })
        }
    }
}

/// One code per sample. The classes are the codes that occur, in ascending order.
#[repr(C)]
#[derive(Clone, Copy, Zeroable)]
pub struct mstat_labels {
    /// Any integers; `MSTAT_MISSING` leaves a sample out.
    codes: mstat_ints,
    /// Optional names of the codes 0, 1, … (1, 2, … if the context counts from one), for messages.
    names: mstat_names,
    /// Optional sample names, by which the labels are matched to a matrix that has them too.
    samples: mstat_names,
}

impl mstat_labels {
    pub(crate) unsafe fn view(&self) -> Result<Labels<'_>> {
        unsafe {
            Ok(Labels {
                codes: self.codes.slice("codes")?,
                names: self.names.names("names")?,
                samples: self.samples.names("samples")?,
            })
        }
    }
}

/// Right-censored follow-up, one entry per subject. Incomplete subjects are dropped and counted.
#[repr(C)]
#[derive(Clone, Copy, Zeroable)]
pub struct mstat_survival {
    /// When follow-up ended: finite and not negative.
    time: mstat_doubles,
    /// 1 if it ended in the event, 0 if it was censored.
    event: mstat_ints,
    /// When the subject came under observation, before `time`; empty if all were there from the start.
    entry: mstat_doubles,
    /// Codes of the strata within which subjects are compared; empty for none.
    strata: mstat_ints,
    /// Optional sample names, by which subjects are matched to a matrix that has them too.
    samples: mstat_names,
}

impl mstat_survival {
    pub(crate) unsafe fn view(&self) -> Result<Survival<'_>> {
        unsafe {
            Ok(Survival {
                time: self.time.slice("time")?,
                event: self.event.slice("event")?,
                entry: self.entry.slice("entry")?,
                strata: self.strata.slice("strata")?,
                samples: self.samples.names("samples")?,
            })
        }
    }
}

/// What genes are ranked against: classes, or survival. For blocks and trends, see `mstat_design`.
#[repr(C)]
#[derive(Clone, Copy, Zeroable)]
pub struct mstat_outcome {
    /// A class per sample. A two-class statistic is the higher code minus the lower.
    pub(crate) classes: mstat_labels,
    /// Or follow-up per sample.
    pub(crate) survival: mstat_survival,
    /// What the test adjusts for, if anything: one in each row, and a column for each sample.
    pub(crate) covariates: mstat_matrix,
}

/// A choice of genes from a matrix, by one of the two fields. A gene given twice counts once.
#[repr(C)]
pub struct mstat_genes {
    /// Row indices.
    rows: mstat_indices,
    /// Names. A name selects every row that has it, and names that no row has are reported.
    names: mstat_names,
}

impl mstat_genes {
    pub(crate) unsafe fn view(&self) -> Result<Genes<'_>> {
        unsafe {
            let (rows, names) = (self.rows.slice("genes")?, self.names.names("genes")?);
            ensure!(rows.is_empty() || names.is_empty(), "genes: has both rows and names");
            Ok(if names.is_empty() { Genes::Rows(rows) } else { Genes::Names(names) })
        }
    }
}

outputs! {
    #[mirrors(Sets)]
    struct mstat_sets {
        members: mstat_indices,
        sizes: mstat_sizes,
    }

    #[mirrors(Dropped)]
    struct mstat_dropped {
        samples: mstat_indices,
        outcomes: mstat_indices,
    }
}

impl Import<Sets> for mstat_sets {
    unsafe fn import(&self, ctx: &Context, name: &str) -> Result<Sets> {
        unsafe {
            Ok(Sets {
                members: self.members.import(ctx, name)?,
                sizes: self.sizes.import(ctx, name)?,
            })
        }
    }
}
