//! The measures that compare each pair of sets.

use super::membership::Membership;
use crate::base::data::bits::{BitRows, common};
use crate::base::numeric::simd::vectorized;
use crate::{Context, Result};

/// The mean of `similarity(intersection, one size, other size)` over all pairs of sets.
pub(super) fn mean_over_pairs(
    ctx: &Context,
    membership: &Membership,
    similarity: impl Fn(f64, f64, f64) -> f64 + Sync,
) -> Result<f64> {
    let sizes = &membership.sets.sizes;
    let chosen = membership.counts.len();
    let mut bits = BitRows::new(ctx, sizes.len(), chosen, "the sets")?;
    for (row, set) in membership.sets.iter().enumerate() {
        set.iter().for_each(|&gene| bits.insert(row, gene));
    }
    let pairs = sizes.len().saturating_mul(sizes.len() - 1) / 2;
    let totals = ctx.map(pairs.saturating_mul(3 + chosen / 256), sizes.len(), |_, a| {
        Ok(vectorized(
            #[inline(always)]
            || {
                let mut total = 0.0;
                for b in a + 1..sizes.len() {
                    let both = common(bits.row(a), bits.row(b));
                    total += similarity(both as f64, sizes[a] as f64, sizes[b] as f64);
                }
                total
            },
        ))
    })?;
    Ok(totals.iter().sum::<f64>() / pairs as f64)
}
