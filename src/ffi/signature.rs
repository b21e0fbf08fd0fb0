//! Signatures, and models as data and as text.

use std::ffi::c_char;

use super::classify::mstat_classifier;
use super::prepare::mstat_filter_options;
use super::rank::{mstat_rank_options, mstat_rankers};
use super::stability::mstat_stability_result;
use super::support::context::{deliver, mstat_context, mstat_status};
use super::support::inputs::{mstat_dropped, mstat_matrix, mstat_names, mstat_outcome, mstat_sets};
use super::support::mirror::{
    Choice, Import, Optional, inputs, mstat_doubles, mstat_indices, mstat_ints, mstat_sizes,
    outputs,
};
use super::support::pointers::View;
use crate::base::runtime::error::invalid;
use crate::classify::ClassifierMethod;
use crate::study::{
    Criterion, ModelKind, ModelText, PredictOptions, Prediction, Probabilities, Provenance, Rule,
    Scale, SelectorTable, Signature, SignatureModel, SignatureOptions, Stop, TrainingScale,
    classifier_model, compare_selectors, export_model, import_model, predict_signature,
    select_signature,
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
        #[pad(reserved)]
        rule: Choice<Rule>,
        alpha: f64,
    }

    #[mirrors(Provenance, mstat_provenance_init)]
    struct mstat_provenance {
        time: mstat_doubles,
        event: mstat_ints,
        name: mstat_ints,
        marks: mstat_ints,
        subjects: usize,
        distinct_times: usize,
        digest: mstat_ints,
        sketch: mstat_ints,
    }

    #[mirrors(CountReference, mstat_count_reference_init)]
    struct mstat_count_reference {
        genes: mstat_indices,
        names: mstat_names,
        level: mstat_doubles,
    }

    #[mirrors(Probabilities, mstat_probabilities_init)]
    struct mstat_probabilities {
        slope: f64,
        shares: mstat_doubles,
        horizon: f64,
        hazard: mstat_doubles,
    }

    #[mirrors(TrainingScale, mstat_training_scale_init)]
    struct mstat_training_scale {
        samples: usize,
        profiles: mstat_doubles,
        farthest: f64,
        least_coherence: f64,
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
        #[pad(reserved)]
        kind: Choice<ModelKind>,
        names: mstat_names,
        classes: mstat_ints,
        class_names: mstat_names,
        intercepts: mstat_doubles,
        probabilities: *const mstat_probabilities,
        scale: *const mstat_training_scale,
        trained_on: *const mstat_provenance,
        log_offset: f64,
    }

    #[mirrors(PredictOptions, mstat_predict_options_init)]
    struct mstat_predict_options {
        #[pad(reserved)]
        scale: Choice<Scale>,
        times: mstat_doubles,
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
        repeats: mstat_sets,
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
        rule: Choice<Rule>,
        auc: f64,
        recall: mstat_doubles,
        repeats: mstat_sets,
    }

    #[mirrors(Prediction)]
    struct mstat_prediction {
        label: mstat_ints,
        score: mstat_doubles,
        absent: mstat_indices,
        values: Choice<Values>,
        scale: Choice<Scale>,
        probability: mstat_doubles,
        survival: mstat_doubles,
        seen: mstat_indices,
    }

    #[mirrors(ModelText)]
    struct mstat_model_text {
        text: *const c_char,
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
                names.names("names")?,
                x.view("x")?,
                &options.import(ctx, "options")?,
            )
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_classifier_model(
    ctx: *mut mstat_context,
    classifier: *const mstat_classifier,
    gene_names: mstat_names,
    class_names: mstat_names,
    out: *mut *const mstat_signature_model,
) -> mstat_status {
    unsafe {
        deliver(ctx, out, |ctx| {
            let (genes, classes) =
                (gene_names.names("gene_names")?, class_names.names("class_names")?);
            classifier_model(ctx, &classifier.import(ctx, "classifier")?, genes, classes)
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_export_model(
    ctx: *mut mstat_context,
    model: *const mstat_signature_model,
    out: *mut *const mstat_model_text,
) -> mstat_status {
    unsafe { deliver(ctx, out, |ctx| export_model(ctx, &model.import(ctx, "model")?)) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_import_model(
    ctx: *mut mstat_context,
    text: *const c_char,
    out: *mut *const mstat_signature_model,
) -> mstat_status {
    unsafe {
        deliver(ctx, out, |ctx| {
            let texts = View::of(std::slice::from_ref(&text));
            let text = std::str::from_utf8(texts.names("text")?.get(0));
            import_model(ctx, text.map_err(|error| invalid!("text: is not UTF-8: {error}"))?)
        })
    }
}
