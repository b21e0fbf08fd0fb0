//! Exports for sharing a run between processes.

use super::context::{deliver, mstat_context, mstat_status};
use super::inputs::{mstat_matrix, mstat_outcome};
use super::mirror::{Import, inputs, mstat_doubles, mstat_index, mstat_indices};
use super::rank::mstat_permute_options;
use super::validation::{mstat_consensus_options, mstat_support_options};
use crate::cluster::{cluster_support_part, consensus_clusters_part};
use crate::rank::permute_genes_part;
use crate::{Counted, merge_parts};

inputs! {
    #[mirrors(Counted, mstat_counted_init)]
    struct mstat_counted {
        run: usize,
        parts: usize,
        done: mstat_indices,
        counts: mstat_doubles,
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_permute_genes_part(
    ctx: *mut mstat_context,
    x: mstat_matrix,
    y: mstat_outcome,
    part: mstat_index,
    parts: usize,
    options: *const mstat_permute_options,
    out: *mut *const mstat_counted,
) -> mstat_status {
    unsafe {
        deliver(ctx, out, |ctx| {
            permute_genes_part(
                ctx,
                x.view("x")?,
                y.view()?,
                part,
                parts,
                &options.import(ctx, "options")?,
            )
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

#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_merge_parts(
    ctx: *mut mstat_context,
    first: *const mstat_counted,
    second: *const mstat_counted,
    out: *mut *const mstat_counted,
) -> mstat_status {
    unsafe {
        deliver(ctx, out, |ctx| {
            merge_parts(ctx, &first.import(ctx, "first")?, &second.import(ctx, "second")?)
        })
    }
}
