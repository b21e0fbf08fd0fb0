//! Agglomeration on a condensed matrix with lazily repaired nearest neighbours (Müllner 2011).
//!
//! Each row keeps a lower bound on its distances to later rows, and is scanned again only when
//! that bound comes first. Scans are contiguous and vectorised; the strided column walk of a merge
//! is prefetched; and the matrix is compacted as it empties.

use super::merges::Merge;
use crate::base::numeric::simd::{any_negative, prefetch, vectorized};
use crate::base::runtime::error::ensure;
use crate::cluster::distance::condensed::{pair_count, row_span, row_start};
use crate::{Context, Result};

/// Marks a row whose nearest neighbour is unknown.
const STALE: u32 = u32::MAX;
/// How many rows ahead a column walk asks for memory.
const AHEAD: usize = 24;

/// What the Lance-Williams formulas need to know of a merge of a and b, seen from a third cluster.
pub(crate) struct Triangle {
    pub to_a: f64,
    pub to_b: f64,
    pub between: f64,
    pub size_a: f64,
    pub size_b: f64,
    pub size_other: f64,
}

/// The clusters so far, in order of their first members. A cluster's place in it is its slot.
pub(crate) struct Clusters {
    first_member: Vec<usize>,
    pub size: Vec<f64>,
}

impl Clusters {
    pub fn singletons(items: usize) -> Self {
        Self { first_member: (0..items).collect(), size: vec![1.0; items] }
    }

    /// Adds slot b to the earlier slot a.
    pub fn merge(&mut self, a: usize, b: usize, height: f64) -> Merge {
        self.size[a] += self.size[b];
        Merge { items: [self.first_member[a], self.first_member[b]], height }
    }

    /// Drops all but these slots.
    pub fn keep(&mut self, slots: &[u32]) {
        self.first_member = slots.iter().map(|&slot| self.first_member[slot as usize]).collect();
        self.size = slots.iter().map(|&slot| self.size[slot as usize]).collect();
    }
}

/// Merges the closest pair until one cluster is left; among equals, the pair with the lowest first
/// members. `update` gives the distance to a merged cluster. Overwrites `distances`.
pub(crate) fn agglomerate(
    ctx: &Context,
    clusters: Clusters,
    distances: &mut [f64],
    update: impl Fn(Triangle) -> f64,
) -> Result<Vec<Merge>> {
    let items = clusters.size.len();
    let mut state = State::new(ctx, clusters, &mut distances[..pair_count(items)])?;
    let mut merges = ctx.reserve(items - 1, "the tree")?;
    vectorized(
        #[inline(always)]
        || {
            while state.live.len() > 1 {
                let done = 1.0 - (state.live.len() as f64 / items as f64).powi(2);
                if merges.len() % 32 == 0 {
                    ctx.poll(done)?;
                }
                if state.slots > 64 && 2 * state.live.len() <= state.slots {
                    state.compact(|| ctx.poll(done))?;
                }
                merges.push(state.merge_closest(&update)?);
            }
            Ok(merges)
        },
    )
}

#[inline(always)]
pub(super) fn ensure_no_overflow(least: f64) -> Result<()> {
    ensure!(least < f64::INFINITY, "x: its distances are so large that they overflow");
    Ok(())
}

struct State<'a> {
    distances: &'a mut [f64],
    slots: usize,
    /// The slots in use, ascending.
    live: Vec<u32>,
    /// 0 for a slot in use and infinity for an empty one, to be added to distances in a scan.
    penalty: Vec<f64>,
    clusters: Clusters,
    /// The first of the closest later slots, or [`STALE`].
    neighbour: Vec<u32>,
    bounds: Tournament,
}

impl<'a> State<'a> {
    fn new(ctx: &Context, clusters: Clusters, distances: &'a mut [f64]) -> Result<Self> {
        let items = clusters.size.len();
        let penalty = vec![0.0; items];
        let nearest = ctx.map(distances.len(), items, |_, row| {
            Ok(vectorized(
                #[inline(always)]
                || nearest_later(distances, &penalty, row),
            ))
        })?;
        Ok(Self {
            distances,
            slots: items,
            live: (0..items as u32).collect(),
            penalty,
            clusters,
            neighbour: nearest.iter().map(|&(slot, _)| slot).collect(),
            bounds: Tournament::new(nearest.iter().map(|&(_, distance)| distance).collect()),
        })
    }

    #[inline(always)]
    fn rescan(&mut self, slot: usize) {
        let (neighbour, distance) = nearest_later(self.distances, &self.penalty, slot);
        self.neighbour[slot] = neighbour;
        self.bounds.set(slot, distance);
    }

