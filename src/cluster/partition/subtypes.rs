//! One split of a cohort by k-means, and a tree to draw it with.

use super::profiles::Profiles;
use crate::cluster::centers::search::kmeans;
use crate::cluster::distance::condensed::row_span;
use crate::cluster::distance::items::ItemView;
use crate::cluster::distance::matrix::Distances;
use crate::cluster::distance::metric::Metric;
use crate::cluster::tree::linkage::{TreeOptions, link, working_matrix};
use crate::cluster::tree::merges::Tree;
use crate::{Context, Matrix, Result};

/// Each column's cluster, from 1, and the outliers among the columns.
pub(crate) fn split(
    ctx: &Context,
    x: Matrix,
    metric: Metric,
    k: usize,
    starts: usize,
    seed: u64,
) -> Result<(Vec<i32>, Vec<usize>)> {
    let mut profiles = Profiles::new(ctx, &ItemView(x.transpose()), metric, k)?;
    profiles.scale();
    let points = profiles.usual.as_slice().expect("the items are in rows");
    let cluster = kmeans(ctx, points, x.rows(), k, starts, seed)?.cluster;
    Ok((profiles.complete(&cluster), profiles.outliers))
}

/// A tree of the columns in which each cluster is one branch, because the distances between clusters
/// are raised by the largest within one.
pub(crate) fn grouped_tree(
    ctx: &Context,
    x: Matrix,
    cluster: &[i32],
    options: &TreeOptions,
) -> Result<Tree> {
    let count = cluster.len();
    let mut distances = working_matrix(ctx, count)?;
    Distances::new(ctx, ItemView(x.transpose()), options.metric)?.fill(
        ctx,
        0..count,
        &mut distances,
    )?;
    let mut widest = 0.0_f64;
    for (a, own) in cluster.iter().enumerate() {
        let row = distances[row_span(count, a..a + 1)].iter().zip(&cluster[a + 1..]);
        widest = row.filter(|pair| pair.1 == own).fold(widest, |widest, pair| widest.max(*pair.0));
    }
    for (a, own) in cluster.iter().enumerate() {
        let row = distances[row_span(count, a..a + 1)].iter_mut().zip(&cluster[a + 1..]);
        row.filter(|pair| pair.1 != own).for_each(|(distance, _)| *distance += widest);
    }
    link(ctx, count, &mut distances, options.linkage)
}
