//! Centring and scaling one gene or sample. Values must not be infinite; missing ones stay missing.

use super::simd::{dot, max_by, or_zero, sum_by, vectorized};

/// How many values are not missing.
#[inline(always)]
pub(crate) fn count_present(values: &[f64]) -> usize {
    values.iter().filter(|value| !value.is_nan()).count()
}

/// Subtracts the mean. Values that differ only by rounding all become zero.
#[inline(always)]
pub(crate) fn center(values: &mut [f64]) {
    // Measuring from one of the values keeps the digits under a large offset.
    let Some(&origin) = values.iter().find(|value| !value.is_nan()) else { return };
    if values
        .iter()
        .all(|value| value.is_nan() || (value - origin).abs() <= 4.0 * f64::EPSILON * origin.abs())
    {
        return values.iter_mut().for_each(|value| *value *= 0.0);
    }
    let mut offset = sum_by(values, |value| value - origin) / values.len() as f64;
    if !offset.is_finite() {
        // Values are missing, or so large that their sum overflows.
        let share = 1.0 / count_present(values) as f64;
        offset = match sum_by(values, |value| or_zero(value - origin)) {
            sum if sum.is_finite() => sum / count_present(values) as f64,
            _ => sum_by(values, |value| or_zero(share * value - share * origin)),
        };
    }
    values.iter_mut().for_each(|value| *value = (*value - origin) - offset);
}

/// Scales the values to this Euclidean length. Returns `false`, and leaves them, if all are zero.
#[inline(always)]
pub(crate) fn rescale(values: &mut [f64], length: f64) -> bool {
    let mut shrink = 1.0;
    let mut squares = sum_by(values, |value| or_zero(value * value));
    if !(1e-200..1e200).contains(&squares) {
        // Dividing by the largest first keeps the squares within range.
        shrink = 1.0 / max_by(values, f64::abs);
        if !(shrink > 0.0 && shrink.is_finite()) {
            return false;
        }
        squares = sum_by(values, |value| or_zero(value * shrink).powi(2));
    }
    let stretch = length / squares.sqrt();
    values.iter_mut().for_each(|value| *value = *value * shrink * stretch);
    true
}

/// Takes out of complete values what lies along each of some orthonormal directions.
pub(crate) fn project_out(directions: impl IntoIterator<Item: AsRef<[f64]>>, values: &mut [f64]) {
    for direction in directions {
        let along = dot(direction.as_ref(), values);
        values.iter_mut().zip(direction.as_ref()).for_each(|(value, part)| *value -= along * part);
    }
}

/// Turns the values into z-scores. Returns `false`, with zeros, if they are constant.
#[inline(always)]
pub(crate) fn standardize(values: &mut [f64]) -> bool {
    center(values);
    rescale(values, (count_present(values) as f64 - 1.0).sqrt())
}

/// The same, returning the mean and the standard deviation, which is 0 for constant values.
#[inline(always)]
fn standardize_with_moments(values: &mut [f64]) -> (f64, f64) {
    let Some(first) = values.iter().position(|value| !value.is_nan()) else { return (0.0, 0.0) };
    let origin = values[first];
    center(values);
    let mean = origin - values[first];
    let largest = max_by(values, f64::abs);
    let varies = rescale(values, (count_present(values) as f64 - 1.0).sqrt());
    (mean, if varies { largest / max_by(values, f64::abs) } else { 0.0 })
}

/// The position of the first infinite value.
#[inline(always)]
pub(crate) fn find_infinite(values: &[f64]) -> Option<usize> {
    let any = max_by(values, f64::abs) == f64::INFINITY;
    if any { values.iter().position(|value| value.is_infinite()) } else { None }
}

/// Standardises each gene, puts 0 for what is missing, and returns the means and standard deviations.
pub(crate) fn z_scores(values: &mut [f64], samples: usize) -> (Vec<f64>, Vec<f64>) {
    let mut moments = (Vec::new(), Vec::new());
    vectorized(
        #[inline(always)]
        || {
            for gene in values.chunks_exact_mut(samples) {
                moments.extend([standardize_with_moments(gene)]);
                gene.iter_mut().for_each(|z| *z = or_zero(*z));
            }
        },
    );
    moments
}
