//! Minimum redundancy, maximum relevance (Ding and Peng 2005).

use super::common::{f_statistics, from_order};
use super::information::Binned;
use crate::base::numeric::simd::{dot, vectorized};
use crate::base::numeric::sort::sorted;
use crate::base::runtime::error::ensure;
use crate::base::runtime::threads::ranges;
use crate::classify::{Training, positions};
use crate::rank::ranker::{Combine, RankOptions};
use crate::rank::score::Score;
use crate::{Context, Matrix, Result};

/// Keeps a gene that is independent of all chosen ones from an infinite quotient.
const LEAST_REDUNDANCY: f64 = 1e-12;

pub(crate) fn mrmr(
    ctx: &Context,
    x: &Matrix,
    classes: &[Vec<usize>],
    options: &RankOptions,
) -> Result<Vec<Score>> {
    let genes = x.rows();
    let bins = options.bins;
    ensure!(bins != 1 && bins <= 125, "bins: is {bins}, but must be 2 to 125, or 0 for none");
    let divide =
        options.combine == Combine::Quotient || options.combine == Combine::Auto && bins == 0;
    if bins == 0 {
        let data = Training::new(ctx, x, classes, true)?;
        let relevance = f_statistics(ctx, x, classes)?;
        let candidates = data.varying();
        let redundancy = Correlations { data, totals: ctx.zeros(genes, "the genes' scores")? };
        return choose(ctx, &relevance, candidates, options.select, divide, redundancy);
    }
    let binned = Binned::new(ctx, x, &classes.concat(), bins)?;
    let mut relevance = ctx.zeros(genes, "the genes' scores")?;
    let members: Vec<Vec<usize>> = positions(classes).into_iter().map(Iterator::collect).collect();
    binned.add_information(ctx, &members, &mut relevance)?;
    let varying = (0..genes).filter(|&gene| !binned.is_constant(gene)).collect();
    let redundancy = Information { binned, totals: ctx.zeros(genes, "the genes' scores")? };
    choose(ctx, &relevance, varying, options.select, divide, redundancy)
}

/// Each gene's summed redundancy with the chosen genes.
trait Redundancy {
    /// Learns of the gene that was chosen last.
    fn add(&mut self, _ctx: &Context, _latest: usize) -> Result<()> {
        Ok(())
    }

    /// The sum, or any part of it that already rules the gene out.
    fn total(&mut self, gene: usize, chosen: &[usize], rules_out: impl Fn(f64) -> bool) -> f64;
}

/// Absolute correlations. Most genes are ruled out by the first few, so the others are put off.
struct Correlations {
    data: Training,
    /// Each gene's sum so far, and the number of its terms.
    totals: Vec<(f64, usize)>,
}

impl Redundancy for Correlations {
    #[inline(always)]
    fn total(&mut self, gene: usize, chosen: &[usize], rules_out: impl Fn(f64) -> bool) -> f64 {
        let data = &self.data;
        let (total, terms) = &mut self.totals[gene];
        let scale = 1.0 / (data.samples - 1) as f64;
        // All terms at once, while the gene is in the cache. They rule it out for many steps.
        if !rules_out(*total) {
            for &other in &chosen[std::mem::replace(terms, chosen.len())..] {
                *total += scale * dot(data.gene(gene), data.gene(other)).abs();
            }
        }
        *total
    }
}

/// Mutual information, which is cheaper for all genes together than for a few alone.
struct Information {
    binned: Binned,
    totals: Vec<f64>,
}

impl Redundancy for Information {
    fn add(&mut self, ctx: &Context, latest: usize) -> Result<()> {
        self.binned.add_information(ctx, &self.binned.partition(latest), &mut self.totals)
    }

    #[inline(always)]
    fn total(&mut self, gene: usize, _: &[usize], _: impl Fn(f64) -> bool) -> f64 {
        self.totals[gene]
    }
}

/// Chooses `count` of the candidates greedily, ties by gene order, and orders the rest by relevance.
fn choose(
    ctx: &Context,
    relevance: &[f64],
    mut candidates: Vec<usize>,
    count: usize,
    divide: bool,
    mut redundancy: impl Redundancy,
) -> Result<Vec<Score>> {
    const BLOCK: usize = 256;
    // The most relevant come first, to set a high bar early.
    let by_relevance = sorted(ctx, candidates.iter().map(|&gene| -relevance[gene]))?;
    candidates = by_relevance.iter().map(|record| candidates[record.item as usize]).collect();
    let (mut chosen, mut criteria) = (Vec::new(), Vec::new());
    for step in 0..count.min(candidates.len()) {
        chosen.last().map(|&latest| redundancy.add(ctx, latest)).transpose()?;
        let mut best = 0;
        let mut most = f64::NEG_INFINITY;
        for places in ranges(candidates.len(), BLOCK) {
            ctx.poll(step as f64 / count as f64)?;
            vectorized(
                #[inline(always)]
                || {
                    for place in places {
                        let gene = candidates[place];
                        let criterion = |total: f64| {
                            let mean = total / step.max(1) as f64;
                            match divide && step > 0 {
                                true => relevance[gene] / mean.max(LEAST_REDUNDANCY),
                                false => relevance[gene] - mean,
                            }
                        };
                        let own = criterion(
                            redundancy.total(gene, &chosen, |part| criterion(part) < most),
                        );
                        if own > most || own == most && gene < candidates[best] {
                            (best, most) = (place, own);
                        }
                    }
                },
            );
        }
        chosen.push(candidates.remove(best));
        criteria.push(most);
    }
    criteria.extend(candidates.iter().map(|&gene| relevance[gene]));
    let order = chosen.into_iter().chain(candidates).zip(criteria);
    from_order(
        ctx,
        relevance.len(),
        order.map(|(gene, criterion)| (gene, criterion, relevance[gene])),
    )
}
