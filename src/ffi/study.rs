//! Exports for whole analyses.

use super::cluster::mstat_tree;
use super::context::{deliver, mstat_context, mstat_status};
use super::inputs::{
    mstat_dropped, mstat_genes, mstat_matrix, mstat_outcome, mstat_sets, mstat_survival,
};
use super::mirror::{Choice, Import, inputs, mstat_doubles, mstat_indices, mstat_ints, outputs};
use super::rank::mstat_rank_options;
use super::stability::mstat_stability_result;
use super::survival::{mstat_kaplan_meier_result, mstat_logrank_result};
use crate::cluster::{Linkage, Metric};
use crate::study::{
    Provenance, Selection, SelectionOptions, SubtypeOptions, Subtypes, discover_subtypes,
    find_subtypes, resample_selection,
};
use crate::{Scheme, Values};

inputs! {
    #[mirrors(Provenance, mstat_provenance_init)]
    struct mstat_provenance {
        time: mstat_doubles,
        event: mstat_ints,
        name: mstat_ints,
    }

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
