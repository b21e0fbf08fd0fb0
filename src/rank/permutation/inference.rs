//! P-values, family-wise p-values and false discovery rates from permuting the outcome.

use std::ops::Range;

use super::arrangements::{Arrangements, alike};
use super::counts::Thresholds;
use super::evened::Evened;
use super::projections::Projections;
use super::statistics::Statistics;
use super::sums::{SumStatistic, SumTests};
use crate::base::counts::{Expression, judged};
use crate::base::numeric::simd::or_zero;
use crate::base::numeric::sort::sorted;
use crate::base::resample::driver::tally_batches;
use crate::base::resample::parts::{Counted, Progress, Replicates, as_doubles};
use crate::base::resample::relabel::{MAX_ARRANGEMENTS, Relabelling};
use crate::base::runtime::context::begin;
use crate::base::runtime::error::ensure;
use crate::rank::cohort::Cohort;
use crate::rank::linear::{Block, LANES};
use crate::rank::outcome::Outcome;
use crate::rank::ranker::{RankOptions, Ranker};
use crate::rank::score::GeneStatus;
use crate::rank::scoring::{Test, expression_of, with_unread};
use crate::{Context, Dropped, Matrix, Result, Values};

/// Settings of [`permute_genes`].
#[derive(Debug, Clone)]
pub struct PermuteOptions {
    /// Any ranker that scores each gene by itself. Default: auto.
    pub method: Ranker,
    /// How many arrangements to sample; if there are no more than this, all are used. Default: 10,000.
    pub permutations: usize,
    /// The seed of the sample. Default: 1.
    pub seed: u64,
    /// The merged counts of all parts of this run, which spare the resampling. Default: none.
    pub counted: Counted,
}

impl Default for PermuteOptions {
    fn default() -> Self {
        Self { method: Ranker::Auto, permutations: 10_000, seed: 1, counted: Counted::default() }
    }
}

/// Every gene's permutation inference, in the order of the matrix; NaN for unscored genes.
#[derive(Debug, Clone, PartialEq)]
pub struct Permutations {
    /// The ranker's statistic.
    pub statistic: Vec<f64>,
    /// The gene's own two-sided p-value.
    pub p_value: Vec<f64>,
    /// Westfall and Young's step-down max-T adjustment, which controls the family-wise error.
    pub p_fwer: Vec<f64>,
    /// The least false discovery rate, estimated as in SAM, of a list that includes the gene.
    pub fdr: Vec<f64>,
    /// Whether the gene could be scored.
    pub status: Vec<GeneStatus>,
    /// The estimated share of genes without an effect, which scales `fdr`.
    pub null_share: f64,
    /// How many arrangements were used.
    pub arrangements: usize,
    /// Whether those were all there are.
    pub exact: bool,
    /// The samples and outcomes that had no partner.
    pub dropped: Dropped,
    /// The statistic in words, with its weights, covariates and strata.
    pub test: String,
    /// Whether the matrix was taken as counts, and so normalised and logged, or as it is.
    pub values: Values,
}

/// Tests every gene by permuting the outcome among the samples of each stratum.
///
/// With covariates or weights, the t and F tests permute standardised residuals. Samples
/// whose uneven noise would inflate the statistic are scaled to even noise before they are permuted.
/// Takes time permutations × the size of `x`, and memory for a few copies of `x`, however many
/// permutations there are.
pub fn permute_genes(
    ctx: &Context,
    x: Matrix,
    y: Outcome,
    options: &PermuteOptions,
) -> Result<Permutations> {
    begin!(ctx);
    run(ctx, x, y, options, None).map(Progress::whole)
}

/// Computes one of `parts` equal ranges of the replicates of [`permute_genes`].
///
/// Add the parts up with `merge_parts`, and give the sum to that analysis as its option `counted`.
pub fn permute_genes_part(
    ctx: &Context,
    x: Matrix,
    y: Outcome,
    part: usize,
    parts: usize,
    options: &PermuteOptions,
) -> Result<Counted> {
    begin!(ctx);
    run(ctx, x, y, options, Some((part, parts))).map(Progress::part)
}

