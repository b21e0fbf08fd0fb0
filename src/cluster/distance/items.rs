//! Reading the items to be compared out of a matrix.

use super::metric::Items;
use crate::base::counts::Expression;
use crate::base::data::bits::{BitRows, common, mark};
use crate::base::numeric::panels::{PANEL, Panels, pack};
use crate::base::numeric::simd::{or_zero, sum_by, vectorized};
use crate::base::numeric::standardize::{count_present, find_infinite};
use crate::base::runtime::error::{ensure, invalid};
use crate::{Context, Error, Matrix, Result, Values};

/// A matrix turned so that its rows are the items, and its columns their features.
#[derive(Clone, Copy)]
pub(crate) struct ItemView<'a>(pub Matrix<'a>);

/// The matrix as clustering reads it. Where only the presence of a value counts, it stays as it is.
pub(crate) fn read_items<'a>(
    ctx: &Context,
    x: Matrix<'a>,
    by_presence: bool,
) -> Result<Expression<'a>> {
    ensure_no_distances(&x)?;
    Expression::new(ctx, if by_presence { x.with_values(Values::AsIs) } else { x })
}

pub(crate) fn ensure_no_distances(x: &Matrix) -> Result<()> {
    ensure!(
        x.values() != Values::Auto || !holds_distances(x),
        "x: is symmetric with a zero diagonal, so it seems to hold distances, not expression; give \
         them to cluster_distances or, in R, to cluster_tree as as.dist(x); else set values to \"as_is\""
    );
    Ok(())
}

/// An adjacency matrix is symmetric too, but has only zeros and ones.
fn holds_distances(x: &Matrix) -> bool {
    let count = x.rows();
    let mut is_binary = true;
    let mut is_distance = |a: usize, b: usize| {
        let (there, back) = (x.get(a, b), x.get(b, a));
        is_binary &= there == 0.0 || there == 1.0;
        if a == b { there.abs() < 1e-12 } else { (there - back).abs() <= 1e-9 * there }
    };
    count == x.columns()
        && count > 2
        && (0..count).all(|a| (0..=a).rev().take(16).all(|b| is_distance(a, b)))
        && !is_binary
}

impl<'a> ItemView<'a> {
    /// Samples are compared on the genes that have enough reads; genes are all compared.
    pub fn new(expression: &'a Expression, items: Items) -> Result<Self> {
        let view = match items {
            Items::Rows => Self(expression.all()),
            Items::Columns => Self(expression.expressed().transpose()),
        };
        ensure!(view.count() >= 2, "x: has 1 item among its {items}, but at least 2 are needed");
        Ok(view)
    }

    pub fn count(&self) -> usize {
        self.0.rows()
    }

    pub fn features(&self) -> usize {
        self.0.columns()
    }

    pub fn bad_item(&self, ctx: &Context, item: usize, cause: &str) -> Error {
        invalid!("x: {} {cause}", ctx.describe("item", self.0.row_names(), item))
    }

    pub fn bad_pair(&self, ctx: &Context, a: usize, b: usize, cause: &str) -> Error {
        let [a, b] = [a, b].map(|item| ctx.describe("item", self.0.row_names(), item));
        invalid!("x: {a} and {b} {cause}")
    }

    /// Gives `store` the values of [`PANEL`] items at a time, row after row, with the number of the
    /// first and the next of `outputs`. Returns where values are missing, if any are.
    pub fn read<T>(
        &self,
        ctx: &Context,
        outputs: impl ExactSizeIterator<Item = T> + Send,
        store: impl Fn(&Context, usize, &mut [f64], T) -> Result<()> + Sync,
    ) -> Result<Option<Gaps>> {
        let (items, features) = (self.count(), self.features());
        let mut bits = BitRows::new(ctx, items, features, "the missing values")?;
        let mut counts: Vec<usize> = ctx.zeros(items, "the missing values")?;
        let batches =
            outputs.zip(bits.batches_mut(PANEL).zip(counts.chunks_mut(PANEL))).enumerate();
        ctx.for_each_with(
            3 * self.0.len(),
            batches,
            |ctx| ctx.zeros(PANEL.min(items) * features, "a working copy of x"),
            |ctx, rows, (batch, (output, (bits, counts)))| {
                let first = batch * PANEL;
                let rows = &mut rows[..counts.len() * features];
                vectorized(
                    #[inline(always)]
                    || {
                        self.0.copy_rows(first..first + counts.len(), 0..features, rows);
                        for ((offset, values), bits) in
                            rows.chunks_exact(features).enumerate().zip(bits)
                        {
                            if sum_by(values, |value| value).is_finite() {
                                continue;
                            }
                            self.0.ensure_finite(
                                ctx,
                                first + offset,
                                find_infinite(values).into_iter(),
                            )?;
                            counts[offset] = features - count_present(values);
                            if counts[offset] == features {
                                return Err(self.bad_item(
                                    ctx,
                                    first + offset,
                                    "has only missing values",
                                ));
                            } else if counts[offset] > 0 {
                                mark(bits, values, f64::is_nan);
                            }
                        }
                        Ok(())
                    },
                )?;
                store(ctx, first, rows, output)
            },
        )?;
        Ok(counts.iter().any(|&count| count > 0).then_some(Gaps { bits, counts, features }))
    }

    /// Packs the items after `prepare(context, item, values)` has seen each.
    pub fn pack(
        &self,
        ctx: &Context,
        prepare: impl Fn(&Context, usize, &mut [f64]) -> Result<()> + Sync,
    ) -> Result<(Panels, Option<Gaps>)> {
        let mut panels = Panels::new(ctx, self.count(), self.features())?;
        let gaps = self.read(ctx, panels.panels_mut(), |ctx, first, rows, panel| {
            for (offset, values) in rows.chunks_exact_mut(self.features()).enumerate() {
                prepare(ctx, first + offset, values)?;
            }
            pack(rows, panel);
            Ok(())
        })?;
        Ok((panels, gaps))
    }
}

/// Each feature's mean over items that are given one after the other; NaN if it has no value.
pub(crate) fn feature_means(ctx: &Context, values: &[f64], features: usize) -> Result<Vec<f64>> {
    let items = values.chunks_exact(features);
    let count = items.len();
    // A power of two keeps the sums from overflowing, and rounds nothing.
    let share = (count.next_power_of_two() as f64).recip();
    let mut sums: Vec<f64> = ctx.zeros(features, "the features' means")?;
    let mut weights: Vec<f64> = ctx.zeros(features, "the features' means")?;
    vectorized(
        #[inline(always)]
        || {
            for (at, item) in items.enumerate() {
                ctx.poll_sometimes(at, count)?;
                for ((sum, weight), &value) in sums.iter_mut().zip(&mut weights).zip(item) {
                    *sum += share * or_zero(value);
                    *weight += share * f64::from(!value.is_nan());
                }
            }
            Ok(())
        },
    )?;
    sums.iter_mut().zip(weights).for_each(|(sum, weight)| *sum /= weight);
    Ok(sums)
}

/// Where each item's values are missing.
pub(crate) struct Gaps {
    pub bits: BitRows,
    pub counts: Vec<usize>,
    features: usize,
}

impl Gaps {
    /// How many features both items have.
    #[inline(always)]
    pub fn shared(&self, a: usize, b: usize) -> usize {
        self.features + common(self.bits.row(a), self.bits.row(b)) - self.counts[a] - self.counts[b]
    }
}
