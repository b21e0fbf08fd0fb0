//! One Cox model, with its tests and checks.

use super::baseline::Baseline;
use super::concordance::{Concordance, count_pairs};
use super::covariates::{complete_rows, scaled};
use super::likelihood::{Derivatives, Models, Ties};
use super::newton::{Search, TermStatus, maximize};
use super::proportional::check_hazards;
use crate::base::numeric::lanes::Lanes;
use crate::base::numeric::ldl::{Ldl, packed};
use crate::base::numeric::tails::{chi_square, critical_z};
use crate::base::runtime::context::begin;
use crate::base::runtime::error::ensure;
use crate::survival::risk_sets::data::Survival;
use crate::survival::risk_sets::steps::RiskSets;
use crate::{Context, Matrix, Result};

pub(crate) const TOLERANCE: f64 = 1e-10;

/// Settings of [`cox_fit`].
#[derive(Debug, Clone)]
pub struct CoxOptions {
    /// How tied events are treated. Default: Efron's way.
    pub ties: Ties,
    /// The confidence level. Default: 0.95.
    pub conf_level: f64,
}

impl Default for CoxOptions {
    fn default() -> Self {
        Self { ties: Ties::default(), conf_level: 0.95 }
    }
}

/// A row for each covariate. A collinear one has NaN throughout.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Coefficients {
    /// The log hazard ratio per unit; plus or minus infinity under separation.
    pub estimate: Vec<f64>,
    /// Its standard error.
    pub std_error: Vec<f64>,
    /// The hazard ratio per unit.
    pub hazard_ratio: Vec<f64>,
    /// Its lower Wald limit.
    pub lower: Vec<f64>,
    /// Its upper Wald limit.
    pub upper: Vec<f64>,
    /// Wald's p-value or, for an infinite ratio, that of the likelihood ratio without this term.
    pub p_value: Vec<f64>,
    /// Its natural logarithm, which stays finite below 1e-308.
    pub log_p: Vec<f64>,
    /// Whether the coefficient could be estimated.
    pub status: Vec<TermStatus>,
    /// The chi-square, on one degree of freedom, against a hazard ratio that is constant in time.
    pub ph_statistic: Vec<f64>,
    /// Its p-value.
    pub ph_p_value: Vec<f64>,
}

/// A chi-square test.
#[derive(Debug, Clone, PartialEq)]
pub struct ChiSquare {
    /// The statistic; NaN if the test does not apply.
    pub statistic: f64,
    /// Its degrees of freedom.
    pub df: usize,
    /// The p-value.
    pub p_value: f64,
    /// Its natural logarithm.
    pub log_p: f64,
}

impl ChiSquare {
    pub(crate) fn new(statistic: f64, df: usize) -> Self {
        let statistic = if df == 0 || statistic < 0.0 { 0.0 } else { statistic };
        let tail = chi_square(statistic, df as f64);
        Self { statistic, df, p_value: tail.p, log_p: tail.log_p }
    }
}

/// A fitted Cox model.
#[derive(Debug, Clone, PartialEq)]
pub struct CoxFit {
    /// The coefficients.
    pub coefficients: Coefficients,
    /// Their covariance matrix, row after row; NaN for terms without a finite estimate.
    pub covariance: Vec<f64>,
    /// The log partial likelihood without the covariates, then with them.
    pub loglik: Vec<f64>,
    /// The likelihood ratio test of all covariates.
    pub likelihood_ratio: ChiSquare,
    /// Wald's test of them, which does not apply under separation.
    pub wald: ChiSquare,
    /// The score test of them.
    pub score: ChiSquare,
    /// The joint test against proportional hazards; NaN if no term can be tested.
    pub proportional_hazards: ChiSquare,
    /// The concordance of the fitted risks.
    pub concordance: Concordance,
    /// Each subject's linear predictor, centred; NaN if it was dropped.
    pub risk: Vec<f64>,
    /// The subjects used.
    pub n: usize,
    /// Their events.
    pub events: usize,
    /// How many subjects were left out for a missing value.
    pub n_dropped: usize,
    /// What predicts the survival of new subjects.
    pub baseline: Baseline,
}

