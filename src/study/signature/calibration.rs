//! From scores to probabilities: the likelihoods of held-out samples, and the slope that is best for them.
//!
//! Scores of the training samples are too sure of themselves, so only held-out ones are used.

use crate::base::numeric::simd::dot;
use crate::base::numeric::softmax::softmax;
use crate::rank::{Cohort, Response};
use crate::study::model::Probabilities;
use crate::survival::{RiskSets, Survival};
use crate::{Context, Result};

/// The steps of the baseline hazard. They are evenly spaced, so that no patient's time shows.
const INTERVALS: usize = 50;

/// Each class's share of a cohort.
pub(super) fn class_shares(cohort: &Cohort, classes: &[i32]) -> Vec<f64> {
    let codes = cohort.labels().codes;
    let share =
        |class| codes.iter().filter(|&code| code == class).count() as f64 / codes.len() as f64;
    classes.iter().map(share).collect()
}

/// The log likelihood of held-out samples, up to a constant. A trend's score predicts its z-score.
pub(super) fn log_likelihood(
    ctx: &Context,
    held_out: &Cohort,
    classes: &[i32],
    odds: &Probabilities,
    merits: &[Vec<f64>],
) -> Result<f64> {
    let scores: Vec<f64> = merits.iter().map(|own| odds.slope * own[0]).collect();
    Ok(match &held_out.response {
        Response::Survival(subjects) => breslow(&RiskSets::new(ctx, &subjects.view())?, &scores).0,
        Response::Trend(values) => {
            -values.iter().zip(scores).map(|(value, score)| (value - score).powi(2)).sum::<f64>()
        }
        Response::Classes { codes, .. } => {
            let own = |(code, merits): (&i32, &Vec<f64>)| {
                Some(odds.of_classes(merits)[classes.binary_search(code).ok()?].max(1e-5).ln())
            };
            codes.iter().zip(merits).filter_map(own).sum()
        }
    })
}

/// Fits the probabilities to the merits that each of these samples got while it was held out.
pub(super) fn calibrate(
    ctx: &Context,
    samples: &Cohort,
    classes: &[i32],
    shares: Vec<f64>,
    merits: &[Vec<f64>],
) -> Result<Probabilities> {
    let spread =
        merits.iter().flatten().map(|merit| merit.abs()).sum::<f64>() / merits.len() as f64;
    let reach = if spread > 1e-100 { 30.0 / spread } else { 0.0 };
    let Some(subjects) = samples.survival() else {
        if classes.is_empty() {
            return Ok(Probabilities::default());
        }
        // Platt's (1999) doubt of each label keeps the slope finite where the classes are separated.
        let likelihood = |slope: f64| {
            let own = |(code, merits): (&i32, &Vec<f64>)| {
                let class = classes.binary_search(code).ok()?;
                let logs =
                    merits.iter().zip(&shares).map(|(merit, share)| slope * merit + share.ln());
                let logs: Vec<f64> = softmax(logs).iter().map(|p| p.max(1e-300).ln()).collect();
                let doubt = 2.0 / (samples.len() + 2) as f64;
                Some((1.0 - doubt) * logs[class] + doubt * dot(&logs, &shares))
            };
            samples.labels().codes.iter().zip(merits).filter_map(own).sum()
        };
        return Ok(Probabilities {
            slope: peak(ctx, reach, likelihood)?,
            shares,
            ..Default::default()
        });
    };
    let scaled = |slope: f64| merits.iter().map(|own| slope * own[0]).collect::<Vec<_>>();
    let risk_sets = RiskSets::new(ctx, &subjects.view())?;
    let slope = peak(ctx, reach / 10.0, |slope| breslow(&risk_sets, &scaled(slope)).0)?;

    // A new patient's stratum is not known, so the baseline is that of all strata together.
    let pooled = Survival { strata: &[], ..subjects.view() };
    let horizon = rounded_down(pooled.time.iter().copied().fold(0.0, f64::max));
    if horizon == 0.0 {
        return Ok(Probabilities { slope, ..Default::default() });
    }
    let mut hazard = vec![0.0; INTERVALS + 1];
    for (time, rise) in breslow(&RiskSets::new(ctx, &pooled)?, &scaled(slope)).1 {
        let interval = ((time / horizon * INTERVALS as f64).ceil() as usize).max(1);
        hazard.iter_mut().skip(interval).for_each(|total| *total += rise);
    }
    Ok(Probabilities { slope, horizon, hazard, ..Default::default() })
}

/// Breslow's log partial likelihood, and the rise of his baseline hazard at each event time.
fn breslow(risk_sets: &RiskSets, scores: &[f64]) -> (f64, Vec<(f64, f64)>) {
    let score = |position: usize| scores[risk_sets.rows[position]].clamp(-30.0, 30.0);
    let mut likelihood = 0.0;
    let mut rises = Vec::new();
    for stratum in risk_sets.strata() {
        let mut at_risk = 0.0;
        for step in stratum {
            at_risk += step.censored.clone().map(|at| score(at).exp()).sum::<f64>();
            at_risk -= risk_sets.leavers(step).iter().map(|&at| score(at).exp()).sum::<f64>();
            at_risk = if step.empties { 0.0 } else { at_risk.max(0.0) };
            at_risk += step.events.clone().map(|at| score(at).exp()).sum::<f64>();
            if !step.events.is_empty() {
                likelihood += step.events.clone().map(|at| score(at) - at_risk.ln()).sum::<f64>();
                rises.push((step.time, step.events.len() as f64 / at_risk));
            }
        }
    }
    (likelihood, rises)
}

/// Where a concave function is largest between 0 and `reach`.
fn peak(ctx: &Context, reach: f64, function: impl Fn(f64) -> f64) -> Result<f64> {
    let (mut low, mut high) = (0.0_f64, reach);
    for _ in 0..30 {
        ctx.poll(0.0)?;
        let (middle, step) = (low.midpoint(high), (high - low) / 16.0);
        if function(middle + step) > function(middle - step) {
            low = middle - step;
        } else {
            high = middle + step;
        }
    }
    Ok(low.midpoint(high))
}

/// The first two digits of a time, which is then nobody's own.
fn rounded_down(time: f64) -> f64 {
    if !(1e-100..1e100).contains(&time) {
        return 0.0;
    }
    let digits = 1 - time.log10().floor() as i32;
    let unit = 10_f64.powi(digits.abs());
    if digits > 0 { (time * unit).floor() / unit } else { (time / unit).floor() * unit }
}
