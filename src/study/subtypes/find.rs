//! Subtypes on given genes.

use rand::seq::index;

use super::patients::{Patients, Scores};
use super::types::{SubtypeOptions, Subtypes};
use crate::base::resample::driver::tally;
use crate::base::resample::random::{Purpose, stream};
use crate::base::resample::relabel::MAX_ARRANGEMENTS;
use crate::base::runtime::context::begin;
use crate::base::runtime::error::ensure;
use crate::prepare::{FilterOptions, filter_genes};
use crate::survival::{PMethod, Survival};
use crate::{Context, Genes, Matrix, Result, Values};

/// The starts of k-means.
const STARTS: usize = 20;

/// Clusters the samples on standardised genes and, unless `y` is empty, compares the clusters' survival.
///
/// With neither genes nor follow-up it takes the most variable genes. Samples without follow-up are
/// clustered, and left out of the comparison only. The p-value is valid only if the genes were chosen
/// without this cohort's survival; `trained_on` lets that be checked.
pub fn find_subtypes(
    ctx: &Context,
    x: Matrix,
    y: Survival,
    genes: Genes,
    options: &SubtypeOptions,
) -> Result<Subtypes> {
    begin!(ctx);
    let patients = Patients::new(ctx, &x, y, options, STARTS)?;
    if let Some(cohort) = &patients.followed {
        options.trained_on.ensure_independent(ctx, &x, cohort)?;
    }
    let (rows, absent) = if genes.is_empty() && patients.followed.is_none() {
        ensure!(options.most_variable > 0, "most_variable: must be at least 1");
        let analysed = patients.expression.expressed().with_values(Values::AsIs);
        let most_variable = options.most_variable.min(analysed.rows());
        let kept =
            filter_genes(ctx, analysed, &FilterOptions { most_variable, ..Default::default() })?;
        (kept.into_iter().map(|gene| patients.expression.row(gene)).collect(), Vec::new())
    } else {
        genes.find(ctx, &x)?
    };
    ensure!(!rows.is_empty(), "genes: is empty");
    let Scores { rows, constant, values } = Scores::new(ctx, &patients.expression, rows)?;
    patients.ensure_enough("genes", rows.len())?;
    let mut found =
        Subtypes { absent, constant, ..patients.subtypes(ctx, rows, values, PMethod::Auto)? };
    if options.random_sets > 0 {
        found.p_random = against_random_sets(ctx, &x, &patients, &found, options)?;
    }
    Ok(found)
}

fn against_random_sets(
    ctx: &Context,
    x: &Matrix,
    patients: &Patients,
    found: &Subtypes,
    options: &SubtypeOptions,
) -> Result<f64> {
    let sets = options.random_sets;
    let size = found.genes.len();
    ensure!(
        sets <= MAX_ARRANGEMENTS,
        "random_sets: is {sets}, but at most {MAX_ARRANGEMENTS} are drawn"
    );
    let all = Scores::of_all(ctx, &patients.expression)?;
    ensure!(
        size <= all.rows.len(),
        "random_sets: {size} genes are given, but only {} have enough reads to be drawn",
        all.rows.len()
    );
    let work = x.columns().pow(2) * (10 + size / 16);
    let hits = tally(
        ctx,
        0..sets,
        work,
        1,
        |_| Ok(()),
        |ctx, (), number, hits| {
            let mut random = stream(options.seed, Purpose::GeneSet, number as u64);
            let scores =
                all.gather(ctx, &index::sample(&mut random, all.rows.len(), size).into_vec())?;
            hits[0] += u64::from(patients.matches(
                ctx,
                &scores,
                patients.columns(),
                found.test.statistic,
                false,
            )?);
            Ok(())
        },
    )?;
    Ok((hits[0] + 1) as f64 / (sets + 1) as f64)
}
