//! Each class's sum of ranks, within blocks of classes. Zeros are one tie, so only the others are sorted.

use std::ops::Range;

use bytemuck::Zeroable;

use crate::base::data::entries::{end_to_end, map_entries};
use crate::base::numeric::sort::{Keyed, Sorter};
use crate::{Context, Matrix, Result};

/// One class's values of one gene.
#[derive(Clone, Copy, Zeroable)]
pub(crate) struct ClassRanks {
    pub count: f64,
    /// The sum of their ranks, less what the block's mean rank would give.
    pub excess: f64,
    /// The sum of the values, each less a zero, and how many lie above a zero.
    pub sum: f64,
    pub detected: f64,
    zeros: f64,
}

/// One block's count, and the sums of the powers of its centred ranks, which allow for ties.
#[derive(Clone, Copy, Zeroable)]
pub(crate) struct BlockRanks {
    pub count: f64,
    pub squares: f64,
    pub cubes: f64,
}

/// Gives `summarize` each gene's sums, and `each` places for its results. `classes` lists each class's
/// columns, and `blocks` the classes that are ranked together.
pub(crate) fn map_rank_sums<T: Clone + Default + Send>(
    ctx: &Context,
    x: &Matrix,
    classes: &[Vec<usize>],
    blocks: &[Range<usize>],
    each: usize,
    summarize: impl Fn(&[ClassRanks], &[BlockRanks], &mut [T]) + Sync,
) -> Result<Vec<T>> {
    let (columns, class_of) = end_to_end(ctx, classes)?;
    let mut block_of: Vec<u32> = ctx.zeros(classes.len(), "the classes")?;
    blocks.iter().zip(0..).for_each(|(own, block)| block_of[own.clone()].fill(block));
    // Where zeros differ between samples, nothing is left out and any value can stand for them.
    let zero = if x.zero().is_nan() { 0.0 } else { x.zero() };
    let new_state = |ctx: &Context| {
        let sums: (Vec<ClassRanks>, Vec<BlockRanks>) =
            (ctx.zeros(classes.len(), "the classes")?, ctx.zeros(blocks.len(), "the blocks")?);
        Ok((Sorter::default(), sums))
    };
    map_entries(
        ctx,
        x,
        &columns,
        [12, each],
        new_state,
        &|_, (sorter, (sums, totals)), _, entries, out| {
            for (sums, class) in sums.iter_mut().zip(classes) {
                let count = class.len() as f64;
                *sums = ClassRanks { count, zeros: count, ..Zeroable::zeroed() };
            }
            let mut kept = 0;
            for at in 0..entries.len() {
                let (key, class) = (entries[at].key, class_of[entries[at].item as usize]);
                entries[kept] = Keyed { key, item: class, tag: block_of[class as usize] };
                kept += usize::from(key != zero && !key.is_nan());
                if key.is_nan() {
                    sums[class as usize].count -= 1.0;
                    sums[class as usize].zeros -= 1.0;
                }
            }
            let mut rest = &mut entries[..kept];
            // This takes one pass if they are in order, as all but compressed rows give them.
            if blocks.len() > 1 {
                rest.sort_unstable_by_key(|entry| entry.tag);
            }
            for ((own, total), block) in blocks.iter().zip(totals.iter_mut()).zip(0..) {
                let entries;
                (entries, rest) =
                    rest.split_at_mut(rest.partition_point(|entry| entry.tag == block));
                sorter.sort(entries);
                *total = add_ranks(entries, zero, sums, own.clone());
            }
            summarize(sums, totals, out);
            Ok(())
        },
    )
}

/// Adds a block's sorted entries, whose items are classes, and then its zeros.
fn add_ranks(
    sorted: &[Keyed],
    zero: f64,
    sums: &mut [ClassRanks],
    classes: Range<usize>,
) -> BlockRanks {
    let count: f64 = sums[classes.clone()].iter().map(|class| class.count).sum();
    let mut block = BlockRanks { count, squares: 0.0, cubes: 0.0 };
    let mut below = 0.0;
    let mut next_rank = |ties: f64| {
        let rank = below + (ties - count) / 2.0;
        below += ties;
        block.squares += ties * rank * rank;
        block.cubes += ties * rank * rank * rank;
        rank
    };
    let (negative, positive) = sorted.split_at(sorted.partition_point(|entry| entry.key < zero));
    let mut of_zero = 0.0;
    for (side, detected) in [(negative, 0.0), (positive, 1.0)] {
        if detected == 1.0 {
            of_zero = next_rank(count - sorted.len() as f64);
        }
        for ties in side.chunk_by(|a, b| a.key == b.key) {
            let rank = next_rank(ties.len() as i64 as f64);
            for entry in ties {
                let class = &mut sums[entry.item as usize];
                class.excess += rank;
                class.sum += entry.key - zero;
                class.detected += detected;
                class.zeros -= 1.0;
            }
        }
    }
    sums[classes].iter_mut().for_each(|class| class.excess += class.zeros * of_zero);
    block
}
