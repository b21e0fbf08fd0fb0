//! Telling a shift between platforms from a batch with another mix of patients.
//!
//! A batch of one class, or of high risk, has its genes' means displaced along a profile that is known
//! from training. What is left of the means beyond the profiles is chance, or else a shift.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};

use crate::base::numeric::ranks::median;
use crate::base::numeric::simd::{dot, or_zero, sum_by};
use crate::base::numeric::standardize::{count_present, project_out, rescale, z_scores};
use crate::base::runtime::error::ensure;
use crate::{Context, Result};

/// Fewer samples than this do not tell their own scale.
pub(super) const LEAST_COHORT: usize = 10;
/// The median of the square of a standard normal value.
const MEDIAN_SQUARE: f64 = 0.455;
/// A mean squared shift, in training variances, that hardly moves a score.
const HARMLESS: f64 = 0.1;

/// Whose means and standard deviations turn a new cohort's values into z-scores.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Display, EnumString, VariantArray)]
#[strum(serialize_all = "snake_case")]
#[repr(i32)]
pub enum Scale {
    /// Its own. That removes a shift between platforms, but needs a like mix of samples.
    Cohort,
    /// Those of training. That suits any samples from the same platform.
    Training,
    /// Those of training, unless the values are shifted; then its own, or an error if they cannot serve.
    #[default]
    Auto,
}

/// What the training samples were like, in z-scores of the model's genes.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TrainingScale {
    /// Their number; 0 if it is not known.
    pub samples: usize,
    /// Each class's means, class after class; without classes, each gene's correlation with the score.
    pub profiles: Vec<f64>,
    /// The largest squared shift that one of them seems to have.
    pub farthest: f64,
    /// The genes' mean correlation below which a cohort is taken to hold one class; 0 if it cannot tell.
    pub least_coherence: f64,
}

impl TrainingScale {
    /// `groups` has each class's positions, and `is_sharp` says whether held-out samples fell into them.
    pub(crate) fn new(
        ctx: &Context,
        z: &[f64],
        groups: &[Vec<usize>],
        scores: &[f64],
        is_sharp: bool,
    ) -> Result<Self> {
        let samples = scores.len();
        let genes = || z.chunks_exact(samples);
        let mean_of = |gene: &[f64], own: &[usize]| {
            own.iter().map(|&at| gene[at]).sum::<f64>() / own.len() as f64
        };
        let mut profiles: Vec<f64> =
            groups.iter().flat_map(|own| genes().map(|gene| mean_of(gene, own))).collect();
        if groups.is_empty() {
            let length = (dot(scores, scores) * (samples - 1) as f64).sqrt();
            profiles.extend(genes().map(|gene| or_zero(dot(gene, scores) / length)));
        }
        let lines: Vec<Vec<f64>> = profiles.chunks(z.len() / samples).map(Vec::from).collect();
        let axes = Axes::new(lines.clone());
        let shifts = ctx.map(8 * z.len(), samples, |_, at| {
            Ok(typical_square(axes.beyond(genes().map(|gene| gene[at]).collect())))
        })?;
        let farthest = shifts.into_iter().fold(0.0, f64::max);

        let mut within = ctx.collect(z.iter().copied(), "the signature's genes")?;
        for (own, profile) in groups.iter().zip(&lines) {
            for (gene, mean) in within.chunks_exact_mut(samples).zip(profile) {
                own.iter().for_each(|&at| gene[at] -= mean);
            }
        }
        ctx.poll(0.0)?;
        z_scores(&mut within, samples);
        let [alike, mixed] = [&within, z].map(|z| coherence(z, samples, &lines));
        let can_tell = is_sharp && !groups.is_empty() && mixed > 2.0 * alike.max(0.0);
        let least_coherence = if can_tell { alike.max(0.0) * 0.75 + mixed * 0.25 } else { 0.0 };
        Ok(Self { samples, profiles, farthest, least_coherence })
    }
}

