//! Correlations of few items with many features, in one pass and without a working copy.
//!
//! The values are only shifted by a guess at their mean. With s an item's sum over the n features and
//! G the products, the covariance of a and b is G(a, b) - s(a)s(b)/n, which is as exact as centring
//! first for as long as the guess is within a few deviations.

use super::items::ItemView;
use super::metric::Metric;
use crate::base::numeric::lanes::Lanes;
use crate::base::numeric::panels::{DEPTH, PANEL, Panels, Product, Tile};
use crate::base::numeric::simd::vectorized;
use crate::base::runtime::threads::ranges;
use crate::{Context, Result};

/// Below this, one minus a product has lost too many digits and is computed as a difference.
pub(crate) const NEAR_ZERO: f64 = 1e-5;
/// The features are shared out in at most this many parts, each with products of its own.
const PARTS: usize = 8;
/// The values from which a mean is guessed.
const GLANCE: usize = 16;

/// The place of a tile among those on and above the diagonal.
pub(crate) fn tile_at(across: usize, row: usize, column: usize) -> usize {
    row * across - row * (row + 1) / 2 + column
}

/// An item's sum over the root of n, and one over the root of its centred squares. `None` if centring
/// leaves no more than the share `least`, and so too few digits.
#[inline(always)]
pub(crate) fn centring(squares: f64, total: f64, least: f64) -> Option<(f64, f64)> {
    let left = squares - total * total;
    (left > least * squares && (1e-200..1e200).contains(&left))
        .then(|| (total, left.sqrt().recip()))
}

#[inline(always)]
pub(crate) fn distance(product: f64, a: (f64, f64), b: (f64, f64)) -> f64 {
    1.0 - (product - a.0 * b.0) * (a.1 * b.1)
}

/// The tiles of distances. `None` for other shapes and metrics, and for values that need more care.
pub(crate) fn correlate(
    ctx: &Context,
    items: &ItemView,
    metric: Metric,
) -> Result<Option<Vec<Tile>>> {
    let (count, features) = (items.count(), items.features());
    let parts = PARTS.min(features / (2 * count).max(2 * DEPTH));
    if parts < 2 || !matches!(metric, Metric::Pearson | Metric::Cosine) {
        return Ok(None);
    }
    let is_centred = metric == Metric::Pearson;
    let across = count.div_ceil(PANEL);
    // The last item stands in for those that the last panel lacks.
    let members =
        |panel: usize| (panel * PANEL..(panel + 1) * PANEL).map(move |item| item.min(count - 1));
    let mut shifts = vec![Lanes::<PANEL>::ZERO; across];
    for (item, shift) in shifts.iter_mut().flat_map(|own| &mut own.0).take(count).enumerate() {
        let glance = (0..GLANCE).map(|at| items.0.get(item, at * features / GLANCE));
        *shift = if is_centred { glance.sum::<f64>() / GLANCE as f64 } else { 0.0 };
    }

    let upper = tile_at(across, across - 1, across);
    let mut tiles: Vec<Tile> = ctx.zeros(parts * upper, "a Gram matrix")?;
    let mut sums = vec![Lanes::<PANEL>::ZERO; parts * across];
    let by_feature = items.0.transpose();
    let lanes_of = |panel: usize| -> [usize; PANEL] {
        let mut members = members(panel);
        std::array::from_fn(|_| members.next().unwrap_or(0))
    };
    let tasks = ranges(features, features.div_ceil(parts))
        .zip(tiles.chunks_mut(upper).zip(sums.chunks_mut(across)));
    let work = count * (count + 32) * features / 32;
    ctx.for_each_with(
        work,
        tasks,
        |ctx| Panels::new(ctx, count, DEPTH),
        |ctx, panels, (part, (tiles, sums))| {
            for first in part.clone().step_by(DEPTH) {
                ctx.poll(0.0)?;
                let block = first..part.end.min(first + DEPTH);
                panels.set_features(block.len());
                vectorized(
                    #[inline(always)]
                    || {
                        for (panel, lines) in panels.panels_mut().enumerate() {
                            by_feature.copy_rows(
                                block.clone(),
                                &lanes_of(panel),
                                lines.as_flattened_mut(),
                            );
                            let mut sum = Lanes::ZERO;
                            for line in lines {
                                *line = (Lanes(*line) - shifts[panel]).0;
                                sum += Lanes(*line);
                            }
                            sums[panel] += sum;
                        }
                    },
                );
                if !sums.iter().flat_map(|own| own.0).sum::<f64>().is_finite() {
                    break;
                }
                for row in 0..across {
                    panels.add_upper_sums::<Product>(
                        row..row + 1,
                        row..across,
                        &mut tiles[tile_at(across, row, row)..],
                    );
                }
            }
            Ok(())
        },
    )?;

    let (total, others) = tiles.split_at_mut(upper);
    for part in others.chunks(upper) {
        let pairs = total
            .as_flattened_mut()
            .as_flattened_mut()
            .iter_mut()
            .zip(part.as_flattened().as_flattened());
        pairs.for_each(|(total, own)| *total += own);
    }
    tiles.truncate(upper);
    let scale = |item: usize| {
        let (panel, lane) = (item / PANEL, item % PANEL);
        let sum: f64 = sums.chunks(across).map(|part| part[panel].0[lane]).sum();
        let total = f64::from(is_centred) * sum / (features as f64).sqrt();
        let squares = tiles[tile_at(across, panel, panel)][lane][lane];
        // An item that varies only by rounding is constant.
        centring(squares, total, 0.05).filter(|own| own.1 * shifts[panel].0[lane].abs() < 1e10)
    };
    let Some(scales) = (0..count).map(scale).collect::<Option<Vec<_>>>() else { return Ok(None) };
    let mut least = f64::INFINITY;
    for (a, &own) in scales.iter().enumerate() {
        for (b, &other) in scales.iter().enumerate().skip(a + 1) {
            let value = &mut tiles[tile_at(across, a / PANEL, b / PANEL)][a % PANEL][b % PANEL];
            *value = distance(*value, own, other).min(2.0);
            least = least.min(*value);
        }
    }
    Ok((least >= NEAR_ZERO).then_some(tiles))
}
