//! One signature from many folds and methods, and its performance from an outer loop.

use std::ops::Range;

use super::criterion::{Selections, best};
use super::folds::Folds;
use super::model::{Data, Panel, SignatureModel, Tally};
use super::options::{SignatureOptions, Stop};
use crate::base::resample::random::{Purpose, derive_seed};
use crate::rank::{Cohort, Outcome};
use crate::stability::{Stability, StabilityOptions, stability};
use crate::study::Provenance;
use crate::study::selection::most_frequent;
use crate::{Context, Dropped, Matrix, Result, Sets, Values};

/// A gene signature.
#[derive(Debug, Clone, PartialEq)]
pub struct Signature {
    /// Its genes, by falling frequency, ties by mean rank.
    pub genes: Vec<usize>,
    /// The accuracy, or the concordance, of the whole procedure on samples that it has not seen.
    pub performance: f64,
    /// For each gene, the share of the sets that hold it.
    pub frequency: Vec<f64>,
    /// What each method selected in each fold: by fold, then ranker, then criterion.
    pub sets: Sets,
    /// Nogueira's stability of the sets.
    pub stability: Stability,
    /// The sizes that were tried.
    pub sizes: Vec<usize>,
    /// The performance at each. The size was chosen on it, so its best value is optimistic.
    pub curve: Vec<f64>,
    /// The rule that predicts from the genes.
    pub model: SignatureModel,
    /// The outcome that it was trained on.
    pub trained_on: Provenance,
    /// The samples and outcomes that had no partner.
    pub dropped: Dropped,
    /// Whether the matrix was taken as counts, and so normalised and logged, or as it is.
    pub values: Values,
}

/// Selects genes with every method in every fold, orders them by frequency, and keeps the best size.
///
/// The whole procedure, filtering and smoothing included, is repeated in an outer loop, which gives
/// its performance. With k folds, each ranker runs at most k(k + 1)²/2 times.
pub fn select_signature(
    ctx: &Context,
    x: Matrix,
    y: Outcome,
    options: &SignatureOptions,
) -> Result<Signature> {
    let (cohort, dropped) = Cohort::new(ctx, &x, y)?;
    let options = &options.resolved(ctx, &x, &cohort, false)?;
    let data = Data::new(ctx, x, &cohort)?;
    let outer =
        Folds::new(ctx, &cohort, options.folds, derive_seed(options.seed, Purpose::Repeat, 0))?;
    // The run on all samples comes first, so that its errors are the ones reported.
    let runs = ctx.map(usize::MAX, outer.count + 1, |ctx, run| {
        let Some(fold) = run.checked_sub(1) else {
            return Ok((Some(procedure(ctx, &data, &cohort, options)?), Tally::default()));
        };
        let model = procedure(ctx, &data, &outer.without(fold, fold), options)?.model;
        Ok((None, model.test(ctx, &x, &outer.only(fold))?))
    })?;
    let performance = runs.iter().map(|run| run.1).sum::<Tally>().share();
    let found = runs.into_iter().find_map(|run| run.0).expect("the first run is kept");
    Ok(Signature {
        genes: found.model.genes.clone(),
        performance,
        stability: stability(ctx, &found.sets, x.rows(), &StabilityOptions::default())?,
        frequency: found.frequency,
        sets: found.sets,
        sizes: found.sizes,
        curve: found.curve.iter().map(|tally| tally.share()).collect(),
        model: found.model,
        trained_on: Provenance::of(ctx, &x, &cohort)?,
        dropped,
        values: data.x.values(),
    })
}

struct Found {
    model: SignatureModel,
    frequency: Vec<f64>,
    sets: Sets,
    sizes: Vec<usize>,
    curve: Vec<Tally>,
}

/// Everything that learns from the samples.
fn procedure(
    ctx: &Context,
    data: &Data,
    cohort: &Cohort,
    options: &SignatureOptions,
) -> Result<Found> {
    let x = &data.x;
    let folds = Folds::new(ctx, cohort, options.folds, options.seed)?;
    let selections = Selections::new(ctx, data, folds, options)?;
    let folds = &selections.folds;
    // A size is judged on each part by the order of the fold that has not seen that part.
    let own_order =
        |fold: usize| Ok(aggregate(ctx, x, &selections, fold..fold + 1, options)?.order);
    let orders = (0..folds.count).map(own_order).collect::<Result<Vec<_>>>()?;
    let panel = |fold: usize| Panel::new(ctx, data, &orders[fold], &folds.without(fold, fold));
    let panels = (0..folds.count).map(panel).collect::<Result<Vec<_>>>()?;
    let mut sizes = match options.stop {
        Stop::Best => options.sizes.clone(),
        Stop::FirstFall => (1..=options.largest()).collect(),
    };
    let mut curve: Vec<Tally> = Vec::new();
    for &size in &sizes {
        ctx.poll(0.0)?;
        let tallies = panels.iter().enumerate().map(|(fold, panel)| {
            panel.fit(ctx, size, options.classifier, x.rows())?.test(ctx, x, &folds.only(fold))
        });
        curve.push(tallies.sum::<Result<Tally>>()?);
        let has_fallen = matches!(curve[..], [.., before, now] if now.share() < before.share());
        if has_fallen && options.stop == Stop::FirstFall {
            break;
        }
    }
    sizes.truncate(curve.len());
    let Aggregate { order, frequency, sets } =
        aggregate(ctx, x, &selections, 0..folds.count, options)?;
    let size = sizes[best(&curve)];
    let model =
        Panel::new(ctx, data, &order, cohort)?.fit(ctx, size, options.classifier, x.rows())?;
    Ok(Found { model, frequency, sets, sizes, curve })
}

struct Aggregate {
    /// As many genes as the largest size, or all that could be scored.
    order: Vec<usize>,
    frequency: Vec<f64>,
    sets: Sets,
}

fn aggregate(
    ctx: &Context,
    x: &Matrix,
    selections: &Selections,
    folds: Range<usize>,
    options: &SignatureOptions,
) -> Result<Aggregate> {
    let genes = x.rows();
    let rankers = options.rankers.len();
    let criteria = options.criteria.len();
    let rankings = || folds.clone().flat_map(|fold| (0..rankers).map(move |ranker| (fold, ranker)));
    let sets: Sets = rankings()
        .flat_map(|(fold, ranker)| (0..criteria).map(move |own| selections.set(fold, ranker, own)))
        .collect();
    // Minus the places above the last rank, which an unscored gene has.
    let mut lateness: Vec<f64> = ctx.zeros(genes, "the genes' ranks")?;
    for (fold, ranker) in rankings() {
        let order = selections.rankings.without(fold, fold, ranker);
        order
            .iter()
            .enumerate()
            .for_each(|(place, &gene)| lateness[gene] -= (genes - place) as f64);
    }
    let frequency = sets.frequency(ctx, genes)?;
    let scored = ctx.collect((0..genes).filter(|&gene| lateness[gene] < 0.0), "the signature")?;
    Ok(Aggregate {
        order: most_frequent(scored, &frequency, &lateness, options.largest()),
        frequency,
        sets,
    })
}
