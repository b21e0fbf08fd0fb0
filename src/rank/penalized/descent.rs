//! Minimising the penalised loss over a working set of columns.
//!
//! Two moves alternate. A sweep of coordinate descent (Friedman, Hastie and Tibshirani 2010) decides
//! which weights are zero. Newton's step on the others, by conjugate gradients, then does what sweeps
//! are slow at among correlated genes. Neither move is taken further than it lowers the objective.

use super::kernels::{combine, dots, slope_and_curvature};
use super::loss::Point;
use super::problem::Problem;
use crate::base::numeric::simd::{dot, widest};
use crate::{Context, Result};

const MOST_ROUNDS: usize = 2_000;
const MOST_GRADIENTS: usize = 100;
const MOST_HALVINGS: usize = 40;
/// Conjugate gradients stop once the squared gradient has fallen to this share.
const FORCING: f64 = 0.01;
/// It keeps steps finite where the classes are separated and the loss is flat.
const LEAST_CURVATURE: f64 = 1e-12;

/// The multipliers of a gene's |weight| and of half its square.
#[derive(Clone, Copy, Default)]
pub(super) struct Penalty {
    pub lasso: f64,
    pub ridge: f64,
}

/// A column in a rule.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Place {
    pub rule: usize,
    pub column: usize,
}

/// The weights that are not zero, in the order of their places.
pub(super) type Solution = Vec<(Place, f64)>;

pub(super) struct Descent<'a> {
    problem: &'a Problem<'a>,
    pub penalty: Penalty,
    pub point: Point,
    trial: Point,
    /// Rule after rule, over all columns.
    weights: Vec<f64>,
    /// In order. It holds every weight that is not zero.
    pub working: Vec<Place>,
    /// A change of the scores, and room for another vector of that size.
    change: Vec<f64>,
    spare: Vec<f64>,
}

/// The positions of each rule's places, which are in order.
fn by_rule(places: &[Place]) -> impl Iterator<Item = (usize, std::ops::Range<usize>)> {
    let mut start = 0;
    std::iter::from_fn(move || {
        let rule = places.get(start)?.rule;
        let end = places.partition_point(|place| place.rule <= rule);
        Some((rule, std::mem::replace(&mut start, end)..end))
    })
}

/// The scores that these weights give.
fn scores(problem: &Problem, places: &[Place], weights: &[f64], out: &mut [f64]) {
    let n = problem.loss.samples;
    out.fill(0.0);
    for (rule, own) in by_rule(places) {
        let line = |at: usize| problem.column(places[own.start + at].column);
        combine(line, &weights[own.clone()], &mut out[rule * n..][..n]);
    }
}

/// Each place's product with its rule's part of a vector.
pub(super) fn products(problem: &Problem, places: &[Place], vector: &[f64], out: &mut [f64]) {
    let n = problem.loss.samples;
    for (rule, own) in by_rule(places) {
        let line = |at: usize| problem.column(places[own.start + at].column);
        dots(line, &vector[rule * n..][..n], &mut out[own.clone()]);
    }
}

impl<'a> Descent<'a> {
    pub fn new(ctx: &Context, problem: &'a Problem<'a>) -> Result<Self> {
        let (loss, what) = (&problem.loss, "the genes' weights");
        Ok(Self {
            problem,
            penalty: Penalty::default(),
            point: loss.start(ctx)?,
            trial: loss.start(ctx)?,
            weights: ctx.zeros(loss.rules.saturating_mul(problem.columns()), what)?,
            working: Vec::new(),
            change: ctx.zeros(loss.rules * loss.samples, what)?,
            spare: ctx.zeros(loss.rules * loss.samples, what)?,
        })
    }

    #[inline(always)]
    fn index(&self, place: Place) -> usize {
        place.rule * self.problem.columns() + place.column
    }

    #[inline(always)]
    pub fn weight(&self, place: Place) -> f64 {
        self.weights[self.index(place)]
    }

    #[inline(always)]
    fn penalty_of(&self, place: Place) -> Penalty {
        if place.column < self.problem.genes { self.penalty } else { Penalty::default() }
    }

    pub fn solution(&self, ctx: &Context) -> Result<Solution> {
        let all = self.working.iter().map(|&place| (place, self.weight(place)));
        ctx.collect(all.filter(|own| own.1 != 0.0), "the genes' weights")
    }

