//! Harrell's concordance between a risk score and survival.

use std::ops::Range;

use crate::base::numeric::ranks::Ranks;
use crate::base::numeric::sort::sorted;
use crate::base::runtime::context::begin;
use crate::base::runtime::error::{ensure, invalid};
use crate::survival::risk_sets::data::Survival;
use crate::survival::risk_sets::steps::{RiskSets, positions};
use crate::{Context, Result};

/// How well a risk score orders survival times.
#[derive(Debug, Clone, PartialEq)]
pub struct Concordance {
    /// The share of comparable pairs in which the higher risk fails first, with ties as half;
    /// NaN if there are none.
    pub estimate: f64,
    /// Its standard error, by the infinitesimal jackknife.
    pub std_error: f64,
    /// The pairs in which the higher risk fails first.
    pub concordant: f64,
    /// The pairs in which the lower risk does.
    pub discordant: f64,
    /// The comparable pairs of equal risk.
    pub tied: f64,
    /// How many subjects were left out for a missing value.
    pub n_dropped: usize,
}

/// Harrell's concordance of `risk`, where higher means an earlier event.
///
/// A pair of one stratum is comparable if one has the event while the other is at risk and does
/// not. Takes time n log n.
pub fn concordance_index(ctx: &Context, survival: Survival, risk: &[f64]) -> Result<Concordance> {
    begin!(ctx);
    let len = survival.checked_len()?;
    ensure!(risk.len() == len, "risk: has {} entries, but time has {len}", risk.len());
    if let Some(row) = risk.iter().position(|risk| risk.is_infinite()) {
        return Err(invalid!(
            "risk: is infinite for {}",
            ctx.describe("subject", survival.samples, row)
        ));
    }
    let time = survival.times_where(ctx, |row| !risk[row].is_nan())?;
    let risk_sets = RiskSets::new(ctx, &Survival { time: &time, ..survival })?;
    count_pairs(ctx, &risk_sets, risk_sets.rows.iter().map(|&row| risk[row]))
}

/// The same for a score that should rise with some values: a higher one stands for an earlier event.
pub(crate) fn concordance_with(
    ctx: &Context,
    values: &[f64],
    score: &[f64],
) -> Result<Concordance> {
    let mut time = ctx.collect(values.iter().map(|value| -value), "the samples")?;
    Ranks::default().midranks(&mut time);
    let event = ctx.collect(values.iter().map(|_| 1), "the samples")?;
    concordance_index(ctx, Survival::new(&time, &event), score)
}

/// The same for risks in the order of the risk sets.
pub(crate) fn count_pairs(
    ctx: &Context,
    risk_sets: &RiskSets,
    risk: impl ExactSizeIterator<Item = f64>,
) -> Result<Concordance> {
    let len = risk.len();
    let what = "the concordance";
    let (mut rank, mut ranks): (Vec<usize>, _) = (ctx.zeros(len, what)?, 0);
    for ties in sorted(ctx, risk)?.chunk_by(|a, b| a.key == b.key) {
        ties.iter().for_each(|record| rank[record.item as usize] = ranks);
        ranks += 1;
        ctx.poll_sometimes(ranks, len)?;
    }
    let mut sweep = Sweep {
        at_risk: Counts::new(ctx, ranks)?,
        failed: Counts::new(ctx, ranks)?,
        is_at_risk: ctx.zeros(len, what)?,
        own: ctx.zeros(len, what)?,
        rank,
    };
    let (mut concordant, mut discordant, mut pairs) = (0.0, 0.0, 0.0);
    for stratum in risk_sets.strata() {
        for step in stratum {
            sweep.join(ctx, step.censored.clone())?;
            sweep.leave(ctx, risk_sets.leavers(step).iter().copied())?;
            for subject in step.events.clone() {
                ctx.poll_sometimes(subject, len)?;
                let [below, above, all] = sweep.at_risk.around(sweep.rank[subject]);
                concordant += below;
                discordant += above;
                pairs += all;
                sweep.own[subject] = [below - above, all];
                sweep.failed.add(sweep.rank[subject], 1);
            }
            sweep.join(ctx, step.events.clone())?;
        }
        sweep.leave(ctx, positions(stratum))?;
    }
    let somers_d = (concordant - discordant) / pairs;
    let squares: f64 = sweep.own.iter().map(|[net, all]| (net - somers_d * all).powi(2)).sum();
    Ok(Concordance {
        estimate: (1.0 + somers_d) / 2.0,
        std_error: squares.sqrt() / (2.0 * pairs),
        concordant,
        discordant,
        tied: pairs - concordant - discordant,
        n_dropped: risk_sets.dropped,
    })
}

struct Sweep {
    rank: Vec<usize>,
    at_risk: Counts,
    failed: Counts,
    is_at_risk: Vec<bool>,
    /// Per subject: its concordant minus its discordant pairs, and all its pairs.
    own: Vec<[f64; 2]>,
}

impl Sweep {
    fn join(&mut self, ctx: &Context, subjects: Range<usize>) -> Result<()> {
        for subject in subjects {
            ctx.poll_sometimes(subject, self.rank.len())?;
            self.change(subject, 1);
        }
        Ok(())
    }

    fn leave(&mut self, ctx: &Context, subjects: impl Iterator<Item = usize>) -> Result<()> {
        for subject in subjects {
            ctx.poll_sometimes(subject, self.rank.len())?;
            if self.is_at_risk[subject] {
                self.change(subject, -1);
            }
        }
        Ok(())
    }

    /// A subject outlives the events that were counted between its joining and its leaving.
    fn change(&mut self, subject: usize, sign: i32) {
        let [below, above, all] = self.failed.around(self.rank[subject]);
        let [net, pairs] = &mut self.own[subject];
        *net -= f64::from(sign) * (above - below);
        *pairs -= f64::from(sign) * all;
        self.at_risk.add(self.rank[subject], sign);
        self.is_at_risk[subject] = sign > 0;
    }
}

/// Counts per rank, in a Fenwick tree.
struct Counts {
    tree: Vec<i32>,
    at: Vec<i32>,
    total: i32,
}

impl Counts {
    fn new(ctx: &Context, ranks: usize) -> Result<Self> {
        Ok(Self {
            tree: ctx.zeros(ranks, "the concordance")?,
            at: ctx.zeros(ranks, "the concordance")?,
            total: 0,
        })
    }

    fn add(&mut self, mut rank: usize, count: i32) {
        self.at[rank] += count;
        self.total += count;
        while rank < self.tree.len() {
            self.tree[rank] += count;
            rank |= rank + 1;
        }
    }

    /// How many are below a rank, how many above, and how many in all.
    fn around(&self, rank: usize) -> [f64; 3] {
        let (mut below, mut end) = (0, rank);
        while end > 0 {
            below += self.tree[end - 1];
            end &= end - 1;
        }
        [below, self.total - below - self.at[rank], self.total].map(f64::from)
    }
}
