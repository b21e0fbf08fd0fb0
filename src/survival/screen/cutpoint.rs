//! The cut of a gene that best separates survival: the maximally selected log-rank statistic of
//! Lausen and Schumacher (1992), with the scores of Hothorn and Lausen (2003).

use std::borrow::Cow;

use crate::base::numeric::ranks::Ranks;
use crate::base::numeric::saddlepoint::Saddlepoint;
use crate::base::numeric::simd::max_by;
use crate::base::numeric::tails::{Tail, normal_upper};
use crate::survival::risk_sets::steps::{RiskSets, positions};
use crate::{Context, Result};

/// Cuts leave at least one part in this many on each side.
const PARTS: usize = 10;

pub(crate) struct CutSearch<'a> {
    risk_sets: &'a RiskSets,
    /// The scores when no value is missing.
    scores: Vec<f64>,
}

impl<'a> CutSearch<'a> {
    pub fn new(risk_sets: &'a RiskSets) -> Self {
        Self { risk_sets, scores: cut_scores(risk_sets, |_| true) }
    }

    /// The largest standardised statistic and the value that the upper group exceeds, for values in
    /// the order of the risk sets. `None` if no cut is allowed or the scores do not vary.
    pub fn best(&self, values: &[f64], ranks: &mut Ranks) -> Option<(f64, f64)> {
        let order = ranks.order(values);
        let n = order.len();
        let scores = match n == values.len() {
            true => Cow::Borrowed(&self.scores),
            false => Cow::Owned(cut_scores(self.risk_sets, |subject| !values[subject].is_nan())),
        };
        let allowed = n / PARTS..=n * (PARTS - 1) / PARTS;
        let mut sum = 0.0;
        let mut best = -1.0;
        let mut best_pairs = 1.0;
        let mut cut = None;
        for (below, pair) in (1..).zip(order.windows(2)).take(*allowed.end()) {
            sum += scores[pair[0].item as usize];
            let pairs = (below * (n - below)) as f64;
            if sum * sum * best_pairs > best * pairs
                && allowed.contains(&below)
                && pair[0].key < pair[1].key
            {
                best = sum * sum;
                best_pairs = pairs;
                cut = Some(pair[0].key);
            }
        }
        let variance = crate::base::numeric::simd::sum_by(&scores, |score| score * score)
            / (n as f64 * (n as f64 - 1.0));
        cut.filter(|_| variance > 1e-20).map(|cut| ((best / best_pairs / variance).sqrt(), cut))
    }
}

/// Each subject's event less its cumulative hazard. Their sum over a group is its log-rank score.
pub(crate) fn log_rank_scores(risk_sets: &RiskSets) -> Vec<f64> {
    scores_with(risk_sets, |_| true, |tied| tied)
}

/// The same as maxstat has them: tied subjects all count as the last of them. 0 for those left out.
fn cut_scores(risk_sets: &RiskSets, is_present: impl Fn(usize) -> bool) -> Vec<f64> {
    scores_with(risk_sets, is_present, |_| 1.0)
}

/// `at_risk_of` says how many of the subjects who leave at one time count as at risk then.
fn scores_with(
    risk_sets: &RiskSets,
    is_present: impl Fn(usize) -> bool,
    at_risk_of: impl Fn(f64) -> f64,
) -> Vec<f64> {
    let mut scores = vec![0.0; risk_sets.rows.len()];
    let count = |subjects: std::ops::Range<usize>| {
        subjects.filter(|&subject| is_present(subject)).count() as f64
    };
    for stratum in risk_sets.strata() {
        // A subject's hazard is what accrues between its joining and its leaving.
        let (mut at_risk, mut hazard) = (0.0, 0.0);
        for step in stratum {
            scores[step.censored.clone()].fill(hazard);
            scores[step.events.clone()].fill(hazard + 1.0);
            at_risk += count(step.censored.start..step.first_tied);
            for &subject in risk_sets.leavers(step) {
                scores[subject] -= hazard;
                at_risk -= f64::from(is_present(subject));
            }
            let events = count(step.events.clone());
            let tied = events + count(step.first_tied..step.censored.end);
            hazard += events / (at_risk + at_risk_of(tied)).max(1.0);
            at_risk += tied;
        }
        // Without entry times nobody has left, and the hazard that all of them lack is centred away.
        let all = positions(stratum);
        let mean = all
            .clone()
            .filter(|&subject| is_present(subject))
            .map(|subject| scores[subject])
            .sum::<f64>()
            / count(all.clone());
        all.for_each(|subject| {
            scores[subject] = if is_present(subject) { scores[subject] - mean } else { 0.0 }
        });
    }
    scores
}

/// The chance that the search over noise reaches this statistic, from the limiting Brownian bridge.
pub(crate) fn cutpoint_tail(statistic: f64) -> Tail {
    // The approximation is one for large values: it turns over near 1, and then falls below zero.
    if statistic < 1.0 {
        return Tail::ONE;
    }
    let span = 2.0 * ((PARTS - 1) as f64).ln();
    let factor =
        (4.0 / statistic + (statistic - 1.0 / statistic) * span) / std::f64::consts::TAU.sqrt();
    Tail::from_log(factor.ln() - statistic * statistic / 2.0)
}

/// The chance that the search reaches a statistic when these very scores are permuted.
///
/// The Brownian bridge adds up the normal tails of the cuts, evenly in their log odds. With few
/// events the outer cuts have far heavier tails, so each is replaced by its permutation tail. That
/// depends on the statistic alone, and is tabulated for all genes.
pub(crate) struct CutpointLaw {
    /// At 1, 1 + [`Self::STEP`], …, the logarithm of the mean ratio of those two tails.
    excess: Vec<f64>,
}

impl CutpointLaw {
    const STEP: f64 = 0.25;
    const CUTS: usize = 6;

    /// For statistics up to `largest`.
    pub fn new(ctx: &Context, risk_sets: &RiskSets, largest: f64) -> Result<Self> {
        let scores = cut_scores(risk_sets, |_| true);
        let count = scores.len();
        let points = ((largest - 1.0) / Self::STEP) as usize + 2;
        let excess = ctx.map(200 * count * points, points, |_, point| {
            let statistic = 1.0 + point as f64 * Self::STEP;
            let mut saddlepoint = Saddlepoint::default();
            let correlation = statistic / (count as f64 - 1.0).sqrt();
            let mut logs = Vec::new();
            for cut in 0..Self::CUTS {
                let odds = ((PARTS - 1) as f64).powf(1.0 - cut as f64 / Self::CUTS as f64);
                let below = ((count as f64 / (1.0 + odds)) as usize).max(1);
                saddlepoint.load(
                    scores.iter().enumerate().map(|(at, &score)| (score, f64::from(at < below))),
                );
                logs.extend(
                    [correlation, -correlation].map(|side| saddlepoint.log_tail(side, false)),
                );
            }
            let peak = max_by(&logs, |log| log).max(f64::MIN);
            let mean = logs.iter().map(|log| (log - peak).exp()).sum::<f64>() / logs.len() as f64;
            Ok((peak + mean.ln() - normal_upper(statistic).log_p).max(0.0))
        })?;
        Ok(Self { excess })
    }

    pub fn tail(&self, statistic: f64) -> Tail {
        let place = (statistic - 1.0).max(0.0) / Self::STEP;
        let [below, above] = [0, 1].map(|step| self.excess[place as usize + step]);
        // Beyond the last statistic that the outer cuts can reach, the table falls at once.
        let excess = if above < below { below } else { below + place.fract() * (above - below) };
        Tail::from_log((cutpoint_tail(statistic).log_p + excess).min(0.0))
    }
}
