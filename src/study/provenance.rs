//! Recognising the outcome that genes were chosen by, so that it is not also what tests them.

use std::collections::{HashMap, HashSet};

use crate::base::numeric::ranks::Ranks;
use crate::base::numeric::simd::dot;
use crate::base::numeric::standardize::{center, rescale};
use crate::base::resample::hash::Hash;
use crate::base::runtime::error::ensure;
use crate::rank::{Cohort, Response};
use crate::{Context, Matrix, Result};

/// Fewer subjects than this can agree by chance.
const LEAST_SHARED: usize = 8;
/// Independent times reach this z-score about three times in a million.
const BEYOND_CHANCE: f64 = 4.5;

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
    pub(super) fn of(ctx: &Context, x: &Matrix, cohort: &Cohort) -> Result<Self> {
        let (time, event) = match &cohort.response {
            Response::Classes { codes, .. } => (Vec::new(), codes.clone()),
            Response::Survival(subjects) => {
                (subjects.view().time.to_vec(), subjects.view().event.to_vec())
            }
            Response::Trend(_) => return Ok(Self::default()),
        };
        let names = x.column_names();
        let named = cohort.columns.iter().filter(|_| !names.is_empty());
        Ok(Self {
            time,
            event,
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
        let places: HashMap<i32, usize> = self.name.iter().copied().zip(0..).collect();
        let by_name =
            tested.name.iter().zip(0..).filter_map(|(name, at)| Some((*places.get(name)?, at)));
        let by_position =
            (0..subjects).map(|at| (at, at)).filter(|_| subjects == tested.event.len());
        let is_same = self.agrees(tested, &by_name.collect::<Vec<_>>())
            || self.agrees(tested, &by_position.collect::<Vec<_>>())
            || !self.time.is_empty()
                && (self.is_in_other_units(tested)
                    || self.shares_times(tested)
                    || self.is_nested(tested));
        ensure!(
            !is_same,
            Circular,
            "genes: were chosen by the survival of these very samples, so a test of it would mostly \
             reject even on noise; test them in another cohort, or leave out genes to have the whole \
             procedure permuted"
        );
        Ok(())
    }

    /// Whether paired subjects' outcomes agree far beyond chance. Names alone prove nothing, since many
    /// cohorts just number their samples. Classes may well go with survival, but must not be the events.
    fn agrees(&self, tested: &Self, pairs: &[(usize, usize)]) -> bool {
        let has_times = !self.time.is_empty();
        let value =
            |of: &Self, at: usize| if has_times { of.time[at] } else { f64::from(of.event[at]) };
        let (mut own, mut other): (Vec<f64>, Vec<f64>) =
            pairs.iter().map(|&(a, b)| (value(self, a), value(tested, b))).unzip();
        // Any two cohorts that are sorted by their outcomes agree.
        let is_sorted = |values: &[f64]| values.is_sorted() || values.iter().rev().is_sorted();
        if has_times && is_sorted(&own) && is_sorted(&other) && own != other {
            return false;
        }
        for values in [&mut own, &mut other] {
            Ranks::default().midranks(values);
            center(values);
            rescale(values, 1.0);
        }
        let correlation = dot(&own, &other);
        let z = correlation * (pairs.len() as f64).sqrt();
        match has_times {
            true => z > BEYOND_CHANCE || correlation > 0.99 && pairs.len() >= LEAST_SHARED,
            false => correlation.abs() > 0.95 && pairs.len() >= LEAST_SHARED,
        }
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

    /// Whether one cohort is the other without at most a quarter of its subjects. Among coarse times
    /// that could be chance, so there must be many distinct ones.
    fn is_nested(&self, tested: &Self) -> bool {
        let [small, large] =
            if self.time.len() < tested.time.len() { [self, tested] } else { [tested, self] };
        let mut surplus: HashMap<(u64, i32), isize> = HashMap::new();
        for (cohort, sign) in [(large, 1), (small, -1)] {
            for (time, &event) in cohort.time.iter().zip(&cohort.event) {
                *surplus.entry((time.to_bits(), event)).or_default() += sign;
            }
        }
        4 * small.time.len() >= 3 * large.time.len()
            && surplus.len() >= (4 * LEAST_SHARED).max(large.time.len() / 8)
            && surplus.values().all(|&count| count >= 0)
    }

    /// Whether half of the smaller cohort has its very times in the other, although times rarely tie.
    fn shares_times(&self, tested: &Self) -> bool {
        let [own, other] = [self, tested]
            .map(|of| of.time.iter().map(|time| time.to_bits()).collect::<HashSet<_>>());
        let rarely_tied =
            10 * own.len() >= 8 * self.time.len() && 10 * other.len() >= 8 * tested.time.len();
        rarely_tied
            && own.intersection(&other).count()
                >= (2 * LEAST_SHARED).max(own.len().min(other.len()) / 2)
    }
}
