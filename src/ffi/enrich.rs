//! Exports for over-representation.

use super::context::{deliver, mstat_context, mstat_status};
use super::inputs::{mstat_name_sets, mstat_names, names};
use super::mirror::{Choice, Import, inputs, mstat_doubles, mstat_sizes, outputs};
use crate::Adjustment;
use crate::study::{EnrichOptions, Enrichment, enrich};

inputs! {
    #[mirrors(EnrichOptions, mstat_enrich_options_init)]
    struct mstat_enrich_options {
        #[pad(reserved)]
        adjust: Choice<Adjustment>,
        level: f64,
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
            let (universe, options) =
                (names(&universe, "universe")?, options.import(ctx, "options")?);
            enrich(ctx, genes.view("genes")?, sets.view("sets")?, universe, &options)
        })
    }
}
