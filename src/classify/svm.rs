//! Linear support vector machines with an unpenalised intercept, one for each two classes.
//!
//! They are solved in the dual, on the samples' Gram matrix, by sequential minimal optimisation with
//! the second-order choice of pairs of Fan, Chen and Lin (2005).

use std::ops::Range;

use super::margin::{Free, settle};
use super::training::Training;
use crate::base::numeric::panels::Panels;
use crate::base::numeric::simd::{dot, max_by, vectorized};
use crate::base::runtime::error::{ensure, invalid};
use crate::{Context, Result};

const MAX_STEPS: usize = 20_000_000;
/// Newton steps for more samples than this could not be cancelled promptly.
const MAX_FREE: usize = 1000;
/// Stands in for the curvature between two equal samples.
const LEAST_CURVATURE: f64 = 1e-12;

pub(crate) struct Machines(pub(super) Vec<Machine>);

/// One machine. Its samples are those of its first class, which is negative, then of its second.
pub(super) struct Machine {
    classes: [Range<usize>; 2],
    cost: f64,
    gram: Vec<f64>,
    /// Each sample's dual variable times its sign.
    coefficients: Vec<f64>,
    /// Each sample's sign less its decision value without the intercept.
    residuals: Vec<f64>,
}

impl Machines {
    pub fn new(ctx: &Context, data: &Training, cost: f64) -> Result<Self> {
        ensure!(cost > 0.0 && cost.is_finite(), "cost: is {cost}, but must be positive and finite");
        let samples = data.samples;
        let classes = &data.classes;
        ctx.admit::<f64>(samples.saturating_mul(samples), "the samples' Gram matrix")?;
        let mut gram = Panels::from_fn(ctx, samples, data.spread.len(), |sample, gene| {
            data.gene(gene)[sample]
        })?
        .gram(ctx)?;
        let mut machines = ctx.reserve(classes.len() * (classes.len() - 1) / 2, "the machines")?;
        for (index, first) in classes.iter().enumerate() {
            for second in &classes[index + 1..] {
                let members: Vec<usize> = first.clone().chain(second.clone()).collect();
                let own = match classes.len() {
                    2 => std::mem::take(&mut gram),
                    _ => among(ctx, &gram, samples, &members)?,
                };
                machines.push(Machine {
                    classes: [first.clone(), second.clone()],
                    cost,
                    gram: own,
                    coefficients: vec![0.0; members.len()],
                    residuals: members
                        .iter()
                        .map(|member| if first.contains(member) { -1.0 } else { 1.0 })
                        .collect(),
                });
            }
        }
        Ok(Self(machines))
    }

    /// Optimises from the present coefficients until no two margins disagree by `tolerance`.
    pub fn solve(&mut self, ctx: &Context, tolerance: f64) -> Result<()> {
        vectorized(
            #[inline(always)]
            || {
                for machine in &mut self.0 {
                    machine.solve(ctx, tolerance)?;
                }
                Ok(())
            },
        )
    }

    pub fn coefficients(&self) -> impl Iterator<Item = f64> {
        self.0.iter().flat_map(|machine| machine.coefficients.iter().copied())
    }

    /// The root of a gene's squared weights, summed over the machines.
    pub fn weight(&self, gene: &[f64]) -> f64 {
        vectorized(
            #[inline(always)]
            || {
                let mut squares = 0.0;
                for machine in &self.0 {
                    squares += machine.weight(gene).powi(2);
                }
                squares.sqrt()
            },
        )
    }

    /// Takes a gene out of the data; the coefficients stay feasible.
    pub fn remove(&mut self, gene: &[f64]) {
        let mut own = Vec::with_capacity(gene.len());
        for machine in &mut self.0 {
            let weight = machine.weight(gene);
            own.clear();
            machine.classes.iter().for_each(|class| own.extend_from_slice(&gene[class.clone()]));
            vectorized(
                #[inline(always)]
                || {
                    for ((row, residual), &value) in machine
                        .gram
                        .chunks_exact_mut(own.len())
                        .zip(&mut machine.residuals)
                        .zip(&own)
                    {
                        row.iter_mut().zip(&own).for_each(|(entry, other)| *entry -= value * other);
                        *residual += weight * value;
                    }
                },
            );
        }
    }
}

impl Machine {
    #[inline(always)]
    pub fn weight(&self, gene: &[f64]) -> f64 {
        let (first, second) = self.coefficients.split_at(self.classes[0].len());
        dot(first, &gene[self.classes[0].clone()]) + dot(second, &gene[self.classes[1].clone()])
    }

    #[inline(always)]
    fn bounds(&self, sample: usize) -> [f64; 2] {
        if sample < self.classes[0].len() { [-self.cost, 0.0] } else { [0.0, self.cost] }
    }

    /// How far a coefficient may rise, and how far fall.
    #[inline(always)]
    fn room(&self, sample: usize) -> (f64, f64) {
        let [floor, ceiling] = self.bounds(sample);
        (ceiling - self.coefficients[sample], self.coefficients[sample] - floor)
    }