/// A new cohort beside the training samples, in the genes that vary there and are present here.
pub(super) struct Comparison<'a> {
    training: &'a TrainingScale,
    samples: usize,
    used: Vec<usize>,
    means: Vec<f64>,
    profiles: Vec<Vec<f64>>,
    /// The typical square of the means beyond the profiles.
    shift: f64,
    /// The typical variance; NaN in a small cohort.
    variance: f64,
}

impl<'a> Comparison<'a> {
    /// `z` is on the scale of training, with its gaps. `profiles` has those of training, or stand-ins.
    pub fn new(training: &'a TrainingScale, profiles: &[f64], spread: &[f64], z: &[f64]) -> Self {
        let samples = z.len() / spread.len();
        let gene = |at: usize| &z[at * samples..][..samples];
        let used: Vec<usize> = (0..spread.len())
            .filter(|&at| spread[at] > 0.0 && count_present(gene(at)) > 0)
            .collect();
        let average = |at: usize, term: &dyn Fn(f64) -> f64| {
            sum_by(gene(at), |z| or_zero(term(z))) / count_present(gene(at)) as f64
        };
        let means: Vec<f64> = used.iter().map(|&at| average(at, &|z| z)).collect();
        let variances =
            used.iter().zip(&means).map(|(&at, mean)| average(at, &|z| (z - mean).powi(2)));
        let mut variances: Vec<f64> = variances.collect();
        let pick = |profile: &[f64]| used.iter().map(|&at| profile[at]).collect();
        let profiles: Vec<Vec<f64>> = profiles.chunks_exact(spread.len()).map(pick).collect();
        let beyond = typical_square(Axes::new(profiles.clone()).beyond(means.clone()));
        // No mix of patients lies many deviations away, whatever the direction.
        let overall = typical_square(means.clone()) * MEDIAN_SQUARE;
        let largest = profiles.iter().map(|own| typical_square(own.clone())).fold(1.0, f64::max);
        let is_large = samples >= LEAST_COHORT && !used.is_empty();
        Self {
            training,
            samples,
            shift: if overall > 16.0 * largest { overall } else { beyond },
            variance: if is_large { median(&mut variances) } else { f64::NAN },
            used,
            means,
            profiles,
        }
    }

    /// Whether the values lie further from those of training than `slack` and chance explain.
    fn is_shifted(&self, slack: f64) -> bool {
        let known = if self.training.samples > 0 { self.training.samples as f64 } else { 50.0 };
        let chance = (self.samples as f64).recip() + known.recip();
        let factor = if self.samples < LEAST_COHORT { 2.0 * self.training.farthest } else { 0.0 };
        self.shift > factor.max(4.0) * chance + slack || self.variance > 6.0 || self.variance < 0.01
    }

    /// The scale that suits the cohort. `own` has its z-scores by its own moments.
    pub fn choose(
        &self,
        ctx: &Context,
        center: &[f64],
        spread: &[f64],
        own: &[f64],
    ) -> Result<Scale> {
        if !self.is_shifted(HARMLESS) {
            return Ok(Scale::Training);
        }
        let lines = self.used.iter().flat_map(|at| &own[at * self.samples..][..self.samples]);
        let mut own: Vec<f64> = ctx.reserve(own.len(), "the signature's genes")?;
        own.extend(lines);
        let doubt = if self.samples < LEAST_COHORT {
            "it has too few samples"
        } else if self.leans_to_one_class(center, spread, &own) {
            "its samples seem to be mostly of one class"
        } else {
            return Ok(Scale::Cohort);
        };
        ensure!(
            !self.is_shifted(3.0 * HARMLESS),
            UnclearValues,
            "x: is not on the scale of training, for its genes are shifted by about {:.1} standard \
             deviations, and as {doubt}, that shift cannot be told from biology; predict them within a \
             mixed cohort of their platform, or set scale to \"training\" or \"cohort\"",
            self.shift.sqrt()
        );
        Ok(Scale::Training)
    }