fn run(
    ctx: &Context,
    x: Matrix,
    y: Outcome,
    options: &PermuteOptions,
    part: Option<(usize, usize)>,
) -> Result<Progress<Permutations>> {
    let PermuteOptions { method, permutations, seed, .. } = *options;
    ensure!(
        !matches!(method, Ranker::Mrmr | Ranker::SvmRfe | Ranker::SvmRfeMr | Ranker::ElasticNet),
        "method: \"{method}\" only orders the genes, so it has no statistic to permute"
    );
    ensure!(
        (1..=MAX_ARRANGEMENTS).contains(&permutations),
        "permutations: is {permutations}, but must be 1 to {MAX_ARRANGEMENTS}"
    );
    let (cohort, dropped) = Cohort::new(ctx, &x, y)?;
    let expression = expression_of(ctx, &judged(ctx, x)?, &cohort)?;
    let is_plain_pair = || {
        !cohort.is_adjusted() && x.weights().is_none() && cohort.two_classes(ctx, method, 2).is_ok()
    };
    let method = if method == Ranker::Auto && is_plain_pair() { Ranker::Welch } else { method };
    // A statistic that knows no strata can still be permuted within them.
    let mut scored_as = cohort.clone();
    if !matches!(method, Ranker::Auto | Ranker::Moderated | Ranker::T | Ranker::F) {
        scored_as.strata.retain(|_| cohort.survival().is_some());
    }
    let test = Test::new(ctx, &expression, &scored_as, method)?;
    let scored = test.score(ctx, &RankOptions::default())?;
    let scores = &scored.scores;
    let is_scored = |&gene: &usize| !scores[gene].relevance.is_nan();
    let genes = ctx.collect((0..scores.len()).filter(is_scored), "the genes")?;
    ensure!(!genes.is_empty(), "x: no gene can be scored");

    let arrangements = Arrangements::new(ctx, &cohort, permutations, seed)?;
    let relabelling = &arrangements.relabelling;
    let statistics = ctx.collect(scores.iter().map(|score| score.statistic.abs()), "the genes")?;
    let settings =
        (test.method, permutations, seed, &cohort.columns, arrangements.identity(), statistics);
    let replicates = Replicates::new(ctx, part, &options.counted, &test.x, settings)?;
    let run = Run { arrangements: &arrangements, replicates, genes, samples: cohort.len() };
    let evened = Evened::new(ctx, &test, &scored)?;
    let even_expression = evened.as_ref().map(|evened| evened.expression()).transpose()?;
    let even_test = evened
        .as_ref()
        .zip(even_expression.as_ref())
        .map(|(evened, expression)| evened.test(ctx, &test, expression))
        .transpose()?;
    let permuted = even_test.as_ref().unwrap_or(&test);
    let (genes, thresholds, counted) = match (SumStatistic::new(ctx, permuted)?, &permuted.linear) {
        (Some(shared), Some(linear)) => {
            run.by_blocks(ctx, |genes| Projections::new(ctx, linear, genes, shared.prior, false))?
        }
        (Some(shared), None) => {
            let classes = alike(&cohort, &(0..cohort.len()).collect::<Vec<_>>());
            run.by_blocks(ctx, |genes| SumTests::new(ctx, permuted, &classes, genes, shared))?
        }
        (None, _) => {
            run.by_scoring(ctx, even_expression.as_ref().unwrap_or(&expression), permuted)?
        }
    };
    let mut counts: Vec<u64> = match counted {
        Progress::Whole(counts) => counts.into_iter().map(|count| count as u64).collect(),
        Progress::Part(part) => return Ok(Progress::Part(part)),
    };

    let scores = with_unread(ctx, &expression, scores.clone())?;
    let missing = || ctx.collect(scores.iter().map(|_| f64::NAN), "the p-values");
    let mut result = Permutations {
        statistic: ctx.collect(scores.iter().map(|score| score.statistic), "the p-values")?,
        p_value: missing()?,
        p_fwer: missing()?,
        fdr: missing()?,
        status: ctx.collect(scores.iter().map(|score| score.status), "the p-values")?,
        null_share: 1.0,
        arrangements: relabelling.count,
        exact: relabelling.is_exact(),
        dropped,
        test: test.describe(ctx, &cohort)?
            + if evened.is_some() { ", permuted at even noise" } else { "" },
        values: expression.values(),
    };
    let rows = ctx.collect(genes.iter().map(|&gene| expression.row(gene)), "the genes")?;
    result.conclude(&rows, thresholds.split(&mut counts), relabelling);
    Ok(Progress::Whole(result))
}

