//! Empirical Bayes moderation of the genes' variances (Smyth 2004).

use statrs::function::gamma::digamma;

use super::class_moments::Anova;
use crate::rank::score::{GeneStatus, Score};
use crate::{Context, Result};

/// Variances below this share of the median would dominate the spread of their logarithms.
const VARIANCE_FLOOR: f64 = 1e-5;

/// Scores each gene against its variance shrunk towards a prior fitted to all of them.
pub(crate) fn moderate(ctx: &Context, genes: &[Anova]) -> Result<(Vec<Score>, Prior)> {
    let usable = || genes.iter().filter(|gene| gene.status == GeneStatus::Ok);
    let prior = Prior::fit(ctx, genes)?;
    let pooled_df: f64 = usable().map(|gene| gene.within_df).sum();
    let scores = genes.iter().map(|gene| {
        let variance = prior.shrink(gene.variance, gene.within_df);
        gene.score_against(variance, (gene.within_df + prior.df).min(pooled_df))
    });
    Ok((ctx.collect(scores, "the genes' scores")?, prior))
}

/// A scaled inverse chi-square law of the true variances.
#[derive(Clone, Copy, Default)]
pub(crate) struct Prior {
    pub variance: f64,
    pub df: f64,
}

impl Prior {
    /// A gene's variance on `df` degrees of freedom, moved towards the prior's.
    pub fn shrink(&self, variance: f64, df: f64) -> f64 {
        let own_share = df / (df + self.df);
        own_share * variance + (1.0 - own_share) * self.variance
    }

    /// Matches the mean and variance of the log variances.
    pub fn fit(ctx: &Context, genes: &[Anova]) -> Result<Self> {
        let genes = || genes.iter().filter(|gene| gene.status == GeneStatus::Ok);
        let mut values = ctx.collect(genes().map(|gene| gene.variance), "the genes' variances")?;
        let count = values.len() as f64;
        if count < 2.0 {
            return Ok(Self::default());
        }
        let floor = VARIANCE_FLOOR * crate::base::numeric::ranks::median(&mut values);

        // Bias and sampling variance of a log variance depend only on its whole degrees of freedom.
        let most_df = genes().fold(0, |most, gene| most.max(gene.within_df as usize));
        let mut by_df = vec![None; most_df + 1];
        let (mut total, mut sampling) = (0.0, 0.0);
        for (value, gene) in values.iter_mut().zip(genes()) {
            let df = gene.within_df;
            let (bias, noise) =
                *by_df[df as usize].get_or_insert_with(|| (log_bias(df), trigamma(df / 2.0).0));
            total += gene.variance.max(floor);
            *value = gene.variance.max(floor).ln() - bias;
            sampling += noise;
        }
        let mean = values.iter().sum::<f64>() / count;
        let spread = values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1.0);
        let excess = spread - sampling / count;
        if excess <= 0.0 {
            return Ok(Self { variance: total / count, df: f64::INFINITY });
        }
        let df = 2.0 * inverse_trigamma(excess);
        Ok(Self { variance: (mean + log_bias(df)).exp(), df })
    }
}

/// The mean of ln(X / df) for a chi-square variable X.
fn log_bias(df: f64) -> f64 {
    digamma(df / 2.0) - (df / 2.0).ln()
}

/// The trigamma function and its derivative, by recurrence up to the asymptotic series.
fn trigamma(mut x: f64) -> (f64, f64) {
    const BERNOULLI: [f64; 5] = [1.0 / 6.0, -1.0 / 30.0, 1.0 / 42.0, -1.0 / 30.0, 5.0 / 66.0];
    let (mut value, mut slope) = (0.0, 0.0);
    while x < 20.0 {
        value += x.powi(-2);
        slope -= 2.0 * x.powi(-3);
        x += 1.0;
    }
    let powers = [(1, 1.0), (2, 0.5)].into_iter().chain((3..).step_by(2).zip(BERNOULLI));
    for (power, coefficient) in powers {
        let term = coefficient * x.powi(-power);
        value += term;
        slope -= f64::from(power) * term / x;
    }
    (value, slope)
}

/// Newton's method on the reciprocal, which is nearly linear and so converges from the right.
fn inverse_trigamma(target: f64) -> f64 {
    let mut x = 0.5 + 1.0 / target;
    for _ in 0..100 {
        let (value, slope) = trigamma(x);
        let step = value * (1.0 - value / target) / slope;
        x += step;
        if step.abs() < 1e-13 * x {
            break;
        }
    }
    x
}
