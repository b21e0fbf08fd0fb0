//! Data without groups that keep the features' means and every covariance between them.
//!
//! Turning the items about their mean by a random rotation does that exactly. If the items are a
//! sample from one normal law, the rotated data are as likely as the real ones.

use rand::Rng;
use rand_distr::StandardNormal;

use crate::base::numeric::simd::{dot, vectorized};
use crate::base::numeric::standardize::{center, rescale};
use crate::base::resample::random::Stream;
use crate::cluster::distance::items::ItemView;
use crate::{Context, Result};

/// The items' spread about their mean, as loadings on orthonormal patterns over the items.
pub(crate) struct References {
    count: usize,
    means: Vec<f64>,
    /// For each feature, its loading on each pattern.
    loadings: Vec<f64>,
    patterns: usize,
}

impl References {
    /// Missing values are an error.
    pub fn new(ctx: &Context, items: &ItemView) -> Result<Self> {
        let count = items.count();
        let features = items.features();
        let by_feature = items.0.transpose();
        let [rows, columns] = [features, count].map(|len| (0..len).collect::<Vec<_>>());
        let mut values = by_feature.copy_finite(ctx, &rows, &columns)?;
        let (mut means, mut basis) = (Vec::new(), Vec::new());
        for (feature, values) in values.chunks_exact_mut(count).enumerate() {
            ctx.poll(feature as f64 / features as f64)?;
            by_feature.ensure_complete(ctx, feature, 0..count)?;
            let origin = values[0];
            center(values);
            means.push(origin - values[0]);
            if basis.len() < count * (count - 1) {
                extend_basis(&mut basis, values.to_vec());
            }
        }
        let patterns = basis.len() / count;
        let mut loadings = ctx.reserve(features * patterns, "a working copy of x")?;
        for values in values.chunks_exact(count) {
            ctx.poll(1.0)?;
            vectorized(
                #[inline(always)]
                || loadings.extend(basis.chunks_exact(count).map(|pattern| dot(pattern, values))),
            );
        }
        Ok(Self { count, means, loadings, patterns })
    }

    /// A reference, item after item: the same loadings on random patterns.
    pub fn draw(&self, ctx: &Context, random: &mut Stream) -> Result<Vec<f64>> {
        let count = self.count;
        let patterns = self.patterns;
        let mut basis = Vec::new();
        while basis.len() < patterns * count {
            ctx.poll(0.0)?;
            extend_basis(&mut basis, (0..count).map(|_| random.sample(StandardNormal)).collect());
        }
        let mut values = ctx.reserve(count * self.means.len(), "a reference")?;
        for item in 0..count {
            ctx.poll(0.0)?;
            let scores: Vec<f64> = basis.iter().skip(item).step_by(count).copied().collect();
            vectorized(
                #[inline(always)]
                || {
                    for (feature, mean) in self.means.iter().enumerate() {
                        values.push(mean + dot(&scores, &self.loadings[feature * patterns..]));
                    }
                },
            );
        }
        Ok(values)
    }
}

/// Adds the part of `vector` that is centred and orthogonal to the basis, if there is any.
fn extend_basis(basis: &mut Vec<f64>, mut vector: Vec<f64>) {
    vectorized(
        #[inline(always)]
        || {
            center(&mut vector);
            rescale(&mut vector, 1.0);
            for pattern in basis.chunks_exact(vector.len()) {
                let along = dot(pattern, &vector);
                vector.iter_mut().zip(pattern).for_each(|(value, part)| *value -= along * part);
            }
            if dot(&vector, &vector) > 1e-12 && rescale(&mut vector, 1.0) {
                basis.extend(&vector);
            }
        },
    );
}
