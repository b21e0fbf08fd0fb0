//! Merging all mutual nearest neighbours at once, in rounds.
//!
//! If a merged cluster is never closer to a third than both its parts were, mutual nearest
//! neighbours end up merged whatever happens first. A round then streams through the matrix on
//! threads, where merging one pair at a time would miss the cache at every step of a column.
//!
//! The property is reducibility (Bruynooghe 1978): d(a, b) ≤ min(d(a, c), d(b, c)) implies
//! d(a ∪ b, c) ≥ min(d(a, c), d(b, c)). Merging other clusters therefore brings nothing nearer to a
//! or b than they are to each other. Ties go to the first slot, so the closest pair is always mutual.
//!
//! With Lance and Williams's update f, a round needs d(a ∪ b, c) = f(d(a, c), d(b, c)), and between two
//! new clusters d(a ∪ b, c ∪ e) = f(d(a ∪ b, c), d(a ∪ b, e)). So it first combines the rows of each
//! pair, in `merge_between` and `merge_beyond`, and then the columns of each pair, in `sweep`.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::agglomerate::{Clusters, Triangle};
use super::merges::Merge;
use crate::base::numeric::simd::{any_negative, prefetch, vectorized};
use crate::base::runtime::memory::as_atomics;
use crate::base::runtime::threads::{ranges, split_by};
use crate::cluster::distance::condensed::row_start;
use crate::{Context, Result};

/// A smaller matrix fits the cache, and gains nothing from rounds.
const LEAST_CLUSTERS: usize = 512;
/// A round pays if it merges at least one pair for this many clusters.
const CLUSTERS_PER_PAIR: usize = 28;
/// Distances per cache line.
const LINE: usize = 8;
/// Rows per task.
const BATCH: usize = 32;
/// How many rows ahead a column walk asks for memory.
const AHEAD: usize = 64;

/// A distance and the slot it leads to. The least is the nearest neighbour, and the first of equals.
type Neighbour = (f64, u32);

/// Two slots to merge, in order.
struct Pair {
    a: usize,
    b: usize,
    distance: f64,
}

/// Merges in rounds while that pays, and leaves the remaining clusters' distances condensed at the
/// start of `distances`. The merges are not in order of height.
pub(crate) fn merge_in_rounds(
    ctx: &Context,
    clusters: &mut Clusters,
    distances: &mut [f64],
    update: &(impl Fn(Triangle) -> f64 + Sync),
    merges: &mut Vec<Merge>,
) -> Result<()> {
    let items = clusters.size.len();
    if items < LEAST_CLUSTERS {
        return Ok(());
    }
    // Rows shrink where they lie, so that threads need no second matrix.
    let mut starts: Vec<usize> = (0..items).map(|item| row_start(items, item)).collect();
    let mut nearest = sweep(ctx, distances, &starts, |_, _| {})?;
    loop {
        let count = starts.len();
        let is_mutual = |a: usize, b: usize| a < b && nearest[b].1 as usize == a;
        let pairs = nearest.iter().enumerate().map(|(a, &(distance, b))| Pair {
            a,
            b: b as usize,
            distance,
        });
        let pairs: Vec<Pair> = pairs.filter(|pair| is_mutual(pair.a, pair.b)).collect();
        if count < LEAST_CLUSTERS || pairs.len() * CLUSTERS_PER_PAIR < count {
            break;
        }
        // The slot that each cluster will be part of.
        let mut head: Vec<u32> = (0..count as u32).collect();
        pairs.iter().for_each(|pair| head[pair.b] = pair.a as u32);
        let kept: Vec<u32> =
            (0..count as u32).filter(|&slot| head[slot as usize] == slot).collect();
        let before = clusters.size.clone();
        let merged = |pair: &Pair, to_a, to_b, size_other| {
            let (size_a, size_b) = (before[pair.a], before[pair.b]);
            update(Triangle { to_a, to_b, between: pair.distance, size_a, size_b, size_other })
        };
        merge_between(
            ctx,
            as_atomics(distances),
            &starts,
            &head,
            &pairs,
            |pair, to_a, to_b, other| merged(pair, to_a, to_b, before[other]),
        )?;
        merge_beyond(ctx, distances, &starts, &before, &pairs, merged)?;
        merges.extend(pairs.iter().map(|pair| clusters.merge(pair.a, pair.b, pair.distance)));
        clusters.keep(&kept);
        starts = kept.iter().map(|&slot| starts[slot as usize]).collect();

        nearest = sweep(ctx, distances, &starts, |slot, row| {
            let first = kept[slot] as usize + 1;
            let size = clusters.size[slot];
            for pair in &pairs[pairs.partition_point(|pair| pair.a < first)..] {
                row[pair.a - first] = merged(pair, row[pair.a - first], row[pair.b - first], size);
            }
            // The next row is asked for meanwhile, because its pairs will be visited out of order.
            let next = starts.get(slot + 1).map_or(0, |next| next - starts[slot]);
            let (lines, rest) = kept[slot + 1..].as_chunks::<LINE>();
            for (to, line) in (0..).step_by(LINE).zip(lines) {
                prefetch(row, next + line[0] as usize - first);
                prefetch(row, next + line[LINE / 2] as usize - first);
                let values: [f64; LINE] = std::array::from_fn(|i| row[line[i] as usize - first]);
                row[to..to + LINE].copy_from_slice(&values);
            }
            for (to, &from) in (kept.len() - slot - 1 - rest.len()..).zip(rest) {
                row[to] = row[from as usize - first];
            }
        })?;
    }
    let count = starts.len();
    for (slot, &start) in starts.iter().enumerate().filter(|_| count < items) {
        distances.copy_within(start..start + count - slot - 1, row_start(count, slot));
    }
    Ok(())
}

