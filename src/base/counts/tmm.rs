//! The trimmed mean of M values (Robinson and Oshlack 2010).
//!
//! A sample's factor is the precision-weighted mean of its genes' log ratios M to a reference,
//! without the genes whose M or whose abundance A is extreme. The trimming needs only which genes
//! lie beyond four ranks, so a histogram finds where those fall and nothing is sorted but the few
//! genes there.

use super::libraries::{Sample, map_samples};
use crate::base::data::matrix::Matrix;
use crate::base::numeric::ranks::median;
use crate::base::numeric::simd::{log2, max_by, or_zero, sum_by, sum_pairs, vectorized};
use crate::base::runtime::context::Context;
use crate::base::runtime::error::Result;

/// The share of the genes cut off at each end, by M and by A.
const TRIM: [f64; 2] = [0.3, 0.05];
const MOST_BINS: usize = 4096;
/// Keys this close may change places when their logarithms are rounded.
const NEAR: f64 = 1e-12;

/// The factors of these samples, with a product of 1. No gene of `x` may be without reads.
pub(super) fn factors(
    ctx: &Context,
    x: &Matrix,
    columns: &[usize],
    sizes: &[f64],
) -> Result<Vec<f64>> {
    let chosen = reference_sample(ctx, x, columns, sizes)?;
    let mut spare = ctx.zeros(x.rows(), "a sample")?;
    let reference =
        Profile::new(ctx, x.column(columns[chosen], 0..x.rows(), &mut spare), sizes[chosen])?;
    let logs = reference.log_factors(ctx, x, columns, sizes)?;
    let mean = logs.iter().sum::<f64>() / logs.len() as f64;
    ctx.collect(logs.iter().map(|log| (log - mean).exp2()), "the samples")
}

/// The sample whose upper quartile is nearest the mean one or, if most are zero, the richest.
fn reference_sample(ctx: &Context, x: &Matrix, columns: &[usize], sizes: &[f64]) -> Result<usize> {
    let new_state =
        |ctx: &Context| Ok((Histogram::default(), ctx.zeros::<f64>(x.rows(), "a sample")?));
    let summaries = map_samples(
        ctx,
        x,
        columns,
        3,
        new_state,
        |_, (bins, keys), place, Sample { counts, .. }| {
            let keys = &mut keys[..counts.len()];
            vectorized(
                #[inline(always)]
                || {
                    keys.iter_mut().zip(counts).for_each(|(key, &count)| *key = or_zero(count));
                    Ok((
                        upper_quartile(bins, keys, x.rows()) / sizes[place],
                        sum_by(keys, f64::sqrt),
                    ))
                },
            )
        },
    )?;
    let mut quartiles = ctx.collect(summaries.iter().map(|summary| summary.0), "the samples")?;
    let mean = quartiles.iter().sum::<f64>() / quartiles.len() as f64;
    let is_sparse = median(&mut quartiles) == 0.0;
    let cost =
        |at: usize| if is_sparse { -summaries[at].1 } else { (summaries[at].0 - mean).abs() };
    Ok((0..columns.len()).min_by(|&a, &b| cost(a).total_cmp(&cost(b))).unwrap_or(0))
}

/// That of so many genes, of which those without a count have no reads.
#[inline(always)]
fn upper_quartile(bins: &mut Histogram, counts: &[f64], genes: usize) -> f64 {
    let position = 0.75 * (genes - 1) as f64;
    let lower = position as usize;
    let zeros = genes - bins.fill(counts);
    let upper = position.ceil() as usize;
    if upper < zeros {
        return 0.0;
    }
    let edges = [bins.edges(lower.saturating_sub(zeros))[0], bins.edges(upper - zeros)[1]];
    let (below, inside) = within(counts, edges);
    let mut values: Vec<f64> = inside.iter().map(|&gene| counts[gene]).collect();
    values.sort_unstable_by(f64::total_cmp);
    let value = |rank: usize| rank.checked_sub(zeros + below).map_or(0.0, |at| values[at]);
    value(lower) + position.fract() * (value(upper) - value(lower))
}

/// What samples are compared with.
pub(super) struct Profile {
    /// Each gene's share of the reads, and the variance of its logarithm.
    shares: Vec<f64>,
    variances: Vec<f64>,
}

