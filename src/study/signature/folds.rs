//! Folds of the samples, and the rankings of their training sets.
//!
//! The inner folds of a training set are its own parts. So leaving out parts a and b gives one
//! training set that serves both, and k folds need k(k + 1)/2 rankings instead of k(k + 1).

use super::options::SignatureOptions;
use crate::base::counts::Expression;
use crate::base::runtime::error::ensure;
use crate::prepare::{FilterOptions, SmoothOptions, filter_genes, smooth_expression};
use crate::rank::{Cohort, RankOptions, expression_of, order_genes, score_expression};
use crate::{Context, Matrix, Result, Scheme, Values};

/// A cohort's samples, dealt into stratified parts.
pub(super) struct Folds<'a> {
    cohort: &'a Cohort<'a>,
    part: Vec<usize>,
    pub count: usize,
}

impl<'a> Folds<'a> {
    pub fn new(ctx: &Context, cohort: &'a Cohort<'a>, count: usize, seed: u64) -> Result<Self> {
        let samples = cohort.columns.len();
        ensure!(count <= samples, "folds: {count} cannot be made of {samples} training samples");
        let part = cohort.splits(ctx, Scheme::Folds, count, 0.5, seed)?.parts();
        Ok(Self { cohort, part, count })
    }

    fn positions(&self, keep: impl Fn(usize) -> bool) -> Vec<usize> {
        (0..self.part.len()).filter(|&at| keep(self.part[at])).collect()
    }

    /// One part's positions in the cohort.
    pub fn members(&self, part: usize) -> Vec<usize> {
        self.positions(|own| own == part)
    }

    pub fn only(&self, part: usize) -> Cohort<'a> {
        self.cohort.subset(&self.members(part))
    }

    /// All but two parts, or all but one if they are equal.
    pub fn without(&self, a: usize, b: usize) -> Cohort<'a> {
        self.cohort.subset(&self.positions(|own| own != a && own != b))
    }
}

/// For each training set and ranker, the genes that could be scored, best first.
pub(super) struct Rankings {
    orders: Vec<Vec<Vec<usize>>>,
}

impl Rankings {
    /// Inner rankings are made only if a criterion needs them, and are cut to the largest size.
    pub fn new(
        ctx: &Context,
        x: &Matrix,
        folds: &Folds,
        options: &SignatureOptions,
    ) -> Result<Self> {
        let has_inner = options.criteria.iter().any(|criterion| criterion.is_cross_validated());
        let pairs = (0..folds.count).flat_map(|a| (0..=a).map(move |b| (a, b)));
        ctx.admit::<[usize; 4]>(folds.count.saturating_mul(folds.count), "the pairs of folds")?;
        let pairs: Vec<(usize, usize)> = pairs.collect();
        let orders = ctx.map(pairs.len().saturating_mul(x.len()), pairs.len(), |ctx, pair| {
            let (a, b) = pairs[pair];
            if a != b && !has_inner {
                return Ok(Vec::new());
            }
            let kept = if a == b { x.rows() } else { options.largest() };
            rank(ctx, x, &folds.without(a, b), options, kept).map_err(|error| {
                error.reworded(|cause| format!("{cause} (in a fold's training samples)"))
            })
        })?;
        Ok(Self { orders })
    }

    /// A ranker's order without parts a and b.
    pub fn without(&self, a: usize, b: usize, ranker: usize) -> &[usize] {
        let (low, high) = (a.min(b), a.max(b));
        &self.orders[high * (high + 1) / 2 + low][ranker]
    }
}

/// The positions, in the cohort, of those of these columns that it has.
fn among(cohort: &Cohort, columns: &[usize]) -> Vec<usize> {
    columns.iter().filter_map(|column| cohort.columns.binary_search(column).ok()).collect()
}

fn copy(ctx: &Context, expression: &Expression, cohort: &Cohort) -> Result<Vec<f64>> {
    let x = expression.expressed();
    x.copy_finite(ctx, &ctx.collect(0..x.rows(), "a training set")?, &cohort.columns)
}

fn view(values: &[f64], samples: usize) -> Result<Matrix<'_>> {
    Matrix::row_major(values, values.len() / samples, samples).map(|x| x.with_values(Values::AsIs))
}

/// Normalises and filters on these samples alone.
pub(super) fn filtered<'a>(
    ctx: &Context,
    x: &Matrix<'a>,
    cohort: &Cohort,
    options: &SignatureOptions,
) -> Result<Expression<'a>> {
    let mut expression = expression_of(ctx, x, cohort)?;
    if let Some(filter) = &options.filter {
        let reference = among(cohort, &filter.reference);
        ensure!(reference.is_empty() == filter.reference.is_empty(), "reference: has no sample");
        let rows = filter_genes(
            ctx,
            view(&copy(ctx, &expression, cohort)?, cohort.len())?,
            &FilterOptions { reference, ..filter.clone() },
        )?;
        ensure!(!rows.is_empty(), "filter: keeps no gene");
        expression.keep(rows);
    }
    Ok(expression)
}

/// Normalises, filters, smooths and ranks on these samples alone.
fn rank(
    ctx: &Context,
    x: &Matrix,
    cohort: &Cohort,
    options: &SignatureOptions,
    kept: usize,
) -> Result<Vec<Vec<usize>>> {
    let expression = filtered(ctx, x, cohort, options)?;
    let samples = cohort.len();
    if options.smooth == 1 {
        return orders(ctx, &expression, cohort, options, kept);
    }
    let unsmoothed = copy(ctx, &expression, cohort)?;
    let mut smoothed = ctx.zeros(unsmoothed.len(), "a training set")?;
    let smoothing = SmoothOptions { order: among(cohort, &options.order), width: options.smooth };
    smooth_expression(ctx, view(&unsmoothed, samples)?, &mut smoothed, &smoothing)?;
    let smoothed = Matrix::column_major(&smoothed, smoothed.len() / samples, samples)?;
    let mut orders =
        orders(ctx, &Expression::as_is(smoothed), &cohort.renumbered(), options, kept)?;
    orders.iter_mut().flatten().for_each(|gene| *gene = expression.row(*gene));
    Ok(orders)
}

fn orders(
    ctx: &Context,
    expression: &Expression,
    cohort: &Cohort,
    options: &SignatureOptions,
    kept: usize,
) -> Result<Vec<Vec<usize>>> {
    let order = |&method| {
        let ranking = RankOptions { method, ..options.ranking.clone() };
        let (mut order, scored) =
            order_genes(ctx, &score_expression(ctx, expression, cohort, &ranking)?)?;
        ensure!(scored > 0, "x: \"{method}\" can score no gene; the classes may be too small");
        order.truncate(scored.min(kept));
        order.shrink_to_fit();
        Ok(order)
    };
    options.rankers.iter().map(order).collect()
}
