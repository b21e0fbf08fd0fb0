//! Exports for judging clusters.

use super::cluster::{mstat_distance_options, mstat_tree};
use super::context::{deliver, mstat_context, mstat_status};
use super::inputs::{mstat_labels, mstat_matrix};
use super::mirror::{
    Choice, Import, inputs, mstat_doubles, mstat_indices, mstat_ints, mstat_sizes, outputs,
};
use super::parts::mstat_counted;
use super::pointers::View;
use crate::Values;
use crate::cluster::{
    Agreement, Consensus, ConsensusOptions, ConsensusScores, Edges, Items, Linkage, Metric,
    Quality, Support, SupportOptions, SupportStatus, cluster_quality, cluster_support,
    compare_clusterings, consensus_clusters, fit_support,
};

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
    }

    #[mirrors(Consensus)]
    struct mstat_consensus {
        k: usize,
        cluster: mstat_ints,
        consensus: mstat_doubles,
        scores: *const mstat_consensus_scores,
        values: Choice<Values>,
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
