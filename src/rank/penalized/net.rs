//! The path of solutions as the penalty falls.
//!
//! Most genes never enter, and proving so is most of the work. So there are three circles. The
//! working set, by the strong rule of Tibshirani et al. (2012), is iterated on. Candidates are checked
//! at each penalty. All genes are checked for several penalties in one pass, and a violation sends the
//! path back to where it happened.

use super::descent::{Descent, Penalty, Place, Solution, products};
use super::problem::Problem;
use crate::base::numeric::simd::max_by;
use crate::rank::cohort::Cohort;
use crate::{Context, Result};

/// The most penalties that share a pass over all genes, and the least ratio of their last to first.
const BATCH: usize = 8;
const BATCH_REACH: f64 = 0.65;
/// A candidate's gradient is at least this share of what it takes to enter.
const NEAR: f64 = 0.6;
const NULL_TOLERANCE: f64 = 1e-18;

/// One penalised regression.
pub(crate) struct Net<'a> {
    problem: Problem<'a>,
    null: Solution,
    null_loss: f64,
    /// Gene after gene, each rule's gradient, for a standardised trend.
    null_slopes: Vec<f64>,
    null_gradient: Vec<f64>,
}

/// The model at one penalty.
#[derive(Debug, Clone)]
pub(crate) struct Step {
    /// Those with a weight in some rule, ascending.
    pub genes: Vec<usize>,
    /// Rule after rule, over `genes`.
    pub weights: Vec<f64>,
    /// Per rule, for covariates of zero and the mean stratum; 0 for Cox.
    pub intercepts: Vec<f64>,
    /// Rule after rule, per unit of each covariate.
    pub covariates: Vec<f64>,
    /// Rule after rule, what each of the cohort's blocks adds to the intercept; empty for Cox.
    pub offsets: Vec<f64>,
    /// The mean loss, without the penalty.
    pub loss: f64,
    pub converged: bool,
}

impl<'a> Net<'a> {
    /// `genes` are centred and complete, gene after gene over the cohort's samples, and are not
    /// rescaled. Two classes get one rule, for the higher code, and more get one each. The cohort's
    /// covariates and strata have no penalty.
    pub fn new(ctx: &Context, genes: &'a [f64], cohort: &Cohort) -> Result<Self> {
        let problem = Problem::new(ctx, genes, cohort)?;
        let (rules, what) = (problem.loss.rules, "the genes' gradients");
        let mut descent = Descent::new(ctx, &problem)?;
        descent.working = places(ctx, &problem, |_| false)?;
        descent.minimize(ctx, NULL_TOLERANCE)?;
        let mut null_slopes = ctx.zeros(problem.genes.saturating_mul(rules), what)?;
        problem.pass(ctx, &descent.point.residuals, &mut null_slopes)?;
        let sizes = null_slopes.chunks_exact(rules).map(|own| max_by(own, f64::abs));
        let null_gradient = ctx.collect(sizes.map(|size| size * problem.loss.unit), what)?;
        let null_loss = descent.point.loss * problem.loss.unit.powi(2);
        let null = descent.solution(ctx)?;
        Ok(Self { problem, null, null_loss, null_slopes, null_gradient })
    }

    pub fn rules(&self) -> usize {
        self.problem.loss.rules
    }

    /// Per gene, the size of the loss's gradient in the model without genes. Its maximum over alpha
    /// is the largest useful penalty.
    pub fn null_gradient(&self) -> &[f64] {
        &self.null_gradient
    }

    /// The minima of the mean loss + λ (α Σ|w| + (1 - α) Σw² / 2) at each falling penalty λ. For a
    /// trend, as in glmnet, Σw² is divided by its standard deviation, so that its unit does not matter.
    pub fn path(
        &self,
        ctx: &Context,
        alpha: f64,
        penalties: &[f64],
        tolerance: f64,
    ) -> Result<Vec<Step>> {
        Ok(self.path_until(ctx, alpha, penalties, tolerance, |_| false)?.0)
    }

