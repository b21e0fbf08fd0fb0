//! Exports for fitted simulation and its studies.

use super::context::{deliver, mstat_context, mstat_status};
use super::expression::mstat_expression_model;
use super::inputs::{mstat_dropped, mstat_labels, mstat_matrix};
use super::mirror::{Import, inputs, mstat_doubles, mstat_indices, mstat_sizes, outputs};
use super::pointers::View;
use super::rank::{mstat_rank_options, mstat_rankers};
use crate::study::{
    FitOptions, FitTest, LikeOptions, Realism, RealismOptions, Recovery, RecoveryOptions, Summary,
    assess_fit, assess_rankers, assess_realism, simulate_like,
};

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
