//! Testing for clusters: the evidence in real data against that in references without any.

use crate::base::resample::driver::tie_floor;

/// `all` has each data set's measures, `each` for every k, the real set last. Every set is scored alike,
/// by its largest z-score among the sets, so the test is exact. A measure that varies by less than
/// `least_spread` is not scaled up any further.
pub(super) fn corrected_p_values(all: &[&[f64]], each: usize, least_spread: f64) -> Vec<f64> {
    let sets = all.len() as f64;
    let z_scores = |measure: usize| -> Vec<f64> {
        let values = || all.iter().map(move |set| set[measure]);
        let mean = values().sum::<f64>() / sets;
        let spread = (values().map(|value| (value - mean).powi(2)).sum::<f64>() / sets).sqrt();
        values().map(|value| (value - mean) / spread.max(least_spread)).collect()
    };
    let scores: Vec<Vec<f64>> = (0..all[0].len()).map(z_scores).collect();
    let best = |scores: &[Vec<f64>], set: usize| {
        scores.iter().map(|own| own[set]).fold(f64::MIN, f64::max)
    };
    let largest: Vec<f64> = (0..all.len()).map(|set| best(&scores, set)).collect();
    let reaching =
        |own: f64| largest.iter().filter(|&&largest| largest >= tie_floor(own)).count() as f64;
    scores.chunks(each).map(|of_k| reaching(best(of_k, all.len() - 1)) / sets).collect()
}
