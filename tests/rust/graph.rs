use markerstat::cluster::*;
use markerstat::ndarray::{Array2, ShapeBuilder};
use markerstat::simulate::{FingerprintOptions, Fingerprints, simulate_fingerprints};
use markerstat::{MISSING, Matrix, Values};
use proptest::prelude::Strategy;
use rand::RngExt;
use strum::VariantArray;

use crate::properties::{check, layouts, matrices};
use crate::support::*;

fn fingerprints(
    sizes: &[usize],
    probes: usize,
    options: &FingerprintOptions,
) -> (Array2<f64>, Fingerprints) {
    let clones = sizes.iter().sum();
    let mut x = vec![0.0; probes * clones];
    let truth = simulate_fingerprints(&ctx(), sizes, probes, &mut x, options).unwrap();
    (Array2::from_shape_vec((probes, clones).f(), x).unwrap(), truth)
}

fn mean_minkowski(sizes: &[usize], probes: usize, seeds: u64) -> f64 {
    let score = |seed| {
        let (x, truth) =
            fingerprints(sizes, probes, &FingerprintOptions { seed, ..Default::default() });
        let found = cluster_graph(&ctx(), x.view().into(), &Default::default()).unwrap();
        compare_clusterings(&ctx(), &truth.gene, &found.cluster).unwrap().minkowski
    };
    mean(&(100..100 + seeds).map(score).collect::<Vec<_>>())
}

fn hcs(vertices: usize, edges: &[(usize, usize)], refine: bool) -> Vec<i32> {
    let (from, to): (Vec<usize>, Vec<usize>) = edges.iter().copied().unzip();
    highly_connected_edges(&ctx(), vertices, &from, &to, &HcsOptions { refine }).unwrap().cluster
}

#[test]
fn small_graphs_match_the_definition() {
    for refine in [false, true] {
        assert_eq!(
            hcs(6, &[(0, 1), (1, 2), (0, 2), (3, 4), (4, 5), (3, 5), (5, 3), (1, 1)], refine),
            [1, 1, 1, 2, 2, 2]
        );
        assert_eq!(hcs(2, &[(0, 1)], refine), [MISSING; 2]);
        assert_eq!(hcs(4, &[(0, 1), (1, 2), (2, 3), (3, 0)], refine), [MISSING; 4]);
    }
}

#[test]
fn unrefined_clusters_are_highly_connected_from_a_matrix_or_a_list() {
    for_cases(60, |random| {
        let (count, parts, across) = (
            random.random_range(20..160),
            random.random_range(1..7),
            random.random_range(0.0..0.03),
        );
        let pairs = (0..count).flat_map(|a| (0..a).map(move |b| (a, b)));
        let edges: Vec<_> = pairs
            .filter(|(a, b)| random.random_bool(if a % parts == b % parts { 0.8 } else { across }))
            .collect();
        let mut adjacency = Array2::<f64>::eye(count);
        edges.iter().for_each(|&(a, b)| (adjacency[(a, b)], adjacency[(b, a)]) = (1.0, 1.0));
        let cluster = hcs(count, &edges, false);
        assert!(cluster.contains(&1));
        assert_eq!(
            highly_connected(&ctx(), adjacency.view().into(), &HcsOptions { refine: false })
                .unwrap()
                .cluster,
            cluster
        );
        for vertex in (0..count).filter(|&vertex| cluster[vertex] != MISSING) {
            let others: Vec<usize> = (0..count)
                .filter(|&other| other != vertex && cluster[other] == cluster[vertex])
                .collect();
            assert!(
                2.0 * others.iter().map(|&other| adjacency[(vertex, other)]).sum::<f64>()
                    > (others.len() + 1) as f64
            );
        }
    });
}

