//! The truth behind two-class data: each gene's law, their correlation, and the two profiles.

use strum::{Display, EnumString, VariantArray};

use crate::Result;
use crate::base::runtime::error::ensure;

/// The part that a signature has in a profile.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Display, EnumString, VariantArray)]
#[strum(serialize_all = "snake_case")]
#[repr(i32)]
pub enum Role {
    /// It is not in the profile.
    Absent,
    /// It counts when it is active.
    Optional,
    /// The profile cannot hold without it.
    Mandatory,
}

/// A population of two classes, from which any number of samples can be drawn.
///
/// A sample has a latent normal score for each gene, with one law in both classes. The gene's curve
/// turns the score into a value. Then relevant genes are moved across their thresholds, where needed,
/// until the sample's own profile holds and the other does not.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ExpressionModel {
    /// The number of genes.
    pub genes: usize,
    /// How many samples of each class are drawn by default.
    pub samples: Vec<usize>,
    /// The classes' codes: 1 and 2, or those of the real data.
    pub classes: Vec<i32>,
    /// Each gene's values at equally spaced scores from `-reach` to `reach`, gene after gene.
    pub curves: Vec<f64>,
    /// The relevant genes' curves in the second class; empty if they are those of the first.
    pub second_curves: Vec<f64>,
    /// The largest score.
    pub reach: f64,
    /// The weights of the factors that the scores share, gene after gene; empty for none.
    pub loadings: Vec<f64>,
    /// The weight of each gene's own noise in its score.
    pub noise: Vec<f64>,
    /// A sample's scores are multiplied by one of these, taken at random.
    pub spreads: Vec<f64>,
    /// The genes in either profile, ascending.
    pub relevant: Vec<usize>,
    /// The signature of each.
    pub signature: Vec<usize>,
    /// 1 if it is modulated above its threshold, -1 if below.
    pub direction: Vec<i32>,
    /// Its threshold.
    pub threshold: Vec<f64>,
    /// For each signature, how many modulated genes make it active.
    pub least_modulated: Vec<usize>,
    /// Each signature's part in the first class's profile.
    pub first_profile: Vec<Role>,
    /// Each signature's part in the second class's profile.
    pub second_profile: Vec<Role>,
    /// For each profile, how many active signatures it needs.
    pub least_active: Vec<usize>,
    /// When a signature is made active, the chance that each gene it does not need is modulated too.
    pub excess: f64,
}

/// One gene's values at equally spaced scores.
#[derive(Clone, Copy)]
pub(crate) struct Curve<'a> {
    pub values: &'a [f64],
    pub reach: f64,
}

/// `clamp(0.0, most)` without its assertion and its branches. NaN stays NaN.
#[inline(always)]
fn within(value: f64, most: f64) -> f64 {
    let value = if value < 0.0 { 0.0 } else { value };
    if value > most { most } else { value }
}

#[inline(always)]
fn interpolate(values: &[f64], knot: usize, part: f64) -> f64 {
    // A score that is NaN gives any knot.
    let knot = knot.min(values.len() - 2);
    values[knot] + (values[knot + 1] - values[knot]) * part
}

impl Curve<'_> {
    /// The value at a score, by linear interpolation; flat beyond the reach.
    #[inline(always)]
    pub fn at(self, score: f64) -> f64 {
        let (knot, part) = Self::locate(score, self.values.len(), self.reach);
        interpolate(self.values, knot, part)
    }

    /// The same for curves that lie end to end, each at its own score. Overwrites the scores.
    #[inline(always)]
    pub fn each_at(curves: &[f64], knots: usize, reach: f64, scores: &mut [f64], out: &mut [f64]) {
        // Only the look-ups cannot use vectors, so they get a loop of their own.
        for (score, out) in scores.iter_mut().zip(out.iter_mut()) {
            let (knot, part) = Self::locate(*score, knots, reach);
            *score = f64::from_bits(knot as u64);
            *out = part;
        }
        for ((values, knot), out) in curves.chunks_exact(knots).zip(scores).zip(out) {
            *out = interpolate(values, knot.to_bits() as usize, *out);
        }
    }

    /// The knot below a score, and how far on towards the next one the score lies.
    #[inline(always)]
    fn locate(score: f64, knots: usize, reach: f64) -> (usize, f64) {
        let last = (knots - 1) as f64;
        let place = within((score + reach) * (0.5 * last / reach), last);
        // Adding 2^52 leaves the nearest integer in the low bits, without a checked conversion.
        let nearest = within(place - 0.5, last - 1.0) + (1_u64 << 52) as f64;
        (nearest.to_bits() as u32 as usize, place - (nearest - (1_u64 << 52) as f64))
    }

    /// The score of a knot.
    pub fn score(knot: f64, knots: usize, reach: f64) -> f64 {
        reach * (2.0 * knot / (knots - 1) as f64 - 1.0)
    }

    /// The score at which the curve passes a value.
    pub fn crossing(self, value: f64) -> f64 {
        let knots = self.values.len();
        let above = self.values.partition_point(|&knot| knot <= value).clamp(1, knots - 1);
        let low = self.values[above - 1];
        let high = self.values[above];
        let part = if high > low { (value - low) / (high - low) } else { f64::from(value >= low) };
        Self::score(above as f64 - 1.0 + part.clamp(0.0, 1.0), knots, self.reach)
    }
}

impl ExpressionModel {
    pub(super) fn knots(&self) -> usize {
        self.curves.len() / self.genes
    }

    /// The curve, in a class, of the relevant gene at this position.
    pub(super) fn relevant_curve(&self, position: usize, class: usize) -> Curve<'_> {
        let (curves, index) = match class == 1 && !self.second_curves.is_empty() {
            true => (&self.second_curves, position),
            false => (&self.curves, self.relevant[position]),
        };
        Curve { values: &curves[index * self.knots()..][..self.knots()], reach: self.reach }
    }

    /// Models come back from callers, who may have stored or edited them. The large parts are
    /// checked as they are used.
    pub(crate) fn validate(&self) -> Result<()> {
        let genes = self.genes;
        let relevant = self.relevant.len();
        let signatures = self.least_modulated.len();
        ensure!(
            genes > 0
                && self.noise.len() == genes
                && self.curves.len().is_multiple_of(genes)
                && self.knots() >= 2
                && [0, relevant.saturating_mul(self.knots())].contains(&self.second_curves.len())
                && self.loadings.len().is_multiple_of(genes)
                && !self.spreads.is_empty()
                && [self.signature.len(), self.direction.len(), self.threshold.len()]
                    == [relevant; 3]
                && [self.first_profile.len(), self.second_profile.len()] == [signatures; 2]
                && [self.samples.len(), self.classes.len(), self.least_active.len()] == [2; 3],
            "model: its parts do not fit together"
        );
        ensure!(
            self.relevant.is_sorted_by(|a, b| a < b)
                && self.relevant.last().is_some_and(|&gene| gene < genes)
                && self.signature.iter().all(|&signature| signature < signatures),
            "model: needs ascending relevant genes, each in one of its signatures"
        );
        ensure!(
            self.threshold.iter().all(|value| value.abs() < f64::MAX)
                && self.direction.iter().all(|direction| [1, -1].contains(direction))
                && (1e-3..1e3).contains(&self.reach),
            "model: needs finite thresholds, directions of 1 or -1, and a positive reach"
        );
        let excess = self.excess;
        ensure!((0.0..=1.0).contains(&excess), "excess: is {excess}, but must be 0 to 1");
        Ok(())
    }
}
