//! The exact minimum cut, by the contractions of Nagamochi, Ono and Ibaraki (1994).

use std::ops::Range;

use super::adjacency::{Graph, NONE};
use crate::cluster::tree::merges::root;
use crate::{Context, Result};

/// A multigraph whose vertices are groups of the original ones.
#[derive(Default)]
struct Contracted {
    starts: Vec<usize>,
    /// A neighbour, and the number of edges to it.
    edges: Vec<(u32, u32)>,
}

/// A minimum cut of the graph among the vertices from `free.start` on, if it has fewer than `bound`
/// edges: its size, and the side of each vertex in `free` and, last, of all later ones, which are
/// taken to be inseparable. No vertex in `free` may have a degree below `bound`.
pub(super) fn cut_below(
    ctx: &Context,
    graph: &Graph,
    free: Range<usize>,
    mut bound: u32,
) -> Result<Option<(u32, Vec<bool>)>> {
    let mut current = Contracted { starts: vec![0], edges: Vec::new() };
    let mut to_core = Vec::new();
    let core = free.len() as u32;
    for (place, vertex) in (0..).zip(free.clone()) {
        let mut outward = 0;
        for other in
            graph.of(vertex).iter().filter_map(|other| other.checked_sub(free.start as u32))
        {
            if other < core {
                current.edges.push((other, 1));
            } else {
                outward += 1;
            }
        }
        if outward > 0 {
            current.edges.push((core, outward));
            to_core.push((place, outward));
        }
        current.starts.push(current.edges.len());
    }
    let mut best = None;
    if free.end < graph.len() {
        current.edges.extend(to_core);
        current.starts.push(current.edges.len());
        if current.degree(free.len()) < u64::from(bound) {
            bound = current.degree(free.len()) as u32;
            best = Some((0..=core).map(|vertex| vertex == core).collect());
        }
    }
    let mut group_of: Vec<u32> = (0..current.len() as u32).collect();
    while current.len() > 1 && bound > 0 {
        ctx.poll(0.0)?;
        let (groups, count, prefix) = current.scan(&mut bound);
        if let Some(inside) = prefix {
            best = Some(group_of.iter().map(|&group| inside[group as usize]).collect());
        }
        if count == 1 || bound == 0 {
            break;
        }
        current = current.contract(&groups, count);
        group_of.iter_mut().for_each(|group| *group = groups[*group as usize]);
        for vertex in 0..count {
            if current.degree(vertex) < u64::from(bound) {
                bound = current.degree(vertex) as u32;
                best = Some(group_of.iter().map(|&group| group as usize == vertex).collect());
            }
        }
    }
    Ok(best.map(|sides| (bound, sides)))
}

impl Contracted {
    fn len(&self) -> usize {
        self.starts.len() - 1
    }

    fn of(&self, vertex: usize) -> &[(u32, u32)] {
        &self.edges[self.starts[vertex]..self.starts[vertex + 1]]
    }

    fn degree(&self, vertex: usize) -> u64 {
        self.of(vertex).iter().map(|&(_, weight)| u64::from(weight)).sum()
    }

