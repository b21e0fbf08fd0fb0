//! Exports for gene sets.

use super::support::context::{deliver, mstat_context, mstat_status};
use super::support::inputs::{mstat_matrix, mstat_name_sets, mstat_names, mstat_sets};
use super::support::mirror::{
    Choice, Import, inputs, mstat_doubles, mstat_indices, mstat_sizes, outputs,
};
use crate::Adjustment;
use crate::study::{
    EnrichOptions, Enrichment, ScoreOptions, SetScores, enrich, enrich_in_matrix, score_sets,
};

inputs! {
    #[mirrors(EnrichOptions, mstat_enrich_options_init)]
    struct mstat_enrich_options {
        #[pad(reserved)]
        adjust: Choice<Adjustment>,
        level: f64,
        min_size: usize,
        seed: u64,
    }

    #[mirrors(ScoreOptions, mstat_score_options_init)]
    struct mstat_score_options {
        min_size: usize,
    }
}

outputs! {
    #[mirrors(Enrichment)]
    struct mstat_enrichment {
        universe_size: usize,
        signature_size: mstat_sizes,
        size: mstat_sizes,
        n_enriched: mstat_sizes,
        overlap: mstat_sizes,
        p_value: mstat_doubles,
        log_p: mstat_doubles,
        p_adjusted: mstat_doubles,
        fold_enrichment: mstat_doubles,
        shared: mstat_sets,
        p_hypergeometric: mstat_doubles,
    }

    #[mirrors(SetScores)]
    struct mstat_set_scores {
        sets: mstat_indices,
        size: mstat_sizes,
        scores: mstat_doubles,
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_enrich(
    ctx: *mut mstat_context,
    genes: mstat_name_sets,
    sets: mstat_name_sets,
    universe: mstat_names,
    options: *const mstat_enrich_options,
    out: *mut *const mstat_enrichment,
) -> mstat_status {
    unsafe {
        deliver(ctx, out, |ctx| {
            let universe = universe.names("universe")?;
            let options = options.import(ctx, "options")?;
            enrich(ctx, genes.view("genes")?, sets.view("sets")?, universe, &options)
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_enrich_in_matrix(
    ctx: *mut mstat_context,
    genes: mstat_name_sets,
    sets: mstat_name_sets,
    x: mstat_matrix,
    options: *const mstat_enrich_options,
    out: *mut *const mstat_enrichment,
) -> mstat_status {
    unsafe {
        deliver(ctx, out, |ctx| {
            let options = options.import(ctx, "options")?;
            enrich_in_matrix(ctx, genes.view("genes")?, sets.view("sets")?, x.view("x")?, &options)
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_score_sets(
    ctx: *mut mstat_context,
    x: mstat_matrix,
    sets: mstat_name_sets,
    options: *const mstat_score_options,
    out: *mut *const mstat_set_scores,
) -> mstat_status {
    unsafe {
        deliver(ctx, out, |ctx| {
            score_sets(ctx, x.view("x")?, sets.view("sets")?, &options.import(ctx, "options")?)
        })
    }
}