    /// The means tell, unless the shift drowns them; else the genes' correlation, which a mix raises.
    fn leans_to_one_class(&self, center: &[f64], spread: &[f64], own: &[f64]) -> bool {
        if self.training.profiles.is_empty() || self.profiles.len() < 2 {
            return false;
        }
        // One offset and one factor for all genes displace the means along these two.
        let line = |value: &dyn Fn(usize) -> f64| self.used.iter().map(|&at| value(at)).collect();
        let common =
            Axes::new(vec![line(&|at| spread[at].recip()), line(&|at| center[at] / spread[at])]);
        let means = common.beyond(self.means.clone());
        let mut is_mixed = true;
        for profile in &self.profiles {
            let profile = common.beyond(profile.clone());
            // 0 for the mix of training, and 1 for this class alone.
            let lean = dot(&means, &profile) / dot(&profile, &profile);
            let left = dot(&means, &means) / dot(&profile, &profile) - lean * lean;
            let error = (left.max(0.0) / self.used.len().saturating_sub(3) as f64).sqrt();
            if lean > 0.6 && lean > 2.5 * error {
                return true;
            }
            is_mixed &= lean + 2.5 * error < 0.6 && error > 1e-3;
        }
        let least = self.training.least_coherence;
        !is_mixed && least > 0.0 && coherence(own, self.samples, &self.profiles) < least
    }
}

/// Puts a cohort's own z-scores where those of training would lie, if it had these shares of the classes.
pub(super) fn remixed(
    ctx: &Context,
    own: &[f64],
    profiles: &[f64],
    trained: &[f64],
    shares: &[f64],
) -> Result<Vec<f64>> {
    let genes = profiles.len() / shares.len();
    let lines = own.chunks_exact(own.len() / genes).enumerate();
    let remix = |(gene, line): (usize, &[f64])| {
        let means: Vec<f64> = profiles[gene..].iter().step_by(genes).copied().collect();
        let squares: Vec<f64> = means.iter().map(|mean| mean * mean).collect();
        let mean = dot(&means, shares);
        let variance = 1.0 - dot(&squares, trained) + dot(&squares, shares) - mean * mean;
        let is_absent = line.iter().all(|&z| z == 0.0);
        let (mean, spread) = if is_absent { (0.0, 0.0) } else { (mean, variance.max(0.0).sqrt()) };
        line.iter().map(|z| mean + spread * z).collect::<Vec<_>>()
    };
    let mut z = ctx.reserve(own.len(), "the signature's genes")?;
    z.extend(lines.flat_map(remix));
    Ok(z)
}

/// Orthonormal directions among the genes.
struct Axes(Vec<Vec<f64>>);

impl Axes {
    fn new(directions: Vec<Vec<f64>>) -> Self {
        let mut axes = Self(Vec::new());
        for direction in directions {
            let squares = dot(&direction, &direction);
            let mut new = axes.beyond(direction);
            if dot(&new, &new) > 1e-12 * squares && rescale(&mut new, 1.0) {
                axes.0.push(new);
            }
        }
        axes
    }

    /// What is left of some values beyond these directions.
    fn beyond(&self, mut values: Vec<f64>) -> Vec<f64> {
        project_out(&self.0, &mut values);
        values
    }
}

/// The mean square of normal values, judged by the median so that a few wild genes do not count.
fn typical_square(mut values: Vec<f64>) -> f64 {
    values.iter_mut().for_each(|value| *value *= *value);
    if values.is_empty() { 0.0 } else { median(&mut values) / MEDIAN_SQUARE }
}

/// The mean correlation of two genes, signed and weighted by the product of their profiles.
fn coherence(z: &[f64], samples: usize, profiles: &[Vec<f64>]) -> f64 {
    let (mut products, mut weights) = (0.0, 0.0);
    for profile in profiles {
        let mut sums = vec![0.0; samples];
        let (mut total, mut squares) = (0.0, 0.0);
        for (gene, weight) in z.chunks_exact(samples).zip(profile) {
            if gene.iter().any(|&z| z != 0.0) {
                sums.iter_mut().zip(gene).for_each(|(sum, z)| *sum += weight * z);
                total += weight.abs();
                squares += weight * weight;
            }
        }
        products += dot(&sums, &sums) / (samples - 1) as f64 - squares;
        weights += total * total - squares;
    }
    if weights > 0.0 { products / weights } else { 0.0 }
}
