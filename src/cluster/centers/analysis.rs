//! k-means of the samples or genes of a matrix.

use super::search::{Partition, kmeans};
use crate::base::numeric::panels::PANEL;
use crate::base::numeric::simd::{or_zero, vectorized};
use crate::base::numeric::standardize::{center, count_present, rescale};
use crate::base::runtime::context::begin;
use crate::base::runtime::error::ensure;
use crate::cluster::distance::items::{ItemView, feature_means, read_items};
use crate::cluster::distance::metric::{Items, Metric};
use crate::{Context, Matrix, Result};

/// Settings of [`cluster_kmeans`].
#[derive(Debug, Clone)]
pub struct KmeansOptions {
    /// The number of clusters. Default: 2.
    pub k: usize,
    /// Pearson or Euclidean. Default: Pearson.
    pub metric: Metric,
    /// What is clustered. Default: columns.
    pub items: Items,
    /// Whether each gene is centred before samples are correlated. Otherwise the genes' baselines
    /// make all samples alike. Default: yes.
    pub center: bool,
    /// How many random starts are tried. Default: 10.
    pub starts: usize,
    /// The seed of the starts. Default: 1.
    pub seed: u64,
}

impl Default for KmeansOptions {
    fn default() -> Self {
        Self {
            k: 2,
            metric: Metric::Pearson,
            items: Items::Columns,
            center: true,
            starts: 10,
            seed: 1,
        }
    }
}

/// Clusters around centres. By correlation, centres and sums are those of the items after they were
/// centred and scaled to unit length.
#[derive(Debug, Clone, PartialEq)]
pub struct Kmeans {
    /// Each item's cluster, from 1 in order of first appearance.
    pub cluster: Vec<i32>,
    /// The means, cluster after cluster. A gene without values, or with too few reads, has NaN.
    pub centers: Vec<f64>,
    /// Each cluster's sum of squared distances to its centre.
    pub within: Vec<f64>,
}

/// Cuts the columns or rows of a matrix into k clusters with a low sum of squares.
///
/// Each start is seeded by k-means++, and then moves single items as Hartigan (1975) does, until no
/// move lowers the sum or for 300 passes. A missing value counts as its gene's mean. A pass takes
/// time in proportion to k and to the size of the matrix, and no distances between items are held.
pub fn cluster_kmeans(ctx: &Context, x: Matrix, options: &KmeansOptions) -> Result<Kmeans> {
    begin!(ctx);
    let KmeansOptions { k, metric, items, starts, seed, .. } = *options;
    ensure!(
        matches!(metric, Metric::Pearson | Metric::Euclidean),
        "metric: is \"{metric}\", but k-means takes \"pearson\" or \"euclidean\""
    );
    ensure!(starts > 0, "starts: must be at least 1");
    let expression = read_items(ctx, x, false)?;
    let view = ItemView::new(&expression, items)?;
    let (count, features) = (view.count(), view.features());
    let most = count.min(i32::MAX as usize);
    ensure!((1..=most).contains(&k), "k: is {k}, but must be 1 to {most}, the number of items");

    let (points, absent) = read_points(ctx, view, options)?;
    let Partition { cluster, centers: means, within } =
        kmeans(ctx, &points, features, k, starts, seed)?;
    let width = if items == Items::Columns { x.rows() } else { features };
    let mut centers = ctx.reserve(k.saturating_mul(width), "the centres")?;
    for mean in means.chunks_exact(features) {
        let mut mean = ctx.collect(mean.iter().copied(), "the centres")?;
        absent.iter().for_each(|&gene| mean[gene] = f64::NAN);
        centers.extend(match items {
            Items::Columns => expression.expand(ctx, mean, f64::NAN)?,
            Items::Rows => mean,
        });
    }
    let cluster = ctx.collect(cluster.iter().map(|&own| own as i32 + 1), "the clusters")?;
    Ok(Kmeans { cluster, centers, within })
}

/// The items as complete points, whose Euclidean distances are those of the metric, and the genes
/// that no sample has.
fn read_points(
    ctx: &Context,
    view: ItemView,
    options: &KmeansOptions,
) -> Result<(Vec<f64>, Vec<usize>)> {
    let features = view.features();
    let mut points: Vec<f64> = ctx.zeros(view.0.len(), "a working copy of x")?;
    let gaps = view.read(ctx, points.chunks_mut(PANEL * features), |_, _, rows, out| {
        out.copy_from_slice(rows);
        Ok(())
    })?;
    let by_correlation = options.metric == Metric::Pearson;
    if gaps.is_none() && !by_correlation {
        return Ok((points, Vec::new()));
    }
    let of_samples = options.items == Items::Columns;
    let mut means = if of_samples { feature_means(ctx, &points, features)? } else { Vec::new() };
    let absent = ctx.collect((0..means.len()).filter(|&gene| means[gene].is_nan()), "the genes")?;
    let centers_genes = by_correlation && of_samples && options.center;
    means.iter_mut().for_each(|mean| *mean = or_zero(*mean));
    let batches = points.chunks_mut(PANEL * features).enumerate();
    ctx.for_each(2 * view.0.len(), batches, |ctx, (batch, rows)| {
        vectorized(
            #[inline(always)]
            || {
                for (item, point) in (batch * PANEL..).zip(rows.chunks_exact_mut(features)) {
                    if gaps.as_ref().is_some_and(|gaps| gaps.counts[item] > 0) {
                        fill(point, &means);
                    }
                    if centers_genes {
                        point.iter_mut().zip(&means).for_each(|(value, mean)| *value -= mean);
                    }
                    if by_correlation {
                        // These genes must not count in the correlation.
                        absent.iter().for_each(|&gene| point[gene] = f64::NAN);
                        center(point);
                        absent.iter().for_each(|&gene| point[gene] = 0.0);
                        if !rescale(point, 1.0) {
                            let when = if centers_genes { " once genes are centred" } else { "" };
                            let cause = format!("is constant{when}, so it has no correlation");
                            return Err(view.bad_item(ctx, item, &cause));
                        }
                    }
                }
                Ok(())
            },
        )
    })?;
    Ok((points, absent))
}

/// Fills a sample's gaps with the genes' means or, if none are given, a gene's with its own.
fn fill(point: &mut [f64], means: &[f64]) {
    let own = point.iter().copied().map(or_zero).sum::<f64>() / count_present(point) as f64;
    for (at, value) in point.iter_mut().enumerate().filter(|(_, value)| value.is_nan()) {
        *value = means.get(at).copied().unwrap_or(own);
    }
}
