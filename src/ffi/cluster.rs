//! Distances, trees, graph clustering and their validation.

use super::parts::mstat_counted;
use super::support::context::{deliver, guard, mstat_context, mstat_status};
use super::support::inputs::{mstat_labels, mstat_matrix};
use super::support::mirror::{
    Choice, Import, inputs, mstat_doubles, mstat_flag, mstat_index, mstat_indices, mstat_ints,
    mstat_sizes, outputs,
};
use super::support::pointers::{View, mstat_buffer};
use crate::Values;
use crate::cluster::PartitionMethod;
use crate::cluster::{
    Agreement, Consensus, ConsensusOptions, ConsensusScores, CutOptions, DistanceOptions, Edges,
    GraphClusters, GraphMethod, GraphOptions, HcsOptions, Items, Linkage, Metric, Quality,
    Similarity, SimilarityGraph, Support, SupportOptions, SupportStatus, Tree, TreeOptions,
    cluster_distances, cluster_graph, cluster_quality, cluster_support, cluster_support_part,
    cluster_tree, compare_clusterings, consensus_clusters, consensus_clusters_part, cut_tree,
    distance_matrix, fit_support, highly_connected, highly_connected_edges, similarity_graph,
};
use crate::cluster::{Kmeans, KmeansOptions, cluster_kmeans};