/// One thread's working memory: for each gene, keys that rise with M and with A, and its weight.
struct Workspace {
    keys: [Vec<f64>; 2],
    weights: Vec<f64>,
    bins: Histogram,
}

impl Profile {
    pub fn new(ctx: &Context, counts: &[f64], size: f64) -> Result<Self> {
        Ok(Self {
            shares: ctx.collect(counts.iter().map(|&count| or_zero(count) / size), "a sample")?,
            variances: ctx.collect(counts.iter().map(|n| n.recip() - size.recip()), "a sample")?,
        })
    }

    /// The binary logarithm of each sample's factor.
    pub fn log_factors(
        &self,
        ctx: &Context,
        x: &Matrix,
        columns: &[usize],
        sizes: &[f64],
    ) -> Result<Vec<f64>> {
        let new_state = |ctx: &Context| {
            let zeros = || ctx.zeros(x.rows(), "a sample");
            let workspace = Workspace {
                keys: [zeros()?, zeros()?],
                weights: zeros()?,
                bins: Default::default(),
            };
            Ok((workspace, Self { shares: zeros()?, variances: zeros()? }))
        };
        map_samples(
            ctx,
            x,
            columns,
            8,
            new_state,
            |_, (workspace, part), place, Sample { counts, genes }| {
                for (at, &gene) in genes.into_iter().flatten().enumerate() {
                    part.shares[at] = self.shares[gene];
                    part.variances[at] = self.variances[gene];
                }
                let profile = if genes.is_some() { &*part } else { self };
                Ok(vectorized(
                    #[inline(always)]
                    || profile.log_factor(workspace, counts, sizes[place]),
                ))
            },
        )
    }

    #[inline(always)]
    fn log_factor(&self, workspace: &mut Workspace, counts: &[f64], size: f64) -> f64 {
        let Workspace { keys: [ratios, products], weights, bins } = workspace;
        let (genes, per_read) = (counts.len(), size.recip());
        let (ratios, products) = (&mut ratios[..genes], &mut products[..genes]);
        let (shares, variances) = (&self.shares[..genes], &self.variances[..genes]);
        let weights = &mut weights[..genes];
        for gene in 0..genes {
            let share = counts[gene] / size;
            let product = share * shares[gene];
            let if_shared = |value: f64| if product > 1e-200 { value } else { 0.0 };
            ratios[gene] = if_shared(share / shares[gene]);
            products[gene] = if_shared(product);
            weights[gene] = if_shared((counts[gene].recip() - per_read + variances[gene]).recip());
        }
        // Ties count by their mean rank. These are the very expressions that edgeR ranks, since
        // rounding decides which of the many equal ratios of small counts tie.
        let m = |gene: usize| ratios[gene].log2();
        let a = |gene: usize| ((counts[gene] / size).log2() + shares[gene].log2()) / 2.0;
        trim(bins, ratios, TRIM[0], &m, weights);
        trim(bins, products, TRIM[1], &a, weights);
        let mean = sum_pairs(weights, ratios, |weight, ratio| weight * log2(ratio + 1e-300))
            / sum_by(weights, |weight| weight);
        if mean.is_finite() { mean } else { 0.0 }
    }
}

/// Zeroes the weights of the genes in the lowest and highest `share` of the positive keys.
#[inline(always)]
fn trim(
    bins: &mut Histogram,
    keys: &[f64],
    share: f64,
    exact: &dyn Fn(usize) -> f64,
    weights: &mut [f64],
) {
    let count = bins.fill(keys);
    if count == 0 {
        return;
    }
    let first = (count as f64 * share) as usize;
    let last = count - 1 - first;
    let [low, high] = [first, last].map(|rank| bins.edges(rank));
    for (weight, &key) in weights.iter_mut().zip(keys) {
        *weight = if (key >= low[0]) & (key <= high[1]) { *weight } else { 0.0 };
    }
    for edges in [low, high] {
        let (mut below, inside) = within(keys, edges);
        let mut ranked: Vec<(f64, usize)> = inside.iter().map(|&at| (exact(at), at)).collect();
        ranked.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        for ties in ranked.chunk_by(|a, b| a.0 == b.0) {
            if !(2 * first..=2 * last).contains(&(2 * below + ties.len() - 1)) {
                ties.iter().for_each(|&(_, gene)| weights[gene] = 0.0);
            }
            below += ties.len();
        }
    }
}

