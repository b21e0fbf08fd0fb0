//! The statistics that follow from class sums, for a block of genes under any labelling.
//!
//! Genes are centred and scaled to a sum of squares of 1, so the largest class's sums are what the
//! others leave, and a labelling costs one addition per sample of the smaller classes.
//!
//! Let class k have nₖ of the n values, and the sum Sₖ. The grand mean is 0, so the sum of squares
//! between the g classes is B = Σ Sₖ²/nₖ, and that within them is W = 1 − B. Each statistic is then
//! the root of B / (slope × W + constant), or close to it:
//!
//! - F is (B / (g − 1)) / (W / df), and t is its root: the slope is (g − 1) / df.
//! - Moderation replaces W / df with (W + d₀ s₀² / T) / (df + d₀), where d₀ and s₀² are the prior's
//!   and T is the gene's sum of squares before scaling. That adds the constant.
//! - On midranks, the Kruskal-Wallis statistic is (n − 1) B with its correction for ties, and
//!   Wilcoxon's z is its root: the slope is 0, and the constant 1 / (n − 1).
//! - SAM is √(B n / Π nₖ) / (√(W / df × Σ 1/nₖ) + s₀ / √T).
//!
//! Welch's and Golub's statistics need the first class's sum of squares Q too. With S₂ = −S₁, the means
//! differ by S₁ (1/n₁ + 1/n₂), and the classes' sums of squares are Q − S₁²/n₁ and 1 − Q − S₁²/n₂.

use super::statistics::{Aligned, Statistics};
use crate::base::data::samples::pick;
use crate::base::numeric::lanes::Lanes;
use crate::base::numeric::ranks::Ranks;
use crate::base::numeric::simd::or_zero;
use crate::base::numeric::standardize::{center, count_present, rescale};
use crate::rank::linear::{Block, LANES};
use crate::rank::ranker::Ranker;
use crate::rank::scoring::Test;
use crate::rank::univariate::moderated::Prior;
use crate::rank::univariate::sam::sam;
use crate::{Context, Result};

/// Within-class sums of squares below this are rounding error.
const NO_SPREAD: f64 = 1e-14;

/// The genes of a test, in blocks, with the samples class after class.
pub(super) struct SumTests {
    method: Ranker,
    /// The classes' sizes, the largest last.
    sizes: Vec<usize>,
    samples: usize,
    /// Each possible size with its reciprocal, which would otherwise be divided out for every statistic.
    reciprocals: Vec<[f64; 2]>,
    /// The cohort's positions, class after class, and the class of each position.
    order: Vec<usize>,
    class_of: Vec<usize>,
    values: Vec<Aligned>,
    /// Empty unless the statistic needs each class's own variance.
    squares: Vec<Aligned>,
    /// 1 where a value is present; empty if all are.
    present: Vec<Aligned>,
    /// Per block: the number of values, and the slope and constant that turn the within-class sum of
    /// squares into the statistic's variance (for SAM, the constant is added to its root).
    constants: Vec<[Block; 3]>,
}

/// What a statistic takes from all genes together. Permutations leave it as it is.
#[derive(Clone, Copy, Default)]
pub(super) struct SumStatistic {
    pub prior: Prior,
    sam_constant: f64,
}

impl SumStatistic {
    /// `None` if the method does not follow from sums.
    pub fn new(ctx: &Context, test: &Test) -> Result<Option<Self>> {
        Ok(match test.method {
            Ranker::Golub | Ranker::T | Ranker::Welch | Ranker::F | Ranker::Wilcoxon => {
                Some(Self::default())
            }
            Ranker::Moderated => {
                Some(Self { prior: Prior::fit(ctx, &test.anovas(ctx)?.0)?, ..Self::default() })
            }
            Ranker::Sam => {
                let classes = test.cohort.classes(ctx, test.method)?.columns;
                Some(Self { sam_constant: sam(ctx, &test.x, &classes)?.1, ..Self::default() })
            }
            _ => None,
        })
    }
}

/// For a ratio of mean squares on `tested` and `df` degrees of freedom, of a gene whose sum of squares
/// was `total`: the slope and constant that turn the share within into the denominator.
pub(super) fn ratio_constants(tested: f64, df: f64, total: f64, prior: Prior) -> [f64; 2] {
    [tested / (df + prior.df), tested * (1.0 - df / (df + prior.df)) * prior.variance / total]
}

