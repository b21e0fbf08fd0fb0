//! Which corrections each ranker's p-values get.

use super::inflation::Inflation;
use super::noise::{LEAST_GENES, Reading, sample_variances};
use super::pooled::pooled_shares;
use crate::base::numeric::ranks::Ranks;
use crate::base::numeric::saddlepoint::{Saddlepoint, Tails};
use crate::base::numeric::simd::vectorized;
use crate::base::numeric::sort::sorted;
use crate::base::numeric::tails::{Tail, fisher};
use crate::rank::linear::{LANES, LinearModel, Tile};
use crate::rank::ranker::Ranker;
use crate::rank::score::{Null, Score};
use crate::rank::scoring::{Scored, Test};
use crate::rank::univariate::survival::FollowUp;
use crate::survival::PMethod;
use crate::{Context, Result};

/// Genes per task when textbook tails are taken.
const BLOCK: usize = 512;
/// A correction of ln p by less than this is not made…
const NEGLIGIBLE: f64 = 0.1;
/// …nor one for noise by less than this, since the samples' variances are only estimates.
const NEGLIGIBLE_RESCALING: f64 = 0.35;
/// Up to this many degrees of freedom, a gene's own permutations are too few to reach a small p.
const FEW_DF: usize = 24;
/// Up to this many patients, every split of them is enumerated.
const ENUMERATED: usize = 13;
/// With this many in each class, a gene's kurtosis changes even a p of 1e-6 by less than a third.
const LARGE_GROUP: f64 = 150.0;
/// A design is balanced if no sample counts for more than this many times the mean in its test.
const BALANCED: f64 = 2.05;

/// Each analysed gene's p-values.
pub(in crate::rank) struct PValues {
    pub asymptotic: Vec<f64>,
    pub holding: Vec<(Tail, PMethod)>,
}

/// `order` has the genes that have a score, best first.
pub(in crate::rank) fn p_values(
    ctx: &Context,
    test: &Test,
    scored: &Scored,
    order: &[usize],
) -> Result<PValues> {
    let scores = &scored.scores;
    let mut holding =
        ctx.collect(scores.iter().map(|_| (Tail::MISSING, PMethod::Asymptotic)), "the p-values")?;
    for_genes(ctx, scores, &mut holding, |score, own| own.0 = score.tail())?;
    let asymptotic = ctx.collect(holding.iter().map(|own| own.0.p), "the p-values")?;
    if order.first().is_some_and(|&gene| !asymptotic[gene].is_nan()) {
        Corrections { test, scored, order }.apply(ctx, &mut holding)?;
    }
    Ok(PValues { asymptotic, holding })
}

fn for_genes(
    ctx: &Context,
    scores: &[Score],
    holding: &mut [(Tail, PMethod)],
    visit: impl Fn(&Score, &mut (Tail, PMethod)) + Sync,
) -> Result<()> {
    ctx.for_each(
        100 * scores.len(),
        scores.chunks(BLOCK).zip(holding.chunks_mut(BLOCK)),
        |_, (scores, own)| {
            scores.iter().zip(own).for_each(|(score, own)| visit(score, own));
            Ok(())
        },
    )
}

fn raise(own: &mut (Tail, PMethod), tail: Tail, method: PMethod) {
    let least = if method == PMethod::Rescaled { NEGLIGIBLE_RESCALING } else { NEGLIGIBLE };
    if tail.log_p > own.0.log_p + least {
        *own = (tail, method);
    }
}

struct Corrections<'a> {
    test: &'a Test<'a>,
    scored: &'a Scored,
    order: &'a [usize],
}

/// One gene with a small p, while it is looked at again.
#[derive(Clone, Copy)]
struct Candidate {
    gene: usize,
    found: (Tail, PMethod),
    /// The root of its F, as far as that has been corrected.
    root: f64,
}

