//! From log odds to probabilities.

/// Turns logarithms into shares in proportion to their exponentials, and returns the log of their total.
pub(crate) fn to_shares(logs: &mut [f64]) -> f64 {
    let most = logs.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    logs.iter_mut().for_each(|share| *share = (*share - most).exp());
    let total: f64 = logs.iter().sum();
    logs.iter_mut().for_each(|share| *share /= total);
    most + total.ln()
}

/// The same shares, as a new list.
pub(crate) fn softmax(logs: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut shares: Vec<f64> = logs.collect();
    to_shares(&mut shares);
    shares
}
