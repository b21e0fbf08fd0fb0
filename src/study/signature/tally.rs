//! Judging predictions of held-out samples, in counts that add up over folds.

use std::collections::BTreeMap;
use std::iter::Sum;

use crate::base::numeric::simd::or_zero;
use crate::base::numeric::softmax::softmax;
use crate::rank::{Cohort, Response};
use crate::study::model::Decisions;
use crate::survival::{Concordance, concordance_index, concordance_with};
use crate::{Context, Result};

/// Successes among held-out samples, or among their comparable pairs.
#[derive(Debug, Clone, Default)]
pub(super) struct Tally {
    /// Each class's hits and trials; other outcomes have one entry.
    counts: BTreeMap<i32, [f64; 2]>,
    /// The variance of the hits of a concordance; accuracies have exact ties, and need none.
    variance: f64,
}

impl Tally {
    /// Each class's recall; without classes, the concordance.
    pub fn of_performance(ctx: &Context, held_out: &Cohort, decisions: &Decisions) -> Result<Self> {
        let Response::Classes { codes, .. } = &held_out.response else {
            return Self::of_order(ctx, held_out, &[], decisions);
        };
        let own = |(&code, &label): (&i32, &i32)| Self::single(code, f64::from(code == label), 1.0);
        Ok(codes.iter().zip(&decisions.labels).map(own).sum())
    }

    /// The pairs that the scores put in order: for each of the classes, its AUC against the rest.
    pub fn of_order(
        ctx: &Context,
        held_out: &Cohort,
        classes: &[i32],
        decisions: &Decisions,
    ) -> Result<Self> {
        let merits = &decisions.merits;
        let risks: Vec<f64> = merits.iter().map(|own| own[0]).collect();
        match &held_out.response {
            Response::Survival(subjects) => {
                Ok(Self::of_pairs(0, concordance_index(ctx, subjects.view(), &risks)?))
            }
            Response::Trend(values) => {
                Ok(Self::of_pairs(0, concordance_with(ctx, values, &risks)?))
            }
            Response::Classes { codes, .. } => {
                let own = |(place, &class): (usize, &i32)| {
                    let is_member: Vec<f64> =
                        codes.iter().map(|&code| f64::from(code == class)).collect();
                    // The log odds, which unlike a probability never round to a tie.
                    let odds = |own: &Vec<f64>| {
                        let others = || (0..own.len()).filter(|&at| at != place).map(|at| own[at]);
                        let shares = softmax(others());
                        let most = shares
                            .into_iter()
                            .zip(others())
                            .fold((0.0, 0.0), |a, b| if b.0 > a.0 { b } else { a });
                        own[place] - most.1 + f64::ln(most.0)
                    };
                    let odds: Vec<f64> = merits.iter().map(odds).collect();
                    Ok(Self::of_pairs(class, concordance_with(ctx, &is_member, &odds)?))
                };
                classes.iter().enumerate().map(own).sum()
            }
        }
    }

    fn of_pairs(key: i32, pairs: Concordance) -> Self {
        let trials = pairs.concordant + pairs.discordant + pairs.tied;
        let variance = or_zero(pairs.std_error * trials).powi(2);
        Self { variance, ..Self::single(key, pairs.concordant + pairs.tied / 2.0, trials) }
    }

    fn single(key: i32, hits: f64, trials: f64) -> Self {
        Self { counts: [(key, [hits, trials])].into(), variance: 0.0 }
    }

    /// Each class's share of hits, by ascending code.
    pub fn shares(&self) -> Vec<f64> {
        self.counts.values().map(|[hits, trials]| hits / trials).collect()
    }

    /// The mean of those that are defined, so that a rare class counts as much as a common one.
    pub fn share(&self) -> f64 {
        let defined: Vec<f64> = self.shares().into_iter().filter(|share| !share.is_nan()).collect();
        defined.iter().sum::<f64>() / defined.len() as f64
    }

    /// How much better than this another share must be to count as better.
    pub fn margin(&self) -> f64 {
        self.variance.sqrt() / self.counts.values().map(|[_, trials]| trials).sum::<f64>()
    }

    pub fn add(&mut self, other: &Self) {
        for (&key, [hits, trials]) in &other.counts {
            let own = self.counts.entry(key).or_default();
            *own = [own[0] + hits, own[1] + trials];
        }
        self.variance += other.variance;
    }
}

impl Sum for Tally {
    fn sum<I: Iterator<Item = Self>>(tallies: I) -> Self {
        let mut total = Self::default();
        tallies.for_each(|own| total.add(&own));
        total
    }
}
