//! The ways to deal a cohort's outcomes among its samples, within its blocks.

use std::collections::HashMap;

use crate::base::data::samples::pick;
use crate::base::resample::relabel::{Block, Pool, Relabelling};
use crate::rank::cohort::{Cohort, Response};
use crate::{Context, Result};

pub(in crate::rank) struct Arrangements {
    pub relabelling: Relabelling,
    /// The cohort's position of each subject of the relabelling.
    samples: Vec<usize>,
    /// A sample that has the outcome of each placed subject, in the order of placing.
    placed: Vec<usize>,
    /// For each sample, one that has the outcome of those left over in its block.
    left_over: Vec<usize>,
}

impl Arrangements {
    /// All of them if there are no more than `count`, else a sample of that many.
    pub fn new(ctx: &Context, cohort: &Cohort, count: usize, seed: u64) -> Result<Self> {
        Self::within(ctx, cohort, cohort.blocks(ctx)?, count, seed)
    }

    /// The same with the cohort's blocks given, whose order and whose members' order decide what is drawn.
    pub fn within(
        ctx: &Context,
        cohort: &Cohort,
        strata: Vec<Vec<usize>>,
        count: usize,
        seed: u64,
    ) -> Result<Self> {
        let (mut blocks, mut samples, mut placed) = (Vec::new(), Vec::new(), Vec::new());
        let mut left_over = ctx.zeros(cohort.len(), "a permutation")?;
        for members in strata {
            let mut groups = alike(cohort, &members);
            let largest = groups.pop().expect("a block has a member");
            members.iter().for_each(|&sample| left_over[sample] = largest[0]);
            placed.extend(groups.iter().flatten());
            blocks.push(Block {
                subjects: members.len(),
                sizes: groups.iter().map(Vec::len).collect(),
            });
            samples.extend(members);
        }
        let relabelling = Relabelling::enumerated(&blocks, count)
            .unwrap_or_else(|| Relabelling::sampled(blocks, count, seed));
        Ok(Self { relabelling, samples, placed, left_over })
    }

    /// What tells these arrangements from others of the same count and seed.
    pub fn identity(&self) -> [&[usize]; 3] {
        [&self.samples, &self.placed, &self.left_over]
    }

    /// For each sample, the one whose outcome it has in this arrangement.
    pub fn donors(&self, number: usize, pool: &mut Pool) -> Vec<usize> {
        let (mut donors, mut turns) = (self.left_over.clone(), self.placed.iter());
        self.relabelling.arrange(number, pool, |subject, _| {
            donors[self.samples[subject]] = *turns.next().expect("a counted subject");
        });
        donors
    }
}

/// The samples with one and the same outcome and covariates, by size and then by first member, so
/// that the classes' names do not decide which arrangements are drawn.
pub(super) fn alike(cohort: &Cohort, samples: &[usize]) -> Vec<Vec<usize>> {
    let covariates = cohort.covariates();
    let mut groups: HashMap<Vec<u64>, Vec<usize>> = HashMap::new();
    for (place, &sample) in samples.iter().enumerate() {
        let outcome = match &cohort.response {
            Response::Classes { codes, .. } => f64::from(codes[sample]),
            Response::Trend(values) => values[sample],
            Response::Survival(_) => sample as f64,
        };
        let values = (0..covariates.rows()).map(|covariate| covariates.get(covariate, sample));
        groups.entry(values.chain([outcome]).map(f64::to_bits).collect()).or_default().push(place);
    }
    let mut groups: Vec<_> = groups.into_values().collect();
    groups.sort_unstable_by_key(|group| (group.len(), group[0]));
    groups.iter().map(|places| pick(samples, places)).collect()
}
