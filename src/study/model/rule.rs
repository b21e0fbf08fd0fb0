//! A trained rule, and what it says of z-scores.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};

use super::scale::TrainingScale;
use crate::base::numeric::simd::or_zero;
use crate::base::numeric::softmax::softmax;
use crate::base::runtime::error::ensure;
use crate::classify::{Classifier, rule_scores};
use crate::study::provenance::Provenance;
use crate::{Context, CountReference, Matrix, Result, Values};

/// What a model was made from.
#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    Display,
    EnumString,
    VariantArray,
    Serialize,
    Deserialize,
)]
#[strum(serialize_all = "snake_case")]
#[serde(rename_all = "snake_case")]
#[repr(i32)]
pub enum ModelKind {
    /// A signature.
    #[default]
    Signature,
    /// A classifier on all genes, which is always applied on the scale of training.
    Classifier,
    /// The means of subtypes.
    Subtypes,
}

/// What turns scores into probabilities. It is fitted to held-out samples, and empty if there were none.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Probabilities {
    /// The log odds, or the log hazard ratio, per unit of the score.
    pub slope: f64,
    /// For classes, their shares in training.
    pub shares: Vec<f64>,
    /// For survival, the last time that can be predicted.
    pub horizon: f64,
    /// The cumulative hazard of a score of 0, at evenly spaced times from 0 to the horizon.
    pub hazard: Vec<f64>,
}

/// A rule that predicts from a few genes. It applies to their z-scores, where a missing one counts as 0.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SignatureModel {
    /// The signature's rows in the matrix of training.
    pub genes: Vec<usize>,
    /// The number of genes of that matrix.
    pub n_genes: usize,
    /// Each gene's mean in training.
    pub center: Vec<f64>,
    /// Its standard deviation.
    pub spread: Vec<f64>,
    /// Each gene's weight in the score; with over two classes, class after class. Empty with a classifier.
    pub risk_weights: Vec<f64>,
    /// The classifier of an ensemble for classes; else empty.
    pub classifier: Classifier,
    /// If it was trained on counts, what new counts are normalised against.
    pub reference: CountReference,
    /// What the model was made from.
    pub kind: ModelKind,
    /// The genes' names, if the matrix of training had any.
    pub names: Vec<String>,
    /// The classes' codes, ascending; empty for survival or a trend.
    pub classes: Vec<i32>,
    /// Their names, if they had any.
    pub class_names: Vec<String>,
    /// For classes, what is added to each weighted sum.
    pub intercepts: Vec<f64>,
    /// What turns scores into probabilities.
    pub probabilities: Probabilities,
    /// What tells whether new samples are on the scale of training.
    pub scale: TrainingScale,
    /// What recognises the patients of training.
    pub trained_on: Provenance,
    /// If subtypes were found on the logarithms of unlogged values, what was added first; else 0.
    pub log_offset: f64,
}

/// What a rule says of some samples.
pub(crate) struct Decisions {
    /// Each sample's class; without classes, 2 if its score is above 0, else 1.
    pub labels: Vec<i32>,
    /// Each sample's scores, as a prediction has them.
    pub scores: Vec<Vec<f64>>,
    /// Each sample's evidence for each class; without classes, its one score.
    pub merits: Vec<Vec<f64>>,
}

impl SignatureModel {
    /// The classes' codes, wherever the model holds them; empty for survival or a trend.
    pub fn class_codes(&self) -> &[i32] {
        if self.classes.is_empty() { &self.classifier.classes } else { &self.classes }
    }

    /// The last time at which survival can be predicted; 0 if there is none.
    pub fn horizon(&self) -> f64 {
        self.probabilities.horizon
    }

    /// Each class's probability. Subtypes were found without regard to their sizes, and so are assigned.
    pub(crate) fn class_probabilities(&self, merits: &[f64]) -> Vec<f64> {
        match self.kind {
            ModelKind::Subtypes => {
                softmax(merits.iter().map(|merit| self.probabilities.slope * merit))
            }
            _ => self.probabilities.of_classes(merits),
        }
    }

    /// Refuses a model that no training gives.
    pub(crate) fn check(&self) -> Result<()> {
        let Self { reference, probabilities, classifier, .. } = self;
        let genes = self.genes.len();
        let classes = self.class_codes().len();
        let rules = if classes > 2 { classes } else { 1 };
        let none_or = |len: usize, expected: usize| len == 0 || len == expected;
        let has_one_rule = match self.risk_weights.len() {
            0 => classifier.center.len() == genes && classifier.classes == self.class_codes(),
            weights => {
                weights == rules.saturating_mul(genes)
                    && classifier.center.is_empty()
                    && self.intercepts.len() == rules * classes.min(1)
                    && self.kind != ModelKind::Classifier
            }
        };
        ensure!(
            genes > 0
                && has_one_rule
                && classes != 1
                && self.class_codes().is_sorted_by(|a, b| a < b)
                && [self.center.len(), self.spread.len()] == [genes; 2]
                && none_or(self.names.len(), genes)
                && none_or(self.class_names.len(), classes)
                && none_or(probabilities.shares.len(), classes)
                && (probabilities.horizon > 0.0) == (probabilities.hazard.len() > 1)
                && probabilities.hazard.is_sorted()
                && none_or(self.scale.profiles.len(), genes.saturating_mul(classes.max(1)))
                && reference.level.len() == reference.genes.len()
                && none_or(reference.names.len(), reference.genes.len())
                && self.genes.iter().chain(&reference.genes).all(|&gene| gene < self.n_genes),
            "model: its parts do not fit together"
        );
        let signed = [&self.center, &self.risk_weights, &self.intercepts, &reference.level];
        let numbers =
            [probabilities.slope, probabilities.horizon, self.scale.farthest, self.log_offset];
        let sizes = [&self.spread[..], &probabilities.shares, &probabilities.hazard, &numbers];
        ensure!(
            signed.into_iter().flatten().chain(&self.scale.profiles).all(|value| value.is_finite())
                && self.scale.least_coherence.is_finite()
                && sizes.into_iter().flatten().all(|size| (0.0..f64::INFINITY).contains(size))
                && probabilities.shares.iter().all(|&share| share > 0.0 && share < 1.0),
            "model: is damaged, for it holds a number that is missing, infinite or out of range"
        );
        if self.risk_weights.is_empty() { classifier.check() } else { Ok(()) }
    }

