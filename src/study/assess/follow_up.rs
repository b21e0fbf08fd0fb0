//! Judging predicted survival.

use super::tables::{AssessOptions, PredictionMeasure, Tables, column};
use crate::base::runtime::error::ensure;
use crate::measure::{Interval, Ordered, spread_within};
use crate::survival::{Censoring, ConfType, KaplanMeierOptions, Survival, kaplan_meier};
use crate::{Context, MISSING, Result};

/// The times that were asked for, or else the quartiles of the events that can be judged.
/// `horizon` is the end of the training cohort's follow-up, or 0 if that is not known.
pub(super) fn choose_times(
    ctx: &Context,
    y: Survival,
    horizon: f64,
    given: &[f64],
) -> Result<Vec<f64>> {
    ensure!(y.event.contains(&1), "y: has no event, so there is nothing to predict");
    let last = y.time.iter().copied().fold(0.0, f64::max);
    for time in given {
        ensure!(
            (0.0..last).contains(time),
            "times: holds {time}, but must lie from 0 to before {last}, when the follow-up of y ends"
        );
    }
    let mut times = ctx.collect(given.iter().copied(), "the times")?;
    if times.is_empty() {
        let is_within =
            |time: f64| time > 0.0 && time < last && (horizon == 0.0 || time <= horizon);
        let events =
            y.time.iter().zip(y.event).filter(|&(&time, &event)| event == 1 && is_within(time));
        let mut events = ctx.collect(events.map(|(&time, _)| time), "the times")?;
        events.sort_unstable_by(f64::total_cmp);
        times.extend((1..4).filter_map(|quarter| events.get(quarter * events.len() / 4)));
    }
    times.sort_unstable_by(f64::total_cmp);
    times.dedup();
    Ok(times)
}

/// Adds the rows of each of `options.times`. `survival` is that of the prediction, which may be
/// empty, and `samples` are the columns that have follow-up.
pub(super) fn judge_times(
    ctx: &Context,
    tables: &mut Tables,
    y: Survival,
    (score, survival, samples): (&[f64], &[f64], &[usize]),
    (z, options): (f64, &AssessOptions),
) -> Result<()> {
    let times = &options.times;
    let n = samples.len();
    let ordered = Ordered::new(ctx, score.iter().copied())?;
    // With delayed entry, those who are seen cannot stand for those who failed before they could enter.
    let censoring = match y.entry.iter().all(|&entry| entry == 0.0) {
        true => Some(Censoring::new(ctx, y.time, y.event)?),
        false => None,
    };
    let mut briers = Vec::new();
    for (at, &time) in times.iter().enumerate() {
        ctx.poll(at as f64 / times.len() as f64)?;
        let mut risks = Vec::new();
        if !survival.is_empty() {
            risks = column(ctx, survival, [at, times.len()], samples)?;
            risks.iter_mut().for_each(|chance| *chance = 1.0 - *chance);
            tables.calibration.add(
                ctx,
                (time, MISSING),
                &risks,
                options.groups,
                |group, sizes| observed(ctx, y, (group, sizes), time, (z, options.conf_level)),
            )?;
        }
        let Some(censoring) = &censoring else { continue };
        let weights = censoring.weights(ctx, time)?;
        let interval = |estimate: f64, parts: &mut [f64]| {
            censoring.add_influence(time, parts);
            Interval::around(estimate, z * spread_within(parts, |_| 0, 1))
        };
        let mut parts = ctx.zeros(n, "the samples")?;
        let auc = ordered.auc_with_parts(|sample| weights[sample], &mut parts);
        tables.metrics.push(PredictionMeasure::Auc, time, interval(auc, &mut parts));
        if !auc.is_nan() {
            tables.roc.add(ctx, (time, MISSING), &ordered.roc(ctx, |sample| weights[sample])?)?;
        }
        if !risks.is_empty() {
            for ((part, [control, case]), risk) in parts.iter_mut().zip(&weights).zip(&risks) {
                *part = (control * risk.powi(2) + case * (1.0 - risk).powi(2)) / n as f64;
            }
            briers.push((time, interval(parts.iter().sum(), &mut parts)));
        }
    }
    briers
        .into_iter()
        .for_each(|(time, brier)| tables.metrics.push(PredictionMeasure::Brier, time, brier));
    Ok(())
}

/// Each group's share with the event by that time, with limits on the log-log scale.
fn observed(
    ctx: &Context,
    y: Survival,
    (group, sizes): (&[i32], &[usize]),
    time: f64,
    (z, conf_level): (f64, f64),
) -> Result<Vec<Interval>> {
    let options = KaplanMeierOptions {
        conf_type: ConfType::LogLog,
        conf_level,
        times: vec![time],
        ..Default::default()
    };
    let found = kaplan_meier(ctx, Survival { strata: &[], ..y }, group, &options)?.at_times;
    // That scale has no room for 0 and 1.
    let share = |at: usize| match found.survival[at] {
        1.0 => Interval::share(0, found.n_risk[at].max(1), z),
        0.0 => Interval::share(sizes[at], sizes[at], z),
        survival => Interval {
            estimate: 1.0 - survival,
            lower: 1.0 - found.upper[at],
            upper: 1.0 - found.lower[at],
        },
    };
    Ok((0..found.group.len()).map(share).collect())
}
