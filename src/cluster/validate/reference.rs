//! Data without groups that keep the features' means, their covariances, and each item's level of noise.
//!
//! Each item's deviation from the mean is divided by its noise, the items are turned by a random
//! rotation, and the noise is multiplied back. If the items are a sample from one normal law, each with
//! a scale of its own, the rotated data are as likely as the real ones.

use ndarray::{Array1, Array2, ArrayView2, Axis, Zip};
use rand::RngExt;
use rand_distr::StandardNormal;

use crate::base::numeric::ranks::median;
use crate::base::resample::random::Stream;
use crate::cluster::partition::components::{components, extend_basis, orthonormal};
use crate::{Context, Result};

/// Noise is what an item has beyond this many principal components.
const SIGNAL: usize = 8;
/// Rounds in which the noise and the components are estimated from each other.
const ROUNDS: usize = 4;
/// The least noise, as a share of the median. Repeats of a sample would otherwise draw a component to
/// themselves, and so seem to have none.
const QUIETEST: f64 = 0.4;
/// Fewer features do not tell an item's noise.
const LEAST_FEATURES: usize = 30;
const WHAT: &str = "the references";

/// The items' spread about their mean, as loadings on orthonormal patterns over the items.
pub(crate) struct References {
    means: Array1<f64>,
    noise: Array1<f64>,
    /// For each pattern, each feature's loading.
    loadings: Array2<f64>,
}

impl References {
    /// The items are rows, complete and finite. They stand for `features` features, which may be more.
    pub fn new(ctx: &Context, items: ArrayView2<f64>, features: usize) -> Result<Self> {
        let count = items.nrows();
        let mut evened = ctx.array(items.dim(), WHAT)?;
        let mut noise = Array1::ones(count);
        let signal = SIGNAL.min(count / 5).min(features / 4);
        for round in (0..=ROUNDS).filter(|_| features >= LEAST_FEATURES && signal > 0) {
            even(ctx, items, &noise, &mut evened)?;
            let mut left = evened.map_axis(Axis(1), |item| item.dot(&item));
            let squares = left.sum();
            if round > 0 {
                let scores = components(ctx, evened.view(), signal)?;
                left -= &scores.map_axis(Axis(1), |item| item.dot(&item));
                // An item pulls the components and the mean towards itself, which hides part of its noise.
                let weights = noise.mapv(|noise: f64| noise.powi(-2));
                let leverage =
                    orthonormal(ctx, scores.t())?.mapv(|part| part * part).sum_axis(Axis(0))
                        + &weights / weights.sum();
                left /= &leverage.mapv(|leverage| (1.0 - leverage).max(0.05));
            }
            let found = left.mapv(|squares| squares.max(0.0).sqrt()) * &noise;
            let typical = median(&mut found.to_vec());
            // Data of a rank that low have no noise to even out.
            if typical <= 1e-6 * squares.sqrt() / count as f64 {
                noise.fill(1.0);
                break;
            }
            noise = found.mapv(|noise| (noise / typical).max(QUIETEST));
        }
        let means = even(ctx, items, &noise, &mut evened)?;
        let mut basis = ctx.reserve(count.min(items.ncols() + 1) * count, WHAT)?;
        extend_basis(&mut basis, noise.iter().map(|noise| noise.recip()).collect());
        for feature in evened.columns() {
            ctx.poll(0.0)?;
            if basis.len() < count * count {
                extend_basis(&mut basis, feature.to_vec());
            }
        }
        Ok(Self {
            means,
            noise,
            loadings: ctx.product(patterns(&basis, count), evened.view(), WHAT)?,
        })
    }

    /// A reference, with items in rows: the same loadings on random patterns.
    pub fn draw(&self, ctx: &Context, random: &mut Stream) -> Result<Array2<f64>> {
        let count = self.noise.len();
        let mut basis = ctx.reserve((self.loadings.nrows() + 1) * count, WHAT)?;
        extend_basis(&mut basis, self.noise.iter().map(|noise| noise.recip()).collect());
        while basis.len() <= self.loadings.nrows() * count {
            ctx.poll(0.0)?;
            extend_basis(&mut basis, (0..count).map(|_| random.sample(StandardNormal)).collect());
        }
        let turned = ctx.product(patterns(&basis, count).t(), self.loadings.view(), WHAT)?;
        Ok(turned * self.noise.view().insert_axis(Axis(1)) + &self.means)
    }
}

/// The features' means, weighted by precision. `evened` gets the items' deviations from them over their noise.
fn even(
    ctx: &Context,
    items: ArrayView2<f64>,
    noise: &Array1<f64>,
    evened: &mut Array2<f64>,
) -> Result<Array1<f64>> {
    let weights = noise.mapv(|noise| noise.powi(-2));
    let means = ctx.product(weights.view().insert_axis(Axis(0)), items, WHAT)?.remove_axis(Axis(0))
        / weights.sum();
    for ((out, item), noise) in evened.rows_mut().into_iter().zip(items.rows()).zip(noise) {
        ctx.poll(0.0)?;
        Zip::from(out)
            .and(item)
            .and(&means)
            .for_each(|out, value, mean| *out = (value - mean) / noise);
    }
    Ok(means)
}

/// A basis without its first vector, which stands for the mean.
fn patterns(basis: &[f64], count: usize) -> ArrayView2<'_, f64> {
    ArrayView2::from_shape((basis.len() / count - 1, count), &basis[count..])
        .expect("whole patterns")
}
