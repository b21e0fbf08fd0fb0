use markerstat::cluster::*;
use markerstat::ndarray::{Array2, array};
use markerstat::{Matrix, Result, Values};
use proptest::prelude::{Just, Strategy, any, prop_oneof};
use rand::{RngExt, SeedableRng};
use strum::VariantArray;

use crate::properties::{check, layouts, matrices, seeds};
use crate::support::*;

/// Distances between the rows.
pub fn distances(x: &Array2<f64>, metric: Metric) -> Result<Vec<f64>> {
    let mut out = vec![0.0; pair_count(x.nrows())];
    distance_matrix(
        &ctx(),
        x.view().into(),
        &mut out,
        &DistanceOptions { metric, items: Items::Rows },
    )
    .map(|()| out)
}

fn link(distances: &[f64], linkage: Linkage) -> Tree {
    cluster_distances(&ctx(), distances, &TreeOptions { linkage, ..Default::default() }).unwrap()
}

fn on_a_line(points: &[f64], linkage: Linkage) -> Tree {
    let x = Array2::from_shape_vec((points.len(), 1), points.to_vec()).unwrap();
    link(&distances(&x, Metric::Euclidean).unwrap(), linkage)
}

fn pairs(items: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..items).flat_map(move |a| (a + 1..items).map(move |b| (a, b)))
}

fn naive_distance(x: &Array2<f64>, a: usize, b: usize, metric: Metric) -> f64 {
    let both = x.row(a).into_iter().zip(x.row(b)).filter(|(a, b)| !(*a + *b).is_nan());
    let (a, b): (Vec<f64>, Vec<f64>) = both.unzip();
    let sum = |term: fn(f64, f64) -> f64| a.iter().zip(&b).map(|(&a, &b)| term(a, b)).sum::<f64>();
    let scale = x.ncols() as f64 / a.len() as f64;
    match metric {
        _ if a.is_empty() => f64::NAN,
        Metric::Pearson => 1.0 - correlation(&a, &b),
        Metric::Spearman => 1.0 - correlation(&midranks(&a), &midranks(&b)),
        Metric::Cosine => 1.0 - sum(|a, b| a * b) / (sum(|a, _| a * a) * sum(|_, b| b * b)).sqrt(),
        Metric::Euclidean => (scale * sum(|a, b| (a - b).powi(2))).sqrt(),
        Metric::Manhattan => scale * sum(|a, b| (a - b).abs()),
        Metric::Jaccard => {
            sum(|a, b| f64::from((a != 0.0) != (b != 0.0)))
                / sum(|a, b| f64::from(a != 0.0 || b != 0.0)).max(1.0)
        }
    }
}

#[test]
fn distances_match_their_definitions() {
    for_cases(300, |random| {
        let metric = Metric::VARIANTS[random.random_range(0..Metric::VARIANTS.len())];
        let (most_items, most_features) =
            [(30, 8), (30, 70), (8, 600), (230, 30), (14, 2500)][random.random_range(0..5)];
        let (items, features) =
            (random.random_range(2..most_items), random.random_range(1..most_features));
        let x = awkward(random, items, features);
        let expected: Vec<f64> =
            pairs(items).map(|(a, b)| naive_distance(&x, a, b, metric)).collect();
        match distances(&x, metric) {
            Ok(found) => {
                for (&found, &expected) in found.iter().zip(&expected) {
                    // One minus a correlation is a difference of nearly equal numbers.
                    assert_absolutely_close(found, expected, 1e-11 * expected.max(1.0));
                }
                assert_eq!(found, distances(&column_major(&x), metric).unwrap());
            }
            Err(error) => assert!(expected.iter().any(|distance| distance.is_nan()), "{error}"),
        }
    });
}

