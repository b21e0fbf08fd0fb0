//! Making data fit for a threshold that is taken from their correlations: long tails are drawn in,
//! baselines are removed, and a cluster that holds most items is told from a baseline.

use super::threshold::{Background, background};
use super::units::Units;
use crate::base::numeric::panels::PANEL;
use crate::base::numeric::ranks::{Ranks, median};
use crate::base::numeric::simd::{dot, sum_by};
use crate::base::numeric::standardize::{center, count_present};
use crate::base::numeric::tails::normal_quantile;
use crate::cluster::distance::items::{ItemView, feature_means};
use crate::{Context, Matrix, Result};

/// The pairs that show how correlations are spread.
const SAMPLE: usize = 4000;
/// The chance that some member of a uniform group is taken for an outsider.
const CHANCE: f64 = 0.01;

/// What was done to the items.
#[derive(Default)]
pub(super) struct Adapted {
    /// The new values, item after item; empty if the old ones serve.
    values: Vec<f64>,
    pub ranked: bool,
    pub centered: bool,
    pub dominant: Option<Dominant>,
}

/// A cluster of most items, beside which unrelated pairs may be too few for a law of their own.
#[derive(Clone, Copy)]
pub(super) struct Dominant {
    /// A typical member's mean correlation with the other items.
    pub inside: f64,
    /// The same for the outsiders.
    pub outside: f64,
}

impl Adapted {
    pub fn new(ctx: &Context, items: &ItemView) -> Result<Self> {
        let (count, features) = (items.count(), items.features());
        let mut values = ctx.zeros(count * features, "a working copy of x")?;
        items.read(ctx, values.chunks_mut(PANEL * features), |_, _, rows, copy| {
            copy.copy_from_slice(rows);
            Ok(())
        })?;
        let mut table = Table { values, count, features };
        // A constant item is left for the similarity to refuse.
        let Some(mut units) = table.units(ctx)?.filter(|_| count > 3) else {
            return Ok(Self::default());
        };
        // Ranks change nothing in presences and absences, and a feature that most items have is
        // what makes them alike.
        let is_binary = table.values.iter().all(|&v| v == 0.0 || v == 1.0 || v.is_nan());
        let mut ranked = !is_binary && units.has_long_tails(ctx)?;
        if ranked {
            table.score(ctx)?;
            let Some(scores) = table.units(ctx)? else { return Ok(Self::default()) };
            units = scores;
        }
        let everyone = ctx.collect(0..count, "the items")?;
        let (mut dominant, mut is_shared, mut kept) = (None, false, None);
        if let Some((found, members)) = units.majority(ctx)? {
            // An item with one extreme value lacks the profile too, but is no outsider.
            let mut has_spikes =
                || match kept.insert(table.residuals(ctx, &everyone)?).units(ctx)? {
                    Some(residuals) => residuals.has_long_tails(ctx),
                    None => Ok(false),
                };
            if is_binary || table.is_uniform(ctx, &members)? && !has_spikes()? {
                dominant = Some(found);
            }
            // The pairs of a few failed items would pass for the background, and hide a baseline.
            is_shared = 5 * members.len() > 4 * count;
        }
        let mut centered = false;
        if !is_binary && dominant.is_none() && (is_shared || units.has_baseline(ctx)?) {
            drop(units);
            let mut residuals = kept.map_or_else(|| table.residuals(ctx, &everyone), Ok)?;
            // An item that equals the mean would have no correlation.
            if let Some(units) = residuals.units(ctx)? {
                // Baselines can hide the tails of the noise.
                if units.has_long_tails(ctx)? {
                    residuals.score(ctx)?;
                    ranked = true;
                }
                (table, centered) = (residuals, true);
            }
        }
        let values = if ranked || centered { table.values } else { Vec::new() };
        Ok(Self { values, ranked, centered, dominant })
    }

    /// The items as they are to be compared.
    pub fn view<'a>(&'a self, items: ItemView<'a>) -> Result<ItemView<'a>> {
        if self.values.is_empty() {
            return Ok(items);
        }
        let matrix = Matrix::row_major(&self.values, items.count(), items.features())?;
        Ok(ItemView(matrix.with_gene_names(items.0.row_names()).unwrap_or(matrix)))
    }
}

/// Values, item after item.
struct Table {
    values: Vec<f64>,
    count: usize,
    features: usize,
}

impl Table {
    /// Replaces each item's values by the normal quantiles of their ranks.
    fn score(&mut self, ctx: &Context) -> Result<()> {
        let features = self.features;
        let score = |rank: f64, present: usize| normal_quantile((rank - 0.5) / present as f64);
        // Tied ranks are multiples of a half.
        let scores = (2..2 * features + 1).map(|twice| score(twice as f64 / 2.0, features));
        let scores = ctx.collect(scores, "the normal scores")?;
        ctx.for_each(20 * self.values.len(), self.values.chunks_mut(PANEL * features), |_, rows| {
            let mut ranks = Ranks::default();
            for row in rows.chunks_exact_mut(features) {
                let present = count_present(row);
                ranks.midranks(row);
                for rank in row.iter_mut().filter(|rank| !rank.is_nan()) {
                    *rank = match present == features {
                        true => scores[(2.0 * *rank) as usize - 2],
                        false => score(*rank, present),
                    };
                }
            }
            Ok(())
        })
    }

