//! One signature from the votes of many folds and methods (Frades et al. 2015).

use std::ops::Range;

use super::criterion::{Selections, best};
use super::folds::Folds;
use super::options::{Rule, SignatureOptions, Stop};
use super::panel::{Data, Found, Panel};
use super::tally::Tally;
use crate::rank::Cohort;
use crate::study::selection::most_frequent;
use crate::{Context, Matrix, Result, Sets};

/// Selects genes with every method in every fold, orders them by frequency, and keeps the best size.
pub(super) fn procedure(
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
        let has_fallen = matches!(&curve[..], [.., before, now] if now.share() < before.share());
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
    Ok(Found { model, rule: Rule::Ensemble, frequency, sets, sizes, curve })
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