#[test]
fn few_long_items_correlate_as_defined_at_any_offset_and_in_any_layout() {
    // From 512 features on, complete items are correlated in one pass, about a guess at their means.
    let shape = (prop_oneof![2..5_usize, 15..19_usize, 32..35_usize], 512..1200_usize);
    let x = shape.prop_flat_map(|(items, features)| matrices(items, features));
    let offset = prop_oneof![Just(0.0), Just(10.0), Just(1e5)];
    check(40, (x, offset, any::<bool>(), layouts()), |(mut x, offset, misleads, layout)| {
        let features = x.ncols();
        let shared = x.row(0).to_owned();
        for (item, mut row) in x.rows_mut().into_iter().enumerate() {
            row.scaled_add((item % 3) as f64, &shared);
            row += offset * (item % 4) as f64;
        }
        if misleads {
            // These are the values that the guess is made from.
            (0..16).for_each(|at| x[(1, at * features / 16)] += 1e3);
        }
        let stored = layout.store(&x);
        let samples = Matrix::from(stored.t()).with_values(Values::AsIs);
        for metric in [Metric::Pearson, Metric::Cosine] {
            let mut found = vec![0.0; pair_count(x.nrows())];
            let options = DistanceOptions { metric, items: Items::Columns };
            distance_matrix(&ctx(), samples, &mut found, &options).unwrap();
            for ((a, b), found) in pairs(x.nrows()).zip(found) {
                assert_absolutely_close(found, naive_distance(&x, a, b, metric), 1e-12);
            }
        }
    });
}

#[test]
fn equal_items_are_at_zero_and_near_ones_keep_their_digits() {
    for_cases(20, |random| {
        let mut x = awkward(random, 4, 500) + 100.0;
        let first = x.row(0).to_owned();
        x.row_mut(1).assign(&first);
        x.row_mut(2).assign(&(&first + 1e-7 * &normals(random, 1, 500).row(0)));
        x.row_mut(3).assign(&-&first);
        for metric in [Metric::Pearson, Metric::Spearman, Metric::Cosine] {
            let found = distances(&x, metric).unwrap();
            assert!(found[0] == 0.0 && found.iter().all(|distance| (0.0..=2.0).contains(distance)));
        }
        let near = distances(&x, Metric::Pearson).unwrap()[1];
        assert!((5e-16..1e-14).contains(&near), "{near}");
    });
}

#[test]
fn undefined_distances_name_their_items() {
    let nan = f64::NAN;
    assert_refused(
        distances(&array![[1., 2., 4.], [7., 7., 7.], [3., 1., 2.]], Metric::Pearson),
        "item 2 is constant",
    );
    assert_refused(distances(&array![[1., 2.], [0., 0.]], Metric::Cosine), "item 2 is all zero");
    assert_refused(
        distances(&array![[1., nan], [2., 2.], [nan, 1.]], Metric::Manhattan),
        "item 1 and item 3",
    );
    assert_refused(
        distances(&array![[1., 2.], [f64::INFINITY, 1.]], Metric::Jaccard),
        "gene 2 in sample 1",
    );
    assert_refused(distances(&array![[1e200], [-1e200]], Metric::Euclidean), "too far apart");
    assert_refused(
        cluster_distances(&ctx(), &[1.0, nan, 2.0], &TreeOptions::default()),
        "item 1 and item 3 is missing",
    );
    assert_refused(cluster_distances(&ctx(), &[1.0, 2.0], &TreeOptions::default()), "has 2 values");
}

/// Searches all pairs at every step, and breaks ties by the documented rule.
fn naive_tree(items: usize, condensed: &[f64], linkage: Linkage) -> Tree {
    let mut d = Array2::from_elem((items, items), (0.0, (0, 0)));
    for ((a, b), &distance) in pairs(items).zip(condensed) {
        (d[(a, b)], d[(b, a)]) = ((distance, (a, b)), (distance, (a, b)));
    }
    let (mut size, mut node, mut tree) =
        (vec![1.0; items], (0..items).collect::<Vec<_>>(), Tree::default());
    for step in 0..items - 1 {
        let live = pairs(items).filter(|&(a, b)| size[a] > 0.0 && size[b] > 0.0);
        let (a, b) = live.min_by(|&p, &q| d[p].partial_cmp(&d[q]).unwrap()).unwrap();
        for k in (0..items).filter(|&k| k != a && k != b) {
            let (to_a, to_b, pair) = (d[(a, k)], d[(b, k)], (a.min(k), a.max(k)));
            d[(a, k)] = match linkage {
                Linkage::Single => {
                    if to_a < to_b {
                        to_a
                    } else {
                        to_b
                    }
                }
                Linkage::Complete => (to_a.0.max(to_b.0), pair),
                Linkage::Median => ((to_a.0 + to_b.0 - d[(a, b)].0 / 2.0) / 2.0, pair),
                _ => ((size[a] * to_a.0 + size[b] * to_b.0) / (size[a] + size[b]), pair),
            };
            d[(k, a)] = d[(a, k)];
        }
        tree.left.push(node[a].min(node[b]));
        tree.right.push(node[a].max(node[b]));
        tree.height.push(d[(a, b)].0);
        (node[a], size[a], size[b]) = (items + step, size[a] + size[b], 0.0);
    }
    tree
}

