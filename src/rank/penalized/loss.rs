//! Each family's mean loss and its derivatives, as functions of the samples' scores.

use super::kernels::{exponentiate, sum_of_logs};
use super::partial::Partial;
use crate::base::data::labels::Levels;
use crate::base::numeric::simd::{dot, max_by};
use crate::base::numeric::standardize::{center, rescale};
use crate::rank::cohort::{Cohort, Response};
use crate::{Context, Result};

/// Cox scores further apart than this would take the squares of risks out of range.
const WIDEST_SCORES: f64 = 300.0;

enum Family {
    Squares,
    Logistic,
    Multinomial,
    Cox(Partial),
}

pub(super) struct Loss {
    family: Family,
    /// Rule after rule: the standardised trend, or 1 for a member of the class or for an event.
    targets: Vec<f64>,
    pub samples: usize,
    pub rules: usize,
    /// The mean and standard deviation of a trend; else 0 and 1.
    pub origin: f64,
    pub unit: f64,
}

/// The loss at some scores. Vectors go rule after rule.
pub(super) struct Point {
    pub scores: Vec<f64>,
    pub loss: f64,
    /// Minus the gradient.
    pub residuals: Vec<f64>,
    /// The Hessian's diagonal or, for Cox, a diagonal that bounds the Hessian.
    pub weights: Vec<f64>,
    /// Probabilities or relative risks.
    fitted: Vec<f64>,
    denominators: Vec<f64>,
    spare: Vec<f64>,
}

impl Loss {
    pub fn new(ctx: &Context, cohort: &Cohort) -> Result<Self> {
        let (samples, what) = (cohort.len(), "the outcome");
        let (mut origin, mut unit) = (0.0, 1.0);
        let (family, targets) = match &cohort.response {
            Response::Survival(subjects) => {
                let follow_up = subjects.view();
                let events = ctx.collect(follow_up.event.iter().map(|&e| f64::from(e)), what)?;
                (Family::Cox(Partial::new(ctx, &follow_up)?), events)
            }
            Response::Trend(values) => {
                let mut targets = ctx.collect(values.iter().copied(), what)?;
                center(&mut targets);
                origin = values[0] - targets[0];
                let largest = max_by(&targets, f64::abs);
                if rescale(&mut targets, (samples as f64).sqrt()) {
                    unit = largest / max_by(&targets, f64::abs);
                }
                (Family::Squares, targets)
            }
            Response::Classes { codes, .. } => {
                let classes = Levels::new(ctx, codes)?.codes;
                let (family, classes) = match classes.len() {
                    ..=2 => (Family::Logistic, &classes[classes.len() - 1..]),
                    _ => (Family::Multinomial, &classes[..]),
                };
                let mut targets = ctx.reserve(classes.len().saturating_mul(samples), what)?;
                for class in classes {
                    targets.extend(codes.iter().map(|code| f64::from(code == class)));
                }
                (family, targets)
            }
        };
        Ok(Self { family, rules: targets.len() / samples, targets, samples, origin, unit })
    }

    pub fn has_intercept(&self) -> bool {
        !matches!(self.family, Family::Cox(_))
    }

    /// The point where all scores are zero.
    pub fn start(&self, ctx: &Context) -> Result<Point> {
        let zeros = |len| ctx.zeros(len, "the samples' scores");
        let len = self.targets.len();
        let sums =
            if let Family::Cox(partial) = &self.family { partial.events() } else { self.samples };
        let mut point = Point {
            scores: zeros(len)?,
            loss: 0.0,
            residuals: zeros(len)?,
            weights: zeros(len)?,
            fitted: zeros(len)?,
            denominators: zeros(sums)?,
            spare: zeros(sums)?,
        };
        self.evaluate(&mut point);
        Ok(point)
    }