/// The scored genes by ascending statistic, their thresholds, and the counts of those.
type Tallied = (Vec<usize>, Thresholds, Progress<Vec<f64>>);

struct Run<'a> {
    arrangements: &'a Arrangements,
    replicates: Replicates<'a>,
    /// Those that have a score.
    genes: Vec<usize>,
    samples: usize,
}

impl Run<'_> {
    fn tally(
        &self,
        ctx: &Context,
        observed: &[f64],
        count: impl FnOnce(&[usize], &Thresholds, Range<usize>) -> Result<Vec<u64>>,
    ) -> Result<Tallied> {
        let order = sorted(ctx, observed.iter().copied())?;
        let (genes, observed): (Vec<usize>, Vec<f64>) =
            order.iter().map(|record| (self.genes[record.item as usize], record.key)).unzip();
        let thresholds = Thresholds::new(ctx, &observed)?;
        let numbers = self.replicates.of(self.arrangements.relabelling.count);
        let counts = self.replicates.counts(ctx, thresholds.counters(), || {
            as_doubles(ctx, count(&genes, &thresholds, numbers)?)
        })?;
        Ok((genes, thresholds, counts))
    }

    /// For the statistics that `prepare` makes ready for any genes, in their order.
    fn by_blocks<S: Statistics>(
        &self,
        ctx: &Context,
        prepare: impl Fn(&[usize]) -> Result<S>,
    ) -> Result<Tallied> {
        let observed = prepare(&self.genes)?.observed(self.genes.len(), self.samples);
        self.tally(ctx, &observed, |genes, thresholds, numbers| {
            prepare(genes)?.count(ctx, thresholds, self.arrangements, numbers)
        })
    }

    /// For any other ranker, which is run on each arrangement.
    fn by_scoring(&self, ctx: &Context, expression: &Expression, test: &Test) -> Result<Tallied> {
        let scores = test.score(ctx, &RankOptions::default())?.scores;
        let observed: Vec<f64> =
            self.genes.iter().map(|&gene| or_zero(scores[gene].relevance)).collect();
        self.tally(ctx, &observed, |genes, thresholds, numbers| {
            tally_batches(
                ctx,
                numbers,
                1,
                10 * test.x.len(),
                thresholds.counters(),
                |ctx| self.arrangements.relabelling.pool(ctx),
                |ctx, pool, batch, counts| {
                    let cohort =
                        test.cohort.rearranged(&self.arrangements.donors(batch.start, pool));
                    let permuted = Test::new(ctx, expression, &cohort, test.method)?;
                    let scores = permuted.score(ctx, &RankOptions::default())?.scores;
                    let mut running = [0.0];
                    for (block, genes) in genes.chunks(LANES).enumerate() {
                        let mut lanes = Block::ZERO;
                        for (lane, &gene) in lanes.0.iter_mut().zip(genes) {
                            *lane = or_zero(scores[gene].relevance);
                        }
                        thresholds.count(block, &[lanes], &mut running, counts);
                    }
                    Ok(())
                },
            )
        })
    }
}

