//! The likelihoods of small regressions, for tests of what a term adds.
//!
//! Terms come with one in each row and a sample in each column, and an intercept is implied. Each
//! function returns the log likelihood, up to a constant, and the number of free coefficients.

use crate::base::numeric::ldl::{Ldl, packed};
use crate::base::numeric::simd::dot;
use crate::base::numeric::softmax::to_shares;
use crate::base::numeric::standardize::{center, project_out, rescale};
use crate::base::runtime::error::ensure;
use crate::{Context, Result};

/// The share of a term's spread below which it adds nothing to the earlier ones.
const REDUNDANT: f64 = 1e-6;
/// Under separation each step gains a constant share of what is left, so this many leave nothing.
const MAX_STEPS: usize = 100;
/// Time grows with their square per sample.
const MAX_COEFFICIENTS: usize = 2000;

/// Orthonormal vectors that span the intercept and the terms, one after the other.
fn basis(ctx: &Context, terms: &[f64], samples: usize) -> Result<Vec<f64>> {
    let mut basis = ctx.reserve(terms.len() + samples, "the covariates")?;
    basis.resize(samples, (samples as f64).sqrt().recip());
    for term in terms.chunks_exact(samples) {
        ctx.poll(0.0)?;
        let known = basis.len();
        basis.extend(term);
        let (earlier, own) = basis.split_at_mut(known);
        if !(take_out(earlier, own) > REDUNDANT && rescale(own, 1.0)) {
            basis.truncate(known);
        }
    }
    Ok(basis)
}

/// Leaves the residuals of the standardised values, and returns their length.
fn take_out(basis: &[f64], values: &mut [f64]) -> f64 {
    center(values);
    if !rescale(values, 1.0) {
        return 0.0;
    }
    project_out(basis.chunks_exact(values.len()), values);
    dot(values, values).sqrt()
}

/// Least squares. Residuals within rounding count as equally good fits.
pub(crate) fn least_squares(ctx: &Context, terms: &[f64], y: &[f64]) -> Result<(f64, usize)> {
    let basis = basis(ctx, terms, y.len())?;
    let length = take_out(&basis, &mut ctx.collect(y.iter().copied(), "the samples")?);
    Ok((-(y.len() as f64) * length.max(1e-12).ln(), basis.len() / y.len()))
}

/// Logistic regression of classes numbered from 0, multinomial for more than two, by Newton's method.
pub(crate) fn logistic(
    ctx: &Context,
    terms: &[f64],
    class: &[usize],
    classes: usize,
) -> Result<(f64, usize)> {
    let samples = class.len();
    let basis = basis(ctx, terms, samples)?;
    let width = basis.len() / samples;
    let size = width * (classes - 1);
    ensure!(
        size <= MAX_COEFFICIENTS,
        "covariates: with these classes the test needs {size} coefficients, but the limit is {MAX_COEFFICIENTS}"
    );
    let x = |sample: usize, at: usize| basis[at % width * samples + sample];
    // The last class is the reference. Returns the log chance of the sample's own class.
    let chances = |beta: &[f64], sample: usize, out: &mut [f64]| {
        out.fill(0.0);
        beta.iter().enumerate().for_each(|(at, beta)| out[at / width] += beta * x(sample, at));
        let own = out[class[sample]];
        own - to_shares(out)
    };
    let mut p = vec![0.0; classes];
    let mut beta = vec![0.0; size];
    let mut loglik = -(samples as f64) * (classes as f64).ln();
    let mut information: Vec<f64> = ctx.zeros(packed(size, 0), "the information matrix")?;
    let mut solver = Ldl::default();
    for _ in 0..MAX_STEPS {
        let mut step = vec![0.0; size];
        information.fill(0.0);
        for (sample, &own) in class.iter().enumerate() {
            if sample % 64 == 0 {
                ctx.poll(0.0)?;
            }
            chances(&beta, sample, &mut p);
            for (a, slope) in step.iter_mut().enumerate() {
                let k = a / width;
                *slope += (f64::from(own == k) - p[k]) * x(sample, a);
                for (b, entry) in information[packed(a, 0)..][..=a].iter_mut().enumerate() {
                    let weight = p[k] * (f64::from(b / width == k) - p[b / width]);
                    *entry += weight * x(sample, a) * x(sample, b);
                }
            }
        }
        solver.factor(size, |a, b| information[packed(a, b)], |_| 1e-15);
        if solver.solve(&mut step) < 1e-11 {
            break;
        }
        let better = (0..30).find_map(|halvings| {
            let stride = 0.5_f64.powi(halvings);
            let trial: Vec<f64> =
                beta.iter().zip(&step).map(|(b, step)| b + stride * step).collect();
            let found: f64 = (0..samples).map(|sample| chances(&trial, sample, &mut p)).sum();
            (found > loglik).then_some((trial, found))
        });
        let Some(better) = better else { break };
        (beta, loglik) = better;
    }
    Ok((loglik, size))
}
