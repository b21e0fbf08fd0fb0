//! Testing for clusters: the evidence in real data against that in references without any.

use crate::base::resample::driver::tie_floor;

/// Added to PAC under the logarithm, so that differences next to zero do not decide.
const PAC_OFFSET: f64 = 0.01;
/// Logarithms that vary by less than this between data sets are not scaled up any further.
const LEAST_SPREAD: f64 = 0.1;

/// What speaks for one number of clusters in one data set.
pub(crate) struct Evidence {
    pub pac: f64,
    /// The log ratio of the heights above and below the cut, in the tree of all items. One dominant
    /// axis makes any cut stable, so that only the gap tells two groups from a continuum.
    pub gap: f64,
}

/// `all` has each data set's evidence for each k, the real one last. Every set is scored alike, by its
/// largest z-score among the sets, so the test is exact.
pub(crate) fn corrected_p_values(all: &[Vec<Evidence>]) -> Vec<f64> {
    let sets = all.len() as f64;
    let z_scores = |values: Vec<f64>| -> Vec<f64> {
        let mean = values.iter().sum::<f64>() / sets;
        let spread = (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / sets).sqrt();
        values.iter().map(|value| (value - mean) / spread.max(LEAST_SPREAD)).collect()
    };
    let for_k = |at: usize| -> Vec<f64> {
        let stability = z_scores(all.iter().map(|set| -(set[at].pac + PAC_OFFSET).ln()).collect());
        stability
            .into_iter()
            .zip(z_scores(all.iter().map(|set| set[at].gap).collect()))
            .map(|(a, b)| a.max(b))
            .collect()
    };
    let scores: Vec<Vec<f64>> = (0..all[0].len()).map(for_k).collect();
    let largest: Vec<f64> = (0..all.len())
        .map(|set| scores.iter().map(|scores| scores[set]).fold(f64::MIN, f64::max))
        .collect();
    let reaching =
        |own: f64| largest.iter().filter(|&&largest| largest >= tie_floor(own)).count() as f64;
    scores.iter().map(|scores| reaching(scores[all.len() - 1]) / sets).collect()
}
