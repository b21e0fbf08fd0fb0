//! Subtypes on genes that are chosen by survival, tested by permuting the whole procedure.

use ndarray::ArrayView2;
use rand::seq::SliceRandom;

use super::patients::{Patients, Scores};
use super::types::{SubtypeOptions, Subtypes};
use crate::base::data::labels::Levels;
use crate::base::data::samples::pick;
use crate::base::numeric::ranks::largest;
use crate::base::numeric::simd::or_zero;
use crate::base::numeric::standardize::standardize;
use crate::base::resample::driver::tally_batches;
use crate::base::resample::random::{Purpose, stream};
use crate::base::resample::relabel::MAX_ARRANGEMENTS;
use crate::base::runtime::context::begin;
use crate::base::runtime::error::{ensure, invalid};
use crate::study::provenance::Provenance;
use crate::survival::{PMethod, RiskSets, Survival, log_rank_scores};
use crate::{Context, Matrix, Result};

/// The starts of k-means, which each permutation repeats. Genes that were chosen together need few.
const STARTS: usize = 4;
/// Permutations whose genes are scored by one matrix product.
const BATCH: usize = 32;

/// Finds subtypes on the genes that go best with this cohort's own survival.
///
/// Genes are ranked by their correlation with the log-rank scores. The p-value comes from repeating
/// selection, clustering and test with the follow-up permuted within strata. The asymptotic p-value
/// ignores the selection, and is far too small. The model's `trained_on` recognises these patients.
pub fn discover_subtypes(
    ctx: &Context,
    x: Matrix,
    y: Survival,
    options: &SubtypeOptions,
) -> Result<Subtypes> {
    begin!(ctx);
    let SubtypeOptions { permutations, seed, .. } = *options;
    let patients = Patients::new(ctx, &x, y, options, STARTS)?;
    let cohort = patients.followed.as_ref().ok_or_else(|| invalid!("time: is empty"))?;
    ensure!(
        (1..=MAX_ARRANGEMENTS).contains(&permutations),
        "permutations: is {permutations}, but must be 1 to {MAX_ARRANGEMENTS}"
    );
    ensure!(
        options.random_sets == 0,
        "random_sets: genes chosen by survival beat them by design; give genes"
    );
    let scores = Scores::of_all(ctx, &patients.expression)?;
    let top = options.top.min(scores.rows.len());
    patients.ensure_enough("top", top)?;
    let screen = Screen::new(ctx, &patients, &scores, top)?;

    let chosen = screen.choose(ctx, &[(0..screen.outcome.len()).collect()])?.concat();
    let genes = pick(&scores.rows, &chosen);
    let mut found =
        patients.subtypes(ctx, genes, scores.gather(ctx, &chosen)?, PMethod::Asymptotic)?;
    let observed =
        found.test.statistic * patients.weight(&scores.gather(ctx, &chosen)?, &found.cluster);
    let work = x.len() / 8 + x.columns().pow(2) * (10 + top / 16);
    let hits = tally_batches(
        ctx,
        0..permutations,
        BATCH,
        work,
        1,
        |_| Ok(()),
        |ctx, (), batch, hits| {
            let orders: Vec<Vec<usize>> =
                batch.map(|number| screen.permutation(seed, number)).collect();
            for (order, chosen) in orders.iter().zip(screen.choose(ctx, &orders)?) {
                let columns = pick(patients.columns(), order);
                hits[0] += u64::from(patients.matches(
                    ctx,
                    &scores.gather(ctx, &chosen)?,
                    &columns,
                    observed,
                    true,
                )?);
            }
            Ok(())
        },
    )?;
    found.model.trained_on = Provenance::of(ctx, &x, cohort)?.with_genes(
        ctx,
        &x,
        &found.model.genes,
        &cohort.columns,
    )?;
    let test = &mut found.test;
    test.p_value = (hits[0] + 1) as f64 / (permutations + 1) as f64;
    test.log_p = test.p_value.ln();
    test.p_method = PMethod::Permutation;
    test.arrangements = permutations;
    Ok(Subtypes { constant: scores.constant, ..found })
}

/// What ranking the genes needs, under any arrangement of the follow-up.
struct Screen {
    /// The genes' z-scores among the samples with follow-up; 0 where missing.
    genes: Vec<f64>,
    /// Each subject's log-rank score.
    outcome: Vec<f64>,
    strata: Vec<Vec<usize>>,
    top: usize,
}

impl Screen {
    fn new(ctx: &Context, patients: &Patients, scores: &Scores, top: usize) -> Result<Self> {
        let columns = patients.columns();
        let survival = patients.follow_up();
        let risk_sets = RiskSets::new(ctx, &survival)?;
        ensure!(
            risk_sets.events() > 0,
            "y: no sample has an event, so there is nothing to rank by"
        );
        let mut outcome = vec![0.0; columns.len()];
        let by_position = log_rank_scores(&risk_sets);
        risk_sets.rows.iter().zip(by_position).for_each(|(&row, score)| outcome[row] = score);

        let mut genes = ctx.reserve(scores.rows.len() * columns.len(), "the standardised genes")?;
        for gene in scores.values.chunks_exact(scores.values.len() / scores.rows.len()) {
            let start = genes.len();
            genes.extend(columns.iter().map(|&column| gene[column]));
            standardize(&mut genes[start..]);
            genes[start..].iter_mut().for_each(|z| *z = or_zero(*z));
        }
        let strata = match survival.strata {
            [] => vec![(0..columns.len()).collect()],
            codes => Levels::new(ctx, codes)?.members(codes),
        };
        Ok(Self { genes, outcome, strata, top })
    }

    /// For each subject, the one whose sample it is given.
    fn permutation(&self, seed: u64, number: usize) -> Vec<usize> {
        let mut random = stream(seed, Purpose::Relabelling, number as u64);
        let mut order = vec![0; self.outcome.len()];
        for stratum in &self.strata {
            let mut shuffled = stratum.clone();
            shuffled.shuffle(&mut random);
            stratum.iter().zip(shuffled).for_each(|(&subject, other)| order[subject] = other);
        }
        order
    }

    /// The positions of the best genes under each arrangement, best first.
    fn choose(&self, ctx: &Context, orders: &[Vec<usize>]) -> Result<Vec<Vec<usize>>> {
        let subjects = self.outcome.len();
        let mut outcomes = ctx.array((orders.len(), subjects), "the permuted outcomes")?;
        for (mut row, order) in outcomes.rows_mut().into_iter().zip(orders) {
            order.iter().zip(&self.outcome).for_each(|(&sample, &score)| row[sample] = score);
        }
        let count = self.genes.len() / subjects;
        let genes = ArrayView2::from_shape((count, subjects), &self.genes).expect("whole genes");
        let products = ctx.product(outcomes.view(), genes.t(), "the genes' scores")?;
        let best =
            |row: ndarray::ArrayView1<f64>| largest(row.iter().map(|score| score.abs()), self.top);
        Ok(products.rows().into_iter().map(best).collect())
    }
}