    /// The same up to the first step that is `enough`. Also returns the gradients at the last step,
    /// gene after gene and in any unit, unless alpha is 0.
    pub(super) fn path_until(
        &self,
        ctx: &Context,
        alpha: f64,
        penalties: &[f64],
        tolerance: f64,
        mut enough: impl FnMut(&Step) -> bool,
    ) -> Result<(Vec<Step>, Vec<f64>)> {
        let (problem, rules, what) = (&self.problem, self.rules(), "the genes' gradients");
        let unit = problem.loss.unit;
        let tolerance = tolerance * (self.null_loss / (unit * unit)).clamp(1e-3, 1.0);
        let mut descent = Descent::new(ctx, problem)?;
        descent.restore(ctx, &self.null)?;
        let mut steps: Vec<Step> = ctx.reserve(penalties.len(), "the path")?;
        let mut slopes = ctx.collect(self.null_slopes.iter().copied(), what)?;
        let largest = max_by(&self.null_gradient, |size| size).max(0.0) / alpha;
        let batch = if alpha > 0.0 { BATCH.min(penalties.len()) } else { 0 };
        let mut checks: Vec<f64> = ctx.zeros(slopes.len().saturating_mul(batch), what)?;
        let mut residuals = ctx.reserve(descent.point.residuals.len() * batch, what)?;
        // The last two solutions, the later one last, each with its penalty.
        let mut trail = vec![(largest, descent.solution(ctx)?)];
        let mut candidates: Vec<Place> = Vec::new();
        let mut is_repeat = false;

        while steps.len() < penalties.len() {
            ctx.poll(steps.len() as f64 / penalties.len() as f64)?;
            let ahead = &penalties[steps.len()..];
            let within = ahead.iter().take(batch).filter(|&&own| own >= BATCH_REACH * ahead[0]);
            let ahead = &ahead[..within.count().max(1)];
            let slope = |place: Place| slopes.get(place.column * rules + place.rule);
            let near = NEAR * alpha * ahead[0] / unit;
            candidates = places(ctx, problem, |place| {
                slope(place).is_some_and(|slope| slope.abs() >= near)
                    || descent.weight(place) != 0.0
                    || is_repeat && candidates.binary_search(&place).is_ok()
            })?;
            let known = candidates.iter().map(|&place| slope(place).copied().unwrap_or(0.0));
            let mut known = ctx.collect(known, what)?;

            let (settled, mut fitted) = (trail.len(), Vec::new());
            residuals.clear();
            for &lambda in ahead {
                let (lasso, last) = (alpha * lambda / unit, trail[trail.len() - 1].0);
                descent.penalty = Penalty { lasso, ridge: (1.0 - alpha) * lambda / unit };
                if let [.., (before, earlier), _] = &trail[..] {
                    let reach = (last / lambda).ln() / (before / last).ln();
                    if reach > 0.0 && reach < 2.0 {
                        descent.extrapolate(ctx, earlier, reach)?;
                    }
                }
                // Rounding must not let a gene in at the largest useful penalty.
                let converged = lambda >= largest * (1.0 - 1e-12) || {
                    let strong = lasso * (2.0 - last / lambda).max(0.9);
                    self.settle(ctx, &mut descent, &candidates, &mut known, strong, tolerance)?
                };
                trail.push((lambda.min(largest), descent.solution(ctx)?));
                fitted.push((descent.point.loss, converged));
                if batch > 0 {
                    residuals.extend(&descent.point.residuals);
                }
            }

            let (width, mut sound) = (ahead.len() * rules, ahead.len());
            if batch > 0 {
                problem.pass(ctx, &residuals, &mut checks)?;
                let limit = |at: usize| alpha * ahead[at / rules] / unit * (1.0 + 1e-9);
                let limits: Vec<f64> = (0..width).map(limit).collect();
                for (column, own) in checks.chunks_exact(width).take(problem.genes).enumerate() {
                    for at in (0..width).filter(|&at| own[at].abs() > limits[at]) {
                        let place = Place { rule: at % rules, column };
                        if at / rules < sound && candidates.binary_search(&place).is_err() {
                            sound = at / rules;
                        }
                    }
                }
            }
            let (mut latest, mut is_done) = (sound.min(ahead.len() - 1), false);
            for (at, &(loss, converged)) in fitted[..sound].iter().enumerate() {
                steps.push(self.step(ctx, &trail[settled + at].1, loss, converged)?);
                if enough(&steps[steps.len() - 1]) {
                    (latest, is_done) = (at, true);
                    break;
                }
            }
            for (slopes, own) in slopes.chunks_exact_mut(rules).zip(checks.chunks_exact(width)) {
                slopes.copy_from_slice(&own[latest * rules..][..rules]);
            }
            if is_done {
                break;
            }
            is_repeat = sound < ahead.len();
            if is_repeat {
                trail.truncate(settled + sound);
                descent.restore(ctx, &trail[trail.len() - 1].1)?;
            }
            trail.drain(..trail.len().saturating_sub(2));
        }
        Ok((steps, slopes))
    }

