//! Clustering on a similarity graph: highly connected subgraphs, Greedy and CAST.

mod adapt;
mod adjacency;
mod analyses;
mod cast;
mod centroids;
mod degree_cuts;
mod hcs;
mod min_cut;
mod similarity;
mod threshold;
mod units;

pub use analyses::{
    GraphClusters, GraphMethod, GraphOptions, HcsOptions, SimilarityGraph, cluster_graph,
    highly_connected, highly_connected_edges, similarity_graph,
};
pub use similarity::Similarity;
