//! The statistic of Significance Analysis of Microarrays (Tusher, Tibshirani and Chu 2001): a
//! difference over its standard error plus a constant, which keeps quiet genes off the top.

use super::class_moments::Anova;
use crate::base::numeric::moments::{Moments, map_moments};
use crate::base::numeric::ranks::median;
use crate::base::numeric::sort::sorted;
use crate::rank::score::{GeneStatus, Null, Score};
use crate::{Context, Matrix, Result};

/// The constant is one of the standard errors' quantiles in this many steps.
const CANDIDATES: usize = 20;
/// It makes the statistic's spread most alike over this many bands of the standard error.
const BANDS: usize = 100;

#[derive(Clone, Copy, Default)]
struct Gene {
    signal: f64,
    error: f64,
    effect: f64,
    status: GeneStatus,
}

/// The scores, and the constant.
pub(crate) fn sam(ctx: &Context, x: &Matrix, classes: &[Vec<usize>]) -> Result<(Vec<Score>, f64)> {
    let genes = map_moments(ctx, x, classes, summarize)?;
    let constant = choose_constant(ctx, &genes)?;
    let scores = genes.iter().map(|gene| match gene.status {
        // The constant lets a gene be judged that varies only between the classes.
        GeneStatus::ZeroVariance if gene.signal == 0.0 || constant == 0.0 => {
            Score::failed(gene.status, gene.effect)
        }
        GeneStatus::Ok | GeneStatus::ZeroVariance => {
            Score::new(gene.signal / (gene.error + constant), gene.effect, Null::Unknown)
        }
        status => Score::failed(status, gene.effect),
    });
    Ok((ctx.collect(scores, "the genes' scores")?, constant))
}

fn summarize(classes: &[Moments]) -> Gene {
    let counts = || classes.iter().map(|class| class.count).filter(|&count| count > 0.0);
    let anova = Anova::of(classes);
    let signal = match classes.len() {
        2 => anova.effect,
        _ => counts()
            .fold((anova.between_squares() * counts().sum::<f64>()).sqrt(), |root, count| {
                root / count.sqrt()
            }),
    };
    let error = (anova.variance * counts().map(f64::recip).sum::<f64>()).sqrt();
    Gene { signal, error, effect: anova.effect, status: anova.status }
}

fn choose_constant(ctx: &Context, genes: &[Gene]) -> Result<f64> {
    let errors =
        genes.iter().map(|gene| if gene.status == GeneStatus::Ok { gene.error } else { f64::NAN });
    let ascending = sorted(ctx, errors)?;
    let Some(last) = ascending.len().checked_sub(1) else { return Ok(0.0) };
    let quantile = |step: usize, steps: usize| {
        let below = last * step / steps;
        let part = (last * step % steps) as f64 / steps as f64;
        ascending[below].key + part * (ascending[last.min(below + 1)].key - ascending[below].key)
    };
    let mut ends: Vec<usize> = (1..=BANDS)
        .map(|band| ascending.partition_point(|gene| gene.key <= quantile(band, BANDS)))
        .collect();
    ends.dedup();
    let unevenness = ctx.map(20 * CANDIDATES * genes.len(), CANDIDATES + 1, |_, candidate| {
        let constant = if candidate == 0 { 0.0 } else { quantile(candidate, CANDIDATES) };
        let mut start = 0;
        let mut spreads = Vec::new();
        let mut band = Vec::new();
        for &end in &ends {
            band.clear();
            band.extend(
                ascending[start..end]
                    .iter()
                    .map(|gene| genes[gene.item as usize].signal / (gene.key + constant)),
            );
            let middle = median(&mut band);
            band.iter_mut().for_each(|value| *value = (*value - middle).abs());
            spreads.push(median(&mut band));
            start = end;
        }
        // This rises and falls with the coefficient of variation.
        Ok(spreads.iter().map(|spread| spread * spread).sum::<f64>()
            / spreads.iter().sum::<f64>().powi(2))
    })?;
    // With too few genes to fill the bands, the median stands in.
    let judged = (0..=CANDIDATES).filter(|&candidate| unevenness[candidate].is_finite());
    let best = judged.min_by(|&a, &b| unevenness[a].total_cmp(&unevenness[b]));
    Ok(quantile(best.unwrap_or(CANDIDATES / 2), CANDIDATES))
}
