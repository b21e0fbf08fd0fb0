//! How much a set's overlap with a list of top genes varies when the outcome is noise.
//!
//! Genes that go together reach the top together, so the overlap of a co-expressed set varies far
//! more than that of independent genes. Random outcomes show by how much, and a beta-binomial law of
//! that mean and variance gives the tail.

use ndarray::{Array2, ArrayView2};
use rand::RngExt;
use rand_distr::StandardNormal;

use super::membership::{Holders, Universe};
use crate::base::numeric::ranks::largest;
use crate::base::numeric::standardize::z_scores;
use crate::base::numeric::tails::{Tail, beta_binomial};
use crate::base::resample::driver::tally_batches;
use crate::base::resample::random::{Purpose, stream};
use crate::{Context, Matrix, Result};

const OUTCOMES: usize = 1024;
/// Outcomes whose genes are scored by one matrix product.
const BATCH: usize = 64;

pub(super) struct NullOverlaps {
    /// The lengths of the lists, ascending.
    lengths: Vec<usize>,
    /// For each length and set, the sum of the overlaps and of their squares.
    sums: Vec<u64>,
}

impl NullOverlaps {
    /// `x` has a row for each name of the universe.
    pub fn new(
        ctx: &Context,
        x: &Matrix,
        universe: &Universe,
        (holders, sets): (&Holders, usize),
        mut lengths: Vec<usize>,
        seed: u64,
    ) -> Result<Self> {
        lengths.sort_unstable();
        lengths.dedup();
        let genes = x.rows();
        let samples = x.columns();
        let longest = lengths[lengths.len() - 1];
        let mut scores = x.copy_finite(
            ctx,
            &ctx.collect(0..genes, "the genes")?,
            &ctx.collect(0..samples, "the samples")?,
        )?;
        ctx.for_each(3 * scores.len(), scores.chunks_mut(64 * samples), |_, genes| {
            z_scores(genes, samples);
            Ok(())
        })?;
        let scores = ArrayView2::from_shape((genes, samples), &scores).expect("whole genes");
        let places = ctx.collect(universe.own_places(), "the genes")?;
        let new_state = |ctx: &Context| {
            Ok((ctx.zeros::<u64>(sets, "the overlaps")?, ctx.zeros::<usize>(genes, "the genes")?))
        };
        let counters = lengths.len().saturating_mul(2 * sets);
        let sums = tally_batches(
            ctx,
            0..OUTCOMES,
            BATCH,
            x.len() / 16 + genes,
            counters,
            new_state,
            |ctx, state, batch, sums| {
                let (overlaps, last_seen) = state;
                let mut random = stream(seed, Purpose::Direction, batch.start as u64);
                let outcomes = Array2::from_shape_simple_fn((BATCH, samples), || {
                    random.sample::<f64, _>(StandardNormal)
                });
                let products = ctx.product(outcomes.view(), scores.t(), "the genes' scores")?;
                for (number, products) in batch.zip(products.rows()) {
                    let rows = largest(
                        products.iter().map(|product: &f64| product.abs()),
                        longest + genes - universe.size(),
                    );
                    let mut top = rows.into_iter().filter_map(|row| places[row]);
                    let mut top = top.by_ref().filter(|&place| {
                        std::mem::replace(&mut last_seen[place], number + 1) != number + 1
                    });
                    overlaps.fill(0);
                    let mut taken = 0;
                    for (&length, sums) in lengths.iter().zip(sums.chunks_exact_mut(2 * sets)) {
                        for place in
                            top.by_ref().take(length - std::mem::replace(&mut taken, length))
                        {
                            holders.of(place).iter().for_each(|&set| overlaps[set] += 1);
                        }
                        for (sums, &overlap) in
                            sums.as_chunks_mut::<2>().0.iter_mut().zip(&*overlaps)
                        {
                            (sums[0], sums[1]) = (sums[0] + overlap, sums[1] + overlap * overlap);
                        }
                    }
                }
                Ok(())
            },
        )?;
        Ok(Self { lengths, sums })
    }

    /// The chance of at least this overlap between a set of `size` and a list of `length` genes.
    pub fn tail(&self, set: usize, overlap: usize, [size, length, total]: [usize; 3]) -> Tail {
        let row = self.lengths.partition_point(|&own| own < length) * self.sums.len()
            / self.lengths.len();
        let [mean, square] =
            [0, 1].map(|at| self.sums[row + 2 * set + at] as f64 / OUTCOMES as f64);
        let draws = size.min(length) as f64;
        let total = total as f64;
        let share = (mean / draws).max(size.max(length) as f64 / total);
        let inflation = (square - mean * mean)
            / (mean * (1.0 - mean / draws) * (total - draws) / (total - 1.0));
        if !(inflation > 1.0 && draws > 1.0 && share < 1.0) {
            return Tail::from_log(f64::NEG_INFINITY);
        }
        beta_binomial(
            overlap,
            size.min(length),
            share,
            ((inflation - 1.0) / (draws - 1.0)).min(0.999),
        )
    }
}
