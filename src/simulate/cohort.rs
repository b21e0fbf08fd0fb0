//! Drawing a cohort's expression and follow-up from a model.

use rand::RngExt;
use rand_distr::{Exp1, StandardNormal};

use super::assay::{Assay, Measured};
use super::cohort_model::CohortModel;
use super::cohort_options::CohortOptions;
use crate::base::resample::random::{Purpose, Stream, stream};
use crate::base::runtime::context::begin;
use crate::base::runtime::error::ensure;
use crate::base::runtime::memory::prefer_huge_pages;
use crate::{Context, Result};

/// Values per task: a huge page.
const TASK_VALUES: usize = 1 << 18;

/// The samples of a simulated cohort.
#[derive(Debug, Clone, PartialEq)]
pub struct Cohort {
    /// Each sample's true subtype, from 1.
    pub subtype: Vec<i32>,
    /// When its follow-up ended.
    pub time: Vec<f64>,
    /// 1 if that was by the event, 0 if by censoring.
    pub event: Vec<i32>,
    /// The share of a gene's variance, within a subtype and a batch, that is not technical noise.
    pub quality: Vec<f64>,
    /// 1 for an outlier, else 0.
    pub outlier: Vec<i32>,
    /// Its batch, from 1.
    pub batch: Vec<i32>,
}

/// Draws `samples` samples, and writes their expression sample after sample into `x`.
///
/// Expression is normal, unless reads are counted. Survival and censoring are exponential. Censoring,
/// quality, batch and depth are independent of the subtype. A sample depends only on the model, the
/// options and its own number.
pub fn simulate_cohort(
    ctx: &Context,
    model: &CohortModel,
    samples: usize,
    x: &mut [f64],
    options: &CohortOptions,
) -> Result<Cohort> {
    begin!(ctx);
    model.validate()?;
    let genes = model.mean.len();
    let len = x.len();
    ensure!(samples > 0, "samples: must be at least 1");
    ensure!(
        genes.checked_mul(samples) == Some(len),
        "x: holds {len} values, not {genes} genes × {samples} samples"
    );
    options.validate()?;
    ctx.admit::<[f64; 10]>(samples, "the cohort")?;
    prefer_huge_pages(x);
    let population = Population::new(ctx, model, options.censoring)?;
    let assay = Assay::new(ctx, &model.sd, options)?;

    let mut drawn: Vec<(i32, f64, i32, Measured)> = ctx.zeros(samples, "the cohort")?;
    let batch = (TASK_VALUES / genes).clamp(1, samples.div_ceil(8));
    let tasks = x.chunks_mut(batch * genes).zip(drawn.chunks_mut(batch)).enumerate();
    ctx.for_each(5 * len, tasks, |ctx, (task, (columns, drawn))| {
        let mut factors = ctx.zeros(population.modules + 1, "the modules")?;
        for (sample, (column, drawn)) in
            (task * batch..).zip(columns.chunks_exact_mut(genes).zip(drawn))
        {
            let mut random = stream(options.seed, Purpose::CohortSample, sample as u64);
            let subtype = population.subtype(&mut random);
            let death = random.sample::<f64, _>(Exp1) / model.hazards[subtype];
            let loss = random.sample::<f64, _>(Exp1) / population.censoring_hazard;
            population.express(&mut random, subtype, &mut factors, column);
            let measured = assay.measure(sample, column);
            *drawn = (subtype as i32 + 1, death.min(loss), i32::from(death <= loss), measured);
        }
        Ok(())
    })?;
    Ok(Cohort {
        subtype: ctx.collect(drawn.iter().map(|sample| sample.0), "the cohort")?,
        time: ctx.collect(drawn.iter().map(|sample| sample.1), "the cohort")?,
        event: ctx.collect(drawn.iter().map(|sample| sample.2), "the cohort")?,
        quality: ctx.collect(drawn.iter().map(|sample| sample.3.quality), "the cohort")?,
        outlier: ctx
            .collect(drawn.iter().map(|sample| sample.3.is_outlier.into()), "the cohort")?,
        batch: ctx.collect(drawn.iter().map(|sample| sample.3.batch as i32 + 1), "the cohort")?,
    })
}

/// A model with what follows from it for drawing.
struct Population<'a> {
    model: &'a CohortModel,
    /// The subtypes' probabilities.
    shares: Vec<f64>,
    censoring_hazard: f64,
    modules: usize,
    in_modules: Vec<usize>,
}

impl<'a> Population<'a> {
    fn new(ctx: &Context, model: &'a CohortModel, censoring: f64) -> Result<Self> {
        let total: f64 = model.proportions.iter().sum();
        let shares: Vec<f64> = model.proportions.iter().map(|share| share / total).collect();
        let censored = |rate: f64| -> f64 {
            shares
                .iter()
                .zip(&model.hazards)
                .map(|(share, hazard)| share * rate / (rate + hazard))
                .sum()
        };
        // The censored share rises with the rate, so bisect on the rate's logarithm.
        let mut low = -700.0_f64;
        let mut high = 700.0_f64;
        for _ in 0..60 {
            let middle = low.midpoint(high);
            *(if censored(middle.exp()) < censoring { &mut low } else { &mut high }) = middle;
        }
        let in_modules = (0..model.module.len()).filter(|&gene| model.module[gene] > 0);
        Ok(Self {
            model,
            censoring_hazard: if censoring > 0.0 { high.exp() } else { 0.0 },
            modules: model.module.iter().copied().max().unwrap_or(0),
            in_modules: ctx.collect(in_modules, "the modules")?,
            shares,
        })
    }

    fn subtype(&self, random: &mut Stream) -> usize {
        let mut left: f64 = random.random();
        let passed = self.shares[1..].iter().zip(&self.shares).take_while(|&(_, share)| {
            left -= share;
            left >= 0.0
        });
        passed.count()
    }

    fn express(
        &self,
        random: &mut Stream,
        subtype: usize,
        factors: &mut [f64],
        column: &mut [f64],
    ) {
        let model = self.model;
        for values in [&mut *factors, &mut *column] {
            values.fill_with(|| random.sample(StandardNormal));
        }
        let shared = model.correlation.sqrt();
        let own = (1.0 - model.correlation).sqrt();
        for &gene in &self.in_modules {
            column[gene] = shared * factors[model.module[gene]] + own * column[gene];
        }
        for ((&gene, &marks), shift) in model.relevant.iter().zip(&model.marks).zip(&model.shift) {
            column[gene] += if marks == subtype + 1 { *shift } else { 0.0 };
        }
        for ((value, mean), sd) in column.iter_mut().zip(&model.mean).zip(&model.sd) {
            *value = mean + sd * *value;
        }
    }
}
