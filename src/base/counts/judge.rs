//! Telling read counts from log values, TPM, array intensities, genotypes and fingerprints.

use super::libraries::map_samples;
use crate::base::data::matrix::{Matrix, Values};
use crate::base::numeric::ranks::median;
use crate::base::numeric::simd::{max_by, or_zero, sum_by, vectorized};
use crate::base::runtime::context::Context;
use crate::base::runtime::context::begin;
use crate::base::runtime::error::{Result, ensure};

/// Logarithms, genotypes and scores stay below this.
pub(crate) const LARGEST_LOG: f64 = 25.0;
/// Depth cannot be told from biology on fewer genes.
pub(super) const LEAST_GENES: usize = 30;
/// The judgement rests on this many samples, scattered over the matrix.
const SAMPLES: usize = 24;
/// Depths differ if the largest is this many times the least.
const UNEVEN: f64 = 1.2;

/// Whether analyses take `x` as read counts or as it is; never auto.
///
/// Counts have at least 30 genes, nothing negative, and values beyond 25 that are whole or, as
/// estimated counts are, often whole. Other unlogged values whose samples differ in depth are refused.
pub fn judge_values(ctx: &Context, x: Matrix) -> Result<Values> {
    begin!(ctx);
    if x.values() != Values::Auto {
        return Ok(x.values());
    } else if !x.library_sizes().is_empty() || !x.factors().is_empty() {
        return Ok(Values::Counts);
    } else if x.rows() < LEAST_GENES || x.columns() == 0 || x.weights().is_some() || is_logged(&x) {
        return Ok(Values::AsIs);
    }
    let survey = Survey::new(ctx, &x)?;
    if survey.least < 0.0 || !(LARGEST_LOG..f64::INFINITY).contains(&survey.largest) {
        return Ok(Values::AsIs);
    }
    let is_skewed = survey.is_skewed();
    let depths = spread(&survey.totals);
    let is_counts = match survey.fractional {
        // Arrays are often floored, but no number of reads above a few is the least and also common.
        0 => (is_skewed || depths > UNEVEN) && !survey.has_floor(),
        // Over a quarter are whole, going by the odd ones, which coarse rounding seldom makes.
        _ => is_skewed && 8 * survey.small_odd > survey.small,
    };
    // Array intensities differ in brightness too, but never come near zero.
    let is_unclear = is_skewed && survey.least < 1.0 && depths > UNEVEN;
    if !(is_counts || is_unclear && survey.differs_in_depth()) || has_negative(ctx, &x)? {
        return Ok(Values::AsIs);
    }
    ensure!(
        is_counts,
        UnclearValues,
        "x: is not whole numbers, but its samples differ in depth, by {depths:.1} times, as read \
         counts do; set values to \"counts\" to normalise and log it, or to \"as_is\""
    );
    Ok(Values::Counts)
}

/// What to add before the logarithm, if `x` holds unlogged values such as TPM or array intensities.
///
/// That is 1 or, where subtracting a background left negative values, about their median size.
pub(super) fn log_offset(ctx: &Context, x: &Matrix) -> Result<Option<f64>> {
    if x.rows() < LEAST_GENES {
        return Ok(None);
    }
    let survey = Survey::new(ctx, x)?;
    if survey.largest < 10.0 * LARGEST_LOG || !survey.is_skewed() {
        return Ok(None);
    }
    let values =
        survey.columns.iter().flat_map(|&column| (0..x.rows()).map(move |row| -x.get(row, column)));
    let mut negative = ctx.reserve(survey.columns.len() * x.rows(), "some samples")?;
    negative.extend(values.filter(|&size| size > 0.0));
    // Values that were centred are negative as much as positive, and have no logarithm.
    if 2.0 * sum_by(&negative, |size| size) > sum_by(&survey.totals, |total| total) {
        return Ok(None);
    }
    let noise = if negative.is_empty() { 1.0 } else { median(&mut negative) };
    Ok(Some(noise.log2().round().clamp(0.0, 100.0).exp2()))
}

/// Whether these genes have a value that is too large for a logarithm, and none below zero.
pub(crate) fn seems_unlogged(x: &Matrix, rows: impl Iterator<Item = usize> + Clone) -> bool {
    let mut values = rows.flat_map(|row| (0..x.columns()).map(move |at| x.get(row, at)));
    values.clone().any(|value| value > LARGEST_LOG) && !values.any(|value| value < 0.0)
}

/// The matrix with its kind of values settled.
pub(crate) fn judged<'a>(ctx: &Context, x: Matrix<'a>) -> Result<Matrix<'a>> {
    Ok(x.with_values(judge_values(ctx, x)?))
}

/// Positions below `len` that are evenly spread but in no regular step, which classes might share.
fn scattered(len: usize, count: usize, irrational: f64) -> impl Iterator<Item = usize> {
    (0..count).map(move |at| ((at as f64 * irrational).fract() * len as f64) as usize)
}

/// A glance at a few values, which settles most matrices.
fn is_logged(x: &Matrix) -> bool {
    let mut whole = 0;
    let mut fractional = 0;
    let mut largest = 0.0_f64;
    let places =
        scattered(x.rows(), 64, 0.754_877_666).zip(scattered(x.columns(), 64, 0.569_840_291));
    for value in places.map(|(row, column)| x.get(row, column)) {
        if value < 0.0 {
            return true;
        } else if value > 0.0 {
            *(if is_whole(value) { &mut whole } else { &mut fractional }) += 1;
            largest = largest.max(value);
        }
    }
    largest < LARGEST_LOG && fractional >= 32 + 4 * whole
}