#[test]
fn edges_are_strictly_above_the_threshold() {
    for_cases(12, |random| {
        let x = normals(random, 20, 230).mapv(|z| f64::from(z > 0.0));
        for (similarity, threshold) in
            [(Similarity::Inner, 6.0), (Similarity::Jaccard, 0.3), (Similarity::Pearson, 0.2)]
        {
            let is_edge = |&(a, b): &(usize, usize)| {
                let (a, b) = (x.column(a), x.column(b));
                match similarity {
                    Similarity::Inner => a.dot(&b) > threshold,
                    Similarity::Jaccard => a.dot(&b) / (a.sum() + b.sum() - a.dot(&b)) > threshold,
                    Similarity::Pearson => correlation(&a.to_vec(), &b.to_vec()) > threshold + 1e-9,
                }
            };
            let expected =
                (0..230).flat_map(|a| (a + 1..230).map(move |b| (a, b))).filter(is_edge).unzip();
            let graph = similarity_graph(
                &ctx(),
                x.view().into(),
                &GraphOptions { similarity, threshold, ..Default::default() },
            )
            .unwrap();
            assert_eq!((graph.from, graph.to), expected);
        }
    });
}

#[test]
fn fingerprints_have_the_stated_error_rates() {
    let share = |options| {
        fingerprints(&[5; 200], 200, &FingerprintOptions { sd_length: 0.0, ..options })
            .0
            .mean()
            .unwrap()
    };
    assert_close(share(FingerprintOptions { sites: 0.0, ..Default::default() }), 0.25, 0.02);
    assert_close(
        share(FingerprintOptions { false_positive: 0.0, ..Default::default() }),
        1.0 - (-0.3_f64).exp(),
        0.038,
    );
}

#[test]
fn default_settings_recover_the_genes() {
    let ladder: Vec<usize> = (1..=12).map(|step| 10 * step).collect();
    assert!(mean_minkowski(&ladder, 200, 20) <= 0.08);
    for (sizes, probes) in [
        (&ladder[..], 300),
        (&[12; 40], 200),
        (&[150, 150], 200),
        (&[100, 5], 200),
        (&[300, 15, 15, 15, 15, 15], 200),
    ] {
        assert!(mean_minkowski(sizes, probes, 4) <= 0.15, "{sizes:?}");
    }
}

#[test]
fn noise_stays_mostly_unassigned() {
    for_cases(4, |random| {
        let options =
            FingerprintOptions { sites: 0.0, seed: random.random(), ..Default::default() };
        for x in [normals(random, 100, 400), fingerprints(&[400], 200, &options).0] {
            let found = cluster_graph(&ctx(), x.view().into(), &Default::default()).unwrap();
            assert!(found.cluster.iter().filter(|&&cluster| cluster == MISSING).count() > 320);
        }
    });
}

#[test]
fn every_method_solves_a_clean_case_on_any_threads() {
    let options = FingerprintOptions {
        false_positive: 0.02,
        false_negative: 0.05,
        sd_length: 100.0,
        ..Default::default()
    };
    let (x, truth) = fingerprints(&[60, 90, 120, 150], 300, &options);
    for &method in GraphMethod::VARIANTS {
        let run = |ctx: &markerstat::Context| {
            cluster_graph(ctx, x.view().into(), &GraphOptions { method, ..Default::default() })
        };
        assert_thread_free(run);
        assert_eq!(
            compare_clusterings(&ctx(), &truth.gene, &run(&ctx()).unwrap().cluster)
                .unwrap()
                .minkowski,
            0.0
        );
    }
}

type Clusters = Vec<Vec<usize>>;

/// The inner products of the rows, to which missing values add nothing.
fn inner_products(x: &Array2<f64>) -> Array2<f64> {
    let filled = x.mapv(|value| if value.is_nan() { 0.0 } else { value });
    filled.dot(&filled.t())
}

