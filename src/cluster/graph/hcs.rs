//! Highly connected subgraphs (Hartuv and Shamir 2000), and the refinements that need only the graph.
//!
//! Most minimum cuts remove a single vertex, so the whole run of such removals is guessed and then
//! proved, in `removals`.

use super::adjacency::{Graph, NONE};
use super::degree_cuts::first_smaller_cut;
use crate::{Context, Result};

pub(super) type Cluster = Vec<u32>;

/// Joining a cluster takes more than this share of the possible edges to it.
const ENOUGH: f64 = 1.0 / 3.0;

/// Splits the graph among `vertices` along minimum cuts until the parts are highly connected.
pub(super) fn basic(ctx: &Context, graph: &Graph, vertices: Vec<u32>) -> Result<Vec<Cluster>> {
    let mut clusters = Vec::new();
    let mut pending = vec![vertices];
    let mut places = vec![NONE; graph.len()];
    while let Some(mut vertices) = pending.pop() {
        if vertices.len() < 3 {
            continue;
        }
        ctx.poll(0.0)?;
        vertices.sort_unstable();
        let original = |local: &[u32]| -> Vec<u32> {
            local.iter().map(|&vertex| vertices[vertex as usize]).collect()
        };
        let part = graph.induced(ctx, &vertices, &mut places)?;
        let components = part.components();
        if components.len() > 1 {
            pending.extend(components.iter().map(|members| original(members)));
            continue;
        }
        let (order, degrees) = part.peel();
        // The minimum cut exceeds half the vertices exactly when the least degree does.
        let end = (0..order.len()).position(|step| 2 * degrees[step] as usize > order.len() - step);
        let peeled = part.induced(ctx, &order, &mut places)?;
        match first_smaller_cut(ctx, &peeled, &degrees[..end.map_or(order.len(), |end| end + 1)])? {
            Some((step, sides)) => {
                let side = |wanted| {
                    order[step..]
                        .iter()
                        .zip(&sides)
                        .filter(|&(_, &side)| side == wanted)
                        .map(|(&v, _)| v)
                        .collect::<Vec<_>>()
                };
                pending.extend([original(&side(true)), original(&side(false))]);
            }
            None => clusters.extend(end.map(|step| original(&order[step..]))),
        }
    }
    Ok(clusters)
}

/// Runs on the unassigned vertices until no new cluster appears, first without those of low degree,
/// for a halving sequence of degrees.
pub(super) fn iterated(ctx: &Context, graph: &Graph) -> Result<Vec<Cluster>> {
    let mut clusters = Vec::new();
    let mut places = vec![NONE; graph.len()];
    let (mut left, mut is_assigned): (Vec<u32>, _) =
        ((0..graph.len() as u32).collect(), vec![false; graph.len()]);
    let mut floor = u32::MAX;
    while floor >= 2 {
        ctx.poll(1.0 - left.len() as f64 / graph.len().max(1) as f64)?;
        let (order, degrees) = graph.induced(ctx, &left, &mut places)?.peel();
        floor = floor.min(degrees.iter().max().map_or(0, |most| (most / 2).max(2)));
        let core = order
            .iter()
            .zip(&degrees)
            .skip_while(|&(_, &degree)| degree < floor)
            .map(|(&vertex, _)| left[vertex as usize]);
        let found = basic(ctx, graph, core.collect())?;
        if found.is_empty() {
            floor = if floor > 2 { (floor / 2).max(2) } else { 0 };
        }
        found.iter().flatten().for_each(|&vertex| is_assigned[vertex as usize] = true);
        left.retain(|&vertex| !is_assigned[vertex as usize]);
        clusters.extend(found);
    }
    Ok(clusters)
}

