//! The distances between items after their features have been drawn anew.

use super::items::ItemView;
use super::matrix::{Distances, MAX_DISTANCE, Metric};
use crate::base::numeric::panels::{
    AbsoluteDifference, PANEL, Panels, Product, SquaredDifference, Tile,
};
use crate::base::numeric::simd::{max_by, vectorized};
use crate::base::numeric::standardize::{center, rescale};
use crate::base::runtime::threads::ranges;
use crate::{Context, ErrorKind, Matrix, Result};

/// Rows of panels between two looks for a cancellation.
const STRIP: usize = 8;
/// An item that keeps less than this share of its squares after centring is judged directly.
const LITTLE_LEFT: f64 = 1e-4;

/// The items, feature after feature.
pub(crate) struct Reweighter<'a> {
    items: ItemView<'a>,
    metric: Metric,
    /// For metrics that are sums over complete features, where a feature drawn twice just weighs
    /// twice. A last item of ones makes the Gram matrix hold the items' sums too.
    panels: Option<Panels>,
}

/// One thread's working memory.
pub(crate) struct Workspace {
    panels: Panels,
    tiles: Vec<Tile>,
    drawn: Vec<(usize, f64)>,
}

impl<'a> Reweighter<'a> {
    pub fn new(ctx: &Context, items: ItemView<'a>, metric: Metric) -> Result<Self> {
        let (count, features) = (items.count(), items.features());
        let mut values = ctx.zeros(count * features, "a working copy of x")?;
        items.0.copy_rows(0..count, 0..features, &mut values);
        if matches!(metric, Metric::Spearman | Metric::Jaccard)
            || values.iter().any(|value| value.is_nan())
        {
            return Ok(Self { items, metric, panels: None });
        }
        for item in values
            .chunks_exact_mut(features)
            .filter(|_| matches!(metric, Metric::Pearson | Metric::Cosine))
        {
            if metric == Metric::Pearson {
                center(item);
            }
            rescale(item, 1.0);
        }
        let panels = Panels::from_fn(ctx, count + 1, features, |item, feature| {
            values.get(item * features + feature).copied().unwrap_or(1.0)
        })?;
        Ok(Self { items, metric, panels: Some(panels) })
    }

    pub fn workspace(&self, ctx: &Context) -> Result<Workspace> {
        let count = if self.panels.is_some() { self.items.count() + 1 } else { 0 };
        let tiles = ctx.zeros(count.div_ceil(PANEL).pow(2), "a Gram matrix")?;
        Ok(Workspace {
            panels: Panels::new(ctx, count, self.items.features())?,
            tiles,
            drawn: Vec::new(),
        })
    }

    /// Writes the condensed distances when each feature is drawn `times` over. Returns `false` if
    /// some are undefined, as when an item has become constant.
    pub fn distances(
        &self,
        ctx: &Context,
        workspace: &mut Workspace,
        times: &[u32],
        out: &mut [f64],
    ) -> Result<bool> {
        if let Some(source) = &self.panels {
            let is_done = vectorized(
                #[inline(always)]
                || self.by_weights(ctx, source, workspace, times, out),
            )?;
            if is_done {
                return Ok(true);
            }
        }
        let count = self.items.count();
        let repeated = times
            .iter()
            .enumerate()
            .flat_map(|(feature, &times)| std::iter::repeat_n(feature, times as usize));
        let features: Vec<usize> = repeated.collect();
        let mut values = ctx.zeros(count * features.len(), "a resample of x")?;
        self.items.0.copy_rows(0..count, features.iter().copied(), &mut values);
        let items = ItemView(Matrix::row_major(&values, count, features.len())?);
        match Distances::new(ctx, items, self.metric)
            .and_then(|distances| distances.fill(ctx, 0..count, out))
        {
            Err(error) if error.kind() == ErrorKind::InvalidInput => Ok(false),
            outcome => outcome.map(|()| true),
        }
    }

    #[inline(always)]
    fn by_weights(
        &self,
        ctx: &Context,
        source: &Panels,
        Workspace { panels, tiles, drawn }: &mut Workspace,
        times: &[u32],
        out: &mut [f64],
    ) -> Result<bool> {
        let count = self.items.count();
        let mut distinct = 0;
        drawn.resize(times.len() + 1, (0, 0.0));
        for (feature, &times) in times.iter().enumerate() {
            drawn[distinct] = (
                feature,
                if self.metric == Metric::Manhattan {
                    f64::from(times)
                } else {
                    f64::from(times).sqrt()
                },
            );
            distinct += usize::from(times > 0);
        }
        panels.set_features(distinct);
        for (panel, lines) in panels.panels_mut().enumerate() {
            let all = source.panel(panel);
            for (line, &(feature, weight)) in lines.iter_mut().zip(&*drawn) {
                line.iter_mut().zip(all[feature]).for_each(|(to, value)| *to = weight * value);
            }
        }
        let across = (count + 1).div_ceil(PANEL);
        for (rows, tiles) in ranges(across, STRIP).zip(tiles.chunks_mut(STRIP * across)) {
            ctx.poll(0.0)?;
            match self.metric {
                Metric::Manhattan => {
                    panels.upper_sums::<AbsoluteDifference<false>>(rows, 0..across, tiles)
                }
                Metric::Euclidean => {
                    panels.upper_sums::<SquaredDifference<false>>(rows, 0..across, tiles)
                }
                _ => panels.upper_sums::<Product>(rows, 0..across, tiles),
            }
        }
        let sum = |a: usize, b: usize| tiles[a / PANEL * across + b / PANEL][a % PANEL][b % PANEL];
        let centering =
            if self.metric == Metric::Pearson { sum(count, count).sqrt().recip() } else { 0.0 };
        let mut scales = Vec::with_capacity(count);
        for item in (0..count).filter(|_| matches!(self.metric, Metric::Pearson | Metric::Cosine)) {
            let total = sum(item, count) * centering;
            let squares = sum(item, item) - total * total;
            if squares <= LITTLE_LEFT * sum(item, item) {
                return Ok(false);
            }
            scales.push((total, squares.sqrt().recip()));
        }
        let mut slots = out.iter_mut();
        for a in 0..count {
            for (b, distance) in (a + 1..count).zip(&mut slots) {
                *distance = match self.metric {
                    Metric::Manhattan => sum(a, b),
                    Metric::Euclidean => sum(a, b).sqrt(),
                    _ => {
                        1.0 - (sum(a, b) - scales[a].0 * scales[b].0) * (scales[a].1 * scales[b].1)
                    }
                };
            }
        }
        // The direct way knows what to do about distances that overflow.
        Ok(max_by(out, |distance| distance) <= MAX_DISTANCE)
    }
}
