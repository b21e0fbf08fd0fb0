//! The check of proportional hazards: a score test of coefficients that change with time
//! (Grambsch and Therneau 1994), where time is measured by the pooled Kaplan-Meier curve.

use super::likelihood::{Derivatives, Models};
use crate::base::numeric::lanes::Lanes;
use crate::base::numeric::ldl::{Ldl, packed};
use crate::survival::risk_sets::data::Survival;
use crate::survival::risk_sets::timeline::Timeline;
use crate::{Context, Result};

/// The chi-square of each term, NaN where there is none, then the joint one with its degrees of
/// freedom. `solver` holds the information at `beta`.
pub(super) fn check_hazards(
    ctx: &Context,
    data: &Survival,
    models: &Models<1>,
    beta: &[Lanes<1>],
    solver: &Ldl,
    tested: &[bool],
) -> Result<(Vec<f64>, f64, usize)> {
    let timeline = Timeline::new(ctx, data, &[])?.unstratified(ctx)?;
    let mut survival = 1.0;
    let mut clock = ctx.reserve(models.risk_sets.steps.len(), "the event times")?;
    for set in timeline.strata().flat_map(|all| all.risk_sets()).filter(|set| set.events > 0) {
        clock.push((set.time, 1.0 - survival));
        survival *= 1.0 - set.events as f64 / set.at_risk as f64;
    }
    let elapsed = |time: f64| {
        clock.get(clock.partition_point(|tick| tick.0 < time)).map_or(0.0, |tick| tick.1)
    };
    let weighted = ctx.map(40 * models.x.len(), 2, |ctx, power| {
        let mut found = Derivatives::new(ctx, models)?;
        found.evaluate(ctx, models, beta, |time| elapsed(time).powi(power as i32 + 1))?;
        Ok(found)
    })?;

    // The variance of the time-weighted scores, less what fitting the coefficients has used up.
    let terms = models.terms;
    let entry = |power: usize, a: usize, b: usize| {
        weighted[power].information[packed(a.max(b), a.min(b))].0[0]
    };
    let mut variance = ctx.reserve(packed(terms, 0), "the information matrix")?;
    for a in 0..terms {
        let mut solved: Vec<f64> = (0..terms).map(|k| entry(0, a, k)).collect();
        solver.solve(&mut solved);
        let used = |b: usize| {
            solved.iter().enumerate().map(|(k, solved)| solved * entry(0, b, k)).sum::<f64>()
        };
        variance.extend((0..=a).map(|b| entry(1, a, b) - used(b)));
    }
    let least =
        |term: usize| if tested[term] { 1e-10 * entry(1, term, term) } else { f64::INFINITY };
    let mut scores: Vec<f64> = weighted[0].score.iter().map(|score| score.0[0]).collect();
    let alone = |term: usize| match variance[packed(term, term)] {
        variance if variance > least(term) => scores[term].powi(2) / variance,
        _ => f64::NAN,
    };
    let each = (0..terms).map(alone).collect();
    let mut joint = Ldl::default();
    joint.factor(terms, |a, b| variance[packed(a, b)], least);
    Ok((each, joint.solve(&mut scores), (0..terms).filter(|&term| joint.keeps(term)).count()))
}
