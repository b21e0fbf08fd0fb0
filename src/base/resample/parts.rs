//! Sharing the replicates of one run between processes or machines.

use std::fmt::Debug;
use std::ops::Range;

use super::hash::Hash;
use crate::base::data::matrix::Matrix;
use crate::base::runtime::context::Context;
use crate::base::runtime::context::begin;
use crate::base::runtime::error::{Result, ensure};

/// What some parts of a permutation, bootstrap or consensus run have counted.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Counted {
    /// A hash of the run's data and settings.
    pub run: usize,
    /// How many parts the run has; 0 if nothing is counted.
    pub parts: usize,
    /// The parts that are in these counts, ascending.
    pub done: Vec<usize>,
    /// The counts, which only the same analysis can read.
    pub counts: Vec<f64>,
}

/// Adds up the counts of different parts of one run.
pub fn merge_parts(ctx: &Context, first: &Counted, second: &Counted) -> Result<Counted> {
    begin!(ctx);
    ensure!(
        (first.run, first.parts, first.counts.len())
            == (second.run, second.parts, second.counts.len()),
        "second: is of a run with other data, other settings or another number of parts"
    );
    let mut done = ctx.collect(first.done.iter().chain(&second.done).copied(), "the parts")?;
    done.sort_unstable();
    for pair in done.windows(2) {
        ensure!(pair[0] != pair[1], "second: part {} is in both", ctx.position(pair[0]));
    }
    let counts = first.counts.iter().zip(&second.counts).map(|(a, b)| a + b);
    Ok(Counted { done, counts: ctx.collect(counts, "the counts")?, ..*first })
}

/// Which replicates a call computes: all, one part, or none because they have been counted.
pub(crate) struct Replicates<'a> {
    /// The part, and the number of parts.
    part: Option<(usize, usize)>,
    given: &'a Counted,
    run: usize,
}

/// A finished analysis, or the counts of one part of it.
pub(crate) enum Progress<T> {
    Whole(T),
    Part(Counted),
}

impl<T> Progress<T> {
    pub fn whole(self) -> T {
        let Self::Whole(result) = self else { unreachable!("no part was asked for") };
        result
    }

    pub fn part(self) -> Counted {
        let Self::Part(counted) = self else { unreachable!("a part was asked for") };
        counted
    }
}

impl<'a> Replicates<'a> {
    /// `settings` and `x` identify the run.
    pub fn new(
        ctx: &Context,
        part: Option<(usize, usize)>,
        given: &'a Counted,
        x: &Matrix,
        settings: impl Debug,
    ) -> Result<Self> {
        let mut own = Self { part, given, run: 0 };
        if part.is_none() && given.parts == 0 {
            return Ok(own);
        }
        let mut hash = Hash::of(format!("{settings:?}").as_bytes());
        for column in 0..x.columns() {
            ctx.poll(0.0)?;
            (0..x.rows()).for_each(|row| hash.add_number(x.get(row, column)));
        }
        own.run = hash.finish() as usize;
        if let Some((part, parts)) = part {
            ensure!(part < parts, "part: is {}, but there are {parts} parts", ctx.position(part));
            ensure!(given.parts == 0, "counted: must be empty when a part is computed");
        } else {
            ensure!(given.run == own.run, "counted: is of a run with other data or other settings");
            let done = given.done.len();
            let parts = given.parts;
            ensure!(
                given.done.iter().copied().eq(0..parts),
                "counted: has {done} of the {parts} parts"
            );
        }
        Ok(own)
    }

    /// This call's range of the replicates.
    pub fn of(&self, replicates: usize) -> Range<usize> {
        let (part, parts) = self.part.unwrap_or((0, 1));
        let bound = |part: usize| (part as u128 * replicates as u128 / parts as u128) as usize;
        bound(part)..bound(part + 1)
    }

    /// The `len` counts of the whole run, or of a part. `count` gives those of this call's ranges.
    pub fn counts(
        &self,
        ctx: &Context,
        len: usize,
        count: impl FnOnce() -> Result<Vec<f64>>,
    ) -> Result<Progress<Vec<f64>>> {
        if self.given.parts > 0 {
            let counts = &self.given.counts;
            ensure!(
                counts.len() == len && counts.iter().all(|count| count.abs() < MAX_COUNT),
                "counted: its counts do not fit this run"
            );
            return ctx.collect(counts.iter().copied(), "the counts").map(Progress::Whole);
        }
        Ok(match (self.part, count()?) {
            (None, counts) => Progress::Whole(counts),
            (Some((part, parts)), counts) => {
                Progress::Part(Counted { run: self.run, parts, done: vec![part], counts })
            }
        })
    }
}

/// Doubles count exactly up to here, and every language has them.
const MAX_COUNT: f64 = (1_u64 << 53) as f64;

pub(crate) fn as_doubles(ctx: &Context, mut counts: Vec<u64>) -> Result<Vec<f64>> {
    for chunk in counts.chunks_mut(1 << 20) {
        ctx.poll(0.0)?;
        chunk.iter_mut().for_each(|count| *count = (*count as f64).to_bits());
    }
    Ok(bytemuck::cast_vec(counts))
}