    /// Brings a point up to date with its scores. The loss is not finite if they are out of range.
    pub fn evaluate(&self, point: &mut Point) {
        let Point { scores, residuals, weights, fitted, denominators, spare, .. } = point;
        let (n, share) = (self.samples, 1.0 / self.samples as f64);
        let observed = dot(scores, &self.targets);
        let total = match &self.family {
            Family::Squares => {
                fitted.copy_from_slice(scores);
                weights.fill(share);
                scores.iter().zip(&self.targets).map(|(s, y)| 0.5 * (y - s) * (y - s)).sum()
            }
            Family::Logistic => {
                fitted.iter_mut().zip(&*scores).for_each(|(odds, score)| *odds = -score.abs());
                exponentiate(fitted);
                let mut positive = 0.0;
                for at in 0..n {
                    let (odds, score) = (fitted[at], scores[at]);
                    denominators[at] = 1.0 + odds;
                    let larger = 1.0 / (1.0 + odds);
                    fitted[at] = larger * if score > 0.0 { 1.0 } else { odds };
                    weights[at] = share * odds * larger * larger;
                    positive += score.max(0.0) - self.targets[at] * score;
                }
                positive + sum_of_logs(denominators)
            }
            Family::Multinomial => {
                spare.fill(f64::NEG_INFINITY);
                for rule in scores.chunks_exact(n) {
                    spare.iter_mut().zip(rule).for_each(|(top, score)| *top = top.max(*score));
                }
                for (odds, rule) in fitted.chunks_exact_mut(n).zip(scores.chunks_exact(n)) {
                    (0..n).for_each(|at| odds[at] = rule[at] - spare[at]);
                }
                let observed = dot(fitted, &self.targets);
                exponentiate(fitted);
                denominators.fill(0.0);
                for odds in fitted.chunks_exact(n) {
                    denominators.iter_mut().zip(odds).for_each(|(sum, odds)| *sum += odds);
                }
                for odds in fitted.chunks_exact_mut(n) {
                    odds.iter_mut().zip(&*denominators).for_each(|(odds, sum)| *odds /= sum);
                }
                weights.iter_mut().zip(&*fitted).for_each(|(w, p)| *w = share * p * (1.0 - p));
                sum_of_logs(denominators) - observed
            }
            Family::Cox(partial) => {
                let top = max_by(scores, |score| score);
                fitted.iter_mut().zip(&*scores).for_each(|(risk, score)| *risk = score - top);
                let is_in_range = max_by(fitted, f64::abs) < WIDEST_SCORES;
                exponentiate(fitted);
                partial.gather(|at| fitted[at], denominators);
                partial.spread(|event| 1.0 / denominators[event], weights);
                for at in 0..n {
                    weights[at] = share * fitted[at] * weights[at].max(0.0);
                    residuals[at] = share * self.targets[at] - weights[at];
                }
                match is_in_range && denominators.iter().all(|&sum| sum > 0.0) {
                    true => sum_of_logs(denominators) + top * denominators.len() as f64 - observed,
                    false => f64::INFINITY,
                }
            }
        };
        if self.has_intercept() {
            let pairs = self.targets.iter().zip(&*fitted);
            residuals.iter_mut().zip(pairs).for_each(|(r, (y, mean))| *r = share * (y - mean));
        }
        point.loss = share * total;
    }

    /// The Hessian at a point times a change of the scores.
    pub fn curve(&self, point: &mut Point, change: &[f64], out: &mut [f64]) {
        let Point { weights, fitted, denominators, spare, .. } = point;
        let (n, share) = (self.samples, 1.0 / self.samples as f64);
        match &self.family {
            Family::Squares | Family::Logistic => {
                out.iter_mut().zip(change).zip(&*weights).for_each(|((out, v), w)| *out = w * v);
            }
            Family::Multinomial => {
                spare.fill(0.0);
                let rules = || fitted.chunks_exact(n).zip(change.chunks_exact(n));
                for (p, v) in rules() {
                    (0..n).for_each(|at| spare[at] += p[at] * v[at]);
                }
                for (out, (p, v)) in out.chunks_exact_mut(n).zip(rules()) {
                    (0..n).for_each(|at| out[at] = share * p[at] * (v[at] - spare[at]));
                }
            }
            Family::Cox(partial) => {
                partial.gather(|at| fitted[at] * change[at], spare);
                spare.iter_mut().zip(&*denominators).for_each(|(sum, d)| *sum /= d * d);
                partial.spread(|event| spare[event], out);
                (0..n).for_each(|at| {
                    out[at] = weights[at] * change[at] - share * fitted[at] * out[at]
                });
            }
        }
    }
}
