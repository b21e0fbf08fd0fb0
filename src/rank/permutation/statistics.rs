//! Counting the permuted statistics of a test that is computed a block of genes at a time.

use std::ops::Range;

use super::arrangements::Arrangements;
use super::counts::Thresholds;
use crate::base::numeric::simd::{prefetch, widest};
use crate::base::resample::driver::tally_batches;
use crate::rank::linear::{Block, LANES};
use crate::{Context, Result};

/// Permutations that meet a block of genes while it is in the cache.
const BATCH: usize = 64;

/// One sample's values, on cache lines of their own, which doubles the speed of adding them.
#[derive(Clone, Copy, bytemuck::Zeroable)]
#[repr(align(64))]
pub(in crate::rank) struct Aligned(pub Block);

#[inline(always)]
fn ask_for(table: &[Aligned], at: usize) {
    if let Some(Aligned(block)) = table.get(at) {
        (0..LANES).step_by(8).for_each(|lane| prefetch(&block.0, lane));
    }
}

pub(in crate::rank) trait Statistics: Sync {
    /// What the test needs to know of one arrangement.
    type Labelling: Send;

    /// `donors` has, for each sample of the cohort, the one whose outcome it takes.
    fn labelling(&self, donors: &[usize]) -> Self::Labelling;

    /// The size of each gene's statistic in a block, 0 where it is undefined. An F or a chi-square
    /// gives its root.
    fn of(&self, block: usize, labelling: &Self::Labelling) -> Block;

    /// The tables that `of` reads. Each is empty, or has the samples of one block after another.
    fn tables(&self) -> [&[Aligned]; 2];

    /// Roughly how many blocks of values a statistic adds up.
    fn additions(&self) -> usize;

    /// The statistics of the first `genes` genes as they were observed in so many samples.
    fn observed(&self, genes: usize, samples: usize) -> Vec<f64> {
        let labelling = self.labelling(&(0..samples).collect::<Vec<_>>());
        (0..genes.div_ceil(LANES))
            .flat_map(|block| self.of(block, &labelling).0)
            .take(genes)
            .collect()
    }

    /// The thresholds' counters over these arrangements.
    fn count(
        &self,
        ctx: &Context,
        thresholds: &Thresholds,
        arrangements: &Arrangements,
        numbers: Range<usize>,
    ) -> Result<Vec<u64>> {
        let blocks = thresholds.genes.div_ceil(LANES);
        let tables = self.tables().map(|table| (table, table.len() / blocks));
        tally_batches(
            ctx,
            numbers,
            BATCH,
            thresholds.genes * (4 + self.additions() / 8),
            thresholds.counters(),
            |ctx| arrangements.relabelling.pool(ctx),
            |ctx, pool, batch, counts| {
                let mut statistics = vec![Block::ZERO; batch.len()];
                let mut running = vec![0.0; batch.len()];
                let labellings: Vec<_> = batch
                    .map(|number| self.labelling(&arrangements.donors(number, pool)))
                    .collect();
                for block in 0..blocks {
                    if block % 64 == 63 || self.additions() > 500 {
                        ctx.poll(0.0)?;
                    }
                    widest(
                        #[inline(always)]
                        || {
                            let turns = statistics.iter_mut().zip(&labellings).enumerate();
                            for (turn, (statistics, labelling)) in turns {
                                // Samples are read in no order, so each turn asks for a part of the next block.
                                for (table, samples) in tables {
                                    for sample in (turn..samples).step_by(BATCH) {
                                        ask_for(table, (block + 1) * samples + sample);
                                    }
                                }
                                *statistics = self.of(block, labelling);
                            }
                            thresholds.count(block, &statistics, &mut running, counts);
                        },
                    );
                }
                Ok(())
            },
        )
    }
}
