//! A permutation p-value for several groups, or a trend, from the tail of a sum of log-rank scores.
//!
//! The smallest group is compared with the rest, then the next with those still left, and so on.
//! Under permutation these tests are independent, so their tails add up as chi-squares do.

use super::weights::Weighting;
use crate::base::numeric::saddlepoint::{Saddlepoint, Tails};
use crate::base::numeric::standardize::center;
use crate::base::numeric::tails::Tail;
use crate::survival::risk_sets::timeline::Timeline;
use crate::{Context, Result};

#[derive(Clone, Copy)]
struct Subject {
    stratum: usize,
    group: usize,
    score: f64,
}

/// `order` has the groups that take part, from the smallest on; `trend` their scores, if any.
pub(crate) fn saddlepoint_p(
    ctx: &Context,
    timeline: &Timeline,
    weighting: &Weighting,
    order: &[usize],
    trend: &[f64],
) -> Result<Tail> {
    let rows = timeline.records.iter().map(|record| record.item as usize + 1).max();
    let mut entered: Vec<f64> =
        ctx.zeros(rows.filter(|_| timeline.has_entries).unwrap_or(0), "the scores")?;
    let mut subjects = ctx.reserve(timeline.records.len(), "the scores")?;
    let mut takes_part = vec![false; timeline.groups.len()];
    order.iter().for_each(|&group| takes_part[group] = true);
    for (stratum, records) in timeline.strata().enumerate() {
        weighting.contributions(&records, |record, contribution| {
            let row = record.item as usize;
            let group = record.group();
            if record.is_entry() {
                entered[row] = contribution.score;
            } else if takes_part[group] {
                subjects.push(Subject {
                    stratum,
                    group,
                    score: contribution.score + entered.get(row).unwrap_or(&0.0),
                });
            }
        });
    }
    let mut saddlepoint = Saddlepoint::default();
    if !trend.is_empty() {
        return Ok(compare(&mut saddlepoint, &subjects, |group| trend[group])
            .map_or(Tail::ONE, |it| it.permutation));
    }
    let mut parts = Vec::new();
    for &smallest in &order[..order.len() - 1] {
        ctx.poll(0.0)?;
        parts.extend(compare(&mut saddlepoint, &subjects, |group| f64::from(group == smallest)));
        subjects.retain(|subject| subject.group != smallest);
    }
    Ok(Tails::combined(&parts).permutation)
}

/// The tails of the scores' sum against a value for each group; `None` if it cannot vary.
fn compare(
    saddlepoint: &mut Saddlepoint,
    subjects: &[Subject],
    value: impl Fn(usize) -> f64,
) -> Option<Tails> {
    let (mut scores, mut values): (Vec<f64>, Vec<f64>) =
        subjects.iter().map(|subject| (subject.score, value(subject.group))).unzip();
    let (mut start, mut sum, mut variance) = (0, 0.0, 0.0);
    for stratum in subjects.chunk_by(|a, b| a.stratum == b.stratum) {
        let (a, b) = (&mut scores[start..][..stratum.len()], &mut values[start..][..stratum.len()]);
        center(a);
        center(b);
        let dot = crate::base::numeric::simd::dot;
        sum += dot(a, b);
        variance += dot(a, a) * dot(b, b) / (stratum.len() - 1).max(1) as f64;
        start += stratum.len();
    }
    saddlepoint.load(scores.into_iter().zip(values));
    // The strata set the variance, and the subjects of all of them the shape.
    (variance > 0.0)
        .then(|| saddlepoint.tails(sum / (variance * (subjects.len() - 1) as f64).sqrt()))
}