/// Fits a Cox model. `covariates` has one in each row and a subject in each column, as genes do.
///
/// A covariate that separates the events, or adds nothing to earlier ones, gets a status and does
/// not fail the fit. Each iteration takes time subjects × covariates², for up to 1,000 covariates.
pub fn cox_fit(
    ctx: &Context,
    survival: Survival,
    covariates: Matrix,
    options: &CoxOptions,
) -> Result<CoxFit> {
    begin!(ctx);
    let len = survival.checked_len()?;
    let terms = covariates.rows();
    let z = critical_z(options.conf_level)?;
    ensure!(terms > 0, "covariates: at least one is needed");
    let complete = complete_rows(ctx, &covariates, len)?;
    let time = survival.times_where(ctx, |row| complete[row])?;
    let data = Survival { time: &time, ..survival };
    let risk_sets = RiskSets::new(ctx, &data)?;
    let n = risk_sets.rows.len();
    let events = risk_sets.events();
    ensure!(events > 0, "event: no complete subject has one, so there is nothing to fit");
    let (x, spreads) = scaled(ctx, &covariates, risk_sets.rows.iter().copied())?;
    let present = ctx.collect(std::iter::repeat_n(Lanes::ONE, n), "the covariates")?;
    let models =
        Models { risk_sets: &risk_sets, ties: options.ties, terms, x: &x, present: &present };

    let mut found = Derivatives::new(ctx, &models)?;
    let best = search(ctx, &models, Search::from_zero(terms), &mut found)?;
    let beta: Vec<Lanes<1>> = best.beta.iter().map(|&beta| Lanes([beta])).collect();
    found.evaluate(ctx, &models, &beta, |_| 1.0)?;
    let information = |a: usize, b: usize| found.information[packed(a.max(b), a.min(b))].0[0];
    let mut solver = Ldl::default();
    let is_estimable =
        |term: usize| matches!(best.status[term], TermStatus::Ok | TermStatus::NotConverged);
    // Infinite terms stay in, because contrasts between them can be finite and uncertain.
    solver.factor(terms, information, |term| match best.status[term] {
        TermStatus::Collinear => f64::INFINITY,
        TermStatus::InfiniteRatio => 1e-13 * events as f64,
        _ => 0.0,
    });
    let estimable: Vec<bool> =
        (0..terms).map(|term| is_estimable(term) && solver.keeps(term)).collect();
    let mut covariance = solver.inverse();
    // Taken before the units are put back, in which a variance can overflow though its root does not.
    let errors: Vec<f64> = (0..terms)
        .map(|term| if estimable[term] { covariance[term * (terms + 1)].sqrt() } else { f64::NAN })
        .collect();
    for (at, entry) in covariance.iter_mut().enumerate() {
        let a = at / terms;
        let b = at % terms;
        *entry =
            if estimable[a] && estimable[b] { *entry / spreads[a] / spreads[b] } else { f64::NAN };
    }
    let wald = match best.status.contains(&TermStatus::InfiniteRatio) {
        true => f64::NAN,
        false => (0..terms * terms)
            .map(|at| (at / terms, at % terms))
            .map(|(a, b)| best.beta[a] * information(a, b) * best.beta[b])
            .sum(),
    };

    let (ph_each, ph_joint, ph_df) =
        check_hazards(ctx, &data, &models, &beta, &solver, &estimable)?;
    let mut coefficients = Coefficients::default();
    for (term, &status) in best.status.iter().enumerate() {
        let std_error = errors[term] / spreads[term];
        let (estimate, statistic) = match status {
            TermStatus::Collinear => (f64::NAN, f64::NAN),
            TermStatus::InfiniteRatio => {
                let mut without = Search::from_zero(terms);
                (0..terms)
                    .filter(|&k| k == term || best.status[k] == TermStatus::Collinear)
                    .for_each(|k| without.status[k] = TermStatus::Collinear);
                let loss = best.loglik - search(ctx, &models, without, &mut found)?.loglik;
                (f64::INFINITY.copysign(best.beta[term]), 2.0 * loss)
            }
            _ => (best.beta[term] / spreads[term], (best.beta[term] / errors[term]).powi(2)),
        };
        coefficients.push([estimate, std_error, z, statistic, ph_each[term]], status);
    }

    let predictors = (0..n).map(|subject| models.predictor(subject, &beta).0[0]);
    let mut risk = ctx.collect(std::iter::repeat_n(f64::NAN, len), "the subjects' risks")?;
    risk_sets
        .rows
        .iter()
        .zip(predictors.clone())
        .for_each(|(&row, predictor)| risk[row] = predictor);
    let df = best.status.iter().filter(|&&status| status != TermStatus::Collinear).count();
    let follow_up = (&data, &risk_sets, options.ties);
    let baseline = Baseline::new(ctx, follow_up, &covariates, &coefficients.estimate, &risk)?;
    Ok(CoxFit {
        coefficients,
        covariance,
        loglik: vec![best.initial_loglik, best.loglik],
        likelihood_ratio: ChiSquare::new(2.0 * (best.loglik - best.initial_loglik), df),
        wald: ChiSquare::new(wald, df),
        score: ChiSquare::new(best.score_test, df),
        proportional_hazards: match ph_df {
            0 => ChiSquare { statistic: f64::NAN, df: 0, p_value: f64::NAN, log_p: f64::NAN },
            _ => ChiSquare::new(ph_joint, ph_df),
        },
        concordance: count_pairs(ctx, &risk_sets, predictors)?,
        risk,
        n,
        events,
        n_dropped: risk_sets.dropped,
        baseline,
    })
}

pub(crate) fn search(
    ctx: &Context,
    models: &Models<1>,
    start: Search,
    found: &mut Derivatives<1>,
) -> Result<Search> {
    let mut searches = [start];
    maximize(ctx, models, &mut searches, TOLERANCE, found)?;
    let [best] = searches;
    Ok(best)
}

impl Coefficients {
    fn push(
        &mut self,
        [estimate, std_error, z, statistic, ph_statistic]: [f64; 5],
        status: TermStatus,
    ) {
        let tail = chi_square(statistic, 1.0);
        self.estimate.push(estimate);
        self.std_error.push(std_error);
        self.hazard_ratio.push(estimate.exp());
        self.lower.push((estimate - z * std_error).exp());
        self.upper.push((estimate + z * std_error).exp());
        self.p_value.push(tail.p);
        self.log_p.push(tail.log_p);
        self.status.push(status);
        self.ph_statistic.push(ph_statistic);
        self.ph_p_value.push(chi_square(ph_statistic, 1.0).p);
    }
}
