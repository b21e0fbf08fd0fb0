//! Training a classifier, and applying it.

use ndarray::{Array2, ArrayView1, ArrayView2, ShapeBuilder};
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};

use super::svm::Machines;
use super::training::Training;
use crate::base::counts::{Expression, judged, scales_against, takes_counts};
use crate::base::data::samples::{Classes, pick};
use crate::base::numeric::simd::{dot, or_zero, sum_by};
use crate::base::resample::hash::Hash;
use crate::base::runtime::context::begin;
use crate::base::runtime::error::ensure;
use crate::{Context, Labels, Matrix, Result};

/// Samples that are scored by one matrix product.
const BLOCK: usize = 24;
const SVM_TOLERANCE: f64 = 1e-9;
/// A class's variance counts as at least this share of the gene's, so that a gene which happens to
/// be constant in one class does not decide alone.
const LEAST_VARIANCE: f64 = 1e-3;

/// A kind of classifier.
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
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[repr(i32)]
pub enum ClassifierMethod {
    /// A linear support vector machine for each two classes; they vote.
    #[default]
    Svm,
    /// Gaussian naive Bayes, with the classes' shares as priors.
    NaiveBayes,
    /// The class with the nearest mean.
    Centroid,
}

/// Settings of [`train_classifier`].
#[derive(Debug, Clone)]
pub struct ClassifierOptions {
    /// The classifier. Default: SVM.
    pub method: ClassifierMethod,
    /// Whether genes are scaled to standard deviation 1. Default: yes.
    pub standardize: bool,
    /// The SVM's penalty on margin violations. Default: 1.
    pub cost: f64,
}

impl Default for ClassifierOptions {
    fn default() -> Self {
        Self { method: ClassifierMethod::default(), standardize: true, cost: 1.0 }
    }
}

/// A trained classifier. It scores z = (value - center) / spread by one rule per class or, for an
/// SVM, per pair of classes (0,1), (0,2), …, (1,2), …, where a positive score votes for the second.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Classifier {
    /// The kind of classifier.
    pub method: ClassifierMethod,
    /// A hash of the genes' names in their order; 0 if they had none.
    pub gene_order: i32,
    /// The classes' codes, ascending.
    pub classes: Vec<i32>,
    /// Each gene's mean in training.
    pub center: Vec<f64>,
    /// Each gene's divisor; 0 for a constant gene, which is ignored.
    pub spread: Vec<f64>,
    /// The weights of z, rule after rule.
    pub weights: Vec<f64>,
    /// The weights of z², rule after rule; empty except for naive Bayes.
    pub square_weights: Vec<f64>,
    /// Each rule's intercept.
    pub intercepts: Vec<f64>,
    /// The columns that had no class, and so took no part.
    pub unused: Vec<usize>,
}

/// Trains a classifier on all genes, or on the logarithms of counts with enough reads. Missing values are an error.
///
/// An SVM holds a matrix of samples × samples; the others take time linear in the size of `x`.
pub fn train_classifier(
    ctx: &Context,
    x: Matrix,
    y: Labels,
    options: &ClassifierOptions,
) -> Result<Classifier> {
    begin!(ctx);
    let (Classes { codes, columns: classes }, dropped) = Classes::matched(ctx, &x, y)?;
    let smallest = classes.iter().map(Vec::len).min().unwrap_or(1);
    let expression =
        Expression::among(ctx, judged(ctx, x)?, &classes.concat(), || Ok(smallest as f64))?;
    let x = expression.for_models();
    let data = Training::new(ctx, &x, &classes, options.standardize)?;
    let method = options.method;
    let genes = x.rows();

    let gene_order = gene_order(expression.source());
    let mut model = Classifier {
        method,
        gene_order,
        classes: codes,
        unused: dropped.samples,
        ..Default::default()
    };
    if method == ClassifierMethod::Svm {
        let mut machines = Machines::new(ctx, &data, options.cost)?;
        machines.solve(ctx, SVM_TOLERANCE)?;
        model.weights = ctx.zeros(machines.0.len().saturating_mul(genes), "the classifier")?;
        let rules = machines.0.iter().zip(model.weights.chunks_exact_mut(genes));
        ctx.for_each(x.len() * classes.len(), rules, |_, (machine, weights)| {
            for (gene, weight) in weights.iter_mut().enumerate() {
                *weight = machine.weight(data.gene(gene));
            }
            Ok(())
        })?;
        model.intercepts = machines.0.iter().map(|machine| machine.intercept()).collect();
    } else {
        model.weights = ctx.reserve(classes.len().saturating_mul(genes), "the classifier")?;
        model.fit_gaussians(&data);
    }
    // A gene with too few reads is ignored as a constant one is.
    let expand = |values: Vec<f64>, absent| -> Result<Vec<f64>> {
        if genes == expression.source().rows() {
            return Ok(values);
        }
        let rules = values.chunks(genes).map(|rule| expression.expand(ctx, rule.to_vec(), absent));
        Ok(rules.collect::<Result<Vec<_>>>()?.concat())
    };
    Ok(Classifier {
        center: expand(data.center, 0.0)?,
        spread: expand(data.spread, 0.0)?,
        weights: expand(model.weights, 0.0)?,
        square_weights: expand(model.square_weights, -0.5)?,
        ..model
    })
}

