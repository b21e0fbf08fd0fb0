//! The two rivals of HCS: the Cluster Affinity Search Technique (Ben-Dor, Shamir and Yakhini 1999),
//! and the greedy method.

use super::adjacency::Graph;
use super::hcs::Cluster;
use crate::cluster::distance::condensed::row_start;
use crate::{Context, Result};

/// Each unassigned vertex in turn takes all its unassigned neighbours. Clusters of one are kept.
pub(super) fn greedy(graph: &Graph) -> Vec<Cluster> {
    let mut is_assigned = vec![false; graph.len()];
    let mut take = |vertex: &u32| !std::mem::replace(&mut is_assigned[*vertex as usize], true);
    let mut clusters = Vec::new();
    for vertex in 0..graph.len() as u32 {
        if take(&vertex) {
            clusters.push(
                [vertex]
                    .into_iter()
                    .chain(graph.of(vertex as usize).iter().copied().filter(&mut take))
                    .collect(),
            );
        }
    }
    clusters
}

/// Grows one cluster at a time from the item with the most similar partner: the outsider of highest
/// mean similarity to the members joins while that is above the threshold, and otherwise the member
/// of lowest leaves while that is not. `similarities` are condensed.
pub(super) fn cast(
    ctx: &Context,
    count: usize,
    similarities: &[f64],
    threshold: f64,
) -> Result<Vec<Cluster>> {
    let between = |a: usize, b: usize| {
        if a == b { 0.0 } else { similarities[row_start(count, a.min(b)) + a.abs_diff(b) - 1] }
    };
    let closest = ctx.map(4 * similarities.len(), count, |_, a| {
        Ok((0..count).filter(|&b| b != a).map(|b| between(a, b)).fold(f64::MIN, f64::max))
    })?;
    let mut left: Vec<usize> = (0..count).collect();
    left.sort_by(|&a, &b| closest[b].total_cmp(&closest[a]));
    let mut clusters = Vec::new();
    while !left.is_empty() {
        let mut is_member = vec![false; left.len()];
        let mut affinity = vec![0.0; left.len()];
        let mut size = 0.0;
        let mut next = Some(0);
        // Every move raises the sum over member pairs of similarity less threshold, so this ends.
        while let Some(moved) = next {
            ctx.poll(1.0 - left.len() as f64 / count as f64)?;
            is_member[moved] ^= true;
            let sign = if is_member[moved] { 1.0 } else { -1.0 };
            size += sign;
            affinity
                .iter_mut()
                .zip(&left)
                .for_each(|(affinity, &item)| *affinity += sign * between(item, left[moved]));
            let gain = |at: usize| {
                if is_member[at] {
                    threshold * (size - 1.0) - affinity[at]
                } else {
                    affinity[at] - threshold * size
                }
            };
            let best = |members: bool| {
                let gainful = (0..left.len()).rev().filter(|&at| {
                    is_member[at] == members && gain(at) > 1e-9 * size * threshold.abs() + 1e-12
                });
                gainful.max_by(|&a, &b| gain(a).total_cmp(&gain(b)))
            };
            next = best(false).or_else(|| best(true).filter(|_| size > 1.0));
        }
        clusters.push(
            left.iter()
                .zip(&is_member)
                .filter(|&(_, &is_member)| is_member)
                .map(|(&item, _)| item as u32)
                .collect(),
        );
        let mut members = is_member.into_iter();
        left.retain(|_| members.next() == Some(false));
    }
    Ok(clusters)
}
