//! The distances between items after their features have been drawn anew.

use std::ops::Mul;

use super::condensed::row_span;
use super::items::ItemView;
use super::matrix::{Distances, MAX_DISTANCE};
use super::metric::Metric;
use super::one_pass::{centring, distance};
use crate::base::numeric::panels::{
    AbsoluteDifference, DEPTH, PANEL, Panels, Product, SquaredDifference, Tile,
};
use crate::base::numeric::simd::{max_by, vectorized};
use crate::base::numeric::standardize::{center, rescale};
use crate::base::numeric::vectors::Float;
use crate::base::runtime::threads::ranges;
use crate::{Context, ErrorKind, Matrix, Result};

/// Rows of panels between two looks for a cancellation.
const STRIP: usize = 8;

/// The items, feature after feature, in the precision `T`.
pub(crate) struct Resampled<'a, T> {
    items: ItemView<'a>,
    metric: Metric,
    /// For metrics that are sums over complete features, where a feature drawn twice just weighs
    /// twice. A last item of ones makes the Gram matrix hold the items' sums too.
    panels: Option<Panels<T>>,
}

/// One thread's working memory.
pub(crate) struct Workspace<T> {
    panels: Panels<T>,
    tiles: Vec<Tile<T>>,
    drawn: Vec<(usize, T)>,
}

impl<'a, T: Float + Mul<Output = T>> Resampled<'a, T> {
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

    pub fn workspace(&self, ctx: &Context) -> Result<Workspace<T>> {
        let count = if self.panels.is_some() { self.items.count() + 1 } else { 0 };
        Ok(Workspace {
            panels: Panels::new(ctx, count, DEPTH)?,
            tiles: ctx.zeros(count.div_ceil(PANEL).pow(2), "a Gram matrix")?,
            drawn: ctx.zeros(self.items.features() + 1, "a resample")?,
        })
    }