impl Corrections<'_> {
    fn apply(&self, ctx: &Context, holding: &mut [(Tail, PMethod)]) -> Result<()> {
        let Self { test, scored: Scored { scores, prior, .. }, order } = *self;
        let method = test.method;
        let is_survival = test.cohort.survival().is_some();
        if method == Ranker::Cutpoint {
            let law = FollowUp::new(ctx, test.cohort, method)?
                .cutpoint_law(ctx, scores[order[0]].statistic)?;
            order.iter().for_each(|&gene| {
                raise(&mut holding[gene], law.tail(scores[gene].statistic), PMethod::Saddlepoint)
            });
            return Ok(());
        }
        if method == Ranker::Logrank && test.cohort.len() <= ENUMERATED {
            let exact =
                FollowUp::new(ctx, test.cohort, method)?.exact_p(ctx, &test.x, scores, order)?;
            order
                .iter()
                .zip(exact)
                .for_each(|(&gene, p)| holding[gene] = (Tail::new(p), PMethod::Exact));
            return Ok(());
        }
        let Some(source) = test.linear_genes(ctx)? else { return Ok(()) };
        let model = &source.model;
        let has_few_df = model.samples.len() - model.blocks.len() <= FEW_DF;
        // A handful of genes in a handful of samples is no genome, and has nothing to correct by.
        if has_few_df && method == Ranker::Cox && order.len() < LEAST_GENES {
            return Ok(());
        }
        let is_balanced = model.imbalance <= BALANCED;
        // Between two large classes of one size, neither skewness nor uneven noise moves the tail.
        let is_even =
            model.terms.len() == 1 && model.imbalance < 1.05 && model.least_group() >= LARGE_GROUP;
        if method == Ranker::Welch && is_balanced || is_even && source.is_unweighted() {
            return Ok(());
        }
        let variances = if is_survival {
            Vec::new()
        } else {
            sample_variances(ctx, &source, order, self.reading())?
        };
        let prior_df = if method == Ranker::Wilcoxon { f64::INFINITY } else { prior.df };
        let mut noise = Inflation::new(ctx, model, &variances, prior_df)?;
        // Welch's t allows for noise itself, but a small class's variance is a poor guess. So it is held
        // to the pooled t, which gets credit where the larger class is the noisier.
        if method == Ranker::Welch {
            noise = noise.or_deflation(model, &variances);
        } else if noise.largest() > 1.01 {
            for_genes(ctx, scores, holding, |score, own| {
                raise(own, rescaled(&noise, score), PMethod::Rescaled)
            })?;
        }

        // In large groups a textbook law is right until well below 5%.
        let level = if model.least_group() < 30.0 { 0.05 } else { 0.01 };
        let is_small = |&gene: &usize| holding[gene].0.p <= level;
        let candidate = |gene: usize| Candidate { gene, found: holding[gene], root: 0.0 };
        let mut candidates =
            ctx.collect((0..scores.len()).filter(is_small).map(candidate), "the p-values")?;
        let has_few = has_few_df
            && !is_survival
            && method != Ranker::Wilcoxon
            && !model.singles_out_a_sample();
        ctx.for_each_with(
            20 * candidates.len() * model.samples.len(),
            candidates.chunks_mut(LANES),
            |ctx| Ok((source.workspace(ctx)?, Ranks::default(), Saddlepoint::default())),
            |ctx, (workspace, ranks, saddlepoint), candidates| {
                let (genes, cuts): (Vec<_>, Vec<_>) =
                    candidates.iter().map(|own| (own.gene, scores[own.gene].cut)).unzip();
                let tile = source.load(ctx, workspace, &genes)?;
                self.reading().apply(tile, &cuts, ranks);
                if matches!(method, Ranker::Moderated | Ranker::T | Ranker::F | Ranker::Welch) {
                    self.retest(model, &noise, tile, candidates);
                }
                if !has_few {
                    vectorized(
                        #[inline(always)]
                        || tile.regress(model, model.nuisance),
                    );
                    for (lane, candidate) in candidates.iter_mut().enumerate() {
                        ctx.poll(0.0)?;
                        let tails =
                            gene_tails(saddlepoint, model, tile, lane, noise.smallest().min(1.0));
                        let tail = self.with_shape(candidate.found.0, tails);
                        raise(&mut candidate.found, tail, PMethod::Saddlepoint);
                    }
                }
                Ok(())
            },
        )?;
        if has_few && !candidates.is_empty() && !is_balanced {
            let ascending = sorted(ctx, candidates.iter().map(|own| own.root))?;
            let roots = ctx.collect(ascending.iter().map(|own| own.key), "the p-values")?;
            for (own, share) in ascending.iter().zip(pooled_shares(
                ctx,
                &source,
                test.cohort,
                order,
                *prior,
                &roots,
            )?) {
                let found = &mut candidates[own.item as usize].found;
                // Where the textbook law fails, a few arrangements hold most of the tail, and their
                // number is uncertain.
                let margin = (share / found.0.p - 1.0).clamp(1.0, 2.0);
                raise(found, Tail::new((share * margin).min(1.0)), PMethod::Pooled);
            }
        }
        candidates.iter().for_each(|own| holding[own.gene] = own.found);
        Ok(())
    }

    fn reading(&self) -> Reading {
        match self.test.method {
            Ranker::Wilcoxon => Reading::Ranks,
            Ranker::Logrank => Reading::Split,
            _ => Reading::Values,
        }
    }

    /// Takes the exact F, with weights that no low count overstates. Leaves the tile's values alone.
    fn retest(
        &self,
        model: &LinearModel,
        noise: &Inflation,
        tile: &mut Tile,
        candidates: &mut [Candidate],
    ) {
        let values = tile.values.clone();
        let fit = vectorized(
            #[inline(always)]
            || tile.regress(model, model.terms.len()),
        );
        tile.values = values;
        for (lane, candidate) in candidates.iter_mut().enumerate() {
            let [between, between_df, within, within_df] =
                [fit.between, fit.between_df, fit.within, fit.within_df].map(|sum| sum.0[lane]);
            let f = between / between_df / self.scored.prior.shrink(within / within_df, within_df);
            candidate.root = (f / noise.at(f)).sqrt();
            let noise_matters =
                candidate.found.1 == PMethod::Rescaled || self.test.method == Ranker::Welch;
            let f = if noise_matters { f / noise.at(f) } else { f };
            let df = match self.scored.scores[candidate.gene].null {
                _ if self.test.method == Ranker::Welch => within_df,
                Null::Student { df } | Null::Fisher { df2: df, .. } => df,
                _ => within_df,
            };
            let exact = fisher(f, between_df, df);
            // With weights limma's F is an approximation, which errs both ways.
            let is_too_large = exact.log_p < candidate.found.0.log_p - NEGLIGIBLE_RESCALING;
            if tile.is_weighted && model.tested() > 1 && is_too_large {
                candidate.found = (exact, PMethod::Rescaled);
            }
            raise(&mut candidate.found, exact, PMethod::Rescaled);
        }
    }

    /// The tail that a gene's shape leaves of a test's own.
    fn with_shape(&self, own: Tail, tails: Tails) -> Tail {
        let method = self.test.method;
        let Tails { normal, mut permutation } = tails;
        // The size of a pooled t has both tails, of which the far one is the lighter.
        if matches!(method, Ranker::Moderated | Ranker::T | Ranker::F)
            && permutation.log_p > normal.log_p
        {
            permutation = Tail::from_log(
                permutation.log_p + (0.5 + 0.5 * (normal.log_p - permutation.log_p).exp()).ln(),
            );
        }
        // These know more than a permuted sum does, so they give way only as far as the gene is not normal.
        if matches!(method, Ranker::Moderated | Ranker::Cox) {
            let excess = permutation.log_p - normal.log_p;
            return Tail::from_log(permutation.log_p.min(own.log_p + 2.0 * excess));
        }
        permutation
    }
}

