//! Judging a signature on a new cohort.

use super::signature::mstat_signature_model;
use super::support::context::{deliver, mstat_context, mstat_status};
use super::support::inputs::{mstat_dropped, mstat_matrix, mstat_outcome};
use super::support::mirror::{
    Choice, Import, Optional, inputs, mstat_doubles, mstat_indices, mstat_ints, mstat_sizes,
    outputs,
};
use super::support::pointers::View;
use super::survival::{mstat_chi_square, mstat_kaplan_meier_result, mstat_logrank_result};
use crate::Values;
use crate::study::{
    AssessOptions, Assessment, Calibration, Metrics, PredictionMeasure, Recall, Roc, Scale,
    assess_signature,
};

/// Borrowed measures of a prediction.
pub type mstat_prediction_measures = View<PredictionMeasure>;

inputs! {
    #[mirrors(AssessOptions, mstat_assess_options_init)]
    struct mstat_assess_options {
        #[pad(reserved)]
        scale: Choice<Scale>,
        times: mstat_doubles,
        groups: usize,
        conf_level: f64,
    }
}

outputs! {
    #[mirrors(Metrics)]
    struct mstat_metrics {
        measure: mstat_prediction_measures,
        time: mstat_doubles,
        estimate: mstat_doubles,
        lower: mstat_doubles,
        upper: mstat_doubles,
    }

    #[mirrors(Recall)]
    struct mstat_recall {
        label: mstat_ints,
        n: mstat_sizes,
        estimate: mstat_doubles,
        lower: mstat_doubles,
        upper: mstat_doubles,
    }

    #[mirrors(Calibration)]
    struct mstat_calibration {
        time: mstat_doubles,
        label: mstat_ints,
        n: mstat_sizes,
        predicted: mstat_doubles,
        observed: mstat_doubles,
        lower: mstat_doubles,
        upper: mstat_doubles,
    }

    #[mirrors(Roc)]
    struct mstat_roc {
        time: mstat_doubles,
        label: mstat_ints,
        threshold: mstat_doubles,
        false_positive: mstat_doubles,
        true_positive: mstat_doubles,
    }

    #[mirrors(Assessment)]
    struct mstat_assessment {
        metrics: *const mstat_metrics,
        recall: *const mstat_recall,
        calibration: *const mstat_calibration,
        roc: *const mstat_roc,
        added: *const mstat_chi_square,
        curves: Optional<mstat_kaplan_meier_result>,
        test: Optional<mstat_logrank_result>,
        n: usize,
        dropped: mstat_dropped,
        absent: mstat_indices,
        scale: Choice<Scale>,
        values: Choice<Values>,
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_assess_signature(
    ctx: *mut mstat_context,
    model: *const mstat_signature_model,
    x: mstat_matrix,
    y: mstat_outcome,
    options: *const mstat_assess_options,
    out: *mut *const mstat_assessment,
) -> mstat_status {
    unsafe {
        deliver(ctx, out, |ctx| {
            assess_signature(
                ctx,
                &model.import(ctx, "model")?,
                x.view("x")?,
                y.view()?,
                &options.import(ctx, "options")?,
            )
        })
    }
}