    /// Writes the condensed distances when each feature is drawn `times` over. Returns `false` if
    /// some are undefined, as when an item has become constant.
    pub fn distances(
        &self,
        ctx: &Context,
        workspace: &mut Workspace<T>,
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
        let mut features =
            ctx.reserve(times.iter().map(|&times| times as usize).sum(), "a resample")?;
        features.extend(repeated);
        let mut values = ctx.zeros(count * features.len(), "a resample of x")?;
        self.items.0.copy_rows(0..count, &features, &mut values);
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
        source: &Panels<T>,
        Workspace { panels, tiles, drawn }: &mut Workspace<T>,
        times: &[u32],
        out: &mut [f64],
    ) -> Result<bool> {
        let count = self.items.count();
        let is_linear = self.metric == Metric::Manhattan;
        let mut distinct = 0;
        for (feature, &times) in times.iter().enumerate() {
            drawn[distinct] = (feature, T::nearest(f64::from(times)));
            distinct += usize::from(times > 0);
        }
        for (_, weight) in drawn[..distinct].iter_mut().filter(|_| !is_linear) {
            *weight = T::nearest((*weight).into().sqrt());
        }
        let across = (count + 1).div_ceil(PANEL);
        tiles.fill(Tile::default());
        for drawn in drawn[..distinct].chunks(DEPTH) {
            panels.set_features(drawn.len());
            for (panel, lines) in panels.panels_mut().enumerate() {
                let all = source.panel(panel);
                for (line, &(feature, weight)) in lines.iter_mut().zip(drawn) {
                    line.iter_mut().zip(all[feature]).for_each(|(to, value)| *to = weight * value);
                }
            }
            for (rows, tiles) in ranges(across, STRIP).zip(tiles.chunks_mut(STRIP * across)) {
                if across > STRIP {
                    ctx.poll(0.0)?;
                }
                match self.metric {
                    Metric::Manhattan => {
                        panels.add_upper_sums::<AbsoluteDifference<false>>(rows, 0..across, tiles)
                    }
                    Metric::Euclidean => {
                        panels.add_upper_sums::<SquaredDifference<false>>(rows, 0..across, tiles)
                    }
                    _ => panels.add_upper_sums::<Product>(rows, 0..across, tiles),
                }
            }
        }
        let line = |a: usize, panel: usize| &tiles[a / PANEL * across + panel][a % PANEL];
        let sum = |a: usize, b: usize| -> f64 { line(a, b / PANEL)[b % PANEL].into() };
        let root =
            if self.metric == Metric::Pearson { sum(count, count).sqrt().recip() } else { 0.0 };
        // An item that centring leaves with less than this share of its squares is judged directly.
        let least = if size_of::<T>() < size_of::<f64>() { 0.5 } else { 1e-4 };
        let correlated =
            (0..count).filter(|_| matches!(self.metric, Metric::Pearson | Metric::Cosine));
        let scales =
            correlated.map(|item| centring(sum(item, item), sum(item, count) * root, least));
        let Some(scales) = scales.collect::<Option<Vec<_>>>() else { return Ok(false) };
        for a in 0..count {
            let row = &mut out[row_span(count, a..a + 1)];
            row.iter_mut().zip(a + 1..).for_each(|(value, b)| *value = sum(a, b));
            match self.metric {
                Metric::Manhattan => {}
                Metric::Euclidean => row.iter_mut().for_each(|value| *value = value.sqrt()),
                _ => row
                    .iter_mut()
                    .zip(&scales[a + 1..])
                    .for_each(|(value, &other)| *value = distance(*value, scales[a], other)),
            }
        }
        // The direct way knows what to do about distances that overflow.
        Ok(max_by(out, |distance| distance) <= MAX_DISTANCE)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use strum::VariantArray;

    use super::*;
    use crate::cluster::distance::condensed::pair_count;
    use crate::testing::{check, numbers};

    fn weighted<T: Float + Mul<Output = T>>(
        x: Matrix,
        metric: Metric,
        times: &[u32],
    ) -> Option<Vec<f64>> {
        let ctx = &Context::new();
        let source = Resampled::<T>::new(ctx, ItemView(x), metric).unwrap();
        let mut out = vec![0.0; pair_count(x.rows())];
        let workspace = &mut source.workspace(ctx).unwrap();
        source.distances(ctx, workspace, times, &mut out).unwrap().then_some(out)
    }

    #[test]
    fn weights_give_the_distances_of_repeated_features() {
        let shape = (2..20_usize, prop_oneof![3..8_usize, 150..300_usize]);
        let cases = shape.prop_flat_map(|(items, features)| {
            (numbers(items * features), prop::collection::vec(0..4_u32, features))
        });
        check(40, cases, |(values, times)| {
            let (ctx, items) = (&Context::new(), values.len() / times.len());
            let x = Matrix::row_major(&values, items, times.len()).unwrap();
            let repeat =
                |(&value, &times): (&f64, &u32)| std::iter::repeat_n(value, times as usize);
            let drawn: Vec<f64> =
                values.iter().zip(times.iter().cycle()).flat_map(repeat).collect();
            for &metric in Metric::VARIANTS.iter().filter(|_| !drawn.is_empty()) {
                let view = ItemView(Matrix::row_major(&drawn, items, drawn.len() / items).unwrap());
                let mut plain = vec![0.0; pair_count(items)];
                let is_defined = Distances::new(ctx, view, metric)
                    .and_then(|own| own.fill(ctx, 0..items, &mut plain))
                    .is_ok();
                let single =
                    (metric == Metric::Pearson).then(|| (weighted::<f32>(x, metric, &times), 1e-5));
                for (found, tolerance) in
                    single.into_iter().chain([(weighted::<f64>(x, metric, &times), 1e-9)])
                {
                    assert_eq!(found.is_some(), is_defined, "{metric}");
                    for (found, plain) in found.iter().flatten().zip(&plain) {
                        assert!(
                            (found - plain).abs() <= tolerance * plain.max(1.0),
                            "{metric}: {found} is not {plain}"
                        );
                    }
                }
            }
        });
    }
}
