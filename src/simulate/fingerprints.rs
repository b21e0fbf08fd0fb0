//! The cDNA hybridisation experiment of Hartuv et al. (2000), with our own laws for its gaps.

use rand::RngExt;
use rand::seq::SliceRandom;
use rand_distr::{Exp1, StandardNormal};

use crate::base::resample::random::{Purpose, stream};
use crate::base::runtime::context::begin;
use crate::base::runtime::error::ensure;
use crate::{Context, Result};

/// Settings of [`simulate_fingerprints`].
#[derive(Debug, Clone)]
pub struct FingerprintOptions {
    /// The chance that a clone of mean length shows a probe that it has no site for. Default: 0.25.
    pub false_positive: f64,
    /// The chance that a true site is missed. Default: 0.4.
    pub false_negative: f64,
    /// The true sites per probe in a clone of mean length, at most 100. Default: 0.5.
    pub sites: f64,
    /// A gene's length, which no clone exceeds. Default: 2,500.
    pub gene_length: f64,
    /// The clones' mean length. Default: 1,500.
    pub mean_length: f64,
    /// Its standard deviation. Default: 333.
    pub sd_length: f64,
    /// The least length of a clone. Default: 500.
    pub min_length: f64,
    /// The seed. Default: 1.
    pub seed: u64,
}

impl Default for FingerprintOptions {
    fn default() -> Self {
        Self {
            false_positive: 0.25,
            false_negative: 0.4,
            sites: 0.5,
            gene_length: 2500.0,
            mean_length: 1500.0,
            sd_length: 333.0,
            min_length: 500.0,
            seed: 1,
        }
    }
}

/// The clones of a simulated experiment, in shuffled order.
#[derive(Debug, Clone, PartialEq)]
pub struct Fingerprints {
    /// Each clone's gene, from 1.
    pub gene: Vec<i32>,
    /// Its length.
    pub length: Vec<f64>,
}

/// Draws as many clones of each gene as `sizes` says, and writes clone after clone into `x`: 1 for
/// each of the `probes` that it shows, else 0.
///
/// True and false sites are Poisson processes along the gene, and clones start at one end of it.
pub fn simulate_fingerprints(
    ctx: &Context,
    sizes: &[usize],
    probes: usize,
    x: &mut [f64],
    options: &FingerprintOptions,
) -> Result<Fingerprints> {
    begin!(ctx);
    let FingerprintOptions {
        false_positive,
        false_negative,
        sites,
        gene_length,
        mean_length,
        sd_length,
        min_length,
        seed,
    } = *options;
    for (name, rate) in [("false_positive", false_positive), ("false_negative", false_negative)] {
        ensure!((0.0..=1.0).contains(&rate), "{name}: is {rate}, but must be 0 to 1");
    }
    ensure!((0.0..=100.0).contains(&sites), "sites: is {sites}, but must be 0 to 100");
    ensure!(
        0.0 < min_length
            && min_length <= mean_length
            && mean_length <= gene_length
            && gene_length <= 100.0 * mean_length,
        "mean_length: must lie from min_length, which is positive, to gene_length, and be at least 1% of that"
    );
    ensure!(
        (0.0..f64::INFINITY).contains(&sd_length),
        "sd_length: is {sd_length}, but must be 0 or more"
    );
    let clones = sizes.iter().fold(0_usize, |total, &size| total.saturating_add(size));
    ensure!(
        clones > 0 && probes > 0,
        "sizes and probes: at least one clone and one probe are needed"
    );
    ensure!(
        clones.checked_mul(probes) == Some(x.len()),
        "x: holds {} values, not {probes} probes × {clones} clones",
        x.len()
    );

    let expected = sites * gene_length / mean_length * probes as f64 * sizes.len() as f64;
    // Each list may have room for twice what it holds.
    ctx.admit::<[(usize, f64); 2]>(expected as usize, "the genes' sites")?;
    // Each gene's sites, as a probe and a position.
    let genes = ctx.map(30 * probes * sizes.len(), sizes.len(), |_, gene| {
        let mut random = stream(seed, Purpose::Sites, gene as u64);
        let mut found = Vec::new();
        for probe in 0..probes {
            let mut position = 0.0;
            while {
                position += random.sample::<f64, _>(Exp1) * mean_length / sites;
                position < gene_length
            } {
                found.push((probe, position));
            }
        }
        Ok(found)
    })?;
    genes.iter().try_for_each(|found| ctx.count(found, "the genes' sites"))?;
    let mut gene: Vec<i32> = ctx.reserve(clones, "the clones")?;
    (1..).zip(sizes).for_each(|(number, &size)| gene.resize(gene.len() + size, number));
    gene.shuffle(&mut stream(seed, Purpose::Clone, u64::MAX));

    const BATCH: usize = 32;
    let mut length: Vec<f64> = ctx.zeros(clones, "the clones")?;
    ctx.for_each(
        4 * x.len(),
        x.chunks_mut(BATCH * probes).zip(length.chunks_mut(BATCH)).enumerate(),
        |_, (batch, (columns, lengths))| {
            for (clone, (column, length)) in
                (batch * BATCH..).zip(columns.chunks_exact_mut(probes).zip(lengths))
            {
                let mut random = stream(seed, Purpose::Clone, clone as u64);
                *length = (mean_length + sd_length * random.sample::<f64, _>(StandardNormal))
                    .clamp(min_length, gene_length);
                let clean = (1.0 - false_positive).powf(*length / mean_length);
                column.fill_with(|| f64::from(random.random::<f64>() >= clean));
                for &(probe, position) in &genes[gene[clone] as usize - 1] {
                    if position < *length && random.random::<f64>() >= false_negative {
                        column[probe] = 1.0;
                    }
                }
            }
            Ok(())
        },
    )?;
    Ok(Fingerprints { gene, length })
}