    /// Visits the vertices by maximum adjacency. An edge that brings its far end's adjacency to
    /// `bound` lies in no smaller cut, so its ends get one group. Returns each vertex's group, their
    /// number, and the visited side of a cut that lowered `bound`, if one did.
    fn scan(&self, bound: &mut u32) -> (Vec<u32>, usize, Option<Vec<bool>>) {
        let count = self.len();
        let cap = *bound as usize;
        let mut adjacency = vec![0_u32; count];
        let mut visited_at = vec![NONE; count];
        let mut parent: Vec<u32> = (0..count as u32).collect();
        // Adjacency beyond the bound makes no difference, so it is queued as the bound.
        let mut queue = vec![Vec::new(); cap + 1];
        queue[0].push(count as u32 - 1);
        let mut top = 0;
        let mut visited = 0;
        let mut crossing = 0_u64;
        let mut best = None;
        loop {
            let Some(vertex) = queue[top].pop() else {
                let Some(lower) = top.checked_sub(1) else { break };
                top = lower;
                continue;
            };
            if visited_at[vertex as usize] != NONE {
                continue;
            }
            visited_at[vertex as usize] = visited;
            visited += 1;
            crossing -= u64::from(adjacency[vertex as usize]);
            for &(other, weight) in self.of(vertex as usize) {
                if visited_at[other as usize] == NONE {
                    crossing += u64::from(weight);
                    let before = adjacency[other as usize];
                    let after = before + weight;
                    adjacency[other as usize] = after;
                    if after >= *bound {
                        let (a, b) = (root(&mut parent, vertex), root(&mut parent, other));
                        parent[a.max(b) as usize] = a.min(b);
                    }
                    if (before as usize) < cap {
                        queue[cap.min(after as usize)].push(other);
                        top = top.max(cap.min(after as usize));
                    }
                }
            }
            if crossing < u64::from(*bound) && (visited as usize) < count {
                *bound = crossing as u32;
                best = Some(visited);
            }
        }
        let mut groups = vec![0; count];
        let mut found = 0;
        for vertex in 0..count {
            let root = root(&mut parent, vertex as u32) as usize;
            groups[vertex] = if root == vertex { found } else { groups[root] };
            found += u32::from(root == vertex);
        }
        (groups, found as usize, best.map(|end| visited_at.iter().map(|&at| at < end).collect()))
    }

    fn contract(&self, groups: &[u32], count: usize) -> Self {
        let mut members: Vec<usize> = (0..self.len()).collect();
        members.sort_by_key(|&vertex| groups[vertex]);
        let mut next = Self { starts: vec![0], edges: Vec::new() };
        let mut weights = vec![0; count];
        for part in members.chunk_by(|&a, &b| groups[a] == groups[b]) {
            let own = groups[part[0]];
            let start = next.edges.len();
            for &(other, weight) in part.iter().flat_map(|&vertex| self.of(vertex)) {
                let group = groups[other as usize];
                if group != own {
                    if weights[group as usize] == 0 {
                        next.edges.push((group, 0));
                    }
                    weights[group as usize] += weight;
                }
            }
            next.edges[start..].iter_mut().for_each(|(group, weight)| {
                *weight = std::mem::take(&mut weights[*group as usize])
            });
            next.starts.push(next.edges.len());
        }
        next
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::base::resample::random::{Purpose, stream};

    #[test]
    fn the_cut_is_the_least_of_all_partitions() {
        let ctx = Context::new();
        let mut smaller = 0;
        for case in 0..1500 {
            let mut random = stream(case, Purpose::Relabelling, 0);
            let count = random.random_range(2..14);
            let parts = random.random_range(1..4);
            let across = random.random_range(0.0..0.25);
            let pairs = (0..count).flat_map(|a| (0..a).map(move |b| (a, b)));
            let edges: Vec<_> = pairs
                .filter(|(a, b)| {
                    random.random_bool(if a % parts == b % parts { 0.9 } else { across })
                })
                .collect();
            let size = |side: &dyn Fn(usize) -> bool| {
                edges.iter().filter(|&&(a, b)| side(a) != side(b)).count()
            };
            let least = (1..1_usize << (count - 1))
                .map(|sides| size(&|vertex| sides >> vertex & 1 == 1))
                .min()
                .unwrap();
            let graph = Graph::new(&ctx, count, || edges.iter().copied()).unwrap();
            let degree = (0..count).map(|vertex| graph.of(vertex).len()).min().unwrap();
            let found =
                cut_below(&ctx, &graph, 0..count, degree as u32).unwrap().map(|(_, sides)| sides);
            assert_eq!(
                found.as_ref().map_or(degree, |sides| size(&|vertex| sides[vertex])),
                least,
                "case {case}"
            );
            assert!(found.iter().all(|sides| sides.contains(&true) && sides.contains(&false)));
            smaller += usize::from(found.is_some() && least > 0);
        }
        assert!(smaller > 50, "{smaller}");
    }
}
