//! The whole assessment.

use super::classes::Truth;
use super::follow_up::{choose_times, judge_times};
use super::tables::{AssessOptions, Assessment, PredictionMeasure, Tables, column};
use crate::base::data::samples::pick;
use crate::base::numeric::tails::critical_z;
use crate::base::runtime::context::begin;
use crate::base::runtime::error::ensure;
use crate::measure::{Interval, least_squares, logistic};
use crate::rank::{Cohort, Outcome, Response};
use crate::study::model::{PredictOptions, SignatureModel, predict_signature};
use crate::survival::{
    ChiSquare, Concordance, KaplanMeierOptions, Survival, concordance_index, concordance_with,
    cox_fit, kaplan_meier, logrank,
};
use crate::{Context, Matrix, Names, Result};

/// Judges a signature on a cohort that it was not trained on, and refuses one that it was.
///
/// It predicts `x` as `predict_signature` does. `y` is the kind of outcome that it was trained on, with
/// any clinical covariates; classes are matched by name if both sides have names, and else by code.
/// The AUC and Brier score at a time weigh subjects by the inverse chance of staying uncensored (Graf et
/// al. 1999; Uno et al. 2007), and are left out under delayed entry. Each time costs n log n.
pub fn assess_signature(
    ctx: &Context,
    model: &SignatureModel,
    x: Matrix,
    y: Outcome,
    options: &AssessOptions,
) -> Result<Assessment> {
    begin!(ctx);
    let z = critical_z(options.conf_level)?;
    model.check()?;
    let (cohort, dropped) = Cohort::new(ctx, &x, y)?;
    let samples = &cohort.columns;
    ensure_kind(model, &cohort, options)?;
    let times = match cohort.survival() {
        Some(subjects) => choose_times(ctx, subjects.view(), model.horizon(), &options.times)?,
        None => Vec::new(),
    };
    let wanted = if model.horizon() > 0.0 { times.clone() } else { Vec::new() };
    let settings = PredictOptions { scale: options.scale, times: wanted };
    let prediction = predict_signature(ctx, model, Names::default(), x, &settings)?;
    model.ensure_unseen(ctx, &x, &cohort, &prediction)?;

    let mut tables = Tables::default();
    let mut concordance = |pairs: &dyn Fn(&[f64]) -> Result<Concordance>| -> Result<Vec<f64>> {
        let score = column(ctx, &prediction.score, [0, 1], samples)?;
        let found = pairs(&score)?;
        let interval = Interval::around(found.estimate, z * found.std_error);
        tables.metrics.push(PredictionMeasure::Concordance, f64::NAN, interval);
        Ok(score)
    };
    let (mut curves, mut test) = (None, None);
    let added = match &cohort.response {
        Response::Classes { .. } => {
            let truth = Truth::new(ctx, model, cohort.labels())?;
            tables = truth.judge(ctx, &prediction, samples, (z, options.groups))?;
            added(ctx, &cohort, &truth.terms(ctx, &prediction, samples)?, |terms| {
                logistic(ctx, terms, &truth.class, truth.present.len())
            })?
        }
        Response::Trend(values) => {
            ensure!(values.iter().any(|&value| value != values[0]), "y: is constant");
            let score = concordance(&|score| concordance_with(ctx, values, score))?;
            added(ctx, &cohort, &score, |terms| least_squares(ctx, terms, values))?
        }
        Response::Survival(subjects) => {
            let y = subjects.view();
            let score = concordance(&|score| concordance_index(ctx, y, score))?;
            let options = AssessOptions { times, ..options.clone() };
            judge_times(
                ctx,
                &mut tables,
                y,
                (&score, &prediction.survival, samples),
                (z, &options),
            )?;
            let group = pick(&prediction.label, samples);
            let settings =
                KaplanMeierOptions { conf_level: options.conf_level, ..Default::default() };
            curves = Some(kaplan_meier(ctx, Survival { strata: &[], ..y }, &group, &settings)?);
            if group.iter().any(|&own| own != group[0]) {
                test = Some(logrank(ctx, y, &group, &Default::default())?);
            }
            added(ctx, &cohort, &score, |terms| cox_gain(ctx, y, terms))?
        }
    };
    let Tables { metrics, recall, calibration, roc } = tables;
    Ok(Assessment {
        metrics,
        recall,
        calibration,
        roc,
        added,
        curves,
        test,
        n: samples.len(),
        dropped,
        absent: prediction.absent,
        scale: prediction.scale,
        values: prediction.values,
    })
}

fn ensure_kind(model: &SignatureModel, cohort: &Cohort, options: &AssessOptions) -> Result<()> {
    let (has_classes, has_curves) = (!model.class_codes().is_empty(), model.horizon() > 0.0);
    let (given, fits) = match cohort.response {
        Response::Classes { .. } => ("classes", has_classes),
        Response::Trend(_) => ("continuous", !has_classes && !has_curves),
        Response::Survival(_) => ("survival", !has_classes),
    };
    let predicted = match (has_classes, has_curves) {
        (true, _) => "classes",
        (_, true) => "survival",
        _ => "a score",
    };
    ensure!(fits, "y: is {given}, but the signature predicts {predicted}");
    if cohort.survival().is_none() {
        ensure!(options.times.is_empty(), "times: apply only to survival, but y is {given}");
        ensure!(
            cohort.strata.is_empty(),
            "strata: apply only to survival; pass them as covariates"
        );
    }
    Ok(())
}

/// The likelihood ratio test of the scores after the covariates. `fit` takes terms one after the
/// other, and returns the log likelihood with the number of free coefficients.
fn added(
    ctx: &Context,
    cohort: &Cohort,
    scores: &[f64],
    fit: impl Fn(&[f64]) -> Result<(f64, usize)>,
) -> Result<ChiSquare> {
    let covariates = cohort.covariates();
    let clinical = covariates.rows() * cohort.len();
    let mut terms = ctx.zeros(clinical + scores.len(), "the covariates")?;
    if clinical > 0 {
        covariates.copy_rows(0..covariates.rows(), 0..cohort.len(), &mut terms[..clinical]);
    }
    terms[clinical..].copy_from_slice(scores);
    let (without, with) = (fit(&terms[..clinical])?, fit(&terms)?);
    Ok(ChiSquare::new(2.0 * (with.0 - without.0), with.1.saturating_sub(without.1)))
}

/// The log partial likelihood above that of no terms.
fn cox_gain(ctx: &Context, y: Survival, terms: &[f64]) -> Result<(f64, usize)> {
    if terms.is_empty() {
        return Ok((0.0, 0));
    }
    let terms = Matrix::row_major(terms, terms.len() / y.time.len(), y.time.len())?;
    let test = cox_fit(ctx, y, terms, &Default::default())?.likelihood_ratio;
    Ok((test.statistic / 2.0, test.df))
}