#[test]
fn ties_follow_the_documented_rule() {
    for_cases(160, |random| {
        let linkage = [Linkage::Single, Linkage::Complete, Linkage::Median, Linkage::Average]
            [random.random_range(0..4)];
        // Up to 160 items are merged on a square, and more on the condensed distances.
        let most = if random.random_bool(0.3) { 240 } else { 100 };
        let (items, levels) = (random.random_range(most - 98..most), random.random_range(1..40));
        let condensed: Vec<f64> =
            pairs(items).map(|_| f64::from(random.random_range(0..levels))).collect();
        let (tree, expected) = (link(&condensed, linkage), naive_tree(items, &condensed, linkage));
        assert_eq!((&tree.left, &tree.right), (&expected.left, &expected.right));
        assert_all_close(&tree.height, &expected.height, 1e-14);
        let k = random.random_range(1..=items);
        let cluster = cut_tree(&ctx(), &tree, &CutOptions { k, ..Default::default() }).unwrap();
        assert_eq!(tree.order.chunk_by(|&a, &b| cluster[a] == cluster[b]).count(), k);
    });
}

#[test]
fn ties_follow_the_same_rule_in_large_trees() {
    for_cases(3, |random| {
        let levels = [3, 300, 3000][random.random_range(0..3)];
        let condensed: Vec<f64> =
            pairs(700).map(|_| f64::from(random.random_range(0..levels))).collect();
        let (tree, expected) =
            (link(&condensed, Linkage::Complete), naive_tree(700, &condensed, Linkage::Complete));
        assert_eq!(
            (tree.left, tree.right, tree.height),
            (expected.left, expected.right, expected.height)
        );
        let options = TreeOptions { linkage: Linkage::WardD, ..Default::default() };
        assert_thread_free(|ctx| cluster_distances(ctx, &condensed, &options));
    });
}

/// Replays a tree's merges. If heights never fall, and no cluster is ever nearer to either part of a
/// merge than they are to each other, then every merge was of a closest pair, however ties fell.
fn assert_greedy(tree: &Tree, condensed: &[f64], linkage: Linkage) {
    let items = tree.order.len();
    let power = if linkage == Linkage::WardD2 { 2 } else { 1 };
    let mut d = vec![vec![0.0; items]; items];
    for ((a, b), distance) in pairs(items).zip(condensed) {
        (d[a][b], d[b][a]) = (distance.powi(power), distance.powi(power));
    }
    let (mut size, mut slot) = (vec![1.0; items], (0..items).collect::<Vec<_>>());
    assert!(tree.height.len() == items - 1 && tree.height.is_sorted());
    for (step, height) in tree.height.iter().enumerate() {
        let (a, b) = (slot[tree.left[step]], slot[tree.right[step]]);
        let (between, n_a, n_b) = (d[a][b], size[a], size[b]);
        assert!(a != b && n_a > 0.0 && n_b > 0.0, "{linkage}: merge {step} reuses a cluster");
        assert_close(height.powi(power), between, 1e-12);
        for k in (0..items).filter(|&k| k != a && k != b && size[k] > 0.0) {
            let (to_a, to_b, n_k) = (d[a][k], d[b][k], size[k]);
            assert!(to_a.min(to_b) >= between * (1.0 - 1e-12), "{linkage}: merge {step} is early");
            let merged = match linkage {
                Linkage::Complete => to_a.max(to_b),
                Linkage::Mcquitty => (to_a + to_b) / 2.0,
                Linkage::Average => (n_a * to_a + n_b * to_b) / (n_a + n_b),
                _ => ((n_a + n_k) * to_a + (n_b + n_k) * to_b - n_k * between) / (n_a + n_b + n_k),
            };
            (d[a][k], d[k][a]) = (merged, merged);
        }
        (size[a], size[b]) = (n_a + n_b, 0.0);
        slot.push(a);
    }
}