inputs! {
    #[mirrors(DistanceOptions, mstat_distance_options_init)]
    struct mstat_distance_options {
        metric: Choice<Metric>,
        items: Choice<Items>,
    }

    #[mirrors(TreeOptions, mstat_tree_options_init)]
    struct mstat_tree_options {
        metric: Choice<Metric>,
        linkage: Choice<Linkage>,
        #[pad(reserved)]
        items: Choice<Items>,
    }

    #[mirrors(Tree, mstat_tree_init)]
    struct mstat_tree {
        left: mstat_indices,
        right: mstat_indices,
        height: mstat_doubles,
        order: mstat_indices,
    }

    #[mirrors(CutOptions, mstat_cut_options_init)]
    struct mstat_cut_options {
        k: usize,
        height: f64,
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_distance_matrix(
    ctx: *mut mstat_context,
    x: mstat_matrix,
    mut distances: mstat_buffer,
    options: *const mstat_distance_options,
) -> mstat_status {
    unsafe {
        guard(ctx, |ctx| {
            let (x, options) = (x.view("x")?, options.import(ctx, "options")?);
            distance_matrix(ctx, x, distances.apart_from(&x, "distances")?, &options)
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_cluster_tree(
    ctx: *mut mstat_context,
    x: mstat_matrix,
    options: *const mstat_tree_options,
    out: *mut *const mstat_tree,
) -> mstat_status {
    unsafe {
        deliver(ctx, out, |ctx| cluster_tree(ctx, x.view("x")?, &options.import(ctx, "options")?))
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_cluster_distances(
    ctx: *mut mstat_context,
    distances: mstat_doubles,
    options: *const mstat_tree_options,
    out: *mut *const mstat_tree,
) -> mstat_status {
    unsafe {
        deliver(ctx, out, |ctx| {
            cluster_distances(ctx, distances.slice("distances")?, &options.import(ctx, "options")?)
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_cut_tree(
    ctx: *mut mstat_context,
    tree: *const mstat_tree,
    options: *const mstat_cut_options,
    out: *mut *const mstat_ints,
) -> mstat_status {
    unsafe {
        deliver(ctx, out, |ctx| {
            cut_tree(ctx, &tree.import(ctx, "tree")?, &options.import(ctx, "options")?)
        })
    }
}

inputs! {
    #[mirrors(GraphOptions, mstat_graph_options_init)]
    struct mstat_graph_options {
        method: Choice<GraphMethod>,
        similarity: Choice<Similarity>,
        items: Choice<Items>,
        refine: mstat_flag,
        threshold: f64,
        #[pad(reserved)]
        adapt: mstat_flag,
    }

    #[mirrors(HcsOptions, mstat_hcs_options_init)]
    struct mstat_hcs_options {
        #[pad(reserved)]
        refine: mstat_flag,
    }
}

outputs! {
    #[mirrors(GraphClusters)]
    struct mstat_graph_clusters {
        cluster: mstat_ints,
        threshold: f64,
        ranked: mstat_flag,
        centered: mstat_flag,
    }

    #[mirrors(SimilarityGraph)]
    struct mstat_similarity_graph_result {
        from: mstat_indices,
        to: mstat_indices,
        threshold: f64,
        ranked: mstat_flag,
        centered: mstat_flag,
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_similarity_graph(
    ctx: *mut mstat_context,
    x: mstat_matrix,
    options: *const mstat_graph_options,
    out: *mut *const mstat_similarity_graph_result,
) -> mstat_status {
    unsafe {
        deliver(ctx, out, |ctx| {
            similarity_graph(ctx, x.view("x")?, &options.import(ctx, "options")?)
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_cluster_graph(
    ctx: *mut mstat_context,
    x: mstat_matrix,
    options: *const mstat_graph_options,
    out: *mut *const mstat_graph_clusters,
) -> mstat_status {
    unsafe {
        deliver(ctx, out, |ctx| cluster_graph(ctx, x.view("x")?, &options.import(ctx, "options")?))
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_highly_connected(
    ctx: *mut mstat_context,
    adjacency: mstat_matrix,
    options: *const mstat_hcs_options,
    out: *mut *const mstat_graph_clusters,
) -> mstat_status {
    unsafe {
        deliver(ctx, out, |ctx| {
            highly_connected(ctx, adjacency.view("adjacency")?, &options.import(ctx, "options")?)
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_highly_connected_edges(
    ctx: *mut mstat_context,
    vertices: usize,
    from: mstat_indices,
    to: mstat_indices,
    options: *const mstat_hcs_options,
    out: *mut *const mstat_graph_clusters,
) -> mstat_status {
    unsafe {
        deliver(ctx, out, |ctx| {
            highly_connected_edges(
                ctx,
                vertices,
                from.slice("from")?,
                to.slice("to")?,
                &options.import(ctx, "options")?,
            )
        })
    }
}

/// Borrowed statuses, one per cluster.
pub type mstat_support_statuses = View<SupportStatus>;

inputs! {
    #[mirrors(SupportOptions, mstat_support_options_init)]
    struct mstat_support_options {
        metric: Choice<Metric>,
        linkage: Choice<Linkage>,
        #[pad(reserved)]
        items: Choice<Items>,
        replicates: usize,
        scales: mstat_doubles,
        level: f64,
        seed: u64,
        counted: *const mstat_counted,
    }

    #[mirrors(ConsensusOptions, mstat_consensus_options_init)]
    struct mstat_consensus_options {
        k: mstat_sizes,
        resamples: usize,
        fraction: f64,
        references: usize,
        metric: Choice<Metric>,
        linkage: Choice<Linkage>,
        #[pad(reserved)]
        items: Choice<Items>,
        seed: u64,
        counted: *const mstat_counted,
        #[pad(reserved_too)]
        method: Choice<PartitionMethod>,
    }
}

outputs! {
    #[mirrors(Agreement)]
    struct mstat_agreement {
        minkowski: f64,
        jaccard: f64,
        rand: f64,
        adjusted_rand: f64,
        nmi: f64,
    }

    #[mirrors(Quality)]
    struct mstat_quality {
        dunn: f64,
        silhouette: f64,
        fom: f64,
        homogeneity: f64,
        separation: f64,
        n_dropped: usize,
    }

    #[mirrors(Edges)]
    struct mstat_edges {
        au: mstat_doubles,
        bp: mstat_doubles,
        status: mstat_support_statuses,
        au_std_error: mstat_doubles,
    }

    #[mirrors(Support)]
    struct mstat_support {
        tree: *const mstat_tree,
        edges: *const mstat_edges,
        counts: mstat_sizes,
        valid: mstat_sizes,
        scales: mstat_doubles,
        supported: mstat_indices,
        cluster: mstat_ints,
    }

    #[mirrors(ConsensusScores)]
    struct mstat_consensus_scores {
        k: mstat_sizes,
        pac: mstat_doubles,
        reference_pac: mstat_doubles,
        p_value: mstat_doubles,
        silhouette: mstat_doubles,
    }

    #[mirrors(Consensus)]
    struct mstat_consensus {
        k: usize,
        cluster: mstat_ints,
        consensus: mstat_doubles,
        scores: *const mstat_consensus_scores,
        values: Choice<Values>,
        clusters: mstat_ints,
        outliers: mstat_indices,
        log_offset: f64,
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_compare_clusterings(
    ctx: *mut mstat_context,
    truth: mstat_ints,
    found: mstat_ints,
    out: *mut *const mstat_agreement,
) -> mstat_status {
    unsafe {
        deliver(ctx, out, |ctx| {
            compare_clusterings(ctx, truth.slice("truth")?, found.slice("found")?)
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_cluster_quality(
    ctx: *mut mstat_context,
    x: mstat_matrix,
    cluster: mstat_labels,
    options: *const mstat_distance_options,
    out: *mut *const mstat_quality,
) -> mstat_status {
    unsafe {
        deliver(ctx, out, |ctx| {
            cluster_quality(ctx, x.view("x")?, cluster.view()?, &options.import(ctx, "options")?)
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_cluster_support(
    ctx: *mut mstat_context,
    x: mstat_matrix,
    options: *const mstat_support_options,
    out: *mut *const mstat_support,
) -> mstat_status {
    unsafe {
        deliver(ctx, out, |ctx| {
            cluster_support(ctx, x.view("x")?, &options.import(ctx, "options")?)
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_fit_support(
    ctx: *mut mstat_context,
    counts: mstat_sizes,
    valid: mstat_sizes,
    scales: mstat_doubles,
    out: *mut *const mstat_edges,
) -> mstat_status {
    unsafe {
        deliver(ctx, out, |ctx| {
            fit_support(
                ctx,
                counts.slice("counts")?,
                valid.slice("valid")?,
                scales.slice("scales")?,
            )
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_consensus_clusters(
    ctx: *mut mstat_context,
    x: mstat_matrix,
    options: *const mstat_consensus_options,
    out: *mut *const mstat_consensus,
) -> mstat_status {
    unsafe {
        deliver(ctx, out, |ctx| {
            consensus_clusters(ctx, x.view("x")?, &options.import(ctx, "options")?)
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_cluster_support_part(
    ctx: *mut mstat_context,
    x: mstat_matrix,
    part: mstat_index,
    parts: usize,
    options: *const mstat_support_options,
    out: *mut *const mstat_counted,
) -> mstat_status {
    unsafe {
        deliver(ctx, out, |ctx| {
            cluster_support_part(ctx, x.view("x")?, part, parts, &options.import(ctx, "options")?)
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_consensus_clusters_part(
    ctx: *mut mstat_context,
    x: mstat_matrix,
    part: mstat_index,
    parts: usize,
    options: *const mstat_consensus_options,
    out: *mut *const mstat_counted,
) -> mstat_status {
    unsafe {
        deliver(ctx, out, |ctx| {
            consensus_clusters_part(
                ctx,
                x.view("x")?,
                part,
                parts,
                &options.import(ctx, "options")?,
            )
        })
    }
}

inputs! {
    #[mirrors(KmeansOptions, mstat_kmeans_options_init)]
    struct mstat_kmeans_options {
        k: usize,
        metric: Choice<Metric>,
        items: Choice<Items>,
        #[pad(reserved)]
        center: mstat_flag,
        starts: usize,
        seed: u64,
    }
}

outputs! {
    #[mirrors(Kmeans)]
    struct mstat_kmeans {
        cluster: mstat_ints,
        centers: mstat_doubles,
        within: mstat_doubles,
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_cluster_kmeans(
    ctx: *mut mstat_context,
    x: mstat_matrix,
    options: *const mstat_kmeans_options,
    out: *mut *const mstat_kmeans,
) -> mstat_status {
    unsafe {
        deliver(ctx, out, |ctx| cluster_kmeans(ctx, x.view("x")?, &options.import(ctx, "options")?))
    }
}
