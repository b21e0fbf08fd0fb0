//! A table of selection methods: how well they predict, and how stable their genes are.

use super::criterion::Selections;
use super::folds::Folds;
use super::options::{Criterion, SignatureOptions};
use super::panel::{Data, Panel};
use super::repeats::join_repeats;
use super::tally::Tally;
use crate::base::runtime::context::begin;
use crate::rank::{Cohort, Outcome, Ranker};
use crate::stability::{Measure, StabilityOptions, stability};
use crate::{Context, Dropped, Matrix, Result, Sets, Values};

/// A row for each ranker and criterion, on raw data and then, if asked, on smoothed data.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct SelectorTable {
    /// The ranker.
    pub ranker: Vec<Ranker>,
    /// The criterion.
    pub criterion: Vec<Criterion>,
    /// 1 if the training samples were smoothed, else 0.
    pub smoothed: Vec<i32>,
    /// The balanced accuracy, or the concordance, on the held-out parts.
    pub performance: Vec<f64>,
    /// The mean share of all genes in which two folds' sets differ.
    pub anhd: Vec<f64>,
    /// Nogueira's stability of the folds' sets.
    pub nogueira: Vec<f64>,
    /// Their mean size.
    pub size: Vec<f64>,
    /// Each fold's genes, best first; row after row.
    pub sets: Sets,
    /// The samples and outcomes that had no partner.
    pub dropped: Dropped,
    /// Whether the matrix was taken as counts, and so normalised and logged, or as it is.
    pub values: Values,
    /// The groups of columns that are plainly repeats of one patient, and that the folds kept together.
    pub repeats: Sets,
}

/// Cross-validates every pair of a ranker and a criterion on the same folds.
///
/// Each training set is ranked once per ranker. A criterion that is a classifier also predicts.
pub fn compare_selectors(
    ctx: &Context,
    x: Matrix,
    y: Outcome,
    options: &SignatureOptions,
) -> Result<SelectorTable> {
    begin!(ctx);
    let (mut cohort, dropped) = Cohort::new(ctx, &x, y)?;
    let given = options.resolved(ctx, &x, &cohort, true)?;
    let data = Data::new(ctx, x, &cohort)?;
    let repeats = join_repeats(ctx, &data.x, &mut cohort, given.folds)?;
    let mut table =
        SelectorTable { dropped, repeats, values: data.x.values(), ..Default::default() };
    for smooth in std::iter::once(1).chain((given.smooth > 1).then_some(given.smooth)) {
        let options = SignatureOptions { smooth, ..given.clone() };
        let folds = Folds::new(ctx, &cohort, options.folds, options.seed)?;
        let selections = Selections::new(ctx, &data, folds, &options)?;
        for (ranker, &method) in options.rankers.iter().enumerate() {
            for (number, &criterion) in options.criteria.iter().enumerate() {
                let classifier = criterion.classifier().unwrap_or(options.classifier);
                let folds = &selections.folds;
                let set = |fold| selections.set(fold, ranker, number);
                let tallies = ctx.map(folds.count * 200_000, folds.count, |ctx, fold| {
                    let panel = Panel::new(ctx, &data, set(fold), &folds.without(fold, fold))?;
                    panel.fit(ctx, usize::MAX, classifier, x.rows())?.test(
                        ctx,
                        &x,
                        &folds.only(fold),
                    )
                })?;
                let sets: Sets = (0..folds.count).map(set).collect();
                let measure = |measure| {
                    stability(
                        ctx,
                        &sets,
                        x.rows(),
                        &StabilityOptions { measure, ..Default::default() },
                    )
                };
                table.ranker.push(method);
                table.criterion.push(criterion);
                table.smoothed.push(i32::from(smooth > 1));
                table.performance.push(tallies.into_iter().sum::<Tally>().share());
                table.anhd.push(measure(Measure::Anhd)?.estimate);
                table.nogueira.push(measure(Measure::Nogueira)?.estimate);
                table.size.push(sets.members.len() as f64 / folds.count as f64);
                table.sets.members.extend(sets.members);
                table.sets.sizes.extend(sets.sizes);
            }
        }
    }
    Ok(table)
}
