//! Graph clustering from data, from an adjacency matrix or from a list of edges.

use strum::{Display, EnumString, VariantArray};

use super::adapt::Adapted;
use super::adjacency::Graph;
use super::cast::{cast, greedy};
use super::centroids::Profiles;
use super::hcs::{self, Cluster};
use super::similarity::{Similarities, Similarity};
use crate::base::data::bits::BitRows;
use crate::base::numeric::simd::or_zero;
use crate::base::runtime::context::begin;
use crate::base::runtime::error::ensure;
use crate::cluster::distance::items::{ItemView, read_items};
use crate::cluster::distance::metric::Items;
use crate::{Context, ErrorKind, MISSING, Matrix, Result};

/// A way to cluster by similarity.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Display, EnumString, VariantArray)]
#[strum(serialize_all = "snake_case")]
#[repr(i32)]
pub enum GraphMethod {
    /// Highly connected subgraphs.
    #[default]
    Hcs,
    /// Each unassigned item takes its unassigned neighbours.
    Greedy,
    /// The Cluster Affinity Search Technique. It holds all n(n - 1)/2 similarities.
    Cast,
}

/// Settings of [`cluster_graph`] and [`similarity_graph`].
#[derive(Debug, Clone)]
pub struct GraphOptions {
    /// The method. Default: HCS.
    pub method: GraphMethod,
    /// The similarity. Default: Pearson.
    pub similarity: Similarity,
    /// What is clustered. Default: columns.
    pub items: Items,
    /// Whether HCS iterates, merges and adopts, and Greedy runs again on the clusters' means. Default: yes.
    pub refine: bool,
    /// Items are joined if their similarity is above this. Default: NaN, which takes it from the data.
    pub threshold: f64,
    /// Whether long tails and the features' baselines are removed where the data have them. It applies
    /// only to Pearson's correlation with a threshold from the data. Default: yes.
    pub adapt: bool,
}

impl Default for GraphOptions {
    fn default() -> Self {
        Self {
            method: Default::default(),
            similarity: Default::default(),
            items: Default::default(),
            refine: true,
            threshold: f64::NAN,
            adapt: true,
        }
    }
}

/// Settings of [`highly_connected`] and [`highly_connected_edges`].
#[derive(Debug, Clone)]
pub struct HcsOptions {
    /// Whether to iterate, merge and adopt. Without that every cluster is highly connected. Default: yes.
    pub refine: bool,
}

impl Default for HcsOptions {
    fn default() -> Self {
        Self { refine: true }
    }
}

/// A clustering that may leave items out.
#[derive(Debug, Clone, PartialEq)]
pub struct GraphClusters {
    /// Each item's cluster, from 1 in order of first appearance; missing if it is unassigned.
    pub cluster: Vec<i32>,
    /// The threshold that was used; NaN for the caller's own graph.
    pub threshold: f64,
    /// Whether each item's values were replaced by the normal scores of their ranks.
    pub ranked: bool,
    /// Whether each feature's mean was subtracted.
    pub centered: bool,
}

/// The edges of a similarity graph.
#[derive(Debug, Clone, PartialEq)]
pub struct SimilarityGraph {
    /// Each edge's earlier item.
    pub from: Vec<usize>,
    /// Its later item.
    pub to: Vec<usize>,
    /// The threshold that was used.
    pub threshold: f64,
    /// Whether each item's values were replaced by the normal scores of their ranks.
    pub ranked: bool,
    /// Whether each feature's mean was subtracted.
    pub centered: bool,
}

impl GraphClusters {
    fn new(count: usize, mut clusters: Vec<Cluster>, threshold: f64) -> Self {
        clusters.retain(|members| members.len() > 1);
        clusters.sort_by_cached_key(|members| members.iter().copied().min());
        let mut cluster = vec![MISSING; count];
        (1..).zip(clusters).for_each(|(number, members)| {
            members.into_iter().for_each(|item| cluster[item as usize] = number)
        });
        Self { cluster, threshold, ranked: false, centered: false }
    }
}

/// A caller's own threshold refers to the data as they are.
fn adapt(ctx: &Context, items: &ItemView, options: &GraphOptions) -> Result<Adapted> {
    match options.adapt && options.threshold.is_nan() && options.similarity == Similarity::Pearson {
        true => Adapted::new(ctx, items),
        false => Ok(Adapted::default()),
    }
}

