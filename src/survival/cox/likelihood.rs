//! The partial likelihood with its two derivatives, for several models side by side.

use strum::{Display, EnumString, VariantArray};

use crate::base::numeric::lanes::{Lanes, LogSum};
use crate::base::numeric::ldl::packed;
use crate::base::numeric::simd::{any_negative, widest};
use crate::survival::risk_sets::steps::{RiskSets, Step};
use crate::{Context, Result};

/// While all linear predictors lie within this of zero, their exponentials need no shifting.
const TAME: f64 = 200.0;
/// Sums that leavers have cut to this share of their peak have lost too many digits.
const DEPLETED: f64 = 1e-4;
/// Multiplications between looks for a cancellation.
const POLL_WORK: usize = 1 << 22;

/// How events at one time share their risk set.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Display, EnumString, VariantArray)]
#[strum(serialize_all = "snake_case")]
#[repr(i32)]
pub enum Ties {
    /// Efron's approximation: the tied events leave it by degrees.
    #[default]
    Efron,
    /// Breslow's: each sees all of it.
    Breslow,
}

/// The data of `L` models on the same subjects.
#[derive(Clone, Copy)]
pub(crate) struct Models<'a, const L: usize> {
    pub risk_sets: &'a RiskSets,
    pub ties: Ties,
    pub terms: usize,
    /// Each subject's scaled covariates, in the order of the risk sets.
    pub x: &'a [Lanes<L>],
    /// 1 where a subject takes part in a model, else 0.
    pub present: &'a [Lanes<L>],
}

/// The log likelihood, its gradient and the packed information matrix.
pub(crate) struct Derivatives<const L: usize> {
    pub loglik: Lanes<L>,
    pub score: Vec<Lanes<L>>,
    pub information: Vec<Lanes<L>>,
    risk: Vec<Lanes<L>>,
    sums: Vec<Lanes<L>>,
}

impl<const L: usize> Derivatives<L> {
    pub fn new(ctx: &Context, models: &Models<L>) -> Result<Self> {
        let terms = models.terms;
        let pairs = packed(models.terms, 0);
        Ok(Self {
            loglik: Lanes::ZERO,
            score: vec![Lanes::ZERO; terms],
            information: ctx.zeros(pairs, "the information matrix")?,
            risk: ctx.zeros(models.present.len(), "the subjects' risks")?,
            sums: ctx.zeros(3 * terms + 2 * pairs, "the information matrix")?,
        })
    }

    /// Evaluates at `beta`. The derivatives weigh each event time by `weight(time)`.
    pub fn evaluate(
        &mut self,
        ctx: &Context,
        models: &Models<L>,
        beta: &[Lanes<L>],
        weight: impl Fn(f64) -> f64,
    ) -> Result<()> {
        widest(
            #[inline(always)]
            || match models.terms {
                // With one term, known to the compiler, the sums stay in registers.
                1 => {
                    let (mut sums, mut totals) = ([Lanes::ZERO; 5], [Lanes::ZERO; 2]);
                    let (score, information) = totals.split_at_mut(1);
                    let models = Models { terms: 1, ..*models };
                    self.loglik = models.sweep(
                        ctx,
                        beta,
                        &weight,
                        &mut self.risk,
                        &mut sums,
                        [score, information],
                    )?;
                    (self.score[0], self.information[0]) = totals.into();
                    Ok(())
                }
                _ => {
                    let totals = [self.score.as_mut_slice(), &mut self.information];
                    self.loglik =
                        models.sweep(ctx, beta, &weight, &mut self.risk, &mut self.sums, totals)?;
                    Ok(())
                }
            },
        )
    }
}

/// The risk-weighted sums of 1, x and xxᵀ over some subjects.
struct Sums<'a, const L: usize> {
    risk: Lanes<L>,
    first: &'a mut [Lanes<L>],
    second: &'a mut [Lanes<L>],
}

impl<'a, const L: usize> Sums<'a, L> {
    #[inline(always)]
    fn new(memory: &'a mut [Lanes<L>], terms: usize) -> Self {
        let (first, second) = memory.split_at_mut(terms);
        Self { risk: Lanes::ZERO, first, second }
    }

