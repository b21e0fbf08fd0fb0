//! Robust locally weighted regression (Cleveland 1979), as a line through some fitted points.

use super::lanes::Lanes;
use super::ranks::median;
use super::simd::vectorized;
use super::sort::sorted;
use crate::base::runtime::context::Context;
use crate::base::runtime::error::Result;

/// The fit is repeated this often with less weight for large residuals.
const ROBUST_ROUNDS: usize = 3;
/// Points are fitted about this many times over the range, and joined by lines.
const STEPS: f64 = 100.0;
/// Cells of the table that finds a value's line.
const CELLS: usize = 1024;

/// A broken line, level beyond its ends.
#[derive(Clone)]
pub(crate) struct Curve {
    /// Where each piece starts, its value there and its slope. The last starts at infinity.
    pieces: Vec<[f64; 3]>,
    /// For evenly spaced values, a piece that starts no later.
    table: Vec<u32>,
    end: f64,
    scale: f64,
}

impl Curve {
    fn through(points: &[(f64, f64)]) -> Self {
        let start = points[0].0;
        let last = points[points.len() - 1];
        let slope = |two: &[(f64, f64)]| (two[1].1 - two[0].1) / (two[1].0 - two[0].0);
        let mut pieces: Vec<_> =
            points.windows(2).map(|two| [two[0].0, two[0].1, slope(two)]).collect();
        pieces.extend([[last.0, last.1, 0.0], [f64::INFINITY; 3]]);
        let scale = if last.0 > start { (CELLS - 1) as f64 / (last.0 - start) } else { 0.0 };
        let cell = |piece: &[f64; 3]| (piece[0] - start) * scale;
        let table = (0..CELLS)
            .map(|at| pieces.partition_point(|piece| cell(piece) < at as f64).max(1) as u32 - 1);
        Self { table: table.collect(), pieces, end: last.0, scale }
    }

    #[inline(always)]
    pub fn at(&self, x: f64) -> f64 {
        let start = self.pieces[0][0];
        let x = if x > start { x } else { start };
        let x = if x < self.end { x } else { self.end };
        let mut piece = self.table[((x - start) * self.scale) as i32 as usize % CELLS] as usize;
        while self.pieces[piece + 1][0] <= x {
            piece += 1;
        }
        let [from, value, slope] = self.pieces[piece];
        value + slope * (x - from)
    }
}

/// Smooths one or more points, each from the nearest `span` of all.
pub(crate) fn lowess(ctx: &Context, points: &[(f64, f64)], span: f64) -> Result<Curve> {
    let count = points.len();
    let what = "a trend";
    let order = sorted(ctx, points.iter().map(|point| point.0))?;
    let x = ctx.collect(order.iter().map(|point| point.key), what)?;
    let y = ctx.collect(order.iter().map(|point| points[point.item as usize].1), what)?;
    let range = x[count - 1] - x[0];
    let neighbours = (span * count as f64 + 1e-7) as usize;
    let neighbours = neighbours.max(2).min(count);

    // Each next anchor is the last point within a step, or else the first beyond it.
    let mut anchors = vec![0];
    loop {
        let last = x[anchors[anchors.len() - 1]];
        let beyond_ties = x.partition_point(|&x| x <= last);
        if beyond_ties == count {
            break;
        }
        anchors.push(beyond_ties.max(x.partition_point(|&x| x <= last + range / STEPS) - 1));
    }

    let mut trust = ctx.collect(std::iter::repeat_n(1.0, count), what)?;
    for round in 0.. {
        let fitted = ctx.map(anchors.len() * neighbours, anchors.len(), |_, anchor| {
            let at = anchors[anchor];
            let value = vectorized(
                #[inline(always)]
                || local_line([&x, &y, &trust], x[at], neighbours, range),
            );
            Ok((x[at], if value.is_finite() { value } else { y[at] }))
        })?;
        let curve = Curve::through(&fitted);
        if round == ROBUST_ROUNDS {
            return Ok(curve);
        }
        let residuals =
            ctx.collect(x.iter().zip(&y).map(|(&x, y)| (y - curve.at(x)).abs()), what)?;
        trust.copy_from_slice(&residuals);
        let reach = 6.0 * median(&mut trust);
        if reach <= 1e-7 * residuals.iter().sum::<f64>() / count as f64 {
            return Ok(curve);
        }
        for (trust, residual) in trust.iter_mut().zip(residuals) {
            *trust = tapered(residual / reach, |share| (1.0 - share * share).powi(2));
        }
    }
    unreachable!("the last round returns")
}

/// A weight that falls with a share, and is exactly 1 and 0 near the ends.
#[inline(always)]
fn tapered(share: f64, weight: impl Fn(f64) -> f64) -> f64 {
    let weight = if share <= 0.001 { 1.0 } else { weight(share) };
    if share <= 0.999 { weight } else { 0.0 }
}

/// The value at `center` of the line fitted to its nearest neighbours, with tricube weights.
#[inline(always)]
fn local_line([x, y, trust]: [&[f64]; 3], center: f64, neighbours: usize, range: f64) -> f64 {
    const LANES: usize = 8;
    let mut first = 0;
    let mut most = x.len() - neighbours;
    while first < most {
        let middle = first.midpoint(most);
        match center - x[middle] > x[middle + neighbours] - center {
            true => first = middle + 1,
            false => most = middle,
        }
    }
    let radius = (center - x[first]).max(x[first + neighbours - 1] - center);
    let end = (first + neighbours).max(x.partition_point(|&x| x <= center));
    let per_radius = if radius > 0.0 { radius.recip() } else { 0.0 };
    let mut sums = [Lanes::<LANES>::ZERO; 5];
    for start in (first..end).step_by(LANES) {
        let load = |values: &[f64]| match values[start..end].first_chunk() {
            Some(&whole) => Lanes(whole),
            None => Lanes(std::array::from_fn(|at| *values[start..end].get(at).unwrap_or(&0.0))),
        };
        let offset = load(x) - Lanes::splat(center);
        let y = load(y);
        let tricube =
            |offset: f64| tapered(offset.abs() * per_radius, |r| (1.0 - r.powi(3)).powi(3));
        let weight = offset.map(tricube) * load(trust);
        let moment = weight * offset;
        let terms = [weight, moment, moment * offset, weight * y, moment * y];
        sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
    }
    let total: f64 = sums[0].0.iter().sum();
    let [_, offset, square, level, product] = sums.map(|sum| sum.0.iter().sum::<f64>() / total);
    let variance = square - offset * offset;
    // Points that are bunched together give a level, but no slope.
    let has_slope = variance > (0.001 * range).powi(2);
    level - if has_slope { offset * (product - offset * level) / variance } else { 0.0 }
}
