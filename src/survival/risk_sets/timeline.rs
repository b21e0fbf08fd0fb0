//! Entries and exits in time order, and the one walk over risk sets that every method uses.

use std::ops::Range;

use super::data::{Survival, is_valid_exit};
use crate::base::data::labels::Levels;
use crate::base::numeric::sort::{Keyed, sort};
use crate::base::runtime::error::ensure;
use crate::{Context, MISSING, Result};

/// Neighbouring times are tied if their gap is at most this share of the mean distinct time. It is
/// the root of the machine epsilon, about 1.5e-8.
const TIE_TOLERANCE: f64 = 1.0 / (1 << 26) as f64;
/// A record's tag holds its group above two bits for its kind.
const MAX_SUBJECTS: usize = (1 << 30) - 1;
const EVENT: u32 = 1;
const ENTRY: u32 = 2;
const CHUNK: usize = 16_384;

/// One subject's entry or exit: the key is the time, and the item is the subject's row.
pub(crate) type Record = Keyed;

impl Record {
    #[inline(always)]
    pub(crate) fn group(&self) -> usize {
        (self.tag >> 2) as usize
    }

    #[inline(always)]
    pub(crate) fn is_event(&self) -> bool {
        self.tag & EVENT != 0
    }

    #[inline(always)]
    pub(crate) fn is_entry(&self) -> bool {
        self.tag & ENTRY != 0
    }
}

/// The complete subjects, by stratum and then by time, with tied times made equal.
pub(crate) struct Timeline {
    pub records: Vec<Record>,
    /// The records of each stratum that has any.
    strata: Vec<Range<usize>>,
    /// Whether each subject has an entry record besides its exit.
    pub has_entries: bool,
    /// The codes of the groups that have subjects.
    pub groups: Vec<i32>,
    /// How many subjects were incomplete.
    pub dropped: usize,
}

impl Timeline {
    /// Without `group` codes, everyone is in group 0.
    pub fn new(ctx: &Context, data: &Survival, group: &[i32]) -> Result<Self> {
        let len = data.checked_len()?;
        data.ensure_optional("group", group.len())?;
        ensure!(len <= MAX_SUBJECTS, "time: has {len} entries, but the limit is {MAX_SUBJECTS}");
        let levels = Levels::new(ctx, if group.is_empty() { &[0] } else { group })?;
        let has_entries = !data.entry.is_empty();
        let per_subject = 1 + usize::from(has_entries);

        let mut records: Vec<Record> = ctx.zeros(per_subject * len, "the sorted times")?;
        let (exits, entries) = records.split_at_mut(len);
        ctx.for_each(3 * len, exits.chunks_mut(CHUNK).enumerate(), |ctx, (chunk, exits)| {
            write_exits(ctx, data, group, &levels, chunk * CHUNK, exits)
        })?;
        for ((entry, exit), &time) in entries.iter_mut().zip(&*exits).zip(data.entry) {
            let key = if exit.key.is_finite() { time } else { exit.key };
            *entry = Record { key, item: exit.item, tag: exit.tag & !EVENT | ENTRY };
        }
        sort(ctx, &mut records)?;
        records.truncate(records.partition_point(|record| record.key.is_finite()));
        ensure!(!records.is_empty(), "time: no subject is complete; each has a missing value");
        join_ties(&mut records);

        let dropped = len - records.len() / per_subject;
        let strata = std::iter::once(0..records.len()).collect();
        let mut timeline = Self { records, strata, has_entries, groups: levels.codes, dropped };
        if has_entries {
            timeline.ensure_intervals(ctx, data)?;
        }
        if dropped > 0 {
            timeline.drop_empty_groups();
        }
        if !data.strata.is_empty() {
            let strata = Levels::new(ctx, data.strata)?;
            timeline.stratify(ctx, strata.codes.len(), |record| {
                strata.of(data.strata[record.item as usize])
            })?;
        }
        Ok(timeline)
    }

    /// Makes each group a stratum, in place of any others.
    pub fn split_groups(&mut self, ctx: &Context) -> Result<()> {
        self.stratify(ctx, self.groups.len(), Record::group)
    }

    /// The same subjects in one stratum.
    pub fn unstratified(mut self, ctx: &Context) -> Result<Self> {
        if self.strata.len() > 1 {
            sort(ctx, &mut self.records)?;
            self.strata = std::iter::once(0..self.records.len()).collect();
        }
        Ok(self)
    }

