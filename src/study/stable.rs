//! Stability selection on complementary pairs (Meinshausen and Bühlmann 2010; Shah and Samworth 2013).
//!
//! Let each half of the samples select q of p genes. A gene that is selected by a share π > ½ of the
//! halves is selected by both halves of at least 2π - 1 of the pairs. The halves of a pair are
//! independent, so a gene that does no better than chance is in both with probability (q/p)² at most.
//! By Markov's inequality, at most q² / ((2π - 1) p) such genes are expected to reach π.
//!
//! Shah and Samworth's sharper bounds assume a shape for the law of the frequencies. This one does not.

use super::provenance::Provenance;
use crate::base::counts::judged;
use crate::base::resample::random::{Purpose, derive_seed};
use crate::base::runtime::context::begin;
use crate::base::runtime::error::ensure;
use crate::rank::{Cohort, Outcome, RankOptions, order_genes, score_genes};
use crate::{Context, Dropped, Matrix, Result, Scheme, Values};

const MOST_PAIRS: usize = 1_000_000;

/// Settings of [`stable_genes`].
#[derive(Debug, Clone)]
pub struct StableOptions {
    /// The ranker and its settings.
    pub ranking: RankOptions,
    /// The most false genes to expect. Default: 1.
    pub false_genes: f64,
    /// The share of the halves that must select a gene: above 0.5, and at most 1. Default: 0.6.
    pub threshold: f64,
    /// How often the samples are split in two. Default: 50.
    pub pairs: usize,
    /// The seed of the splits. Default: 1.
    pub seed: u64,
}

impl Default for StableOptions {
    fn default() -> Self {
        Self { ranking: Default::default(), false_genes: 1.0, threshold: 0.6, pairs: 50, seed: 1 }
    }
}

/// The genes that most halves of the samples select.
#[derive(Debug, Clone, PartialEq)]
pub struct StableGenes {
    /// The genes whose frequency reaches the threshold, the most frequent first. There may be none.
    pub genes: Vec<usize>,
    /// For each gene, the share of the halves that selected it.
    pub frequency: Vec<f64>,
    /// The frequency that makes a gene stable.
    pub threshold: f64,
    /// How many genes a half selects: the most that the bound allows.
    pub top: usize,
    /// The bound on the expected number of false genes, which is at most the one asked for.
    pub false_genes: f64,
    /// The samples and outcomes that had no partner.
    pub dropped: Dropped,
    /// The outcome that the genes were chosen by.
    pub trained_on: Provenance,
    /// Whether the matrix was taken as counts, and so normalised and logged, or as it is.
    pub values: Values,
}

/// Finds the genes that a ranker puts at the top in most halves of the samples, with a bound on the
/// expected number of false ones.
///
/// The bound allows any correlation between genes. It assumes independent samples or strata, and that
/// the ranker favours no false gene over a random one. It takes one ranking's time for each half.
pub fn stable_genes(
    ctx: &Context,
    x: Matrix,
    y: Outcome,
    options: &StableOptions,
) -> Result<StableGenes> {
    begin!(ctx);
    let StableOptions { false_genes, threshold, pairs, seed, .. } = *options;
    ensure!(
        false_genes > 0.0 && false_genes.is_finite(),
        "false_genes: is {false_genes}, but must be positive and finite"
    );
    ensure!(
        threshold > 0.5 && threshold <= 1.0,
        "threshold: is {threshold}, but must be above 0.5 and at most 1"
    );
    ensure!((1..=MOST_PAIRS).contains(&pairs), "pairs: is {pairs}, but must be 1 to {MOST_PAIRS}");
    let (cohort, dropped) = Cohort::new(ctx, &x, y)?;
    let (x, genes) = (judged(ctx, x)?, x.rows());
    ensure!(cohort.len() >= 4, "y: has {} samples, too few to be split in halves", cohort.len());
    // Genes that cannot be scored do not compete, so they must not loosen the bound.
    let selecting = |select| RankOptions { select, ..options.ranking.clone() };
    let scored = order_genes(ctx, &score_genes(ctx, &x, &cohort, &selecting(1))?)?.1;
    ensure!(scored > 1, "x: fewer than two genes can be scored");
    let allowance = (2.0 * threshold - 1.0) * scored as f64;
    let top = (((false_genes * allowance).sqrt() + 1e-9) as usize).min(scored / 2);
    ensure!(
        top > 0,
        "false_genes: is {false_genes}, but among {scored} genes no bound below {:.2e} can be kept at \
         this threshold",
        1.0 / allowance
    );

    let ranking = selecting(top);
    let counts = ctx.for_each_with(
        x.len().saturating_mul(pairs),
        0..2 * pairs,
        |ctx| ctx.zeros::<usize>(genes, "the genes' frequencies"),
        |ctx, counts, half| {
            let seed = derive_seed(seed, Purpose::Splitting, half as u64 / 2);
            let samples = cohort.splits(ctx, Scheme::Folds, 2, 0.5, seed)?.training(half % 2);
            let scores =
                score_genes(ctx, &x, &cohort.subset(&samples), &ranking).map_err(|error| {
                    error.reworded(|cause| format!("{cause} (in one half of the samples)"))
                })?;
            let (order, scored) = order_genes(ctx, &scores)?;
            ensure!(
                scored > 0,
                "x: no gene can be scored in one half of the samples; they may be too few"
            );
            // A tie across the cut would always go to the same genes, and make them look stable.
            let cut = order[..scored].get(top).map_or(-1.0, |&gene| scores[gene].relevance);
            let selected = order[..top].iter().filter(|&&gene| scores[gene].relevance > cut);
            selected.for_each(|&gene| counts[gene] += 1);
            Ok(())
        },
    )?;
    let share = |gene| counts.iter().map(|own| own[gene] as f64).sum::<f64>() / (2 * pairs) as f64;
    let frequency = ctx.collect((0..genes).map(share), "the genes' frequencies")?;
    let mut stable =
        ctx.collect((0..genes).filter(|&gene| frequency[gene] >= threshold), "the genes")?;
    stable.sort_by(|&a, &b| frequency[b].total_cmp(&frequency[a]));
    Ok(StableGenes {
        genes: stable,
        frequency,
        threshold,
        top,
        false_genes: ((top * top) as f64 / allowance).min(false_genes),
        dropped,
        trained_on: Provenance::of(ctx, &x, &cohort)?,
        values: x.values(),
    })
}
