//! Read counts as log counts per million.

use super::standardize::prepare_output;
use crate::base::counts::Expression;
use crate::base::runtime::context::begin;
use crate::base::runtime::threads::ranges;
use crate::{Context, Matrix, Result, Values};

/// Samples per task.
const BLOCK: usize = 8;

/// What [`normalize_counts`] found besides the values.
#[derive(Debug, Clone, PartialEq)]
pub struct Normalized {
    /// Each sample's TMM factor. Their product is 1.
    pub factors: Vec<f64>,
    /// Each sample's reads times its factor.
    pub depths: Vec<f64>,
}

/// Writes the log2 counts per million of every gene into `logs`, sample after sample.
///
/// Samples are scaled by the trimmed mean of M values (Robinson and Oshlack 2010), unless the matrix
/// has factors. Two reads at the mean depth are added first. Takes time linear in the size of `x`.
pub fn normalize_counts(ctx: &Context, x: Matrix, logs: &mut [f64]) -> Result<Normalized> {
    begin!(ctx);
    prepare_output(&x, logs, "logs")?;
    let expression = Expression::unfiltered(ctx, x.with_values(Values::Counts))?;
    let by_sample = expression.all().transpose();
    let genes = x.rows();
    let tasks = ranges(x.columns(), BLOCK).zip(logs.chunks_mut(BLOCK * genes));
    ctx.for_each(2 * x.len(), tasks, |_, (samples, logs)| {
        by_sample.copy_rows(samples, 0..genes, logs);
        Ok(())
    })?;
    Ok(Normalized { factors: expression.factors, depths: expression.depths })
}
