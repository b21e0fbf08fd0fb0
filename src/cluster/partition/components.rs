//! Orthonormal bases, and the leading principal components of some points.

use ndarray::{Array2, ArrayView2};
use rand::RngExt;
use rand_distr::StandardNormal;

use crate::base::numeric::simd::{dot, vectorized};
use crate::base::numeric::standardize::rescale;
use crate::base::resample::random::{Purpose, stream};
use crate::{Context, Result};

/// Rounds of subspace iteration. The last components need not converge, for they are mostly noise.
const ROUNDS: usize = 6;
const WHAT: &str = "the components";

/// Adds the part of `vector` that is orthogonal to the basis, if there is any. The basis has room for it.
pub(crate) fn extend_basis(basis: &mut Vec<f64>, mut vector: Vec<f64>) {
    vectorized(
        #[inline(always)]
        || {
            // What is left of a nearly dependent vector is mostly rounding, and needs a second pass.
            for _ in 0..2 {
                rescale(&mut vector, 1.0);
                for pattern in basis.chunks_exact(vector.len()) {
                    let along = dot(pattern, &vector);
                    vector.iter_mut().zip(pattern).for_each(|(value, part)| *value -= along * part);
                }
                let left = dot(&vector, &vector);
                if left > 1e-4 {
                    rescale(&mut vector, 1.0);
                    return basis.extend(&vector);
                } else if left <= 1e-16 {
                    return;
                }
            }
        },
    );
}

/// The same span in orthonormal rows, which may be fewer.
pub(crate) fn orthonormal(ctx: &Context, rows: ArrayView2<f64>) -> Result<Array2<f64>> {
    let mut basis = ctx.reserve(rows.len(), WHAT)?;
    for row in rows.rows() {
        ctx.poll(0.0)?;
        extend_basis(&mut basis, row.to_vec());
    }
    let shape = (basis.len() / rows.ncols(), rows.ncols());
    Ok(Array2::from_shape_vec(shape, basis).expect("whole rows"))
}

/// The coordinates of the points, which are rows, along at most `count` axes that hold most of their squares.
pub(crate) fn components(
    ctx: &Context,
    points: ArrayView2<f64>,
    count: usize,
) -> Result<Array2<f64>> {
    if points.ncols() <= count {
        return ctx.copy(points, WHAT);
    }
    let mut random = stream(0, Purpose::Direction, 0);
    let mut patterns = ctx.array((count, points.nrows()), WHAT)?;
    patterns.map_inplace(|value| *value = random.sample(StandardNormal));
    for _ in 0..ROUNDS {
        let axes = orthonormal(ctx, ctx.product(patterns.view(), points, WHAT)?.view())?;
        patterns = ctx.product(axes.view(), points.t(), WHAT)?;
    }
    ctx.copy(patterns.t(), WHAT)
}
