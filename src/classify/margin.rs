//! Newton steps for the samples that lie on a support vector machine's margin.
//!
//! With more samples than genes the Gram matrix is singular, and steps of two samples need millions
//! of rounds to cross its flat valleys. These steps move all the samples at once.

use nalgebra::{DMatrix, DVector};

use crate::{Context, Result};

/// Added to the diagonal, as a share of its mean, so that a flat direction gives a long step.
const RIDGE: f64 = 1e-10;

/// A sample whose coefficient lies between its bounds.
pub(super) struct Free {
    pub sample: usize,
    pub coefficient: f64,
    pub bounds: [f64; 2],
    pub residual: f64,
}

/// Moves the coefficients towards equal residuals, keeping their sum. One that meets a bound stays
/// there while the others go on. Returns each sample's new coefficient.
pub(super) fn settle(
    ctx: &Context,
    mut free: Vec<Free>,
    gram: impl Fn(usize, usize) -> f64,
) -> Result<Vec<(usize, f64)>> {
    let count = free.len();
    let mut products = ctx.reserve(count * count, "the margin's Gram matrix")?;
    free.iter().for_each(|a| products.extend(free.iter().map(|b| gram(a.sample, b.sample))));
    let mut products = DMatrix::from_vec(count, count, products);
    let ridge = RIDGE * products.trace() / count as f64;
    (0..count).for_each(|at| products[(at, at)] += ridge);
    let mut factor = products.cholesky();
    let mut settled = Vec::with_capacity(count);
    while let Some(solver) = factor.take().filter(|_| free.len() > 1) {
        ctx.poll(0.0)?;
        let residuals = DVector::from_iterator(free.len(), free.iter().map(|own| own.residual));
        let ones = solver.solve(&DVector::repeat(free.len(), 1.0));
        let intercept = ones.dot(&residuals) / ones.sum();
        let mut direction = solver.solve(&residuals.add_scalar(-intercept));
        // Rounding must not change the coefficients' sum.
        direction -= direction.sum() / ones.sum() * ones;
        if !direction.sum().is_finite() {
            break;
        }
        let bound = |at: usize, own: &Free| own.bounds[usize::from(direction[at] > 0.0)];
        let (mut length, mut blocked) = (1.0, None);
        for (at, own) in free.iter().enumerate() {
            let reach = ((bound(at, own) - own.coefficient) / direction[at]).abs();
            if reach < length {
                length = reach;
                blocked = Some(at);
            }
        }
        for (own, step) in free.iter_mut().zip(&direction) {
            own.coefficient = (own.coefficient + length * step).clamp(own.bounds[0], own.bounds[1]);
            own.residual -= length * (own.residual - intercept - ridge * step);
        }
        if let Some(at) = blocked {
            let own = free.remove(at);
            settled.push((own.sample, bound(at, &own)));
            factor = Some(solver.remove_column(at));
        }
    }
    settled.extend(free.iter().map(|own| (own.sample, own.coefficient)));
    Ok(settled)
}
