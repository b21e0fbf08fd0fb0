//! How a cohort is followed up and measured.

use crate::Result;
use crate::base::runtime::error::ensure;

/// Settings of [`simulate_cohort`](super::simulate_cohort).
#[derive(Debug, Clone)]
pub struct CohortOptions {
    /// The expected share of censored subjects, below 1. Default: 0.3.
    pub censoring: f64,
    /// The seed of the samples; give each cohort of a model its own. Default: 1.
    pub seed: u64,
    /// The mean size of a sample's technical noise, in its genes' standard deviations. Sizes are
    /// exponential, so most samples are good and a few are poor. Default: 0.
    pub uneven_quality: f64,
    /// The expected share of outliers, which have further noise of 4 standard deviations. Default: 0.
    pub outliers: f64,
    /// How many batches the samples fall into, at random. Default: 1, which has no effect.
    pub batches: usize,
    /// The standard deviation of a gene's shift in a batch, in its own. Default: 1.
    pub batch_effect: f64,
    /// The median number of reads in a sample, to draw counts. Default: 0, which gives log2 values.
    pub reads: f64,
    /// The standard deviation of the natural logarithm of a sample's reads. Default: 0.5.
    pub uneven_depth: f64,
    /// The negative binomial dispersion of a count about the sample's expression. Default: 0.05.
    pub dispersion: f64,
}

impl Default for CohortOptions {
    fn default() -> Self {
        Self {
            censoring: 0.3,
            seed: 1,
            uneven_quality: 0.0,
            outliers: 0.0,
            batches: 1,
            batch_effect: 1.0,
            reads: 0.0,
            uneven_depth: 0.5,
            dispersion: 0.05,
        }
    }
}

impl CohortOptions {
    pub(super) fn validate(&self) -> Result<()> {
        let Self { censoring, batches, .. } = *self;
        ensure!(
            (0.0..1.0).contains(&censoring),
            "censoring: is {censoring}, but must be at least 0 and below 1"
        );
        ensure!((1..=10_000).contains(&batches), "batches: is {batches}, but must be 1 to 10000");
        for (name, value, most) in [
            ("uneven_quality", self.uneven_quality, 100.0),
            ("outliers", self.outliers, 1.0),
            ("batch_effect", self.batch_effect, 100.0),
            ("reads", self.reads, 1e12),
            ("uneven_depth", self.uneven_depth, 3.0),
            ("dispersion", self.dispersion, 100.0),
        ] {
            ensure!((0.0..=most).contains(&value), "{name}: is {value}, but must be 0 to {most}");
        }
        Ok(())
    }
}