    /// These items, each less its own level and then less their mean of each feature.
    fn residuals(&self, ctx: &Context, members: &[usize]) -> Result<Self> {
        let features = self.features;
        let mut values = ctx.reserve(members.len() * features, "a working copy of x")?;
        for (place, &item) in members.iter().enumerate() {
            ctx.poll(0.0)?;
            values.extend_from_slice(&self.values[item * features..][..features]);
            center(&mut values[place * features..]);
        }
        let means = feature_means(ctx, &values, features)?;
        for row in values.chunks_exact_mut(features) {
            ctx.poll(0.0)?;
            row.iter_mut().zip(&means).for_each(|(value, mean)| *value -= mean);
        }
        Ok(Self { values, count: members.len(), features })
    }

    /// The items as centred unit vectors, unless one is constant.
    fn units(&self, ctx: &Context) -> Result<Option<Units>> {
        let items = ItemView(Matrix::row_major(&self.values, self.count, self.features)?);
        let units = Units::new(ctx, &items)?;
        let all_vary = units.rows().all(|row| row.iter().any(|&value| value != 0.0));
        Ok(all_vary.then_some(units))
    }

    /// Whether these items hold no groups: about their mean, noise explains the variance of their
    /// correlations, up to a fifth and four standard errors.
    fn is_uniform(&self, ctx: &Context, members: &[usize]) -> Result<bool> {
        let Some(units) = self.residuals(ctx, members)?.units(ctx)? else { return Ok(true) };
        let sample = units.correlations(ctx, SAMPLE)?;
        let mean = sum_by(&sample, |r| r) / sample.len() as f64;
        let variance = sum_by(&sample, |r| (r - mean).powi(2)) / sample.len() as f64;
        let shares = units.means(ctx, |value| value * value)?;
        let allowed = 1.2 + 4.0 * (2.0 / sample.len() as f64).sqrt();
        Ok(variance < allowed * dot(&shares, &shares))
    }
}

/// What the items are judged by.
impl Units {
    /// Each feature's mean of a term over the items.
    fn means(&self, ctx: &Context, term: impl Fn(f64) -> f64) -> Result<Vec<f64>> {
        let mut means: Vec<f64> = ctx.zeros(self.features, "the features' means")?;
        let share = 1.0 / self.count as f64;
        for row in self.rows() {
            ctx.poll(0.0)?;
            means.iter_mut().zip(row).for_each(|(mean, &value)| *mean += share * term(value));
        }
        Ok(means)
    }

    /// Whether the mean skewness is beyond 1, or the mean kurtosis beyond the Laplace law's 6.
    fn has_long_tails(&self, ctx: &Context) -> Result<bool> {
        let moment = |means: Vec<f64>| sum_by(&means, |mean| mean);
        let features = self.features as f64;
        Ok(moment(self.means(ctx, |z| z * z * z)?).abs() * features.sqrt() > 1.0
            || moment(self.means(ctx, |z| z * z * z * z)?) * features > 6.0)
    }

    /// Whether even unrelated pairs correlate twice as far from 0 as independent values do.
    fn has_baseline(&self, ctx: &Context) -> Result<bool> {
        let Background { mean, sd, .. } = background(&self.correlations(ctx, SAMPLE)?, self.count)?;
        Ok(mean.hypot(sd) * (self.features as f64).sqrt() > 2.0)
    }

    /// The items that share a profile, if they are the most and some others clearly lack it.
    fn majority(&self, ctx: &Context) -> Result<Option<(Dominant, Vec<usize>)>> {
        let (count, noise) = (self.count as f64, (self.features as f64).sqrt().recip());
        let mean = self.means(ctx, |value| value)?;
        let likeness = self.rows().map(|row| (count * dot(row, &mean) - 1.0) / (count - 1.0));
        let likeness = ctx.collect(likeness, "the items")?;
        let mut spare = ctx.collect(likeness.iter().copied(), "the items")?;
        let inside = median(&mut spare);
        if inside <= noise {
            return Ok(None);
        }
        spare.iter_mut().for_each(|value| *value = (*value - inside).abs());
        // Few items can agree by luck, so the spread is at least what sampling the features gives.
        let spread = (median(&mut spare) / normal_quantile(0.75))
            .max(inside.sqrt() * (1.0 - inside) * noise)
            .max(1e-9);
        let least = inside + normal_quantile(CHANCE / count) * spread;
        let mut members = ctx.collect(0..self.count, "the items")?;
        members.retain(|&item| likeness[item] >= least);
        let outsiders = count - members.len() as f64;
        let outside = likeness.iter().filter(|&&value| value < least).sum::<f64>() / outsiders;
        Ok((outsiders > 0.0).then_some((Dominant { inside, outside }, members)))
    }
}
