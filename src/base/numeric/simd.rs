//! Vector instructions, chosen at run time.

#![allow(unsafe_code)]

use pulp::{Simd, WithSimd};

/// Runs a closure compiled for the best instruction set of this processor, up to AVX2.
///
/// Only code inlined into the closure benefits, so mark it and its hot callees `#[inline(always)]`.
/// Write hot loops with `for`: the compiler may leave a `for_each` outside, and so without vectors.
#[inline(always)]
pub(crate) fn vectorized<R>(kernel: impl FnOnce() -> R) -> R {
    up_to_avx2(kernel)
}

/// The same with AVX-512 too. It is for arithmetic on whole lanes: the compiler's gathers, which come
/// with AVX-512, would slow down other code.
#[inline(always)]
pub(crate) fn widest<R>(kernel: impl FnOnce() -> R) -> R {
    on_widest(kernel)
}

#[inline(always)]
pub(super) fn on_widest<K: WithSimd>(kernel: K) -> K::Output {
    #[cfg(target_arch = "x86_64")]
    {
        use std::sync::LazyLock;
        static AVX512: LazyLock<Option<pulp::x86::V4>> = LazyLock::new(|| {
            pulp::x86::V4::try_new().filter(|_| std::env::var_os("MARKERSTAT_NO_AVX512").is_none())
        });
        if let Some(simd) = *AVX512 {
            return Simd::vectorize(simd, kernel);
        }
    }
    up_to_avx2(kernel)
}

#[inline(always)]
fn up_to_avx2<K: WithSimd>(kernel: K) -> K::Output {
    cfg_select! {
        target_arch = "x86_64" => match pulp::x86::V3::try_new() {
            Some(simd) => Simd::vectorize(simd, kernel),
            None => Simd::vectorize(pulp::Scalar::new(), kernel),
        },
        _ => pulp::Arch::new().dispatch(kernel),
    }
}

/// Independent accumulators in a reduction. The order of additions is the same on any processor.
const LANES: usize = 16;

/// Folds `values` in independent lanes, which lets the compiler use vectors.
#[inline(always)]
fn reduce(
    values: &[f64],
    start: f64,
    step: impl Fn(f64, f64) -> f64,
    join: impl Fn(f64, f64) -> f64,
) -> f64 {
    let (chunks, rest) = values.as_chunks::<LANES>();
    let rest = rest.iter().fold(start, |total, &value| step(total, value));
    let mut lanes = [start; LANES];
    for chunk in chunks {
        for (lane, &value) in lanes.iter_mut().zip(chunk) {
            *lane = step(*lane, value);
        }
    }
    lanes.into_iter().fold(rest, join)
}

/// The sum of `term(value)`.
#[inline(always)]
pub(crate) fn sum_by(values: &[f64], term: impl Fn(f64) -> f64) -> f64 {
    reduce(values, 0.0, |total, value| total + term(value), |a, b| a + b)
}

/// The sum of products.
#[inline(always)]
pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    sum_pairs(a, b, |a, b| a * b)
}

/// The sum of `term` over the values at each position.
#[inline(always)]
pub(crate) fn sum_pairs(a: &[f64], b: &[f64], term: impl Fn(f64, f64) -> f64) -> f64 {
    let (chunks_a, rest_a) = a.as_chunks::<8>();
    let (chunks_b, rest_b) = b[..a.len()].as_chunks::<8>();
    let rest: f64 = rest_a.iter().zip(rest_b).map(|(&a, &b)| term(a, b)).sum();
    let mut lanes = [0.0; 8];
    for (a, b) in chunks_a.iter().zip(chunks_b) {
        for lane in 0..8 {
            lanes[lane] += term(a[lane], b[lane]);
        }
    }
    rest + (0..4).map(|lane| lanes[lane] + lanes[lane + 4]).sum::<f64>()
}

/// The largest `term(value)` that is not NaN, or minus infinity.
#[inline(always)]
pub(crate) fn max_by(values: &[f64], term: impl Fn(f64) -> f64) -> f64 {
    let larger = |a: f64, b: f64| if b > a { b } else { a };
    reduce(values, f64::NEG_INFINITY, |most, value| larger(most, term(value)), larger)
}

/// Zero for a missing value, else the value.
#[inline(always)]
pub(crate) fn or_zero(value: f64) -> f64 {
    // A mask, because a branch becomes a masked store, which is slow on some processors.
    f64::from_bits(value.to_bits() & u64::from(!value.is_nan()).wrapping_neg())
}

/// Starts loading `values[index]` into the cache. The index may be out of range.
#[inline(always)]
pub(crate) fn prefetch<T>(values: &[T], index: usize) {
    let _address = values.as_ptr().wrapping_add(index);
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch is a hint that never faults, and every x86-64 processor has it.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(_address.cast());
    }
}

/// Whether any of the values has its sign bit set. Asked of differences, it compares many numbers
/// at once without a branch.
#[inline(always)]
pub(crate) fn any_negative(values: impl Iterator<Item = f64>) -> bool {
    values.fold(0, |bits, value| bits | value.to_bits()) >> 63 == 1
}

/// The binary logarithm of a positive, normal number, to a few units in the last place; NaN stays
/// NaN. It has no branch or call, so loops over it use vectors.
#[inline(always)]
pub(crate) fn log2(value: f64) -> f64 {
    const FRACTION: u64 = (1 << 52) - 1;
    const TWO_TO_52: f64 = (1_u64 << 52) as f64;
    // Writes the value as 2^k m with m between √½ and √2. Then ln m = 2 atanh s, with
    // s = (m - 1)/(m + 1), and the series in s² gains 1.5 digits a term.
    let root = std::f64::consts::FRAC_1_SQRT_2.to_bits();
    let shifted = value.to_bits().wrapping_add(1_f64.to_bits() - root);
    let k = f64::from_bits(shifted >> 52 | TWO_TO_52.to_bits()) - (TWO_TO_52 + 1023.0);
    let m = f64::from_bits((shifted & FRACTION) + root);
    let s = (m - 1.0) / (m + 1.0);
    let u = s * s;
    let v = s * s * (s * s);
    let pair = |odd: f64| 1.0 / odd + u * (1.0 / (odd + 2.0));
    let series = pair(1.0) + v * (pair(5.0) + v * (pair(9.0) + v * (pair(13.0) + v * pair(17.0))));
    k + 2.0 * std::f64::consts::LOG2_E * s * series + 0.0 * value
}