/// How many positive keys lie below the edges, and the positions of those between them.
#[inline(always)]
fn within(keys: &[f64], [low, high]: [f64; 2]) -> (usize, Vec<usize>) {
    let mut inside = Vec::new();
    for (chunk, keys) in keys.chunks(64).enumerate() {
        let mut word = [0];
        crate::base::data::bits::mark(&mut word, keys, |key| (key >= low) & (key <= high));
        inside.extend(crate::base::data::bits::ones(word[0]).map(|bit| 64 * chunk + bit));
    }
    (keys.iter().filter(|&&key| (key > 0.0) & (key < low)).count(), inside)
}

/// Counts positive numbers by their leading bits, which rise with them.
#[derive(Default)]
struct Histogram {
    /// The first bin is for the zeros.
    counts: Vec<u32>,
    least: u64,
    shift: u32,
}

impl Histogram {
    /// Takes keys that are positive or zero, and returns how many are positive.
    #[inline(always)]
    fn fill(&mut self, keys: &[f64]) -> usize {
        let least = -max_by(keys, |key| if key > 0.0 { -key } else { f64::NAN });
        let span = max_by(keys, |key| key).to_bits().saturating_sub(least.to_bits());
        let bins = keys.len().clamp(2, MOST_BINS);
        self.shift = (span / bins as u64).checked_ilog2().map_or(0, |bits| bits + 1);
        self.least = least.to_bits();
        self.counts.clear();
        self.counts.resize(bins + 1, 0);
        let origin = (self.least as i64) - (1 << self.shift);
        let shift = self.shift;
        for chunk in keys.chunks(64) {
            let mut found = [0; 64];
            for (bin, key) in found.iter_mut().zip(chunk) {
                // A negative zero wraps, and goes with the other zeros.
                *bin = (key.to_bits() as i64).wrapping_sub(origin) as u64 >> shift;
                *bin = if *key > 0.0 { *bin } else { 0 };
            }
            found[..chunk.len()].iter().for_each(|&bin| self.counts[bin as usize] += 1);
        }
        keys.len() - self.counts[0] as usize
    }

