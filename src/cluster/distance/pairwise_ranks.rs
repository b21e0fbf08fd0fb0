//! Spearman's correlation of two items on the features that both have, without sorting them again.

use super::items::{Gaps, ItemView};
use crate::base::data::bits::ones;
use crate::base::numeric::ranks::Ranks;
use crate::{Context, Result};

/// Each value as its level among the item's distinct values, from 1; 0 if it is missing.
pub(crate) struct PairwiseRanks {
    levels: Vec<u32>,
    /// How many of the item's values have each level.
    sizes: Vec<u32>,
    features: usize,
}

impl PairwiseRanks {
    pub fn new(ctx: &Context, items: &ItemView) -> Result<Self> {
        let count = items.count();
        let features = items.features();
        let what = "the items' ranks";
        let mut levels: Vec<u32> = ctx.zeros(count * features, what)?;
        let mut sizes: Vec<u32> = ctx.zeros(count * (features + 1), what)?;
        let tasks = levels.chunks_mut(features).zip(sizes.chunks_mut(features + 1)).enumerate();
        let new_state = |ctx: &Context| Ok((Ranks::default(), ctx.zeros(features, what)?));
        ctx.for_each_with(
            20 * count * features,
            tasks,
            new_state,
            |_, (ranks, values), (item, (levels, sizes))| {
                items.0.copy_rows(item..item + 1, 0..features, values);
                for (level, ties) in (1..).zip(ranks.order(values).chunk_by(|a, b| a.key == b.key))
                {
                    sizes[level] = ties.len() as u32;
                    ties.iter().for_each(|record| levels[record.item as usize] = level as u32);
                }
                Ok(())
            },
        )?;
        Ok(Self { levels, sizes, features })
    }

    /// NaN if either item is constant there. `tables` is working memory.
    pub fn correlation(&self, gaps: &Gaps, a: usize, b: usize, tables: &mut [Vec<i32>; 2]) -> f64 {
        let [first, second] = tables;
        let spread = self.centred(gaps, a, b, first) * self.centred(gaps, b, a, second);
        let product =
            |(&a, &b): (&u32, &u32)| i64::from(first[a as usize]) * i64::from(second[b as usize]);
        // As many at a time as cannot overflow 64 bits.
        let piece = (i64::MAX as usize / self.features.pow(2)).max(1);
        let pieces = self.of(a).chunks(piece).zip(self.of(b).chunks(piece));
        let products: i128 =
            pieces.map(|(a, b)| i128::from(a.iter().zip(b).map(product).sum::<i64>())).sum();
        products as f64 / spread.sqrt()
    }

    fn of(&self, item: usize) -> &[u32] {
        &self.levels[item * self.features..][..self.features]
    }

    /// Writes twice each level's centred rank once the other item's gaps are gone, and returns the
    /// sum of their squares. They are whole numbers, so equal items correlate exactly.
    fn centred(&self, gaps: &Gaps, item: usize, other: usize, table: &mut Vec<i32>) -> f64 {
        table.clear();
        table.extend(
            self.sizes[item * (self.features + 1)..][..=self.features]
                .iter()
                .map(|&size| size as i32),
        );
        for (levels, &word) in self.of(item).chunks(64).zip(gaps.bits.row(other)) {
            ones(word).for_each(|feature| table[levels[feature] as usize] -= 1);
        }
        table[0] = 0;
        let mut start = -(gaps.shared(item, other) as i64);
        let mut squares = 0_i128;
        for entry in &mut table[1..] {
            let size = i64::from(*entry);
            let rank = start + i64::from(*entry);
            squares += i128::from(size) * i128::from(rank * rank);
            *entry = rank as i32;
            start = rank + size;
        }
        squares as f64
    }
}
