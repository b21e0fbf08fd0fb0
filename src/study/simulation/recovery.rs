//! How many of a model's relevant genes each ranker finds.

use super::synthetic::Synthetic;
use crate::base::resample::random::{Purpose, derive_seed};
use crate::base::runtime::context::begin;
use crate::base::runtime::error::ensure;
use crate::rank::{Cohort, RankOptions, Ranker, order_genes, score_genes};
use crate::simulate::ExpressionModel;
use crate::{Context, Result};

/// The given rankers, or else the five of the realism study.
pub(crate) fn rankers_or_five(given: &[Ranker]) -> Vec<Ranker> {
    use Ranker::{Golub, Sam, SvmRfe, Welch, Wilcoxon};
    if given.is_empty() { vec![Golub, Welch, Sam, Wilcoxon, SvmRfe] } else { given.to_vec() }
}

/// Settings of [`assess_rankers`].
#[derive(Debug, Clone)]
pub struct RecoveryOptions {
    /// The rankers. Default: none, which means Golub, Welch, SAM, Wilcoxon and SVM-RFE.
    pub methods: Vec<Ranker>,
    /// Their settings; its method is not used.
    pub ranking: RankOptions,
    /// The number of data sets. Default: 100.
    pub repeats: usize,
    /// The number of samples in each class. Default: none, which means the model's.
    pub samples: Vec<usize>,
    /// The chance that a sample gets the other class's label. Default: 0.
    pub label_noise: f64,
    /// The seed of the data sets. Default: 1.
    pub seed: u64,
}

impl Default for RecoveryOptions {
    fn default() -> Self {
        Self {
            methods: Default::default(),
            ranking: Default::default(),
            repeats: 100,
            samples: Default::default(),
            label_noise: 0.0,
            seed: 1,
        }
    }
}

/// How well rankers recover the relevant genes.
#[derive(Debug, Clone, PartialEq)]
pub struct Recovery {
    /// The rankers.
    pub methods: Vec<Ranker>,
    /// The share of the k relevant genes in a ranker's top k, for each data set; ranker after ranker.
    pub recovery: Vec<f64>,
    /// Each ranker's mean.
    pub mean: Vec<f64>,
    /// For each ranker in turn, in how many data sets it did better than each ranker.
    pub wins: Vec<usize>,
}

/// Draws data sets from a model, and scores every ranker on each by the relevant genes that it finds.
pub fn assess_rankers(
    ctx: &Context,
    model: &ExpressionModel,
    options: &RecoveryOptions,
) -> Result<Recovery> {
    begin!(ctx);
    let methods = rankers_or_five(&options.methods);
    let repeats = options.repeats;
    model.validate()?;
    ensure!(repeats > 0, "repeats: must be at least 1");
    let relevant = model.relevant.len();
    let count = methods.len();
    let mut recovery = ctx.reserve(repeats.saturating_mul(count), "the recoveries")?;
    let mut wins = ctx.reserve(count.saturating_mul(count), "the wins")?;
    let found = ctx.map(repeats.saturating_mul(1000 * model.genes), repeats, |ctx, repeat| {
        let seed = derive_seed(options.seed, Purpose::Repeat, repeat as u64);
        let drawn = Synthetic::draw(ctx, model, &options.samples, options.label_noise, seed)?;
        let x = drawn.x()?;
        let (cohort, _) = Cohort::new(ctx, &x, drawn.labels().into())?;
        let hits = |&method: &Ranker| {
            let ranking = RankOptions { method, ..options.ranking.keeping(relevant) };
            let (order, _) = order_genes(ctx, &score_genes(ctx, &x, &cohort, &ranking)?)?;
            Ok(order[..relevant]
                .iter()
                .filter(|gene| model.relevant.binary_search(gene).is_ok())
                .count())
        };
        methods.iter().map(hits).collect::<Result<Vec<usize>>>()
    })?;
    for method in 0..count {
        recovery.extend(found.iter().map(|hits| hits[method] as f64 / relevant as f64));
        wins.extend(
            (0..count).map(|other| found.iter().filter(|hits| hits[method] > hits[other]).count()),
        );
    }
    let mean =
        recovery.chunks(repeats).map(|own| own.iter().sum::<f64>() / repeats as f64).collect();
    Ok(Recovery { methods, recovery, mean, wins })
}
