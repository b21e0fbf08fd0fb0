//! Hierarchical clustering with the eight linkages of R's `hclust`.

use strum::{Display, EnumString, VariantArray};

use super::agglomerate::{Clusters, Triangle, agglomerate};
use super::merges::{Merge, Tree};
use super::mutual_neighbours::merge_in_rounds;
use super::single::Slink;
use super::square::{FEW, agglomerate_few};
use crate::base::numeric::simd::vectorized;
use crate::base::runtime::context::begin;
use crate::base::runtime::error::{ensure, invalid};
use crate::cluster::distance::condensed::{item_count, pair_at, pair_count, row_span};
use crate::cluster::distance::items::{ItemView, read_items};
use crate::cluster::distance::matrix::{Distances, MAX_DISTANCE, find_unusable};
use crate::cluster::distance::metric::{Items, Metric};

use crate::{Context, Matrix, Result};

/// Distances per task when they are copied.
const CHUNK: usize = 1 << 18;

/// The distance between two clusters.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Display, EnumString, VariantArray)]
#[strum(serialize_all = "snake_case")]
#[repr(i32)]
pub enum Linkage {
    /// Ward's update applied to the distances as they are.
    #[strum(serialize = "ward.D")]
    WardD,
    /// Ward's minimum variance criterion, which squares the distances.
    #[strum(serialize = "ward.D2")]
    WardD2,
    /// The closest pair.
    Single,
    /// The farthest pair.
    #[default]
    Complete,
    /// The mean over pairs (UPGMA).
    Average,
    /// The mean of the two parts' distances (WPGMA).
    Mcquitty,
    /// Between weighted centres (WPGMC); meant for squared Euclidean distances.
    Median,
    /// Between centroids (UPGMC); meant for squared Euclidean distances.
    Centroid,
}

/// Settings of [`cluster_tree`] and [`cluster_distances`].
#[derive(Debug, Clone, Default)]
pub struct TreeOptions {
    /// The distance between items, unless distances are given. Default: Pearson.
    pub metric: Metric,
    /// The distance between clusters. Default: complete.
    pub linkage: Linkage,
    /// What is clustered, unless distances are given. Default: columns.
    pub items: Items,
}

/// Clusters the columns or rows of a matrix.
///
/// Among equally close pairs, the one with the lowest item numbers merges first: those of the
/// clusters' first members or, for single linkage, of the two closest items. Memory is one
/// condensed distance matrix, and none for single linkage.
pub fn cluster_tree(ctx: &Context, x: Matrix, options: &TreeOptions) -> Result<Tree> {
    begin!(ctx);
    let expression = read_items(ctx, x, options.metric == Metric::Jaccard)?;
    tree_of(ctx, ItemView::new(&expression, options.items)?, options)
}

pub(crate) fn tree_of(ctx: &Context, view: ItemView, options: &TreeOptions) -> Result<Tree> {
    let items = view.count();
    ensure!(
        items <= i32::MAX as usize,
        "x: has {items} items, but at most {} can be clustered",
        i32::MAX
    );
    if options.linkage != Linkage::Single {
        let mut distances = working_matrix(ctx, items)?;
        Distances::new(ctx, view, options.metric)?.fill(ctx, 0..items, &mut distances)?;
        return link(ctx, items, &mut distances, options.linkage);
    }
    let mut tree = Slink::new(ctx, items)?;
    Distances::new(ctx, view, options.metric)?.for_rows(ctx, |item, row| tree.insert(item, row))?;
    Ok(Tree::from_merges(&tree.into_merges()))
}

/// Clusters items from their distances, given in the order (0,1), (0,2), …, (1,2), ….
///
/// Ties and memory are as for [`cluster_tree`].
pub fn cluster_distances(ctx: &Context, distances: &[f64], options: &TreeOptions) -> Result<Tree> {
    begin!(ctx);
    let pairs = distances.len();
    let Some(items) = item_count(pairs).filter(|&items| items >= 2) else {
        return Err(invalid!(
            "distances: has {pairs} values, but n items have n(n - 1)/2, and n is at least 2"
        ));
    };
    let check = |ctx: &Context, chunk: usize, values: &[f64]| {
        let unusable = vectorized(
            #[inline(always)]
            || find_unusable(values),
        );
        let Some(index) = unusable else { return Ok(()) };
        let (a, b) = pair_at(items, chunk * CHUNK + index);
        let a = ctx.position(a);
        let b = ctx.position(b);
        let value = values[index];
        let cause = if value.is_nan() {
            "missing".into()
        } else {
            format!("{value:e}, beyond {MAX_DISTANCE:e}")
        };
        Err(invalid!("distances: that between item {a} and item {b} is {cause}"))
    };
    let chunks = distances.chunks(CHUNK).enumerate();
    if options.linkage == Linkage::Single {
        ctx.for_each(pairs, chunks, |ctx, (chunk, values)| check(ctx, chunk, values))?;
        return single_linkage(ctx, items, distances);
    }
    let mut copy = working_matrix(ctx, items)?;
    ctx.for_each(2 * pairs, chunks.zip(copy.chunks_mut(CHUNK)), |ctx, ((chunk, values), copy)| {
        copy.copy_from_slice(values);
        check(ctx, chunk, copy)
    })?;
    link(ctx, items, &mut copy, options.linkage)
}

