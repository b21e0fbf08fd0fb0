//! Whole analyses: selection, subtypes and simulation studies.

use super::cluster::mstat_tree;
use super::rank::{mstat_rank_options, mstat_rankers};
use super::signature::{mstat_provenance, mstat_signature_model};
use super::simulate::mstat_expression_model;
use super::stability::mstat_stability_result;
use super::support::context::{deliver, mstat_context, mstat_status};
use super::support::inputs::{
    mstat_dropped, mstat_genes, mstat_labels, mstat_matrix, mstat_outcome, mstat_sets,
    mstat_survival,
};
use super::support::mirror::{
    Choice, Import, inputs, mstat_doubles, mstat_flag, mstat_indices, mstat_ints, mstat_sizes,
    outputs,
};
use super::support::pointers::View;
use super::survival::{mstat_kaplan_meier_result, mstat_logrank_result};
use crate::cluster::{Linkage, Metric, PartitionMethod};
use crate::study::{
    AssignOptions, FitOptions, FitTest, LikeOptions, Realism, RealismOptions, Recovery,
    RecoveryOptions, Selection, SelectionOptions, SubtypeOptions, Subtypes, Summary, assess_fit,
    assess_rankers, assess_realism, discover_subtypes, find_subtypes, resample_selection,
    simulate_like, subtype_model,
};
use crate::{Scheme, Values};

inputs! {
    #[mirrors(SelectionOptions, mstat_selection_options_init)]
    struct mstat_selection_options {
        ranking: *const mstat_rank_options,
        top: usize,
        #[pad(reserved)]
        scheme: Choice<Scheme>,
        times: usize,
        fraction: f64,
        seed: u64,
    }

    #[mirrors(SubtypeOptions, mstat_subtype_options_init)]
    struct mstat_subtype_options {
        k: usize,
        metric: Choice<Metric>,
        linkage: Choice<Linkage>,
        top: usize,
        permutations: usize,
        random_sets: usize,
        seed: u64,
        trained_on: *const mstat_provenance,
        #[pad(reserved)]
        method: Choice<PartitionMethod>,
        most_variable: usize,
    }

    #[mirrors(AssignOptions, mstat_assign_options_init)]
    struct mstat_assign_options {
        metric: Choice<Metric>,
        standardize: mstat_flag,
    }
}