impl Permutations {
    /// Turns the counts, for `genes` in ascending order, into p-values and rates.
    fn conclude(
        &mut self,
        genes: &[usize],
        [own, maxima, pooled]: [&mut [u64]; 3],
        relabelling: &Relabelling,
    ) {
        let total = genes.len() as f64;
        let mut reached = 0;
        let mut p_fwer = 0.0_f64;
        for (place, &gene) in genes.iter().enumerate().rev() {
            p_fwer = p_fwer.max(relabelling.p_value(maxima[place]));
            self.p_value[gene] = relabelling.p_value(own[place]);
            self.p_fwer[gene] = p_fwer;
            // For now, the number of genes that reach this one in a typical arrangement. As for a
            // p-value, a sample has the observed arrangement added.
            reached = pooled[place + 1].saturating_add(reached);
            let added = if relabelling.is_exact() { 0 } else { genes.len() - place - 1 };
            self.fdr[gene] = relabelling.p_value(reached.saturating_add(added as u64));
        }
        // Half of the genes without an effect lie below the permuted statistics' median.
        let below = genes.iter().filter(|&&gene| self.fdr[gene] > total / 2.0).count();
        // If none does, the genes were selected, and their share cannot be judged.
        self.null_share = if below == 0 { 1.0 } else { (2.0 * below as f64 / total).min(1.0) };
        let mut least = 1.0_f64;
        for (place, &gene) in genes.iter().enumerate() {
            least = least.min(self.null_share * self.fdr[gene] / (total - place as f64));
            self.fdr[gene] = least;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use proptest::prelude::*;

    use super::*;
    use crate::Labels;
    use crate::base::numeric::ranks::Ranks;
    use crate::rank::univariate::moderated::Prior;
    use crate::rank::univariate::sam::sam;
    use crate::testing::{check, groups, layouts, matrices};

    /// Every distinct order of the labels.
    fn orders(labels: &[i32]) -> Vec<Vec<i32>> {
        let mut all = if labels.is_empty() { vec![Vec::new()] } else { Vec::new() };
        for at in (0..labels.len()).filter(|&at| !labels[..at].contains(&labels[at])) {
            let rests = orders(&[&labels[..at], &labels[at + 1..]].concat());
            all.extend(rests.iter().map(|rest| [&labels[at..=at], rest].concat()));
        }
        all
    }

    /// The prior and SAM's constant, which are fitted to the observed labels and then held fixed.
    fn fitted(x: Matrix, labels: &[i32]) -> Result<(Prior, f64)> {
        let (ctx, expression) = (&Context::new(), Expression::as_is(x));
        let (cohort, _) = Cohort::new(ctx, &x, Labels::new(labels).into())?;
        let test = Test::new(ctx, &expression, &cohort, Ranker::Moderated)?;
        let classes = cohort.classes(ctx, Ranker::Sam)?.columns;
        Ok((Prior::fit(ctx, &test.anovas(ctx)?.0)?, sam(ctx, &x, &classes)?.1))
    }

    /// The size of a statistic by its textbook formula, as a root for an F; 0 if it is undefined.
    fn naive(method: Ranker, values: &[f64], labels: &[i32], (prior, s0): (Prior, f64)) -> f64 {
        // Each class's size, mean and sum of squares.
        let summary = |class: i32| {
            let own =
                values.iter().zip(labels).filter(|(x, label)| **label == class && !x.is_nan());
            let n = own.clone().count() as f64;
            let mean = own.clone().map(|own| own.0).sum::<f64>() / n;
            [n, mean, own.map(|own| (own.0 - mean).powi(2)).sum()]
        };
        let classes: Vec<[f64; 3]> = (0..=*labels.iter().max().unwrap()).map(summary).collect();
        let sum = |term: &dyn Fn([f64; 3]) -> f64| classes.iter().copied().map(term).sum::<f64>();
        let (n, k, within) = (sum(&|own| own[0]), classes.len() as f64, sum(&|own| own[2]));
        let mean = sum(&|own| own[0] * own[1]) / n;
        let between = sum(&|own| own[0] * (own[1] - mean).powi(2));
        let variance = within / (n - k);
        let size = match method {
            Ranker::Moderated if prior.df.is_infinite() => between / (k - 1.0) / prior.variance,
            Ranker::Moderated => {
                between / (k - 1.0) * (n - k + prior.df) / (within + prior.df * prior.variance)
            }
            Ranker::Sam => {
                let error = (variance * sum(&|own| 1.0 / own[0])).sqrt();
                let product: f64 = classes.iter().map(|own| own[0]).product();
                between * n / product / (error + s0).powi(2)
            }
            Ranker::Welch => {
                (classes[0][1] - classes[1][1]).powi(2) / sum(&|[n, _, own]| own / (n - 1.0) / n)
            }
            Ranker::Wilcoxon => (n - 1.0) * between / (between + within),
            _ => between / (k - 1.0) / variance,
        };
        size.sqrt().max(0.0)
    }

    /// Compares exact p-values with scoring every order of the labels, on data with ties and gaps.
    fn compare(method: Ranker, designs: impl Strategy<Value = Vec<i32>>) {
        let cases = (designs, 1..20_usize).prop_flat_map(|(labels, genes)| {
            (matrices(genes, labels.len()), Just(labels), layouts())
        });
        let compared = Cell::new(0);
        check(80, cases, |(mut x, labels, layout)| {
            let has_three = labels.contains(&2);
            // The formulas want all three classes, and one gap cannot empty any.
            for mut gene in x.rows_mut().into_iter().filter(|_| has_three) {
                gene.iter_mut().filter(|value| value.is_nan()).skip(1).for_each(|gap| *gap = 0.0);
            }
            let stored = layout.store(&x);
            let given = Matrix::from(stored.view()).with_values(Values::AsIs);
            let options = PermuteOptions { method, ..Default::default() };
            let found = match permute_genes(
                &Context::new(),
                given,
                Labels::new(&labels).into(),
                &options,
            ) {
                // Samples that were rescaled have another null distribution.
                Ok(found) if found.test.contains("even noise") => return,
                Err(error) if error.to_string().contains("no gene can be scored") => return,
                outcome => outcome.unwrap(),
            };
            compared.set(compared.get() + 1);
            let (shared, orders) = (fitted(given, &labels).unwrap(), orders(&labels));
            assert_eq!((found.exact, found.arrangements), (true, orders.len()));
            let mut genes = Vec::new();
            for gene in (0..x.nrows()).filter(|&gene| !found.statistic[gene].is_nan()) {
                let mut values = x.row(gene).to_vec();
                if method == Ranker::Wilcoxon {
                    Ranks::default().midranks(&mut values);
                }
                let score = |labels: &Vec<i32>| naive(method, &values, labels, shared);
                genes.push((gene, score(&labels), orders.iter().map(score).collect::<Vec<_>>()));
            }
            genes.sort_by(|a, b| a.1.total_cmp(&b.1));
            let mut maxima = vec![0.0_f64; orders.len()];
            let mut steps = Vec::new();
            for (gene, observed, null) in &genes {
                let share = |null: &[f64]| {
                    let floor = observed * (1.0 - 1e-9) - 1e-12;
                    null.iter().filter(|&&value| value >= floor).count() as f64 / null.len() as f64
                };
                assert_eq!(found.p_value[*gene], share(null), "gene {gene}");
                maxima.iter_mut().zip(null).for_each(|(most, &value)| *most = most.max(value));
                steps.push(share(&maxima));
            }
            for (place, (gene, ..)) in genes.iter().enumerate() {
                let expected = steps[place..].iter().copied().fold(0.0, f64::max);
                assert_eq!(found.p_fwer[*gene], expected, "gene {gene}");
            }
        });
        assert!(compared.get() >= 40, "only {} cases were compared", compared.get());
    }

    fn designs() -> impl Strategy<Value = Vec<i32>> {
        prop_oneof![3 => groups(2, 2..=6), 1 => groups(3, 2..=3)]
    }

    #[test]
    fn the_moderated_test_is_permuted_with_its_prior_held_fixed() {
        compare(Ranker::Moderated, designs());
    }

    #[test]
    fn sam_is_permuted_with_its_constant_held_fixed() {
        compare(Ranker::Sam, designs());
    }

    #[test]
    fn arrangements_that_tie_with_the_observed_one_are_counted() {
        compare(Ranker::F, designs());
        compare(Ranker::Wilcoxon, designs());
        compare(Ranker::Welch, groups(2, 2..=6));
    }
}
