//! The table of scores, p-values and ranks.

use super::cohort::Cohort;
use super::outcome::Outcome;
use super::p_values::{PValues, p_values};
use super::ranker::{Effect, RankOptions, Ranker};
use super::score::{GeneStatus, order_genes};
use super::scoring::{Test, expression_of, with_unread};
use crate::base::counts::judged;
use crate::base::numeric::simd::or_zero;
use crate::base::numeric::tails::Tail;
use crate::base::runtime::context::begin;
use crate::survival::PMethod;
use crate::{AdjustOptions, Context, Dropped, Matrix, Result, Values, adjust_p};

/// Every gene's score, in the order of the matrix.
#[derive(Debug, Clone, PartialEq)]
pub struct Ranking {
    /// The method's statistic; NaN for a gene that could not be scored.
    pub statistic: Vec<f64>,
    /// The two-sided p-value that holds among many genes; NaN where the method or the gene has none.
    pub p_value: Vec<f64>,
    /// Its natural logarithm, which stays finite below 1e-308.
    pub log_p: Vec<f64>,
    /// Its adjustment, by default Benjamini-Hochberg, over the genes that have a p-value.
    pub p_adjusted: Vec<f64>,
    /// 1 for the most relevant gene; ties go by gene order.
    pub rank: Vec<usize>,
    /// What the ranks go by: never negative, larger is better, and 0 for an unscored gene.
    pub relevance: Vec<f64>,
    /// Whether the gene could be scored.
    pub status: Vec<GeneStatus>,
    /// The effect size.
    pub effect: Vec<f64>,
    /// What the effect size measures.
    pub effect_kind: Effect,
    /// The genes from the most to the least relevant.
    pub order: Vec<usize>,
    /// The samples and outcomes that had no partner.
    pub dropped: Dropped,
    /// For `logrank` and `cutpoint`, the value that the upper group exceeds; else empty.
    pub cutpoint: Vec<f64>,
    /// The test in words, with its weights, covariates and strata.
    pub test: String,
    /// Whether the matrix was taken as counts, and so normalised and logged, or as it is.
    pub values: Values,
    /// For counts, each sample's normalisation factor, or NaN if it was left out; else empty.
    pub factors: Vec<f64>,
    /// The p-value by the statistic's textbook law, as R's packages give it.
    pub p_asymptotic: Vec<f64>,
    /// Where `p_value` came from.
    pub p_method: Vec<PMethod>,
}

/// Scores and ranks every gene against an outcome.
///
/// Each gene uses the values that it has. One that cannot be scored gets a status and the last
/// rank, and does not count as a test. The scores from class moments read the matrix once.
pub fn rank_genes(ctx: &Context, x: Matrix, y: Outcome, options: &RankOptions) -> Result<Ranking> {
    begin!(ctx);
    let (cohort, dropped) = Cohort::new(ctx, &x, y)?;
    let expression = expression_of(ctx, &judged(ctx, x)?, &cohort)?;
    let test = Test::new(ctx, &expression, &cohort, options.method)?;
    let scored = test.score(ctx, options)?;
    let (mut order, tested) = order_genes(ctx, &scored.scores)?;
    let PValues { asymptotic, holding } = p_values(ctx, &test, &scored, &order[..tested])?;
    let holding = expression.expand(ctx, holding, (Tail::MISSING, PMethod::Asymptotic))?;
    let scores = with_unread(ctx, &expression, scored.scores)?;
    if scores.len() > order.len() {
        order = order_genes(ctx, &scores)?.0;
    }
    let splits = if matches!(options.method, Ranker::Logrank | Ranker::Cutpoint) {
        &scores[..]
    } else {
        &[]
    };
    let genes = scores.len();
    let what = "the ranking";
    let p_value = ctx.collect(holding.iter().map(|own| own.0.p), what)?;
    let mut rank = ctx.zeros(genes, what)?;
    order.iter().zip(1..).for_each(|(&gene, place)| rank[gene] = place);
    Ok(Ranking {
        statistic: ctx.collect(scores.iter().map(|score| score.statistic), what)?,
        p_adjusted: adjust_p(ctx, &p_value, &AdjustOptions { method: options.adjustment })?,
        relevance: ctx.collect(scores.iter().map(|score| or_zero(score.relevance)), what)?,
        status: ctx.collect(scores.iter().map(|score| score.status), what)?,
        effect: ctx.collect(scores.iter().map(|score| score.effect), what)?,
        cutpoint: ctx.collect(splits.iter().map(|score| score.cut), what)?,
        p_asymptotic: expression.expand(ctx, asymptotic, f64::NAN)?,
        p_method: ctx.collect(holding.iter().map(|own| own.1), what)?,
        log_p: ctx.collect(holding.iter().map(|own| own.0.log_p), what)?,
        p_value,
        rank,
        effect_kind: scored.effect,
        order,
        dropped,
        test: test.describe(ctx, &cohort)?,
        values: expression.values(),
        factors: expression.factors.clone(),
    })
}