/// Compares a method with its definition on whole numbers, whose products are exact and often tie
/// with each other and with the threshold.
fn check_method(method: GraphMethod, refine: bool, naive: fn(&Array2<f64>, f64) -> Clusters) {
    let x = (2..40_usize, 2..7_usize).prop_flat_map(|(items, features)| matrices(items, features));
    check(300, (x, -4..20, layouts()), |(x, halves, layout)| {
        let (mut x, threshold) = (x.mapv(f64::round), f64::from(halves) / 2.0);
        // An item without any value is refused.
        x.column_mut(0).mapv_inplace(|value| value.max(-3.0));
        let mut clusters = naive(&x, threshold);
        clusters.retain(|members| members.len() > 1);
        clusters.sort_by_key(|members| members.iter().copied().min());
        let number = |item| {
            let place = clusters.iter().position(|members| members.contains(&item));
            place.map_or(MISSING, |place| place as i32 + 1)
        };
        let (similarity, items, stored) = (Similarity::Inner, Items::Rows, layout.store(&x));
        let options = GraphOptions { method, similarity, items, refine, threshold, adapt: true };
        let given = Matrix::from(stored.view()).with_values(Values::AsIs);
        let found = cluster_graph(&ctx(), given, &options).unwrap();
        assert_eq!(found.cluster, (0..x.nrows()).map(number).collect::<Vec<_>>());
    });
}

fn naive_greedy(x: &Array2<f64>, threshold: f64) -> Clusters {
    let similarity = inner_products(x);
    let (mut left, mut clusters) = ((0..x.nrows()).collect::<Vec<_>>(), Vec::new());
    while let Some(&first) = left.first() {
        let joins = |&item: &usize| item == first || similarity[(first, item)] > threshold + 1e-9;
        let (taken, others) = left.into_iter().partition(joins);
        clusters.push(taken);
        left = others;
    }
    clusters
}

#[test]
fn greedy_takes_each_first_item_with_its_free_neighbours() {
    check_method(GraphMethod::Greedy, false, naive_greedy);
}

#[test]
fn refined_greedy_runs_again_on_the_means() {
    check_method(GraphMethod::Greedy, true, |x, threshold| {
        let parts = naive_greedy(x, threshold);
        let means = Array2::from_shape_fn((parts.len(), x.ncols()), |(part, feature)| {
            let values = parts[part].iter().map(|&item| x[(item, feature)]);
            mean(&values.filter(|value| !value.is_nan()).collect::<Vec<_>>())
        });
        let join = |own: &Vec<usize>| own.iter().flat_map(|&part| parts[part].clone()).collect();
        naive_greedy(&means, threshold).iter().map(join).collect()
    });
}

#[test]
fn cast_matches_summing_every_affinity_afresh() {
    check_method(GraphMethod::Cast, false, |x, threshold| {
        let similarity = inner_products(x);
        let mut left: Vec<usize> = (0..x.nrows()).collect();
        left.sort_by_key(|&a| {
            (0..x.nrows()).filter(|&b| b != a).map(|b| -similarity[(a, b)] as i64).min()
        });
        let mut clusters = Vec::new();
        while let Some(&first) = left.first() {
            let mut members = vec![first];
            loop {
                let excess = |a: usize| -> f64 {
                    let others = members.iter().filter(|&&b| b != a);
                    others.map(|&b| similarity[(a, b)] - threshold).sum()
                };
                let (inside, outside): (Vec<usize>, Vec<usize>) =
                    left.iter().partition(|item| members.contains(item));
                let best = outside.into_iter().min_by_key(|&item| (-2.0 * excess(item)) as i64);
                let worst = inside.into_iter().min_by_key(|&item| (2.0 * excess(item)) as i64);
                match (best, worst) {
                    (Some(best), _) if excess(best) > 0.0 => members.push(best),
                    (_, Some(worst)) if excess(worst) < 0.0 => members.retain(|&own| own != worst),
                    _ => break,
                }
            }
            left.retain(|item| !members.contains(item));
            clusters.push(members);
        }
        clusters
    });
}
