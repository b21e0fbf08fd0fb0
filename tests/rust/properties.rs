//! Running a property, and the numbers to run it on. The library's unit tests share this file.

#![allow(dead_code, reason = "each of the two test programs uses only some of the strategies")]

use std::ops::RangeInclusive;

use ndarray::{Array2, Axis, ShapeBuilder, Slice};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

/// Checks a property on this many seeded cases, and shrinks one that fails.
///
/// `MARKERSTAT_LONG_RUN=n` runs n times as many, on other cases for each n.
#[track_caller]
pub fn check<S: Strategy>(cases: u32, strategy: S, property: impl Fn(S::Value)) {
    let times: u32 = std::env::var("MARKERSTAT_LONG_RUN").map_or(1, |text| text.parse().unwrap());
    let config = Config {
        cases: cases * times,
        failure_persistence: None,
        max_shrink_time: 20_000,
        ..Config::default()
    };
    let random = TestRng::from_seed(RngAlgorithm::ChaCha, &times.to_le_bytes().repeat(8));
    let outcome = TestRunner::new_with_rng(config, random).run(&strategy, |case| {
        property(case);
        Ok(())
    });
    if let Err(failure) = outcome {
        panic!("{failure}");
    }
}

/// Numbers of about unit size. Half of the lists have many ties, and a third have gaps.
pub fn numbers(len: usize) -> impl Strategy<Value = Vec<f64>> {
    let cells = vec((-3.0..3.0_f64, 0..10_u8), len);
    (cells, any::<bool>(), prop::bool::weighted(0.33)).prop_map(|(cells, has_ties, has_gaps)| {
        let value = |(value, lot): (f64, u8)| match () {
            () if has_gaps && lot == 9 => f64::NAN,
            () if has_ties => value.round(),
            () => value,
        };
        cells.into_iter().map(value).collect()
    })
}

/// A seed for data too large to shrink. A smaller seed is no simpler, so it is left as it is.
pub fn seeds() -> impl Strategy<Value = u64> {
    any::<u64>().no_shrink()
}

/// A matrix of [`numbers`].
pub fn matrices(rows: usize, columns: usize) -> impl Strategy<Value = Array2<f64>> {
    numbers(rows * columns)
        .prop_map(move |values| Array2::from_shape_vec((rows, columns), values).unwrap())
}

/// Numbers that are hard to put in order: tied, missing, crowded at every scale, or extreme.
pub fn keys(len: usize) -> impl Strategy<Value = Vec<f64>> {
    let extremes = [0.0, -0.0, 5e-324, f64::MAX, f64::MIN, f64::INFINITY, f64::NEG_INFINITY];
    (numbers(len), 0..5).prop_map(move |(values, kind)| {
        let key = |(at, value): (usize, f64)| match kind {
            0 => (200.0 * value).exp(),
            1 => 1.0 + 1e-15 * value,
            2 if value > 1.5 => extremes[at % extremes.len()],
            _ => value,
        };
        values.into_iter().enumerate().map(key).collect()
    })
}

/// Shuffled labels from 0, for groups of these sizes. Each is more often the smallest or the largest
/// than anything between, so that tiny and lopsided designs are common.
pub fn groups(count: usize, sizes: RangeInclusive<usize>) -> impl Strategy<Value = Vec<i32>> {
    let size = prop_oneof![Just(*sizes.start()), Just(*sizes.end()), sizes];
    let labels = |sizes: Vec<usize>| -> Vec<i32> {
        (0..).zip(sizes).flat_map(|(label, size)| std::iter::repeat_n(label, size)).collect()
    };
    vec(size, count).prop_map(labels).prop_shuffle()
}

/// How a matrix lies in memory: which axis runs fastest, and the step along each.
#[derive(Debug, Clone, Copy)]
pub struct Layout {
    is_column_major: bool,
    steps: [isize; 2],
}

impl Layout {
    /// The same values in this layout. The cells stepped over are infinite, so reading one shows.
    pub fn store(self, x: &Array2<f64>) -> Array2<f64> {
        let [down, across] = self.steps.map(isize::unsigned_abs);
        let shape = (x.nrows() * down, x.ncols() * across).set_f(self.is_column_major);
        let mut stored = Array2::from_elem(shape, f64::INFINITY);
        for (axis, step) in self.steps.into_iter().enumerate() {
            stored.slice_axis_inplace(Axis(axis), Slice::new(0, None, step));
        }
        stored.assign(x);
        stored
    }
}

/// Either order, and along each axis contiguous, strided or reversed.
pub fn layouts() -> impl Strategy<Value = Layout> {
    let step = || prop::sample::select(vec![1, 1, 1, 2, -1]);
    (any::<bool>(), [step(), step()])
        .prop_map(|(is_column_major, steps)| Layout { is_column_major, steps })
}
