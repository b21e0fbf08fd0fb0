//! Exports for preparing a matrix.

use super::support::context::{deliver, guard, mstat_context, mstat_status};
use super::support::inputs::{mstat_matrices, mstat_matrix, mstat_name_sets, mstat_names};
use super::support::mirror::{
    Choice, Export, Import, Keep, inputs, mstat_doubles, mstat_flag, mstat_indices, outputs,
};
use super::support::pointers::{View, mstat_buffer};
use crate::prepare::{
    FilterOptions, MergeOptions, Merged, Normalized, SmoothOptions, Standardized, filter_genes,
    merge_species, normalize_counts, smooth_expression, standardize_genes,
    standardize_genes_by_sample,
};
use crate::{MatchOptions, Matches, Named, Result, Values, judge_values, match_names};

/// Borrowed kinds of values, one per data set.
pub type mstat_value_kinds = View<Values>;

/// What the numbers of a matrix are taken for.
#[repr(C)]
pub struct mstat_judgement {
    /// Counts, or as they are.
    values: Choice<Values>,
}

impl Export<Values> for mstat_judgement {
    fn export(values: &Values, keep: &mut Keep) -> Self {
        Self { values: Export::export(values, keep) }
    }
}

inputs! {
    #[mirrors(MatchOptions, mstat_match_options_init)]
    struct mstat_match_options {
        #[pad(reserved)]
        named: Choice<Named>,
    }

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
        read_as: mstat_value_kinds,
    }

    #[mirrors(Matches)]
    struct mstat_matches {
        first: mstat_indices,
        second: mstat_indices,
    }

    #[mirrors(Normalized)]
    struct mstat_normalized {
        factors: mstat_doubles,
        depths: mstat_doubles,
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_standardize_genes(
    ctx: *mut mstat_context,
    x: mstat_matrix,
    mut scores: mstat_buffer,
    out: *mut *const mstat_standardized,
) -> mstat_status {
    unsafe {
        deliver(ctx, out, |ctx| {
            let x = x.view("x")?;
            standardize_genes(ctx, x, scores.apart_from(&x, "scores")?)
        })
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
    mut smoothed: mstat_buffer,
    options: *const mstat_smooth_options,
) -> mstat_status {
    unsafe {
        guard(ctx, |ctx| {
            let options = options.import(ctx, "options")?;
            let x = x.view("x")?;
            smooth_expression(ctx, x, smoothed.apart_from(&x, "smoothed")?, &options)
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
                species.names("species")?,
                orthologs.view("orthologs")?,
                &options.import(ctx, "options")?,
            )
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_standardize_genes_by_sample(
    ctx: *mut mstat_context,
    x: mstat_matrix,
    mut scores: mstat_buffer,
    out: *mut *const mstat_standardized,
) -> mstat_status {
    unsafe {
        deliver(ctx, out, |ctx| {
            let x = x.view("x")?;
            standardize_genes_by_sample(ctx, x, scores.apart_from(&x, "scores")?)
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_normalize_counts(
    ctx: *mut mstat_context,
    x: mstat_matrix,
    mut logs: mstat_buffer,
    out: *mut *const mstat_normalized,
) -> mstat_status {
    unsafe {
        deliver(ctx, out, |ctx| {
            let x = x.view("x")?;
            normalize_counts(ctx, x, logs.apart_from(&x, "logs")?)
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_judge_values(
    ctx: *mut mstat_context,
    x: mstat_matrix,
    out: *mut *const mstat_judgement,
) -> mstat_status {
    unsafe { deliver(ctx, out, |ctx| judge_values(ctx, x.view("x")?)) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_match_names(
    ctx: *mut mstat_context,
    lists: mstat_name_sets,
    options: *const mstat_match_options,
    out: *mut *const mstat_matches,
) -> mstat_status {
    unsafe {
        deliver(ctx, out, |ctx| {
            match_names(ctx, lists.view("lists")?, &options.import(ctx, "options")?)
        })
    }
}
