//! Confidence intervals of measures that lie between 0 and 1.

/// An estimate with its confidence limits.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Interval {
    pub estimate: f64,
    pub lower: f64,
    pub upper: f64,
}

impl Interval {
    /// Symmetric limits, cut off at 0 and 1.
    pub fn around(estimate: f64, margin: f64) -> Self {
        let [lower, upper] = [estimate - margin, estimate + margin].map(|end| end.clamp(0.0, 1.0));
        Self { estimate, lower, upper }
    }

    /// A share with Wilson's (1927) limits, which keep a width when all or none are hits.
    pub fn share(hits: usize, trials: usize, z: f64) -> Self {
        let (hits, trials, square) = (hits as f64, trials as f64, z * z);
        let margin = z * (hits * (trials - hits) / trials + square / 4.0).sqrt();
        let limits =
            Self::around((hits + square / 2.0) / (trials + square), margin / (trials + square));
        let estimate = hits / trials;
        Self { estimate, lower: limits.lower.min(estimate), upper: limits.upper.max(estimate) }
    }

    /// The mean of independent estimates. Their distances to each limit add in squares (Zou and
    /// Donner 2008).
    pub fn mean(parts: &[Self]) -> Self {
        let count = parts.len() as f64;
        let estimate = parts.iter().map(|part| part.estimate).sum::<f64>() / count;
        let margin = |limit: fn(&Self) -> f64| {
            let squares = parts.iter().map(|part| (limit(part) - part.estimate).powi(2));
            squares.sum::<f64>().sqrt() / count
        };
        Self {
            estimate,
            lower: (estimate - margin(|part| part.lower)).max(0.0),
            upper: (estimate + margin(|part| part.upper)).min(1.0),
        }
    }
}

/// The standard error of a sum of independent parts, which are alike within each of the groups.
/// A group of one has no spread to go by, and gives NaN.
pub(crate) fn spread_within(parts: &[f64], group: impl Fn(usize) -> usize, groups: usize) -> f64 {
    let mut sums = vec![[0.0; 2]; groups];
    for (at, part) in parts.iter().enumerate() {
        let [count, total] = &mut sums[group(at)];
        *count += 1.0;
        *total += part;
    }
    let square = |(at, part): (usize, &f64)| {
        let [count, total] = sums[group(at)];
        (part - total / count).powi(2) * count / (count - 1.0)
    };
    parts.iter().enumerate().map(square).sum::<f64>().sqrt()
}
