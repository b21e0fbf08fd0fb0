//! The samples of a matrix that have an outcome, and their classes.

use super::labels::{Labels, Levels, MISSING};
use super::matrix::Matrix;
use super::names::Names;
use super::pairing::{Named, Side, pair};
use crate::base::runtime::context::Context;
use crate::base::runtime::error::{Result, ensure};

/// What an analysis left out when it matched an outcome to a matrix.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Dropped {
    /// Columns of the matrix whose outcome is absent or missing.
    pub samples: Vec<usize>,
    /// Entries of the outcome whose name no column has.
    pub outcomes: Vec<usize>,
}

/// The columns of a matrix that have an outcome, each with its entry of the outcome.
pub(crate) struct Pairing {
    pub columns: Vec<usize>,
    pub entries: Vec<usize>,
    pub dropped: Dropped,
}

impl Pairing {
    pub fn of_labels(ctx: &Context, x: &Matrix, y: Labels) -> Result<Self> {
        Self::new(ctx, x, y.samples, y.codes.len(), |entry| y.codes[entry] != MISSING)
    }

    /// Pairs the columns with an outcome of `len` entries, and keeps the complete ones.
    pub fn new(
        ctx: &Context,
        x: &Matrix,
        names: Names,
        len: usize,
        is_complete: impl Fn(usize) -> bool,
    ) -> Result<Self> {
        let samples = x.columns();
        ensure!(
            samples == len || x.rows() != len || !(names.is_empty() || x.column_names().is_empty()),
            "y: has {len} entries, but x has {samples} samples (columns); x needs genes in rows, so \
             transpose it"
        );
        let own = Side::new("x", x.column_names(), samples);
        let partners = pair(ctx, Named::Sample, own, Side::new("y", names, len))?;
        let mut has_column: Vec<bool> = ctx.zeros(len, "the samples")?;
        partners.iter().flatten().for_each(|&entry| has_column[entry] = true);
        let outcomes = (0..len).filter(|&entry| !has_column[entry]).collect();
        let mut pairing = Self {
            columns: ctx.reserve(samples, "the samples")?,
            entries: ctx.reserve(samples, "the samples")?,
            dropped: Dropped { samples: Vec::new(), outcomes },
        };
        for (column, entry) in partners.into_iter().enumerate() {
            match entry.filter(|&entry| is_complete(entry)) {
                Some(entry) => {
                    pairing.columns.push(column);
                    pairing.entries.push(entry);
                }
                None => pairing.dropped.samples.push(column),
            }
        }
        ensure!(!pairing.columns.is_empty(), "y: is missing for every sample");
        Ok(pairing)
    }
}

/// The classes that occur among some columns of a matrix.
pub(crate) struct Classes {
    /// Their codes, ascending.
    pub codes: Vec<i32>,
    /// The columns of each.
    pub columns: Vec<Vec<usize>>,
}

impl Classes {
    /// Groups columns by their codes.
    pub fn group(ctx: &Context, codes: &[i32], columns: &[usize]) -> Result<Self> {
        let levels = Levels::new(ctx, codes)?;
        let columns = levels.members(codes).iter().map(|members| pick(columns, members)).collect();
        Ok(Self { codes: levels.codes, columns })
    }

    /// Matches the labels to the samples; two or more classes must remain.
    pub fn matched(ctx: &Context, x: &Matrix, y: Labels) -> Result<(Self, Dropped)> {
        x.ensure_not_empty()?;
        let pairing = Pairing::of_labels(ctx, x, y)?;
        let classes = Self::group(ctx, &pick(y.codes, &pairing.entries), &pairing.columns)?;
        classes.ensure_several(ctx, y).map(|()| (classes, pairing.dropped))
    }

    pub fn ensure_several(&self, ctx: &Context, y: Labels) -> Result<()> {
        ensure!(
            self.codes.len() > 1,
            "y: every sample is in class {}, but two classes are needed",
            y.describe(ctx, self.codes[0])
        );
        Ok(())
    }

    pub fn sizes(&self) -> Vec<usize> {
        self.columns.iter().map(Vec::len).collect()
    }
}

/// The values at these positions; an absent (empty) input stays empty.
pub(crate) fn pick<T: Copy>(values: &[T], positions: &[usize]) -> Vec<T> {
    if values.is_empty() { Vec::new() } else { positions.iter().map(|&i| values[i]).collect() }
}
