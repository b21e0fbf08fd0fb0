//! Running a property, and the numbers to run it on. The library's unit tests share this file.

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
