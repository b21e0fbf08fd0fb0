//! Synthetic data.

use super::support::context::{deliver, mstat_context, mstat_status};
use super::support::inputs::mstat_matrix;
use super::support::mirror::{
    Choice, Import, inputs, mstat_doubles, mstat_indices, mstat_ints, mstat_sizes, outputs,
};
use super::support::pointers::{View, mstat_buffer};
use crate::simulate::{
    Cohort, CohortModel, CohortOptions, DesignOptions, Evaluation, ExpressionModel,
    ExpressionOptions, ExpressionSamples, FingerprintOptions, Fingerprints, ProfileOptions, Role,
    TruthOptions, evaluate_profiles, simulate_cohort, simulate_expression, simulate_fingerprints,
    simulate_profiles, simulate_truth,
};

inputs! {
    #[mirrors(TruthOptions, mstat_truth_options_init)]
    struct mstat_truth_options {
        subtypes: usize,
        relevant: usize,
        effect: f64,
        modules: usize,
        module_size: usize,
        correlation: f64,
        proportions: mstat_doubles,
        hazard_ratios: mstat_doubles,
        median_survival: f64,
        seed: u64,
    }

    #[mirrors(CohortModel, mstat_cohort_model_init)]
    struct mstat_cohort_model {
        mean: mstat_doubles,
        sd: mstat_doubles,
        module: mstat_sizes,
        correlation: f64,
        relevant: mstat_indices,
        marks: mstat_sizes,
        shift: mstat_doubles,
        proportions: mstat_doubles,
        hazards: mstat_doubles,
    }

    #[mirrors(CohortOptions, mstat_cohort_options_init)]
    struct mstat_cohort_options {
        censoring: f64,
        seed: u64,
        uneven_quality: f64,
        outliers: f64,
        batches: usize,
        batch_effect: f64,
        reads: f64,
        uneven_depth: f64,
        dispersion: f64,
    }
}

outputs! {
    #[mirrors(Cohort)]
    struct mstat_cohort {
        subtype: mstat_ints,
        time: mstat_doubles,
        event: mstat_ints,
        quality: mstat_doubles,
        outlier: mstat_ints,
        batch: mstat_ints,
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_simulate_truth(
    ctx: *mut mstat_context,
    genes: usize,
    options: *const mstat_truth_options,
    out: *mut *const mstat_cohort_model,
) -> mstat_status {
    unsafe { deliver(ctx, out, |ctx| simulate_truth(ctx, genes, &options.import(ctx, "options")?)) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_simulate_cohort(
    ctx: *mut mstat_context,
    model: *const mstat_cohort_model,
    samples: usize,
    mut x: mstat_buffer,
    options: *const mstat_cohort_options,
    out: *mut *const mstat_cohort,
) -> mstat_status {
    unsafe {
        deliver(ctx, out, |ctx| {
            simulate_cohort(
                ctx,
                &model.import(ctx, "model")?,
                samples,
                x.slice("x")?,
                &options.import(ctx, "options")?,
            )
        })
    }
}

inputs! {
    #[mirrors(FingerprintOptions, mstat_fingerprint_options_init)]
    struct mstat_fingerprint_options {
        false_positive: f64,
        false_negative: f64,
        sites: f64,
        gene_length: f64,
        mean_length: f64,
        sd_length: f64,
        min_length: f64,
        seed: u64,
    }
}

outputs! {
    #[mirrors(Fingerprints)]
    struct mstat_fingerprints {
        gene: mstat_ints,
        length: mstat_doubles,
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_simulate_fingerprints(
    ctx: *mut mstat_context,
    sizes: mstat_sizes,
    probes: usize,
    mut x: mstat_buffer,
    options: *const mstat_fingerprint_options,
    out: *mut *const mstat_fingerprints,
) -> mstat_status {
    unsafe {
        deliver(ctx, out, |ctx| {
            // A copy, since x may lie over it.
            let sizes: Vec<usize> = sizes.import(ctx, "sizes")?;
            simulate_fingerprints(
                ctx,
                &sizes,
                probes,
                x.slice("x")?,
                &options.import(ctx, "options")?,
            )
        })
    }
}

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
    mut x: mstat_buffer,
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
