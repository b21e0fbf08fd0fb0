//! Follow-up data and its checks.

use crate::base::data::samples::pick;
use crate::base::runtime::error::{ensure, invalid};
use crate::{Context, Error, MISSING, Names, Result};

/// Right-censored follow-up, one entry per subject. Incomplete subjects are dropped and counted.
#[derive(Debug, Clone, Copy, Default)]
pub struct Survival<'a> {
    /// When follow-up ended: finite and not negative.
    pub time: &'a [f64],
    /// 1 if it ended in the event, 0 if it was censored.
    pub event: &'a [i32],
    /// When the subject came under observation, before `time`; empty if all were there from the start.
    pub entry: &'a [f64],
    /// Codes of the strata within which subjects are compared; empty for none.
    pub strata: &'a [i32],
    /// Optional sample names, by which subjects are matched to a matrix that has them too.
    pub samples: Names<'a>,
}

impl<'a> Survival<'a> {
    /// Follow-up without entry times, strata or names.
    pub fn new(time: &'a [f64], event: &'a [i32]) -> Self {
        Self { time, event, ..Self::default() }
    }

    /// The number of subjects, after checking that every part has as many entries.
    pub(crate) fn checked_len(&self) -> Result<usize> {
        let len = self.time.len();
        ensure!(len > 0, "time: is empty");
        ensure!(
            self.event.len() == len,
            "event: has {} entries, but time has {len}",
            self.event.len()
        );
        self.ensure_optional("entry", self.entry.len())?;
        self.ensure_optional("strata", self.strata.len())?;
        Ok(len)
    }

    pub(crate) fn ensure_optional(&self, argument: &str, given: usize) -> Result<()> {
        let len = self.time.len();
        ensure!(given == 0 || given == len, "{argument}: has {given} entries, but time has {len}");
        Ok(())
    }

    #[inline]
    pub(crate) fn is_complete(&self, row: usize) -> bool {
        !self.time[row].is_nan()
            && self.event[row] != MISSING
            && self.entry.get(row).is_none_or(|entry| !entry.is_nan())
            && self.strata.get(row) != Some(&MISSING)
    }

    /// Fails if a complete row holds an impossible value.
    #[inline]
    pub(crate) fn check_row(&self, ctx: &Context, row: usize) -> Result<()> {
        let time = self.time[row];
        let valid = is_valid_exit(time, self.event[row])
            && self.entry.get(row).is_none_or(|entry| (0.0..time).contains(entry));
        if valid { Ok(()) } else { Err(self.explain(ctx, row)) }
    }

    #[cold]
    fn explain(&self, ctx: &Context, row: usize) -> Error {
        let subject = ctx.describe("subject", self.samples, row);
        let time = self.time[row];
        let event = self.event[row];
        if time.is_infinite() {
            invalid!("time: is infinite for {subject}")
        } else if time < 0.0 {
            invalid!("time: is negative ({time}) for {subject}")
        } else if !(0..=1).contains(&event) {
            invalid!(
                "event: is {event} for {subject}, but must be 1 for an event and 0 for censoring; \
                 recode it, for example as event == 2 if 2 means an event"
            )
        } else if self.entry[row] < 0.0 {
            invalid!("entry: is negative ({}) for {subject}", self.entry[row])
        } else {
            invalid!(
                "entry: is {} for {subject}, but must come before its time, {time}",
                self.entry[row]
            )
        }
    }

    /// The times, made missing where `keep(row)` fails, which drops those subjects.
    pub(crate) fn times_where(
        &self,
        ctx: &Context,
        keep: impl Fn(usize) -> bool,
    ) -> Result<Vec<f64>> {
        let times = self
            .time
            .iter()
            .enumerate()
            .map(|(row, &time)| if keep(row) { time } else { f64::NAN });
        ctx.collect(times, "the times")
    }

    pub(crate) fn subset(&self, rows: &[usize]) -> Subjects {
        Subjects {
            time: pick(self.time, rows),
            event: pick(self.event, rows),
            entry: pick(self.entry, rows),
            strata: pick(self.strata, rows),
        }
    }
}

#[inline(always)]
pub(crate) fn is_valid_exit(time: f64, event: i32) -> bool {
    (0.0..f64::INFINITY).contains(&time) & (0..=1).contains(&event)
}

/// Follow-up that owns its values.
#[derive(Clone)]
pub(crate) struct Subjects {
    time: Vec<f64>,
    event: Vec<i32>,
    entry: Vec<f64>,
    strata: Vec<i32>,
}

impl Subjects {
    pub fn within(self, strata: &[i32]) -> Self {
        Self { strata: strata.to_vec(), ..self }
    }

    pub fn view(&self) -> Survival<'_> {
        Survival {
            entry: &self.entry,
            strata: &self.strata,
            ..Survival::new(&self.time, &self.event)
        }
    }
}
