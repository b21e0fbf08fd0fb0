//! A path's models, and applying them to samples.

use crate::base::counts::{CountReference, judged, scales_against, seems_unlogged};
use crate::base::data::pairing::{Named, Side, pair};
use crate::base::numeric::softmax::to_shares;
use crate::base::runtime::context::begin;
use crate::base::runtime::error::{ensure, invalid};
use crate::{Context, Matrix, Result, Values};

/// The linear models along a path. More than two classes have a rule each; other outcomes have one.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct PathModel {
    /// The penalties, falling.
    pub lambda: Vec<f64>,
    /// The rows that have a coefficient other than 0 at some penalty, ascending.
    pub genes: Vec<usize>,
    /// How many rows the matrix of training had.
    pub n_genes: usize,
    /// In the units of the matrix, over `genes`: penalty after penalty, and that rule after rule.
    pub coefficients: Vec<f64>,
    /// The same over the covariates.
    pub covariate_coefficients: Vec<f64>,
    /// One per penalty, rule after rule. It is 0 for survival, and the samples' mean over any strata.
    pub intercepts: Vec<f64>,
    /// The codes of the classes, ascending; empty for other outcomes.
    pub classes: Vec<i32>,
    /// What new read counts are normalised against.
    pub reference: CountReference,
    /// The counts per million that are added to them before the logarithm.
    pub prior_count: f64,
}

/// What one model of a path says of some samples.
#[derive(Debug, Clone, PartialEq)]
pub struct PathPrediction {
    /// Sample after sample, each rule's score: the log odds of the second class, a class's log
    /// probability up to a constant, the expected outcome, or the log hazard ratio.
    pub score: Vec<f64>,
    /// Sample after sample, each class's probability; empty for other outcomes.
    pub probability: Vec<f64>,
    /// Each sample's most probable class; empty for other outcomes.
    pub label: Vec<i32>,
    /// Whether the matrix was taken as counts, and so normalised and logged, or as it is.
    pub values: Values,
}

/// Applies the model at the penalty in position `step` of a path.
///
/// `x` must have the rows of training, on the same scale; read counts are normalised sample by sample.
/// `covariates` has those of training in its rows, and is empty if there were none. A sample that
/// lacks a value which the model needs is an error.
pub fn predict_path(
    ctx: &Context,
    model: &PathModel,
    step: usize,
    x: Matrix,
    covariates: Matrix,
) -> Result<PathPrediction> {
    begin!(ctx);
    let PathModel { genes, classes, reference, .. } = model;
    let (count, samples) = (model.lambda.len(), x.columns());
    let rules = if classes.len() > 2 { classes.len() } else { 1 };
    let models = rules.saturating_mul(count);
    ensure!(
        models > 0
            && model.intercepts.len() == models
            && model.coefficients.len() == models.saturating_mul(genes.len())
            && model.covariate_coefficients.len().is_multiple_of(models)
            && classes.len() != 1
            && reference.level.len() == reference.genes.len()
            && (0.0..f64::INFINITY).contains(&model.prior_count)
            && genes.iter().chain(&reference.genes).all(|&gene| gene < model.n_genes),
        "model: its parts do not fit together"
    );
    ensure!(step < count, "step: is {}, but the path has {count} penalties", ctx.position(step));
    x.ensure_not_empty()?;
    ensure!(
        x.rows() == model.n_genes,
        "x: has {} genes, but the model was trained on {}",
        x.rows(),
        model.n_genes
    );
    let terms = model.covariate_coefficients.len() / models;
    ensure!(
        covariates.rows() == terms,
        "covariates: has {} terms, but the model was trained with {terms}",
        covariates.rows()
    );
    let (own, other) = (x.column_names(), covariates.column_names());
    let other = Side::new("covariates", other, covariates.columns());
    let partners = match terms {
        0 => Vec::new(),
        _ => pair(ctx, Named::Sample, Side::new("x", own, samples), other)?,
    };
    let is_counts = holds_counts(ctx, model, x)?;
    let mut logs;
    let x = if is_counts {
        let columns = ctx.collect(0..samples, "the samples")?;
        logs = scales_against(ctx, &x, &columns, &reference.genes, &reference.level)?;
        logs.iter_mut().for_each(|scale| scale.offset = model.prior_count);
        x.logged(&logs)
    } else {
        x
    };

    let what = "the predictions";
    let mut score: Vec<f64> = ctx.zeros(rules.saturating_mul(samples), what)?;
    for (at, score) in score.iter_mut().enumerate() {
        ctx.poll(at as f64 / (rules * samples) as f64)?;
        let (sample, own) = (at / rules, at % rules * count + step);
        *score = model.intercepts[own];
        for (&gene, &weight) in genes.iter().zip(&model.coefficients[own * genes.len()..]) {
            if weight != 0.0 {
                x.ensure_complete(ctx, gene, sample..sample + 1)?;
                *score += weight * x.get(gene, sample);
            }
        }
        for (term, weight) in
            model.covariate_coefficients[own * terms..][..terms].iter().enumerate()
        {
            let value = partners[sample].map(|column| covariates.get(term, column));
            let value = value.filter(|value| value.is_finite()).ok_or_else(|| {
                let sample = ctx.describe("sample", x.column_names(), sample);
                invalid!("covariates: lacks a finite value for {sample}")
            })?;
            *score += weight * value;
        }
    }
    let mut probability: Vec<f64> = ctx.zeros(classes.len().saturating_mul(samples), what)?;
    let mut label = ctx.reserve(samples, what)?;
    for (odds, score) in probability.chunks_exact_mut(classes.len().max(1)).zip(score.chunks(rules))
    {
        odds[classes.len() - rules..].copy_from_slice(score);
        let best =
            (0..odds.len()).fold(0, |best, at| if odds[at] > odds[best] { at } else { best });
        to_shares(odds);
        label.push(classes[best]);
    }
    let values = if is_counts { Values::Counts } else { Values::AsIs };
    Ok(PathPrediction { score, probability, label, values })
}

/// Whether `x` is normalised as counts. A path keeps no scale of training that could show a mismatch
/// later, so values of the other kind are refused here.
fn holds_counts(ctx: &Context, model: &PathModel, x: Matrix) -> Result<bool> {
    let is_counts = judged(ctx, x)?.values() == Values::Counts;
    let was_counts = !model.reference.genes.is_empty();
    ensure!(
        was_counts || !is_counts,
        UnclearValues,
        "x: holds read counts, but the path did not normalise any in training; give them as its training \
         values were given, or set values to \"as_is\" if they already are"
    );
    ensure!(
        !was_counts
            || is_counts
            || x.values() == Values::AsIs
            || !seems_unlogged(&x, model.genes.iter().copied()),
        UnclearValues,
        "x: is neither logged nor clearly read counts, but the path was trained on counts; set values to \
         \"counts\" if it holds them, or give log counts per million"
    );
    Ok(is_counts)
}