    pub fn restore(&mut self, ctx: &Context, solution: &Solution) -> Result<()> {
        self.weights.fill(0.0);
        for &(place, weight) in solution {
            let index = self.index(place);
            self.weights[index] = weight;
        }
        self.working = ctx.collect(solution.iter().map(|own| own.0), "the working set")?;
        let weights = ctx.collect(solution.iter().map(|own| own.1), "the working set")?;
        scores(self.problem, &self.working, &weights, &mut self.point.scores);
        self.problem.loss.evaluate(&mut self.point);
        Ok(())
    }

    /// Goes on in the direction from an earlier solution to this one, by `reach` times that way.
    pub fn extrapolate(&mut self, ctx: &Context, earlier: &Solution, reach: f64) -> Result<()> {
        let places = self.free(ctx)?;
        let mut earlier = earlier.iter().peekable();
        let steps = places.iter().map(|&place| {
            while earlier.next_if(|own| own.0 < place).is_some() {}
            let before = earlier.next_if(|own| own.0 == place).map_or(0.0, |own| own.1);
            reach * (self.weight(place) - before)
        });
        let steps = ctx.collect(steps, "the working set")?;
        scores(self.problem, &places, &steps, &mut self.change);
        self.advance(&places, &steps, true, 1);
        Ok(())
    }

