//! The stability of gene sets and of rankings.

use super::support::context::{deliver, mstat_context, mstat_status};
use super::support::inputs::{mstat_matrix, mstat_sets};
use super::support::mirror::{
    Choice, Import, inputs, mstat_doubles, mstat_indices, mstat_sizes, outputs,
};
use crate::stability::{
    AggregateRanking, Measure, RankingAgreement, RankingStability, Stability, StabilityOptions,
    aggregate_rankings, compare_rankings, ranking_stability, stability,
};

inputs! {
    #[mirrors(StabilityOptions, mstat_stability_options_init)]
    struct mstat_stability_options {
        #[pad(reserved)]
        measure: Choice<Measure>,
        conf_level: f64,
    }
}

outputs! {
    #[mirrors(Stability)]
    struct mstat_stability_result {
        measure: Choice<Measure>,
        estimate: f64,
        lower: f64,
        upper: f64,
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_stability(
    ctx: *mut mstat_context,
    sets: mstat_sets,
    n_genes: usize,
    options: *const mstat_stability_options,
    out: *mut *const mstat_stability_result,
) -> mstat_status {
    unsafe {
        deliver(ctx, out, |ctx| {
            stability(ctx, &sets.import(ctx, "sets")?, n_genes, &options.import(ctx, "options")?)
        })
    }
}

outputs! {
    #[mirrors(RankingAgreement)]
    struct mstat_ranking_agreement {
        first: mstat_indices,
        second: mstat_indices,
        top: mstat_sizes,
        overlap: mstat_doubles,
        l1: mstat_doubles,
    }

    #[mirrors(RankingStability)]
    struct mstat_ranking_stability_result {
        top: mstat_sizes,
        nogueira: mstat_doubles,
        lower: mstat_doubles,
        upper: mstat_doubles,
        canberra: mstat_doubles,
        spearman: f64,
    }

    #[mirrors(AggregateRanking)]
    struct mstat_aggregate_ranking {
        mean_rank: mstat_doubles,
        rank: mstat_sizes,
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_compare_rankings(
    ctx: *mut mstat_context,
    relevance: mstat_matrix,
    top: mstat_sizes,
    out: *mut *const mstat_ranking_agreement,
) -> mstat_status {
    unsafe {
        deliver(ctx, out, |ctx| {
            compare_rankings(ctx, relevance.view("rankings")?, top.slice("top")?)
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_ranking_stability(
    ctx: *mut mstat_context,
    relevance: mstat_matrix,
    top: mstat_sizes,
    out: *mut *const mstat_ranking_stability_result,
) -> mstat_status {
    unsafe {
        deliver(ctx, out, |ctx| {
            ranking_stability(ctx, relevance.view("rankings")?, top.slice("top")?)
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_aggregate_rankings(
    ctx: *mut mstat_context,
    relevance: mstat_matrix,
    out: *mut *const mstat_aggregate_ranking,
) -> mstat_status {
    unsafe { deliver(ctx, out, |ctx| aggregate_rankings(ctx, relevance.view("rankings")?)) }
}