    #[inline(always)]
    fn clear(&mut self) {
        self.risk = Lanes::ZERO;
        self.first.fill(Lanes::ZERO);
        self.second.fill(Lanes::ZERO);
    }

    #[inline(always)]
    fn scale(&mut self, factor: Lanes<L>) {
        self.risk = self.risk * factor;
        self.first.iter_mut().chain(&mut *self.second).for_each(|sum| *sum = *sum * factor);
    }

    #[inline(always)]
    fn add(&mut self, risk: Lanes<L>, x: &[Lanes<L>]) {
        self.risk += risk;
        self.first.iter_mut().zip(x).for_each(|(sum, &x)| *sum += risk * x);
        add_outer(self.second, risk, x);
    }
}

/// The sums over those at risk. Each risk is exp(predictor - shift).
struct RiskSet<'a, const L: usize> {
    sums: Sums<'a, L>,
    models: &'a Models<'a, L>,
    beta: &'a [Lanes<L>],
    /// The unshifted risks, if the predictors are tame; else the shift follows the largest of them.
    tame: Option<&'a [Lanes<L>]>,
    shift: Lanes<L>,
    peak: Lanes<L>,
}

impl<const L: usize> RiskSet<'_, L> {
    #[inline(always)]
    fn clear(&mut self) {
        self.sums.clear();
        self.peak = Lanes::ZERO;
        self.shift = Lanes::splat(if self.tame.is_some() { 0.0 } else { -1e300 });
    }

    #[inline(always)]
    fn risk(&self, subject: usize) -> Lanes<L> {
        match self.tame {
            Some(risks) => risks[subject],
            None => {
                self.models.present[subject]
                    * exp_to_one(self.models.predictor(subject, self.beta) - self.shift)
            }
        }
    }

    #[inline(always)]
    fn join(&mut self, subject: usize) {
        if self.tame.is_none() {
            let absent = (Lanes::ONE - self.models.present[subject]) * Lanes::splat(1e300);
            let shift = self.shift.at_least(self.models.predictor(subject, self.beta) - absent);
            let factor = exp_to_one(self.shift - shift);
            self.sums.scale(factor);
            self.shift = shift;
            self.peak = self.peak * factor;
        }
        self.sums.add(self.risk(subject), self.models.of(subject));
    }

    /// Takes out a step's leavers; `first` is the first subject of its stratum.
    #[inline(always)]
    fn leave(&mut self, step: &Step, first: usize) {
        let risk_sets = self.models.risk_sets;
        self.peak = self.peak.at_least(self.sums.risk);
        for &subject in risk_sets.leavers(step) {
            self.sums.add(Lanes::ZERO - self.risk(subject), self.models.of(subject));
        }
        if any_negative((self.sums.risk - self.peak * Lanes::splat(DEPLETED)).0.into_iter()) {
            self.clear();
            for subject in
                (first..step.censored.end).filter(|&subject| !risk_sets.has_left(subject, step))
            {
                self.join(subject);
            }
        }
    }
}

/// e to powers that ought not to be positive; far below zero it stays negligible but above zero.
#[inline(always)]
fn exp_to_one<const L: usize>(powers: Lanes<L>) -> Lanes<L> {
    powers.map(|power| power.clamp(-300.0, 0.0)).exp()
}

/// Adds `factor` × xxᵀ to a packed triangle.
#[inline(always)]
fn add_outer<const L: usize>(triangle: &mut [Lanes<L>], factor: Lanes<L>, x: &[Lanes<L>]) {
    for (row, &a) in x.iter().enumerate() {
        let scaled = factor * a;
        triangle[packed(row, 0)..][..=row]
            .iter_mut()
            .zip(x)
            .for_each(|(sum, &b)| *sum += scaled * b);
    }
}

