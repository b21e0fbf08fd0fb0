//! Items as centred unit vectors, whose products are their correlations.

use rand::RngExt;

use crate::base::numeric::panels::PANEL;
use crate::base::numeric::simd::{dot, or_zero, vectorized};
use crate::base::numeric::standardize::{center, rescale};
use crate::base::resample::random::{Purpose, stream};
use crate::cluster::distance::items::ItemView;
use crate::{Context, Result};

/// Item after item. A missing value is zero, and so is all of a constant item.
pub(super) struct Units {
    values: Vec<f64>,
    pub count: usize,
    pub features: usize,
}

impl Units {
    pub fn new(ctx: &Context, items: &ItemView) -> Result<Self> {
        let (count, features) = (items.count(), items.features());
        let mut values = ctx.zeros(count * features, "a working copy of x")?;
        items.read(ctx, values.chunks_mut(PANEL * features), |_, _, rows, units| {
            vectorized(
                #[inline(always)]
                || {
                    for row in rows.chunks_exact_mut(features) {
                        center(row);
                        rescale(row, 1.0);
                    }
                    units.iter_mut().zip(rows).for_each(|(unit, value)| *unit = or_zero(*value));
                },
            );
            Ok(())
        })?;
        Ok(Self { values, count, features })
    }

    pub fn rows(&self) -> std::slice::ChunksExact<'_, f64> {
        self.values.chunks_exact(self.features)
    }

    pub fn of(&self, item: usize) -> &[f64] {
        &self.values[item * self.features..][..self.features]
    }

    /// Those of all pairs or, if there are more than `most`, of a fixed sample of that many.
    pub fn correlations(&self, ctx: &Context, most: usize) -> Result<Vec<f64>> {
        let count = self.count;
        let mut random = stream(0, Purpose::Splitting, 1);
        let pair = |_| {
            let (a, offset) = (random.random_range(0..count), random.random_range(1..count));
            (a, (a + offset) % count)
        };
        let pairs: Vec<_> = match count.saturating_mul(count - 1) / 2 <= most {
            true => (0..count).flat_map(|a| (0..a).map(move |b| (a, b))).collect(),
            false => ctx.collect((0..most).map(pair), "some similarities")?,
        };
        ctx.map(pairs.len() * self.features / 2, pairs.len(), |_, at| {
            Ok(vectorized(
                #[inline(always)]
                || dot(self.of(pairs[at].0), self.of(pairs[at].1)),
            ))
        })
    }
}