impl SumTests {
    /// `classes` has each class's positions in the cohort, the largest last.
    pub fn new(
        ctx: &Context,
        test: &Test,
        classes: &[Vec<usize>],
        genes: &[usize],
        shared: SumStatistic,
    ) -> Result<Self> {
        let x = &test.x;
        let method = test.method;
        let order = classes.concat();
        let columns = pick(&test.cohort.columns, &order);
        let blocks = genes.len().div_ceil(LANES);
        let what = "a working copy of x";
        let mut class_of = ctx.zeros(order.len(), what)?;
        for (class, members) in classes.iter().enumerate() {
            members.iter().for_each(|&sample| class_of[sample] = class);
        }
        let samples = columns.len();
        let groups = classes.len() as f64;
        let mut values: Vec<Aligned> = ctx.zeros(blocks * samples, what)?;
        let mut constants: Vec<[Block; 3]> = ctx.zeros(blocks, what)?;
        let tasks = genes.chunks(LANES).zip(values.chunks_exact_mut(samples).zip(&mut constants));
        let new_state = |ctx: &Context| {
            Ok((ctx.zeros(LANES.min(genes.len()) * samples, what)?, Ranks::default()))
        };
        ctx.for_each_with(
            8 * genes.len() * samples,
            tasks,
            new_state,
            |_, (rows, ranks), (genes, (values, constants))| {
                x.copy_rows(genes, &columns, rows);
                for (lane, row) in rows.chunks_exact_mut(samples).take(genes.len()).enumerate() {
                    if method == Ranker::Wilcoxon {
                        ranks.midranks(row);
                    }
                    center(row);
                    let count = count_present(row) as f64;
                    let total = row.iter().map(|value| or_zero(value * value)).sum::<f64>();
                    rescale(row, 1.0);
                    values
                        .iter_mut()
                        .zip(&*row)
                        .for_each(|(values, &value)| values.0.0[lane] = value);
                    let df = count - groups;
                    let [slope, constant] = match method {
                        Ranker::Wilcoxon => [0.0, 1.0 / (count - 1.0)],
                        Ranker::Sam => [1.0 / df, shared.sam_constant / total.sqrt()],
                        _ => ratio_constants(groups - 1.0, df, total, shared.prior),
                    };
                    constants
                        .iter_mut()
                        .zip([count, slope, constant])
                        .for_each(|(block, value)| block.0[lane] = value);
                }
                Ok(())
            },
        )?;
        let mut counts = constants.iter().flat_map(|[count, ..]| count.0).take(genes.len());
        let mut present = Vec::new();
        if counts.any(|count| count < samples as f64) {
            present = derive(ctx, &mut values, |block| {
                let present = block.map(|value| f64::from(!value.is_nan()));
                *block = block.map(or_zero);
                present
            })?;
        }
        let squares = match method {
            Ranker::Welch | Ranker::Golub => derive(ctx, &mut values, |block| *block * *block)?,
            _ => Vec::new(),
        };
        Ok(Self {
            method,
            sizes: classes.iter().map(Vec::len).collect(),
            samples,
            reciprocals: ctx
                .collect((0..=samples).map(|size| [size as f64, 1.0 / size as f64]), what)?,
            order,
            class_of,
            values,
            squares,
            present,
            constants,
        })
    }

    #[inline(always)]
    fn count(&self, at: std::ops::Range<usize>, members: &[usize]) -> Block {
        if self.present.is_empty() { Block::ZERO } else { sum(&self.present[at], members) }
    }

    /// A class's count and its reciprocal; `known` is the count if no value is missing.
    #[inline(always)]
    fn size(&self, count: Block, known: usize) -> (Block, Block) {
        match self.present.is_empty() {
            true => {
                let [count, reciprocal] = self.reciprocals[known];
                (Block::splat(count), Block::splat(reciprocal))
            }
            false => (count, Block::ONE / count.at_least(Block::ONE)),
        }
    }
}

impl Statistics for SumTests {
    /// The samples of each class but the last.
    type Labelling = Vec<usize>;

