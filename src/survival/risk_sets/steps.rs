//! The risk sets as a plan that can be replayed for any values of the subjects.
//!
//! It runs backwards in time, so that a risk set is built by adding, and sums lose no digits unless
//! subjects enter late.

use std::ops::Range;

use super::data::Survival;
use super::timeline::Timeline;
use crate::{Context, Result};

/// The subjects in the order in which they join the risk set; a subject's place in it is its position.
pub(crate) struct RiskSets {
    /// The row of the subject at each position.
    pub rows: Vec<usize>,
    pub(crate) steps: Vec<Step>,
    /// The positions of those who leave at each step, having entered no earlier than its time.
    pub(crate) leavers: Vec<usize>,
    /// Each position's place among the leavers; empty without entry times.
    leaves_at: Vec<usize>,
    /// The steps of each stratum.
    pub(crate) strata: Vec<Range<usize>>,
    pub(crate) dropped: usize,
}

/// One event time, or the start of a stratum's follow-up, which has no events. First the censored
/// join, then the leavers leave, then those with the event join.
pub(crate) struct Step {
    pub time: f64,
    /// Censored at this time, or before the next later event.
    pub censored: Range<usize>,
    /// Where, among `censored`, those censored at this very time start.
    pub first_tied: usize,
    pub leavers: Range<usize>,
    /// Whether nobody is left after the leavers have gone.
    pub empties: bool,
    pub events: Range<usize>,
}

impl RiskSets {
    pub fn new(ctx: &Context, data: &Survival) -> Result<Self> {
        let timeline = Timeline::new(ctx, data, &[])?;
        let subjects = data.time.len() - timeline.dropped;
        let what = "the risk sets";
        let mut rows = ctx.reserve(subjects, what)?;
        let mut leavers = ctx.reserve(data.entry.len(), what)?;
        let events = timeline.records.iter().filter(|record| record.is_event()).count();
        let mut steps = ctx.reserve(events + timeline.strata().len(), what)?;
        let mut strata = Vec::new();
        let mut position: Vec<usize> = ctx.zeros(data.entry.len(), what)?;
        for stratum in timeline.strata() {
            let first_step = steps.len();
            let (mut joined, mut left) = (rows.len(), leavers.len());
            let sets = ctx.collect(stratum.risk_sets().take(stratum.records.len()), what)?;
            for (index, set) in sets.iter().enumerate().rev() {
                ctx.poll_sometimes(sets.len() - 1 - index, sets.len())?;
                let mut join = |is_event: bool| {
                    let start = rows.len();
                    for record in
                        set.records.iter().filter(|r| !r.is_entry() && r.is_event() == is_event)
                    {
                        if timeline.has_entries {
                            position[record.item as usize] = rows.len();
                        }
                        rows.push(record.item as usize);
                    }
                    start..rows.len()
                };
                let (tied, events) = (join(false), join(true));
                let entries = set.records.iter().filter(|record| record.is_entry());
                leavers.extend(entries.map(|record| position[record.item as usize]));
                if set.events > 0 || index == 0 {
                    let censored = joined..tied.end;
                    let leaving = left..leavers.len();
                    (joined, left) = (events.end, leaving.end);
                    let empties = set.at_risk == set.events;
                    steps.push(Step {
                        time: set.time,
                        censored,
                        first_tied: tied.start,
                        leavers: leaving,
                        empties,
                        events,
                    });
                }
            }
            strata.push(first_step..steps.len());
        }
        let mut leaves_at = position;
        leavers.iter().enumerate().for_each(|(place, &subject)| leaves_at[subject] = place);
        Ok(Self { rows, steps, leavers, leaves_at, strata, dropped: timeline.dropped })
    }

    pub fn events(&self) -> usize {
        self.steps.iter().map(|step| step.events.len()).sum()
    }

    /// Each stratum's steps.
    pub(crate) fn strata(&self) -> impl Iterator<Item = &[Step]> {
        self.strata.iter().map(|steps| &self.steps[steps.clone()])
    }

    pub(crate) fn has_left(&self, subject: usize, by: &Step) -> bool {
        self.leaves_at[subject] < by.leavers.end
    }

    pub(crate) fn leavers(&self, step: &Step) -> &[usize] {
        &self.leavers[step.leavers.clone()]
    }
}

/// The positions of a stratum's subjects.
pub(crate) fn positions(stratum: &[Step]) -> Range<usize> {
    stratum[0].censored.start..stratum[stratum.len() - 1].events.end
}