#[test]
fn tied_rounds_of_mutual_neighbours_merge_closest_pairs() {
    use Linkage::*;
    // Rounds start at 512 items. Points of a coarse grid tie at every distance, and some coincide.
    let items = prop_oneof![512..520_usize, 700..1100_usize];
    let grid = prop_oneof![Just((1, 900)), Just((2, 30)), Just((3, 12)), Just((6, 4))];
    check(8, (items, grid, 1..4_usize, seeds()), |(items, (axes, side), threads, seed)| {
        let random = &mut Random::seed_from_u64(seed);
        let x = Array2::from_shape_simple_fn((items, axes), || {
            f64::from(random.random_range(0..side)) - 0.5
        });
        let condensed = distances(&x, Metric::Manhattan).unwrap();
        for linkage in [Complete, Average, Mcquitty, WardD, WardD2] {
            let options = TreeOptions { linkage, ..Default::default() };
            let tree = cluster_distances(&ctx().with_threads(threads), &condensed, &options);
            assert_greedy(&tree.unwrap(), &condensed, linkage);
        }
    });
}

#[test]
fn heights_match_kodama() {
    use kodama::Method;
    // kodama squares the distances for Ward's, centroid and median linkage.
    let methods = [
        (Linkage::Single, Method::Single, 1),
        (Linkage::Complete, Method::Complete, 1),
        (Linkage::Average, Method::Average, 1),
        (Linkage::Mcquitty, Method::Weighted, 1),
        (Linkage::WardD2, Method::Ward, 1),
        (Linkage::WardD, Method::Ward, 2),
        (Linkage::Centroid, Method::Centroid, 2),
        (Linkage::Median, Method::Median, 2),
    ];
    for_cases(6, |random| {
        let items = random.random_range(2..1500);
        let condensed = distances(&normals(random, items, 6), Metric::Euclidean).unwrap();
        for (linkage, method, power) in methods {
            let theirs = kodama::linkage(&mut condensed.clone(), items, method);
            let expected: Vec<f64> =
                theirs.steps().iter().map(|step| step.dissimilarity.powi(power)).collect();
            let given: Vec<f64> = condensed.iter().map(|distance| distance.powi(power)).collect();
            assert_all_close(&link(&given, linkage).height, &expected, 1e-11);
        }
    });
}

#[test]
fn a_tree_from_data_is_the_tree_from_its_distances_on_any_threads() {
    for_cases(12, |random| {
        let (x, metric) = (awkward(random, 450, 40), Metric::VARIANTS[random.random_range(0..6)]);
        for linkage in [Linkage::Single, Linkage::Average] {
            let options = TreeOptions { metric, linkage, items: Items::Rows };
            let expected = link(&distances(&x, metric).unwrap(), linkage);
            assert_eq!(
                cluster_tree(&ctx().with_threads(1), x.view().into(), &options).unwrap(),
                expected
            );
        }
    });
}

#[test]
fn the_two_ward_linkages_differ() {
    let points = [0.0, 1.0, 4.0, 8.2];
    assert_all_close(&on_a_line(&points, Linkage::WardD).height, &[1.0, 4.2, 8.6], 1e-14);
    assert_all_close(&on_a_line(&points, Linkage::WardD2).height, &[1.0, 4.041452, 8.001666], 1e-7);
}

#[test]
fn cuts_go_by_merge_order() {
    let cut = |tree: &Tree, k, height| cut_tree(&ctx(), tree, &CutOptions { k, height });
    let tree = on_a_line(&[0.0, 1.0, 2.0, 3.0], Linkage::Single);
    assert_eq!(cut(&tree, 2, f64::NAN).unwrap(), [1, 1, 1, 2]);
    assert_eq!(cut(&tree, 2, 1.0).unwrap(), [1, 1, 1, 1]);
    let inverted = link(&[1.0, 1.0, 1.0], Linkage::Centroid);
    assert_eq!(
        (cut(&inverted, 2, f64::NAN).unwrap(), inverted.height),
        (vec![1, 1, 2], vec![1.0, 0.75])
    );
    assert_refused(cut(&tree, 5, f64::NAN), "k: is 5");
    assert_refused(cut(&Tree { left: vec![0, 0, 0], ..tree }, 2, f64::NAN), "merge 2");
}
