//! Gene rankings, permutations and adjusted p-values.

use super::parts::mstat_counted;
use super::support::context::{deliver, mstat_context, mstat_status};
use super::support::inputs::{mstat_dropped, mstat_matrix, mstat_outcome};
use super::support::mirror::{
    Choice, Import, inputs, mstat_doubles, mstat_flag, mstat_index, mstat_indices, mstat_ints,
    mstat_sizes, outputs,
};
use super::support::pointers::View;
use super::survival::mstat_p_methods;
use crate::rank::{
    Combine, Effect, GeneStatus, MarkerOptions, MarkerTest, Markers, Permutations, PermuteOptions,
    RankOptions, Ranker, Ranking, permute_genes, permute_genes_part, rank_genes, rank_markers,
};
use crate::survival::Ties;
use crate::{AdjustOptions, Adjustment, Values, adjust_p};
use std::ffi::c_char;

/// Borrowed statuses, one per gene.
pub type mstat_gene_statuses = View<GeneStatus>;

/// Borrowed rankers.
pub type mstat_rankers = View<Choice<Ranker>>;

inputs! {
    #[mirrors(RankOptions, mstat_rank_options_init)]
    struct mstat_rank_options {
        method: Choice<Ranker>,
        ties: Choice<Ties>,
        adjustment: Choice<Adjustment>,
        combine: Choice<Combine>,
        bins: usize,
        select: usize,
        cost: f64,
        step: f64,
        alpha: f64,
    }

    #[mirrors(AdjustOptions, mstat_adjust_options_init)]
    struct mstat_adjust_options {
        #[pad(reserved)]
        method: Choice<Adjustment>,
    }
}

outputs! {
    #[mirrors(Ranking)]
    struct mstat_ranking {
        statistic: mstat_doubles,
        p_value: mstat_doubles,
        log_p: mstat_doubles,
        p_adjusted: mstat_doubles,
        rank: mstat_sizes,
        relevance: mstat_doubles,
        status: mstat_gene_statuses,
        effect: mstat_doubles,
        effect_kind: Choice<Effect>,
        order: mstat_indices,
        dropped: mstat_dropped,
        cutpoint: mstat_doubles,
        test: *const c_char,
        values: Choice<Values>,
        factors: mstat_doubles,
        p_asymptotic: mstat_doubles,
        p_method: mstat_p_methods,
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_rank_genes(
    ctx: *mut mstat_context,
    x: mstat_matrix,
    y: mstat_outcome,
    options: *const mstat_rank_options,
    out: *mut *const mstat_ranking,
) -> mstat_status {
    unsafe {
        deliver(ctx, out, |ctx| {
            rank_genes(ctx, x.view("x")?, y.view()?, &options.import(ctx, "options")?)
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_adjust_p(
    ctx: *mut mstat_context,
    p: mstat_doubles,
    options: *const mstat_adjust_options,
    out: *mut *const mstat_doubles,
) -> mstat_status {
    unsafe {
        deliver(ctx, out, |ctx| adjust_p(ctx, p.slice("p")?, &options.import(ctx, "options")?))
    }
}

inputs! {
    #[mirrors(PermuteOptions, mstat_permute_options_init)]
    struct mstat_permute_options {
        #[pad(reserved)]
        method: Choice<Ranker>,
        permutations: usize,
        seed: u64,
        counted: *const mstat_counted,
    }
}

outputs! {
    #[mirrors(Permutations)]
    struct mstat_permutations {
        statistic: mstat_doubles,
        p_value: mstat_doubles,
        p_fwer: mstat_doubles,
        fdr: mstat_doubles,
        status: mstat_gene_statuses,
        null_share: f64,
        arrangements: usize,
        exact: mstat_flag,
        dropped: mstat_dropped,
        test: *const c_char,
        values: Choice<Values>,
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_permute_genes(
    ctx: *mut mstat_context,
    x: mstat_matrix,
    y: mstat_outcome,
    options: *const mstat_permute_options,
    out: *mut *const mstat_permutations,
) -> mstat_status {
    unsafe {
        deliver(ctx, out, |ctx| {
            permute_genes(ctx, x.view("x")?, y.view()?, &options.import(ctx, "options")?)
        })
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

inputs! {
    #[mirrors(MarkerOptions, mstat_marker_options_init)]
    struct mstat_marker_options {
        method: Choice<MarkerTest>,
        adjustment: Choice<Adjustment>,
    }
}

outputs! {
    #[mirrors(Markers)]
    struct mstat_markers {
        group: mstat_ints,
        gene: mstat_indices,
        auc: mstat_doubles,
        difference: mstat_doubles,
        detected: mstat_doubles,
        detected_rest: mstat_doubles,
        statistic: mstat_doubles,
        p_value: mstat_doubles,
        p_safe: mstat_doubles,
        p_adjusted: mstat_doubles,
        rank: mstat_sizes,
        dropped: mstat_dropped,
        values: Choice<Values>,
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_rank_markers(
    ctx: *mut mstat_context,
    x: mstat_matrix,
    group: mstat_outcome,
    options: *const mstat_marker_options,
    out: *mut *const mstat_markers,
) -> mstat_status {
    unsafe {
        deliver(ctx, out, |ctx| {
            rank_markers(ctx, x.view("x")?, group.view()?, &options.import(ctx, "options")?)
        })
    }
}
