//! The settings and the results of an assessment.

use strum::{Display, EnumString, VariantArray};

use crate::measure::{Interval, Ordered};
use crate::study::model::Scale;
use crate::survival::{ChiSquare, KaplanMeier, Logrank};
use crate::{Context, Dropped, Result, Values};

/// Settings of [`assess_signature`](super::assess_signature).
#[derive(Debug, Clone)]
pub struct AssessOptions {
    /// How genes are standardised, as in a prediction.
    pub scale: Scale,
    /// For survival, the times at which it is judged. Default: the quartiles of the times of those
    /// events that lie within both cohorts' follow-up.
    pub times: Vec<f64>,
    /// The groups of a calibration. Default: 0, which means one per 40 samples, from 2 to 10.
    pub groups: usize,
    /// The confidence level. Default: 0.95.
    pub conf_level: f64,
}

impl Default for AssessOptions {
    fn default() -> Self {
        Self { scale: Scale::default(), times: Vec::new(), groups: 0, conf_level: 0.95 }
    }
}

/// A measure of a prediction.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Display, EnumString, VariantArray)]
#[strum(serialize_all = "snake_case")]
#[repr(i32)]
pub enum PredictionMeasure {
    /// Harrell's share of pairs that the score puts in the right order.
    Concordance,
    /// The area under the ROC curve; for over two classes, the mean of each against the rest.
    Auc,
    /// The mean squared error of the probabilities; for classes, half its sum over them.
    Brier,
    /// The mean of the classes' recalls.
    BalancedAccuracy,
}

/// A row for each measure and time.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Metrics {
    /// The measure.
    pub measure: Vec<PredictionMeasure>,
    /// Its time; NaN if it has none.
    pub time: Vec<f64>,
    /// Its value; NaN if there is no pair to compare.
    pub estimate: Vec<f64>,
    /// The lower confidence limit.
    pub lower: Vec<f64>,
    /// The upper confidence limit.
    pub upper: Vec<f64>,
}

/// A row for each of the signature's classes that the cohort has.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Recall {
    /// The signature's code of the class.
    pub label: Vec<i32>,
    /// Its samples.
    pub n: Vec<usize>,
    /// The share of them that are predicted to be in it.
    pub estimate: Vec<f64>,
    /// Wilson's lower limit.
    pub lower: Vec<f64>,
    /// Wilson's upper limit.
    pub upper: Vec<f64>,
}

/// A row for each group of like predictions, by time or by class. Of two classes, only the second has rows.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Calibration {
    /// The time; NaN for classes.
    pub time: Vec<f64>,
    /// The signature's code of the class; missing for survival.
    pub label: Vec<i32>,
    /// The group's samples.
    pub n: Vec<usize>,
    /// Their mean predicted chance of the class, or of the event by that time.
    pub predicted: Vec<f64>,
    /// Their share in the class, or Kaplan-Meier's share with the event; NaN beyond their follow-up.
    pub observed: Vec<f64>,
    /// Its lower confidence limit.
    pub lower: Vec<f64>,
    /// Its upper confidence limit.
    pub upper: Vec<f64>,
}

/// The points of ROC curves, by time or by class. Of two classes, only the second has a curve.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Roc {
    /// The time; NaN for classes.
    pub time: Vec<f64>,
    /// The signature's code of the class; missing for survival.
    pub label: Vec<i32>,
    /// The least score that counts as positive; for over two classes, the least probability.
    pub threshold: Vec<f64>,
    /// The share of controls that reach it.
    pub false_positive: Vec<f64>,
    /// The share of cases that do.
    pub true_positive: Vec<f64>,
}

