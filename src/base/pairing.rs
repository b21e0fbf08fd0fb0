//! Matching an outcome to the samples of a matrix.

use std::collections::HashMap;

use super::context::Context;
use super::error::{Result, ensure};
use super::labels::{Labels, Levels, MISSING};
use super::matrix::Matrix;
use super::names::Names;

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

    /// Pairs by name if both sides have names, else by position, and keeps the complete entries.
    pub fn new(
        ctx: &Context,
        x: &Matrix,
        names: Names,
        len: usize,
        is_complete: impl Fn(usize) -> bool,
    ) -> Result<Self> {
        let named = names.len();
        ensure!(named == 0 || named == len, "y: has {len} entries but {named} sample names");
        let mut dropped = Dropped::default();
        let entry_of: Vec<Option<usize>> = if names.is_empty() || x.column_names().is_empty() {
            let samples = x.columns();
            ensure!(
                samples == len,
                "y: has {len} entries, but x has {samples} samples (columns){}",
                if x.rows() == len {
                    "; x needs genes in rows, so transpose it"
                } else {
                    "; name the samples of both to match them by name"
                }
            );
            ctx.collect((0..len).map(Some), "the samples")?
        } else {
            let columns = unique_positions(ctx, "x", x.column_names())?;
            let entries = unique_positions(ctx, "y", names)?;
            dropped.outcomes.extend((0..len).filter(|&i| !columns.contains_key(names.get(i))));
            ensure!(
                dropped.outcomes.len() < len,
                "x and y have no sample name in common: x has names like {}, y like {}",
                x.column_names().quote(0),
                names.quote(0)
            );
            x.column_names().iter().map(|name| entries.get(name).copied()).collect()
        };
        let (mut columns, mut entries) = (Vec::new(), Vec::new());
        for (column, entry) in entry_of.into_iter().enumerate() {
            match entry.filter(|&entry| is_complete(entry)) {
                Some(entry) => {
                    columns.push(column);
                    entries.push(entry);
                }
                None => dropped.samples.push(column),
            }
        }
        ensure!(!columns.is_empty(), "y: is missing for every sample");
        Ok(Self { columns, entries, dropped })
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
    /// Groups columns by the codes of their entries.
    pub fn group(
        ctx: &Context,
        codes: &[i32],
        entries: &[usize],
        columns: &[usize],
    ) -> Result<Self> {
        let codes = pick(codes, entries);
        let levels = Levels::new(ctx, &codes)?;
        let columns = levels.members(&codes).iter().map(|members| pick(columns, members)).collect();
        Ok(Self { codes: levels.codes, columns })
    }

    /// Matches the labels to the samples; two or more classes must remain.
    pub fn matched(ctx: &Context, x: &Matrix, y: Labels) -> Result<(Self, Dropped)> {
        x.ensure_not_empty()?;
        let pairing = Pairing::of_labels(ctx, x, y)?;
        let classes = Self::group(ctx, y.codes, &pairing.entries, &pairing.columns)?;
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

fn unique_positions<'a>(
    ctx: &Context,
    argument: &str,
    names: Names<'a>,
) -> Result<HashMap<&'a [u8], usize>> {
    let positions = names.first_positions();
    for (index, name) in names.iter().enumerate().filter(|_| positions.len() < names.len()) {
        ensure!(
            positions[name] == index,
            "{argument}: the sample name {} is repeated, at {} and {}, so samples cannot be \
             matched by name; make the names unique, or remove them to match by position",
            names.quote(index),
            ctx.position(positions[name]),
            ctx.position(index)
        );
    }
    Ok(positions)
}

/// The values at these positions; an absent (empty) input stays empty.
pub(crate) fn pick<T: Copy>(values: &[T], positions: &[usize]) -> Vec<T> {
    if values.is_empty() { Vec::new() } else { positions.iter().map(|&i| values[i]).collect() }
}
