//! Matrices for ndarray, whose own constructors and operators abort when memory runs out.

use ndarray::linalg::general_mat_mul;
use ndarray::{Array2, ArrayView2, s};

use super::context::Context;
use super::error::Result;
use super::threads::ranges;

/// The rows and columns of a product between two looks for a cancellation.
const BLOCK: usize = 256;

impl Context<'_> {
    /// Zeros, row after row.
    pub(crate) fn array(&self, shape: (usize, usize), what: &str) -> Result<Array2<f64>> {
        let values = self.zeros(shape.0.saturating_mul(shape.1), what)?;
        Ok(Array2::from_shape_vec(shape, values).expect("its own shape"))
    }

    /// A copy, row after row.
    pub(crate) fn copy(&self, values: ArrayView2<f64>, what: &str) -> Result<Array2<f64>> {
        let mut copy = self.array(values.dim(), what)?;
        for rows in ranges(values.nrows(), BLOCK) {
            self.poll(0.0)?;
            copy.slice_mut(s![rows.clone(), ..]).assign(&values.slice(s![rows, ..]));
        }
        Ok(copy)
    }

    /// The matrix product, row after row.
    pub(crate) fn product(
        &self,
        left: ArrayView2<f64>,
        right: ArrayView2<f64>,
        what: &str,
    ) -> Result<Array2<f64>> {
        let mut product = self.array((left.nrows(), right.ncols()), what)?;
        for rows in ranges(left.nrows(), BLOCK) {
            for columns in ranges(right.ncols(), BLOCK) {
                self.poll(0.0)?;
                let (left, right) =
                    (left.slice(s![rows.clone(), ..]), right.slice(s![.., columns.clone()]));
                general_mat_mul(
                    1.0,
                    &left,
                    &right,
                    0.0,
                    &mut product.slice_mut(s![rows.clone(), columns]),
                );
            }
        }
        Ok(product)
    }
}
