//! Choosing among nested gene sets.

use super::folds::{Folds, Rankings};
use super::options::{Criterion, SignatureOptions};
use super::panel::{Data, Panel};
use super::tally::Tally;
use crate::base::runtime::error::invalid;
use crate::cluster::{DistanceOptions, Metric, cluster_quality};
use crate::{Context, Result};

impl Criterion {
    pub(super) fn is_cross_validated(self) -> bool {
        !matches!(self, Self::Dunn | Self::Fom)
    }
}

/// The position of the first tally that no other beats by more than that one's margin.
pub(super) fn best(tallies: &[Tally]) -> usize {
    let leader = &tallies[first_best(tallies.iter().map(|tally| tally.share()))];
    tallies.iter().position(|tally| tally.share() >= leader.share() - leader.margin()).unwrap_or(0)
}

/// The position of the first of the largest merits. NaN is never the best.
fn first_best(merits: impl Iterator<Item = f64>) -> usize {
    let better = |best: (usize, f64), next: (usize, f64)| if next.1 > best.1 { next } else { best };
    merits.enumerate().fold((0, f64::NEG_INFINITY), better).0
}

/// The folds of a design, with what every method selects on each training set.
pub(super) struct Selections<'a> {
    pub folds: Folds<'a>,
    pub rankings: Rankings,
    /// For each fold and ranker, the size that each criterion picks.
    sizes: Vec<Vec<usize>>,
    rankers: usize,
}

impl<'a> Selections<'a> {
    pub fn new(
        ctx: &Context,
        data: &Data,
        folds: Folds<'a>,
        options: &SignatureOptions,
    ) -> Result<Self> {
        let rankings = Rankings::new(ctx, &data.x, &folds, options)?;
        let rankers = options.rankers.len();
        let tasks = folds.count * rankers;
        let sizes = ctx.map(tasks.saturating_mul(1_000_000), tasks, |ctx, task| {
            choose_sizes(ctx, data, &folds, &rankings, (task / rankers, task % rankers), options)
        })?;
        Ok(Self { folds, rankings, sizes, rankers })
    }

    /// The genes that a method selects without one part, best first.
    pub fn set(&self, fold: usize, ranker: usize, criterion: usize) -> &[usize] {
        let order = self.rankings.without(fold, fold, ranker);
        &order[..order.len().min(self.sizes[fold * self.rankers + ranker][criterion])]
    }
}

fn choose_sizes(
    ctx: &Context,
    data: &Data,
    folds: &Folds,
    rankings: &Rankings,
    (fold, ranker): (usize, usize),
    options: &SignatureOptions,
) -> Result<Vec<usize>> {
    let (x, sizes, criteria) = (&data.x, &options.sizes, &options.criteria);
    if sizes.len() == 1 {
        return Ok(vec![sizes[0]; criteria.len()]);
    }
    let panel = |inner: usize| {
        let order = rankings.without(fold, inner, ranker);
        Panel::new(
            ctx,
            data,
            &order[..order.len().min(options.largest())],
            &folds.without(fold, inner),
        )
    };
    let mut tallies = vec![vec![Tally::default(); sizes.len()]; criteria.len()];
    let has_inner = criteria.iter().any(|criterion| criterion.is_cross_validated());
    for inner in (0..folds.count).filter(|&inner| has_inner && inner != fold) {
        let panel = panel(inner)?;
        let held_out = folds.only(inner);
        for (criterion, tallies) in criteria.iter().zip(&mut tallies) {
            let method = criterion.classifier().unwrap_or_default();
            for (&size, tally) in
                sizes.iter().zip(tallies).filter(|_| criterion.is_cross_validated())
            {
                let found = panel.fit(ctx, size, method, x.rows())?.test(ctx, x, &held_out)?;
                tally.add(&found);
            }
        }
    }
    let mut qualities = Vec::new();
    if !criteria.iter().all(|criterion| criterion.is_cross_validated()) {
        let panel = panel(fold)?;
        if let Some(column) = panel.blank_column(x, &folds.without(fold, fold).columns, sizes[0]) {
            let sample = ctx.describe("sample", x.column_names(), column);
            let size = sizes[0];
            return Err(invalid!("x: {sample} has no value for any of the {size} best genes"));
        }
        for &size in sizes {
            let z = panel.matrix(size)?;
            // On two genes every correlation is 1 or -1.
            let metric = if z.rows() > 2 { Metric::Pearson } else { Metric::Euclidean };
            let distance = DistanceOptions { metric, ..Default::default() };
            qualities.push(cluster_quality(ctx, z, panel.labels(), &distance)?);
        }
    }
    let chosen = criteria.iter().zip(&tallies).map(|(criterion, tallies)| match criterion {
        Criterion::Dunn => first_best(qualities.iter().map(|quality| quality.dunn)),
        Criterion::Fom => first_best(qualities.iter().map(|quality| -quality.fom)),
        _ => best(tallies),
    });
    Ok(chosen.map(|position| sizes[position]).collect())
}