    /// At the optimum, the residuals that may rise lie below those that may fall, about the intercept.
    pub fn intercept(&self) -> f64 {
        let (mut low, mut high) = (f64::NEG_INFINITY, f64::INFINITY);
        for (sample, &residual) in self.residuals.iter().enumerate() {
            let (up, down) = self.room(sample);
            low = if up > 0.0 { low.max(residual) } else { low };
            high = if down > 0.0 { high.min(residual) } else { high };
        }
        low.midpoint(high)
    }

    /// Takes steps of two samples and, whenever those have cost about as much, Newton steps.
    #[inline(always)]
    fn solve(&mut self, ctx: &Context, tolerance: f64) -> Result<()> {
        let n = self.coefficients.len();
        let round = 4 * n;
        let mut since_newton = 0;
        for _ in 0..MAX_STEPS.div_ceil(round) {
            if self.step_pairs(ctx, round, tolerance)? {
                return Ok(());
            }
            since_newton += round;
            let free = self.free();
            if free.len() <= MAX_FREE && free.len().pow(3) <= 8 * n * since_newton {
                for (sample, moved) in settle(ctx, free, |a, b| self.gram[a * n + b])? {
                    let change = moved - std::mem::replace(&mut self.coefficients[sample], moved);
                    let products = self.residuals.iter_mut().zip(&self.gram[sample * n..]);
                    products.for_each(|(residual, product)| *residual -= change * product);
                }
                since_newton = 0;
            }
        }
        Err(invalid!(
            "cost: the support vector machine did not converge; lower the cost, or standardise the genes"
        ))
    }

    fn free(&self) -> Vec<Free> {
        let all = self.coefficients.iter().zip(&self.residuals).enumerate();
        all.map(|(sample, (&coefficient, &residual))| Free {
            sample,
            coefficient,
            bounds: self.bounds(sample),
            residual,
        })
        .filter(|own| own.bounds[0] < own.coefficient && own.coefficient < own.bounds[1])
        .collect()
    }

    /// Returns whether the optimum was reached within so many steps.
    #[inline(always)]
    fn step_pairs(&mut self, ctx: &Context, steps: usize, tolerance: f64) -> Result<bool> {
        let n = self.coefficients.len();
        let diagonal: Vec<f64> = self.gram.iter().step_by(n + 1).copied().collect();
        // Infinity where a coefficient cannot move that way, so that searches need no branches.
        let barrier = |room: f64| if room > 0.0 { 0.0 } else { f64::INFINITY };
        let (mut no_rise, mut no_fall): (Vec<f64>, Vec<f64>) = (0..n)
            .map(|sample| self.room(sample))
            .map(|(up, down)| (barrier(up), barrier(down)))
            .unzip();
        let mut merit = vec![0.0; n];
        for step in 1..=steps {
            if step % 1024 == 0 {
                ctx.poll(0.0)?;
            }
            merit
                .iter_mut()
                .zip(&self.residuals)
                .zip(&no_rise)
                .for_each(|((merit, r), barrier)| *merit = r - barrier);
            let (i, highest) = largest(&merit);
            let row_i = &self.gram[i * n..][..n];
            let mut is_optimal = true;
            for (((merit, residual), barrier), (own, shared)) in
                merit.iter_mut().zip(&self.residuals).zip(&no_fall).zip(diagonal.iter().zip(row_i))
            {
                let gap = highest - residual - barrier;
                let curvature = diagonal[i] + own - 2.0 * shared;
                is_optimal &= gap < tolerance;
                *merit = gap * gap.abs()
                    / if curvature > LEAST_CURVATURE { curvature } else { LEAST_CURVATURE };
            }
            if is_optimal {
                return Ok(true);
            }
            let (j, gain) = largest(&merit);
            let (up, down) = (self.room(i).0, self.room(j).1);
            let length = (gain / (highest - self.residuals[j])).min(up).min(down);
            for ((residual, a), b) in
                self.residuals.iter_mut().zip(row_i).zip(&self.gram[j * n..][..n])
            {
                *residual -= length * (a - b);
            }
            for (sample, change) in [(i, length), (j, -length)] {
                // A coefficient within rounding of a bound is put on it.
                let moved = self.coefficients[sample] + change;
                self.coefficients[sample] = if moved.abs() > self.cost * (1.0 - 4.0 * f64::EPSILON)
                {
                    self.cost.copysign(moved)
                } else {
                    moved
                };
                let (up, down) = self.room(sample);
                (no_rise[sample], no_fall[sample]) = (barrier(up), barrier(down));
            }
        }
        Ok(false)
    }
}

/// The part of a Gram matrix that holds these samples.
fn among(ctx: &Context, gram: &[f64], samples: usize, members: &[usize]) -> Result<Vec<f64>> {
    let mut own = ctx.reserve(members.len().pow(2), "the samples' Gram matrix")?;
    for (row, a) in members.iter().enumerate() {
        if row % 64 == 63 {
            ctx.poll(0.0)?;
        }
        own.extend(members.iter().map(|b| gram[a * samples + b]));
    }
    Ok(own)
}

/// The first of the largest values, and its position.
#[inline(always)]
fn largest(values: &[f64]) -> (usize, f64) {
    let most = max_by(values, |value| value);
    (values.iter().position(|&value| value == most).unwrap_or(0), most)
}
