//! Exports for preparing a matrix.

use super::context::{deliver, guard, mstat_context, mstat_status};
use super::inputs::{mstat_matrices, mstat_matrix, mstat_name_sets, mstat_names, names};
use super::mirror::{Import, inputs, mstat_doubles, mstat_flag, mstat_indices, outputs};
use super::pointers::mstat_buffer;
use crate::Result;
use crate::prepare::{
    FilterOptions, MergeOptions, Merged, SmoothOptions, Standardized, filter_genes, merge_species,
    smooth_expression, standardize_genes,
};

inputs! {
    #[mirrors(FilterOptions, mstat_filter_options_init)]
    struct mstat_filter_options {
        fold: f64,
        min_samples: usize,
        reference: mstat_indices,
        most_variable: usize,
    }

    #[mirrors(SmoothOptions, mstat_smooth_options_init)]
    struct mstat_smooth_options {
        order: mstat_indices,
        width: usize,
    }

    #[mirrors(MergeOptions, mstat_merge_options_init)]
    struct mstat_merge_options {
        #[pad(reserved)]
        one_to_one: mstat_flag,
    }
}

outputs! {
    #[mirrors(Standardized)]
    struct mstat_standardized {
        constant: mstat_indices,
    }

    #[mirrors(Merged)]
    struct mstat_merged {
        genes: usize,
        values: mstat_doubles,
        source: mstat_indices,
        rows: mstat_indices,
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_standardize_genes(
    ctx: *mut mstat_context,
    x: mstat_matrix,
    scores: mstat_buffer,
    out: *mut *const mstat_standardized,
) -> mstat_status {
    unsafe {
        deliver(ctx, out, |ctx| standardize_genes(ctx, x.view("x")?, scores.slice("scores")?))
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_filter_genes(
    ctx: *mut mstat_context,
    x: mstat_matrix,
    options: *const mstat_filter_options,
    out: *mut *const mstat_indices,
) -> mstat_status {
    unsafe {
        deliver(ctx, out, |ctx| filter_genes(ctx, x.view("x")?, &options.import(ctx, "options")?))
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_smooth_expression(
    ctx: *mut mstat_context,
    x: mstat_matrix,
    smoothed: mstat_buffer,
    options: *const mstat_smooth_options,
) -> mstat_status {
    unsafe {
        guard(ctx, |ctx| {
            let options = options.import(ctx, "options")?;
            smooth_expression(ctx, x.view("x")?, smoothed.slice("smoothed")?, &options)
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_merge_species(
    ctx: *mut mstat_context,
    datasets: mstat_matrices,
    species: mstat_names,
    orthologs: mstat_name_sets,
    options: *const mstat_merge_options,
    out: *mut *const mstat_merged,
) -> mstat_status {
    unsafe {
        deliver(ctx, out, |ctx| {
            let datasets = datasets.slice("datasets")?.iter().map(|x| x.view("datasets"));
            merge_species(
                ctx,
                &datasets.collect::<Result<Vec<_>>>()?,
                names(&species, "species")?,
                orthologs.view("orthologs")?,
                &options.import(ctx, "options")?,
            )
        })
    }
}
