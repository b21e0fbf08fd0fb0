//! The best of several starts of k-means. They advance together, and share each pass over the points.

use super::cloud::{Cloud, Table};
use super::hartigan::Start;
use super::seeds::{first_clusters, trials};
use crate::base::numeric::simd::{sum_pairs, vectorized, widest};
use crate::base::runtime::threads::ranges;
use crate::{Context, Result};

/// Starts advance together until they have this many centres, which bounds the memory.
const CENTERS_AT_ONCE: usize = 96;
/// A start that still moves points after this many passes is taken as it is.
const MOST_PASSES: usize = 300;

/// Points in clusters.
pub(crate) struct Partition {
    /// Each point's cluster, in `0..k`. None is empty, and they are numbered by first appearance.
    pub cluster: Vec<usize>,
    /// The means, cluster after cluster.
    pub centers: Vec<f64>,
    /// Each cluster's sum of squares.
    pub within: Vec<f64>,
}

/// Euclidean k-means of complete, finite points, given point after point: the best of `starts`
/// k-means++ starts, and a pure function of the seed.
///
/// `k` is from 1 to the number of points, and `dimensions` and `starts` are at least 1.
pub(crate) fn kmeans(
    ctx: &Context,
    points: &[f64],
    dimensions: usize,
    k: usize,
    starts: usize,
    seed: u64,
) -> Result<Partition> {
    let cloud = &Cloud::new(ctx, points, dimensions)?;
    let together = (CENTERS_AT_ONCE / k).clamp(1, starts);
    let table = &mut Table::new(ctx, cloud, together * k.max(trials(k)))?;
    let mut best: Option<Start> = None;
    for group in ranges(starts, together) {
        let mut group = first_clusters(ctx, cloud, table, k, group, seed)?
            .into_iter()
            .map(|cluster| Start::new(ctx, cloud, k, cluster))
            .collect::<Result<Vec<_>>>()?;
        ctx.for_each(points.len() * group.len() / 4, group.chunks_mut(5), |ctx, starts| {
            Start::find_centers(ctx, cloud, starts)
        })?;
        settle(ctx, cloud, table, &mut group)?;
        for start in group {
            if best.as_ref().is_none_or(|best| start.between() > best.between()) {
                best = Some(start);
            }
        }
    }
    let best = best.expect("there is at least one start");
    summarize(ctx, cloud, &best.cluster.as_flattened()[..cloud.count], k)
}

fn settle(ctx: &Context, cloud: &Cloud, table: &mut Table, starts: &mut [Start]) -> Result<()> {
    for _ in 0..MOST_PASSES {
        let moving: Vec<_> = starts.iter_mut().filter(|start| !start.is_settled).collect();
        if moving.is_empty() {
            break;
        }
        table.clear();
        for center in moving.iter().flat_map(|start| start.centers.chunks_exact(cloud.dimensions)) {
            table.push(cloud, center);
        }
        table.fill(ctx, cloud)?;
        let (table, k) = (&*table, table.squares.len() / moving.len());
        let work = moving.len() * cloud.count * (k + cloud.dimensions / 32);
        ctx.for_each(work, moving.into_iter().enumerate(), |ctx, (place, start)| {
            widest(
                #[inline(always)]
                || start.pass(ctx, cloud, table, place * k),
            )
        })?;
    }
    Ok(())
}

/// Renumbers the clusters, and finds their means and sums of squares afresh.
fn summarize(ctx: &Context, cloud: &Cloud, labels: &[u32], k: usize) -> Result<Partition> {
    let dimensions = cloud.dimensions;
    let mut numbers = ctx.collect(std::iter::repeat_n(None, k), "the clusters")?;
    let mut firsts = ctx.reserve(k, "the clusters")?;
    let number = |(at, &label): (usize, &u32)| {
        *numbers[label as usize].get_or_insert_with(|| {
            firsts.push(cloud.point(at));
            firsts.len() - 1
        })
    };
    let cluster = ctx.collect(labels.iter().enumerate().map(number), "the clusters")?;
    let mut centers: Vec<f64> = ctx.zeros(k * dimensions, "the centres")?;
    let mut sizes: Vec<f64> = ctx.zeros(k, "the clusters")?;
    let mut within: Vec<f64> = ctx.zeros(k, "the clusters")?;
    vectorized(
        #[inline(always)]
        || {
            // Measuring from a member makes the centre of equal points exact.
            for (at, &own) in cluster.iter().enumerate() {
                ctx.poll_sometimes(at, cloud.count)?;
                sizes[own] += 1.0;
                let sums = centers[own * dimensions..].iter_mut();
                for ((sum, value), first) in sums.zip(cloud.point(at)).zip(firsts[own]) {
                    *sum += value - first;
                }
            }
            for (own, center) in centers.chunks_exact_mut(dimensions).enumerate() {
                center
                    .iter_mut()
                    .zip(firsts[own])
                    .for_each(|(c, first)| *c = first + *c / sizes[own]);
            }
            for (at, &own) in cluster.iter().enumerate() {
                ctx.poll_sometimes(at, cloud.count)?;
                let center = &centers[own * dimensions..];
                within[own] += sum_pairs(cloud.point(at), center, |a, b| (a - b) * (a - b));
            }
            Ok(())
        },
    )?;
    Ok(Partition { cluster, centers, within })
}
