//! Stratified resamples of the samples.

use std::collections::{BTreeMap, BTreeSet};

use rand::RngExt;
use rand::seq::SliceRandom;
use strum::{Display, EnumString, VariantArray};

use super::random::{Purpose, stream};
use crate::base::runtime::error::{Result, ensure};

/// How the samples are resampled. Every scheme keeps the classes' proportions.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Display, EnumString, VariantArray)]
#[strum(serialize_all = "snake_case")]
#[repr(i32)]
pub enum Scheme {
    /// Split into equal parts, and leave out each in turn.
    #[default]
    Folds,
    /// Draw a fraction of each class without replacement.
    Subsample,
    /// Draw each class anew with replacement.
    Bootstrap,
}

/// Numbered resamples of units: single samples, or samples that stay together.
pub(crate) struct Splits {
    units: Vec<Vec<usize>>,
    /// The units that are alike in the kinds of their samples.
    strata: Vec<Vec<usize>>,
    scheme: Scheme,
    times: usize,
    fraction: f64,
    seed: u64,
}

impl Splits {
    /// `kinds` has a code for each sample, whose proportions are kept.
    pub fn new(
        units: Vec<Vec<usize>>,
        kinds: &[i32],
        scheme: Scheme,
        times: usize,
        fraction: f64,
        seed: u64,
    ) -> Result<Self> {
        ensure!(times >= 2, "times: is {times}, but at least 2 resamples are needed");
        ensure!(
            fraction > 0.0 && fraction < 1.0,
            "fraction: is {fraction}, but must lie between 0 and 1"
        );
        let mut by_kinds: BTreeMap<BTreeSet<i32>, Vec<usize>> = BTreeMap::new();
        for (unit, samples) in units.iter().enumerate() {
            by_kinds.entry(samples.iter().map(|&at| kinds[at]).collect()).or_default().push(unit);
        }
        // What the classes are called must not decide who is drawn.
        let mut strata: Vec<_> = by_kinds.into_values().collect();
        strata.sort_unstable();
        if scheme == Scheme::Folds {
            let count = units.len();
            ensure!(times <= count, "times: {times} folds cannot be made of {count} samples");
            let mut random = stream(seed, Purpose::Splitting, 0);
            strata.iter_mut().for_each(|stratum| stratum.shuffle(&mut random));
        }
        Ok(Self { units, strata, scheme, times, fraction, seed })
    }

    /// For folds, the one that leaves out each sample.
    pub fn parts(&self) -> Vec<usize> {
        let mut parts = vec![0; self.units.iter().map(Vec::len).sum()];
        for (turn, &unit) in self.strata.iter().flatten().enumerate() {
            self.units[unit].iter().for_each(|&sample| parts[sample] = turn % self.times);
        }
        parts
    }

    /// The samples of one resample, in ascending order.
    pub fn training(&self, resample: usize) -> Vec<usize> {
        let mut random = stream(self.seed, Purpose::Splitting, resample as u64);
        let mut units = Vec::new();
        match self.scheme {
            Scheme::Folds => {
                let turns = self.strata.iter().flatten().enumerate();
                units.extend(
                    turns.filter(|(turn, _)| turn % self.times != resample).map(|it| *it.1),
                );
            }
            Scheme::Subsample => {
                for stratum in &self.strata {
                    // Two samples are the fewest that have a spread.
                    let size = ((self.fraction * stratum.len() as f64).round() as usize).max(2);
                    units.extend(&*stratum.clone().partial_shuffle(&mut random, size).0);
                }
            }
            Scheme::Bootstrap => {
                for stratum in &self.strata {
                    units.extend(
                        stratum.iter().map(|_| stratum[random.random_range(0..stratum.len())]),
                    );
                }
            }
        }
        let mut samples: Vec<usize> =
            units.iter().flat_map(|&at| &self.units[at]).copied().collect();
        samples.sort_unstable();
        samples
    }
}

/// The smallest groups of `0..len` that keep each of these lists together, by their first members.
pub(crate) fn joined<'a>(
    len: usize,
    lists: impl Iterator<Item = &'a Vec<usize>>,
) -> Vec<Vec<usize>> {
    fn head(heads: &mut [usize], mut item: usize) -> usize {
        while heads[item] != item {
            heads[item] = heads[heads[item]];
            item = heads[item];
        }
        item
    }
    let mut heads: Vec<usize> = (0..len).collect();
    for pair in lists.flat_map(|list| list.windows(2)) {
        let [a, b] = [pair[0], pair[1]].map(|item| head(&mut heads, item));
        heads[a.max(b)] = a.min(b);
    }
    let mut groups = vec![Vec::new(); len];
    (0..len).for_each(|item| groups[head(&mut heads, item)].push(item));
    groups.retain(|group| !group.is_empty());
    groups
}