    fn labelling(&self, donors: &[usize]) -> Vec<usize> {
        let mut members = vec![Vec::new(); self.sizes.len()];
        for (place, &sample) in self.order.iter().enumerate() {
            members[self.class_of[donors[sample]]].push(place);
        }
        members[..self.sizes.len() - 1].concat()
    }

    fn tables(&self) -> [&[Aligned]; 2] {
        [&self.values, if self.squares.is_empty() { &self.present } else { &self.squares }]
    }

    fn additions(&self) -> usize {
        self.samples - self.sizes[self.sizes.len() - 1]
    }

    #[inline(always)]
    fn of(&self, block: usize, placed: &Vec<usize>) -> Block {
        let mut placed = placed.as_slice();
        let [total, slope, constant] = self.constants[block];
        let at = block * self.samples..(block + 1) * self.samples;
        let (&largest, smaller) = self.sizes.split_last().unwrap_or((&0, &[]));

        let statistic = if self.squares.is_empty() {
            let mut between = Block::ZERO;
            let mut inverses = Block::ZERO;
            let mut product = total;
            let mut rest = Block::ZERO;
            let mut rest_count = total;
            for &members in smaller {
                let (own, later) = placed.split_at(members);
                let class_sum = sum(&self.values[at.clone()], own);
                let (count, inverse) = self.size(self.count(at.clone(), own), members);
                between += class_sum * class_sum * inverse;
                inverses += inverse;
                product = product * inverse;
                rest += class_sum;
                rest_count -= count;
                placed = later;
            }
            let (_, inverse) = self.size(rest_count, largest);
            between += rest * rest * inverse;
            let within = spread_or_zero(Block::ONE - between);
            match self.method {
                Ranker::Sam => {
                    root(between * product * inverse)
                        / (root(within * slope * (inverses + inverse)) + constant)
                }
                _ => root(between / (within * slope + constant)),
            }
        } else {
            let (values, all_squares) = (&self.values[at.clone()], &self.squares[at.clone()]);
            let (mut first, mut squares) = (Block::ZERO, Block::ZERO);
            for &member in placed {
                first += values[member].0;
                squares += all_squares[member].0;
            }
            let (n1, inverse1) = self.size(self.count(at.clone(), placed), placed.len());
            let (n2, inverse2) = self.size(total - n1, largest);
            let spread1 = spread_or_zero(squares - first * first * inverse1)
                * self.size(n1 - Block::ONE, placed.len() - 1).1;
            let spread2 = spread_or_zero(Block::ONE - squares - first * first * inverse2)
                * self.size(n2 - Block::ONE, largest - 1).1;
            let noise = match self.method {
                Ranker::Golub => root(spread1) + root(spread2),
                _ => root(spread1 * inverse1 + spread2 * inverse2),
            };
            let is_defined = n1.zip(n2, |a, b| if a > 1.0 && b > 1.0 { 1.0 } else { 0.0 });
            is_defined * first.map(f64::abs) * (inverse1 + inverse2) / noise
        };
        Lanes::map(statistic, |value| if value > 0.0 { value } else { 0.0 })
    }
}

/// A block for each of `values`, made on threads.
fn derive(
    ctx: &Context,
    values: &mut [Aligned],
    make: impl Fn(&mut Block) -> Block + Sync,
) -> Result<Vec<Aligned>> {
    const TASK: usize = 1 << 14;
    let mut derived: Vec<Aligned> = ctx.zeros(values.len(), "a working copy of x")?;
    let work = LANES * values.len();
    ctx.for_each(work, values.chunks_mut(TASK).zip(derived.chunks_mut(TASK)), |_, (from, to)| {
        from.iter_mut().zip(to).for_each(|(from, to)| to.0 = make(&mut from.0));
        Ok(())
    })?;
    Ok(derived)
}

#[inline(always)]
fn sum(samples: &[Aligned], members: &[usize]) -> Block {
    let mut sum = Block::ZERO;
    for &member in members {
        sum += samples[member].0;
    }
    sum
}

#[inline(always)]
pub(super) fn root(block: Block) -> Block {
    block.map(f64::sqrt)
}

#[inline(always)]
pub(super) fn spread_or_zero(squares: Block) -> Block {
    squares.map(|squares| if squares > NO_SPREAD { squares } else { 0.0 })
}
