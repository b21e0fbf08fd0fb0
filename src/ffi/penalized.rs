//! Penalised paths and stability selection.

use super::rank::mstat_rank_options;
use super::signature::{mstat_count_reference, mstat_provenance};
use super::support::context::{deliver, mstat_context, mstat_status};
use super::support::inputs::{mstat_dropped, mstat_matrix, mstat_outcome};
use super::support::mirror::{
    Choice, Import, inputs, mstat_doubles, mstat_index, mstat_indices, mstat_ints, mstat_sizes,
    outputs,
};
use crate::Values;
use crate::rank::{
    PathModel, PathOptions, PathPrediction, PenalizedPath, penalized_path, predict_path,
};
use crate::study::{StableGenes, StableOptions, stable_genes};

inputs! {
    #[mirrors(PathOptions, mstat_path_options_init)]
    struct mstat_path_options {
        alpha: f64,
        lambda: mstat_doubles,
        penalties: usize,
        min_ratio: f64,
        folds: usize,
        tolerance: f64,
        seed: u64,
    }

    #[mirrors(PathModel, mstat_path_model_init)]
    struct mstat_path_model {
        lambda: mstat_doubles,
        genes: mstat_indices,
        n_genes: usize,
        coefficients: mstat_doubles,
        covariate_coefficients: mstat_doubles,
        intercepts: mstat_doubles,
        classes: mstat_ints,
        reference: *const mstat_count_reference,
        prior_count: f64,
    }

    #[mirrors(StableOptions, mstat_stable_options_init)]
    struct mstat_stable_options {
        ranking: *const mstat_rank_options,
        false_genes: f64,
        threshold: f64,
        pairs: usize,
        seed: u64,
    }
}

outputs! {
    #[mirrors(PenalizedPath)]
    struct mstat_path {
        model: *const mstat_path_model,
        nonzero: mstat_sizes,
        deviance: mstat_doubles,
        cv_deviance: mstat_doubles,
        cv_error: mstat_doubles,
        best: mstat_index,
        best_1se: mstat_index,
        samples: mstat_indices,
        fold: mstat_indices,
        unconverged: mstat_indices,
        dropped: mstat_dropped,
        values: Choice<Values>,
    }

    #[mirrors(PathPrediction)]
    struct mstat_path_prediction {
        score: mstat_doubles,
        probability: mstat_doubles,
        label: mstat_ints,
        values: Choice<Values>,
    }

    #[mirrors(StableGenes)]
    struct mstat_stable_genes_result {
        genes: mstat_indices,
        frequency: mstat_doubles,
        threshold: f64,
        top: usize,
        false_genes: f64,
        dropped: mstat_dropped,
        trained_on: *const mstat_provenance,
        values: Choice<Values>,
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_penalized_path(
    ctx: *mut mstat_context,
    x: mstat_matrix,
    y: mstat_outcome,
    options: *const mstat_path_options,
    out: *mut *const mstat_path,
) -> mstat_status {
    unsafe {
        deliver(ctx, out, |ctx| {
            penalized_path(ctx, x.view("x")?, y.view()?, &options.import(ctx, "options")?)
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_predict_path(
    ctx: *mut mstat_context,
    model: *const mstat_path_model,
    step: mstat_index,
    x: mstat_matrix,
    covariates: mstat_matrix,
    out: *mut *const mstat_path_prediction,
) -> mstat_status {
    unsafe {
        deliver(ctx, out, |ctx| {
            let model = model.import(ctx, "model")?;
            predict_path(ctx, &model, step, x.view("x")?, covariates.view("covariates")?)
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_stable_genes(
    ctx: *mut mstat_context,
    x: mstat_matrix,
    y: mstat_outcome,
    options: *const mstat_stable_options,
    out: *mut *const mstat_stable_genes_result,
) -> mstat_status {
    unsafe {
        deliver(ctx, out, |ctx| {
            stable_genes(ctx, x.view("x")?, y.view()?, &options.import(ctx, "options")?)
        })
    }
}
