//! Recognising the patients that genes were chosen on, so that they are not also what tests them.
//!
//! A signature is published, so nothing here may tell a patient's outcome. A patient is known by a hash
//! of the order of a few genes' values. The follow-up is known by a sketch that holds every true time,
//! without its owner, and half of all other times too.

use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};

use crate::base::data::samples::pick;
use crate::base::numeric::ranks::{Ranks, largest};
use crate::base::resample::hash::Hash;
use crate::base::runtime::error::ensure;
use crate::rank::{Cohort, Response};
use crate::{Context, MISSING, Matrix, Names, Result};

/// The genes whose order marks a sample, and the fewest whose order is a sample's own.
const PROBES: usize = 64;
const LEAST_PROBES: usize = 20;
/// Samples per task.
const BLOCK: usize = 64;
/// The bits of a word that every language's integers hold.
const BITS: usize = 31;
/// Fewer distinct values than this can agree by chance.
const LEAST_DISTINCT: usize = 12;
/// Independent times reach this z-score about three times in a million.
const BEYOND_CHANCE: f64 = 4.5;

/// What recognises the patients that genes were chosen on. It is empty if they are not known.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Provenance {
    /// Empty in a result. A stored result of version 0.2 has each training sample's time here.
    #[serde(skip)]
    pub time: Vec<f64>,
    /// Likewise its event, or its class.
    #[serde(skip)]
    pub event: Vec<i32>,
    /// Likewise a hash of its name.
    #[serde(skip)]
    pub name: Vec<i32>,
    /// The hashes that mark the samples and the cohort, sorted.
    pub marks: Vec<i32>,
    /// The number of samples.
    pub subjects: usize,
    /// The number of their distinct times; 0 unless the outcome was survival.
    pub distinct_times: usize,
    /// A short hash of the whole outcome; empty if that would tell too much.
    pub digest: Vec<i32>,
    /// For survival, a set of bits that holds the times. For two classes, a word that like splits share.
    pub sketch: Vec<i32>,
}

/// The marks of some columns.
struct Marks {
    /// Each one's own, or missing if most of its probes are equal, as in a single cell. Empty if there
    /// are too few genes, or the samples are too much alike.
    samples: Vec<i32>,
    /// That of them all, which rescaling the genes does not change.
    cohort: Option<i32>,
}

impl Marks {
    /// `names` names the rows, or is empty. The probes are chosen by name, so that row order is free.
    fn new(
        ctx: &Context,
        x: &Matrix,
        rows: &[usize],
        names: Names,
        columns: &[usize],
    ) -> Result<Self> {
        let lot = |at: usize| match names.is_empty() {
            true => Hash::of_numbers([at as f64]).mixed(),
            false => Hash::of(names.get(at)).mixed(),
        };
        let probes = pick(rows, &largest((0..rows.len()).map(|at| lot(at).into()), PROBES));
        let mut samples: Vec<i32> = ctx.zeros(columns.len(), "the samples")?;
        let tasks = columns.chunks(BLOCK).zip(samples.chunks_mut(BLOCK));
        ctx.for_each(40 * columns.len() * probes.len(), tasks, |_, (columns, marks)| {
            let (mut values, mut ranks) =
                (vec![0.0; columns.len() * probes.len()], Ranks::default());
            x.transpose().copy_rows(columns, &probes, &mut values);
            for (mark, own) in marks.iter_mut().zip(values.chunks_exact_mut(probes.len().max(1))) {
                let order = order_of(own, &mut ranks);
                *mark = if beyond_commonest(own) < LEAST_DISTINCT { MISSING } else { order };
            }
            Ok(())
        })?;
        let distinct = samples.iter().collect::<HashSet<_>>().len();
        if probes.len() < LEAST_PROBES || 4 * distinct < samples.len() {
            samples.clear();
        }
        let line = |&row: &usize| columns.iter().map(|&at| x.get(row, at)).collect::<Vec<_>>();
        let cohort = probes.iter().map(line).find(|line| distinct_values(line) >= LEAST_DISTINCT);
        Ok(Self {
            samples,
            cohort: cohort.map(|mut line| order_of(&mut line, &mut Ranks::default())),
        })
    }

    fn of_all_genes(ctx: &Context, x: &Matrix, columns: &[usize]) -> Result<Self> {
        Self::new(ctx, x, &ctx.collect(0..x.rows(), "the genes")?, x.row_names(), columns)
    }
}

