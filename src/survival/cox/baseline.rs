//! What a fitted model needs to predict: the origin of its linear predictor, and the hazard there.

use super::likelihood::Ties;
use crate::survival::risk_sets::data::Survival;
use crate::survival::risk_sets::steps::{RiskSets, positions};
use crate::{Context, Matrix, Result};

/// The hazard of a reference subject in each stratum. A subject with covariates x outlives a time with
/// the chance exp(-hazard × exp(x · estimate - origin)), where a collinear covariate counts as 0.
///
/// The reference has its stratum's mean covariates. Without strata it has 0 for indicators, whose
/// values are all -1, 0 or 1. Everything is empty if a coefficient is infinite.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Baseline {
    /// Each stratum's code; one 0 without strata.
    pub strata: Vec<i32>,
    /// The reference's x · estimate in each stratum.
    pub origin: Vec<f64>,
    /// The mean of x · estimate over all subjects, by which their `risk` was centred.
    pub center: f64,
    /// How many of the times belong to each stratum.
    pub sizes: Vec<usize>,
    /// Each stratum's event times, and then the end of its follow-up.
    pub time: Vec<f64>,
    /// The cumulative hazard by then, with ties treated as in the fit.
    pub hazard: Vec<f64>,
}

impl Baseline {
    /// `risk` is the centred linear predictor of each row.
    pub(super) fn new(
        ctx: &Context,
        (data, risk_sets, ties): (&Survival, &RiskSets, Ties),
        covariates: &Matrix,
        estimate: &[f64],
        risk: &[f64],
    ) -> Result<Self> {
        let mut baseline = Self::default();
        if estimate.iter().any(|estimate| estimate.is_infinite()) {
            return Ok(baseline);
        }
        let rows = &risk_sets.rows;
        let mut of_indicators = 0.0;
        for (term, estimate) in estimate.iter().enumerate().filter(|(_, own)| !own.is_nan()) {
            ctx.poll(1.0)?;
            let used = (0..risk.len()).filter(|&row| !risk[row].is_nan());
            let values = used.map(|row| covariates.get(term, row));
            let part = estimate * values.clone().sum::<f64>() / rows.len() as f64;
            baseline.center += part;
            if values.into_iter().all(|value| value == 0.0 || value.abs() == 1.0) {
                of_indicators += part;
            }
        }
        let most = risk_sets.steps.len() + risk_sets.strata.len();
        baseline.time = ctx.reserve(most, "the baseline hazard")?;
        baseline.hazard = ctx.reserve(most, "the baseline hazard")?;
        for steps in risk_sets.strata() {
            let own = &rows[positions(steps)];
            let shift = match data.strata {
                [] => -of_indicators,
                _ => own.iter().map(|&row| risk[row]).sum::<f64>() / own.len() as f64,
            };
            // Relative to the stratum's first subject, since a reference may lie far from them all.
            let anchor = risk[own[0]];
            let ratio = |position: usize| (risk[rows[position]] - anchor).exp();
            let first = baseline.time.len();
            baseline.time.push(data.time[own[0]]);
            baseline.hazard.push(0.0);
            let mut at_risk = 0.0;
            for step in steps.iter().filter(|step| !step.events.is_empty()) {
                at_risk += step.censored.clone().map(ratio).sum::<f64>();
                at_risk -= risk_sets.leavers(step).iter().copied().map(ratio).sum::<f64>();
                let tied: f64 = step.events.clone().map(ratio).sum();
                at_risk = if step.empties { 0.0 } else { at_risk.max(0.0) } + tied;
                let events = step.events.len();
                let leaving = if ties == Ties::Efron { tied / events as f64 } else { 0.0 };
                baseline.time.push(step.time);
                baseline
                    .hazard
                    .push((0..events).map(|k| (at_risk - k as f64 * leaving).recip()).sum());
            }
            baseline.time[first..].reverse();
            baseline.hazard[first..].reverse();
            let (mut sum, factor) = (0.0, (shift - anchor).exp());
            for hazard in &mut baseline.hazard[first..] {
                sum += *hazard;
                *hazard = sum * factor;
            }
            baseline.strata.push(data.strata.get(own[0]).copied().unwrap_or(0));
            baseline.origin.push(baseline.center + shift);
            baseline.sizes.push(baseline.time.len() - first);
        }
        Ok(baseline)
    }
}
