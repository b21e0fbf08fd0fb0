//! The distances between items after their features have been drawn anew.

use super::condensed::row_span;
use super::drawn_gaps::{DrawnGaps, Lacking};
use super::items::ItemView;
use super::matrix::{Distances, find_unusable};
use super::metric::Metric;
use super::one_pass::{centring, distance};
use crate::base::numeric::panels::{
    AbsoluteDifference, PANEL, Panels, Product, SquaredDifference, Tile,
};
use crate::base::numeric::simd::{or_zero, widest};
use crate::base::numeric::standardize::{center, rescale};
use crate::base::numeric::vectors::Float;
use crate::base::runtime::threads::ranges;
use crate::{Context, ErrorKind, Matrix, Result};

/// Rows of panels between two looks for a cancellation.
const STRIP: usize = 8;
/// Features per pass. For few items, they then stay in the first-level cache beside their source.
const DEPTH: usize = 64;

/// The items, feature after feature, in the precision `T`.
pub(crate) struct Resampled<'a, T> {
    items: ItemView<'a>,
    metric: Metric,
    /// For metrics that are sums over the features, where a feature drawn twice just weighs
    /// twice. A last item of ones makes the Gram matrix hold the items' sums too.
    panels: Option<Panels<T>>,
    lacking: Option<Lacking>,
}

/// One thread's working memory.
pub(crate) struct Workspace<T> {
    panels: Panels<T>,
    tiles: Vec<Tile<T>>,
    drawn: Vec<(usize, T)>,
    gaps: DrawnGaps<T>,
}

impl<'a, T: Float> Resampled<'a, T> {
    pub fn new(ctx: &Context, items: ItemView<'a>, metric: Metric) -> Result<Self> {
        let (count, features) = (items.count(), items.features());
        if matches!(metric, Metric::Spearman | Metric::Jaccard) {
            return Ok(Self { items, metric, panels: None, lacking: None });
        }
        let mut values = ctx.zeros(count * features, "a working copy of x")?;
        items.0.copy_rows(0..count, 0..features, &mut values);
        let lacking = Lacking::new(ctx, &values, features)?;
        for item in values.chunks_exact_mut(features).filter(|_| is_correlation(metric)) {
            if metric == Metric::Pearson {
                center(item);
            }
            rescale(item, 1.0);
            item.iter_mut().for_each(|value| *value = or_zero(*value));
        }
        let panels = Panels::from_fn(ctx, count + 1, features, |item, feature| {
            values.get(item * features + feature).copied().unwrap_or(1.0)
        })?;
        Ok(Self { items, metric, panels: Some(panels), lacking })
    }