pub(crate) fn working_matrix(ctx: &Context, items: usize) -> Result<Vec<f64>> {
    ctx.zeros(pair_count(items), &format!("the distances between {items} items"))
}

fn single_linkage(ctx: &Context, items: usize, distances: &[f64]) -> Result<Tree> {
    let mut tree = Slink::new(ctx, items)?;
    for item in (0..items).rev() {
        ctx.poll((1.0 - item as f64 / items as f64).powi(2))?;
        tree.insert(item, &distances[row_span(items, item..item + 1)]);
    }
    Ok(Tree::from_merges(&tree.into_merges()))
}

/// Builds the tree by the Lance-Williams formula of a linkage, overwriting the distances.
pub(crate) fn link(
    ctx: &Context,
    items: usize,
    distances: &mut [f64],
    linkage: Linkage,
) -> Result<Tree> {
    if linkage == Linkage::WardD2 {
        ctx.for_each(distances.len(), distances.chunks_mut(CHUNK), |_, chunk| {
            chunk.iter_mut().for_each(|distance| *distance *= *distance);
            Ok(())
        })?;
    }
    let mut merges =
        match linkage {
            Linkage::Single => return single_linkage(ctx, items, distances),
            Linkage::Complete => merge_all(ctx, items, distances, linkage, |t| {
                if t.to_a > t.to_b { t.to_a } else { t.to_b }
            }),
            Linkage::Mcquitty => {
                merge_all(ctx, items, distances, linkage, |t| (t.to_a + t.to_b) / 2.0)
            }
            Linkage::Median => merge_all(ctx, items, distances, linkage, |t| {
                (t.to_a + t.to_b - t.between / 2.0) / 2.0
            }),
            Linkage::Average => merge_all(ctx, items, distances, linkage, |t| {
                (t.size_a * t.to_a + t.size_b * t.to_b) / (t.size_a + t.size_b)
            }),
            Linkage::Centroid => merge_all(ctx, items, distances, linkage, |t| {
                let size = t.size_a + t.size_b;
                (t.size_a * t.to_a + t.size_b * t.to_b - t.size_a * t.size_b * t.between / size)
                    / size
            }),
            Linkage::WardD | Linkage::WardD2 => merge_all(ctx, items, distances, linkage, |t| {
                let weighted =
                    (t.size_a + t.size_other) * t.to_a + (t.size_b + t.size_other) * t.to_b;
                (weighted - t.size_other * t.between) / (t.size_a + t.size_b + t.size_other)
            }),
        }?;
    if linkage == Linkage::WardD2 {
        merges.iter_mut().for_each(|merge| merge.height = merge.height.sqrt());
    }
    Ok(Tree::from_merges(&merges))
}

fn merge_all(
    ctx: &Context,
    items: usize,
    distances: &mut [f64],
    linkage: Linkage,
    update: impl Fn(Triangle) -> f64 + Sync,
) -> Result<Vec<Merge>> {
    let mut clusters = Clusters::singletons(items);
    let is_reducible = !matches!(linkage, Linkage::Median | Linkage::Centroid);
    let mut merges = Vec::new();
    if is_reducible {
        merge_in_rounds(ctx, &mut clusters, distances, &update, &mut merges)?;
    }
    let in_rounds = merges.len();
    merges.extend(match clusters.size.len() {
        ..=FEW => agglomerate_few(clusters, distances, update)?,
        _ => agglomerate(ctx, clusters, distances, update)?,
    });
    if !is_reducible {
        return Ok(merges);
    }
    // Heights fall only by rounding among ties. That would break cuts by height, and the sort.
    for step in in_rounds + 1..merges.len() {
        merges[step].height = merges[step].height.max(merges[step - 1].height);
    }
    if in_rounds > 0 {
        interleave(items, &mut merges);
    }
    Ok(merges)
}

/// Puts merges in the order that one at a time would give: by height, then by first members.
fn interleave(items: usize, merges: &mut [Merge]) {
    let mut latest = vec![(f64::NEG_INFINITY, [0; 2]); items];
    let mut keyed = Vec::with_capacity(merges.len());
    for &Merge { items: [a, b], height } in merges.iter() {
        // A merge never sorts before those that made its parts.
        let key = [latest[a], latest[b]]
            .into_iter()
            .fold((height, [a, b]), |key, part| if part > key { part } else { key });
        latest[a] = key;
        keyed.push((key, Merge { items: [a, b], height: key.0 }));
    }
    keyed.sort_by(|(a, _), (b, _)| a.partial_cmp(b).unwrap_or(std::cmp::Ordering::Equal));
    merges.iter_mut().zip(keyed).for_each(|(merge, (_, sorted))| *merge = sorted);
}
