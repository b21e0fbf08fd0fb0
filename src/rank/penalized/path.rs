//! The path as a user asks for it, in the units of the matrix.

use super::model::PathModel;
use super::net::{Net, Step};
use super::setup::{Standardized, ensure_sound, grid};
use super::validation::{Curve, Validation};
use crate::base::counts::{CountReference, Expression, judged};
use crate::base::data::labels::Levels;
use crate::base::runtime::context::begin;
use crate::base::runtime::error::ensure;
use crate::rank::cohort::Cohort;
use crate::rank::outcome::Outcome;
use crate::rank::scoring::expression_of;
use crate::{Context, Dropped, Matrix, Result, Values};

const MOST_PENALTIES: usize = 100_000;

/// Settings of [`penalized_path`].
#[derive(Debug, Clone)]
pub struct PathOptions {
    /// The lasso's share of the penalty, from 0 for ridge to 1 for the lasso. Default: 0.5.
    pub alpha: f64,
    /// The penalties, in any order. Default: none, which means a grid from the largest useful one down.
    pub lambda: Vec<f64>,
    /// How many penalties the grid has. Default: 100.
    pub penalties: usize,
    /// Its last penalty over its first. Default: 0, which means 0.01, or 0.0001 if the genes are no
    /// more than the samples.
    pub min_ratio: f64,
    /// The folds of a cross-validation. Default: 0, for none.
    pub folds: usize,
    /// A fit ends once no weight's update gains this share of the loss without genes. Default: 1e-7.
    pub tolerance: f64,
    /// The seed of the folds. Default: 1.
    pub seed: u64,
}

impl Default for PathOptions {
    fn default() -> Self {
        Self {
            alpha: 0.5,
            lambda: Vec::new(),
            penalties: 100,
            min_ratio: 0.0,
            folds: 0,
            tolerance: 1e-7,
            seed: 1,
        }
    }
}

/// An elastic net at falling penalties.
#[derive(Debug, Clone, PartialEq)]
pub struct PenalizedPath {
    /// The penalties and their coefficients.
    pub model: PathModel,
    /// For each penalty, how many genes have a coefficient other than 0.
    pub nonzero: Vec<usize>,
    /// For each penalty, twice the mean loss on the samples of training.
    pub deviance: Vec<f64>,
    /// The same on held-out samples; empty without folds.
    pub cv_deviance: Vec<f64>,
    /// Its standard error over the folds.
    pub cv_error: Vec<f64>,
    /// The position of the penalty with the least held-out deviance; without folds, of the last.
    pub best: usize,
    /// The position of the largest penalty within one standard error of that.
    pub best_1se: usize,
    /// The columns of the samples that were used.
    pub samples: Vec<usize>,
    /// The fold that held out each of them; empty without folds.
    pub fold: Vec<usize>,
    /// The positions of the penalties at which the tolerance was not reached.
    pub unconverged: Vec<usize>,
    /// The samples and outcomes that had no partner.
    pub dropped: Dropped,
    /// Whether the matrix was taken as counts, and so normalised and logged, or as it is.
    pub values: Values,
}

/// Fits the elastic net of Zou and Hastie (2005) at each of a series of penalties.
///
/// It minimises the mean loss + lambda (alpha sum |w| + (1 - alpha) sum w^2 / 2) over the weights w of the
/// standardised genes. The loss is logistic for two classes, multinomial for more, half the squared
/// error for a trend, and Cox's with Efron's ties for survival. For a trend, as in glmnet, the sum of
/// squares is divided by its standard deviation. Covariates and strata have no penalty. Missing values
/// are an error. It holds one copy of the matrix, and with folds another for each thread.
pub fn penalized_path(
    ctx: &Context,
    x: Matrix,
    y: Outcome,
    options: &PathOptions,
) -> Result<PenalizedPath> {
    begin!(ctx);
    let PathOptions { alpha, folds, tolerance, seed, .. } = *options;
    let (cohort, dropped) = Cohort::new(ctx, &x, y)?;
    ensure_sound(ctx, &cohort, alpha)?;
    ensure!(
        tolerance > 0.0 && tolerance < 1.0,
        "tolerance: is {tolerance}, but must lie between 0 and 1"
    );
    let expression = expression_of(ctx, &judged(ctx, x)?, &cohort)?;
    let genes = Standardized::new(ctx, &expression.expressed(), &cohort.columns)?;
    ensure!(genes.moments.iter().any(|own| own[1] > 0.0), "x: no gene varies");
    let net = Net::new(ctx, &genes.values, &cohort)?;
    let penalties = penalties(ctx, &net, genes.moments.len() > cohort.len(), options)?;
    let Curve { fold, deviance: cv_deviance, standard_error: cv_error } = match folds {
        0 => Curve::default(),
        _ => Validation { genes: &genes, cohort: &cohort, alpha, penalties: &penalties, tolerance }
            .run(ctx, folds, seed)?,
    };
    let steps = net.path(ctx, alpha, &penalties, tolerance)?;

    let (count, what) = (steps.len(), "the path");
    let least = (0..cv_deviance.len()).min_by(|&a, &b| cv_deviance[a].total_cmp(&cv_deviance[b]));
    let best = least.unwrap_or(count - 1);
    let is_near = |&own: &f64| own <= cv_deviance[best] + cv_error[best];
    Ok(PenalizedPath {
        model: model(ctx, &expression, &cohort, &genes, penalties, &steps)?,
        nonzero: ctx.collect(steps.iter().map(|step| step.genes.len()), what)?,
        deviance: ctx.collect(steps.iter().map(|step| 2.0 * step.loss), what)?,
        unconverged: ctx.collect((0..count).filter(|&at| !steps[at].converged), what)?,
        best_1se: cv_deviance.iter().position(is_near).unwrap_or(best),
        best,
        cv_deviance,
        cv_error,
        samples: cohort.columns,
        fold,
        dropped,
        values: expression.values(),
    })
}

