//! Agglomeration of few clusters on a full square, as resampling needs it thousands of times.
//!
//! While the square fits the cache, whole rows of vectors cost less than any bookkeeping. Each row
//! keeps only a lower bound on its distances, which is checked when it comes first.

use super::agglomerate::{Clusters, Triangle, ensure_no_overflow};
use super::merges::Merge;
use crate::Result;
use crate::base::numeric::lanes::Lanes;
use crate::base::numeric::simd::widest;
use crate::cluster::distance::condensed::row_span;

/// The most clusters for which the square pays.
pub(crate) const FEW: usize = 160;
const WIDTH: usize = 8;
type Line = Lanes<WIDTH>;
/// What stands on the diagonal, in the padding and for clusters that are gone.
const FAR: f64 = f64::INFINITY;

/// Gives the same merges as [`agglomerate`](super::agglomerate::agglomerate).
pub(crate) fn agglomerate_few(
    mut clusters: Clusters,
    distances: &[f64],
    update: impl Fn(Triangle) -> f64,
) -> Result<Vec<Merge>> {
    let items = clusters.size.len();
    let width = items.next_multiple_of(WIDTH);
    // An odd number of cache lines, or a column would compete for a few sets of the cache.
    let stride = width | WIDTH;
    let mut square = vec![FAR; items * stride];
    for a in 0..items {
        for (b, &distance) in (a + 1..).zip(&distances[row_span(items, a..a + 1)]) {
            square[a * stride + b] = distance;
            square[b * stride + a] = distance;
        }
    }
    clusters.size.resize(width, 1.0);
    let (mut bounds, mut merged) = (vec![FAR; width], vec![FAR; width]);
    let mut live: Vec<usize> = (0..items).collect();
    let mut merges = Vec::with_capacity(items - 1);
    widest(
        #[inline(always)]
        || {
            for (bound, row) in bounds.iter_mut().zip(square.chunks_exact(stride)) {
                *bound = least(&row[..width]);
            }
            while live.len() > 1 {
                let bound = least(&bounds);
                ensure_no_overflow(bound)?;
                let a = position(&bounds, bound);
                let row_a = &square[a * stride..][..width];
                let between = least(row_a);
                if between > bound {
                    bounds[a] = between;
                    continue;
                }
                // No earlier row holds this distance, so b comes after a.
                let b = position(row_a, between);
                let (size_a, size_b) = (clusters.size[a], clusters.size[b]);
                let others = row_a.iter().zip(&square[b * stride..]).zip(&clusters.size);
                for ((merged, bound), ((&to_a, &to_b), &size_other)) in
                    merged.iter_mut().zip(&mut bounds).zip(others)
                {
                    *merged = update(Triangle { to_a, to_b, between, size_a, size_b, size_other });
                    *bound = smaller(*bound, *merged);
                }
                live.remove(live.partition_point(|&slot| slot < b));
                for &slot in &live {
                    square[slot * stride + a] = merged[slot];
                    square[slot * stride + b] = FAR;
                }
                square[a * stride..][..width].copy_from_slice(&merged);
                (bounds[a], bounds[b]) = (least(&merged), FAR);
                merges.push(clusters.merge(a, b, between));
            }
            Ok(merges)
        },
    )
}

#[inline(always)]
fn smaller(a: f64, b: f64) -> f64 {
    if b < a { b } else { a }
}

#[inline(always)]
fn least_lane(Lanes(line): Line) -> f64 {
    let half: [f64; 4] = std::array::from_fn(|at| smaller(line[at], line[at + 4]));
    smaller(smaller(half[0], half[2]), smaller(half[1], half[3]))
}

#[inline(always)]
fn least(values: &[f64]) -> f64 {
    let mut least = Line::splat(FAR);
    for &line in bytemuck::cast_slice::<f64, Line>(values) {
        least = least.zip(line, smaller);
    }
    least_lane(least)
}

/// The first place that holds this value, found without a branch.
#[inline(always)]
fn position(values: &[f64], value: f64) -> usize {
    let mut places: Line = Lanes(std::array::from_fn(|lane| lane as f64));
    let mut first = Line::splat(FAR);
    for &line in bytemuck::cast_slice::<f64, Line>(values) {
        let found = line.zip(places, |own, place| if own == value { place } else { FAR });
        first = first.zip(found, smaller);
        places += Line::splat(WIDTH as f64);
    }
    least_lane(first) as u32 as usize
}
