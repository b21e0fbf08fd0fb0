//! The correlation between the genes' latent scores within a class, as factors plus own noise.

use nalgebra::DMatrix;
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};
use rand::RngExt;
use rand_distr::StandardNormal;

use super::margins::to_scores;
use crate::base::numeric::ranks::median;
use crate::base::numeric::simd::dot;
use crate::base::numeric::standardize::{center, rescale};
use crate::base::resample::random::{Purpose, stream};
use crate::classify::Training;
use crate::{Context, Result};

/// Every gene keeps this much noise of its own, so that no sample is a mixture of real ones.
const LEAST_NOISE: f64 = 0.02;
/// Factors with less than this share of the variance are left to the genes' own noise.
const LEAST_VARIANCE: f64 = 1e-4;
/// Scores and spreads depend on each other, and are estimated in turn this many times.
const SPREAD_STEPS: usize = 2;
const SPECTRUM_STEPS: u64 = 25;
const SPECTRA_PER_STEP: usize = 3;

pub(crate) struct Factors {
    /// A gene in each row. Each column has the mean square in `variances`.
    loadings: Array2<f64>,
    variances: Array1<f64>,
    /// What own noise adds to each eigenvalue of the samples' Gram matrix.
    floor: f64,
    /// How widely each sample's scores are spread; their mean square is 1.
    pub spreads: Vec<f64>,
}

impl Factors {
    pub fn fit(ctx: &Context, data: &Training, seed: u64) -> Result<Self> {
        let genes = data.center.len();
        let samples = data.samples;
        // nalgebra holds a few square matrices at a time.
        ctx.admit::<[f64; 4]>(samples.saturating_mul(samples), "the samples' products")?;
        let mut spreads = vec![1.0; samples];
        for _ in 0..SPREAD_STEPS {
            spreads = sample_spreads(&scores(ctx, data, &spreads)?, data);
        }
        let residuals = residuals(ctx, data, &spreads)?;
        let eigen = gram(residuals.view()).symmetric_eigen();
        let mut order: Vec<usize> = (0..samples).filter(|&k| eigen.eigenvalues[k] > 1e-9).collect();
        order.sort_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));
        let observed: Vec<f64> = order.iter().map(|&k| eigen.eigenvalues[k]).collect();
        let floor = observed.last().copied().unwrap_or(0.0);
        // Independent genes spread the eigenvalues up to the edge of Marchenko and Pastur's law.
        let df = (samples - 2) as f64;
        let edge = (1.0 + (df / genes as f64).sqrt()).powi(2) * observed.iter().sum::<f64>() / df;
        let mut variances = match observed.first().is_some_and(|&largest| largest > 1.1 * edge) {
            true => deconvolve(ctx, &observed, floor, samples - 2, seed)?,
            false => Vec::new(),
        };
        variances.retain(|&variance| variance > LEAST_VARIANCE);
        let weights = Array2::from_shape_fn((samples, variances.len()), |(sample, factor)| {
            eigen.eigenvectors[(sample, order[factor])]
                * (variances[factor] / observed[factor]).sqrt()
        });
        let loadings = ctx.product(residuals.view(), weights.view(), "the loadings")?;
        Ok(Self { loadings, variances: variances.into(), floor, spreads })
    }

    /// The loadings, gene after gene, and the genes' own noise.
    ///
    /// A sparse effect points away from the factors, which makes classes easier to separate than real
    /// ones. `overlap` undoes that: up to 1 it turns the factors towards the effect, and from there to
    /// 2 it takes away own noise.
    pub fn aligned(
        &self,
        ctx: &Context,
        effect: ArrayView1<f64>,
        overlap: f64,
    ) -> Result<(Vec<f64>, Vec<f64>)> {
        let along =
            effect.dot(&self.loadings) / effect.len() as f64 / (&self.variances + self.floor);
        let outside = (&effect - self.loadings.dot(&along)) * overlap.min(1.0);
        let turn = &along / (along.dot(&along) + 1e-12);
        let mut loadings = ctx.copy(self.loadings.view(), "the loadings")?;
        let noise = loadings.axis_iter_mut(Axis(0)).zip(outside).map(|(mut gene, outside)| {
            let own = ((1.0 - gene.dot(&gene)) * (2.0 - overlap).min(1.0)).max(LEAST_NOISE);
            gene.scaled_add(outside, &turn);
            let total = gene.dot(&gene) + own;
            gene /= total.sqrt();
            (own / total).sqrt()
        });
        let noise = noise.collect();
        Ok((loadings.into_raw_vec_and_offset().0, noise))
    }
}

