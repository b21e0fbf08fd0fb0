//! How many genes differ between the classes, and by how much.
//!
//! Observed statistics are true effects plus noise, so taking them as the truth would double the
//! noise. The effects' distribution is estimated by deconvolution (Kiefer and Wolfowitz 1956).

use crate::base::numeric::simd::dot;
use crate::base::numeric::sort::sorted;
use crate::{Context, Result};

/// The least effect, in standard errors, that counts as one. Smaller ones cannot be told from none.
const LEAST_EFFECT: f64 = 1.0;
const EFFECT_SIZES: usize = 48;
/// The sizes of the statistics are pooled into this many groups of neighbours.
const GROUPS: usize = 1000;
const EM_STEPS: usize = 200;

/// The genes from the largest t statistic on, each with the share of it that is taken as true.
/// The shares give the estimated distribution of effects, so they are zero from some gene on.
pub(crate) fn true_shares(ctx: &Context, t: &[f64], samples: usize) -> Result<Vec<(usize, f64)>> {
    let ascending = sorted(ctx, t.iter().map(|t| t.abs()))?;
    let span = ascending.last().map_or(0.0, |largest| largest.key - LEAST_EFFECT).max(1.0);
    // Sizes lie closer together where most genes are.
    let size =
        |step: usize| LEAST_EFFECT + span * (step as f64 / (EFFECT_SIZES - 1) as f64).powf(1.5);
    let sizes: Vec<f64> = std::iter::once(0.0).chain((0..EFFECT_SIZES).map(size)).collect();

    let df = (samples as f64 - 2.0).max(4.0);
    let density = |t: f64, size: f64| {
        let variance = df / (df - 2.0) + size * size / (2.0 * df);
        let at = |mean: f64| (-(t - mean).powi(2) / (2.0 * variance)).exp();
        (at(size) + at(-size)) / variance.sqrt() + f64::MIN_POSITIVE
    };
    let groups: Vec<(f64, Vec<f64>)> = (ascending.chunks(t.len().div_ceil(GROUPS)))
        .map(|group| {
            let middle = group[group.len() / 2].key;
            (group.len() as f64, sizes.iter().map(|&size| density(middle, size)).collect())
        })
        .collect();
    let mut weights = vec![0.2 / EFFECT_SIZES as f64; sizes.len()];
    weights[0] = 0.8;
    for _ in 0..EM_STEPS {
        let mut gains = vec![0.0; sizes.len()];
        for (count, densities) in &groups {
            let scale = count / dot(densities, &weights);
            gains.iter_mut().zip(densities).for_each(|(gain, density)| *gain += scale * density);
        }
        weights.iter_mut().zip(gains).for_each(|(weight, gain)| *weight *= gain / t.len() as f64);
    }

    let mut level = 0;
    let mut reached = weights[0];
    let shares = ascending.iter().enumerate().map(|(smaller, gene)| {
        while level < EFFECT_SIZES && reached * (t.len() as f64) < smaller as f64 + 0.5 {
            level += 1;
            reached += weights[level];
        }
        (gene.item as usize, if gene.key > 0.0 { (sizes[level] / gene.key).min(1.0) } else { 0.0 })
    });
    let mut shares = ctx.collect(shares, "the genes' effects")?;
    shares.reverse();
    Ok(shares)
}
