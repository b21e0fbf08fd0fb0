//! Ranking genes by when they enter the path.

use super::net::{Net, Step};
use super::setup::{Standardized, ensure_sound, grid};
use crate::base::numeric::simd::max_by;
use crate::base::runtime::error::ensure;
use crate::rank::cohort::Cohort;
use crate::rank::joint::common::from_order;
use crate::rank::ranker::RankOptions;
use crate::rank::score::Score;
use crate::{Context, Matrix, Result};

const PENALTIES: usize = 100;
const RATIO: f64 = 0.01;
const TOLERANCE: f64 = 1e-9;

/// A gene's weight of the largest size among the rules.
fn weight(step: &Step, at: usize) -> f64 {
    let own = step.weights[at..].iter().step_by(step.genes.len());
    own.copied().max_by(|a, b| a.abs().total_cmp(&b.abs())).unwrap_or(0.0)
}

/// The statistic is the penalty at which a gene entered, and the effect its weight in the last model.
/// Genes that enter together go by their weights, and those that never do by their last gradients.
pub(in crate::rank) fn by_entry(
    ctx: &Context,
    x: &Matrix,
    cohort: &Cohort,
    options: &RankOptions,
) -> Result<Vec<Score>> {
    let RankOptions { alpha, select, .. } = *options;
    ensure!(alpha != 0.0, "alpha: is 0, with which all genes enter at once; a ranking needs more");
    ensure_sound(ctx, cohort, alpha)?;
    let genes = Standardized::new(ctx, x, &cohort.columns)?;
    let net = Net::new(ctx, &genes.values, cohort)?;
    let penalties = grid(ctx, &net, alpha, PENALTIES, RATIO)?;
    let what = "the genes' order";
    // Each gene's penalty at entry, and what decides among those that share it.
    let mut keys: Vec<[f64; 2]> = ctx.zeros(x.rows(), what)?;
    let (mut entered, mut upcoming) = (0, penalties.iter());
    let (steps, slopes) = net.path_until(ctx, alpha, &penalties, TOLERANCE, |step| {
        let penalty = upcoming.next().copied().unwrap_or(0.0);
        for (at, &gene) in step.genes.iter().enumerate() {
            if keys[gene][0] == 0.0 {
                keys[gene] = [penalty, weight(step, at).abs()];
                entered += 1;
            }
        }
        entered >= select
    })?;
    for (key, slopes) in keys.iter_mut().zip(slopes.chunks_exact(net.rules())) {
        if key[0] == 0.0 {
            key[1] = max_by(slopes, f64::abs);
        }
    }
    let mut order =
        ctx.collect((0..x.rows()).filter(|&gene| genes.moments[gene][1] > 0.0), what)?;
    order.sort_unstable_by(|&a, &b| {
        keys[b][0].total_cmp(&keys[a][0]).then(keys[b][1].total_cmp(&keys[a][1])).then(a.cmp(&b))
    });
    let last = &steps[steps.len() - 1];
    let effect = |gene| last.genes.binary_search(&gene).map_or(0.0, |at| weight(last, at));
    from_order(ctx, x.rows(), order.into_iter().map(|gene| (gene, keys[gene][0], effect(gene))))
}
