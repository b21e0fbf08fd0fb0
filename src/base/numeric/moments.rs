//! Count, mean and spread of every gene in every class, in one pass and without copying the matrix.

use std::ops::Range;

use super::simd::{or_zero, vectorized};
use crate::base::data::matrix::Matrix;
use crate::base::runtime::context::Context;
use crate::base::runtime::error::Result;

/// Columns added per sweep over the accumulators.
const UNROLL: usize = 4;
/// Classes take turns within this many columns, so that a row-major block stays in the cache.
const SPAN: usize = 512;

/// The moments of the values present in one class of one gene.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Moments {
    pub count: f64,
    /// One of the values. Sums are taken about it, so a large offset costs no digits and equal
    /// values have a spread of exactly zero.
    origin: f64,
    offset: f64,
    /// The sum of squared deviations from the mean; not finite if the values are too large.
    pub squares: f64,
}

impl Moments {
    /// This mean minus the other's.
    pub fn minus(&self, other: &Self) -> f64 {
        (self.origin - other.origin) + (self.offset - other.offset)
    }

    pub fn variance(&self) -> f64 {
        self.squares / (self.count - 1.0)
    }

    /// Whether the values differ by no more than rounding, as 0.3 and 0.1 + 0.2 do.
    pub fn is_constant(&self) -> bool {
        self.squares <= self.count * (4.0 * f64::EPSILON * self.origin).powi(2)
    }
}

/// Applies `summarize` to each gene's moments. `classes` lists each class's columns, in ascending
/// order and possibly with repeats. An infinite value is an error.
pub(crate) fn map_moments<T: Clone + Default + Send>(
    ctx: &Context,
    x: &Matrix,
    classes: &[Vec<usize>],
    summarize: impl Fn(&[Moments]) -> T + Sync,
) -> Result<Vec<T>> {
    let samples: usize = classes.iter().map(Vec::len).sum();
    // An odd number of cache lines, or all of a gene's sums would compete for one set of the cache.
    let lines = (2048 / classes.len()).clamp(4, 128) | 1;
    let block = if x.is_column_major() { 8 * lines } else { 32 };
    let block = block.min(x.rows());
    let mut results =
        ctx.collect(std::iter::repeat_n(T::default(), x.rows()), "the genes' scores")?;
    ctx.for_each_with(
        x.rows() * (samples / 2 + 20),
        results.chunks_mut(block).enumerate(),
        |ctx| {
            let sums = ctx.zeros(4 * block * classes.len(), "the class moments")?;
            Ok((sums, vec![0.0; UNROLL * block], vec![Moments::default(); classes.len()]))
        },
        |ctx, (sums, spare, moments), (index, results)| {
            let genes = index * block..index * block + results.len();
            let mut sums: Vec<Sums> =
                sums.chunks_exact_mut(4 * block).map(|sums| Sums::new(sums, genes.len())).collect();
            vectorized(
                #[inline(always)]
                || accumulate(x, genes.clone(), classes, &mut sums, spare),
            );
            for (place, result) in results.iter_mut().enumerate() {
                moments.iter_mut().zip(&sums).for_each(|(moments, sums)| *moments = sums.of(place));
                if moments.iter().any(|class| !class.squares.is_finite()) {
                    x.ensure_finite(ctx, genes.start + place, classes.iter().flatten().copied())?;
                }
                *result = summarize(moments);
            }
            Ok(())
        },
    )?;
    Ok(results)
}

#[inline(always)]
fn accumulate(
    x: &Matrix,
    genes: Range<usize>,
    classes: &[Vec<usize>],
    sums: &mut [Sums],
    spare: &mut [f64],
) {
    for (sums, columns) in sums.iter_mut().zip(classes) {
        for &column in columns {
            if sums.find_origins(x.column(column, genes.clone(), spare)) {
                break;
            }
        }
    }
    for start in (0..x.columns()).step_by(SPAN) {
        for (sums, columns) in sums.iter_mut().zip(classes) {
            let within = |limit: usize| columns.partition_point(|&column| column < limit);
            let batches = columns[within(start)..within(start + SPAN)].chunks_exact(UNROLL);
            for &column in batches.remainder() {
                sums.add([x.column(column, genes.clone(), spare)]);
            }
            for batch in batches {
                let mut lines = [&[][..]; UNROLL];
                let spares = spare.chunks_exact_mut(genes.len());
                for ((line, &column), spare) in lines.iter_mut().zip(batch).zip(spares) {
                    *line = x.column(column, genes.clone(), spare);
                }
                sums.add(lines);
            }
        }
    }
    for sums in sums {
        sums.finish();
    }
}

/// The running sums of one class for a block of genes.
struct Sums<'a> {
    origin: &'a mut [f64],
    count: &'a mut [f64],
    sum: &'a mut [f64],
    squares: &'a mut [f64],
}

impl<'a> Sums<'a> {
    fn new(memory: &'a mut [f64], genes: usize) -> Self {
        let (origin, rest) = memory[..4 * genes].split_at_mut(genes);
        origin.fill(f64::NAN);
        rest.fill(0.0);
        let (count, rest) = rest.split_at_mut(genes);
        let (sum, squares) = rest.split_at_mut(genes);
        Self { origin, count, sum, squares }
    }

    /// Takes these values as the origins still missing, and tells whether every gene has one.
    #[inline(always)]
    fn find_origins(&mut self, values: &[f64]) -> bool {
        let mut complete = true;
        for (origin, &value) in self.origin.iter_mut().zip(values) {
            *origin = if origin.is_nan() { value } else { *origin };
            complete &= !origin.is_nan();
        }
        complete
    }

    #[inline(always)]
    fn add<const N: usize>(&mut self, mut lines: [&[f64]; N]) {
        // Equal lengths, visible to the compiler, remove the bounds checks.
        let genes = self.origin.len();
        lines.iter_mut().for_each(|line| *line = &line[..genes]);
        let (counts, sums) = (&mut self.count[..genes], &mut self.sum[..genes]);
        let all_squares = &mut self.squares[..genes];
        for gene in 0..genes {
            let origin = self.origin[gene];
            let (mut count, mut sum, mut squares) = (counts[gene], sums[gene], all_squares[gene]);
            for line in lines {
                let present = !line[gene].is_nan();
                let deviation = if present { line[gene] - origin } else { 0.0 };
                count += if present { 1.0 } else { 0.0 };
                sum += deviation;
                squares += deviation * deviation;
            }
            (counts[gene], sums[gene], all_squares[gene]) = (count, sum, squares);
        }
    }

    /// Turns the sums into means, and the squares into those about the mean.
    #[inline(always)]
    fn finish(&mut self) {
        let sums = self.sum.iter_mut().zip(self.squares.iter_mut());
        for ((sum, squares), (origin, &count)) in sums.zip(self.origin.iter_mut().zip(&*self.count))
        {
            let offset = *sum / if count > 0.0 { count } else { 1.0 };
            (*origin, *sum, *squares) =
                (or_zero(*origin), offset, (*squares - *sum * offset).abs());
        }
    }

    fn of(&self, gene: usize) -> Moments {
        Moments {
            count: self.count[gene],
            origin: self.origin[gene],
            offset: self.sum[gene],
            squares: self.squares[gene],
        }
    }
}
