//! Maximising partial likelihoods by Newton's method, and telling when there is no maximum.

use strum::{Display, EnumString, VariantArray};

use super::likelihood::{Derivatives, Models};
use crate::base::numeric::lanes::Lanes;
use crate::base::numeric::ldl::{Ldl, packed};
use crate::{Context, Result};

const MAX_EVALUATIONS: usize = 100;
/// Information per event, on scaled covariates, below which a term adds nothing to the earlier ones.
const REDUNDANT: f64 = 1e-11;
/// A step that stays this long, on scaled covariates, while the likelihood is flat leads to infinity.
const LONG_STEP: f64 = 1e-2;
/// A search that rounding stops at a coefficient this large, on scaled covariates, was diverging.
const BEYOND_REASON: f64 = 100.0;
/// The likelihood is flat once Newton's method promises less than this.
const FLAT: f64 = 1e-9;

/// Whether a coefficient could be estimated.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Display, EnumString, VariantArray)]
#[strum(serialize_all = "snake_case")]
#[repr(i32)]
pub enum TermStatus {
    /// It could.
    Ok,
    /// The covariate separates the events, so the likelihood rises without end.
    InfiniteRatio,
    /// It is constant within risk sets or a combination of earlier covariates, and is left out.
    Collinear,
    /// The search stopped short of a maximum.
    NotConverged,
}

/// One model's search.
#[derive(Clone)]
pub(crate) struct Search {
    /// The best coefficients so far, on scaled covariates; large but finite where a ratio is infinite.
    pub beta: Vec<f64>,
    pub status: Vec<TermStatus>,
    pub loglik: f64,
    /// The log likelihood and the score test at the starting point.
    pub initial_loglik: f64,
    pub score_test: f64,
    /// Newton's step from `beta`, and the share of it that is being tried.
    step: Vec<f64>,
    stride: f64,
    finished: bool,
}

impl Search {
    /// Starts at `beta`. Terms whose status is collinear stay where they are.
    pub fn new(beta: Vec<f64>, status: Vec<TermStatus>) -> Self {
        let step = vec![0.0; beta.len()];
        let loglik = f64::NEG_INFINITY;
        Self {
            beta,
            status,
            loglik,
            initial_loglik: 0.0,
            score_test: 0.0,
            step,
            stride: 0.0,
            finished: false,
        }
    }

    pub fn from_zero(terms: usize) -> Self {
        Self::new(vec![0.0; terms], vec![TermStatus::Ok; terms])
    }

    /// Takes in the derivatives at the point that was tried, and chooses the next.
    fn advance<const L: usize>(
        &mut self,
        found: &Derivatives<L>,
        lane: usize,
        events: f64,
        tolerance: f64,
        solver: &mut Ldl,
    ) {
        let loglik = found.loglik.0[lane];
        let is_first = self.loglik == f64::NEG_INFINITY;
        let is_finite = found.information.iter().all(|entry| entry.0[lane].is_finite());
        if !(is_finite && loglik >= self.loglik - 1e-12 * loglik.abs()) {
            self.stride /= 2.0;
            if self.stride < 1e-3 {
                self.finish(false);
            }
            return;
        }
        self.beta.iter_mut().zip(&self.step).for_each(|(beta, step)| *beta += self.stride * step);
        let least_pivot = |term: usize| match self.status[term] {
            TermStatus::Collinear => f64::INFINITY,
            _ if is_first => REDUNDANT * events,
            _ => f64::EPSILON * events,
        };
        solver.factor(self.beta.len(), |a, b| found.information[packed(a, b)].0[lane], least_pivot);
        for (term, status) in self.status.iter_mut().enumerate() {
            if !solver.keeps(term) && *status == TermStatus::Ok {
                *status = if is_first { TermStatus::Collinear } else { TermStatus::InfiniteRatio };
            }
            self.step[term] = found.score[term].0[lane];
        }
        let promise = solver.solve(&mut self.step);
        if is_first {
            (self.initial_loglik, self.score_test) = (loglik, promise);
        }
        (self.loglik, self.stride) = (loglik, 1.0);
        let is_long = self.step.iter().any(|step| step.abs() > LONG_STEP);
        if promise < if is_long { FLAT } else { tolerance } {
            self.finish(true);
            // So close to the top, the last step needs no evaluation.
            self.loglik += promise / 2.0;
            self.beta.iter_mut().zip(&self.step).for_each(|(beta, step)| *beta += step);
        }
    }

    fn finish(&mut self, converged: bool) {
        (self.finished, self.stride) = (true, 0.0);
        for ((status, step), beta) in self.status.iter_mut().zip(&self.step).zip(&self.beta) {
            let runs_away = match converged {
                true => step * beta > 0.0 && step.abs() > LONG_STEP * beta.abs().max(1.0),
                false => beta.abs() > BEYOND_REASON,
            };
            if *status == TermStatus::Ok && runs_away {
                *status = TermStatus::InfiniteRatio;
            }
        }
        if !converged && !self.status.contains(&TermStatus::InfiniteRatio) {
            let open = self.status.iter_mut().filter(|status| **status == TermStatus::Ok);
            open.for_each(|status| *status = TermStatus::NotConverged);
        }
    }
}

/// Runs one search per lane, until Newton's method promises each a gain below `tolerance`.
pub(crate) fn maximize<const L: usize>(
    ctx: &Context,
    models: &Models<L>,
    searches: &mut [Search],
    tolerance: f64,
    found: &mut Derivatives<L>,
) -> Result<()> {
    let mut trial = vec![Lanes::<L>::ZERO; models.terms];
    let mut solver = Ldl::default();
    let events = models.risk_sets.events() as f64;
    for _ in 0..MAX_EVALUATIONS {
        if searches.iter().all(|search| search.finished) {
            return Ok(());
        }
        ctx.poll(0.0)?;
        for (lane, search) in searches.iter().enumerate() {
            for ((trial, beta), step) in trial.iter_mut().zip(&search.beta).zip(&search.step) {
                trial.0[lane] = beta + search.stride * step;
            }
        }
        found.evaluate(ctx, models, &trial, |_| 1.0)?;
        for (lane, search) in searches.iter_mut().enumerate().filter(|(_, search)| !search.finished)
        {
            search.advance(found, lane, events, tolerance, &mut solver);
        }
    }
    searches.iter_mut().filter(|search| !search.finished).for_each(|search| search.finish(false));
    Ok(())
}
