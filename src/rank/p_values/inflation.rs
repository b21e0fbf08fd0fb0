//! How much too large an F is when samples differ in noise.
//!
//! F exceeds f when Q = between - λ(within + the prior's squares) is positive, with λ = qf/(df + prior
//! df) for q tested terms. Q is a quadratic form in normal errors of variances V, so its cumulant
//! function K(s) is a log determinant, and exp(min K) is the size of the tail. The F that has the same
//! min K among equally noisy samples is the fair one. A noisy class inflates F at every size; one noisy
//! sample only at small ones, since it swells the residuals too.

use crate::base::numeric::ldl::{Ldl, packed};
use crate::base::numeric::simd::{dot, sum_by, sum_pairs, vectorized};
use crate::rank::linear::LinearModel;
use crate::{Context, Result};

/// The inflation is tabulated at F = 2, 4, 8, ….
const POINTS: usize = 8;
/// With more terms the table would take longer than the ranking.
const MOST_TERMS: usize = 24;

pub(in crate::rank) struct Inflation([f64; POINTS]);

impl Inflation {
    pub const NONE: Self = Self([1.0; POINTS]);

    /// `variances` are relative to the residual variance. A test whose denominator is fixed has an
    /// infinite `prior_df`.
    pub fn new(
        ctx: &Context,
        model: &LinearModel,
        variances: &[f64],
        prior_df: f64,
    ) -> Result<Self> {
        // Estimates of equal variances differ this much by chance.
        if sum_by(variances, |variance| (variance - 1.0).powi(2)) < 0.02 * variances.len() as f64
            && Self::of_means(model, variances) < 1.05
            || variances.is_empty()
        {
            return Ok(Self::NONE);
        } else if model.terms.len() > MOST_TERMS {
            return Ok(Self([Self::of_means(model, variances).max(1.0); POINTS]));
        }
        let tested = model.tested() as f64;
        let prior_df = prior_df.min(1e6);
        let df = (variances.len() - model.blocks.len() - model.terms.len()) as f64 + prior_df;
        let even =
            |f: f64| tested * f.ln() - (tested + df) * (tested * (f - 1.0) / (tested + df)).ln_1p();
        let precise = |term: &Vec<f64>| sum_pairs(term, variances, |x, variance| x * x / variance);
        let reach = model.terms[model.nuisance..].iter().map(precise).fold(f64::MAX, f64::min);
        let work = 50 * POINTS * variances.len() * model.terms.len().pow(2);
        let found = ctx.map(work, POINTS, |_, point| {
            let f = f64::from(2 << point);
            let form = Form { model, variances, prior_df, lambda: tested * f / df };
            let least = vectorized(
                #[inline(always)]
                || least_of(reach, |tilt| form.cumulant(tilt)),
            );
            let (mut low, mut high) = (1.0, f);
            for _ in 0..30 {
                let middle = f64::midpoint(low, high);
                *(if even(middle) > least { &mut low } else { &mut high }) = middle;
            }
            Ok(f / high)
        })?;
        let mut table = [1.0; POINTS];
        table.copy_from_slice(&found);
        // An F near its mean has no tail to go by.
        for point in
            (0..POINTS - 1).rev().filter(|&point| found[point] > 0.6 * f64::from(2 << point))
        {
            table[point] = table[point].max(table[point + 1]);
        }
        Ok(Self(table))
    }

    /// The ratio of the expected mean squares.
    fn of_means(model: &LinearModel, variances: &[f64]) -> f64 {
        let own = |term: &Vec<f64>| sum_pairs(term, variances, |x, variance| x * x * variance);
        model.terms[model.nuisance..].iter().map(own).sum::<f64>() / model.tested() as f64
    }

    /// The same, unless the noise makes F too small; then the ratio of that, which is below 1.
    pub fn or_deflation(self, model: &LinearModel, variances: &[f64]) -> Self {
        let ratio = if variances.is_empty() { 1.0 } else { Self::of_means(model, variances) };
        if ratio < 0.95 { Self([ratio; POINTS]) } else { self }
    }

    pub fn at(&self, f: f64) -> f64 {
        let place = (f.log2() - 1.0).clamp(0.0, POINTS as f64 - 1.001);
        let below = self.0[place as usize];
        let above = self.0[place as usize + 1];
        below + place.fract() * (above - below)
    }

    pub fn smallest(&self) -> f64 {
        self.0.into_iter().fold(f64::MAX, f64::min)
    }

    pub fn largest(&self) -> f64 {
        self.0.into_iter().fold(1.0, f64::max)
    }
}

struct Form<'a> {
    model: &'a LinearModel,
    variances: &'a [f64],
    prior_df: f64,
    lambda: f64,
}

impl Form<'_> {
    /// 2K at s = tilt/2; infinite beyond its range. The matrix is a diagonal one less the blocks' and
    /// the terms' projections, so the blocks are eliminated one by one and a small determinant is left.
    #[inline(always)]
    fn cumulant(&self, tilt: f64) -> f64 {
        let model = self.model;
        let shrink = tilt * self.lambda;
        let weights: Vec<f64> = self.variances.iter().map(|v| v / (1.0 + shrink * v)).collect();
        let mut log_determinant = self.prior_df * shrink.ln_1p()
            + std::f64::consts::LN_2
                * sum_by(self.variances, |v| crate::base::numeric::simd::log2(1.0 + shrink * v));
        let terms = &model.terms;
        let mut products = Vec::new();
        for (row, term) in terms.iter().enumerate() {
            let weighted: Vec<f64> =
                term.iter().zip(&weights).map(|(x, weight)| x * weight).collect();
            products.extend(terms[..=row].iter().map(|other| dot(&weighted, other)));
        }
        for block in &model.blocks {
            let weights = &weights[block.clone()];
            let gain = shrink / block.len() as f64;
            let pivot = 1.0 - gain * sum_by(weights, |weight| weight);
            log_determinant += pivot.ln();
            let sums: Vec<f64> =
                terms.iter().map(|term| dot(&term[block.clone()], weights)).collect();
            for row in 0..terms.len() {
                (0..=row).for_each(|column| {
                    products[packed(row, column)] += gain * sums[row] * sums[column] / pivot
                });
            }
        }
        let root = |term: usize| (shrink + if term < model.nuisance { 0.0 } else { tilt }).sqrt();
        let entry = |row, column| {
            f64::from(row == column) - root(row) * root(column) * products[packed(row, column)]
        };
        let mut factors = Ldl::default();
        factors.factor(terms.len(), entry, |_| 0.0);
        -(log_determinant + factors.log_determinant())
    }
}

/// The least value of a convex function that is 0 at 0, up to `reach`, by golden sections.
#[inline(always)]
fn least_of(reach: f64, function: impl Fn(f64) -> f64) -> f64 {
    const SHORT: f64 = 0.381_966_011;
    let mut low = 0.0;
    let mut best = (0.0, 0.0);
    let mut high = reach;
    for _ in 0..22 {
        let far = if high - best.0 > best.0 - low { high } else { low };
        let at = best.0 + SHORT * (far - best.0);
        let value = function(at);
        let (bound, is_above) =
            if value < best.1 { (best.0, at < best.0) } else { (at, at > best.0) };
        *(if is_above { &mut high } else { &mut low }) = bound;
        if value < best.1 {
            best = (at, value);
        }
    }
    best.1
}
