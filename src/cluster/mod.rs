//! Distances, trees, graph clustering, and how far to trust a cluster.

mod agglomerate;
mod agreement;
mod condensed;
mod consensus;
mod correlation;
mod distance;
mod evidence;
mod few_items;
mod graph;
mod items;
mod jaccard;
mod linkage;
mod multiscale;
mod quality;
mod reference;
mod reweight;
mod rounds;
mod shared_ranks;
mod single;
mod support;
mod tree;

pub use agreement::{Agreement, compare_clusterings};
pub use condensed::pair_count;
pub use consensus::{
    Consensus, ConsensusOptions, ConsensusScores, consensus_clusters, consensus_clusters_part,
};
pub use distance::{DistanceOptions, Items, Metric, distance_matrix};
pub use graph::{
    GraphClusters, GraphMethod, GraphOptions, HcsOptions, Similarity, SimilarityGraph,
    cluster_graph, highly_connected, highly_connected_edges, similarity_graph,
};
pub use linkage::{Linkage, TreeOptions, cluster_distances, cluster_tree};
pub use multiscale::{Edges, SupportStatus, fit_support};
pub use quality::{Quality, cluster_quality};
pub use support::{Support, SupportOptions, cluster_support, cluster_support_part};
pub use tree::{CutOptions, Tree, cut_tree};
