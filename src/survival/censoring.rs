//! Weights that let those whose fate is known stand for the censored (Graf et al. 1999).

use super::risk_sets::data::Survival;
use super::risk_sets::timeline::Timeline;
use crate::{Context, Result};

/// Follow-up without entry times or strata, in time order.
///
/// The chance G to stay uncensored is Kaplan-Meier's, where events precede censoring at one time.
pub(crate) struct Censoring {
    timeline: Timeline,
    len: usize,
}

impl Censoring {
    pub fn new(ctx: &Context, time: &[f64], event: &[i32]) -> Result<Self> {
        Ok(Self {
            timeline: Timeline::new(ctx, &Survival::new(time, event), &[])?,
            len: time.len(),
        })
    }

    /// Each subject's weight as a control, who outlives `time`, and as a case, who has the event by
    /// then: 1 / G(time), and 1 / G just before the event. Those censored by then have neither.
    pub fn weights(&self, ctx: &Context, time: f64) -> Result<Vec<[f64; 2]>> {
        let mut weights = ctx.zeros(self.len, "the censoring weights")?;
        let mut weight = 1.0;
        for set in self.timeline.strata().flat_map(|all| all.risk_sets()) {
            for record in set.records {
                weights[record.item as usize] = match set.time > time {
                    true => [weight, 0.0],
                    false => [0.0, weight * f64::from(record.is_event())],
                };
            }
            if set.time <= time && set.exits < set.at_risk {
                weight *= (set.at_risk - set.events) as f64 / (set.at_risk - set.exits) as f64;
            }
        }
        Ok(weights)
    }

    /// Turns a measure's derivatives by the log weights into each subject's influence on it, which
    /// includes that on G (Blanche et al. 2013).
    ///
    /// The log weight of a subject is the hazard of censoring summed over the times that it outlives,
    /// up to `time`. One subject moves the hazard c / r at a time by (censored - c / r) / r.
    pub fn add_influence(&self, time: f64, parts: &mut [f64]) {
        let mut later: f64 = parts.iter().sum();
        let mut expected = 0.0;
        for set in self.timeline.strata().flat_map(|all| all.risk_sets()) {
            later -= set.records.iter().map(|record| parts[record.item as usize]).sum::<f64>();
            let exposed = (set.at_risk - set.events) as f64;
            let before = expected;
            let mut jump = 0.0;
            if set.time <= time && set.exits > set.events {
                jump = later / exposed;
                expected += jump * (set.exits - set.events) as f64 / exposed;
            }
            for record in set.records {
                parts[record.item as usize] +=
                    if record.is_event() { -before } else { jump - expected };
            }
        }
    }
}
