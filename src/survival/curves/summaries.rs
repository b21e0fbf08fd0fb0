//! What is read off Kaplan-Meier curves: quantiles, values at given times, means and follow-up.

use std::ops::Range;

use crate::survival::risk_sets::timeline::Stratum;

/// A curve this close to a level lies on it: a product of fractions rarely rounds to exactly ½.
const TOLERANCE: f64 = 1.0 / (1 << 26) as f64;

/// Survival curves: a row for each time at which a group has an exit, by group and then by time.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Curves {
    /// The group's code.
    pub group: Vec<i32>,
    /// The time.
    pub time: Vec<f64>,
    /// How many are at risk just before it.
    pub n_risk: Vec<i32>,
    /// How many have the event at it.
    pub n_event: Vec<i32>,
    /// How many are censored at it.
    pub n_censor: Vec<i32>,
    /// The estimated chance to outlive it.
    pub survival: Vec<f64>,
    /// The standard error of that estimate; NaN where it is zero.
    pub std_error: Vec<f64>,
    /// The lower confidence limit; NaN where the interval's scale is undefined.
    pub lower: Vec<f64>,
    /// The upper confidence limit.
    pub upper: Vec<f64>,
}

/// A row for each group.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Medians {
    /// The group's code.
    pub group: Vec<i32>,
    /// Its subjects.
    pub n: Vec<usize>,
    /// Its events.
    pub events: Vec<usize>,
    /// The median survival time; NaN if it is not reached.
    pub median: Vec<f64>,
    /// Where the lower limit of the curve reaches one half.
    pub lower: Vec<f64>,
    /// Where the upper limit does.
    pub upper: Vec<f64>,
    /// The median follow-up: that of the curve with events and censoring exchanged.
    pub follow_up: Vec<f64>,
}

/// A row for each group and each requested probability.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Quantiles {
    /// The group's code.
    pub group: Vec<i32>,
    /// The share that has had the event.
    pub probability: Vec<f64>,
    /// When it has; NaN if that is not reached.
    pub time: Vec<f64>,
    /// The lower confidence limit.
    pub lower: Vec<f64>,
    /// The upper confidence limit.
    pub upper: Vec<f64>,
}

/// A row for each group and each requested time.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Landmarks {
    /// The group's code.
    pub group: Vec<i32>,
    /// The time.
    pub time: Vec<f64>,
    /// How many are at risk just before it.
    pub n_risk: Vec<usize>,
    /// The chance to outlive it; NaN past the end of a curve that has not reached zero.
    pub survival: Vec<f64>,
    /// The standard error.
    pub std_error: Vec<f64>,
    /// The lower confidence limit.
    pub lower: Vec<f64>,
    /// The upper confidence limit.
    pub upper: Vec<f64>,
}

/// A row for each group.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct RestrictedMeans {
    /// The group's code.
    pub group: Vec<i32>,
    /// The time up to which survival is counted.
    pub horizon: Vec<f64>,
    /// The area under the curve up to it.
    pub mean: Vec<f64>,
    /// Its standard error.
    pub std_error: Vec<f64>,
    /// The lower confidence limit.
    pub lower: Vec<f64>,
    /// The upper confidence limit.
    pub upper: Vec<f64>,
}

/// When subjects came under observation, by group and then by time; empty without entry times.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Entries {
    /// The group's code.
    pub group: Vec<i32>,
    /// One subject's entry time.
    pub time: Vec<f64>,
}

/// One group's part of the curves.
pub(crate) struct Curve<'a> {
    pub all: &'a Curves,
    pub rows: Range<usize>,
    pub subjects: Stratum<'a>,
}