    /// Two values, a little beyond the bin of the positive key of this rank from 0.
    fn edges(&self, rank: usize) -> [f64; 2] {
        let mut passed = 0;
        let is_before = |count: &&u32| {
            passed += **count as usize;
            passed <= rank
        };
        let bin = self.counts[1..].iter().take_while(is_before).count() as u64;
        // With few keys over a wide range, the last bin reaches beyond all numbers.
        let edge = |bin: u64| {
            f64::from_bits((self.least + (bin << self.shift)).min(f64::INFINITY.to_bits()))
        };
        [edge(bin) * (1.0 - NEAR), edge(bin + 1) * (1.0 + NEAR)]
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{check, layouts, matrices};

    /// Whether each value's mean rank lies outside the lowest and the highest share.
    fn is_central(values: &[f64], share: f64) -> Vec<bool> {
        let count = values.len() as f64;
        let first = (count * share).floor() + 1.0;
        let central = |value: &f64| {
            let below = values.iter().filter(|&other| other < value).count() as f64;
            let tied = values.iter().filter(|&other| other == value).count() as f64;
            (first..=count + 1.0 - first).contains(&(below + (tied + 1.0) / 2.0))
        };
        values.iter().map(central).collect()
    }

    /// The paper's formula, for a sample and a reference that are each given as counts and a size.
    fn log_factor((own, n): (&[f64], f64), (other, r): (&[f64], f64)) -> f64 {
        let shared = || own.iter().zip(other).filter(|&(a, b)| a * b > 0.0);
        let m: Vec<f64> = shared().map(|(a, b)| ((a / n) / (b / r)).log2()).collect();
        let a: Vec<f64> = shared().map(|(a, b)| ((a / n).log2() + (b / r).log2()) / 2.0).collect();
        let (by_m, by_a) = (is_central(&m, 0.3), is_central(&a, 0.05));
        let (mut sum, mut total) = (0.0, 0.0);
        for (gene, (a, b)) in shared().enumerate().filter(|&(gene, _)| by_m[gene] && by_a[gene]) {
            let variance = (n - a) / (n * a) + (r - b) / (r * b);
            sum += m[gene] / variance;
            total += 1.0 / variance;
        }
        if total > 0.0 { sum / total } else { 0.0 }
    }

    /// The samples that have an equal claim, but for rounding, to be the reference.
    fn references(samples: &[Vec<f64>], sizes: &[f64]) -> Vec<usize> {
        let quartile = |(counts, size): (&Vec<f64>, &f64)| {
            let (mut counts, at) = (counts.clone(), 0.75 * (counts.len() - 1) as f64);
            counts.sort_by(f64::total_cmp);
            let (low, high) = (counts[at as usize], counts[at.ceil() as usize]);
            (low + at.fract() * (high - low)) / size
        };
        let quartiles: Vec<f64> = samples.iter().zip(sizes).map(quartile).collect();
        let mean = quartiles.iter().sum::<f64>() / sizes.len() as f64;
        let is_sparse = 2 * quartiles.iter().filter(|&&own| own == 0.0).count() > sizes.len();
        let cost = |at: usize| match is_sparse {
            true => -samples[at].iter().map(|count| count.sqrt()).sum::<f64>(),
            false => (quartiles[at] - mean).abs(),
        };
        let all = || 0..sizes.len();
        all().filter(|&at| all().all(|other| cost(at) <= cost(other) + 1e-12)).collect()
    }

    #[test]
    fn a_negative_zero_is_no_reads() {
        let of = |zero: f64| {
            let counts = [zero, 5.0, 9.0, 30.0, 4.0, zero, 20.0, 11.0];
            let x = Matrix::column_major(&counts, 4, 2).unwrap();
            factors(&Context::new(), &x, &[0, 1], &[44.0, 35.0]).unwrap()
        };
        assert_eq!(of(-0.0), of(0.0));
    }

    #[test]
    fn quartiles_hold_over_any_range() {
        for least in [5e-324, 1e-300, 1e-30, 1.0] {
            for most in [2.0, 1e30] {
                let found = upper_quartile(&mut Histogram::default(), &[most, least], 2);
                assert_eq!(found, least + 0.75 * (most - least));
            }
        }
    }

    #[test]
    fn factors_match_ranking_every_gene() {
        let shape = (prop_oneof![1..12_usize, 12..300_usize], 2..11_usize);
        let x = shape.prop_flat_map(|(genes, samples)| matrices(genes, samples));
        // The shallowest counts are mostly zero, and the next have many equal ratios.
        let depth = prop_oneof![Just(0.1), Just(2.0), Just(500.0)];
        check(200, (x, depth, layouts()), |(x, depth, layout)| {
            let mut x = x.mapv(|log| (depth * log.exp()).floor());
            let columns: Vec<usize> = (0..x.ncols()).collect();
            for gene in 0..x.nrows() {
                if !x.row(gene).iter().any(|&count| count > 0.0) {
                    x[(gene, gene % columns.len())] = 1.0;
                }
            }
            let samples: Vec<Vec<f64>> =
                columns.iter().map(|&at| x.column(at).mapv(|n| n.max(0.0)).to_vec()).collect();
            let sizes: Vec<f64> = samples.iter().map(|own| 1.0 + own.iter().sum::<f64>()).collect();
            let stored = layout.store(&x);
            let found = factors(&Context::new(), &stored.view().into(), &columns, &sizes).unwrap();
            let explains = |reference: usize| {
                let sample = |at: usize| (&samples[at][..], sizes[at]);
                let logs: Vec<f64> =
                    columns.iter().map(|&at| log_factor(sample(at), sample(reference))).collect();
                let mean = logs.iter().sum::<f64>() / logs.len() as f64;
                columns.iter().all(|&at| (found[at] / (logs[at] - mean).exp2() - 1.0).abs() < 1e-11)
            };
            assert!(references(&samples, &sizes).into_iter().any(explains), "{found:?}");
        });
    }
}