/// How a signature does on a cohort. Tables that do not apply to its outcome are empty.
#[derive(Debug, Clone, PartialEq)]
pub struct Assessment {
    /// The measures.
    pub metrics: Metrics,
    /// Each class's recall.
    pub recall: Recall,
    /// Predicted against observed chances.
    pub calibration: Calibration,
    /// The ROC curves.
    pub roc: Roc,
    /// The likelihood ratio test of what the score adds to the covariates, or to nothing.
    pub added: ChiSquare,
    /// For survival, the curves of the groups of low (1) and high (2) risk; else absent.
    pub curves: Option<KaplanMeier>,
    /// Their log-rank test, if both groups occur; else absent.
    pub test: Option<Logrank>,
    /// The samples used.
    pub n: usize,
    /// The samples and outcomes that had no complete partner.
    pub dropped: Dropped,
    /// The positions, in the signature, of the genes that the cohort has no value for.
    pub absent: Vec<usize>,
    /// The scale that the prediction used.
    pub scale: Scale,
    /// Whether the matrix was taken as counts, or as it is.
    pub values: Values,
}

/// The time and the class that rows belong to.
pub(super) type Target = (f64, i32);

/// The tables while they are filled.
#[derive(Default)]
pub(super) struct Tables {
    pub metrics: Metrics,
    pub recall: Recall,
    pub calibration: Calibration,
    pub roc: Roc,
}

impl Metrics {
    pub(super) fn push(&mut self, measure: PredictionMeasure, time: f64, found: Interval) {
        self.measure.push(measure);
        self.time.push(time);
        self.estimate.push(found.estimate);
        self.lower.push(found.lower);
        self.upper.push(found.upper);
    }
}

impl Recall {
    pub(super) fn push(&mut self, label: i32, n: usize, found: Interval) {
        self.label.push(label);
        self.n.push(n);
        self.estimate.push(found.estimate);
        self.lower.push(found.lower);
        self.upper.push(found.upper);
    }
}

impl Calibration {
    /// Groups the samples by their chances. `observe` takes each sample's group, from 0, and the
    /// groups' sizes, and returns what happened in each.
    pub(super) fn add(
        &mut self,
        ctx: &Context,
        (time, label): Target,
        chances: &[f64],
        groups: usize,
        observe: impl FnOnce(&[i32], &[usize]) -> Result<Vec<Interval>>,
    ) -> Result<()> {
        let len = chances.len();
        let count = if groups == 0 { (len / 40).clamp(2, 10) } else { groups };
        let group = Ordered::new(ctx, chances.iter().copied())?.groups(ctx, len, count)?;
        let count = group.iter().max().map_or(0, |&last| last as usize + 1);
        ctx.admit::<[f64; 7]>(self.n.len() + count, "the calibration")?;
        let (mut sizes, mut sums) = (vec![0; count], vec![0.0; count]);
        for (&group, chance) in group.iter().zip(chances) {
            sizes[group as usize] += 1;
            sums[group as usize] += chance;
        }
        for ((found, &n), sum) in observe(&group, &sizes)?.iter().zip(&sizes).zip(sums) {
            self.time.push(time);
            self.label.push(label);
            self.n.push(n);
            self.predicted.push(sum / n as f64);
            self.observed.push(found.estimate);
            self.lower.push(found.lower);
            self.upper.push(found.upper);
        }
        Ok(())
    }
}

impl Roc {
    pub(super) fn add(
        &mut self,
        ctx: &Context,
        (time, label): Target,
        points: &[(f64, [f64; 2])],
    ) -> Result<()> {
        ctx.admit::<[f64; 5]>(self.time.len() + points.len(), "the ROC curves")?;
        self.time.extend(points.iter().map(|_| time));
        self.label.extend(points.iter().map(|_| label));
        self.threshold.extend(points.iter().map(|point| point.0));
        self.false_positive.extend(points.iter().map(|point| point.1[0]));
        self.true_positive.extend(points.iter().map(|point| point.1[1]));
        Ok(())
    }
}

/// One of the `width` values that a prediction has for each sample, in these samples.
pub(super) fn column(
    ctx: &Context,
    values: &[f64],
    [at, width]: [usize; 2],
    samples: &[usize],
) -> Result<Vec<f64>> {
    ctx.collect(samples.iter().map(|sample| values[sample * width + at]), "the predictions")
}
