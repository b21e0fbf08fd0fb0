//! One minus the Pearson, Spearman or cosine correlation, from the Gram matrix of unit vectors.

use super::condensed::upper_pairs;
use super::items::{Gaps, ItemView};
use super::metric::Metric;
use super::one_pass::NEAR_ZERO;
use super::pairwise_ranks::PairwiseRanks;
use crate::base::data::bits::ones;
use crate::base::numeric::panels::{PANEL, Panels, SquaredDifference, Tile};
use crate::base::numeric::ranks::Ranks;
use crate::base::numeric::simd::{or_zero, vectorized};
use crate::base::numeric::standardize::{center, rescale};
use crate::{Context, Result};

/// Below this share of an item's variance, what remains after subtracting the gaps is unreliable.
const LITTLE_LEFT: f64 = 1e-2;

pub(crate) struct Correlation<'a> {
    items: ItemView<'a>,
    metric: Metric,
    /// Unit vectors, with zeros for missing values.
    pub panels: Panels,
    gaps: Option<Gaps>,
    /// For Spearman with gaps: ranks among shared features are not a part of the ranks among all.
    ranks: Option<PairwiseRanks>,
}

impl<'a> Correlation<'a> {
    pub fn new(ctx: &Context, items: ItemView<'a>, metric: Metric) -> Result<Self> {
        let (mut panels, gaps) = items.pack(ctx, |ctx, item, values| {
            if to_unit_vector(metric, values) {
                return Ok(());
            }
            let cause = if metric == Metric::Cosine { "all zero" } else { "constant" };
            Err(items.bad_item(
                ctx,
                item,
                &format!("is {cause}, so it has no correlation with others"),
            ))
        })?;
        if gaps.is_some() {
            ctx.for_each(items.0.len(), panels.panels_mut(), |_, panel| {
                panel.as_flattened_mut().iter_mut().for_each(|value| *value = or_zero(*value));
                Ok(())
            })?;
        }
        let ranks = (gaps.is_some() && metric == Metric::Spearman)
            .then(|| PairwiseRanks::new(ctx, &items))
            .transpose()?;
        Ok(Self { items, metric, panels, gaps, ranks })
    }

    /// Turns the products between two panels into distances.
    #[inline(always)]
    pub fn finish(&self, ctx: &Context, row: usize, column: usize, tile: &mut Tile) -> Result<()> {
        if let Some(gaps) = &self.gaps {
            return self.finish_with_gaps(ctx, gaps, row, column, tile);
        }
        let mut any_near_zero = false;
        for value in tile.as_flattened_mut() {
            let distance = 1.0 - *value;
            *value = if distance > 2.0 { 2.0 } else { distance };
            any_near_zero |= distance < NEAR_ZERO;
        }
        let pairs = || upper_pairs(self.items.count(), row, column);
        if any_near_zero && pairs().any(|(i, j)| tile[i][j] < NEAR_ZERO) {
            let mut direct = [Tile::default()];
            self.panels.upper_sums::<SquaredDifference<false>>(
                row..row + 1,
                column..column + 1,
                &mut direct,
            );
            for (i, j) in pairs() {
                if tile[i][j] < NEAR_ZERO {
                    tile[i][j] = direct[0][i][j] / 2.0;
                }
            }
        }
        Ok(())
    }

    /// Correlates each pair on the features that both have, by taking out of each item's sums what
    /// falls in the other's gaps. That costs in proportion to the gaps.
    #[inline(always)]
    fn finish_with_gaps(
        &self,
        ctx: &Context,
        gaps: &Gaps,
        row: usize,
        column: usize,
        tile: &mut Tile,
    ) -> Result<()> {
        let (left_sums, left_squares) = self.in_gaps(gaps, row, column);
        let (right_sums, right_squares) = self.in_gaps(gaps, column, row);
        let mut tables = Default::default();
        for (i, j) in upper_pairs(self.items.count(), row, column) {
            let (a, b) = (row * PANEL + i, column * PANEL + j);
            if let Some(ranks) =
                self.ranks.as_ref().filter(|_| gaps.bits.row(a) != gaps.bits.row(b))
            {
                ctx.poll(0.0)?;
                let correlation = ranks.correlation(gaps, a, b, &mut tables);
                tile[i][j] = if correlation.is_nan() {
                    self.direct(ctx, a, b)?
                } else {
                    (1.0 - correlation).clamp(0.0, 2.0)
                };
                continue;
            }
            let centering =
                if self.metric == Metric::Cosine { 0.0 } else { 1.0 / gaps.shared(a, b) as f64 };
            let (sum_a, sum_b) = (left_sums[j][i], right_sums[i][j]);
            let spread_a = 1.0 - left_squares[j][i] - sum_a * sum_a * centering;
            let spread_b = 1.0 - right_squares[i][j] - sum_b * sum_b * centering;
            let distance =
                1.0 - (tile[i][j] - sum_a * sum_b * centering) / (spread_a * spread_b).sqrt();
            let reliable = spread_a > LITTLE_LEFT && spread_b > LITTLE_LEFT && distance > NEAR_ZERO;
            tile[i][j] = if reliable { distance.min(2.0) } else { self.direct(ctx, a, b)? };
        }
        Ok(())
    }

    /// For each item of `other`: the sums and squares of `panel`'s items over that item's gaps.
    #[inline(always)]
    fn in_gaps(&self, gaps: &Gaps, panel: usize, other: usize) -> (Tile, Tile) {
        let lines = self.panels.panel(panel);
        let (mut all_sums, mut all_squares) = (Tile::default(), Tile::default());
        for (place, item) in (other * PANEL..self.items.count()).take(PANEL).enumerate() {
            let (mut sums, mut squares) = ([0.0; PANEL], [0.0; PANEL]);
            for (lines, &word) in lines.chunks(64).zip(gaps.bits.row(item)) {
                for feature in ones(word) {
                    for (lane, &value) in lines[feature].iter().enumerate() {
                        sums[lane] += value;
                        squares[lane] += value * value;
                    }
                }
            }
            (all_sums[place], all_squares[place]) = (sums, squares);
        }
        (all_sums, all_squares)
    }

    /// One distance from the values that both items have.
    fn direct(&self, ctx: &Context, a: usize, b: usize) -> Result<f64> {
        ctx.poll(0.0)?;
        let pairs =
            (0..self.items.features()).map(|k| (self.items.0.get(a, k), self.items.0.get(b, k)));
        let (mut first, mut second): (Vec<f64>, Vec<f64>) =
            pairs.filter(|(a, b)| !a.is_nan() && !b.is_nan()).unzip();
        if !(to_unit_vector(self.metric, &mut first) && to_unit_vector(self.metric, &mut second)) {
            let cause = format!(
                "have no correlation: one does not vary on the {} values both have",
                first.len()
            );
            return Err(self.items.bad_pair(ctx, a, b, &cause));
        }
        let squares: f64 = first.iter().zip(&second).map(|(a, b)| (a - b).powi(2)).sum();
        Ok((squares / 2.0).min(2.0))
    }
}

/// Makes the products of items their correlations. Returns `false` for an item that has none.
fn to_unit_vector(metric: Metric, values: &mut [f64]) -> bool {
    if metric == Metric::Spearman {
        Ranks::default().midranks(values);
    }
    vectorized(
        #[inline(always)]
        || {
            if metric != Metric::Cosine {
                center(values);
            }
            rescale(values, 1.0)
        },
    )
}
