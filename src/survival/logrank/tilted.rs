//! The permutation p-value of two groups' log-rank chi-square, by importance sampling.
//!
//! The chi-square is no sum of scores, since its variance changes with the labels; and with few
//! events its law is nearly a lattice. So it is sampled, but not blindly: labels are dealt as by a Cox
//! model whose typical chi-square is the observed one. Each hit counts by the ratio of its plain to
//! its tilted probability. So the estimate is unbiased, and its relative error hardly depends on how
//! small p is.

use super::dealing::{Dealing, LANES};
use super::permutation::Exchange;
use crate::base::numeric::tails::Tail;
use crate::base::resample::random::{Purpose, stream};
use crate::{Context, Result};

/// Sampling ends at this relative standard error…
const FINE: f64 = 0.02;
/// …or, after this many subjects have been dealt, at this one…
const ENOUGH_WORK: usize = 300_000;
const COARSE: f64 = 0.06;
/// …or at this one if p is below a millionth, where its size is what matters…
const ROUGH: f64 = 0.2;
/// …or after this many batches.
const MOST_BATCHES: usize = 2000;
/// Chi-squares this close count as equal, since they are summed in single precision.
const TIE: f64 = 1e-4;
/// No subject's odds are multiplied by more than e to this power.
const MOST_TILT: f32 = 18.0;

/// The chance that the chi-square reaches `observed`, and how many arrangements were drawn. `None` if
/// the subjects are too many to be dealt, or no arrangement reached it.
pub(crate) fn tilted_p(
    ctx: &Context,
    exchange: &Exchange,
    observed: f64,
    seed: u64,
) -> Result<Option<(Tail, usize)>> {
    let Some(dealing) = Dealing::new(ctx, exchange)? else { return Ok(None) };
    let floor = observed * (1.0 - TIE) - 1e-9;
    let [up, down] = tilts(ctx, &dealing, observed.sqrt() as f32)?;
    let odds = [dealing.odds(ctx, up)?, dealing.odds(ctx, down)?];
    let mut sides = [Hits { scale: f64::NEG_INFINITY, sums: [0.0; 2], batches: 0 }; 2];
    let mut wanted = [2, 2];
    let affordable = ENOUGH_WORK / (LANES * dealing.len());
    loop {
        let tasks: Vec<(usize, usize)> = (0..2)
            .flat_map(|side| (sides[side].batches..wanted[side]).map(move |batch| (side, batch)))
            .collect();
        let found =
            ctx.map(tasks.len() * dealing.len() * LANES / 5, tasks.len(), |ctx, task| {
                let (side, batch) = tasks[task];
                let mut random = stream(seed, Purpose::Tilting, (2 * batch + side) as u64);
                let hit = |[score, variance, log_weight]: [f64; 3]| {
                    let chi_square = if variance > 1e-12 { score * score / variance } else { 0.0 };
                    (chi_square >= floor && (score > 0.0) == (side == 0)).then_some(log_weight)
                };
                Ok(dealing
                    .deal(ctx, &odds[side], &mut random)?
                    .into_iter()
                    .filter_map(hit)
                    .collect::<Vec<f64>>())
            })?;
        tasks.iter().zip(found).for_each(|(&(side, _), hits)| sides[side].add(&hits));

        let scale = sides[0].scale.max(sides[1].scale);
        let [(first, first_error), (second, second_error)] = sides.map(|side| side.estimate(scale));
        let p = first + second;
        let batches = sides[0].batches + sides[1].batches;
        let error = first_error.hypot(second_error) / p;
        let coarse = if scale + p.ln() < 1e-6_f64.ln() { ROUGH } else { COARSE };
        if error <= FINE || error <= coarse && batches >= affordable || batches >= MOST_BATCHES {
            return Ok(
                (p > 0.0).then(|| (Tail::from_log((scale + p.ln()).min(0.0)), batches * LANES))
            );
        }
        // Each side gets batches in proportion to its spread, but at most four times those so far.
        let errors = [first_error, second_error];
        let spreads = [0, 1].map(|side| errors[side] * (sides[side].batches as f64).sqrt() / p);
        let total = spreads[0] + spreads[1];
        let goal = (total / (affordable.max(1) as f64).sqrt()).clamp(FINE, coarse);
        for side in 0..2 {
            let needed = 1.05 * spreads[side] * total / (goal * goal);
            let done = sides[side].batches;
            wanted[side] =
                if p > 0.0 { (needed.ceil() as usize).clamp(done, 4 * done) } else { 4 * done };
        }
        if wanted[0] + wanted[1] == batches {
            wanted[usize::from(spreads[1] > spreads[0])] += 2;
        }
    }
}

/// For each side, the log hazard ratio at which the mean path reaches this root of a chi-square.
fn tilts(ctx: &Context, dealing: &Dealing, root: f32) -> Result<[f32; 2]> {
    const RUNGS: usize = LANES / 2;
    let ladder = |rung: usize| MOST_TILT * ((rung + 1) as f32 / RUNGS as f32).powi(3);
    let thetas =
        std::array::from_fn(|at| if at < RUNGS { ladder(at) } else { -ladder(at - RUNGS) });
    let paths = dealing.mean_paths(ctx, thetas)?;
    Ok([0, RUNGS].map(|first| {
        let (mut theta, mut reached) = (0.0, 0.0);
        for (&next, &path) in thetas.iter().zip(&paths).skip(first).take(RUNGS) {
            if path >= root {
                return theta + (next - theta) * (root - reached) / (path - reached).max(1e-9);
            } else if next.abs() > 1.0 && path < 1.002 * reached {
                // The most extreme arrangement is near, and more tilt would hide its neighbours.
                break;
            }
            (theta, reached) = (next, path);
        }
        theta
    }))
}

/// The sums of one side's weighted hits and of their squares, in units of exp(`scale`).
#[derive(Clone, Copy)]
struct Hits {
    scale: f64,
    sums: [f64; 2],
    batches: usize,
}

impl Hits {
    fn add(&mut self, log_weights: &[f64]) {
        let scale = log_weights.iter().copied().fold(self.scale, f64::max);
        if scale > self.scale {
            let shrink = (self.scale - scale).exp();
            self.scale = scale;
            self.sums = [self.sums[0] * shrink, self.sums[1] * shrink * shrink];
        }
        for weight in log_weights.iter().map(|log| (log - scale).exp()) {
            self.sums = [self.sums[0] + weight, self.sums[1] + weight * weight];
        }
        self.batches += 1;
    }

    /// This side's probability and its standard error, in units of exp(`scale`).
    fn estimate(&self, scale: f64) -> (f64, f64) {
        if self.sums[0] == 0.0 {
            return (0.0, 0.0);
        }
        let draws = (self.batches * LANES) as f64;
        let unit = (self.scale - scale).exp();
        let mean = self.sums[0] / draws;
        (unit * mean, unit * ((self.sums[1] / draws - mean * mean).max(0.0) / draws).sqrt())
    }
}
