//! Making simulated classes as hard to separate as the real ones.

use crate::base::numeric::simd::sum_by;
use crate::base::resample::random::{Purpose, derive_seed};
use crate::classify::{Machines, Training};
use crate::simulate::ExpressionModel;
use crate::study::simulation::synthetic::Synthetic;
use crate::{Context, Matrix, Result};

/// The settings of `Factors::aligned` that are tried in turn, and the data sets drawn for each.
const OVERLAPS: [f64; 5] = [0.0, 0.5, 1.0, 1.5, 1.9];
const TRIALS: usize = 6;
/// Separation is measured with z-scores cut off here, so that a few outliers do not decide it.
const OUTLYING: f64 = 4.0;

/// The overlap at which simulated classes are as well separated as the real ones.
pub(crate) fn match_separation(
    ctx: &Context,
    x: &Matrix,
    classes: &[Vec<usize>],
    seed: u64,
    model: &mut ExpressionModel,
    align: impl Fn(&mut ExpressionModel, f64) -> Result<()>,
) -> Result<f64> {
    let real = separation(ctx, x, classes)?;
    let sizes: Vec<usize> = classes.iter().map(Vec::len).collect();
    let mut previous = (0.0, f64::INFINITY);
    for overlap in OVERLAPS {
        align(model, overlap)?;
        let trials = ctx.map(TRIALS * 20 * x.rows() * sizes[0], TRIALS, |ctx, trial| {
            let seed = derive_seed(seed, Purpose::Fitting, !(trial as u64));
            let drawn = Synthetic::draw(ctx, model, &sizes, 0.0, seed)?;
            separation(ctx, &drawn.x()?, &drawn.classes(ctx)?.columns)
        })?;
        let excess = trials.iter().sum::<f64>() / TRIALS as f64 - real;
        if excess <= 0.0 {
            return Ok(overlap + (overlap - previous.0) * excess / (previous.1 - excess));
        }
        previous = (overlap, excess);
    }
    Ok(previous.0)
}

/// The squared distance between the classes' convex hulls over that between their means, on
/// standardised genes. It is 1 when the difference has nothing in common with the variation.
fn separation(ctx: &Context, x: &Matrix, classes: &[Vec<usize>]) -> Result<f64> {
    let mut data = Training::new(ctx, x, classes, true)?;
    data.values.iter_mut().for_each(|z| *z = z.clamp(-OUTLYING, OUTLYING));
    let mut machines = Machines::new(ctx, &data, 1.0)?;
    machines.solve(ctx, 1e-4)?;
    let (mut weights, mut differences) = (0.0, 0.0);
    for gene in data.values.chunks_exact(data.samples) {
        let mean = |class: usize| {
            sum_by(&gene[data.classes[class].clone()], |z| z) / classes[class].len() as f64
        };
        weights += machines.weight(gene).powi(2);
        differences += (mean(1) - mean(0)).powi(2);
    }
    Ok((4.0 / (weights * differences)).min(1.0))
}
