//! The Kaplan-Meier estimate, with Greenwood's errors.

use strum::{Display, EnumString, VariantArray};

use super::summaries::{Curve, Curves, Entries, Landmarks, Medians, Quantiles, RestrictedMeans};
use crate::base::numeric::tails::critical_z;
use crate::base::runtime::context::begin;
use crate::base::runtime::error::ensure;
use crate::base::runtime::threads::split_by;
use crate::survival::risk_sets::data::Survival;
use crate::survival::risk_sets::timeline::{Stratum, Timeline};
use crate::{Context, Result};

/// Rows per task when intervals are computed.
const CHUNK: usize = 8192;

/// The scale on which a survival interval is symmetric.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Display, EnumString, VariantArray)]
#[strum(serialize_all = "kebab-case")]
#[repr(i32)]
pub enum ConfType {
    /// The logarithm of survival.
    #[default]
    Log,
    /// The logarithm of minus that.
    LogLog,
    /// Survival itself.
    Plain,
}

/// Settings of [`kaplan_meier`].
#[derive(Debug, Clone)]
pub struct KaplanMeierOptions {
    /// The kind of interval. Default: log.
    pub conf_type: ConfType,
    /// The confidence level. Default: 0.95.
    pub conf_level: f64,
    /// The shares with the event whose times are wanted, such as 0.25. Default: none.
    pub quantiles: Vec<f64>,
    /// The times at which survival is wanted. Default: none.
    pub times: Vec<f64>,
    /// The end of the restricted mean. A curve that ends earlier is carried on flat. Default: NaN,
    /// which means the latest time at which every curve is known.
    pub horizon: f64,
}

impl Default for KaplanMeierOptions {
    fn default() -> Self {
        Self {
            conf_type: ConfType::default(),
            conf_level: 0.95,
            quantiles: Vec::new(),
            times: Vec::new(),
            horizon: f64::NAN,
        }
    }
}

/// Survival curves and what is read off them.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct KaplanMeier {
    /// The curves.
    pub curves: Curves,
    /// Each group's size and median.
    pub medians: Medians,
    /// How many subjects were left out for a missing value.
    pub n_dropped: usize,
    /// The requested quantiles.
    pub quantiles: Quantiles,
    /// Survival at the requested times.
    pub at_times: Landmarks,
    /// Each group's restricted mean survival time.
    pub restricted_means: RestrictedMeans,
    /// The entry times, which with the curves give the number at risk at any time.
    pub entries: Entries,
}

/// Estimates a survival curve for each code in `group`, or one with code 0 if that is empty.
///
/// Takes time linear in the subjects, unless their times are very unevenly spread.
pub fn kaplan_meier(
    ctx: &Context,
    survival: Survival,
    group: &[i32],
    options: &KaplanMeierOptions,
) -> Result<KaplanMeier> {
    begin!(ctx);
    ensure!(survival.strata.is_empty(), "strata: curves have none; pass them as groups");
    let z = critical_z(options.conf_level)?;
    options.validate()?;
    let mut timeline = Timeline::new(ctx, &survival, group)?;
    timeline.split_groups(ctx)?;
    let work = timeline.records.len();
    let groups = timeline.strata().collect::<Vec<_>>();
    let lengths = ctx.map(work, groups.len(), |_, group| {
        Ok(groups[group].risk_sets().filter(|set| set.exits > 0).count())
    })?;

    let mut curves = Curves::zeros(ctx, lengths.iter().sum())?;
    let tasks = curves.steps_by_group(&lengths).zip(groups.iter().zip(&timeline.groups));
    ctx.for_each(10 * work, tasks, |_, (steps, (subjects, &code))| {
        steps.estimate(subjects, code);
        Ok(())
    })?;
    curves.add_intervals(ctx, options.conf_type, z)?;

    let mut start = 0;
    let parts = groups.into_iter().zip(lengths).map(|(subjects, length)| {
        start += length;
        Curve { all: &curves, rows: start - length..start, subjects }
    });
    let parts: Vec<Curve> = parts.collect();
    let last = parts.iter().map(|curve| curves.time[curve.rows.end - 1]).fold(0.0, f64::max);
    let known = parts.iter().map(Curve::known_until).fold(last, f64::min);
    let horizon = if options.horizon.is_nan() { known } else { options.horizon };
    let requests = options.quantiles.len().max(options.times.len());
    ctx.admit::<[f64; 7]>(
        requests.saturating_mul(parts.len()),
        "the quantiles and survival at given times",
    )?;

    let (mut medians, mut quantiles, mut at_times, mut restricted_means) = Default::default();
    let mut entries = Entries::default();
    for (curve, &code) in parts.iter().zip(&timeline.groups) {
        let first = entries.time.len();
        if timeline.has_entries {
            entries.time.extend(
                curve
                    .subjects
                    .records
                    .iter()
                    .filter(|record| record.is_entry())
                    .map(|record| record.key),
            );
            entries.group.resize(entries.time.len(), code);
        }
        curve.add_median(&mut medians);
        curve.add_restricted_mean(&mut restricted_means, horizon, z);
        options
            .quantiles
            .iter()
            .for_each(|&probability| curve.add_quantile(&mut quantiles, probability));
        options
            .times
            .iter()
            .for_each(|&time| curve.add_landmark(&mut at_times, time, &entries.time[first..]));
    }
    Ok(KaplanMeier {
        curves,
        medians,
        n_dropped: timeline.dropped,
        quantiles,
        at_times,
        restricted_means,
        entries,
    })
}

