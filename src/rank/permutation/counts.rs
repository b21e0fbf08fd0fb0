//! Counting how often permuted statistics reach the observed ones.
//!
//! Genes stand in ascending order of their observed statistic, in blocks. There are three counters
//! per gene: for its own statistic, for the largest among it and the genes before it, and for the
//! statistics of any gene that reach it but not the next.

use crate::base::numeric::lanes::Lanes;
use crate::base::numeric::simd::any_negative;
use crate::base::resample::driver::tie_floor;
use crate::rank::linear::{Block, LANES};
use crate::{Context, Result};

/// Cells of the lookup table per gene, so that few cells hold more than three thresholds.
const CELLS_PER_GENE: usize = 6;
/// Statistics that are looked up together.
const GROUP: usize = 256;

pub(in crate::rank) struct Thresholds {
    /// What a statistic must reach, per gene; padded with NaN, which nothing reaches.
    floors: Vec<f64>,
    pub genes: usize,
    /// For evenly spaced statistics, how many floors lie in earlier cells.
    table: Vec<u32>,
    scale: f64,
}

impl Thresholds {
    /// `observed` is ascending, and not empty.
    pub fn new(ctx: &Context, observed: &[f64]) -> Result<Self> {
        let genes = observed.len();
        let mut floors = ctx.reserve(genes + 2 * LANES, "the observed statistics")?;
        // A very large statistic is a ratio to a small remainder, which has lost digits.
        let floor = |value: f64| tie_floor(value.min(1e7) * (1.0 - 1e-15 * value.min(1e7).powi(2)));
        floors.extend(observed.iter().map(|&value| floor(value)));
        floors.resize(genes.next_multiple_of(LANES) + LANES, f64::NAN);
        let cells = (CELLS_PER_GENE * genes).min(1 << 20);
        // Null statistics rarely go far beyond the typical observed ones, or beyond 5.
        let reach = floors[genes - 1].min(5.0 * floors[genes / 2].max(0.0) + 1.0).clamp(1e-6, 1e3);
        let mut thresholds = Self {
            floors,
            genes,
            table: ctx.zeros(cells + 1, "the observed statistics")?,
            scale: cells as f64 / reach,
        };
        let mut passed = 0;
        for cell in 0..=cells {
            while passed < genes && thresholds.cell(thresholds.floors[passed]) < cell as u32 {
                passed += 1;
            }
            thresholds.table[cell] = passed as u32;
        }
        Ok(thresholds)
    }

    #[inline(always)]
    fn cell(&self, statistic: f64) -> u32 {
        let (scaled, last) = (statistic * self.scale, (self.table.len() - 1) as f64);
        let scaled = if scaled > 0.0 { scaled } else { 0.0 };
        // Adding 2^52 leaves the nearest integer in the low bits.
        (if scaled < last { scaled } else { last } + (1_u64 << 52) as f64).to_bits() as u32
    }

    pub fn counters(&self) -> usize {
        3 * self.floors.len()
    }

    /// The counters for own statistics, for running maxima and for all statistics.
    pub fn split<'a>(&self, counts: &'a mut [u64]) -> [&'a mut [u64]; 3] {
        let (own, rest) = counts.split_at_mut(self.floors.len());
        let (maxima, pooled) = rest.split_at_mut(self.floors.len());
        [own, maxima, pooled]
    }

    /// Counts one block's statistics under each of several permutations. `running` carries each
    /// permutation's largest statistic from block to block. Statistics are not negative or NaN.
    #[inline(always)]
    pub fn count(
        &self,
        block: usize,
        statistics: &[Block],
        running: &mut [f64],
        counts: &mut [u64],
    ) {
        let [own, maxima, pooled] = self.split(counts);
        let first = block * LANES;
        let floors: Block = Lanes(std::array::from_fn(|lane| self.floors[first + lane]));
        let reaches = |value: f64, floor: f64| if value >= floor { 1.0 } else { 0.0 };
        let (mut own_hits, mut maxima_hits) = (Block::ZERO, Block::ZERO);
        for (&values, running) in statistics.iter().zip(running) {
            let mut so_far = Block::splat(*running);
            if any_negative((so_far - values).0.into_iter()) || *running == f64::INFINITY {
                for (so_far, value) in so_far.0.iter_mut().zip(values.0) {
                    *running = running.max(value);
                    *so_far = *running;
                }
            }
            own_hits += values.zip(floors, reaches);
            maxima_hits += so_far.zip(floors, reaches);
        }
        for lane in 0..LANES {
            own[first + lane] += own_hits.0[lane] as u64;
            maxima[first + lane] += maxima_hits.0[lane] as u64;
        }
        // The lanes past the last gene hold zeros, which are counted like the rest and then taken off.
        let padding = ((first + LANES).saturating_sub(self.genes) * statistics.len()) as u64;
        let at_zero = if padding > 0 {
            self.floors[..self.genes].partition_point(|&floor| floor <= 0.0)
        } else {
            0
        };
        // Each pass has one dependent load per value, so that many can be in flight.
        let (table, floors) = (self.table.as_slice(), self.floors.as_slice());
        for values in bytemuck::cast_slice::<Block, f64>(statistics).chunks(GROUP) {
            let passed = &mut [0_u32; GROUP][..values.len()];
            passed.iter_mut().zip(values).for_each(|(cell, &value)| *cell = self.cell(value));
            passed.iter_mut().for_each(|cell| *cell = table[*cell as usize]);
            for (passed, &value) in passed.iter_mut().zip(values) {
                let next = &floors[*passed as usize..][..4];
                *passed += next[..3].iter().map(|&floor| u32::from(floor <= value)).sum::<u32>();
                if next[3] <= value {
                    *passed = self.search(*passed as usize, value) as u32;
                }
            }
            passed.iter().for_each(|&passed| pooled[passed as usize] += 1);
        }
        pooled[at_zero] -= padding;
    }

    /// How many floors a value reaches, given that it reaches the one at `from`.
    #[inline(never)]
    fn search(&self, from: usize, value: f64) -> usize {
        let mut width = 2;
        while from + width < self.genes && self.floors[from + width] <= value {
            width *= 4;
        }
        from + self.floors[from..self.genes.min(from + width)]
            .partition_point(|&floor| floor <= value)
    }
}