    /// Turns values, gene after gene, into z-scores by the training samples' moments. Gaps stay.
    pub(crate) fn standardize(&self, values: &mut [f64], samples: usize) {
        for ((gene, center), &spread) in
            values.chunks_exact_mut(samples).zip(&self.center).zip(&self.spread)
        {
            let scale = if spread > 0.0 { spread.recip() } else { 0.0 };
            gene.iter_mut().for_each(|value| *value = (*value - center) * scale);
        }
    }

    /// Applies the rule to z-scores without gaps. `absent` has the genes that no sample has.
    pub(crate) fn decide(&self, ctx: &Context, z: &[f64], absent: &[usize]) -> Result<Decisions> {
        let genes = self.genes.len();
        let samples = z.len() / genes;
        if self.risk_weights.is_empty() {
            let z = Matrix::row_major(z, genes, samples)?.with_values(Values::AsIs);
            let classifier = self.classifier.lacking(absent);
            return Ok(Decisions::of_classifier(&classifier, rule_scores(ctx, &classifier, z)?));
        }
        let rules = self.risk_weights.len() / genes;
        let mut sums: Vec<f64> = ctx.zeros(rules.saturating_mul(samples), "the scores")?;
        let by_rule = sums.chunks_exact_mut(samples).zip(self.risk_weights.chunks_exact(genes));
        for (rule, (sums, weights)) in by_rule.enumerate() {
            // Without some genes the sums shrink, and a whole intercept would pull all into one class.
            let lost: f64 = absent.iter().map(|&gene| weights[gene].abs()).sum();
            let kept = 1.0 - or_zero(lost / weights.iter().map(|weight| weight.abs()).sum::<f64>());
            sums.fill(self.intercepts.get(rule).map_or(0.0, |intercept| intercept * kept));
            for (gene, weight) in z.chunks_exact(samples).zip(weights) {
                sums.iter_mut().zip(gene).for_each(|(sum, z)| *sum += weight * z);
            }
        }
        let scores = (0..samples).map(|at| sums[at..].iter().step_by(samples).copied().collect());
        Ok(Decisions::of_scores(&self.classes, ctx.collect(scores, "the scores")?))
    }
}

impl Decisions {
    /// From a score for each class, or one score for two classes or none.
    pub fn of_scores(classes: &[i32], scores: Vec<Vec<f64>>) -> Self {
        let merits: Vec<Vec<f64>> = match classes.len() {
            2 => scores.iter().map(|own| vec![0.0, own[0]]).collect(),
            _ => scores.clone(),
        };
        let label = |own: &Vec<f64>| match classes {
            [] => 1 + i32::from(own[0] > 0.0),
            _ => classes[(0..own.len()).fold(0, |a, b| if own[b] > own[a] { b } else { a })],
        };
        Self { labels: merits.iter().map(label).collect(), scores, merits }
    }

    pub(super) fn of_classifier(classifier: &Classifier, rules: Vec<Vec<f64>>) -> Self {
        Self {
            labels: rules.iter().map(|own| classifier.label(own)).collect(),
            merits: rules.iter().map(|own| classifier.merits(own)).collect(),
            scores: match rules[0].len() {
                2 => rules.iter().map(|own| vec![own[1] - own[0]]).collect(),
                _ => rules,
            },
        }
    }
}

impl Probabilities {
    /// Each class's probability in a cohort with the mix of training.
    pub(crate) fn of_classes(&self, merits: &[f64]) -> Vec<f64> {
        softmax(
            merits.iter().zip(&self.shares).map(|(merit, share)| self.slope * merit + share.ln()),
        )
    }

    /// The chance to outlive a time up to the horizon.
    pub(super) fn survival(&self, score: f64, time: f64) -> f64 {
        let last = self.hazard.len() - 1;
        let place = time / self.horizon * last as f64;
        let before = (place as usize).min(last - 1);
        let rise = self.hazard[before + 1] - self.hazard[before];
        let hazard = self.hazard[before] + rise * (place - before as f64);
        (-(hazard.ln() + self.slope * score).exp()).exp()
    }
}