/// The threshold and, if a dominant cluster was taken for background, the similarity of unrelated pairs.
fn choose_threshold(
    ctx: &Context,
    similarities: &Similarities,
    adapted: &Adapted,
    options: &GraphOptions,
) -> Result<(f64, Option<f64>)> {
    let threshold = similarities.threshold(ctx, options.threshold)?;
    Ok(match adapted.dominant.filter(|cluster| threshold >= cluster.inside) {
        Some(cluster) => (cluster.inside.midpoint(cluster.outside), Some(cluster.outside)),
        None => (threshold, None),
    })
}

/// Joins the items whose similarity is strictly above a threshold.
pub fn similarity_graph(
    ctx: &Context,
    x: Matrix,
    options: &GraphOptions,
) -> Result<SimilarityGraph> {
    begin!(ctx);
    let expression = read_items(ctx, x, options.similarity == Similarity::Jaccard)?;
    let items = ItemView::new(&expression, options.items)?;
    let adapted = adapt(ctx, &items, options)?;
    let similarities = Similarities::new(ctx, adapted.view(items)?, options.similarity)?;
    let (threshold, _) = choose_threshold(ctx, &similarities, &adapted, options)?;
    let graph = similarities.graph(ctx, threshold)?;
    let edges = (0..graph.len()).map(|vertex| graph.of(vertex).len()).sum::<usize>() / 2;
    let mut from = ctx.reserve(edges, "the graph's edges")?;
    let mut to = ctx.reserve(edges, "the graph's edges")?;
    for vertex in 0..graph.len() {
        to.extend(
            graph.of(vertex).iter().map(|&other| other as usize).filter(|&other| other > vertex),
        );
        from.resize(to.len(), vertex);
    }
    Ok(SimilarityGraph { from, to, threshold, ranked: adapted.ranked, centered: adapted.centered })
}

/// Clusters items on their similarity graph, without being told how many clusters there are.
///
/// Takes time n² × features for the graph, which holds a bit per pair and 8 bytes per edge.
pub fn cluster_graph(ctx: &Context, x: Matrix, options: &GraphOptions) -> Result<GraphClusters> {
    begin!(ctx);
    let expression = read_items(ctx, x, options.similarity == Similarity::Jaccard)?;
    let items = ItemView::new(&expression, options.items)?;
    let adapted = adapt(ctx, &items, options)?;
    let items = adapted.view(items)?;
    let count = items.count();
    let similarities = Similarities::new(ctx, items, options.similarity)?;
    let (threshold, baseline) = choose_threshold(ctx, &similarities, &adapted, options)?;
    let graph = || similarities.graph(ctx, threshold);
    let clusters = match (options.method, options.refine) {
        (GraphMethod::Hcs, false) => hcs::basic(ctx, &graph()?, (0..count as u32).collect())?,
        (GraphMethod::Hcs, true) => {
            Profiles::new(ctx, &items, baseline)?.refine(ctx, hcs::iterated(ctx, &graph()?)?)?
        }
        (GraphMethod::Greedy, false) => greedy(&graph()?),
        (GraphMethod::Greedy, true) => {
            merge_greedily(ctx, &items, greedy(&graph()?), options.similarity, threshold)?
        }
        (GraphMethod::Cast, _) => cast(ctx, count, &similarities.all(ctx)?, threshold)?,
    };
    let Adapted { ranked, centered, .. } = adapted;
    Ok(GraphClusters { ranked, centered, ..GraphClusters::new(count, clusters, threshold) })
}

/// Runs the greedy method once more, on the clusters' means.
fn merge_greedily(
    ctx: &Context,
    items: &ItemView,
    clusters: Vec<Cluster>,
    similarity: Similarity,
    threshold: f64,
) -> Result<Vec<Cluster>> {
    let features = items.features();
    let mut means = ctx.reserve(clusters.len() * features, "the clusters' means")?;
    let is_binary = similarity == Similarity::Jaccard;
    let mut spare = vec![0.0; features];
    let by_feature = items.0.transpose();
    for members in &clusters {
        // For each feature, the sum and the count of its values.
        let mut totals = vec![[0.0; 2]; features];
        for &item in members {
            ctx.poll(0.0)?;
            let values = by_feature.column(item as usize, 0..features, &mut spare);
            for ([sum, count], &value) in totals.iter_mut().zip(values) {
                *sum += if is_binary { f64::from(value.abs() > 0.0) } else { or_zero(value) };
                *count += f64::from(is_binary || !value.is_nan());
            }
        }
        let mean = |[sum, count]: [f64; 2]| {
            if is_binary { f64::from(2.0 * sum >= count) } else { sum / count }
        };
        means.extend(totals.into_iter().map(mean));
    }
    let means = ItemView(Matrix::row_major(&means, clusters.len(), features)?);
    match Similarities::new(ctx, means, similarity).and_then(|means| means.graph(ctx, threshold)) {
        Ok(graph) => Ok(greedy(&graph)
            .iter()
            .map(|parts| parts.iter().flat_map(|&part| &clusters[part as usize]).copied().collect())
            .collect()),
        // A mean can be constant where no item is, and then it is like nothing.
        Err(error) if error.kind() == ErrorKind::InvalidInput => Ok(clusters),
        Err(error) => Err(error),
    }
}