    /// Iterates until no move gains about `tolerance`, and tells whether that was reached.
    pub fn minimize(&mut self, ctx: &Context, tolerance: f64) -> Result<bool> {
        for _ in 0..MOST_ROUNDS {
            ctx.poll(0.0)?;
            let is_smooth = self.penalty.lasso == 0.0;
            if !is_smooth && self.sweep(ctx)? <= tolerance {
                return Ok(true);
            }
            let gain = self.newton(ctx)?;
            // The error after Newton's step is a small share of the step's own size.
            if is_smooth && gain * FORCING <= tolerance {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The places at which the objective is smooth.
    fn free(&self, ctx: &Context) -> Result<Vec<Place>> {
        let is_free =
            |&place: &Place| self.weight(place) != 0.0 || self.penalty_of(place).lasso == 0.0;
        ctx.collect(self.working.iter().copied().filter(is_free), "the working set")
    }

    /// Updates each weight once on a quadratic model. Returns the largest curvature times squared step.
    fn sweep(&mut self, ctx: &Context) -> Result<f64> {
        let n = self.problem.loss.samples;
        let working = std::mem::take(&mut self.working);
        let mut steps: Vec<f64> = ctx.zeros(working.len(), "the working set")?;
        let mut largest = 0.0_f64;
        for (rule, own) in by_rule(&working) {
            let (places, steps) = (&working[own.clone()], &mut steps[own]);
            let (mut change, mut spare) =
                (std::mem::take(&mut self.change), std::mem::take(&mut self.spare));
            change.fill(0.0);
            let (moved, residuals) = (&mut change[rule * n..][..n], &mut spare[..n]);
            residuals.copy_from_slice(&self.point.residuals[rule * n..][..n]);
            let weights = &self.point.weights[rule * n..][..n];
            let gain = widest(
                #[inline(always)]
                || {
                    let mut gain = 0.0_f64;
                    for (&place, step) in places.iter().zip(&mut *steps) {
                        let x = self.problem.column(place.column);
                        let (slope, curvature) = slope_and_curvature(x, residuals, weights);
                        let (weight, penalty) = (self.weight(place), self.penalty_of(place));
                        let curvature = curvature + LEAST_CURVATURE;
                        let pull = slope + curvature * weight;
                        let size = (pull.abs() - penalty.lasso).max(0.0);
                        let by = size.copysign(pull) / (curvature + penalty.ridge) - weight;
                        *step = by;
                        if by != 0.0 {
                            gain = gain.max((curvature + penalty.ridge) * by * by);
                            let samples = residuals.iter_mut().zip(&mut *moved);
                            for ((residual, moved), (x, w)) in samples.zip(x.iter().zip(weights)) {
                                *moved += by * x;
                                *residual -= by * x * w;
                            }
                        }
                    }
                    gain
                },
            );
            (self.change, self.spare) = (change, spare);
            if gain > 0.0 && self.advance(places, steps, false, MOST_HALVINGS) {
                largest = largest.max(gain);
            }
        }
        self.working = working;
        Ok(largest)
    }

    /// Takes Newton's step on the free weights, and returns twice the gain that it promised.
    fn newton(&mut self, ctx: &Context) -> Result<f64> {
        let (problem, n) = (self.problem, self.problem.loss.samples);
        let places = self.free(ctx)?;
        let zeros = || ctx.zeros::<f64>(places.len(), "the working set");
        let (mut rest, mut inverse, mut ridge) = (zeros()?, zeros()?, zeros()?);
        widest(
            #[inline(always)]
            || {
                for (at, &place) in places.iter().enumerate() {
                    let own = place.rule * n..(place.rule + 1) * n;
                    let Point { residuals, weights, .. } = &self.point;
                    let x = problem.column(place.column);
                    let (slope, curvature) =
                        slope_and_curvature(x, &residuals[own.clone()], &weights[own]);
                    let (weight, penalty) = (self.weight(place), self.penalty_of(place));
                    rest[at] = slope - penalty.ridge * weight - penalty.lasso.copysign(weight);
                    ridge[at] = penalty.ridge + LEAST_CURVATURE + 1e-8 * curvature;
                    inverse[at] = 1.0 / (curvature + ridge[at]);
                }
            },
        );
        let (mut steps, mut direction, mut bent) = (zeros()?, zeros()?, zeros()?);
        let (mut gain, mut first, mut previous) = (0.0, 0.0, f64::INFINITY);
        self.change.fill(0.0);
        for round in 0..MOST_GRADIENTS {
            ctx.poll(0.0)?;
            bent.iter_mut().zip(&rest).zip(&inverse).for_each(|((z, r), scale)| *z = r * scale);
            let size = dot(&bent, &rest);
            first = if round == 0 { size } else { first };
            if size <= FORCING * first {
                break;
            }
            let kept = size / std::mem::replace(&mut previous, size);
            direction.iter_mut().zip(&bent).for_each(|(d, z)| *d = z + kept * *d);
            let along = &mut self.trial.scores;
            scores(problem, &places, &direction, along);
            problem.loss.curve(&mut self.point, along, &mut self.spare);
            products(problem, &places, &self.spare, &mut bent);
            bent.iter_mut().zip(&direction).zip(&ridge).for_each(|((b, d), r)| *b += r * d);
            let length = size / dot(&bent, &direction);
            if !(length > 0.0 && length.is_finite()) {
                break;
            }
            gain += length * size;
            steps.iter_mut().zip(&direction).for_each(|(step, d)| *step += length * d);
            rest.iter_mut().zip(&bent).for_each(|(rest, b)| *rest -= length * b);
            self.change.iter_mut().zip(&*along).for_each(|(change, v)| *change += length * v);
        }
        Ok(if gain > 0.0 && self.advance(&places, &steps, true, MOST_HALVINGS) {
            gain
        } else {
            0.0
        })
    }

    /// Takes these steps, whose effect on the scores is in `change`, halved until the objective does
    /// not rise. With `keeps_signs`, a weight under the lasso stops at zero. Tells whether it moved.
    fn advance(
        &mut self,
        places: &[Place],
        steps: &[f64],
        keeps_signs: bool,
        tries: usize,
    ) -> bool {
        let (problem, n) = (self.problem, self.problem.loss.samples);
        let rounding = 1e-14 * (1.0 + self.point.loss.abs());
        let target = |own: &Self, place: Place, step: f64| {
            let weight = own.weight(place);
            let stops = keeps_signs && own.penalty_of(place).lasso > 0.0;
            if stops && (weight + step) * weight < 0.0 { 0.0 } else { weight + step }
        };
        for share in std::iter::successors(Some(1.0), |share| Some(0.5 * share)).take(tries) {
            let moved = self.point.scores.iter().zip(&self.change);
            self.trial.scores.iter_mut().zip(moved).for_each(|(to, (s, by))| *to = s + share * by);
            let mut rise = 0.0;
            for (&place, step) in places.iter().zip(steps) {
                let (old, new) = (self.weight(place), target(self, place, share * step));
                let Penalty { lasso, ridge } = self.penalty_of(place);
                rise += lasso * (new.abs() - old.abs()) + 0.5 * ridge * (new - old) * (new + old);
                let back = new - (old + share * step);
                if back != 0.0 {
                    let own = &mut self.trial.scores[place.rule * n..][..n];
                    combine(|_| problem.column(place.column), &[back], own);
                }
            }
            problem.loss.evaluate(&mut self.trial);
            if self.trial.loss + rise <= self.point.loss + rounding {
                for (&place, step) in places.iter().zip(steps) {
                    let index = self.index(place);
                    self.weights[index] = target(self, place, share * step);
                }
                std::mem::swap(&mut self.point, &mut self.trial);
                return true;
            }
        }
        false
    }
}
