//! Clustering subsamples of the items, and counting how often each pair is together.

use std::ops::Range;

use ndarray::{Array2, Axis};
use rand::seq::SliceRandom;

use crate::base::numeric::simd::vectorized;
use crate::base::resample::driver::tally;
use crate::base::resample::parts::as_doubles;
use crate::base::resample::random::{Purpose, derive_seed, stream};
use crate::cluster::centers::search::kmeans;
use crate::cluster::distance::condensed::{pair_count, row_span, row_start};
use crate::cluster::distance::items::ItemView;
use crate::cluster::distance::matrix::Distances;
use crate::cluster::distance::metric::Metric;
use crate::cluster::partition::components::components;
use crate::cluster::tree::linkage::{Linkage, link, working_matrix};
use crate::cluster::tree::merges::{CutOptions, Tree, cut_tree};
use crate::{Context, Result};

/// The principal components that k-means sees. Those beyond hold next to nothing of a few clusters.
const COMPONENTS: usize = 20;
/// The starts of k-means on a subsample, and on a whole data set.
const STARTS: usize = 3;
const WHOLE_STARTS: usize = 6;
/// A pair is ambiguous if its consensus lies strictly between this and one minus this.
const CLEAR: f64 = 0.1;
/// Added to PAC under the logarithm, so that differences next to zero do not decide.
const PAC_OFFSET: f64 = 0.01;
/// The logarithms of PAC and of a tree's gap count as varying at least this much between data sets.
const LEAST_SPREAD: f64 = 0.1;
/// Rows of pairs between two looks for a cancellation.
const STRIP: usize = 256;

/// One data set, real or a reference, ready to be clustered in part.
pub(super) enum Source {
    Points { points: Array2<f64>, squares: f64 },
    Distances { all: Vec<f64>, count: usize, linkage: Linkage },
}

/// What is done with every data set.
pub(super) struct Plan<'a> {
    pub k: &'a [usize],
    pub size: usize,
    pub seed: u64,
}

impl Source {
    /// From profiles in rows, as k-means compares them.
    pub fn points(ctx: &Context, mut profiles: Array2<f64>, k: usize) -> Result<Self> {
        profiles -= &profiles.mean_axis(Axis(0)).expect("there are items");
        let squares = profiles.iter().map(|value| value * value).sum();
        Ok(Self::Points {
            points: components(ctx, profiles.view(), COMPONENTS.max(2 * k))?,
            squares,
        })
    }

    pub fn distances(
        ctx: &Context,
        items: ItemView,
        metric: Metric,
        linkage: Linkage,
    ) -> Result<Self> {
        let count = items.count();
        let mut all = working_matrix(ctx, count)?;
        Distances::new(ctx, items, metric)?.fill(ctx, 0..count, &mut all)?;
        Ok(Self::Distances { all, count, linkage })
    }

    pub fn count(&self) -> usize {
        match self {
            Self::Points { points, .. } => points.nrows(),
            Self::Distances { count, .. } => *count,
        }
    }

    /// The chosen items' clusters, for each k.
    fn split(
        &self,
        ctx: &Context,
        chosen: &[usize],
        k: &[usize],
        seed: u64,
    ) -> Result<Vec<Vec<usize>>> {
        match self {
            Self::Points { points, .. } => {
                let mut own: Vec<f64> =
                    ctx.reserve(chosen.len() * points.ncols(), "a subsample")?;
                chosen.iter().for_each(|&at| own.extend(points.row(at)));
                k.iter()
                    .map(|&k| Ok(kmeans(ctx, &own, points.ncols(), k, STARTS, seed)?.cluster))
                    .collect()
            }
            Self::Distances { all, count, linkage } => {
                let mut own = ctx.reserve(pair_count(chosen.len()), "a subsample's distances")?;
                for (place, &a) in chosen.iter().enumerate() {
                    if place % STRIP == STRIP - 1 {
                        ctx.poll(0.0)?;
                    }
                    let row = &all[row_start(*count, a)..];
                    own.extend(chosen[place + 1..].iter().map(|&b| row[b - a - 1]));
                }
                let tree = link(ctx, chosen.len(), &mut own, *linkage)?;
                k.iter().map(|&k| cut(ctx, &tree, k)).collect()
            }
        }
    }

