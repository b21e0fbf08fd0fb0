//! Exports for selecting and applying signatures.

use super::classify::mstat_classifier;
use super::context::{deliver, mstat_context, mstat_status};
use super::inputs::names as view_names;
use super::inputs::{mstat_dropped, mstat_matrix, mstat_names, mstat_outcome, mstat_sets};
use super::mirror::{
    Choice, Import, Optional, inputs, mstat_doubles, mstat_indices, mstat_ints, mstat_sizes,
    outputs,
};
use super::pointers::View;
use super::prepare::mstat_filter_options;
use super::rank::{mstat_rank_options, mstat_rankers};
use super::stability::mstat_stability_result;
use super::study::mstat_provenance;
use crate::classify::ClassifierMethod;
use crate::study::{
    Criterion, PredictOptions, Prediction, Scale, SelectorTable, Signature, SignatureModel,
    SignatureOptions, Stop, compare_selectors, predict_signature, select_signature,
};
use crate::{CountReference, Values};

/// Borrowed criteria.
pub type mstat_criteria = View<Choice<Criterion>>;

inputs! {
    #[mirrors(SignatureOptions, mstat_signature_options_init)]
    struct mstat_signature_options {
        rankers: mstat_rankers,
        criteria: mstat_criteria,
        ranking: *const mstat_rank_options,
        folds: usize,
        sizes: mstat_sizes,
        stop: Choice<Stop>,
        classifier: Choice<ClassifierMethod>,
        filter: Optional<mstat_filter_options>,
        smooth: usize,
        order: mstat_indices,
        seed: u64,
    }

    #[mirrors(CountReference, mstat_count_reference_init)]
    struct mstat_count_reference {
        genes: mstat_indices,
        names: mstat_names,
        level: mstat_doubles,
    }

    #[mirrors(SignatureModel, mstat_signature_model_init)]
    struct mstat_signature_model {
        genes: mstat_indices,
        n_genes: usize,
        center: mstat_doubles,
        spread: mstat_doubles,
        risk_weights: mstat_doubles,
        classifier: *const mstat_classifier,
        reference: *const mstat_count_reference,
    }

    #[mirrors(PredictOptions, mstat_predict_options_init)]
    struct mstat_predict_options {
        #[pad(reserved)]
        scale: Choice<Scale>,
    }
}

outputs! {
    #[mirrors(SelectorTable)]
    struct mstat_selector_table {
        ranker: mstat_rankers,
        criterion: mstat_criteria,
        smoothed: mstat_ints,
        performance: mstat_doubles,
        anhd: mstat_doubles,
        nogueira: mstat_doubles,
        size: mstat_doubles,
        sets: mstat_sets,
        dropped: mstat_dropped,
        values: Choice<Values>,
    }

    #[mirrors(Signature)]
    struct mstat_signature {
        genes: mstat_indices,
        performance: f64,
        frequency: mstat_doubles,
        sets: mstat_sets,
        stability: *const mstat_stability_result,
        sizes: mstat_sizes,
        curve: mstat_doubles,
        model: *const mstat_signature_model,
        trained_on: *const mstat_provenance,
        dropped: mstat_dropped,
        values: Choice<Values>,
    }

    #[mirrors(Prediction)]
    struct mstat_prediction {
        label: mstat_ints,
        score: mstat_doubles,
        absent: mstat_indices,
        values: Choice<Values>,
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_compare_selectors(
    ctx: *mut mstat_context,
    x: mstat_matrix,
    y: mstat_outcome,
    options: *const mstat_signature_options,
    out: *mut *const mstat_selector_table,
) -> mstat_status {
    unsafe {
        deliver(ctx, out, |ctx| {
            compare_selectors(ctx, x.view("x")?, y.view()?, &options.import(ctx, "options")?)
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_select_signature(
    ctx: *mut mstat_context,
    x: mstat_matrix,
    y: mstat_outcome,
    options: *const mstat_signature_options,
    out: *mut *const mstat_signature,
) -> mstat_status {
    unsafe {
        deliver(ctx, out, |ctx| {
            select_signature(ctx, x.view("x")?, y.view()?, &options.import(ctx, "options")?)
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_predict_signature(
    ctx: *mut mstat_context,
    model: *const mstat_signature_model,
    names: mstat_names,
    x: mstat_matrix,
    options: *const mstat_predict_options,
    out: *mut *const mstat_prediction,
) -> mstat_status {
    unsafe {
        deliver(ctx, out, |ctx| {
            predict_signature(
                ctx,
                &model.import(ctx, "model")?,
                view_names(&names, "names")?,
                x.view("x")?,
                &options.import(ctx, "options")?,
            )
        })
    }
}