/// Finds the highly connected subgraphs of a symmetric matrix, whose non-zero entries are edges.
///
/// A graph is highly connected if its minimum cut exceeds half its vertices. Any other is split along
/// a minimum cut: the first vertex of least degree if that is one, else the first that the search meets.
pub fn highly_connected(
    ctx: &Context,
    adjacency: Matrix,
    options: &HcsOptions,
) -> Result<GraphClusters> {
    begin!(ctx);
    let (count, columns) = (adjacency.rows(), adjacency.columns());
    ensure!(
        count == columns && count > 0,
        "adjacency: must be square and not empty, but is {count} by {columns}"
    );
    let mut bits = BitRows::new(ctx, count, count, "the graph")?;
    for a in 0..count {
        ctx.poll(a as f64 / count as f64)?;
        for b in a + 1..count {
            let (there, back) = (adjacency.get(a, b), adjacency.get(b, a));
            if there != 0.0 || back != 0.0 {
                ensure!(
                    there.min(back) > 0.0 && (there - back).abs() <= 1e-9 * there,
                    "adjacency: has {there} and {back} between {} and {}, but must be symmetric, with nothing negative or missing",
                    ctx.describe("vertex", adjacency.row_names(), a),
                    ctx.describe("vertex", adjacency.row_names(), b)
                );
                bits.insert(a, b);
            }
        }
    }
    cluster_own_graph(ctx, &Graph::from_bits(ctx, count, &bits)?, options)
}

/// The same for a list of edges among `vertices` vertices. Repeats and loops are ignored.
///
/// The cost follows the edges, apart from the result's four bytes for each vertex.
pub fn highly_connected_edges(
    ctx: &Context,
    vertices: usize,
    from: &[usize],
    to: &[usize],
    options: &HcsOptions,
) -> Result<GraphClusters> {
    begin!(ctx);
    ensure!(
        (1..=i32::MAX as usize).contains(&vertices),
        "vertices: is {vertices}, but must be 1 to {}",
        i32::MAX
    );
    ensure!(from.len() == to.len(), "to: has {} entries, but from has {}", to.len(), from.len());
    let mut edges =
        ctx.collect(from.iter().zip(to).map(|(&a, &b)| (a.min(b), a.max(b))), "the graph's edges")?;
    for (edge, &(_, end)) in edges.iter().enumerate() {
        ensure!(
            end < vertices,
            "edges: edge {} ends at {}, but there are {vertices} vertices",
            ctx.position(edge),
            ctx.position(end)
        );
    }
    edges.retain(|(a, b)| a != b);
    edges.sort_unstable();
    edges.dedup();
    // Vertices without edges are in no cluster, so the graph leaves them out.
    let mut cluster = ctx.reserve(vertices, "the vertices' clusters")?;
    let mut ends = ctx.reserve(2 * edges.len(), "the graph's edges")?;
    ends.extend(edges.iter().flat_map(|&(a, b)| [a, b]));
    ends.sort_unstable();
    ends.dedup();
    let place = |vertex: usize| ends.partition_point(|&end| end < vertex);
    edges.iter_mut().for_each(|(a, b)| (*a, *b) = (place(*a), place(*b)));
    let found =
        cluster_own_graph(ctx, &Graph::new(ctx, ends.len(), || edges.iter().copied())?, options)?;
    cluster.resize(vertices, MISSING);
    ends.iter().zip(&found.cluster).for_each(|(&vertex, &own)| cluster[vertex] = own);
    Ok(GraphClusters { cluster, ..found })
}

fn cluster_own_graph(ctx: &Context, graph: &Graph, options: &HcsOptions) -> Result<GraphClusters> {
    let clusters = match options.refine {
        true => hcs::merge_and_adopt(graph, hcs::iterated(ctx, graph)?),
        false => hcs::basic(ctx, graph, (0..graph.len() as u32).collect())?,
    };
    Ok(GraphClusters::new(graph.len(), clusters, f64::NAN))
}