fn penalties(ctx: &Context, net: &Net, is_wide: bool, options: &PathOptions) -> Result<Vec<f64>> {
    let PathOptions { alpha, penalties: count, min_ratio, .. } = *options;
    for lambda in &options.lambda {
        ensure!(
            (0.0..f64::INFINITY).contains(lambda),
            "lambda: has {lambda}, but penalties must be finite and not negative"
        );
    }
    if !options.lambda.is_empty() {
        let mut given = ctx.collect(options.lambda.iter().copied(), "the penalties")?;
        given.sort_unstable_by(|a, b| b.total_cmp(a));
        return Ok(given);
    }
    ensure!(
        (1..=MOST_PENALTIES).contains(&count),
        "penalties: is {count}, but must be 1 to {MOST_PENALTIES}"
    );
    ensure!(
        (0.0..1.0).contains(&min_ratio),
        "min_ratio: is {min_ratio}, but must lie between 0 and 1"
    );
    ensure!(
        !net.is_settled(),
        "y: leaves nothing for genes to explain; covariates or strata may determine it"
    );
    let usual = if is_wide { 1e-2 } else { 1e-4 };
    grid(ctx, net, alpha, count, if min_ratio > 0.0 { min_ratio } else { usual })
}

fn model(
    ctx: &Context,
    expression: &Expression,
    cohort: &Cohort,
    Standardized { moments, .. }: &Standardized,
    lambda: Vec<f64>,
    steps: &[Step],
) -> Result<PathModel> {
    let (rules, terms) = (steps[0].intercepts.len(), cohort.covariates().rows());
    let (models, what) = (rules * steps.len(), "the coefficients");
    let mut places: Vec<usize> = ctx.zeros(moments.len(), what)?;
    steps.iter().flat_map(|step| &step.genes).for_each(|&gene| places[gene] = 1);
    let genes = ctx.collect((0..places.len()).filter(|&gene| places[gene] == 1), what)?;
    genes.iter().enumerate().for_each(|(place, &gene)| places[gene] = place);
    let mut model = PathModel {
        lambda,
        genes: ctx.collect(genes.iter().map(|&gene| expression.row(gene)), what)?,
        n_genes: expression.source().rows(),
        coefficients: ctx.zeros(models.saturating_mul(genes.len()), what)?,
        covariate_coefficients: ctx.reserve(models.saturating_mul(terms), what)?,
        intercepts: ctx.reserve(models, what)?,
        classes: Levels::new(ctx, cohort.labels().codes)?.codes,
        ..PathModel::default()
    };
    for own in 0..models {
        let (rule, step) = (own / steps.len(), &steps[own % steps.len()]);
        let mut intercept = step.intercepts[rule];
        for (&gene, weight) in step.genes.iter().zip(&step.weights[rule * step.genes.len()..]) {
            let [mean, spread] = moments[gene];
            model.coefficients[own * genes.len() + places[gene]] = weight / spread;
            intercept -= weight / spread * mean;
        }
        model.intercepts.push(if cohort.survival().is_some() { 0.0 } else { intercept });
        model.covariate_coefficients.extend(&step.covariates[rule * terms..][..terms]);
    }
    // What all classes have in common changes no probability.
    for at in (0..steps.len()).filter(|_| rules > 1) {
        let own = &mut model.intercepts[at..];
        let mean = own.iter().step_by(steps.len()).sum::<f64>() / rules as f64;
        own.iter_mut().step_by(steps.len()).for_each(|intercept| *intercept -= mean);
    }
    if expression.values() == Values::Counts {
        model.reference =
            CountReference::new(ctx, expression.source(), &expression.depths, &cohort.columns)?;
        model.prior_count = expression.prior_count();
    }
    Ok(model)
}
