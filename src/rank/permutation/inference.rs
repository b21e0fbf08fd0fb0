//! P-values, family-wise p-values and false discovery rates from permuting the outcome.

use super::counts::{Block, LANES, Thresholds};
use super::sums::{Shared, SumTests};
use crate::base::error::ensure;
use crate::base::pairing::pick;
use crate::base::parts::{Counted, Progress, Share, as_doubles};
use crate::base::relabel::{self, MAX_ARRANGEMENTS, Relabelling};
use crate::base::resample::tally_batches;
use crate::base::simd::{or_zero, vectorized};
use crate::base::sort::sorted;
use crate::rank::{Design, GeneStatus, Outcome, RankOptions, Ranker, score_genes};
use crate::{Context, Dropped, Matrix, Result};
use std::ops::Range;

/// Permutations that meet a block of genes while it is in the cache.
const BATCH: usize = 64;

/// Settings of [`permute_genes`].
#[derive(Debug, Clone)]
pub struct PermuteOptions {
    /// Any ranker that scores each gene by itself. Default: Welch's t.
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
        Self { method: Ranker::Welch, permutations: 10_000, seed: 1, counted: Counted::default() }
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
}

/// Tests every gene by permuting the outcome among the samples.
///
/// Takes time permutations × the size of `x`, and memory for a few copies of `x`, however many
/// permutations there are.
pub fn permute_genes(
    ctx: &Context,
    x: Matrix,
    y: Outcome,
    options: &PermuteOptions,
) -> Result<Permutations> {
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
        !matches!(method, Ranker::Mrmr | Ranker::SvmRfe | Ranker::SvmRfeMr),
        "method: \"{method}\" only orders the genes, so it has no statistic to permute"
    );
    ensure!(
        (1..=MAX_ARRANGEMENTS).contains(&permutations),
        "permutations: is {permutations}, but must be 1 to {MAX_ARRANGEMENTS}"
    );
    let (design, dropped) = Design::new(ctx, &x, y)?;
    let ranking = RankOptions { method, ..RankOptions::default() };
    let (scores, _) = score_genes(ctx, &x, &design, &ranking)?;
    let scored =
        ctx.collect((0..x.rows()).filter(|&gene| !scores[gene].relevance.is_nan()), "the genes")?;
    ensure!(!scored.is_empty(), "x: no gene can be scored");

    let groups = exchangeable_groups(ctx, &design)?;
    let sizes = groups[..groups.len() - 1].iter().map(Vec::len).collect();
    let blocks = vec![relabel::Block { subjects: design.columns.len(), sizes }];
    let relabelling = Relabelling::enumerated(&blocks, permutations)
        .unwrap_or_else(|| Relabelling::sampled(blocks, permutations, seed));
    let classes: Vec<Vec<usize>> =
        groups.iter().map(|group| pick(&design.columns, group)).collect();
    let follow_up = match y {
        Outcome::Survival { survival, .. } => {
            Some((survival.time, survival.event, survival.entry, &design.entries))
        }
        Outcome::Classes(_) => None,
    };
    let settings = (method, permutations, seed, &classes, follow_up);
    let share = Share::new(ctx, part, &options.counted, &x, settings)?;
    let numbers = share.of(relabelling.count);
    let (genes, thresholds, counted) = match Shared::new(ctx, &x, &classes, method)? {
        Some(shared) => {
            let tests = |genes: &[usize]| SumTests::new(ctx, &x, &classes, genes, method, shared);
            let placed: Vec<usize> =
                (0..design.columns.len() - groups[groups.len() - 1].len()).collect();
            let unordered = tests(&scored)?;
            let observed = (0..scored.len().div_ceil(LANES))
                .flat_map(|block| unordered.statistics(block, &placed).0);
            let (genes, thresholds) =
                ascending(ctx, &scored, &observed.take(scored.len()).collect::<Vec<_>>())?;
            drop(unordered);
            let counts = share.counts(ctx, thresholds.counters(), || {
                count_by_sums(
                    ctx,
                    &tests(&genes)?,
                    &thresholds,
                    &relabelling,
                    numbers,
                    placed.len(),
                )
                .map(as_doubles)
            })?;
            (genes, thresholds, counts)
        }
        None => {
            let observed: Vec<f64> = scored.iter().map(|&gene| scores[gene].relevance).collect();
            let (genes, thresholds) = ascending(ctx, &scored, &observed)?;
            let entries = pick(&design.entries, &groups.concat());
            let score = |ctx: &Context, subjects: &[usize]| {
                let mut shuffled = design.clone();
                subjects
                    .iter()
                    .zip(&entries)
                    .for_each(|(&subject, &entry)| shuffled.entries[subject] = entry);
                let (scores, _) = score_genes(ctx, &x, &shuffled, &ranking)?;
                Ok(genes.iter().map(|&gene| or_zero(scores[gene].relevance)).collect())
            };
            let counts = share.counts(ctx, thresholds.counters(), || {
                count_by_scoring(ctx, &thresholds, &relabelling, numbers, x.len(), score)
                    .map(as_doubles)
            })?;
            (genes, thresholds, counts)
        }
    };
    let mut counts: Vec<u64> = match counted {
        Progress::Whole(counts) => counts.into_iter().map(|count| count as u64).collect(),
        Progress::Part(part) => return Ok(Progress::Part(part)),
    };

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
    };
    result.conclude(&genes, thresholds.split(&mut counts), &relabelling);
    Ok(Progress::Whole(result))
}

