//! Distances between a handful of items with many features, which are not worth a working copy.

use super::condensed::upper_pairs;
use super::items::ItemView;
use crate::base::numeric::panels::{PANEL, Tile};
use crate::base::numeric::simd::{sum_pairs, vectorized};
use crate::base::runtime::threads::ranges;
use crate::{Context, Result};

/// Features per pass, so that all items stay in the first-level cache.
const BLOCK: usize = 256;

/// Euclidean distances if `squared`, else Manhattan ones. `None` for other shapes, and for values
/// that are not all finite.
pub(crate) fn few_long_items(
    ctx: &Context,
    items: &ItemView,
    squared: bool,
) -> Result<Option<Box<Tile>>> {
    let count = items.count();
    let by_feature = items.0.transpose();
    if count > PANEL || items.features() < 4 * BLOCK {
        return Ok(None);
    }
    let mut tile = Box::<Tile>::default();
    let mut spare = vec![0.0; count * BLOCK];
    for block in ranges(items.features(), BLOCK) {
        if block.start % (64 * BLOCK) == 0 {
            ctx.poll(0.0)?;
        }
        let mut lines = [&[][..]; PANEL];
        for (item, spare) in spare.as_chunks_mut::<BLOCK>().0.iter_mut().enumerate() {
            lines[item] = by_feature.column(item, block.clone(), spare);
        }
        vectorized(
            #[inline(always)]
            || {
                for (a, b) in upper_pairs(count, 0, 0) {
                    tile[a][b] += match squared {
                        true => sum_pairs(lines[a], lines[b], |a, b| (a - b) * (a - b)),
                        false => sum_pairs(lines[a], lines[b], |a, b| (a - b).abs()),
                    };
                }
            },
        );
        if !tile[0].iter().sum::<f64>().is_finite() {
            return Ok(None);
        }
    }
    if squared {
        tile.as_flattened_mut().iter_mut().for_each(|sum| *sum = sum.sqrt());
    }
    Ok(Some(tile))
}