impl Provenance {
    pub(super) fn of(ctx: &Context, x: &Matrix, cohort: &Cohort) -> Result<Self> {
        let marks = Marks::of_all_genes(ctx, x, &cohort.columns)?;
        let mut own = match &cohort.response {
            Response::Classes { codes, .. } => {
                Self { sketch: split_word(&marks.samples, codes), ..Self::of_classes(codes) }
            }
            Response::Survival(subjects) => {
                Self::of_follow_up(subjects.view().time, subjects.view().event)
            }
            Response::Trend(_) => Self { subjects: cohort.len(), ..Self::default() },
        };
        own.add(marks);
        Ok(own)
    }

    /// Adds the marks by a model's own genes, which a matrix of just those genes has too.
    pub(super) fn with_genes(
        mut self,
        ctx: &Context,
        x: &Matrix,
        rows: &[usize],
        columns: &[usize],
    ) -> Result<Self> {
        self.add(Marks::new(ctx, x, rows, Names::default(), columns)?);
        Ok(self)
    }

    fn add(&mut self, marks: Marks) {
        self.marks
            .extend(marks.samples.into_iter().filter(|&own| own != MISSING).chain(marks.cohort));
        self.marks.sort_unstable();
    }

    fn of_classes(codes: &[i32]) -> Self {
        let pattern = Hash::of_numbers(codes.iter().map(|&code| f64::from(code == codes[0])));
        let digest = (codes.len() >= 32).then(|| pattern.mixed() >> 15);
        Self { subjects: codes.len(), digest: digest.into_iter().collect(), ..Self::default() }
    }

    fn of_follow_up(time: &[f64], event: &[i32]) -> Self {
        // The same in any order, and with times in any unit.
        let longest = time.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
        let mut relative: Vec<f64> = time
            .iter()
            .zip(event)
            .map(|(time, &event)| (time / longest * 997.0 + 0.3).floor() + f64::from(event) / 2.0)
            .collect();
        relative.sort_by(f64::total_cmp);
        // With 1 / ln 2 bits for each subject, half of the bits get set.
        let mut sketch = vec![0; (time.len() * 13 / 9).div_ceil(BITS).max(1)];
        for bit in sketch_bits(time, event, sketch.len()) {
            sketch[bit / BITS] |= 1 << (bit % BITS);
        }
        Self {
            subjects: time.len(),
            distinct_times: distinct_values(time),
            digest: vec![Hash::of_numbers(relative).mixed() >> 11],
            sketch,
            ..Self::default()
        }
    }

    /// The same without any outcome in the clear, as version 0.2 stored them.
    pub(super) fn sealed(&self) -> Result<Self> {
        ensure!(
            [0, self.event.len()].contains(&self.time.len()),
            "trained_on: its parts do not fit together"
        );
        Ok(match (&self.time[..], &self.event[..]) {
            (_, []) => self.clone(),
            ([], classes) => Self::of_classes(classes),
            (time, event) => Self::of_follow_up(time, event),
        })
    }

    /// The positions, among these columns, of the training samples. `own` has a model's rows, or none.
    pub(super) fn seen(
        &self,
        ctx: &Context,
        x: &Matrix,
        own: &[usize],
        columns: &[usize],
    ) -> Result<Vec<usize>> {
        if self.marks.is_empty() {
            return Ok(Vec::new());
        }
        let ways = [
            Marks::of_all_genes(ctx, x, columns)?,
            Marks::new(ctx, x, own, Names::default(), columns)?,
        ];
        let is_known = |mark: &i32| self.marks.binary_search(mark).is_ok();
        let is_seen = |&at: &usize| {
            ways.iter().any(|way| way.cohort.iter().chain(way.samples.get(at)).any(is_known))
        };
        ctx.collect((0..columns.len()).filter(is_seen), "the samples")
    }

    /// Whether a cohort's follow-up is, wholly or in good part, the outcome of training.
    pub(super) fn shares_follow_up(
        &self,
        ctx: &Context,
        x: &Matrix,
        cohort: &Cohort,
    ) -> Result<bool> {
        let Some(subjects) = cohort.survival() else { return Ok(false) };
        let (time, event) = (subjects.view().time, subjects.view().event);
        let own = self.sealed()?;
        let is_whole = |other: Self| {
            !own.digest.is_empty() && (own.subjects, &own.digest) == (other.subjects, &other.digest)
        };
        let is_seen = 10 * own.seen(ctx, x, &[], &cohort.columns)?.len() >= cohort.len();
        if own.distinct_times > 0 {
            return Ok(is_seen
                || is_whole(Self::of_follow_up(time, event))
                || own.holds(time, event));
        }
        // Classes may well go with survival, but must not be the events.
        let word = split_word(&Marks::of_all_genes(ctx, x, &cohort.columns)?.samples, event);
        let differences = own.sketch.iter().zip(&word).map(|(a, b)| (a ^ b).count_ones());
        let is_alike = differences.into_iter().any(|bits| !(6..=25).contains(&bits));
        Ok(is_seen && is_alike || is_whole(Self::of_classes(event)))
    }