/// The samples with one and the same outcome, by size and then by first member, so that the classes'
/// names do not decide which arrangements are drawn.
fn exchangeable_groups(ctx: &Context, design: &Design) -> Result<Vec<Vec<usize>>> {
    let mut groups = match design.outcome {
        Outcome::Classes(_) => design.strata(ctx)?,
        Outcome::Survival { survival, covariates } => {
            ensure!(
                survival.strata.is_empty()
                    && covariates.is_none_or(|covariates| covariates.rows() == 0),
                "y: with strata or covariates the samples are not exchangeable, so they cannot be permuted"
            );
            (0..design.columns.len()).map(|sample| vec![sample]).collect()
        }
    };
    groups.sort_by_key(|group| (group.len(), group[0]));
    Ok(groups)
}

fn ascending(ctx: &Context, genes: &[usize], observed: &[f64]) -> Result<(Vec<usize>, Thresholds)> {
    let order = sorted(ctx, observed.iter().copied())?;
    let (genes, observed): (_, Vec<f64>) =
        order.iter().map(|record| (genes[record.item as usize], record.key)).unzip();
    Ok((genes, Thresholds::new(ctx, &observed)?))
}

fn count_by_sums(
    ctx: &Context,
    tests: &SumTests,
    thresholds: &Thresholds,
    relabelling: &Relabelling,
    numbers: Range<usize>,
    placed: usize,
) -> Result<Vec<u64>> {
    let new_state = |ctx: &Context| {
        Ok((relabelling.pool(ctx)?, ctx.reserve(BATCH * placed, "the permutations")?))
    };
    let work = thresholds.genes * (4 + placed / 8);
    tally_batches(
        ctx,
        numbers,
        BATCH,
        work,
        thresholds.counters(),
        new_state,
        |ctx, (pool, members), batch, counts| {
            let (mut statistics, mut running) =
                (vec![Block::ZERO; batch.len()], vec![0.0; batch.len()]);
            members.clear();
            batch.for_each(|number| {
                relabelling.arrange(number, pool, |subject, _| members.push(subject))
            });
            for block in 0..thresholds.genes.div_ceil(LANES) {
                if block % 64 == 63 || placed > 500 {
                    ctx.poll(0.0)?;
                }
                vectorized(
                    #[inline(always)]
                    || {
                        for (statistics, members) in
                            statistics.iter_mut().zip(members.chunks_exact(placed))
                        {
                            *statistics = tests.statistics(block, members);
                        }
                        thresholds.count(block, &statistics, &mut running, counts);
                    },
                );
            }
            Ok(())
        },
    )
}

/// `score` gets the samples in the order in which they take the groups' outcomes.
fn count_by_scoring(
    ctx: &Context,
    thresholds: &Thresholds,
    relabelling: &Relabelling,
    numbers: Range<usize>,
    values: usize,
    score: impl Fn(&Context, &[usize]) -> Result<Vec<f64>> + Sync,
) -> Result<Vec<u64>> {
    let new_state = |ctx: &Context| relabelling.pool(ctx);
    tally_batches(
        ctx,
        numbers,
        1,
        10 * values,
        thresholds.counters(),
        new_state,
        |ctx, pool, batch, counts| {
            let mut statistics = score(ctx, &relabelling.complete(batch.start, pool))?;
            statistics.resize(statistics.len().next_multiple_of(LANES), 0.0);
            let mut running = [0.0];
            for (block, values) in statistics.chunks_exact(LANES).enumerate() {
                let mut lanes = Block::ZERO;
                lanes.0.copy_from_slice(values);
                thresholds.count(block, &[lanes], &mut running, counts);
            }
            Ok(())
        },
    )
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
        let (mut reached, mut p_fwer) = (0, 0.0_f64);
        for (place, &gene) in genes.iter().enumerate().rev() {
            p_fwer = p_fwer.max(relabelling.p_value(maxima[place]));
            (self.p_value[gene], self.p_fwer[gene]) = (relabelling.p_value(own[place]), p_fwer);
            // For now, the number of genes that reach this one in a typical arrangement. As for a
            // p-value, a sample has the observed arrangement added.
            reached = pooled[place + 1].saturating_add(reached);
            let added = if relabelling.is_exact() { 0 } else { genes.len() - place - 1 };
            self.fdr[gene] = relabelling.p_value(reached.saturating_add(added as u64));
        }
        // Half of the genes without an effect lie below the permuted statistics' median.
        let below = genes.iter().filter(|&&gene| self.fdr[gene] > total / 2.0).count();
        self.null_share = (2.0 * below.max(1) as f64 / total).min(1.0);
        let mut least = 1.0_f64;
        for (place, &gene) in genes.iter().enumerate() {
            least = least.min(self.null_share * self.fdr[gene] / (total - place as f64));
            self.fdr[gene] = least;
        }
    }
}
