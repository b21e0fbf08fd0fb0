//! Generators and assertions that the tests share.

use std::cell::{Cell, RefCell};
use std::fmt::Debug;

use markerstat::ndarray::Array2;
use markerstat::{Context, ErrorKind, Result};
use proptest::strategy::{Just, Strategy};
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;

use crate::properties::check;

pub type Random = rand_chacha::ChaCha8Rng;

pub fn ctx() -> Context<'static> {
    Context::new().counting_from_one(true)
}

/// Checks a property that draws its own data on this many seeds, and names the seed that fails.
#[track_caller]
pub fn for_cases(cases: u32, property: impl FnMut(&mut Random)) {
    let property = RefCell::new(property);
    // The seeds count up from 0, so that a long run goes on where the ordinary one ends.
    let next = Cell::new(0);
    let seeds = Just(()).prop_flat_map(|()| Just(next.replace(next.get() + 1))).no_shrink();
    check(cases, seeds, |seed| property.borrow_mut()(&mut Random::seed_from_u64(seed)));
}

pub fn normals(random: &mut Random, rows: usize, columns: usize) -> Array2<f64> {
    Array2::from_shape_simple_fn((rows, columns), || random.sample(StandardNormal))
}

/// Normal values that are, by chance, rounded into many ties and holed with missing values.
pub fn awkward(random: &mut Random, rows: usize, columns: usize) -> Array2<f64> {
    let (tied, missing) =
        (random.random_bool(0.5), if random.random_bool(0.5) { 0.1 } else { 0.0 });
    normals(random, rows, columns).mapv(|value| match () {
        () if random.random_bool(missing) => f64::NAN,
        () if tied => (2.0 * value).round(),
        () => value,
    })
}

pub fn column_major(x: &Array2<f64>) -> Array2<f64> {
    x.t().as_standard_layout().into_owned().reversed_axes()
}

pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

pub fn squares(values: &[f64]) -> f64 {
    let mean = mean(values);
    values.iter().map(|value| (value - mean).powi(2)).sum()
}

pub fn midranks(values: &[f64]) -> Vec<f64> {
    let count =
        |test: &dyn Fn(f64) -> bool| values.iter().filter(|&&other| test(other)).count() as f64;
    values
        .iter()
        .map(|&value| count(&|other| other < value) + (count(&|other| other == value) + 1.0) / 2.0)
        .collect()
}

pub fn correlation(a: &[f64], b: &[f64]) -> f64 {
    let (mean_a, mean_b) = (mean(a), mean(b));
    a.iter().zip(b).map(|(a, b)| (a - mean_a) * (b - mean_b)).sum::<f64>()
        / (squares(a) * squares(b)).sqrt()
}

/// Equal to within `tolerance` times the expected value, however small that is; or both NaN.
#[track_caller]
pub fn assert_close(actual: f64, expected: f64, tolerance: f64) {
    assert_absolutely_close(actual, expected, tolerance * expected.abs());
}

/// No further apart than `margin`; or both NaN. This is for a value that may be truly zero, or that is
/// a difference of nearly equal numbers. Any tiny p-value would pass it.
#[track_caller]
pub fn assert_absolutely_close(actual: f64, expected: f64, margin: f64) {
    let same = actual == expected || actual.is_nan() && expected.is_nan();
    assert!(
        same || expected.is_finite() && (actual - expected).abs() <= margin,
        "{actual} is not within {margin:e} of {expected}"
    );
}

#[track_caller]
pub fn assert_all_close(actual: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(actual.len(), expected.len());
    for (&actual, &expected) in actual.iter().zip(expected) {
        assert_close(actual, expected, tolerance);
    }
}

/// Rounds to figures that were printed with six decimals, and are large enough for that to mean much.
#[track_caller]
pub fn assert_six_decimals(actual: &[f64], printed: &[f64]) {
    assert_eq!(actual.len(), printed.len());
    for (&actual, &printed) in actual.iter().zip(printed) {
        assert!(printed >= 0.01, "{printed} needs a relative tolerance");
        assert_absolutely_close(actual, printed, 5e-7);
    }
}

/// Equal to the bit, with NaN equal to itself.
#[track_caller]
pub fn assert_identical<T: Debug>(a: &T, b: &T) {
    assert!(format!("{a:?}") == format!("{b:?}"), "the results differ");
}

/// Gives the same result on one thread as on several.
#[track_caller]
pub fn assert_thread_free<T: Debug>(analysis: impl Fn(&Context) -> Result<T>) {
    let [one, three] = [1, 3].map(|threads| analysis(&ctx().with_threads(threads)).unwrap());
    assert_identical(&one, &three);
}

#[track_caller]
pub fn assert_refused<T: Debug>(result: Result<T>, words: &str) {
    let error = result.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InvalidInput);
    assert!(error.to_string().contains(words), "{error:?} does not say {words:?}");
}
