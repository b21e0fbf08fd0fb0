//! Cox's partial likelihood with Efron's ties, as a function of the subjects' scores.
//!
//! Event j has the denominator Dⱼ = Σᵢ cᵢⱼ exp(scoreᵢ). Here cᵢⱼ is 1 for a subject at risk, and
//! 1 - k/d for the d who have an event at that time, of which j is the k-th from 0. The likelihood and
//! its derivatives need only products with c and with its transpose, and each is one walk.

use crate::survival::{RiskSets, Survival};
use crate::{Context, Result};

pub(super) struct Partial(RiskSets);

impl Partial {
    pub fn new(ctx: &Context, follow_up: &Survival) -> Result<Self> {
        RiskSets::new(ctx, follow_up).map(Self)
    }

    pub fn events(&self) -> usize {
        self.0.events()
    }

    /// For each event, the sum of the subjects' values over its risk set.
    pub fn gather(&self, value: impl Fn(usize) -> f64, sums: &mut [f64]) {
        let value = |position: usize| value(self.0.rows[position]);
        let mut next = 0;
        for stratum in self.0.strata() {
            let mut others = 0.0;
            for step in stratum {
                others += step.censored.clone().map(value).sum::<f64>();
                others -= self.0.leavers(step).iter().map(|&at| value(at)).sum::<f64>();
                others = if step.empties { 0.0 } else { others };
                let (tied, count) =
                    (step.events.clone().map(value).sum::<f64>(), step.events.len());
                for (k, sum) in sums[next..next + count].iter_mut().enumerate() {
                    *sum = others + tied * kept(k, count);
                }
                others += tied;
                next += count;
            }
        }
    }

    /// For each subject, the sum of the events' values over the risk sets that it is in.
    pub fn spread(&self, value: impl Fn(usize) -> f64, sums: &mut [f64]) {
        let rows = &self.0.rows;
        sums.fill(0.0);
        let mut first = 0;
        for stratum in self.0.strata() {
            first += stratum.iter().map(|step| step.events.len()).sum::<usize>();
            let (mut next, mut earlier) = (first, 0.0);
            for step in stratum.iter().rev() {
                let count = step.events.len();
                next -= count;
                let mut own = earlier;
                for k in 0..count {
                    let value = value(next + k);
                    own += value * kept(k, count);
                    earlier += value;
                }
                step.events.clone().for_each(|at| sums[rows[at]] += own);
                self.0.leavers(step).iter().for_each(|&at| sums[rows[at]] -= earlier);
                step.censored.clone().for_each(|at| sums[rows[at]] += earlier);
            }
        }
    }
}

#[inline(always)]
fn kept(k: usize, tied: usize) -> f64 {
    if k == 0 { 1.0 } else { 1.0 - k as f64 / tied as f64 }
}
