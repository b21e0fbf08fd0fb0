//! Classes, groups and strata, given as integer codes.

use super::names::Names;
use crate::base::runtime::context::Context;
use crate::base::runtime::error::Result;

/// The integer that stands for a missing label, event or count. It is R's `NA_integer_`.
pub const MISSING: i32 = i32::MIN;

/// One code per sample. The groups are the codes that occur, in ascending order.
#[derive(Debug, Clone, Copy, Default)]
pub struct Labels<'a> {
    /// Any integers; [`MISSING`] leaves a sample out.
    pub codes: &'a [i32],
    /// Optional names of the codes 0, 1, … (1, 2, … if the context counts from one), for messages.
    pub names: Names<'a>,
    /// Optional sample names, by which the labels are matched to a matrix that has them too.
    pub samples: Names<'a>,
}

impl<'a> Labels<'a> {
    /// Labels without names.
    pub fn new(codes: &'a [i32]) -> Self {
        Self { codes, ..Self::default() }
    }

    /// A code as messages show it.
    pub(crate) fn describe(&self, ctx: &Context, code: i32) -> String {
        self.place(ctx, code).map_or_else(|| code.to_string(), |place| self.names.quote(place))
    }

    /// The names of these codes; none unless each has one.
    pub(crate) fn names_of(&self, ctx: &Context, codes: &[i32]) -> Vec<String> {
        let names = codes.iter().map(|&code| Some(self.names.text(self.place(ctx, code)?)));
        names.collect::<Option<_>>().unwrap_or_default()
    }

    fn place(&self, ctx: &Context, code: i32) -> Option<usize> {
        let place = usize::try_from(code).ok()?.checked_sub(ctx.position(0))?;
        (place < self.names.len()).then_some(place)
    }
}

/// Numbers the codes that occur 0, 1, … in ascending order.
pub(crate) struct Levels {
    pub codes: Vec<i32>,
    /// The level of each code from the least one on; empty if the codes lie too far apart.
    table: Vec<u32>,
}

impl Levels {
    pub fn new(ctx: &Context, labels: &[i32]) -> Result<Self> {
        let present = || labels.iter().copied().filter(|&code| code != MISSING);
        let (least, most) = labels.iter().fold((i32::MAX, MISSING), |(least, most), &code| {
            (least.min(if code == MISSING { i32::MAX } else { code }), most.max(code))
        });
        let span = most.abs_diff(least) as usize;
        if span > labels.len() {
            let mut codes = ctx.collect(present(), "the labels")?;
            codes.sort_unstable();
            codes.dedup();
            return Ok(Self { codes, table: Vec::new() });
        }
        let mut table: Vec<u32> = ctx.zeros(span + 1, "the labels")?;
        present().for_each(|code| table[code.abs_diff(least) as usize] = 1);
        let mut codes = Vec::new();
        for (code, level) in (least..=most).zip(&mut table).filter(|(_, seen)| **seen == 1) {
            *level = codes.len() as u32;
            codes.push(code);
        }
        Ok(Self { codes, table })
    }

    /// The level of a code that occurs.
    #[inline]
    pub fn of(&self, code: i32) -> usize {
        if self.table.is_empty() {
            self.codes.partition_point(|&other| other < code)
        } else {
            self.table[code.wrapping_sub(self.codes[0]) as u32 as usize] as usize
        }
    }

    /// The positions of each level's labels.
    pub fn members(&self, labels: &[i32]) -> Vec<Vec<usize>> {
        let mut members = vec![Vec::new(); self.codes.len()];
        for (position, &code) in labels.iter().enumerate().filter(|&(_, &code)| code != MISSING) {
            members[self.of(code)].push(position);
        }
        members
    }
}