/// Turns row a of each pair into the merged cluster's distances to the slots between a and b.
///
/// A task changes only entries of its own row whose column's head is later than that row, and no
/// other task uses the value of such an entry, so the result does not depend on the threads.
fn merge_between(
    ctx: &Context,
    distances: &[AtomicU64],
    starts: &[usize],
    head: &[u32],
    pairs: &[Pair],
    merged: impl Fn(&Pair, f64, f64, usize) -> f64 + Sync,
) -> Result<()> {
    let count = starts.len();
    let at = |row: usize, column: usize| (starts[row] + column).wrapping_sub(row + 1);
    let row = |slot: usize| &distances[starts[slot]..][..count - slot - 1];
    // Neighbouring columns share pages and cache lines, so they are walked together.
    let mut pairs: Vec<&Pair> = pairs.iter().collect();
    pairs.sort_unstable_by_key(|pair| pair.b);
    ctx.for_each(4 * count * pairs.len(), pairs.chunks(BATCH), |_, pairs| {
        let combine = |pair: &Pair, other: usize, to_a: &AtomicU64, to_b: &AtomicU64| {
            let old = to_a.load(Relaxed);
            let to_b = f64::from_bits(to_b.load(Relaxed));
            let new = merged(pair, f64::from_bits(old), to_b, other).to_bits();
            let mask = u64::from(head[other] as usize > pair.a).wrapping_neg();
            to_a.store(new & mask | old & !mask, Relaxed);
        };
        for rows in ranges(pairs[pairs.len() - 1].b, AHEAD) {
            for &pair in pairs.iter().filter(|pair| pair.a < rows.end && rows.start < pair.b) {
                let Pair { a, b, .. } = *pair;
                let between = rows.start.max(a + 1)..rows.end.min(b);
                for (other, to_a) in between.clone().zip(&row(a)[between.start - a - 1..]) {
                    prefetch(distances, at(b.min(other + AHEAD), b));
                    prefetch(distances, at(a, other + AHEAD));
                    combine(pair, other, to_a, &distances[at(other, b)]);
                }
            }
        }
        Ok(())
    })
}

