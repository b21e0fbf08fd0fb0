//! Similarities between items, and the graph of those above a threshold.

use strum::{Display, EnumString, VariantArray};

use super::adjacency::Graph;
use super::threshold::background;
use crate::base::data::bits::BitRows;
use crate::base::runtime::error::ensure;
use crate::base::runtime::threads::ranges;
use crate::cluster::distance::condensed::{pair_count, row_span};
use crate::cluster::distance::items::ItemView;
use crate::cluster::distance::matrix::{Distances, STRIP};
use crate::cluster::distance::metric::Metric;
use crate::{Context, Result};

/// About this many similarities decide a threshold.
const SAMPLE: usize = 1 << 19;

/// How alike two items are.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Display, EnumString, VariantArray)]
#[strum(serialize_all = "snake_case")]
#[repr(i32)]
pub enum Similarity {
    /// Pearson's correlation.
    #[default]
    Pearson,
    /// The inner product, which also grows with the items' size. Missing values add nothing.
    Inner,
    /// Of the features that are non-zero in either item, the share that are so in both.
    Jaccard,
}

pub(super) struct Similarities<'a> {
    distances: Distances<'a>,
    pub count: usize,
    /// A similarity is this minus the distance.
    origin: f64,
}

impl<'a> Similarities<'a> {
    pub fn new(ctx: &Context, items: ItemView<'a>, similarity: Similarity) -> Result<Self> {
        let (distances, origin) = match similarity {
            Similarity::Pearson => (Distances::new(ctx, items, Metric::Pearson)?, 1.0),
            Similarity::Jaccard => (Distances::new(ctx, items, Metric::Jaccard)?, 1.0),
            Similarity::Inner => (Distances::negated_products(ctx, items)?, 0.0),
        };
        Ok(Self { distances, count: items.count(), origin })
    }

    /// The given threshold or, for NaN, one taken from the similarities of evenly spread rows.
    pub fn threshold(&self, ctx: &Context, given: f64) -> Result<f64> {
        ensure!(!given.is_infinite(), "threshold: must be finite");
        if !given.is_nan() {
            return Ok(given);
        }
        let strips = ranges(self.count, STRIP);
        let every = (pair_count(self.count) / SAMPLE).clamp(1, strips.len().div_ceil(16));
        let mut sample = Vec::new();
        let mut buffer = ctx.zeros(STRIP * self.count, "some rows of similarities")?;
        for rows in strips.step_by(every) {
            let distances = &mut buffer[..row_span(self.count, rows.clone()).len()];
            self.distances.fill(ctx, rows, distances)?;
            let thinning = (pair_count(self.count) / every / SAMPLE).max(1);
            ctx.grow(&mut sample, distances.len().div_ceil(thinning), "some similarities")?;
            sample
                .extend(distances.iter().step_by(thinning).map(|distance| self.origin - distance));
        }
        Ok(background(&sample, self.count)?.threshold)
    }

    /// All similarities, condensed.
    pub fn all(&self, ctx: &Context) -> Result<Vec<f64>> {
        let mut values = ctx.zeros(pair_count(self.count), "the similarities")?;
        self.distances.fill(ctx, 0..self.count, &mut values)?;
        values.iter_mut().for_each(|value| *value = self.origin - *value);
        Ok(values)
    }

    /// Joins the items whose similarity is above the threshold by more than rounding.
    pub fn graph(&self, ctx: &Context, threshold: f64) -> Result<Graph> {
        let mut bits = BitRows::new(ctx, self.count, self.count, "the similarity graph")?;
        let limit = self.origin - threshold - 1e-12 * threshold.abs().max(self.origin);
        self.distances.for_rows(ctx, |a, distances| {
            (a + 1..)
                .zip(distances)
                .filter(|&(_, &distance)| distance < limit)
                .for_each(|(b, _)| bits.insert(a, b));
        })?;
        Graph::from_bits(ctx, self.count, &bits)
    }
}
