//! The Jaccard distance between the sets of non-zero features.

use super::items::{Gaps, ItemView};
use crate::base::data::bits::{BitRows, common, mark};
use crate::base::numeric::panels::PANEL;
use crate::{Context, Result};

pub(crate) struct Jaccard {
    on: BitRows,
    sizes: Vec<usize>,
    gaps: Option<Gaps>,
}

impl Jaccard {
    pub fn new(ctx: &Context, items: &ItemView) -> Result<Self> {
        let mut on = BitRows::new(ctx, items.count(), items.features(), "a binary copy of x")?;
        let gaps = items.read(ctx, on.batches_mut(PANEL), |_, _, rows, bits| {
            for (values, bits) in rows.chunks_exact(items.features()).zip(bits) {
                mark(bits, values, |value| value.abs() > 0.0);
            }
            Ok(())
        })?;
        let sizes = (0..items.count()).map(|item| common(on.row(item), on.row(item)));
        Ok(Self { sizes: ctx.collect(sizes, "a binary copy of x")?, on, gaps })
    }

    /// 0 for two empty sets, as R's `dist` has it; NaN if the items share no feature.
    #[inline(always)]
    pub fn distance(&self, a: usize, b: usize) -> f64 {
        let both = common(self.on.row(a), self.on.row(b));
        let mut either = self.sizes[a] + self.sizes[b] - both;
        if let Some(gaps) = &self.gaps {
            if gaps.shared(a, b) == 0 {
                return f64::NAN;
            }
            either -=
                common(self.on.row(a), gaps.bits.row(b)) + common(self.on.row(b), gaps.bits.row(a));
        }
        (either - both) as f64 / either.max(1) as f64
    }
}