fn gene_order(x: &Matrix) -> i32 {
    let hashes = x.row_names().iter().map(|name| Hash::of(name).finish().into());
    if x.row_names().is_empty() { 0 } else { Hash::of_numbers(hashes).finish() }
}

fn rules(method: ClassifierMethod, classes: usize) -> usize {
    if method == ClassifierMethod::Svm {
        classes.saturating_mul(classes.saturating_sub(1)) / 2
    } else {
        classes
    }
}

/// Up to a constant.
fn log_density_at_zero(mean: f64, variance: f64) -> f64 {
    -(mean * mean / variance + variance.ln()) / 2.0
}

impl Classifier {
    /// Each class's log density. The nearest centroid is the case of unit variances and equal priors.
    fn fit_gaussians(&mut self, data: &Training) {
        let is_bayes = self.method == ClassifierMethod::NaiveBayes;
        for class in &data.classes {
            let size = class.len() as f64;
            let mut intercept = if is_bayes { size.ln() } else { 0.0 };
            for gene in (0..data.spread.len()).map(|gene| data.gene(gene)) {
                let mean = sum_by(&gene[class.clone()], |z| z) / size;
                let mut variance = 1.0;
                if is_bayes {
                    let overall = dot(gene, gene) / (data.samples - 1) as f64;
                    let own = sum_by(&gene[class.clone()], |z| (z - mean).powi(2)) / (size - 1.0);
                    variance = if overall == 0.0 {
                        1.0
                    } else if size < 2.0 {
                        overall
                    } else {
                        own.max(LEAST_VARIANCE * overall)
                    };
                    self.square_weights.push(-0.5 / variance);
                }
                self.weights.push(mean / variance);
                intercept += log_density_at_zero(mean, variance);
            }
            self.intercepts.push(intercept);
        }
    }

    /// The classifier for samples whose z is 0 in these genes because they were not measured. Without
    /// them the scores shrink, and an intercept that stayed would pull all samples into one class.
    pub(crate) fn lacking(&self, absent: &[usize]) -> Self {
        let mut model = self.clone();
        let genes = self.center.len();
        let rules = self.weights.chunks_exact(genes).zip(&mut model.intercepts).enumerate();
        for (rule, (weights, intercept)) in rules {
            if self.method == ClassifierMethod::Svm {
                let lost: f64 = absent.iter().map(|&gene| weights[gene].powi(2)).sum();
                *intercept *= 1.0 - or_zero(lost / dot(weights, weights));
                continue;
            }
            // A density loses a gene exactly, by losing its factor.
            for &gene in absent {
                let square = self.square_weights.get(rule * genes + gene);
                let variance = square.map_or(1.0, |weight| -0.5 / weight);
                *intercept -= log_density_at_zero(weights[gene] * variance, variance);
            }
        }
        model
    }

    /// Each rule's score of each sample, from z-scores with a sample in each column.
    fn scores(&self, z: Array2<f64>) -> Array2<f64> {
        let apply = |weights: &[f64], z: &Array2<f64>| {
            let shape = (self.intercepts.len(), z.nrows());
            z.t().dot(&ArrayView2::from_shape(shape, weights).expect("a checked model").t())
        };
        let linear = apply(&self.weights, &z) + ArrayView1::from(&self.intercepts);
        match self.square_weights.is_empty() {
            true => linear,
            false => linear + apply(&self.square_weights, &z.mapv_into(|z| z * z)),
        }
    }

    /// The class that the rules' scores pick; the first, if several are as good.
    pub(crate) fn label(&self, scores: &[f64]) -> i32 {
        let votes =
            self.by_class(scores, |score| if score > 0.0 { [0.0, 1.0] } else { [1.0, 0.0] });
        self.classes[(0..votes.len()).fold(0, |a, b| if votes[b] > votes[a] { b } else { a })]
    }