outputs! {
    #[mirrors(Selection)]
    struct mstat_selection {
        sets: mstat_sets,
        frequency: mstat_doubles,
        mean_rank: mstat_doubles,
        genes: mstat_indices,
        stability: *const mstat_stability_result,
        dropped: mstat_dropped,
        trained_on: *const mstat_provenance,
        values: Choice<Values>,
    }

    #[mirrors(Subtypes)]
    struct mstat_subtypes {
        cluster: mstat_ints,
        tree: *const mstat_tree,
        curves: *const mstat_kaplan_meier_result,
        test: *const mstat_logrank_result,
        genes: mstat_indices,
        absent: mstat_indices,
        constant: mstat_indices,
        dropped: mstat_dropped,
        p_random: f64,
        values: Choice<Values>,
        outliers: mstat_indices,
        model: *const mstat_signature_model,
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_resample_selection(
    ctx: *mut mstat_context,
    x: mstat_matrix,
    y: mstat_outcome,
    options: *const mstat_selection_options,
    out: *mut *const mstat_selection,
) -> mstat_status {
    unsafe {
        deliver(ctx, out, |ctx| {
            resample_selection(ctx, x.view("x")?, y.view()?, &options.import(ctx, "options")?)
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_find_subtypes(
    ctx: *mut mstat_context,
    x: mstat_matrix,
    y: mstat_survival,
    genes: mstat_genes,
    options: *const mstat_subtype_options,
    out: *mut *const mstat_subtypes,
) -> mstat_status {
    unsafe {
        deliver(ctx, out, |ctx| {
            find_subtypes(
                ctx,
                x.view("x")?,
                y.view()?,
                genes.view()?,
                &options.import(ctx, "options")?,
            )
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_discover_subtypes(
    ctx: *mut mstat_context,
    x: mstat_matrix,
    y: mstat_survival,
    options: *const mstat_subtype_options,
    out: *mut *const mstat_subtypes,
) -> mstat_status {
    unsafe {
        deliver(ctx, out, |ctx| {
            discover_subtypes(ctx, x.view("x")?, y.view()?, &options.import(ctx, "options")?)
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_subtype_model(
    ctx: *mut mstat_context,
    x: mstat_matrix,
    cluster: mstat_labels,
    genes: mstat_genes,
    options: *const mstat_assign_options,
    out: *mut *const mstat_signature_model,
) -> mstat_status {
    unsafe {
        deliver(ctx, out, |ctx| {
            subtype_model(
                ctx,
                x.view("x")?,
                cluster.view()?,
                genes.view()?,
                &options.import(ctx, "options")?,
            )
        })
    }
}

/// Borrowed kinds of summary curve.
pub type mstat_summaries = View<Summary>;

inputs! {
    #[mirrors(LikeOptions, mstat_like_options_init)]
    struct mstat_like_options {
        seed: u64,
    }

    #[mirrors(FitOptions, mstat_fit_options_init)]
    struct mstat_fit_options {
        simulations: usize,
        seed: u64,
    }

    #[mirrors(RecoveryOptions, mstat_recovery_options_init)]
    struct mstat_recovery_options {
        methods: mstat_rankers,
        ranking: *const mstat_rank_options,
        repeats: usize,
        samples: mstat_sizes,
        label_noise: f64,
        seed: u64,
    }

    #[mirrors(RealismOptions, mstat_realism_options_init)]
    struct mstat_realism_options {
        methods: mstat_rankers,
        ranking: *const mstat_rank_options,
        repeats: usize,
        top: mstat_sizes,
        seed: u64,
    }
}

outputs! {
    #[mirrors(FitTest)]
    struct mstat_fit_test {
        summary: mstat_summaries,
        distance: mstat_doubles,
        p_value: mstat_doubles,
        at: mstat_doubles,
        real: mstat_doubles,
        lower: mstat_doubles,
        upper: mstat_doubles,
        dropped: mstat_dropped,
    }

    #[mirrors(Recovery)]
    struct mstat_recovery {
        methods: mstat_rankers,
        recovery: mstat_doubles,
        mean: mstat_doubles,
        wins: mstat_sizes,
    }

    #[mirrors(Realism)]
    struct mstat_realism {
        first: mstat_rankers,
        second: mstat_rankers,
        repetition: mstat_indices,
        top: mstat_sizes,
        real: mstat_doubles,
        synthetic: mstat_doubles,
        overlap_distance: f64,
        l1_distance: f64,
        dropped: mstat_dropped,
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_simulate_like(
    ctx: *mut mstat_context,
    x: mstat_matrix,
    y: mstat_labels,
    options: *const mstat_like_options,
    out: *mut *const mstat_expression_model,
) -> mstat_status {
    unsafe {
        deliver(ctx, out, |ctx| {
            simulate_like(ctx, x.view("x")?, y.view()?, &options.import(ctx, "options")?)
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_assess_fit(
    ctx: *mut mstat_context,
    model: *const mstat_expression_model,
    x: mstat_matrix,
    y: mstat_labels,
    options: *const mstat_fit_options,
    out: *mut *const mstat_fit_test,
) -> mstat_status {
    unsafe {
        deliver(ctx, out, |ctx| {
            assess_fit(
                ctx,
                &model.import(ctx, "model")?,
                x.view("x")?,
                y.view()?,
                &options.import(ctx, "options")?,
            )
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_assess_rankers(
    ctx: *mut mstat_context,
    model: *const mstat_expression_model,
    options: *const mstat_recovery_options,
    out: *mut *const mstat_recovery,
) -> mstat_status {
    unsafe {
        deliver(ctx, out, |ctx| {
            assess_rankers(ctx, &model.import(ctx, "model")?, &options.import(ctx, "options")?)
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_assess_realism(
    ctx: *mut mstat_context,
    x: mstat_matrix,
    y: mstat_labels,
    options: *const mstat_realism_options,
    out: *mut *const mstat_realism,
) -> mstat_status {
    unsafe {
        deliver(ctx, out, |ctx| {
            assess_realism(ctx, x.view("x")?, y.view()?, &options.import(ctx, "options")?)
        })
    }
}
