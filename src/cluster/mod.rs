//! Distances, trees, graph clustering, and how far to trust a cluster.
//!
//! ```
//! use markerstat::cluster::{CutOptions, Metric, TreeOptions, cluster_tree, cut_tree};
//! use markerstat::{Context, Matrix};
//!
//! let ctx = Context::new();
//! let x = Matrix::row_major(&[0.0, 1.0, 10.0, 12.0], 1, 4)?;
//! let options = TreeOptions { metric: Metric::Euclidean, ..Default::default() };
//! let tree = cluster_tree(&ctx, x, &options)?;
//! let cluster = cut_tree(&ctx, &tree, &CutOptions { k: 2, ..Default::default() })?;
//! assert!(cluster[0] == cluster[1] && cluster[1] != cluster[2]);
//! # Ok::<(), markerstat::Error>(())
//! ```

mod centers;
mod distance;
mod graph;
mod partition;
mod tree;
mod validate;

pub use centers::analysis::{Kmeans, KmeansOptions, cluster_kmeans};
pub use distance::condensed::pair_count;
pub use distance::matrix::{DistanceOptions, distance_matrix};
pub use distance::metric::{Items, Metric};
pub use graph::{
    GraphClusters, GraphMethod, GraphOptions, HcsOptions, Similarity, SimilarityGraph,
    cluster_graph, highly_connected, highly_connected_edges, similarity_graph,
};
pub use partition::method::PartitionMethod;
pub(crate) use partition::subtypes::{grouped_tree, split};
pub use tree::linkage::{Linkage, TreeOptions, cluster_distances, cluster_tree};
pub use tree::merges::{CutOptions, Tree, cut_tree};
pub use validate::agreement::{Agreement, compare_clusterings};
pub use validate::consensus::{
    Consensus, ConsensusOptions, ConsensusScores, consensus_clusters, consensus_clusters_part,
};
pub use validate::multiscale::{Edges, SupportStatus, fit_support};
pub use validate::quality::{Quality, cluster_quality};
pub use validate::support::{Support, SupportOptions, cluster_support, cluster_support_part};