    pub fn workspace(&self, ctx: &Context) -> Result<Workspace<T>> {
        let count = if self.panels.is_some() { self.items.count() + 1 } else { 0 };
        Ok(Workspace {
            panels: Panels::new(ctx, count, DEPTH)?,
            tiles: ctx.zeros(count.div_ceil(PANEL).pow(2), "a Gram matrix")?,
            drawn: ctx.zeros(self.items.features() + 1, "a resample")?,
            gaps: DrawnGaps::new(
                ctx,
                if self.lacking.is_some() { self.items.count() } else { 0 },
                is_correlation(self.metric),
            )?,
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
            widest(
                #[inline(always)]
                || self.add_up(ctx, source, workspace, times),
            )?;
            let is_done = widest(
                #[inline(always)]
                || self.finish(workspace, out),
            );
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

    /// Fills the workspace with the weighted sums of every pair.
    #[inline(always)]
    fn add_up(
        &self,
        ctx: &Context,
        source: &Panels<T>,
        Workspace { panels, tiles, drawn, gaps }: &mut Workspace<T>,
        times: &[u32],
    ) -> Result<()> {
        let count = self.items.count();
        let is_linear = self.metric == Metric::Manhattan;
        let weight =
            |times: u32| T::nearest(if is_linear { times.into() } else { f64::from(times).sqrt() });
        let usual: [T; 8] = std::array::from_fn(|times| weight(times as u32));
        let mut distinct = 0;
        for (feature, &times) in times.iter().enumerate() {
            drawn[distinct] =
                (feature, usual.get(times as usize).copied().unwrap_or_else(|| weight(times)));
            distinct += usize::from(times > 0);
        }
        let across = (count + 1).div_ceil(PANEL);
        tiles.fill(Tile::default());
        if let Some(lacking) = &self.lacking {
            gaps.count(ctx, lacking, times)?;
        }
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
                let add = match (self.metric, self.lacking.is_some()) {
                    (Metric::Manhattan, false) => {
                        Panels::add_upper_sums::<AbsoluteDifference<false>>
                    }
                    (Metric::Manhattan, true) => Panels::add_upper_sums::<AbsoluteDifference<true>>,
                    (Metric::Euclidean, false) => {
                        Panels::add_upper_sums::<SquaredDifference<false>>
                    }
                    (Metric::Euclidean, true) => Panels::add_upper_sums::<SquaredDifference<true>>,
                    _ => Panels::add_upper_sums::<Product>,
                };
                add(panels, rows, 0..across, tiles);
            }
            if let Some(lacking) = self.lacking.as_ref().filter(|_| is_correlation(self.metric)) {
                gaps.add(lacking, drawn, panels);
            }
        }
        Ok(())
    }

    /// Turns the sums into distances. Returns `false` if they must be computed directly.
    #[inline(always)]
    fn finish(&self, Workspace { tiles, gaps, .. }: &Workspace<T>, out: &mut [f64]) -> bool {
        let count = self.items.count();
        let across = (count + 1).div_ceil(PANEL);
        let line = |a: usize, panel: usize| &tiles[a / PANEL * across + panel][a % PANEL];
        let sum = |a: usize, b: usize| -> f64 { line(a, b / PANEL)[b % PANEL].into() };
        let root =
            |draws: f64| if self.metric == Metric::Pearson { draws.sqrt().recip() } else { 0.0 };
        // An item is judged directly if centring leaves less than this share of its squares, or gaps
        // a quarter of that.
        let least = if size_of::<T>() < size_of::<f64>() { 0.5 } else { 1e-4 };
        let scale = |item: usize, [lost_sum, lost_squares]: [f64; 2], root: f64| {
            let (all, total) = (sum(item, item), (sum(item, count) - lost_sum) * root);
            let left = all - lost_squares;
            centring(left, total, least)
                .filter(|_| 4.0 * left > least * all)
                .unwrap_or((f64::NAN, f64::NAN))
        };
        let whole = root(sum(count, count));
        let scales: Vec<_> = (0..count).map(|item| scale(item, [0.0; 2], whole)).collect();
        let mut sums = vec![0.0; across * PANEL];
        for a in 0..count {
            for (panel, sums) in
                sums.as_chunks_mut::<PANEL>().0.iter_mut().enumerate().skip(a / PANEL)
            {
                sums.iter_mut().zip(line(a, panel)).for_each(|(to, &sum)| *to = sum.into());
            }
            let row = &mut out[row_span(count, a..a + 1)];
            let pairs = row.iter_mut().zip(&sums[a + 1..]);
            match (is_correlation(self.metric), self.lacking.is_some()) {
                (true, false) => pairs
                    .zip(&scales[a + 1..])
                    .for_each(|((value, &sum), &other)| *value = distance(sum, scales[a], other)),
                (true, true) => pairs.zip(a + 1..).for_each(|((value, &sum), b)| {
                    let root = root(gaps.shared(a, b));
                    *value = distance(
                        sum,
                        scale(a, gaps.lost(a, b), root),
                        scale(b, gaps.lost(b, a), root),
                    );
                }),
                (false, false) => pairs.for_each(|(value, &sum)| *value = sum),
                (false, true) => {
                    pairs.zip(a + 1..).for_each(|((value, sum), b)| *value = sum / gaps.share(a, b))
                }
            }
            if self.metric == Metric::Euclidean {
                row.iter_mut().for_each(|value| *value = value.sqrt());
            }
        }
        find_unusable(out).is_none()
    }
}

fn is_correlation(metric: Metric) -> bool {
    matches!(metric, Metric::Pearson | Metric::Cosine)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use strum::VariantArray;

    use super::*;
    use crate::cluster::distance::condensed::pair_count;
    use crate::testing::{check, numbers};

    fn weighted<T: Float>(x: Matrix, metric: Metric, times: &[u32]) -> Option<Vec<f64>> {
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
            let gaps = prop_oneof![2 => Just(0.0), 1 => Just(0.4)].prop_flat_map(move |share| {
                prop::collection::vec(prop::bool::weighted(share), items * features)
            });
            (
                numbers(items * features),
                gaps,
                prop::collection::vec(prop_oneof![9 => 0..4_u32, 1 => 6..10_u32], features),
            )
        });
        check(100, cases, |(mut values, gaps, times)| {
            values
                .iter_mut()
                .zip(gaps)
                .filter(|own| own.1)
                .for_each(|(value, _)| *value = f64::NAN);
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
