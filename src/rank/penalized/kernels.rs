//! Products of scattered genes with vectors over the samples. Four genes go together, so that the
//! vector is read once for them all.

use crate::base::numeric::lanes::Lanes;
use crate::base::numeric::simd::{log2, sum_by, widest};

pub(super) type Eight = Lanes<8>;

#[inline(always)]
fn split(values: &[f64], len: usize) -> (&[Eight], &[f64]) {
    let (whole, rest) = values[..len].split_at(len / 8 * 8);
    (bytemuck::cast_slice(whole), rest)
}

#[inline(always)]
fn total(Lanes(l): Eight) -> f64 {
    ((l[0] + l[4]) + (l[2] + l[6])) + ((l[1] + l[5]) + (l[3] + l[7]))
}

#[inline(always)]
fn four_dots(vector: &[f64], others: [&[f64]; 4]) -> [f64; 4] {
    let len = vector.len();
    let (whole, rest) = split(vector, len);
    let [a, b, c, d] = others;
    let (a, b, c, d) = (split(a, len), split(b, len), split(c, len), split(d, len));
    let mut sums = [Eight::ZERO; 4];
    for ((((&v, &a), &b), &c), &d) in whole.iter().zip(a.0).zip(b.0).zip(c.0).zip(d.0) {
        sums = [sums[0] + v * a, sums[1] + v * b, sums[2] + v * c, sums[3] + v * d];
    }
    let sums = std::hint::black_box(sums);
    let mut sums = [total(sums[0]), total(sums[1]), total(sums[2]), total(sums[3])];
    for ((((v, a), b), c), d) in rest.iter().zip(a.1).zip(b.1).zip(c.1).zip(d.1) {
        sums = [sums[0] + v * a, sums[1] + v * b, sums[2] + v * c, sums[3] + v * d];
    }
    sums
}

/// Sets each entry of `out` to the product of its line with `vector`.
pub(super) fn dots<'a>(line: impl Fn(usize) -> &'a [f64], vector: &[f64], out: &mut [f64]) {
    let last = out.len().saturating_sub(1);
    widest(
        #[inline(always)]
        || {
            for (at, out) in (0..).step_by(4).zip(out.chunks_mut(4)) {
                let next = |by: usize| line(last.min(at + by));
                let sums = four_dots(vector, [next(0), next(1), next(2), next(3)]);
                out.iter_mut().zip(sums).for_each(|(out, sum)| *out = sum);
            }
        },
    );
}

/// The products of four lines with eight vectors that stand side by side.
pub(super) fn cross(lines: [&[f64]; 4], vectors: &[Eight]) -> [Eight; 4] {
    widest(
        #[inline(always)]
        || {
            let [a, b, c, d] = lines;
            let mut sums = [Eight::ZERO; 4];
            for ((((&v, &a), &b), &c), &d) in vectors.iter().zip(a).zip(b).zip(c).zip(d) {
                sums[0] += v * Eight::splat(a);
                sums[1] += v * Eight::splat(b);
                sums[2] += v * Eight::splat(c);
                sums[3] += v * Eight::splat(d);
            }
            sums
        },
    )
}

/// Adds each line times its weight to `out`.
pub(crate) fn combine<'a>(line: impl Fn(usize) -> &'a [f64], weights: &[f64], out: &mut [f64]) {
    widest(
        #[inline(always)]
        || {
            let (fours, rest) = weights.as_chunks::<4>();
            for (at, &weight) in (weights.len() / 4 * 4..).zip(rest) {
                out.iter_mut().zip(line(at)).for_each(|(out, value)| *out += weight * value);
            }
            for (at, &w) in (0..).step_by(4).zip(fours) {
                let lines = line(at).iter().zip(line(at + 1)).zip(line(at + 2)).zip(line(at + 3));
                for (out, (((a, b), c), d)) in out.iter_mut().zip(lines) {
                    *out += (w[0] * a + w[1] * b) + (w[2] * c + w[3] * d);
                }
            }
        },
    );
}

/// A gene's product with the residuals, and its weighted sum of squares.
#[inline(always)]
pub(super) fn slope_and_curvature(gene: &[f64], residuals: &[f64], weights: &[f64]) -> (f64, f64) {
    let len = gene.len();
    let (x, r, w) = (split(gene, len), split(residuals, len), split(weights, len));
    let mut sums = [Eight::ZERO; 2];
    for ((&x, &r), &w) in x.0.iter().zip(r.0).zip(w.0) {
        sums = [sums[0] + x * r, sums[1] + x * x * w];
    }
    let sums = std::hint::black_box(sums);
    let rest = x.1.iter().zip(r.1).zip(w.1);
    rest.fold((total(sums[0]), total(sums[1])), |(a, b), ((x, r), w)| (a + x * r, b + x * x * w))
}

/// Replaces each value, none of which is positive, by e to its power.
pub(super) fn exponentiate(values: &mut [f64]) {
    widest(
        #[inline(always)]
        || {
            for chunk in values.chunks_mut(8) {
                let mut powers = Eight::ZERO;
                powers.0[..chunk.len()].copy_from_slice(chunk);
                let powers = powers.at_least(Eight::splat(-700.0)).exp();
                chunk.copy_from_slice(&powers.0[..chunk.len()]);
            }
        },
    );
}

/// The sum of the natural logarithms of positive, normal numbers.
pub(super) fn sum_of_logs(values: &[f64]) -> f64 {
    std::f64::consts::LN_2
        * widest(
            #[inline(always)]
            || sum_by(values, log2),
        )
}
