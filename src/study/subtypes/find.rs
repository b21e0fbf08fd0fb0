//! Subtypes on given genes.

use rand::seq::index;

use super::patients::{Patients, Scores};
use crate::base::resample::driver::tally;
use crate::base::resample::random::{Purpose, stream};
use crate::base::resample::relabel::MAX_ARRANGEMENTS;
use crate::base::runtime::error::ensure;
use crate::cluster::{Linkage, Metric, Tree};
use crate::study::Provenance;
use crate::survival::{KaplanMeier, Logrank, PMethod, Survival};
use crate::{Context, Dropped, Genes, Matrix, Result, Values};

/// Settings of [`find_subtypes`] and of `discover_subtypes`.
#[derive(Debug, Clone)]
pub struct SubtypeOptions {
    /// The number of subtypes. Default: 2.
    pub k: usize,
    /// The distance between samples. Default: Pearson.
    pub metric: Metric,
    /// The distance between clusters. Default: complete.
    pub linkage: Linkage,
    /// How many genes are chosen when none are given. Default: 50.
    pub top: usize,
    /// How often that whole procedure is permuted. Default: 999.
    pub permutations: usize,
    /// How many random sets of as many genes the given ones are compared with. Default: 0.
    pub random_sets: usize,
    /// The seed of the permutations and of the random sets. Default: 1.
    pub seed: u64,
    /// The outcome that the given genes were chosen by, from their signature. Default: not known.
    pub trained_on: Provenance,
}

impl Default for SubtypeOptions {
    fn default() -> Self {
        Self {
            k: 2,
            metric: Default::default(),
            linkage: Default::default(),
            top: 50,
            permutations: 999,
            random_sets: 0,
            seed: 1,
            trained_on: Default::default(),
        }
    }
}

/// A cohort's subtypes and their survival.
#[derive(Debug, Clone, PartialEq)]
pub struct Subtypes {
    /// Each sample's subtype, numbered from 1 in order of first appearance.
    pub cluster: Vec<i32>,
    /// The tree of the samples.
    pub tree: Tree,
    /// The subtypes' survival curves.
    pub curves: KaplanMeier,
    /// The log-rank test between the subtypes.
    pub test: Logrank,
    /// The rows that the samples were clustered on.
    pub genes: Vec<usize>,
    /// The positions, among the given names, of those that the matrix lacks.
    pub absent: Vec<usize>,
    /// The chosen rows that were left out because they do not vary.
    pub constant: Vec<usize>,
    /// The samples left out of the curves and the test, and the follow-up that had no sample.
    pub dropped: Dropped,
    /// The share of the random sets, and the given one, whose chi-square is as large; else NaN.
    pub p_random: f64,
    /// Whether the matrix was taken as counts, and so normalised and logged, or as it is.
    pub values: Values,
}

/// Clusters the samples on standardised genes, cuts the tree, and compares the clusters' survival.
///
/// Samples without follow-up are clustered, and left out of the comparison only. The p-value is
/// valid only if the genes were chosen without this cohort's survival; `trained_on` lets that be checked.
pub fn find_subtypes(
    ctx: &Context,
    x: Matrix,
    y: Survival,
    genes: Genes,
    options: &SubtypeOptions,
) -> Result<Subtypes> {
    let patients = Patients::new(ctx, &x, y, options)?;
    options.trained_on.ensure_independent(&Provenance::of(ctx, &x, &patients.cohort)?)?;
    let (rows, absent) = genes.find(ctx, &x)?;
    ensure!(!rows.is_empty(), "genes: is empty");
    let Scores { rows, constant, values } = Scores::new(ctx, &patients.expression, rows)?;
    patients.ensure_enough("genes", rows.len())?;
    let mut found = Subtypes {
        genes: rows,
        absent,
        constant,
        ..patients.subtypes(ctx, &values, PMethod::Auto)?
    };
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
            hits[0] +=
                u64::from(patients.matches(ctx, &scores, &patients.cohort.columns, found)?);
            Ok(())
        },
    )?;
    Ok((hits[0] + 1) as f64 / (sets + 1) as f64)
}