impl<const L: usize> Models<'_, L> {
    #[inline(always)]
    fn of(&self, subject: usize) -> &[Lanes<L>] {
        &self.x[subject * self.terms..][..self.terms]
    }

    #[inline(always)]
    pub fn predictor(&self, subject: usize, beta: &[Lanes<L>]) -> Lanes<L> {
        self.of(subject).iter().zip(beta).fold(Lanes::ZERO, |sum, (&x, &beta)| sum + x * beta)
    }

    /// Fills the score and the information, and returns the log likelihood.
    #[inline(always)]
    fn sweep(
        &self,
        ctx: &Context,
        beta: &[Lanes<L>],
        weight: &impl Fn(f64) -> f64,
        risk: &mut [Lanes<L>],
        memory: &mut [Lanes<L>],
        [score, information]: [&mut [Lanes<L>]; 2],
    ) -> Result<Lanes<L>> {
        let terms = self.terms;
        let beta = &beta[..self.terms];
        let mut most = Lanes::ZERO;
        for (subject, (risk, &present)) in risk.iter_mut().zip(self.present).enumerate() {
            let predictor = self.predictor(subject, beta);
            most = most.at_least(predictor.map(f64::abs));
            *risk = present * predictor.exp();
        }
        let tame = most.0.iter().all(|&most| most < TAME).then_some(&*risk);
        score.fill(Lanes::ZERO);
        information.fill(Lanes::ZERO);
        let (mean, memory) = memory.split_at_mut(terms);
        let (at_risk, tied) = memory.split_at_mut(terms + packed(terms, 0));
        let (sums, mut tied) = (Sums::new(at_risk, terms), Sums::new(tied, terms));
        let mut set =
            RiskSet { sums, models: self, beta, tame, shift: Lanes::ZERO, peak: Lanes::ZERO };
        let (mut linear, mut logs) = (Lanes::ZERO, LogSum::ZERO);
        let poll_every = POLL_WORK.div_ceil(information.len() * L);
        let mut next_poll = poll_every;

        for stratum in self.risk_sets.strata() {
            set.clear();
            for step in stratum {
                if step.censored.start >= next_poll {
                    next_poll = step.censored.start + poll_every;
                    ctx.poll(step.censored.start as f64 / risk.len() as f64)?;
                }
                for subject in step.censored.clone() {
                    set.join(subject);
                }
                if step.empties {
                    set.clear();
                } else if !step.leavers.is_empty() {
                    set.leave(step, stratum[0].censored.start);
                }
                for subject in step.events.clone() {
                    set.join(subject);
                }
                let at_risk = &set.sums;
                let weight = Lanes::splat(weight(step.time));
                let by_degrees = self.ties == Ties::Efron && step.events.len() > 1;
                let mut events = Lanes::ZERO;
                if by_degrees {
                    tied.clear();
                }
                for subject in step.events.clone() {
                    let x = self.of(subject);
                    let present = self.present[subject];
                    if by_degrees {
                        tied.add(set.risk(subject), x);
                    }
                    events += present;
                    linear += present * (self.predictor(subject, beta) - set.shift);
                    score.iter_mut().zip(x).for_each(|(score, &x)| *score += weight * present * x);
                }

                // Each event that is present meets the risk set less `share` of the tied events.
                let (mut share, mut on_all, mut on_tied) = (Lanes::ZERO, Lanes::ZERO, Lanes::ZERO);
                for subject in step.events.clone() {
                    let present = self.present[subject];
                    let total =
                        (at_risk.risk - share * tied.risk) * present + (Lanes::ONE - present);
                    let inverse = present / total;
                    logs.add(total);
                    for term in 0..terms {
                        mean[term] = (at_risk.first[term] - share * tied.first[term]) * inverse;
                        score[term] -= weight * mean[term];
                    }
                    add_outer(information, Lanes::ZERO - weight, mean);
                    on_all += weight * inverse;
                    if by_degrees {
                        on_tied += weight * inverse * share;
                        share += present / events.at_least(Lanes::ONE);
                    }
                }
                for ((information, &all), &tied) in
                    information.iter_mut().zip(&*at_risk.second).zip(&*tied.second)
                {
                    *information += on_all * all - on_tied * tied;
                }
            }
        }
        Ok(linear - logs.total())
    }
}
