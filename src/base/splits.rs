//! Stratified resamples of the samples.

use rand::Rng;
use rand::seq::SliceRandom;
use strum::{Display, EnumString, VariantArray};

use super::error::{Result, ensure};
use super::random::{Purpose, stream};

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

/// Numbered resamples of samples that are grouped in strata.
pub(crate) struct Splits {
    strata: Vec<Vec<usize>>,
    scheme: Scheme,
    times: usize,
    fraction: f64,
    seed: u64,
}

impl Splits {
    pub fn new(
        mut strata: Vec<Vec<usize>>,
        scheme: Scheme,
        times: usize,
        fraction: f64,
        seed: u64,
    ) -> Result<Self> {
        let samples: usize = strata.iter().map(Vec::len).sum();
        ensure!(times >= 2, "times: is {times}, but at least 2 resamples are needed");
        ensure!(
            fraction > 0.0 && fraction < 1.0,
            "fraction: is {fraction}, but must lie between 0 and 1"
        );
        // What the classes are called must not decide who is drawn.
        strata.sort_unstable();
        if scheme == Scheme::Folds {
            ensure!(times <= samples, "times: {times} folds cannot be made of {samples} samples");
            let mut random = stream(seed, Purpose::Splitting, 0);
            strata.iter_mut().for_each(|stratum| stratum.shuffle(&mut random));
        }
        Ok(Self { strata, scheme, times, fraction, seed })
    }

    /// For folds, the one that leaves out each sample.
    pub fn parts(&self) -> Vec<usize> {
        let mut parts = vec![0; self.strata.iter().map(Vec::len).sum()];
        self.strata
            .iter()
            .flatten()
            .enumerate()
            .for_each(|(turn, &sample)| parts[sample] = turn % self.times);
        parts
    }

    /// The samples of one resample, in ascending order.
    pub fn training(&self, resample: usize) -> Vec<usize> {
        let mut random = stream(self.seed, Purpose::Splitting, resample as u64);
        let mut samples = Vec::new();
        match self.scheme {
            Scheme::Folds => {
                let parts = self.parts();
                samples.extend((0..parts.len()).filter(|&sample| parts[sample] != resample));
            }
            Scheme::Subsample => {
                for stratum in &self.strata {
                    // Two samples are the fewest that have a spread.
                    let size = ((self.fraction * stratum.len() as f64).round() as usize).max(2);
                    samples.extend(&*stratum.clone().partial_shuffle(&mut random, size).0);
                }
            }
            Scheme::Bootstrap => {
                for stratum in &self.strata {
                    samples.extend(
                        stratum.iter().map(|_| stratum[random.random_range(0..stratum.len())]),
                    );
                }
            }
        }
        samples.sort_unstable();
        samples
    }
}
