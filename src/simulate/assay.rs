//! What measuring does to a sample: noise, a batch's shifts, and the counting of reads.

use rand::RngExt;
use rand_distr::{Exp1, Gamma, Poisson, StandardNormal};

use super::cohort_options::CohortOptions;
use crate::base::numeric::simd::max_by;
use crate::base::resample::random::{Purpose, Stream, stream};
use crate::{Context, Result};

/// An outlier's further noise, in its genes' standard deviations.
const OUTLIER_NOISE: f64 = 4.0;

/// How one sample was measured.
#[derive(Clone, Copy, bytemuck::Zeroable)]
pub(super) struct Measured {
    pub quality: f64,
    pub is_outlier: bool,
    pub batch: usize,
}

pub(super) struct Assay<'a> {
    options: &'a CohortOptions,
    sd: &'a [f64],
    /// Each gene's shift, batch after batch; none for a single batch.
    shifts: Vec<f64>,
}

impl<'a> Assay<'a> {
    pub fn new(ctx: &Context, sd: &'a [f64], options: &'a CohortOptions) -> Result<Self> {
        let shifted = if options.batches > 1 { options.batches } else { 0 };
        let mut shifts: Vec<f64> = ctx.zeros(shifted.saturating_mul(sd.len()), "the batches")?;
        let work = 5 * shifts.len();
        ctx.for_each(work, shifts.chunks_mut(sd.len()).enumerate(), |_, (batch, shifts)| {
            let random = &mut stream(options.seed, Purpose::Batch, batch as u64);
            add_noise(random, options.batch_effect, sd, shifts);
            Ok(())
        })?;
        Ok(Self { options, sd, shifts })
    }

    /// Turns a sample's true log2 expression into what is measured. It has a stream of its own, so
    /// the same patients can be measured in different ways.
    pub fn measure(&self, sample: usize, values: &mut [f64]) -> Measured {
        let options = self.options;
        let random = &mut stream(options.seed, Purpose::Assay, sample as u64);
        // These are drawn whatever is asked for, so that no option changes another's draw.
        let noise = options.uneven_quality * random.sample::<f64, _>(Exp1);
        let is_outlier = random.random::<f64>() < options.outliers;
        let batch = (random.random::<f64>() * options.batches as f64) as usize;
        let depth = (options.uneven_depth * random.sample::<f64, _>(StandardNormal)).exp();

        let variance = noise * noise + if is_outlier { OUTLIER_NOISE * OUTLIER_NOISE } else { 0.0 };
        if variance > 0.0 {
            add_noise(random, variance.sqrt(), self.sd, values);
        }
        let shifts = &self.shifts[batch * values.len()..];
        values.iter_mut().zip(shifts).for_each(|(value, shift)| *value += shift);
        if options.reads > 0.0 {
            count_reads(random, options.reads * depth, options.dispersion, values);
        }
        Measured { quality: 1.0 / (1.0 + variance), is_outlier, batch }
    }
}

fn add_noise(random: &mut Stream, size: f64, sd: &[f64], values: &mut [f64]) {
    for (value, sd) in values.iter_mut().zip(sd) {
        *value += size * sd * random.sample::<f64, _>(StandardNormal);
    }
}

/// Shares out the expected reads by expression, and draws Poisson counts about gamma rates.
fn count_reads(random: &mut Stream, reads: f64, dispersion: f64, values: &mut [f64]) {
    let largest = max_by(values, |value| value);
    values.iter_mut().for_each(|value| *value = (*value - largest).exp2());
    let per_unit = reads / values.iter().sum::<f64>();
    let gamma = Gamma::new(1.0 / dispersion, dispersion).ok().filter(|_| dispersion > f64::EPSILON);
    for value in values {
        let rate = *value * per_unit * gamma.map_or(1.0, |gamma| random.sample(gamma));
        // The law refuses a rate of zero, and those beyond any real depth.
        *value = Poisson::new(rate.clamp(0.0, 1e18)).map_or(0.0, |law| random.sample(law));
    }
}
