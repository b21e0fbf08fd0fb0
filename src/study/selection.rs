//! Selecting the top genes on many resamples.

use super::provenance::Provenance;
use crate::base::counts::judged;
use crate::base::runtime::context::begin;
use crate::base::runtime::error::ensure;
use crate::rank::{Cohort, Outcome, RankOptions, order_genes, score_genes};
use crate::stability::{Stability, StabilityOptions, stability};
use crate::{Context, Dropped, Matrix, Result, Scheme, Sets, Values};

/// Settings of [`resample_selection`].
#[derive(Debug, Clone)]
pub struct SelectionOptions {
    /// The ranker and its settings.
    pub ranking: RankOptions,
    /// How many genes each resample selects. Default: 50.
    pub top: usize,
    /// How the samples are resampled. Default: folds.
    pub scheme: Scheme,
    /// The number of folds or resamples. Default: 5.
    pub times: usize,
    /// The share of each class in a subsample. Default: 0.8.
    pub fraction: f64,
    /// The seed of the resampling. Default: 1.
    pub seed: u64,
}

impl Default for SelectionOptions {
    fn default() -> Self {
        Self {
            ranking: Default::default(),
            top: 50,
            scheme: Default::default(),
            times: 5,
            fraction: 0.8,
            seed: 1,
        }
    }
}

/// The genes that resamples selected.
#[derive(Debug, Clone, PartialEq)]
pub struct Selection {
    /// Each resample's genes, best first. Genes that could not be scored are never selected.
    pub sets: Sets,
    /// For each gene, the share of the resamples that selected it.
    pub frequency: Vec<f64>,
    /// For each gene, its mean rank over the resamples.
    pub mean_rank: Vec<f64>,
    /// The signature: the `top` most often selected genes, ties by mean rank.
    pub genes: Vec<usize>,
    /// Nogueira's stability of the sets.
    pub stability: Stability,
    /// The samples and outcomes that had no partner.
    pub dropped: Dropped,
    /// What recognises the patients that the genes were chosen on.
    pub trained_on: Provenance,
    /// Whether the matrix was taken as counts, and so normalised and logged, or as it is.
    pub values: Values,
}

/// Ranks the genes on each of several stratified resamples, and counts how often each is in the top.
///
/// Takes one ranking's time per resample; the matrix is never copied.
pub fn resample_selection(
    ctx: &Context,
    x: Matrix,
    y: Outcome,
    options: &SelectionOptions,
) -> Result<Selection> {
    begin!(ctx);
    let SelectionOptions { top, scheme, times, fraction, seed, .. } = *options;
    let (cohort, dropped) = Cohort::new(ctx, &x, y)?;
    let (x, genes) = (judged(ctx, x)?, x.rows());
    ensure!(
        (1..=genes).contains(&top),
        "top: is {top}, but must be 1 to {genes}, the number of genes"
    );
    let ranking = options.ranking.keeping(top);
    let splits = cohort.splits(ctx, scheme, times, fraction, seed)?;

    let mut members: Vec<usize> = ctx.zeros(times.saturating_mul(top), "the selected sets")?;
    let mut sizes: Vec<usize> = ctx.zeros(times, "the selected sets")?;
    let rank_sums = ctx.for_each_with(
        x.len().saturating_mul(times),
        members.chunks_exact_mut(top).zip(&mut sizes).enumerate(),
        |ctx| ctx.zeros::<usize>(genes, "the genes' ranks"),
        |ctx, rank_sums, (resample, (set, size))| {
            let number = ctx.position(resample);
            let training = cohort.subset(&splits.training(resample));
            let scores = score_genes(ctx, &x, &training, &ranking).map_err(|error| {
                error.reworded(|cause| format!("{cause} (in resample {number})"))
            })?;
            let (order, scored) = order_genes(ctx, &scores)?;
            ensure!(
                scored > 0,
                "x: no gene can be scored in resample {number}; the classes may be too small"
            );
            order.iter().zip(1..).for_each(|(&gene, rank)| rank_sums[gene] += rank);
            set.copy_from_slice(&order[..top]);
            *size = top.min(scored);
            Ok(())
        },
    )?;
    let mut place = (0..times).flat_map(|set| (0..top).map(move |place| (set, place)));
    members.retain(|_| place.next().is_some_and(|(set, place)| place < sizes[set]));
    let sets = Sets { members, sizes };

    let frequency = sets.frequency(ctx, genes)?;
    let mean_rank = (0..genes)
        .map(|gene| rank_sums.iter().map(|sums| sums[gene]).sum::<usize>() as f64 / times as f64);
    let mean_rank = ctx.collect(mean_rank, "the genes' ranks")?;
    let selected =
        ctx.collect((0..genes).filter(|&gene| frequency[gene] > 0.0), "the signature")?;
    let signature = most_frequent(selected, &frequency, &mean_rank, top);
    let stability = stability(ctx, &sets, genes, &StabilityOptions::default())?;
    Ok(Selection {
        sets,
        frequency,
        mean_rank,
        genes: signature,
        stability,
        dropped,
        trained_on: Provenance::of(ctx, &x, &cohort)?,
        values: x.values(),
    })
}

/// The `count` most frequent of these genes in order, ties by their ranks and then by gene order.
pub(super) fn most_frequent(
    mut genes: Vec<usize>,
    frequency: &[f64],
    rank: &[f64],
    count: usize,
) -> Vec<usize> {
    let order = |&a: &usize, &b: &usize| {
        frequency[b].total_cmp(&frequency[a]).then(rank[a].total_cmp(&rank[b])).then(a.cmp(&b))
    };
    if count < genes.len() {
        genes.select_nth_unstable_by(count, order);
        genes.truncate(count);
    }
    genes.sort_unstable_by(order);
    genes
}
