//! The moments of a block of genes whose every value is read.

use std::ops::Range;

use super::summary::Moments;
use crate::base::data::matrix::Matrix;
use crate::base::numeric::simd::{or_zero, vectorized};
use crate::base::runtime::context::Context;
use crate::base::runtime::error::Result;
use crate::base::runtime::threads::ranges;

/// Columns added per sweep over the accumulators.
const UNROLL: usize = 4;
/// Genes added between two requests for the next columns.
const PART: usize = 64;
/// Classes take turns within this many columns, so that a row-major block stays in the cache.
const SPAN: usize = 512;
/// The numbers that a class has for a gene.
const FIELDS: usize = 5;

/// How many genes are summed together.
pub(super) fn block_of(x: &Matrix, classes: usize) -> usize {
    // An odd number of cache lines, or all of a gene's sums would compete for one set of the cache.
    let lines = (2048 / classes).clamp(4, 128) | 1;
    x.rows().min(if x.is_column_major() { 8 * lines } else { 32 })
}

/// One thread's sums, class after class.
pub(super) struct Block {
    sums: Vec<f64>,
    spare: Vec<f64>,
}

impl Block {
    pub fn new(ctx: &Context, genes: usize, classes: usize) -> Result<Self> {
        let sums = ctx.zeros(FIELDS * genes * classes, "the class moments")?;
        Ok(Self { sums, spare: vec![0.0; UNROLL * genes] })
    }

    /// With a `zero`, the values above it are counted too.
    pub fn accumulate(
        &mut self,
        x: &Matrix,
        genes: Range<usize>,
        classes: &[Vec<usize>],
        zero: Option<f64>,
    ) {
        let memory = self.sums.chunks_exact_mut(FIELDS * genes.len()).take(classes.len());
        let mut sums: Vec<Sums> = memory.map(|own| Sums::new(own, genes.len())).collect();
        vectorized(
            #[inline(always)]
            || match zero {
                Some(zero) => {
                    accumulate::<true>(x, genes, classes, &mut sums, &mut self.spare, zero)
                }
                None => accumulate::<false>(x, genes, classes, &mut sums, &mut self.spare, 0.0),
            },
        );
    }

    /// Those of one among the `genes` that were summed last.
    #[inline]
    pub fn moments(&self, gene: usize, genes: usize, classes: &mut [Moments]) {
        for (class, moments) in classes.iter_mut().enumerate() {
            let [origin, count, offset, squares, detected] =
                std::array::from_fn(|field| self.sums[(FIELDS * class + field) * genes + gene]);
            *moments = Moments { count, origin, offset, squares, detected };
        }
    }
}

#[inline(always)]
fn accumulate<const DETECTS: bool>(
    x: &Matrix,
    genes: Range<usize>,
    classes: &[Vec<usize>],
    sums: &mut [Sums],
    spare: &mut [f64],
    zero: f64,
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
            let own = &columns[within(start)..within(start + SPAN)];
            let (batches, rest) = own.as_chunks::<UNROLL>();
            for &column in rest {
                sums.add::<1, DETECTS>(
                    [x.column(column, genes.clone(), spare)],
                    0..genes.len(),
                    zero,
                );
            }
            for (batch, next) in batches.iter().zip(1..) {
                let mut lines = [&[][..]; UNROLL];
                let spares = spare.chunks_exact_mut(genes.len());
                for ((line, &column), spare) in lines.iter_mut().zip(batch).zip(spares) {
                    *line = x.column(column, genes.clone(), spare);
                }
                // The processor cannot guess where the next columns start.
                let later = |at: usize| {
                    own.get(next * UNROLL + at).map(|&column| x.place_of(column, genes.clone()))
                };
                let ahead: [_; UNROLL] = std::array::from_fn(later);
                for part in ranges(genes.len(), PART) {
                    ahead.iter().flatten().flatten().for_each(|place| place.prefetch(part.clone()));
                    sums.add::<UNROLL, DETECTS>(lines, part, zero);
                }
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
    detected: &'a mut [f64],
}

impl<'a> Sums<'a> {
    fn new(memory: &'a mut [f64], genes: usize) -> Self {
        let (origin, rest) = memory[..FIELDS * genes].split_at_mut(genes);
        origin.fill(f64::NAN);
        rest.fill(0.0);
        let (count, rest) = rest.split_at_mut(genes);
        let (sum, rest) = rest.split_at_mut(genes);
        let (squares, detected) = rest.split_at_mut(genes);
        Self { origin, count, sum, squares, detected }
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
    fn add<const N: usize, const DETECTS: bool>(
        &mut self,
        mut lines: [&[f64]; N],
        genes: Range<usize>,
        zero: f64,
    ) {
        // Equal lengths, visible to the compiler, remove the bounds checks.
        lines.iter_mut().for_each(|line| *line = &line[genes.clone()]);
        let (counts, sums) = (&mut self.count[genes.clone()], &mut self.sum[genes.clone()]);
        let all_squares = &mut self.squares[genes.clone()];
        for (gene, &origin) in self.origin[genes.clone()].iter().enumerate() {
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
        for line in lines.iter().filter(|_| DETECTS) {
            self.detected[genes.clone()]
                .iter_mut()
                .zip(*line)
                .for_each(|(count, &value)| *count += f64::from(value > zero));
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
}