    pub fn strata(&self) -> impl ExactSizeIterator<Item = Stratum<'_>> + Clone {
        let has_entries = self.has_entries;
        self.strata
            .iter()
            .map(move |range| Stratum { records: &self.records[range.clone()], has_entries })
    }

    fn stratify(
        &mut self,
        ctx: &Context,
        count: usize,
        stratum: impl Fn(&Record) -> usize,
    ) -> Result<()> {
        if count == 1 {
            return Ok(());
        }
        let mut next: Vec<usize> = ctx.zeros(count, "the strata")?;
        self.records.iter().for_each(|record| next[stratum(record)] += 1);
        self.strata.clear();
        let mut start = 0;
        for next in next.iter_mut().filter(|size| **size > 0) {
            let end = start + std::mem::replace(next, start);
            self.strata.push(start..end);
            start = end;
        }
        let mut records: Vec<Record> = ctx.zeros(self.records.len(), "the sorted times")?;
        for record in &self.records {
            let next = &mut next[stratum(record)];
            records[*next] = *record;
            *next += 1;
        }
        self.records = records;
        Ok(())
    }

    /// Joining ties may have moved an entry onto its own exit.
    fn ensure_intervals(&self, ctx: &Context, data: &Survival) -> Result<()> {
        let mut first_seen = ctx.collect(data.time.iter().map(|_| f64::NAN), "the entry times")?;
        for record in &self.records {
            let row = record.item as usize;
            ensure!(
                std::mem::replace(&mut first_seen[row], record.key) != record.key,
                "entry: for {} it differs from its time, {}, by no more than rounding",
                ctx.describe("subject", data.samples, row),
                data.time[row]
            );
        }
        Ok(())
    }

    fn drop_empty_groups(&mut self) {
        let mut occupied = vec![false; self.groups.len()];
        self.records.iter().for_each(|record| occupied[record.group()] = true);
        let mut renumbered = Vec::with_capacity(occupied.len());
        for (code, occupied) in std::mem::take(&mut self.groups).into_iter().zip(occupied) {
            renumbered.push((self.groups.len() as u32) << 2);
            self.groups.extend(occupied.then_some(code));
        }
        for record in &mut self.records {
            record.tag = renumbered[record.group()] | record.tag & (EVENT | ENTRY);
        }
    }
}

/// Checks the subjects from row `first` on. Incomplete ones get an infinite time, to sort last.
fn write_exits(
    ctx: &Context,
    data: &Survival,
    group: &[i32],
    levels: &Levels,
    first: usize,
    exits: &mut [Record],
) -> Result<()> {
    let is_plain = data.entry.is_empty() && data.strata.is_empty();
    let outcomes = data.time[first..].iter().zip(&data.event[first..]);
    for (row, (exit, (&time, &event))) in (first..).zip(exits.iter_mut().zip(outcomes)) {
        let code = group.get(row).copied().unwrap_or(0);
        if !(is_plain & is_valid_exit(time, event) & (code != MISSING)) {
            if code == MISSING || !data.is_complete(row) {
                exit.key = f64::INFINITY;
                continue;
            }
            data.check_row(ctx, row)?;
        }
        *exit = Record {
            key: time,
            item: row as u32,
            tag: (levels.of(code) as u32) << 2 | event as u32,
        };
    }
    Ok(())
}

/// Gives each run of times that differ only by rounding the earliest of them.
fn join_ties(records: &mut [Record]) {
    let mut distinct = 1_usize;
    let mut total = records[0].key;
    let mut least_gap = f64::INFINITY;
    for pair in records.windows(2) {
        let gap = pair[1].key - pair[0].key;
        distinct += usize::from(gap > 0.0);
        total += if gap > 0.0 { pair[1].key } else { 0.0 };
        least_gap = if gap > 0.0 && gap < least_gap { gap } else { least_gap };
    }
    let tolerance = TIE_TOLERANCE * (total.min(f64::MAX) / distinct as f64);
    if least_gap <= tolerance {
        let (mut previous, mut earliest) = (records[0].key, records[0].key);
        for record in records {
            earliest = if record.key - previous > tolerance { record.key } else { earliest };
            previous = std::mem::replace(&mut record.key, earliest);
        }
    }
}

/// Subjects who share risk sets.
#[derive(Clone, Copy)]
pub(crate) struct Stratum<'a> {
    pub records: &'a [Record],
    has_entries: bool,
}

/// What happens at one time.
pub(crate) struct RiskSet<'a> {
    pub time: f64,
    /// The exits and entries at this time, in no particular order.
    pub records: &'a [Record],
    /// Those who entered before this time and did not leave before it.
    pub at_risk: usize,
    pub events: usize,
    /// Events and censorings.
    pub exits: usize,
}

impl<'a> Stratum<'a> {
    pub fn subjects(&self) -> usize {
        self.records.len() >> usize::from(self.has_entries)
    }

    /// Every distinct time, in order.
    #[inline(always)]
    pub fn risk_sets(&self) -> impl Iterator<Item = RiskSet<'a>> + use<'a> {
        let mut remaining = if self.has_entries { 0 } else { self.records.len() };
        let mut rest = self.records;
        std::iter::from_fn(move || {
            let first = rest.first()?;
            let mut len = 1;
            let mut events = first.tag & EVENT;
            let mut entries = first.tag >> 1 & 1;
            while let Some(record) = rest.get(len).filter(|record| record.key == first.key) {
                events += record.tag & EVENT;
                entries += record.tag >> 1 & 1;
                len += 1;
            }
            let records = &rest[..len];
            let exits = len - entries as usize;
            let at_risk = remaining;
            rest = &rest[len..];
            remaining = remaining + entries as usize - exits;
            Some(RiskSet { time: first.key, records, at_risk, events: events as usize, exits })
        })
    }
}