#[inline(always)]
fn is_whole(value: f64) -> bool {
    const TWO_TO_52: f64 = (1_u64 << 52) as f64;
    value + TWO_TO_52 - TWO_TO_52 == value
}

fn has_negative(ctx: &Context, x: &Matrix) -> Result<bool> {
    let along_memory = if x.is_column_major() { *x } else { x.transpose() };
    let lines = ctx.collect(0..along_memory.columns(), "the lines of x")?;
    let found = map_samples(
        ctx,
        &along_memory,
        &lines,
        1,
        |_| Ok(()),
        |_, (), _, line| {
            Ok(vectorized(
                #[inline(always)]
                || max_by(line.counts, |value| -value) > 0.0,
            ))
        },
    )?;
    Ok(found.contains(&true))
}

/// The largest of some positive numbers over the least.
fn spread(values: &[f64]) -> f64 {
    max_by(values, |value| value) * max_by(values, f64::recip)
}

/// What some samples show.
struct Survey<'a> {
    x: &'a Matrix<'a>,
    columns: Vec<usize>,
    totals: Vec<f64>,
    gene_totals: Vec<f64>,
    least: f64,
    largest: f64,
    fractional: usize,
    /// The positive values below 100, which rounding to a few digits does not make whole.
    small: usize,
    small_odd: usize,
}

impl<'a> Survey<'a> {
    fn new(ctx: &Context, x: &'a Matrix<'a>) -> Result<Self> {
        let columns: Vec<usize> = match x.columns() {
            samples @ ..=SAMPLES => (0..samples).collect(),
            samples => scattered(samples, SAMPLES, 0.618_033_989).collect(),
        };
        let mut spare = ctx.zeros(x.rows(), "a sample")?;
        let mut totals = Vec::new();
        let mut gene_totals = ctx.zeros(x.rows(), "the genes")?;
        let mut least = f64::INFINITY;
        let mut largest = 0.0_f64;
        let mut tallies = [0.0; 3];
        vectorized(
            #[inline(always)]
            || {
                for &column in &columns {
                    let values = x.column(column, 0..x.rows(), &mut spare);
                    totals.push(sum_by(values, or_zero));
                    gene_totals.iter_mut().zip(values).for_each(|(sum, &v)| *sum += or_zero(v));
                    least = least.min(-max_by(values, |value| -value));
                    largest = largest.max(max_by(values, |value| value));
                    let is_small = |value: f64| (value > 0.0) & (value < 100.0);
                    tallies[0] += sum_by(values, |v| f64::from(!is_whole(or_zero(v))));
                    tallies[1] += sum_by(values, |v| f64::from(is_small(v)));
                    tallies[2] +=
                        sum_by(values, |v| f64::from(is_small(v) & is_whole(0.5 * v + 0.5)));
                }
            },
        );
        let [fractional, small, small_odd] = tallies.map(|tally| tally as usize);
        Ok(Self { x, columns, totals, gene_totals, least, largest, fractional, small, small_odd })
    }

    /// Whether the genes' totals differ as unlogged expression does: by over half of their mean.
    fn is_skewed(&self) -> bool {
        let mean = sum_by(&self.gene_totals, |total| total) / self.gene_totals.len() as f64;
        let squares = sum_by(&self.gene_totals, |total| (total / mean - 1.0).powi(2));
        squares > 0.5 * self.gene_totals.len() as f64
    }

    fn has_floor(&self) -> bool {
        let at_least = |&column: &usize| {
            (0..self.x.rows()).filter(|&row| self.x.get(row, column) == self.least).count()
        };
        let surveyed = self.x.rows() * self.columns.len();
        self.least >= 5.0 && 20 * self.columns.iter().map(at_least).sum::<usize>() > surveyed
    }

    /// Whether whole samples are scaled. The totals of some genes' TPM differ too, but through a few
    /// large genes, which the typical gene does not follow.
    fn differs_in_depth(&self) -> bool {
        let mean = sum_by(&self.gene_totals, |total| total) / self.gene_totals.len() as f64;
        let genes: Vec<usize> = scattered(self.x.rows(), self.x.rows().min(1000), 0.618_033_989)
            .filter(|&gene| self.gene_totals[gene] > mean / 20.0)
            .collect();
        let typical = |&column: &usize| {
            let share = |&gene: &usize| or_zero(self.x.get(gene, column)) / self.gene_totals[gene];
            let mut shares: Vec<f64> = genes.iter().map(share).collect();
            if shares.is_empty() { f64::NAN } else { median(&mut shares) }
        };
        let typical: Vec<f64> = self.columns.iter().map(typical).collect();
        let variance = |logs: Vec<f64>| {
            let mean = logs.iter().sum::<f64>() / logs.len() as f64;
            logs.iter().map(|log| (log - mean).powi(2)).sum::<f64>()
        };
        let of_totals = variance(self.totals.iter().map(|total| total.ln()).collect());
        let left = variance(self.totals.iter().zip(&typical).map(|(a, b)| (a / b).ln()).collect());
        // TPM has as many values just above zero as about 1; reads that were scaled have few.
        let between = |low: f64, high: f64| {
            let count = |&column: &usize| {
                (0..self.x.rows())
                    .filter(|&row| (low..high).contains(&self.x.get(row, column)))
                    .count()
            };
            self.columns.iter().take(4).map(count).sum::<usize>()
        };
        let evidence = if 4 * between(1e-300, 0.5) < between(0.5, 1.5) { 4.0 } else { 50.0 };
        let is_beyond_tpm = self.totals.iter().any(|&total| total > 3e6);
        spread(&typical) > UNEVEN && (evidence * left < of_totals || is_beyond_tpm)
    }
}
