//! Drawing a Boolean model from its parameters.

use rand::RngExt;
use rand::seq::SliceRandom;
use rand_distr::StandardNormal;

use super::model::{ExpressionModel, Role};
use super::profiles::Profiles;
use crate::base::resample::random::{Purpose, stream};
use crate::base::runtime::context::begin;
use crate::base::runtime::error::ensure;
use crate::{Context, Result};

/// No normal score gets this far, so a straight curve gives a normal law.
const REACH: f64 = 16.0;

/// The shape of one class's profile.
#[derive(Debug, Clone)]
pub struct ProfileOptions {
    /// The number of its signatures, shared ones included. Default: 4.
    pub signatures: usize,
    /// How many of them must be active. Default: 0, which means all but one, and at least one.
    pub active: usize,
    /// How many of them are mandatory. Default: 1.
    pub mandatory: usize,
    /// How many have only over-expressed genes. Default: 0.
    pub over: usize,
    /// How many have only under-expressed genes; the rest are mixed. Default: 0.
    pub under: usize,
    /// The fewest genes of a signature. Default: 5.
    pub min_size: usize,
    /// The most genes of a signature. Default: 10.
    pub max_size: usize,
    /// The least share of modulated genes in an active signature. Default: 0.7.
    pub fraction: f64,
    /// The least threshold, in standard deviations from the gene's mean. Default: 0.5.
    pub min_threshold: f64,
    /// The largest threshold. Default: 1.5.
    pub max_threshold: f64,
}

impl Default for ProfileOptions {
    fn default() -> Self {
        Self {
            signatures: 4,
            active: 0,
            mandatory: 1,
            over: 0,
            under: 0,
            min_size: 5,
            max_size: 10,
            fraction: 0.7,
            min_threshold: 0.5,
            max_threshold: 1.5,
        }
    }
}

/// Settings of [`simulate_profiles`].
#[derive(Debug, Clone)]
pub struct DesignOptions {
    /// The first class's profile.
    pub first: ProfileOptions,
    /// The second class's profile.
    pub second: ProfileOptions,
    /// How many signatures both have: the last of each, shaped by the first's settings. Default: 0.
    pub shared: usize,
    /// The chance that a gene which an activated signature does not need is modulated. Default: 0.5.
    pub excess: f64,
    /// The model's default number of samples in each class. Default: none, which means 40 and 22.
    pub samples: Vec<usize>,
    /// The seed of the model. Default: 1.
    pub seed: u64,
}

impl Default for DesignOptions {
    fn default() -> Self {
        Self {
            first: Default::default(),
            second: Default::default(),
            shared: 0,
            excess: 0.5,
            samples: Default::default(),
            seed: 1,
        }
    }
}