/// Lets each cluster, and then each unassigned vertex, join the earlier cluster to which it has the
/// largest share of the possible edges, if that is enough and they are at least two.
pub(super) fn merge_and_adopt(graph: &Graph, found: Vec<Cluster>) -> Vec<Cluster> {
    let (mut clusters, mut cluster_of): (Vec<Cluster>, _) = (Vec::new(), vec![NONE; graph.len()]);
    let closest = |members: &[u32], clusters: &[Cluster], cluster_of: &[u32]| {
        let mut links: Vec<u32> = members
            .iter()
            .flat_map(|&vertex| graph.of(vertex as usize))
            .map(|&other| cluster_of[other as usize])
            .collect();
        links.sort_unstable();
        let linked = links.chunk_by(|a, b| a == b).filter(|run| run[0] != NONE && run.len() >= 2);
        let shares = linked.map(|run| {
            (
                run.len() as f64 / (members.len() * clusters[run[0] as usize].len()) as f64,
                run[0] as usize,
            )
        });
        shares.fold((0.0, 0), |best, other| if other.0 > best.0 { other } else { best })
    };
    for members in found {
        let (share, mut target) = closest(&members, &clusters, &cluster_of);
        if share <= ENOUGH {
            target = clusters.len();
            clusters.push(Vec::new());
        }
        members.iter().for_each(|&vertex| cluster_of[vertex as usize] = target as u32);
        clusters[target].extend(members);
    }
    let unassigned = (0..graph.len() as u32).filter(|&vertex| cluster_of[vertex as usize] == NONE);
    let offers: Vec<_> =
        unassigned.map(|vertex| (vertex, closest(&[vertex], &clusters, &cluster_of))).collect();
    offers
        .into_iter()
        .filter(|(_, (share, _))| *share > ENOUGH)
        .for_each(|(vertex, (_, target))| clusters[target].push(vertex));
    clusters
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::base::resample::random::{Purpose, stream};

    /// One cut at a time. `None` if a step had several minimum cuts that remove more than a vertex.
    fn naive(
        edges: &[(usize, usize)],
        vertices: Vec<usize>,
        clusters: &mut Vec<Cluster>,
    ) -> Option<()> {
        let count = vertices.len();
        let place = |vertex: usize| vertices.iter().position(|&other| other == vertex);
        let own: Vec<_> = edges.iter().filter_map(|&(a, b)| place(a).zip(place(b))).collect();
        let size =
            |sides: usize| own.iter().filter(|&&(a, b)| (sides >> a ^ sides >> b) & 1 == 1).count();
        let Some(least) = (1..1 << count.saturating_sub(1)).map(size).min() else {
            return Some(());
        };
        if 2 * least > count {
            clusters.push(vertices.iter().map(|&vertex| vertex as u32).collect());
            return Some(());
        }
        let cuts: Vec<usize> =
            (1..1 << (count - 1)).filter(|&sides| size(sides) == least).collect();
        let single = (0..count).map(|vertex| 1 << vertex).find(|&sides| size(sides) == least);
        let sides = single.or((cuts.len() == 1 || least == 0).then(|| cuts[0]))?;
        [0, 1].into_iter().try_for_each(|side| {
            naive(
                edges,
                (0..count).filter(|at| sides >> at & 1 == side).map(|at| vertices[at]).collect(),
                clusters,
            )
        })
    }

    #[test]
    fn proving_runs_of_removals_gives_the_clusters_of_one_cut_at_a_time() {
        let ctx = Context::new();
        let mut several = 0;
        for case in 0..1500 {
            let mut random = stream(case, Purpose::Relabelling, 1);
            let count = random.random_range(3..14);
            let parts = random.random_range(1..4);
            let across = random.random_range(0.0..0.25);
            let pairs = (0..count).flat_map(|a| (0..a).map(move |b| (a, b)));
            let edges: Vec<_> = pairs
                .filter(|(a, b)| {
                    random.random_bool(if a % parts == b % parts { 0.85 } else { across })
                })
                .collect();
            let mut expected = Vec::new();
            if naive(&edges, (0..count).collect(), &mut expected).is_some() {
                let graph = Graph::new(&ctx, count, || edges.iter().copied()).unwrap();
                let mut found = basic(&ctx, &graph, (0..count as u32).collect()).unwrap();
                found.iter_mut().for_each(|cluster| cluster.sort_unstable());
                found.sort();
                expected.sort();
                assert_eq!(found, expected, "case {case}");
                several += usize::from(found.len() > 1);
            }
        }
        assert!(several > 30, "{several}");
    }
}
