//! Proving that a run of single-vertex removals were all minimum cuts.
//!
//! The vertices are put back in reverse. That never lowers the connectivity among those already
//! there, so a graph once proved k-connected is a core that no later cut below k divides. A smaller
//! cut must then set apart more than k of the vertices put back since, which counting usually rules out.
//!
//! Suppose that a cut below the least degree k sets apart s vertices, none of them in the core. Each
//! has at most s − 1 neighbours among them, so s (k − s + 1) edges or more cross, and that is at least
//! k for 1 ≤ s ≤ k. So s ≥ k + 1. If l₀ of the vertices outside the core have no edge to it, then
//! a = k + 1 − l₀ of the s have one or more; and if l₁ have exactly one, a − l₁ of those have a second.
//! All these edges cross the cut, so none exists if a + (a − l₁) ≥ k. Otherwise a search decides.

use super::adjacency::Graph;
use super::min_cut::cut_below;
use crate::{Context, Result};

/// The vertices from `start` on, with no cut below `strength`.
struct Core {
    start: usize,
    strength: u32,
    /// Of the vertices from `counted` to `start`, how many have no edge to the core, and how many one.
    counted: usize,
    loose: [u32; 2],
}

impl Core {
    /// Whether counting shows that the graph from `step` on, of least degree `degree`, has no smaller cut.
    fn rules_out(&mut self, graph: &Graph, step: usize, degree: u32) -> bool {
        if self.start - step <= degree as usize {
            return true;
        }
        for vertex in step..self.counted {
            let edges =
                graph.of(vertex).iter().filter(|&&other| other as usize >= self.start).count();
            self.loose.get_mut(edges).into_iter().for_each(|loose| *loose += 1);
        }
        self.counted = step;
        let attached = (degree + 1).saturating_sub(self.loose[0]);
        attached + attached.saturating_sub(self.loose[1]) >= degree
    }
}

/// The first step at which some cut is smaller than the least degree, with each later vertex's side
/// of a minimum cut. `graph` is numbered in peeling order, and `degrees` has the least degree at each
/// step, up to one where the rest is highly connected or a single vertex.
pub(super) fn first_smaller_cut(
    ctx: &Context,
    graph: &Graph,
    degrees: &[u32],
) -> Result<Option<(usize, Vec<bool>)>> {
    let core = |start, strength| Core { start, strength, counted: start, loose: [0; 2] };
    let last = degrees.len() - 1;
    // From the strongest to the most recent.
    let mut cores = vec![core(last, degrees[last])];
    // The latest small cut, carried on for as long as it stays below the least degree.
    let mut sides = vec![false; graph.len()];
    let mut size = None::<u32>;
    let mut first = None;
    for step in (0..last).rev() {
        let degree = degrees[step];
        if let Some(size) = &mut size {
            let on_true = graph
                .of(step)
                .iter()
                .filter(|&&other| other as usize > step && sides[other as usize])
                .count() as u32;
            sides[step] = 2 * on_true > degree;
            *size += on_true.min(degree - on_true);
            if *size < degree {
                first = Some(step);
                continue;
            }
        }
        let mut strong = cores.iter_mut().rev().find(|core| core.strength >= degree);
        let mut strength = degree;
        if degree > 0 && !strong.as_mut().is_some_and(|core| core.rules_out(graph, step, degree)) {
            let end = strong.map_or(graph.len(), |core| core.start);
            if let Some((cut, found)) = cut_below(ctx, graph, step..end, degree)? {
                sides[step..end].copy_from_slice(&found[..end - step]);
                sides[end..].fill(found[found.len() - 1]);
                strength = cut;
                size = Some(cut);
                first = Some(step);
            }
        }
        cores.truncate(cores.partition_point(|core| core.strength > strength));
        cores.push(core(step, strength));
    }
    let Some(step) = first else { return Ok(None) };
    Ok(cut_below(ctx, graph, step..graph.len(), degrees[step])?.map(|(_, sides)| (step, sides)))
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::base::resample::random::{Purpose, stream};
    use crate::cluster::graph::adjacency::NONE;

    #[test]
    fn the_shortcuts_find_the_step_that_a_cut_at_every_step_finds() {
        let ctx = Context::new();
        let mut later = 0;
        for case in 0..400 {
            let mut random = stream(case, Purpose::Relabelling, 2);
            let (count, parts) = (random.random_range(20..120), random.random_range(2..9));
            let (within, across) = (random.random_range(0.4..1.0), random.random_range(0.0..0.06));
            let part: Vec<usize> = (0..count).map(|_| random.random_range(0..parts)).collect();
            let pairs = (0..count).flat_map(|a| (0..a).map(move |b| (a, b)));
            let edges: Vec<_> = pairs
                .filter(|&(a, b)| {
                    random.random_bool(if part[a] == part[b] { within } else { across })
                })
                .collect();
            let graph = Graph::new(&ctx, count, || edges.iter().copied()).unwrap();
            let (order, degrees) = graph.peel();
            let graph = graph.induced(&ctx, &order, &mut vec![NONE; count]).unwrap();
            let expected = (0..count).find(|&step| {
                cut_below(&ctx, &graph, step..count, degrees[step]).unwrap().is_some()
            });
            assert_eq!(
                first_smaller_cut(&ctx, &graph, &degrees).unwrap().map(|(step, _)| step),
                expected,
                "case {case}"
            );
            later += usize::from(expected > Some(0));
        }
        assert!(later > 100, "{later}");
    }
}