impl Curve<'_> {
    fn code(&self) -> i32 {
        self.all.group[self.rows.start]
    }

    fn time(&self) -> &[f64] {
        &self.all.time[self.rows.clone()]
    }

    /// The time up to which the curve is known.
    pub fn known_until(&self) -> f64 {
        let last = self.rows.end - 1;
        if self.all.survival[last] == 0.0 { f64::INFINITY } else { self.all.time[last] }
    }

    /// When the curve, its lower limit and its upper limit reach a level.
    fn crossings(&self, level: f64) -> [f64; 3] {
        let columns = [&self.all.survival, &self.all.lower, &self.all.upper];
        columns
            .map(|values| crossing(self.time(), values[self.rows.clone()].iter().copied(), level))
    }

    pub fn add_median(&self, table: &mut Medians) {
        let [median, lower, upper] = self.crossings(0.5);
        let still_followed = self.rows.clone().scan(1.0, |product, row| {
            *product *= 1.0 - f64::from(self.all.n_censor[row]) / f64::from(self.all.n_risk[row]);
            Some(*product)
        });
        table.group.push(self.code());
        table.n.push(self.subjects.subjects());
        table.events.push(self.all.n_event[self.rows.clone()].iter().sum::<i32>() as usize);
        table.median.push(median);
        table.lower.push(lower);
        table.upper.push(upper);
        table.follow_up.push(crossing(self.time(), still_followed, 0.5));
    }

    pub fn add_quantile(&self, table: &mut Quantiles, probability: f64) {
        let [time, lower, upper] = self.crossings(1.0 - probability);
        table.group.push(self.code());
        table.probability.push(probability);
        table.time.push(time);
        table.lower.push(lower);
        table.upper.push(upper);
    }

    /// `entries` are the group's entry times, if there are any.
    pub fn add_landmark(&self, table: &mut Landmarks, time: f64, entries: &[f64]) {
        let before = time * (1.0 - TOLERANCE);
        let through = time * (1.0 + TOLERANCE);
        let value = |column: &[f64], at_start: f64| match self
            .time()
            .partition_point(|&step| step <= through)
        {
            _ if before > self.known_until() => f64::NAN,
            0 => at_start,
            steps => column[self.rows.start + steps - 1],
        };
        let entered_before = |time: f64| entries.partition_point(|&entry| entry < time);
        let next = self.rows.start + self.time().partition_point(|&step| step < before);
        let n_risk = match next < self.rows.end {
            true => {
                self.all.n_risk[next] as usize + entered_before(before)
                    - entered_before(self.all.time[next])
            }
            false => 0,
        };
        table.group.push(self.code());
        table.time.push(time);
        table.n_risk.push(n_risk);
        table.survival.push(value(&self.all.survival, 1.0));
        table.std_error.push(value(&self.all.std_error, 0.0));
        table.lower.push(value(&self.all.lower, 1.0));
        table.upper.push(value(&self.all.upper, 1.0));
    }

    pub fn add_restricted_mean(&self, table: &mut RestrictedMeans, horizon: f64, z: f64) {
        let (mut area, mut variance, mut until) = (0.0, 0.0, horizon);
        for row in self.rows.clone().rev().filter(|&row| self.all.time[row] <= horizon) {
            area += self.all.survival[row] * (until - self.all.time[row]);
            until = self.all.time[row];
            let (n, d) = (f64::from(self.all.n_risk[row]), f64::from(self.all.n_event[row]));
            variance += if n > d { area * area * d / (n * (n - d)) } else { 0.0 };
        }
        let mean = area + until;
        let std_error = variance.sqrt();
        table.group.push(self.code());
        table.horizon.push(horizon);
        table.mean.push(mean);
        table.std_error.push(std_error);
        table.lower.push((mean - z * std_error).max(0.0));
        table.upper.push((mean + z * std_error).min(horizon));
    }
}

/// The first time at which the curve is at or below `level`; NaN if it never is.
///
/// If the curve rests on the level and later drops, this is the middle of the flat stretch, as the
/// median of an even number of values is. Undefined points of the curve are skipped.
fn crossing(time: &[f64], curve: impl Iterator<Item = f64>, level: f64) -> f64 {
    let mut points = time.iter().zip(curve);
    let Some((&first, value)) = points.find(|&(_, value)| value < level + TOLERANCE) else {
        return f64::NAN;
    };
    if value <= level - TOLERANCE {
        return first;
    }
    points.find(|&(_, later)| later < value).map_or(first, |(&drop, _)| first.midpoint(drop))
}
