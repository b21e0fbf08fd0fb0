//! Exports for the Boolean model of two-class data.

use super::context::{deliver, mstat_context, mstat_status};
use super::inputs::mstat_matrix;
use super::mirror::{
    Choice, Import, inputs, mstat_doubles, mstat_indices, mstat_ints, mstat_sizes, outputs,
};
use super::pointers::{View, mstat_buffer};
use crate::simulate::{
    DesignOptions, Evaluation, ExpressionModel, ExpressionOptions, ExpressionSamples,
    ProfileOptions, Role, evaluate_profiles, simulate_expression, simulate_profiles,
};

/// Borrowed parts of signatures in a profile.
pub type mstat_roles = View<Choice<Role>>;

inputs! {
    #[mirrors(ProfileOptions, mstat_profile_options_init)]
    struct mstat_profile_options {
        signatures: usize,
        active: usize,
        mandatory: usize,
        over: usize,
        under: usize,
        min_size: usize,
        max_size: usize,
        fraction: f64,
        min_threshold: f64,
        max_threshold: f64,
    }

    #[mirrors(DesignOptions, mstat_design_options_init)]
    struct mstat_design_options {
        first: *const mstat_profile_options,
        second: *const mstat_profile_options,
        shared: usize,
        excess: f64,
        samples: mstat_sizes,
        seed: u64,
    }

    #[mirrors(ExpressionModel, mstat_expression_model_init)]
    struct mstat_expression_model {
        genes: usize,
        samples: mstat_sizes,
        classes: mstat_ints,
        curves: mstat_doubles,
        second_curves: mstat_doubles,
        reach: f64,
        loadings: mstat_doubles,
        noise: mstat_doubles,
        spreads: mstat_doubles,
        relevant: mstat_indices,
        signature: mstat_indices,
        direction: mstat_ints,
        threshold: mstat_doubles,
        least_modulated: mstat_sizes,
        first_profile: mstat_roles,
        second_profile: mstat_roles,
        least_active: mstat_sizes,
        excess: f64,
    }

    #[mirrors(ExpressionOptions, mstat_expression_options_init)]
    struct mstat_expression_options {
        samples: mstat_sizes,
        label_noise: f64,
        seed: u64,
    }
}

outputs! {
    #[mirrors(ExpressionSamples)]
    struct mstat_expression_samples {
        label: mstat_ints,
        true_label: mstat_ints,
    }

    #[mirrors(Evaluation)]
    struct mstat_evaluation {
        label: mstat_ints,
        first: mstat_ints,
        second: mstat_ints,
        active: mstat_ints,
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_simulate_profiles(
    ctx: *mut mstat_context,
    genes: usize,
    options: *const mstat_design_options,
    out: *mut *const mstat_expression_model,
) -> mstat_status {
    unsafe {
        deliver(ctx, out, |ctx| simulate_profiles(ctx, genes, &options.import(ctx, "options")?))
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_simulate_expression(
    ctx: *mut mstat_context,
    model: *const mstat_expression_model,
    x: mstat_buffer,
    options: *const mstat_expression_options,
    out: *mut *const mstat_expression_samples,
) -> mstat_status {
    unsafe {
        deliver(ctx, out, |ctx| {
            simulate_expression(
                ctx,
                &model.import(ctx, "model")?,
                x.slice("x")?,
                &options.import(ctx, "options")?,
            )
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_evaluate_profiles(
    ctx: *mut mstat_context,
    model: *const mstat_expression_model,
    x: mstat_matrix,
    out: *mut *const mstat_evaluation,
) -> mstat_status {
    unsafe {
        deliver(ctx, out, |ctx| evaluate_profiles(ctx, &model.import(ctx, "model")?, x.view("x")?))
    }
}