    /// The evidence for each class.
    pub(crate) fn merits(&self, scores: &[f64]) -> Vec<f64> {
        self.by_class(scores, |score| [-score / 2.0, score / 2.0])
    }

    /// The scores of the classes. Each rule of an SVM gives its two classes their `parts`.
    fn by_class(&self, scores: &[f64], parts: impl Fn(f64) -> [f64; 2]) -> Vec<f64> {
        if self.method != ClassifierMethod::Svm {
            return scores.to_vec();
        }
        let classes = self.classes.len();
        let mut sums = vec![0.0; classes];
        let pairs = (0..classes).flat_map(|a| (a + 1..classes).map(move |b| [a, b]));
        for (pair, &score) in pairs.zip(scores) {
            pair.into_iter().zip(parts(score)).for_each(|(class, part)| sums[class] += part);
        }
        sums
    }

    /// Refuses a classifier that no training gives.
    pub(crate) fn check(&self) -> Result<()> {
        let genes = self.center.len();
        let rules = rules(self.method, self.classes.len());
        ensure!(
            rules > 0
                && (self.spread.len(), self.intercepts.len()) == (genes, rules)
                && Some(self.weights.len()) == genes.checked_mul(rules)
                && [0, self.weights.len()].contains(&self.square_weights.len()),
            "model: its parts do not fit together"
        );
        let parts =
            [&self.center, &self.spread, &self.weights, &self.square_weights, &self.intercepts];
        ensure!(
            parts.into_iter().all(|part| sum_by(part, |value| value * 0.0) == 0.0),
            "model: is damaged, for it holds a number that is missing or infinite"
        );
        Ok(())
    }
}

/// Each sample's predicted class. `x` has the genes of training, in the same order, and none missing.
///
/// To have them matched by name, make a `classifier_model` for `predict_signature`.
/// Each sample of counts is normalised by itself, against the means of training.
pub fn classify(ctx: &Context, model: &Classifier, x: Matrix) -> Result<Vec<i32>> {
    begin!(ctx);
    let scores = rule_scores(ctx, model, x)?;
    ensure!(
        model.gene_order == 0 || [0, model.gene_order].contains(&gene_order(&x)),
        Unpaired,
        "x: its genes are not those of training in the same order; classifier_model matches them by name"
    );
    ctx.collect(scores.iter().map(|scores| model.label(scores)), "the classes")
}

/// Each sample's score by each rule.
pub(crate) fn rule_scores(ctx: &Context, model: &Classifier, x: Matrix) -> Result<Vec<Vec<f64>>> {
    let genes = model.center.len();
    let rules = model.intercepts.len();
    model.check()?;
    ensure!(
        x.rows() == genes,
        "x: has {} genes, but the classifier was trained on {genes}",
        x.rows()
    );
    let mut logs = Vec::new();
    if takes_counts(ctx, &x, &model.center)? {
        let used =
            ctx.collect((0..genes).filter(|&gene| model.spread[gene] > 0.0), "the classifier")?;
        let columns = ctx.collect(0..x.columns(), "the samples")?;
        logs = scales_against(ctx, &x, &columns, &used, &pick(&model.center, &used))?;
    }
    let samples = x.columns();
    let by_sample = x.logged(&logs).transpose();
    let scale = |&spread: &f64| if spread > 0.0 { spread.recip() } else { 0.0 };
    let scales = ctx.collect(model.spread.iter().map(scale), "the classifier")?;
    let blocks = ctx.map(x.len() * (2 + rules / 16), samples.div_ceil(BLOCK), |ctx, block| {
        let own = block * BLOCK..samples.min((block + 1) * BLOCK);
        let mut z = ctx.zeros(own.len() * genes, "a block of samples")?;
        by_sample.copy_rows(own.clone(), 0..genes, &mut z);
        for (sample, values) in own.clone().zip(z.chunks_exact_mut(genes.max(1))) {
            if !sum_by(values, |value| value).is_finite() {
                by_sample.ensure_complete(ctx, sample, 0..genes)?;
            }
            let moments = model.center.iter().zip(&scales);
            values
                .iter_mut()
                .zip(moments)
                .for_each(|(value, (center, scale))| *value = (*value - center) * scale);
        }
        Ok(model.scores(Array2::from_shape_vec((genes, own.len()).f(), z).expect("its own shape")))
    })?;
    Ok(blocks.iter().flat_map(|block| block.rows()).map(|scores| scores.to_vec()).collect())
}
