//! The weights of the log-rank family, and each record's contribution in the test.

use strum::{Display, EnumString, VariantArray};

use crate::survival::risk_sets::timeline::{Record, Stratum};

/// How the log-rank test weighs each event time.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Display, EnumString, VariantArray)]
#[strum(serialize_all = "snake_case")]
#[repr(i32)]
pub enum Weights {
    /// Equally.
    #[default]
    Logrank,
    /// By the number at risk.
    Gehan,
    /// By the root of the number at risk.
    TaroneWare,
    /// By the product of 1 - events / (at risk + 1), through that time.
    Peto,
    /// By S^rho (1 - S)^gamma, where S is the pooled curve just before that time.
    FlemingHarrington,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Weighting {
    pub weights: Weights,
    pub rho: f64,
    pub gamma: f64,
}

/// What one record adds to the sums of its group. Being at risk is the exit's "until now" minus
/// the entry's, so both are sums over the event times so far, and an entry's count negatively.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Contribution {
    /// 1 for an exit, -1 for an entry.
    pub sign: f64,
    /// The expected events, unweighted and signed.
    pub expected: f64,
    /// Weighted observed minus expected events.
    pub score: f64,
    /// The covariance that one other subject, at risk all along, would contribution with this one.
    pub pair_variance: f64,
    /// The same summed over everyone at risk, this subject included.
    pub total_variance: f64,
}

impl Weighting {
    /// Visits the records in order. Shares do not depend on groups, so they serve any relabelling.
    #[inline(always)]
    pub fn contributions(&self, stratum: &Stratum, mut visit: impl FnMut(&Record, Contribution)) {
        let mut hazard = 0.0;
        let mut weighted_hazard = 0.0;
        let mut pair_variance = 0.0;
        let mut total_variance = 0.0;
        let mut survival = 1.0_f64;
        for set in stratum.risk_sets() {
            let n = f64::from(set.at_risk.max(1) as i32);
            let d = f64::from(set.events as i32);
            let per_subject = 1.0 / n;
            let step = d * per_subject;
            let weight = match self.weights {
                Weights::Logrank => 1.0,
                Weights::Gehan => n,
                Weights::TaroneWare => n.sqrt(),
                Weights::Peto => {
                    survival *= 1.0 - d / (n + 1.0);
                    survival
                }
                Weights::FlemingHarrington => {
                    let before = survival;
                    survival *= (n - d) / n;
                    before.powf(self.rho) * (1.0 - before).powf(self.gamma)
                }
            };
            let variance =
                weight * weight * step * (n - d) / f64::from(set.at_risk.max(2) as i32 - 1);
            hazard += step;
            weighted_hazard += weight * step;
            pair_variance += variance * per_subject;
            total_variance += variance;
            for record in set.records {
                let sign = if record.is_entry() { -1.0 } else { 1.0 };
                let score =
                    weight * f64::from(u8::from(record.is_event())) - sign * weighted_hazard;
                visit(
                    record,
                    Contribution {
                        sign,
                        expected: sign * hazard,
                        score,
                        pair_variance,
                        total_variance,
                    },
                );
            }
        }
    }
}
