//! Mutual information between binned genes, a block of genes per vector.

use crate::base::numeric::simd::{max_by, vectorized};
use crate::base::numeric::standardize::count_present;
use crate::rank::univariate::blocks::map_blocks;
use crate::{Context, Matrix, Result};

const LANES: usize = 32;
/// As many as have their counts in registers.
const BINS_AT_ONCE: usize = 5;

/// Genes cut into bins of equal width.
pub(crate) struct Binned {
    /// For each block of genes, each sample's bins.
    codes: Vec<[u8; LANES]>,
    samples: usize,
    bins: usize,
    /// c ln c for each count, in fixed point, so that equal tables give exactly equal sums. Its length
    /// is a power of two, which spares lookups their bounds check.
    weights: Vec<i64>,
    unit: f64,
    /// Each gene's sum of those over its own bins.
    own: Vec<i64>,
}

impl Binned {
    /// Missing values are an error.
    pub fn new(ctx: &Context, x: &Matrix, columns: &[usize], bins: usize) -> Result<Self> {
        let samples = columns.len();
        let rows = map_blocks(
            ctx,
            x,
            columns,
            3,
            |_| Ok(()),
            |_, (), genes, rows: &mut [Vec<u8>]| {
                for (values, row) in genes.chunks_exact(samples).zip(rows) {
                    // Halves cannot overflow when they are subtracted.
                    let least = -max_by(values, |value| -value) / 2.0;
                    let most = max_by(values, |value| value) / 2.0;
                    let bin = |value: f64| {
                        (((value / 2.0 - least) / (most - least) * bins as f64) as u8)
                            .min((bins - 1) as u8)
                    };
                    if count_present(values) == samples {
                        vectorized(
                            #[inline(always)]
                            || row.extend(values.iter().map(|&value| bin(value))),
                        );
                    }
                }
                Ok(())
            },
        )?;
        let mut codes: Vec<[u8; LANES]> =
            ctx.zeros(rows.len().div_ceil(LANES) * samples, "the binned genes")?;
        if let Some(gene) = rows.iter().position(Vec::is_empty) {
            x.ensure_complete(ctx, gene, columns.iter().copied())?;
        }
        ctx.for_each(
            x.len(),
            rows.chunks(LANES).zip(codes.chunks_mut(samples)),
            |_, (rows, codes)| {
                for (lane, row) in rows.iter().enumerate() {
                    codes.iter_mut().zip(row).for_each(|(codes, &bin)| codes[lane] = bin);
                }
                Ok(())
            },
        )?;
        let weight = |count: usize| count as f64 * (count.max(1) as f64).ln();
        let unit = (1_u64 << 60) as f64 / weight(samples + 1);
        let weights = (0..(samples + 1).next_power_of_two().max(256))
            .map(|count| (weight(count.min(samples)) * unit) as i64)
            .collect();
        let mut binned = Self { codes, samples, bins, weights, unit, own: Vec::new() };
        let everyone = [(0..samples).collect()];
        binned.own = (0..rows.len().div_ceil(LANES))
            .flat_map(|block| binned.joint(block, &everyone))
            .collect();
        Ok(binned)
    }

    pub fn is_constant(&self, gene: usize) -> bool {
        self.own[gene] == self.weights[self.samples]
    }

    /// The samples in each of a gene's bins.
    pub fn partition(&self, gene: usize) -> Vec<Vec<usize>> {
        let mut parts = vec![Vec::new(); self.bins];
        let codes = &self.codes[gene / LANES * self.samples..][..self.samples];
        codes
            .iter()
            .enumerate()
            .for_each(|(sample, codes)| parts[usize::from(codes[gene % LANES])].push(sample));
        parts.retain(|part| !part.is_empty());
        parts
    }

    /// Adds each gene's mutual information with a partition of the samples to its total, in nats.
    pub fn add_information(
        &self,
        ctx: &Context,
        parts: &[Vec<usize>],
        totals: &mut [f64],
    ) -> Result<()> {
        const BLOCKS: usize = 32;
        let theirs = parts.iter().map(|part| self.weights[part.len()]).sum::<i64>()
            - self.weights[self.samples];
        let scale = 1.0 / (self.unit * self.samples as f64);
        let work = totals.len() * self.bins * (parts.len() + self.samples / 32) / 3;
        ctx.for_each(work, totals.chunks_mut(BLOCKS * LANES).enumerate(), |_, (task, totals)| {
            for (block, totals) in (task * BLOCKS..).zip(totals.chunks_mut(LANES)) {
                for ((total, joint), own) in
                    totals.iter_mut().zip(self.joint(block, parts)).zip(&self.own[block * LANES..])
                {
                    *total += scale * (joint - own - theirs).max(0) as f64;
                }
            }
            Ok(())
        })
    }

    /// For a block of genes, the sum of c ln c over the cells of their tables against `parts`.
    fn joint(&self, block: usize, parts: &[Vec<usize>]) -> [i64; LANES] {
        let codes = &self.codes[block * self.samples..][..self.samples];
        vectorized(
            #[inline(always)]
            || {
                let mut sums = [0; LANES];
                let mask = self.weights.len() - 1;
                let weights = &self.weights[..=mask];
                let small: &[i64; 256] = weights.first_chunk().expect("at least 256 weights");
                // A part of one sample has only counts of 0 and 1, which weigh nothing.
                for part in parts.iter().filter(|part| part.len() > 1) {
                    for first in (0..self.bins).step_by(BINS_AT_ONCE) {
                        if part.len() <= u8::MAX.into() {
                            let counts = count_bins(codes, part, first as u64);
                            for (lane, sum) in sums.iter_mut().enumerate() {
                                *sum += counts
                                    .iter()
                                    .map(|counts| small[usize::from(counts[lane])])
                                    .sum::<i64>();
                            }
                            continue;
                        }
                        let mut counts = [[0_u32; LANES]; BINS_AT_ONCE];
                        for samples in part.chunks(u8::MAX.into()) {
                            let few = count_bins(codes, samples, first as u64);
                            for (count, &few) in
                                counts.as_flattened_mut().iter_mut().zip(few.as_flattened())
                            {
                                *count += u32::from(few);
                            }
                        }
                        for (lane, sum) in sums.iter_mut().enumerate() {
                            *sum += counts
                                .iter()
                                .map(|counts| weights[counts[lane] as usize & mask])
                                .sum::<i64>();
                        }
                    }
                }
                sums
            },
        )
    }
}

/// For each gene of a block, how many of up to 255 samples lie in each bin from `first` on. Codes are
/// below 128, so the bytes of a word can be compared and counted side by side without carries.
#[inline(always)]
fn count_bins(codes: &[[u8; LANES]], samples: &[usize], first: u64) -> [[u8; LANES]; BINS_AT_ONCE] {
    const ONES: u64 = u64::MAX / 255;
    let mut counts = [[0_u64; LANES / 8]; BINS_AT_ONCE];
    for &sample in samples {
        let words: [u64; LANES / 8] = bytemuck::cast(codes[sample]);
        for (bin, counts) in (first..).zip(&mut counts) {
            for (count, word) in counts.iter_mut().zip(words) {
                *count += (128 * ONES - (word ^ (bin * ONES))) >> 7 & ONES;
            }
        }
    }
    bytemuck::cast(counts)
}