/// The same for the slots after b, where both rows are contiguous.
fn merge_beyond(
    ctx: &Context,
    distances: &mut [f64],
    starts: &[usize],
    sizes: &[f64],
    pairs: &[Pair],
    merged: impl Fn(&Pair, f64, f64, f64) -> f64 + Sync,
) -> Result<()> {
    let (count, len) = (starts.len(), distances.len());
    let lengths = (0..count).map(|slot| starts.get(slot + 1).unwrap_or(&len) - starts[slot]);
    let mut rows: Vec<&mut [f64]> = split_by(distances, lengths).collect();
    let tasks = pairs
        .iter()
        .map(|pair| (pair, [pair.a, pair.b].map(|slot| std::mem::take(&mut rows[slot]))));
    ctx.for_each(count * pairs.len(), tasks, |_, (pair, [row_a, row_b])| {
        vectorized(
            #[inline(always)]
            || {
                for ((to_a, &to_b), &size) in
                    row_a[pair.b - pair.a..].iter_mut().zip(&*row_b).zip(&sizes[pair.b + 1..])
                {
                    *to_a = merged(pair, *to_a, to_b, size);
                }
            },
        );
        Ok(())
    })
}

/// Lets `rewrite(slot, memory)` bring each row up to date, and finds every slot's nearest neighbour.
fn sweep(
    ctx: &Context,
    distances: &mut [f64],
    starts: &[usize],
    rewrite: impl Fn(usize, &mut [f64]) + Sync,
) -> Result<Vec<Neighbour>> {
    let (count, len) = (starts.len(), distances.len());
    let end = |slot: usize| starts.get(slot).copied().unwrap_or(len);
    let batches = ranges(count, BATCH);
    let memory = split_by(distances, batches.clone().map(|rows| end(rows.end) - end(rows.start)));
    let found = ctx.for_each_with(
        count * count,
        batches.zip(memory),
        |_| Ok(Nearest { distance: vec![f64::INFINITY; count], slot: vec![0; count] }),
        |_, nearest, (rows, memory)| {
            let lengths = rows.clone().map(|slot| end(slot + 1) - end(slot));
            for (slot, row) in rows.zip(split_by(memory, lengths)) {
                rewrite(slot, row);
                vectorized(
                    #[inline(always)]
                    || nearest.visit(slot, &row[..count - slot - 1]),
                );
            }
            Ok(())
        },
    )?;
    let best = |slot: usize| {
        let candidates = found.iter().map(|nearest| (nearest.distance[slot], nearest.slot[slot]));
        candidates.fold((f64::INFINITY, 0), |best, other| if other < best { other } else { best })
    };
    Ok((0..count).map(best).collect())
}

/// Each slot's nearest neighbour among the rows that one thread has seen, in ascending order.
struct Nearest {
    distance: Vec<f64>,
    slot: Vec<u32>,
}

impl Nearest {
    #[inline(always)]
    fn visit(&mut self, slot: usize, row: &[f64]) {
        const RUN: usize = 16;
        let mut own = (self.distance[slot], self.slot[slot]);
        let whole = row.len() / RUN * RUN;
        for (first, run) in (slot + 1..).step_by(RUN).zip(row.as_chunks::<RUN>().0) {
            // A closer slot is rare, so first ask a whole run at once.
            let theirs = run.iter().zip(&self.distance[first..first + RUN]);
            if any_negative(
                theirs.map(|(d, &theirs)| d - if theirs > own.0 { theirs } else { own.0 }),
            ) {
                self.search(slot, &mut own, first, run);
            }
        }
        self.search(slot, &mut own, slot + 1 + whole, &row[whole..]);
        (self.distance[slot], self.slot[slot]) = own;
    }

    #[inline(never)]
    fn search(&mut self, slot: usize, own: &mut Neighbour, first: usize, run: &[f64]) {
        for (other, &distance) in (first..).zip(run) {
            if distance < own.0 {
                *own = (distance, other as u32);
            }
            if distance < self.distance[other] {
                (self.distance[other], self.slot[other]) = (distance, slot as u32);
            }
        }
    }
}
