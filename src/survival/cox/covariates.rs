//! Checking and scaling covariates, which come with one in each row and a subject in each column.

use crate::base::numeric::lanes::Lanes;
use crate::base::numeric::simd::{max_by, vectorized};
use crate::base::numeric::standardize::{center, count_present, rescale};
use crate::base::runtime::error::ensure;
use crate::{Context, Matrix, Result};

/// Time grows with their square per subject, and the checks of a fit with their cube.
const MAX_COVARIATES: usize = 1000;

/// Which of the subjects have every covariate.
pub(crate) fn complete_rows(
    ctx: &Context,
    covariates: &Matrix,
    subjects: usize,
) -> Result<Vec<bool>> {
    let (count, given) = (covariates.rows(), covariates.columns());
    ensure!(
        count == 0 || given == subjects,
        "covariates: has values for {given} subjects, but there are {subjects}"
    );
    ensure!(count <= MAX_COVARIATES, "covariates: has {count}, but the limit is {MAX_COVARIATES}");
    let mut complete = ctx.collect(std::iter::repeat_n(true, subjects), "the covariates")?;
    for (subject, complete) in complete.iter_mut().enumerate() {
        for covariate in 0..count {
            let value = covariates.get(covariate, subject);
            ensure!(
                value.is_nan() || value.abs() < 1e300,
                "covariates: {} is {} for {}",
                ctx.describe("covariate", covariates.row_names(), covariate),
                if value.is_finite() { "too large" } else { "infinite" },
                ctx.describe("subject", covariates.column_names(), subject)
            );
            *complete &= !value.is_nan();
        }
    }
    Ok(complete)
}

/// The covariates of these subjects as z-scores, subject after subject, and the spread of each.
pub(crate) fn scaled(
    ctx: &Context,
    covariates: &Matrix,
    subjects: impl ExactSizeIterator<Item = usize> + Clone,
) -> Result<(Vec<Lanes<1>>, Vec<f64>)> {
    ctx.poll(0.0)?;
    let (count, len) = (covariates.rows(), subjects.len());
    let mut rows = ctx.zeros(count * len, "the covariates")?;
    if count > 0 {
        covariates.copy_rows(0..count, &ctx.collect(subjects, "the subjects")?, &mut rows);
    }
    let spreads = rows
        .chunks_exact_mut(len)
        .map(|row| ctx.poll(0.0).map(|()| scale(row)))
        .collect::<Result<_>>()?;
    let by_subject = (0..len * count).map(|at| Lanes([rows[at % count * len + at / count]]));
    Ok((ctx.collect(by_subject, "the covariates")?, spreads))
}

/// Centres the values and scales them to a mean square of 1. Returns the divisor, or 0 if they are
/// constant.
pub(crate) fn scale(values: &mut [f64]) -> f64 {
    vectorized(
        #[inline(always)]
        || {
            center(values);
            let before = max_by(values, f64::abs);
            let varies = rescale(values, (count_present(values) as f64).sqrt());
            if varies { before / max_by(values, f64::abs) } else { 0.0 }
        },
    )
}