    /// Over these subsamples, how often each pair was drawn, and then for each k how often it was together.
    pub fn tally(&self, ctx: &Context, plan: &Plan, resamples: Range<usize>) -> Result<Vec<f64>> {
        let (count, size) = (self.count(), plan.size);
        let pairs = pair_count(count);
        let add = |ctx: &Context, labels: &mut Vec<u32>, resample: usize, counts: &mut [u64]| {
            let mut pool: Vec<usize> = (0..count).collect();
            let random = &mut stream(plan.seed, Purpose::Splitting, resample as u64);
            let chosen = pool.partial_shuffle(random, size).0;
            chosen.sort_unstable();
            let seed = derive_seed(plan.seed, Purpose::Repeat, resample as u64);
            let splits = self.split(ctx, chosen, plan.k, seed)?;
            labels.fill(u32::MAX);
            for (split, counts) in
                [vec![0; size]].iter().chain(&splits).zip(counts.chunks_exact_mut(pairs))
            {
                chosen.iter().zip(split).for_each(|(&item, &own)| labels[item] = own as u32);
                for strip in chosen.chunks(STRIP) {
                    ctx.poll(0.0)?;
                    vectorized(
                        #[inline(always)]
                        || {
                            for &a in strip {
                                let row = counts[row_span(count, a..a + 1)]
                                    .iter_mut()
                                    .zip(&labels[a + 1..]);
                                let own = labels[a];
                                row.for_each(|(count, &label)| *count += u64::from(label == own));
                            }
                        },
                    );
                }
            }
            Ok(())
        };
        let counters = pairs.saturating_mul(plan.k.len() + 1);
        let work = size * (4 * size + 1000);
        as_doubles(
            ctx,
            tally(ctx, resamples, work, counters, |ctx| ctx.zeros(count, "the items"), add)?,
        )
    }

    /// The numbers that `evidence` has for each k, and how much each counts as varying at least.
    pub fn measures(&self) -> (usize, f64) {
        match self {
            Self::Points { .. } => (1, 1e-3),
            Self::Distances { .. } => (2, LEAST_SPREAD),
        }
    }

    /// What speaks for each k. For k-means, that is how little of the squares stays within the clusters.
    ///
    /// For a tree it is a low PAC, and the log ratio of the heights above and below the cut. One dominant
    /// axis makes any cut stable, so that only that gap tells two groups from a continuum.
    pub fn evidence(
        self,
        ctx: &Context,
        plan: &Plan,
        pac: impl FnOnce(&Self) -> Result<Vec<f64>>,
    ) -> Result<Vec<f64>> {
        if let Self::Points { points, squares } = &self {
            let values = points.as_slice().expect("the components are in rows");
            let beyond = (squares - values.iter().map(|value| value * value).sum::<f64>()).max(0.0);
            let of_k = |&k: &usize| {
                let within =
                    kmeans(ctx, values, points.ncols(), k, WHOLE_STARTS, plan.seed)?.within;
                Ok(-((beyond + within.iter().sum::<f64>()) / squares).max(1e-9).ln())
            };
            return plan.k.iter().map(of_k).collect();
        }
        let pac = pac(&self)?;
        let Self::Distances { mut all, count, linkage } = self else {
            unreachable!("points are done")
        };
        let heights = link(ctx, count, &mut all, linkage)?.height;
        let height = |clusters: usize| {
            heights[count - clusters].max(1e-9 * heights[count - 2]).max(f64::MIN_POSITIVE)
        };
        let of_k =
            |(&k, pac): (&usize, f64)| [-(pac + PAC_OFFSET).ln(), (height(k) / height(k + 1)).ln()];
        Ok(plan.k.iter().zip(pac).flat_map(of_k).collect())
    }
}

/// The PAC behind the first of a tree's two measures.
pub(super) fn pac_of_evidence(evidence: f64) -> f64 {
    ((-evidence).exp() - PAC_OFFSET).max(0.0)
}

/// Each item's cluster, from 0.
pub(super) fn cut(ctx: &Context, tree: &Tree, k: usize) -> Result<Vec<usize>> {
    let cluster = cut_tree(ctx, tree, &CutOptions { k, ..CutOptions::default() })?;
    Ok(cluster.into_iter().map(|own| own as usize - 1).collect())
}

/// For each k, each pair's share of the subsamples with both in which it was together.
pub(super) fn shares(
    counts: &[f64],
    pairs: usize,
) -> impl Iterator<Item = impl Iterator<Item = f64>> {
    let (drawn, together) = counts.split_at(pairs);
    together
        .chunks_exact(pairs)
        .map(move |own| own.iter().zip(drawn).map(|(own, drawn)| own / drawn.max(1.0)))
}

/// For each k, the proportion of ambiguous pairs.
pub(super) fn pac(ctx: &Context, counts: &[f64], pairs: usize) -> Result<Vec<f64>> {
    let is_ambiguous = |share: &f64| CLEAR < *share && *share < 1.0 - CLEAR;
    shares(counts, pairs)
        .map(|own| ctx.poll(0.0).map(|()| own.filter(is_ambiguous).count() as f64 / pairs as f64))
        .collect()
}