    #[inline(always)]
    fn merge_closest(&mut self, update: &impl Fn(Triangle) -> f64) -> Result<Merge> {
        while self.neighbour[self.bounds.winner()] == STALE {
            ensure_no_overflow(self.bounds.values[self.bounds.winner()])?;
            self.rescan(self.bounds.winner());
        }
        let a = self.bounds.winner();
        let b = self.neighbour[a] as usize;
        let between = self.bounds.values[a];
        let (size_a, size_b) = (self.clusters.size[a], self.clusters.size[b]);
        let merged = |to_a, to_b, size_other| {
            update(Triangle { to_a, to_b, between, size_a, size_b, size_other })
        };
        let [place_a, place_b] =
            [a, b].map(|slot| self.live.partition_point(|&live| (live as usize) < slot));
        let slots = self.slots;
        let at = |row: usize, column: usize| (row_start(slots, row) + column).wrapping_sub(row + 1);
        let distances = &mut *self.distances;
        let live = self.live.as_slice();

        for place in 0..place_a {
            let other = live[place] as usize;
            let ahead = live[place_a.min(place + AHEAD)] as usize;
            prefetch(distances, at(ahead, a));
            prefetch(distances, at(ahead, b));
            let distance =
                merged(distances[at(other, a)], distances[at(other, b)], self.clusters.size[other]);
            distances[at(other, a)] = distance;
            let neighbour = &mut self.neighbour[other];
            let bound = self.bounds.values[other];
            if distance < bound {
                *neighbour = a as u32;
                self.bounds.set(other, distance);
            } else if distance == bound && *neighbour != STALE && *neighbour >= a as u32 {
                *neighbour = a as u32;
            } else if *neighbour == a as u32 || *neighbour == b as u32 {
                *neighbour = STALE;
            }
        }
        for place in place_a + 1..place_b {
            let other = live[place] as usize;
            let ahead = live[place_b.min(place + 2 * AHEAD)] as usize;
            prefetch(distances, at(ahead, b));
            distances[at(a, other)] =
                merged(distances[at(a, other)], distances[at(other, b)], self.clusters.size[other]);
            if self.neighbour[other] == b as u32 {
                self.neighbour[other] = STALE;
            }
        }
        // Both rows are contiguous from here on. Empty slots get values that scans ignore.
        let (before, row_b) = distances.split_at_mut(row_start(slots, b));
        let later = &self.clusters.size[b + 1..slots];
        let row_a = &mut before[at(a, b) + 1..][..later.len()];
        for ((to_a, &to_b), &size) in row_a.iter_mut().zip(&*row_b).zip(later) {
            *to_a = merged(*to_a, to_b, size);
        }

        self.live.remove(place_b);
        self.penalty[b] = f64::INFINITY;
        self.bounds.set(b, f64::INFINITY);
        self.rescan(a);
        Ok(self.clusters.merge(a, b, between))
    }

    /// Drops the empty slots, keeping the order of the others.
    fn compact(&mut self, poll: impl Fn() -> Result<()>) -> Result<()> {
        let live = std::mem::take(&mut self.live);
        let mut filled = 0;
        for (place, &row) in live.iter().enumerate() {
            poll()?;
            let start = row_start(self.slots, row as usize);
            for &column in &live[place + 1..] {
                self.distances[filled] = self.distances[start + (column - row - 1) as usize];
                filled += 1;
            }
        }
        assert_eq!(filled, pair_count(live.len()));
        let mut bounds = Vec::with_capacity(live.len());
        for (slot, &former) in live.iter().enumerate() {
            let former = former as usize;

            self.neighbour[slot] =
                live.binary_search(&self.neighbour[former]).map_or(STALE, |slot| slot as u32);
            bounds.push(self.bounds.values[former]);
        }
        self.clusters.keep(&live);
        self.slots = live.len();
        self.live = (0..self.slots as u32).collect();
        self.penalty = vec![0.0; self.slots];
        self.bounds = Tournament::new(bounds);
        Ok(())
    }
}

/// The first of the closest later slots in use, and its distance.
#[inline(always)]
fn nearest_later(distances: &[f64], penalty: &[f64], slot: usize) -> (u32, f64) {
    const RUN: usize = 32;
    let row = &distances[row_span(penalty.len(), slot..slot + 1)];
    let penalty = &penalty[slot + 1..];
    let mut nearest = STALE;
    let mut least = f64::INFINITY;
    let whole = row.len() / RUN * RUN;
    let runs = row.as_chunks::<RUN>().0.iter().zip(penalty.as_chunks::<RUN>().0);
    let mut search = |run: std::ops::Range<usize>, least: &mut f64| {
        for offset in run {
            if row[offset] + penalty[offset] < *least {
                nearest = (slot + 1 + offset) as u32;
                *least = row[offset];
            }
        }
    };
    for (start, (run, penalty)) in (0..).step_by(RUN).zip(runs) {
        // A closer slot is rare, so first ask a whole run at once.
        if any_negative(
            run.iter().zip(penalty).map(|(distance, penalty)| distance + penalty - least),
        ) {
            search(start..start + RUN, &mut least);
        }
    }
    search(whole..row.len(), &mut least);
    (nearest, least)
}

/// Keeps the position of the least of some values; the first, if several are equal.
struct Tournament {
    values: Vec<f64>,
    /// A complete binary tree from index 1, whose leaves are the positions.
    winners: Vec<u32>,
}

impl Tournament {
    fn new(mut values: Vec<f64>) -> Self {
        let leaves = values.len().next_power_of_two();
        values.resize(leaves, f64::INFINITY);
        let winners = (0..2 * leaves).map(|node| node.saturating_sub(leaves) as u32).collect();
        let mut tournament = Self { values, winners };
        (1..leaves).rev().for_each(|node| tournament.play(node));
        tournament
    }

    fn winner(&self) -> usize {
        self.winners[1] as usize
    }

    fn set(&mut self, position: usize, value: f64) {
        self.values[position] = value;
        let mut node = self.values.len() + position;
        while node > 1 {
            node /= 2;
            self.play(node);
        }
    }

    fn play(&mut self, node: usize) {
        let left = self.winners[2 * node];
        let right = self.winners[2 * node + 1];
        self.winners[node] =
            if self.values[right as usize] < self.values[left as usize] { right } else { left };
    }
}