impl KaplanMeierOptions {
    fn validate(&self) -> Result<()> {
        for &share in &self.quantiles {
            ensure!(
                share > 0.0 && share < 1.0,
                "quantiles: holds {share}, but must lie between 0 and 1"
            );
        }
        for time in &self.times {
            ensure!(
                (0.0..f64::INFINITY).contains(time),
                "times: holds {time}, but must be finite and not negative"
            );
        }
        let horizon = self.horizon;
        ensure!(
            horizon.is_nan() || horizon > 0.0 && horizon.is_finite(),
            "horizon: is {horizon}, but must be positive and finite"
        );
        Ok(())
    }
}

/// One group's rows of the curves.
struct Steps<'a> {
    /// Group, at risk, events and censored.
    counts: [&'a mut [i32]; 4],
    /// Time, survival, and Greenwood's sum in the place of the standard error.
    values: [&'a mut [f64]; 3],
}

impl Steps<'_> {
    fn estimate(self, subjects: &Stratum, code: i32) {
        let Self {
            counts: [group, n_risk, n_event, n_censor],
            values: [time, survival, greenwood],
        } = self;
        group.fill(code);
        let (mut product, mut sum) = (1.0, 0.0);
        for (row, set) in subjects.risk_sets().filter(|set| set.exits > 0).enumerate() {
            let (at_risk, events) = (set.at_risk as i32, set.events as i32);
            let survivors = f64::from(at_risk - events);
            product *= survivors / f64::from(at_risk);
            sum += f64::from(events) / (f64::from(at_risk) * survivors);
            n_risk[row] = at_risk;
            n_event[row] = events;
            n_censor[row] = set.exits as i32 - events;
            time[row] = set.time;
            survival[row] = product;
            greenwood[row] = sum;
        }
    }
}

impl Curves {
    fn zeros(ctx: &Context, rows: usize) -> Result<Self> {
        let (counts, values) = (|| ctx.zeros(rows, "the curves"), || ctx.zeros(rows, "the curves"));
        Ok(Self {
            group: counts()?,
            time: values()?,
            n_risk: counts()?,
            n_event: counts()?,
            n_censor: counts()?,
            survival: values()?,
            std_error: values()?,
            lower: values()?,
            upper: values()?,
        })
    }

    fn steps_by_group(&mut self, lengths: &[usize]) -> impl ExactSizeIterator<Item = Steps<'_>> {
        let counts = [&mut self.group, &mut self.n_risk, &mut self.n_event, &mut self.n_censor];
        let values = [&mut self.time, &mut self.survival, &mut self.std_error];
        let mut counts = counts.map(|column| split_by(column, lengths.iter().copied()));
        let mut values = values.map(|column| split_by(column, lengths.iter().copied()));
        lengths.iter().map(move |_| Steps {
            counts: counts.each_mut().map(|pieces| pieces.next().unwrap_or_default()),
            values: values.each_mut().map(|pieces| pieces.next().unwrap_or_default()),
        })
    }

    /// Turns Greenwood's sums into standard errors and limits.
    fn add_intervals(&mut self, ctx: &Context, conf_type: ConfType, z: f64) -> Result<()> {
        let limits = self.lower.chunks_mut(CHUNK).zip(self.upper.chunks_mut(CHUNK));
        let chunks = self.survival.chunks(CHUNK).zip(self.std_error.chunks_mut(CHUNK)).zip(limits);
        ctx.for_each(
            15 * self.survival.len(),
            chunks,
            |_, ((survival, std_error), (lower, upper))| {
                for (row, &survival) in survival.iter().enumerate() {
                    let log_error = std_error[row].sqrt();
                    std_error[row] = survival * log_error;
                    (lower[row], upper[row]) = conf_type.interval(survival, z * log_error);
                }
                Ok(())
            },
        )
    }
}

impl ConfType {
    /// The limits about a survival estimate, given the margin of its logarithm.
    #[inline]
    fn interval(self, survival: f64, margin: f64) -> (f64, f64) {
        match self {
            _ if survival == 0.0 => (f64::NAN, f64::NAN),
            Self::Plain => {
                ((survival * (1.0 - margin)).max(0.0), (survival * (1.0 + margin)).min(1.0))
            }
            Self::Log => {
                let factor = margin.exp();
                (survival / factor, (survival * factor).min(1.0))
            }
            Self::LogLog => {
                let log = survival.ln();
                let factor = (margin / log).exp();
                ((log / factor).exp(), (log * factor).exp())
            }
        }
    }
}