/// Draws a Boolean model of `genes` independent normal genes. No gene is in two signatures.
pub fn simulate_profiles(
    ctx: &Context,
    genes: usize,
    options: &DesignOptions,
) -> Result<ExpressionModel> {
    begin!(ctx);
    let DesignOptions { first, second, shared, .. } = options;
    first.validate(*shared, first.signatures)?;
    second.validate(*shared, second.signatures.saturating_sub(*shared))?;
    let own = [(first, first.signatures), (second, second.signatures - shared)];
    let [a, b] = own.map(|(profile, count)| count.saturating_mul(profile.min_size));
    let least = a.saturating_add(b);
    ensure!(genes >= least, "genes: is {genes}, but the signatures need at least {least}");

    ctx.admit::<[f64; 8]>(genes, "the model")?;
    let mut random = stream(options.seed, Purpose::ExpressionModel, 0);
    let mut laws: Vec<[f64; 2]> = ctx.zeros(genes, "the model")?;
    for law in &mut laws {
        let [mean, spread] = [(); 2].map(|()| random.sample::<f64, _>(StandardNormal));
        *law = [8.0 + 1.5 * mean, 0.7 * (0.3 * spread).exp()];
    }
    let mut pool = ctx.collect(0..genes, "the model")?;
    let mut unused = pool.as_mut_slice();
    let mut spare = genes - least;
    let (mut members, mut least_modulated) = (Vec::new(), Vec::new());
    for (profile, number) in own.iter().flat_map(|&(own, count)| (0..count).map(move |n| (own, n)))
    {
        let extra = random.random_range(0..=spare.min(profile.max_size - profile.min_size));
        let chosen;
        (chosen, unused) = unused.partial_shuffle(&mut random, profile.min_size + extra);
        spare -= extra;
        for (place, &gene) in chosen.iter().enumerate() {
            let is_up = number < profile.over
                || number >= profile.over + profile.under
                    && (place == 0 || place > 1 && random.random());
            let direction = if is_up { 1 } else { -1 };
            let distance = random.random_range(profile.min_threshold..=profile.max_threshold);
            let threshold = laws[gene][0] + f64::from(direction) * distance * laws[gene][1];
            members.push((gene, least_modulated.len(), direction, threshold));
        }
        // 0.7 × 10 must make 7, whatever the rounding.
        least_modulated
            .push((profile.fraction * chosen.len() as f64 * (1.0 - 1e-12)).ceil() as usize);
    }
    members.sort_unstable_by_key(|member| member.0);
    let unshared = first.signatures - shared;
    let all = least_modulated.len();
    let ends = |&[mean, sd]: &[f64; 2]| [mean - REACH * sd, mean + REACH * sd];
    let model = ExpressionModel {
        genes,
        samples: class_sizes(&options.samples, &[40, 22])?.to_vec(),
        classes: vec![1, 2],
        curves: ctx.collect(laws.iter().map(ends), "the model")?.into_flattened(),
        reach: REACH,
        noise: ctx.collect(laws.iter().map(|_| 1.0), "the model")?,
        spreads: vec![1.0],
        relevant: members.iter().map(|member| member.0).collect(),
        signature: members.iter().map(|member| member.1).collect(),
        direction: members.iter().map(|member| member.2).collect(),
        threshold: members.iter().map(|member| member.3).collect(),
        least_modulated,
        first_profile: first.roles(0..first.signatures, all),
        second_profile: second
            .roles((first.signatures..all).chain(unshared..first.signatures), all),
        least_active: vec![first.least_active(), second.least_active()],
        excess: options.excess,
        ..Default::default()
    };
    Profiles::new(ctx, &model)?;
    Ok(model)
}

/// The given numbers of samples, or else the default ones.
pub(super) fn class_sizes(given: &[usize], default: &[usize]) -> Result<[usize; 2]> {
    let sizes = if given.is_empty() { default } else { given };
    ensure!(
        sizes.len() == 2,
        "samples: needs a number for each of two classes, not {}",
        sizes.len()
    );
    ensure!(sizes != [0, 0], "samples: must be at least 1 in all");
    Ok([sizes[0], sizes[1]])
}

impl ProfileOptions {
    fn least_active(&self) -> usize {
        if self.active > 0 { self.active } else { (self.signatures - 1).max(self.mandatory).max(1) }
    }

    fn roles(&self, signatures: impl Iterator<Item = usize>, all: usize) -> Vec<Role> {
        let mut roles = vec![Role::Absent; all];
        for (number, own) in signatures.enumerate() {
            roles[own] = if number < self.mandatory { Role::Mandatory } else { Role::Optional };
        }
        roles
    }

    /// `own` of the signatures take their shape from these settings.
    fn validate(&self, shared: usize, own: usize) -> Result<()> {
        let Self { signatures, min_size, max_size, fraction, min_threshold, max_threshold, .. } =
            *self;
        ensure!(signatures > 0, "signatures: a profile needs at least 1");
        for (name, count) in
            [("active", self.active), ("mandatory", self.mandatory), ("shared", shared)]
        {
            ensure!(
                count <= signatures,
                "{name}: is {count}, but the profile has {signatures} signatures"
            );
        }
        let pure = self.over.saturating_add(self.under);
        ensure!(
            pure <= own,
            "over, under: add up to {pure}, but there are {own} signatures to shape"
        );
        ensure!(
            (1..=max_size).contains(&min_size),
            "size: goes from {min_size} to {max_size}, but must start at 1 or more, and not fall"
        );
        ensure!(
            fraction > 0.0 && fraction <= 1.0,
            "fraction: is {fraction}, but must be above 0 and at most 1"
        );
        ensure!(
            0.0 <= min_threshold && min_threshold <= max_threshold && max_threshold <= 8.0,
            "threshold: goes from {min_threshold} to {max_threshold}, but must be a range within 0 to 8"
        );
        Ok(())
    }
}
