//! An undirected graph as lists of neighbours.

use crate::base::data::bits::{BitRows, ones};
use crate::{Context, Result};

/// Marks a vertex that is in no part.
pub(super) const NONE: u32 = u32::MAX;

pub(super) struct Graph {
    starts: Vec<usize>,
    neighbours: Vec<u32>,
}

impl Graph {
    /// The graph with these edges, none repeated and none a loop. `edges` is walked twice.
    pub fn new<I: Iterator<Item = (usize, usize)>>(
        ctx: &Context,
        vertices: usize,
        edges: impl Fn() -> I,
    ) -> Result<Self> {
        let mut starts: Vec<usize> = ctx.zeros(vertices.saturating_add(2), "the graph")?;
        edges().for_each(|(a, b)| [a, b].into_iter().for_each(|end| starts[end + 2] += 1));
        (1..starts.len()).for_each(|at| starts[at] += starts[at - 1]);
        let mut neighbours = ctx.zeros(starts[vertices + 1], "the graph's edges")?;
        edges().for_each(|(a, b)| {
            for (from, to) in [(a, b), (b, a)] {
                neighbours[starts[from + 1]] = to as u32;
                starts[from + 1] += 1;
            }
        });
        starts.pop();
        Ok(Self { starts, neighbours })
    }

    /// From rows of bits that mark each vertex's later neighbours.
    pub fn from_bits(ctx: &Context, vertices: usize, bits: &BitRows) -> Result<Self> {
        let row = |a: usize| {
            bits.row(a)
                .iter()
                .enumerate()
                .flat_map(move |(word, &bits)| ones(bits).map(move |bit| (a, 64 * word + bit)))
        };
        Self::new(ctx, vertices, || (0..vertices).flat_map(row))
    }

    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    #[inline]
    pub fn of(&self, vertex: usize) -> &[u32] {
        &self.neighbours[self.starts[vertex]..self.starts[vertex + 1]]
    }

    /// The graph among these vertices, which are numbered by their place in the list. `places` has
    /// [`NONE`] for every vertex, before and after.
    pub fn induced(&self, ctx: &Context, vertices: &[u32], places: &mut [u32]) -> Result<Self> {
        vertices.iter().zip(0..).for_each(|(&vertex, place)| places[vertex as usize] = place);
        let most: usize = vertices.iter().map(|&vertex| self.of(vertex as usize).len()).sum();
        let mut neighbours = ctx.zeros(most + 1, "the graph's edges")?;
        let mut starts = vec![0];
        let mut filled = 0;
        for &vertex in vertices {
            for &other in self.of(vertex as usize) {
                neighbours[filled] = places[other as usize];
                filled += usize::from(neighbours[filled] != NONE);
            }
            starts.push(filled);
        }
        vertices.iter().for_each(|&vertex| places[vertex as usize] = NONE);
        Ok(Self { starts, neighbours })
    }

    /// The vertices of each connected component, ascending.
    pub fn components(&self) -> Vec<Vec<u32>> {
        let mut seen = vec![false; self.len()];
        let mut components = Vec::new();
        for root in 0..self.len() {
            if !std::mem::replace(&mut seen[root], true) {
                let mut members = vec![root as u32];
                let mut next = 0;
                while let Some(&vertex) = members.get(next) {
                    members.extend(
                        self.of(vertex as usize)
                            .iter()
                            .filter(|&&other| !std::mem::replace(&mut seen[other as usize], true)),
                    );
                    next += 1;
                }
                members.sort_unstable();
                components.push(members);
            }
        }
        components
    }

    /// Removes the first vertex of least degree again and again. Returns the vertices in that order,
    /// each with its degree when it went.
    pub fn peel(&self) -> (Vec<u32>, Vec<u32>) {
        const BLOCK: usize = 128;
        // Removed vertices get a degree that no decrement brings back into range.
        const GONE: u32 = u32::MAX;
        let least = |degrees: &[u32]| degrees.iter().copied().min().unwrap_or(GONE);
        let first = |degrees: &[u32], wanted: u32| {
            degrees.iter().position(|&degree| degree == wanted).unwrap_or(0)
        };
        let mut degrees: Vec<u32> =
            (0..self.len()).map(|vertex| self.of(vertex).len() as u32).collect();
        let mut minima: Vec<u32> = degrees.chunks(BLOCK).map(least).collect();
        let remove = |_| {
            let degree = least(&minima);
            let block = first(&minima, degree);
            let span = block * BLOCK..self.len().min((block + 1) * BLOCK);
            let vertex = span.start + first(&degrees[span.clone()], degree);
            degrees[vertex] = GONE;
            minima[block] = least(&degrees[span]);
            for other in self.of(vertex).iter().map(|&other| other as usize) {
                degrees[other] -= 1;
                minima[other / BLOCK] = minima[other / BLOCK].min(degrees[other]);
            }
            (vertex as u32, degree)
        };
        (0..self.len()).map(remove).unzip()
    }
}
