//! A threshold from the similarities themselves: where a pair becomes more likely related than not,
//! in a mixture of two normal laws.

use crate::Result;
use crate::base::numeric::simd::max_by;
use crate::base::numeric::tails::critical_z;

const BINS: usize = 256;
const ITERATIONS: usize = 200;
/// Related pairs must lie this many of the unrelated pairs' standard deviations above them.
const LEAST_SEPARATION: f64 = 2.0;

#[derive(Clone, Copy)]
struct Component {
    weight: f64,
    mean: f64,
    sd: f64,
}

impl Component {
    /// The law of the bins, in bin units, each counted with this weight.
    fn fit(weights: impl Fn(usize) -> f64) -> Self {
        let (mut weight, mut sum, mut squares) = (0.0, 0.0, 0.0);
        for bin in 0..BINS {
            let (own, at) = (weights(bin), bin as f64);
            weight += own;
            sum += own * at;
            squares += own * (at * at);
        }
        let mean = sum / weight;
        Self { weight, mean, sd: (squares / weight - mean * mean).max(1.0).sqrt() }
    }

    fn log_density(&self, at: f64) -> f64 {
        (self.weight / self.sd).ln() - ((at - self.mean) / self.sd).powi(2) / 2.0
    }
}

/// What a sample of similarities says about unrelated pairs.
pub(super) struct Background {
    /// Their mean similarity.
    pub mean: f64,
    /// Its standard deviation.
    pub sd: f64,
    /// Without a second component, this gives an item half a neighbour by chance.
    pub threshold: f64,
}

pub(super) fn background(similarities: &[f64], items: usize) -> Result<Background> {
    let least = -max_by(similarities, |value| -value);
    let most = max_by(similarities, |value| value);
    let width = (most - least) / (BINS - 1) as f64;
    if width <= 1e-12 * most.abs() {
        // Items that are all equally alike are one cluster, if they are alike at all.
        return Ok(Background { mean: 0.0, sd: 0.0, threshold: (most / 2.0).max(0.0) });
    }
    let mut counts = [0.0; BINS];
    similarities.iter().for_each(|value| counts[((value - least) / width).round() as usize] += 1.0);
    let all = Component::fit(|bin| counts[bin]);

    // Related pairs may be a few or most of all, so the fit starts from several divisions.
    let fits =
        [-2.5, -1.5, -0.5, 0.5, 2.0, 3.5].map(|z| fit_mixture(&counts, all.mean + z * all.sd));
    let separated = fits.into_iter().filter(|(_, [low, high])| are_distinct(low, high));
    let crossing = separated.max_by(|a, b| a.0.total_cmp(&b.0)).and_then(|(_, [low, high])| {
        let steps = (0..8 * BINS)
            .map(|step| step as f64 / 8.0)
            .filter(|&at| at >= low.mean + LEAST_SEPARATION * low.sd);
        steps
            .into_iter()
            .find(|&at| high.log_density(at) >= low.log_density(at))
            .map(|at| (low, at))
    });
    let mut above = 0.0;
    let observed = (0..BINS).rfind(|&bin| {
        above += counts[bin];
        above > all.weight / (2.0 * items as f64)
    });
    let by_chance = (all.mean + critical_z(1.0 - 1.0 / items as f64)? * all.sd)
        .min(observed.unwrap_or(0) as f64 + 0.5);
    let (law, threshold) = crossing.unwrap_or((all, by_chance));
    Ok(Background {
        mean: least + width * law.mean,
        sd: width * law.sd,
        threshold: least + width * threshold,
    })
}

/// A small lower component can be just the tail of the other, so more is asked of it.
fn are_distinct(low: &Component, high: &Component) -> bool {
    let gap = high.mean - low.mean;
    let share = low.weight / (low.weight + high.weight);
    gap >= LEAST_SEPARATION * low.sd
        && (share >= 0.4 || share >= 0.03 && gap >= 2.5 * low.sd.max(high.sd))
}

/// The log likelihood and the components, by expectation-maximisation.
fn fit_mixture(counts: &[f64; BINS], division: f64) -> (f64, [Component; 2]) {
    let mut related: [f64; BINS] = std::array::from_fn(|bin| f64::from(bin as f64 > division));
    let mut fit = (f64::NEG_INFINITY, [Component { weight: 0.0, mean: f64::NAN, sd: 1.0 }; 2]);
    for _ in 0..ITERATIONS {
        let parts = [
            Component::fit(|bin| counts[bin] * (1.0 - related[bin])),
            Component::fit(|bin| counts[bin] * related[bin]),
        ];
        let mut loglik = 0.0;
        for bin in (0..BINS).filter(|&bin| counts[bin] > 0.0) {
            let [low, high] = parts.map(|part| part.log_density(bin as f64));
            related[bin] = 1.0 / (1.0 + (low - high).exp());
            loglik += counts[bin] * (low.max(high) + (-(low - high).abs()).exp().ln_1p());
        }
        let gain = loglik - std::mem::replace(&mut fit, (loglik, parts)).0;
        if gain.is_nan() || gain < 1e-2 {
            break;
        }
    }
    fit
}