/// The scores of the ranks within classes, with a gene in each row.
fn scores(ctx: &Context, data: &Training, spreads: &[f64]) -> Result<Array2<f64>> {
    let mut scores = ctx.collect(data.values.iter().copied(), "the genes' scores")?;
    to_scores(ctx, &mut scores, &data.classes, spreads)?;
    Ok(Array2::from_shape_vec((data.center.len(), data.samples), scores).expect("a full copy"))
}

/// Each gene's deviations within classes, as a unit vector.
///
/// They lie midway between its scores and its standardised values. Scores alone forget that many genes
/// have their outliers in the same samples, and give correlations that are too weak.
fn residuals(ctx: &Context, data: &Training, spreads: &[f64]) -> Result<Array2<f64>> {
    let mut residuals = scores(ctx, data, spreads)?;
    let mut values = Vec::new();
    for (gene, mut row) in residuals.rows_mut().into_iter().enumerate() {
        let row = row.as_slice_mut().expect("rows are contiguous");
        for class in &data.classes {
            values.clear();
            values.extend(&data.gene(gene)[class.clone()]);
            center(&mut values);
            rescale(&mut values, (class.len() as f64).sqrt());
            for (sample, value) in class.clone().zip(&values) {
                row[sample] = row[sample].midpoint(*value) / spreads[sample];
            }
            center(&mut row[class.clone()]);
        }
        // What is left of equal values is rounding.
        rescale(row, f64::from(dot(row, row) > 1e-12));
    }
    Ok(residuals)
}

/// The samples' mean products over the genes.
fn gram(scores: ArrayView2<f64>) -> DMatrix<f64> {
    let products = scores.t().dot(&scores) / scores.nrows() as f64;
    DMatrix::from_fn(scores.ncols(), scores.ncols(), |a, b| products[(a, b)])
}

/// How noisy each sample is: the size of what the other samples cannot predict of it.
fn sample_spreads(scores: &Array2<f64>, data: &Training) -> Vec<f64> {
    let mut products = gram(scores.view());
    for class in &data.classes {
        // Scores sum to zero within a class, which would make every sample predictable.
        products
            .view_mut((class.start, class.start), (class.len(), class.len()))
            .add_scalar_mut(1.0);
    }
    let inverse = products.cholesky().filter(|_| scores.nrows() >= 4 * data.samples);
    let Some(inverse) = inverse.map(|factor| factor.inverse()) else {
        return vec![1.0; data.samples];
    };
    let mut spreads: Vec<f64> =
        inverse.diagonal().iter().map(|entry| entry.sqrt().recip()).collect();
    // Copies of one sample predict each other exactly.
    let typical = median(&mut spreads.clone());
    spreads.iter_mut().for_each(|spread| *spread = (*spread / typical).clamp(0.5, 2.0));
    rescale(&mut spreads, (data.samples as f64).sqrt());
    spreads
}

/// The factors' variances that give the observed eigenvalues, descending, in a sample with `df` degrees
/// of freedom. Sampling spreads eigenvalues out, so the observed ones would be spread twice.
fn deconvolve(
    ctx: &Context,
    observed: &[f64],
    floor: f64,
    df: usize,
    seed: u64,
) -> Result<Vec<f64>> {
    let excess: Vec<f64> = observed.iter().map(|value| value - floor).collect();
    let rank = excess.len();
    let total = excess.iter().sum::<f64>();
    let slack = 0.02 * floor;
    let mut variances = excess.clone();
    for step in 0..if total > LEAST_VARIANCE { SPECTRUM_STEPS } else { 0 } {
        let spectra =
            ctx.map(SPECTRA_PER_STEP * rank * rank * df, SPECTRA_PER_STEP, |_, draw| {
                let mut random = stream(seed, Purpose::Fitting, step << 8 | draw as u64);
                let sample = DMatrix::from_fn(rank, df, |factor, _| {
                    random.sample::<f64, _>(StandardNormal) * (variances[factor] / df as f64).sqrt()
                });
                let mut spectrum: Vec<f64> = (&sample * sample.transpose())
                    .symmetric_eigenvalues()
                    .iter()
                    .copied()
                    .collect();
                spectrum.sort_by(|a, b| b.total_cmp(a));
                Ok(spectrum)
            })?;
        for (factor, variance) in variances.iter_mut().enumerate() {
            let simulated = spectra.iter().map(|spectrum| spectrum[factor].max(0.0)).sum::<f64>();
            *variance *=
                ((excess[factor] + slack) / (simulated / spectra.len() as f64 + slack)).sqrt();
        }
        let scale = total / variances.iter().sum::<f64>();
        variances.iter_mut().for_each(|variance| *variance *= scale);
        variances.sort_by(|a, b| b.total_cmp(a));
    }
    Ok(variances)
}