/// A score's tail among samples of uneven noise.
fn rescaled(noise: &Inflation, score: &Score) -> Tail {
    let inflation = noise.at(score.f());
    let is_root = matches!(score.null, Null::Student { .. } | Null::Normal);
    Score {
        statistic: score.statistic / if is_root { inflation.sqrt() } else { inflation },
        ..*score
    }
    .tail()
}

/// The tails of one gene's residuals from the blocks and covariates. Each term of the outcome is taken
/// on the samples that it concerns, so that plain classes give independent tests.
fn gene_tails(
    saddlepoint: &mut Saddlepoint,
    model: &LinearModel,
    tile: &Tile,
    lane: usize,
    deflation: f64,
) -> Tails {
    let weight =
        |sample: usize| if tile.is_weighted { tile.weights[sample].0[lane].sqrt() } else { 1.0 };
    let mut values: Vec<f64> =
        tile.gene(lane).enumerate().map(|(sample, value)| value * weight(sample)).collect();
    let mut parts = Vec::new();
    let lost = (model.blocks.len() + model.nuisance - 1) as f64 / values.len() as f64;
    for (number, term) in model.terms[model.nuisance..].iter().enumerate() {
        let is_concerned =
            |&(value, x): &(f64, f64)| !value.is_nan() && (number == 0 || x.abs() > 1e-12);
        let correlation =
            saddlepoint.load(values.iter().copied().zip(term.iter().copied()).filter(is_concerned));
        // The correlation of as many free samples that has the same tail, were the values normal.
        let odds = correlation.powi(2) / (1.0 - correlation.powi(2)).max(1e-15) / deflation;
        let fair = (1.0 - (1.0 + odds).powf(lost - 1.0)).sqrt().copysign(correlation);
        parts.extend((!fair.is_nan()).then(|| saddlepoint.tails(fair)));
        if number + 1 < model.tested() {
            let along: f64 = values
                .iter()
                .zip(term)
                .filter(|pair| !pair.0.is_nan())
                .map(|(value, x)| value * x)
                .sum();
            values.iter_mut().zip(term).for_each(|(value, x)| *value -= along * x);
        }
    }
    Tails::combined(&parts)
}
