//! Exports for classifiers.

use super::support::context::{deliver, mstat_context, mstat_status};
use super::support::inputs::{mstat_labels, mstat_matrix};
use super::support::mirror::{
    Choice, Import, inputs, mstat_doubles, mstat_flag, mstat_indices, mstat_ints,
};
use crate::classify::{
    Classifier, ClassifierMethod, ClassifierOptions, classify, train_classifier,
};

inputs! {
    #[mirrors(ClassifierOptions, mstat_classifier_options_init)]
    struct mstat_classifier_options {
        method: Choice<ClassifierMethod>,
        standardize: mstat_flag,
        cost: f64,
    }

    #[mirrors(Classifier, mstat_classifier_init)]
    struct mstat_classifier {
        method: Choice<ClassifierMethod>,
        gene_order: i32,
        classes: mstat_ints,
        center: mstat_doubles,
        spread: mstat_doubles,
        weights: mstat_doubles,
        square_weights: mstat_doubles,
        intercepts: mstat_doubles,
        unused: mstat_indices,
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_train_classifier(
    ctx: *mut mstat_context,
    x: mstat_matrix,
    y: mstat_labels,
    options: *const mstat_classifier_options,
    out: *mut *const mstat_classifier,
) -> mstat_status {
    unsafe {
        deliver(ctx, out, |ctx| {
            train_classifier(ctx, x.view("x")?, y.view()?, &options.import(ctx, "options")?)
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_classify(
    ctx: *mut mstat_context,
    model: *const mstat_classifier,
    x: mstat_matrix,
    out: *mut *const mstat_ints,
) -> mstat_status {
    unsafe { deliver(ctx, out, |ctx| classify(ctx, &model.import(ctx, "model")?, x.view("x")?)) }
}