    /// Finds the minimum over the candidates, starting with those whose slope is `strong`, and brings
    /// their slopes up to date.
    fn settle(
        &self,
        ctx: &Context,
        descent: &mut Descent,
        candidates: &[Place],
        slopes: &mut [f64],
        strong: f64,
        tolerance: f64,
    ) -> Result<bool> {
        let what = "the working set";
        let starts = candidates.iter().zip(&*slopes).map(|(&place, slope)| {
            slope.abs() >= strong
                || place.column >= self.problem.genes
                || descent.weight(place) != 0.0
        });
        let mut works = ctx.collect(starts, what)?;
        loop {
            let working = candidates.iter().zip(&works).filter(|own| *own.1).map(|own| *own.0);
            descent.working = ctx.collect(working, what)?;
            let converged = descent.minimize(ctx, tolerance)?;
            if descent.penalty.lasso == 0.0 {
                return Ok(converged);
            }
            products(&self.problem, candidates, &descent.point.residuals, slopes);
            let mut grew = false;
            for (works, slope) in works.iter_mut().zip(&*slopes) {
                if !*works && slope.abs() > descent.penalty.lasso {
                    (*works, grew) = (true, true);
                }
            }
            if !grew {
                return Ok(converged);
            }
        }
    }

    /// A solution in the units of the outcome and the covariates.
    fn step(&self, ctx: &Context, solution: &Solution, loss: f64, converged: bool) -> Result<Step> {
        let Problem { loss: family, genes: count, shares, moments: (means, spreads), .. } =
            &self.problem;
        let (rules, blocks, what) = (family.rules, shares.len(), "the path");
        let columns = solution.iter().map(|own| own.0.column);
        let mut genes = ctx.collect(columns.filter(|column| column < count), what)?;
        genes.sort_unstable();
        genes.dedup();
        let mut step = Step {
            weights: ctx.zeros(rules * genes.len(), what)?,
            genes,
            intercepts: vec![family.origin; rules],
            covariates: ctx.zeros(rules * means.len(), what)?,
            offsets: ctx.zeros(rules * blocks, what)?,
            loss: loss * family.unit.powi(2),
            converged,
        };
        for &(Place { rule, column }, weight) in solution {
            let weight = weight * family.unit;
            match column.checked_sub(*count) {
                None => {
                    let at = step.genes.partition_point(|&gene| gene < column);
                    step.weights[rule * step.genes.len() + at] = weight;
                }
                Some(block) if block < blocks => step.offsets[rule * blocks + block] = weight,
                Some(term) => {
                    let slope = weight / spreads[term - blocks];
                    step.covariates[rule * means.len() + term - blocks] = slope;
                    if blocks > 0 {
                        step.intercepts[rule] -= slope * means[term - blocks];
                    }
                }
            }
        }
        for (intercept, own) in
            step.intercepts.iter_mut().zip(step.offsets.chunks_mut(blocks.max(1)))
        {
            let mean: f64 = own.iter().zip(shares).map(|(offset, share)| offset * share).sum();
            own.iter_mut().for_each(|offset| *offset -= mean);
            *intercept += mean;
        }
        if rules > 1 {
            // What all classes have in common changes no probability.
            for values in [&mut step.intercepts, &mut step.covariates, &mut step.offsets] {
                let len = values.len() / rules;
                for at in 0..len {
                    let mean = values[at..].iter().step_by(len).sum::<f64>() / rules as f64;
                    values[at..].iter_mut().step_by(len).for_each(|value| *value -= mean);
                }
            }
        }
        Ok(step)
    }
}

/// In order, the places of the unpenalised terms and of the genes that are `wanted`.
fn places(ctx: &Context, problem: &Problem, wanted: impl Fn(Place) -> bool) -> Result<Vec<Place>> {
    let (rules, columns) = (problem.loss.rules, problem.columns());
    let mut places = ctx.reserve(rules.saturating_mul(columns), "the working set")?;
    for rule in 0..rules {
        let all = (0..columns).map(|column| Place { rule, column });
        places.extend(all.filter(|&place| place.column >= problem.genes || wanted(place)));
    }
    Ok(places)
}
