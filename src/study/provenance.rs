//! Recognising the outcome that genes were chosen by, so that it is not also what tests them.

use std::collections::HashSet;

use crate::base::error::ensure;
use crate::base::hash::Hash;
use crate::base::pairing::pick;
use crate::rank::{Design, Outcome};
use crate::{Context, Matrix, Result};

/// Fewer subjects than this can agree by chance.
const LEAST_SHARED: usize = 8;

/// The outcome that genes were chosen by. It is empty if that is not known.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Provenance {
    /// Each training sample's time; empty for classes.
    pub time: Vec<f64>,
    /// Its event, or its class.
    pub event: Vec<i32>,
    /// A hash of its name; empty without names.
    pub name: Vec<i32>,
}

impl Provenance {
    pub(super) fn of(ctx: &Context, x: &Matrix, design: &Design) -> Result<Self> {
        let (time, event) = match design.outcome {
            Outcome::Classes(labels) => (&[][..], labels.codes),
            Outcome::Survival { survival, .. } => (survival.time, survival.event),
        };
        let names = x.column_names();
        let named = design.columns.iter().filter(|_| !names.is_empty());
        Ok(Self {
            time: pick(time, &design.entries),
            event: pick(event, &design.entries),
            name: ctx.collect(
                named.map(|&column| Hash::of(names.get(column)).finish()),
                "the samples",
            )?,
        })
    }

    /// Refuses a follow-up that is, wholly or in good part, this outcome.
    pub(super) fn ensure_independent(&self, tested: &Self) -> Result<()> {
        let subjects = self.event.len();
        ensure!(
            [self.time.len(), self.name.len()].iter().all(|len| [0, subjects].contains(len)),
            "trained_on: its parts do not fit together"
        );
        let is_same = match self.time.is_empty() {
            true => self.has_events_as_classes(tested),
            false => self.is_in_other_units(tested) || self.shares_subjects(tested),
        };
        ensure!(
            !is_same,
            "genes: were chosen by the survival of these very samples, so a test of it would mostly \
             reject even on noise; test them in another cohort, or leave out genes to have the whole \
             procedure permuted"
        );
        Ok(())
    }

    fn has_events_as_classes(&self, tested: &Self) -> bool {
        let distinct = |codes: &[i32]| codes.iter().collect::<HashSet<_>>().len();
        let pairs: HashSet<_> = self.event.iter().zip(&tested.event).collect();
        self.event.len() == tested.event.len()
            && self.event.len() >= LEAST_SHARED
            && [distinct(&self.event), distinct(&tested.event), pairs.len()] == [2; 3]
    }

    /// The same subjects in any order, with times in any unit.
    fn is_in_other_units(&self, tested: &Self) -> bool {
        let [own, other] = [self, tested].map(|outcome| {
            let longest = outcome.time.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
            let times = outcome.time.iter().map(|time| time / longest);
            let mut subjects: Vec<(i32, f64)> = outcome.event.iter().copied().zip(times).collect();
            subjects.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
            subjects
        });
        own.len() == other.len()
            && own.iter().zip(other).all(|(a, b)| a.0 == b.0 && (a.1 - b.1).abs() < 1e-4)
    }

    /// Subjects are recognised by name and follow-up, or by follow-up alone if times rarely tie.
    fn shares_subjects(&self, tested: &Self) -> bool {
        let keys = |outcome: &Self, by_name: bool| -> HashSet<_> {
            let key = |at: usize| {
                (outcome.time[at].to_bits(), outcome.event[at], by_name.then(|| outcome.name[at]))
            };
            (0..outcome.event.len()).map(key).collect()
        };
        let fewer = self.event.len().min(tested.event.len());
        let share = |by_name: bool, parts: usize| {
            keys(self, by_name).intersection(&keys(tested, by_name)).count()
                >= LEAST_SHARED.max(fewer / parts)
        };
        let rarely_tied = 10 * keys(self, false).len() >= 8 * self.event.len();
        !self.name.is_empty() && !tested.name.is_empty() && share(true, 4)
            || rarely_tied && share(false, 2)
    }
}
