//! The arrangements of group labels that a permutation test visits, enumerated or sampled.

use rand::RngExt;

use super::random::{Purpose, stream};
use crate::base::runtime::context::Context;
use crate::base::runtime::error::Result;

/// The most arrangements that one test visits.
pub(crate) const MAX_ARRANGEMENTS: usize = 200_000_000;

/// Subjects whose labels may be exchanged. Blocks take consecutive subject numbers.
#[derive(Clone)]
pub(crate) struct Block {
    pub subjects: usize,
    /// The sizes of the groups to place. Whoever is left over forms one more group, so that an
    /// arrangement costs only as much as the smaller groups are large.
    pub sizes: Vec<usize>,
}

/// Numbered arrangements: either all of them or a seeded sample.
pub(crate) struct Relabelling {
    blocks: Vec<Block>,
    source: Source,
    pub count: usize,
}

enum Source {
    /// The combinations of each group of each block.
    Enumerated(Vec<Combinations>),
    Sampled {
        seed: u64,
    },
}

impl Relabelling {
    /// Every arrangement, or `None` if there are more than `limit`.
    pub fn enumerated(blocks: &[Block], limit: usize) -> Option<Self> {
        let mut count = 1_usize;
        let mut tables = Vec::new();
        for block in blocks {
            let mut left = block.subjects;
            for &size in &block.sizes {
                let table = Combinations::new(left, size, limit / count)?;
                count *= table.count;
                left -= size;
                tables.push(table);
            }
        }
        Some(Self { blocks: blocks.to_vec(), source: Source::Enumerated(tables), count })
    }

    pub fn sampled(blocks: Vec<Block>, count: usize, seed: u64) -> Self {
        Self { blocks, source: Source::Sampled { seed }, count }
    }

    pub fn is_exact(&self) -> bool {
        matches!(self.source, Source::Enumerated(_))
    }

    /// The p-value when `hits` arrangements reach the observed statistic. An enumeration includes
    /// the observed arrangement; a sample has it added.
    pub fn p_value(&self, hits: u64) -> f64 {
        let observed = if self.is_exact() { 0.0 } else { 1.0 };
        (hits as f64 + observed) / (self.count as f64 + observed)
    }

    /// One thread's working memory.
    pub fn pool(&self, ctx: &Context) -> Result<Pool> {
        let subjects: usize = self.blocks.iter().map(|block| block.subjects).sum();
        Ok(Pool {
            subjects: ctx.collect(0..subjects, "a permutation")?,
            taken: ctx.reserve(subjects, "a permutation")?,
        })
    }

    /// Calls `place(subject, group)` for the members of the placed groups in one arrangement.
    #[inline]
    pub fn arrange(&self, number: usize, pool: &mut Pool, mut place: impl FnMut(usize, usize)) {
        match &self.source {
            Source::Sampled { seed } => {
                let mut random = stream(*seed, Purpose::Relabelling, number as u64);
                self.draw(pool, &mut place, |_, _, left| random.random_range(0..left));
            }
            Source::Enumerated(tables) => {
                let (mut digits, mut rank) = (number, 0);
                self.draw(pool, &mut place, |table, wanted, _| {
                    let table = &tables[table];
                    if wanted == table.size {
                        (digits, rank) = (digits / table.count, digits % table.count);
                    }
                    table.highest_member(wanted, &mut rank)
                });
            }
        }
    }

    /// A partial Fisher-Yates shuffle steered by `choose(table, still wanted, subjects left)`.
    #[inline(always)]
    fn draw(
        &self,
        pool: &mut Pool,
        place: &mut impl FnMut(usize, usize),
        mut choose: impl FnMut(usize, usize, usize) -> usize,
    ) {
        let (mut start, mut table) = (0, 0);
        for block in &self.blocks {
            let mut left = block.subjects;
            for (group, &size) in block.sizes.iter().enumerate() {
                for wanted in (1..=size).rev() {
                    let slot = start + choose(table, wanted, left);
                    left -= 1;
                    place(pool.subjects[slot], group);
                    pool.subjects[slot] = pool.subjects[start + left];
                    pool.taken.push(slot);
                }
                table += 1;
            }
            start += block.subjects;
        }
        for slot in pool.taken.drain(..) {
            pool.subjects[slot] = slot;
        }
    }
}

/// The subjects not yet placed. It is back in order after each arrangement.
pub(crate) struct Pool {
    subjects: Vec<usize>,
    taken: Vec<usize>,
}

/// The ways to choose `size` of some items, numbered by the combinatorial number system.
struct Combinations {
    size: usize,
    count: usize,
    /// For k in `1..=size`, a row of C(k - 1 + gap, k) over the possible numbers of skipped items.
    binomials: Vec<usize>,
    gaps: usize,
}

impl Combinations {
    fn new(items: usize, size: usize, limit: usize) -> Option<Self> {
        let mut count = 1;
        for k in 0..size.min(items - size) {
            let next = count as u128 * (items - k) as u128 / (k + 1) as u128;
            count = usize::try_from(next).ok().filter(|&next| next <= limit)?;
        }
        let gaps = items - size + 1;
        let mut binomials = vec![0; size * gaps];
        for k in 0..size {
            for gap in 1..gaps {
                let fewer = if k == 0 { 1 } else { binomials[(k - 1) * gaps + gap] };
                binomials[k * gaps + gap] = binomials[k * gaps + gap - 1] + fewer;
            }
        }
        Some(Self { size, count, binomials, gaps })
    }

    /// The highest of the `wanted` members of combination `rank`, which becomes the rank of the rest.
    fn highest_member(&self, wanted: usize, rank: &mut usize) -> usize {
        let row = &self.binomials[(wanted - 1) * self.gaps..][..self.gaps];
        let gap = row.partition_point(|&binomial| binomial <= *rank) - 1;
        *rank -= row[gap];
        wanted - 1 + gap
    }
}