    pub(super) fn ensure_independent(
        &self,
        ctx: &Context,
        x: &Matrix,
        cohort: &Cohort,
    ) -> Result<()> {
        ensure!(
            !self.shares_follow_up(ctx, x, cohort)?,
            Circular,
            "genes: were chosen by the survival of these very samples, so a test of it would mostly \
             reject even on noise; test them in another cohort, or leave out genes to have the whole \
             procedure permuted"
        );
        Ok(())
    }

    /// Whether the sketch holds more of these subjects than chance explains. Coarse times recur in
    /// other cohorts, so then it must hold them all, and they must be most of it.
    fn holds(&self, time: &[f64], event: &[i32]) -> bool {
        if self.sketch.is_empty() {
            return false;
        }
        let is_set = |bit: &usize| self.sketch[bit / BITS] >> (bit % BITS) & 1 == 1;
        let bits = self.sketch.len() * BITS;
        let chance = (0..bits).filter(is_set).count() as f64 / bits as f64;
        let hits =
            sketch_bits(time, event, self.sketch.len()).iter().filter(|bit| is_set(bit)).count();
        let (tested, distinct) = (time.len() as f64, distinct_values(time));
        let excess = hits as f64 - chance * tested;
        let rarely_tied = self.distinct_times as f64 >= 0.8 * self.subjects as f64
            && distinct as f64 >= 0.8 * tested;
        let is_nested = hits == time.len()
            && tested >= 0.75 * self.subjects as f64
            && 8 * distinct >= time.len();
        excess > BEYOND_CHANCE * (tested * chance * (1.0 - chance)).sqrt()
            && (is_nested || rarely_tied && excess > 0.5 * (1.0 - chance) * tested)
    }
}

fn distinct_values(values: &[f64]) -> usize {
    values.iter().map(|value| value.to_bits()).collect::<HashSet<_>>().len()
}

/// Replaces the values by their midranks, and returns the hash of those.
fn order_of(values: &mut [f64], ranks: &mut Ranks) -> i32 {
    ranks.midranks(values);
    Hash::of_numbers(values.iter().copied()).finish()
}

/// How many of the probes do not have the commonest midrank. Missing ones count as tied.
fn beyond_commonest(midranks: &[f64]) -> usize {
    let mut counts = [0_u8; 2 * PROBES + 1];
    midranks.iter().for_each(|rank| counts[(2.0 * rank) as usize] += 1);
    midranks.len() - usize::from(counts.into_iter().max().unwrap_or(0))
}

/// Each subject's bit. Equal subjects are numbered, so that each has its own.
fn sketch_bits(time: &[f64], event: &[i32], words: usize) -> Vec<usize> {
    let mut counts: HashMap<(u64, i32), f64> = HashMap::new();
    let bit = |(&time, &event): (&f64, &i32)| {
        let count = counts.entry((time.to_bits(), event)).or_default();
        *count += 1.0;
        Hash::of_numbers([time, event.into(), *count]).mixed() as usize % (words * BITS)
    };
    time.iter().zip(event).map(bit).collect()
}

/// For two classes, the signs of 31 random contrasts between them, whose coefficients follow from the
/// samples' marks (Charikar 2002). Without the samples' expression it is noise.
fn split_word(marks: &[i32], codes: &[i32]) -> Vec<i32> {
    if marks.is_empty() || codes.iter().collect::<HashSet<_>>().len() != 2 {
        return Vec::new();
    }
    let share = codes.iter().filter(|&&code| code == codes[0]).count() as f64 / codes.len() as f64;
    let sign = |bit: usize| {
        let term = |(&mark, &code): (&i32, &i32)| {
            let lot = Hash::of_numbers([mark.into(), bit as f64]).mixed() - (1 << 30);
            f64::from(lot) * (f64::from(code == codes[0]) - share)
        };
        i32::from(marks.iter().zip(codes).map(term).sum::<f64>() > 0.0) << bit
    };
    vec![(0..BITS).map(sign).sum()]
}
