//! How compact and how well separated the clusters of one clustering are.

use crate::base::data::samples::{Classes, Pairing, pick};
use crate::base::numeric::moments::map_moments;
use crate::base::numeric::simd::{or_zero, sum_by};
use crate::base::numeric::standardize::count_present;
use crate::base::runtime::context::begin;
use crate::base::runtime::error::ensure;
use crate::cluster::distance::items::{ItemView, read_items};
use crate::cluster::distance::matrix::{DistanceOptions, Distances};
use crate::cluster::distance::metric::Metric;
use crate::{Context, Labels, Matrix, Result};

/// Indices of a clustering's quality; NaN where one is undefined.
#[derive(Debug, Clone, PartialEq)]
pub struct Quality {
    /// The least distance between clusters over the largest within one; higher is better. It is
    /// undefined for one cluster, and when every item is alone.
    pub dunn: f64,
    /// The mean silhouette width, from -1 to 1; an item that is alone counts as 0.
    pub silhouette: f64,
    /// The figure of merit: the features' mean pooled standard deviation within clusters.
    pub fom: f64,
    /// The mean over items of their mean distance to the others in their cluster; lower is better.
    pub homogeneity: f64,
    /// The mean distance between items of different clusters; higher is better.
    pub separation: f64,
    /// How many items had no cluster, and were left out.
    pub n_dropped: usize,
}

/// Judges a clustering of the columns or rows of `x`. Holds no distance matrix.
pub fn cluster_quality(
    ctx: &Context,
    x: Matrix,
    cluster: Labels,
    options: &DistanceOptions,
) -> Result<Quality> {
    begin!(ctx);
    let expression = read_items(ctx, x, options.metric == Metric::Jaccard)?;
    let items = ItemView::new(&expression, options.items)?;
    let by_feature = items.0.transpose();
    let len = cluster.codes.len();
    let is_named = !cluster.samples.is_empty() && !by_feature.column_names().is_empty();
    ensure!(
        is_named || len == items.count(),
        "cluster: has {len} entries, but there are {} items",
        items.count()
    );
    let pairing = Pairing::of_labels(ctx, &by_feature, cluster)?;
    let members =
        Classes::group(ctx, &pick(cluster.codes, &pairing.entries), &pairing.columns)?.columns;
    let groups = members.len();
    let mut group_of = vec![None; items.count()];
    for (group, members) in members.iter().enumerate() {
        members.iter().for_each(|&item| group_of[item] = Some(group));
    }

    let mut sums: Vec<f64> =
        ctx.zeros(items.count().saturating_mul(groups), "the distances to each cluster")?;
    let (mut nearest, mut widest) = (f64::INFINITY, f64::NEG_INFINITY);
    Distances::new(ctx, items, options.metric)?.for_rows(ctx, |a, distances| {
        let Some(own) = group_of[a] else { return };
        for ((b, &distance), other) in (a + 1..).zip(distances).zip(&group_of[a + 1..]) {
            let Some(other) = *other else { continue };
            sums[a * groups + other] += distance;
            sums[b * groups + own] += distance;
            let (within, between) = if other == own {
                (distance, f64::INFINITY)
            } else {
                (f64::NEG_INFINITY, distance)
            };
            widest = if within > widest { within } else { widest };
            nearest = if between < nearest { between } else { nearest };
        }
    })?;

    let mut silhouette = 0.0;
    let mut within = 0.0;
    let mut accompanied = 0.0;
    let mut between = 0.0;
    let mut apart = 0.0;
    for (own, item) in members
        .iter()
        .enumerate()
        .flat_map(|(own, members)| members.iter().map(move |&item| (own, item)))
    {
        let sums = &sums[item * groups..][..groups];
        let mut closest = f64::INFINITY;
        for (sum, others) in sums
            .iter()
            .zip(&members)
            .enumerate()
            .filter(|&(group, _)| group != own)
            .map(|(_, pair)| pair)
        {
            between += sum;
            apart += others.len() as f64;
            closest = closest.min(sum / others.len() as f64);
        }
        if members[own].len() > 1 {
            let inside = sums[own] / (members[own].len() - 1) as f64;
            (within, accompanied) = (within + inside, accompanied + 1.0);
            silhouette +=
                if closest == inside { 0.0 } else { (closest - inside) / closest.max(inside) };
        }
    }
    let spreads = map_moments(ctx, &by_feature, &members, |classes| {
        (classes.iter().map(|class| class.squares).sum::<f64>()
            / classes.iter().map(|class| (class.count - 1.0).max(0.0)).sum::<f64>())
        .sqrt()
    })?;

    Ok(Quality {
        dunn: if nearest.is_finite() && widest.is_finite() { nearest / widest } else { f64::NAN },
        silhouette: if groups > 1 { silhouette / pairing.columns.len() as f64 } else { f64::NAN },
        fom: sum_by(&spreads, or_zero) / count_present(&spreads) as f64,
        homogeneity: within / accompanied,
        separation: between / apart,
        n_dropped: pairing.dropped.samples.len(),
    })
}
