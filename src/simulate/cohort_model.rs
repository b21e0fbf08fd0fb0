//! The truth behind simulated cohorts: modules, subtypes and their hazards.

use rand::RngExt;
use rand::seq::SliceRandom;
use rand_distr::StandardNormal;

use crate::base::resample::random::{Purpose, stream};
use crate::base::runtime::context::begin;
use crate::base::runtime::error::ensure;
use crate::{Context, Result};

/// Settings of [`simulate_truth`].
#[derive(Debug, Clone)]
pub struct TruthOptions {
    /// The number of subtypes. Default: 2.
    pub subtypes: usize,
    /// How many genes mark a subtype; all of them if there are fewer. Default: 50.
    pub relevant: usize,
    /// A marker's shift in its subtype, in standard deviations. Default: 2.
    pub effect: f64,
    /// How many modules of correlated genes there are, as far as the genes reach. Default: 10.
    pub modules: usize,
    /// Genes per module. Default: 20.
    pub module_size: usize,
    /// The correlation of two genes of a module, within a subtype. Default: 0.4.
    pub correlation: f64,
    /// Each subtype's relative frequency. Default: none, which means equal ones.
    pub proportions: Vec<f64>,
    /// Each subtype's hazard ratio. Default: none, which means from 1 to 3 in equal ratios.
    pub hazard_ratios: Vec<f64>,
    /// The median survival time at a hazard ratio of 1. Default: 36.
    pub median_survival: f64,
    /// The seed of the truth. Default: 1.
    pub seed: u64,
}

impl Default for TruthOptions {
    fn default() -> Self {
        Self {
            subtypes: 2,
            relevant: 50,
            effect: 2.0,
            modules: 10,
            module_size: 20,
            correlation: 0.4,
            proportions: Vec::new(),
            hazard_ratios: Vec::new(),
            median_survival: 36.0,
            seed: 1,
        }
    }
}

/// A population from which any number of cohorts can be drawn.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct CohortModel {
    /// Each gene's mean, on a log2 scale.
    pub mean: Vec<f64>,
    /// Each gene's standard deviation within a subtype.
    pub sd: Vec<f64>,
    /// Each gene's module, from 1; 0 for none.
    pub module: Vec<usize>,
    /// The correlation within a module.
    pub correlation: f64,
    /// The genes that mark a subtype, ascending.
    pub relevant: Vec<usize>,
    /// The subtype that each of them marks, from 1.
    pub marks: Vec<usize>,
    /// Its shift in that subtype, in standard deviations.
    pub shift: Vec<f64>,
    /// Each subtype's relative frequency.
    pub proportions: Vec<f64>,
    /// Each subtype's constant hazard.
    pub hazards: Vec<f64>,
}

/// Draws the truth for cohorts of `genes` genes.
///
/// Markers are spread evenly over the subtypes, shift up or down at random, and fall into modules
/// only by chance.
pub fn simulate_truth(ctx: &Context, genes: usize, options: &TruthOptions) -> Result<CohortModel> {
    begin!(ctx);
    let TruthOptions { subtypes, effect, correlation, median_survival, .. } = *options;
    ensure!(genes > 0, "genes: must be at least 1");
    ensure!((1..=10_000).contains(&subtypes), "subtypes: is {subtypes}, but must be 1 to 10000");
    ensure!(effect.is_finite(), "effect: is {effect}, but must be finite");
    ensure_positive("median_survival", &[median_survival])?;
    let per_subtype = |name: &str, given: &[f64], default: &dyn Fn(f64) -> f64| {
        if given.is_empty() {
            return Ok((0..subtypes)
                .map(|s| default(s as f64 / (subtypes - 1).max(1) as f64))
                .collect());
        }
        ensure!(
            given.len() == subtypes,
            "{name}: has {} entries, but there are {subtypes} subtypes",
            given.len()
        );
        ensure_positive(name, given).map(|()| given.to_vec())
    };
    let proportions: Vec<f64> = per_subtype("proportions", &options.proportions, &|_| 1.0)?;
    let ratios: Vec<f64> =
        per_subtype("hazard_ratios", &options.hazard_ratios, &|place| 3_f64.powf(place))?;

    ctx.admit::<[f64; 4]>(genes, "the model")?;
    let mut random = stream(options.seed, Purpose::CohortModel, 0);
    let mut normal = || random.sample::<f64, _>(StandardNormal);
    let mean = ctx.collect((0..genes).map(|_| 8.0 + 1.5 * normal()), "the model")?;
    let sd = ctx.collect((0..genes).map(|_| 0.7 * (0.3 * normal()).exp()), "the model")?;

    let mut pool = ctx.collect(0..genes, "the model")?;
    let mut module = ctx.zeros(genes, "the model")?;
    let in_modules = options.modules.saturating_mul(options.module_size);
    for (place, &gene) in pool.partial_shuffle(&mut random, in_modules).0.iter().enumerate() {
        module[gene] = 1 + place / options.module_size;
    }
    let markers =
        pool.partial_shuffle(&mut random, if subtypes > 1 { options.relevant } else { 0 }).0;
    let mut markers: Vec<(usize, usize)> =
        markers.iter().copied().zip((1..=subtypes).cycle()).collect();
    markers.sort_unstable();
    let shift = markers.iter().map(|_| if random.random() { effect } else { -effect }).collect();
    let (relevant, marks) = markers.into_iter().unzip();

    let hazards =
        ratios.iter().map(|ratio| ratio * std::f64::consts::LN_2 / median_survival).collect();
    let model =
        CohortModel { mean, sd, module, correlation, relevant, marks, shift, proportions, hazards };
    model.validate().map(|()| model)
}

impl CohortModel {
    /// Models come back from callers, who may have stored or edited them.
    pub(super) fn validate(&self) -> Result<()> {
        let genes = self.mean.len();
        let subtypes = self.hazards.len();
        let correlation = self.correlation;
        ensure!(
            (0.0..=1.0).contains(&correlation),
            "correlation: is {correlation}, but must be 0 to 1"
        );
        ensure!(
            genes > 0 && self.sd.len() == genes && self.module.len() == genes,
            "model: needs a mean, an sd and a module for each of one or more genes"
        );
        ensure!(
            subtypes > 0 && self.proportions.len() == subtypes,
            "model: needs a proportion and a hazard for each of one or more subtypes"
        );
        ensure!(
            self.marks.len() == self.relevant.len() && self.shift.len() == self.relevant.len(),
            "model: needs a subtype and a shift for each relevant gene"
        );
        ensure!(
            self.relevant.iter().all(|&gene| gene < genes)
                && self.module.iter().all(|&module| module <= genes)
                && self.marks.iter().all(|subtype| (1..=subtypes).contains(subtype)),
            "model: refers to a gene, module or subtype that it does not have"
        );
        ensure!(
            self.mean.iter().chain(&self.shift).all(|value| value.is_finite()),
            "model: its means and shifts must be finite"
        );
        ensure_positive("model: sd", &self.sd)?;
        ensure_positive("model: proportions", &self.proportions)?;
        ensure_positive("model: hazards", &self.hazards)
    }
}

fn ensure_positive(name: &str, values: &[f64]) -> Result<()> {
    for value in values {
        ensure!(
            (1e-100..1e100).contains(value),
            "{name}: holds {value}, but must be positive and finite"
        );
    }
    Ok(())
}
