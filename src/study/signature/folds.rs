//! Folds of the samples, and the rankings of their training sets.
//!
//! The inner folds of a training set are its own parts. So leaving out parts a and b gives one
//! training set that serves both, and k folds need k(k + 1)/2 rankings instead of k(k + 1).

use super::options::SignatureOptions;
use crate::base::error::ensure;
use crate::base::splits::Splits;
use crate::prepare::{FilterOptions, SmoothOptions, filter_genes, smooth_expression};
use crate::rank::{Design, RankOptions, order_genes, score_genes};
use crate::{Context, Matrix, Result, Scheme};

/// A design's samples, dealt into stratified parts.
pub(super) struct Folds<'a> {
    design: &'a Design<'a>,
    part: Vec<usize>,
    pub count: usize,
}

impl<'a> Folds<'a> {
    pub fn new(ctx: &Context, design: &'a Design<'a>, count: usize, seed: u64) -> Result<Self> {
        let samples = design.columns.len();
        ensure!(count <= samples, "folds: {count} cannot be made of {samples} training samples");
        let part = Splits::new(design.strata(ctx)?, Scheme::Folds, count, 0.5, seed)?.parts();
        Ok(Self { design, part, count })
    }

    fn select(&self, keep: impl Fn(usize) -> bool) -> Design<'a> {
        let samples: Vec<usize> = (0..self.part.len()).filter(|&at| keep(self.part[at])).collect();
        self.design.subset(&samples)
    }

    pub fn only(&self, part: usize) -> Design<'a> {
        self.select(|own| own == part)
    }

    /// All but two parts, or all but one if they are equal.
    pub fn without(&self, a: usize, b: usize) -> Design<'a> {
        self.select(|own| own != a && own != b)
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

/// Filters, smooths and ranks on these samples alone.
fn rank(
    ctx: &Context,
    x: &Matrix,
    design: &Design,
    options: &SignatureOptions,
    kept: usize,
) -> Result<Vec<Vec<usize>>> {
    if options.filter.is_none() && options.smooth == 1 {
        return orders(ctx, x, design, options, kept);
    }
    let (columns, samples, what) = (&design.columns, design.columns.len(), "a training set");
    let among = |given: &[usize]| -> Vec<usize> {
        given.iter().filter_map(|column| columns.binary_search(column).ok()).collect()
    };
    let mut rows = ctx.collect(0..x.rows(), what)?;
    let mut values = x.copy_finite(ctx, &rows, columns)?;
    if let Some(filter) = &options.filter {
        let reference = among(&filter.reference);
        ensure!(reference.is_empty() == filter.reference.is_empty(), "reference: has no sample");
        let all = Matrix::row_major(&values, rows.len(), samples)?;
        rows = filter_genes(ctx, all, &FilterOptions { reference, ..filter.clone() })?;
        ensure!(!rows.is_empty(), "filter: keeps no gene");
        values = x.copy_finite(ctx, &rows, columns)?;
    }
    let mut prepared = Matrix::row_major(&values, rows.len(), samples)?;
    let mut smoothed;
    if options.smooth > 1 {
        let smoothing = SmoothOptions { order: among(&options.order), width: options.smooth };
        smoothed = ctx.zeros(values.len(), what)?;
        smooth_expression(ctx, prepared, &mut smoothed, &smoothing)?;
        prepared = Matrix::column_major(&smoothed, rows.len(), samples)?;
    }
    let mut orders = orders(ctx, &prepared, &design.renumbered(), options, kept)?;
    orders.iter_mut().flatten().for_each(|gene| *gene = rows[*gene]);
    Ok(orders)
}

fn orders(
    ctx: &Context,
    x: &Matrix,
    design: &Design,
    options: &SignatureOptions,
    kept: usize,
) -> Result<Vec<Vec<usize>>> {
    let order = |&method| {
        let ranking = RankOptions { method, ..options.ranking.clone() };
        let (mut order, scored) = order_genes(ctx, &score_genes(ctx, x, design, &ranking)?.0)?;
        ensure!(scored > 0, "x: \"{method}\" can score no gene; the classes may be too small");
        order.truncate(scored.min(kept));
        order.shrink_to_fit();
        Ok(order)
    };
    options.rankers.iter().map(order).collect()
}
