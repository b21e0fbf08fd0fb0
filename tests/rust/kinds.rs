//! Every analysis gives the same result for every kind of matrix that holds the same values.

use std::fmt::Debug;

use markerstat::classify::{classify, train_classifier};
use markerstat::cluster::*;
use markerstat::ndarray::{Array2, ArrayView2};
use markerstat::prepare::*;
use markerstat::rank::*;
use markerstat::simulate::evaluate_profiles;
use markerstat::stability::{aggregate_rankings, compare_rankings, ranking_stability};
use markerstat::study::*;
use markerstat::survival::{Survival, cox_fit};
use markerstat::{Context, Genes, Labels, Matrix, NameSets, Names, Result, Scheme, judge_values};
use proptest::prelude::*;
use rand::{RngExt, SeedableRng};
use strum::VariantArray;

use crate::properties::{check, seeds};
use crate::support::*;

const GENES: usize = 48;
const SAMPLES: usize = 24;

/// The values, indices and starts of the rows, with some zeros stored as well.
fn compress(x: ArrayView2<f64>) -> (Vec<f64>, Vec<usize>, Vec<usize>) {
    let (mut values, mut indices, mut starts) = (Vec::new(), Vec::new(), vec![0]);
    for row in x.rows() {
        for (index, &value) in
            row.iter().enumerate().filter(|&(at, &value)| value != 0.0 || at % 7 == 0)
        {
            values.push(value);
            indices.push(index);
        }
        starts.push(values.len());
    }
    (values, indices, starts)
}

fn for_each_kind(x: &Array2<f64>, mut visit: impl FnMut(&str, Matrix)) {
    let (rows, columns) = x.dim();
    visit("floats", column_major(x).mapv(|value| value as f32).view().into());
    let (values, indices, starts) = compress(x.t());
    let narrow: Vec<i32> = indices.iter().map(|&index| index as i32).collect();
    visit("columns", Matrix::sparse_columns(&values, &narrow, &starts, rows, columns).unwrap());
    let (values, indices, starts) = compress(x.view());
    let floats: Vec<f32> = values.iter().map(|&value| value as f32).collect();
    visit(
        "rows of floats",
        Matrix::sparse_rows(&floats, &indices, &starts, rows, columns).unwrap(),
    );
    if x.iter().all(|&value| value == f64::from(value as u16)) {
        visit("16-bit counts", x.mapv(|value| value as u16).view().into());
    }
}

fn text(result: impl Debug) -> String {
    format!("{result:?}")
}

/// What every analysis of a matrix makes of this one, errors included.
fn analyses(ctx: &Context, x: Matrix, time: &[f64]) -> Vec<(&'static str, String)> {
    let names: Vec<String> = (0..GENES).map(|gene| format!("g{gene}")).collect();
    let x = x.with_gene_names(&names).unwrap();
    let cycle = |count: i32| -> Vec<i32> { (0..count).cycle().take(SAMPLES).collect() };
    let (two, three, events) = (cycle(2), cycle(3), [1; SAMPLES]);
    let (classes, follow_up) = (Labels::new(&two), Survival::new(time, &events));
    let blocked = || Design { classes, strata: Labels::new(&three), ..Default::default() }.into();
    let sets =
        NameSets { members: Names::from(&names), sizes: &[20, 28], labels: Names::default() };
    let written = |len: usize, analysis: &dyn Fn(&mut [f64]) -> Result<String>| {
        let mut values = vec![0.0; len];
        text((analysis(&mut values), values))
    };
    let mut all = Vec::new();
    macro_rules! run {
        ($analysis:ident($($argument:expr),*)) => {{
            let result = $analysis(ctx, $($argument),*);
            all.push((stringify!($analysis), text(&result)));
            result.ok()
        }};
    }
    for &method in Ranker::VARIANTS {
        let is_survival = matches!(method, Ranker::Cox | Ranker::Logrank | Ranker::Cutpoint);
        let y = if is_survival { follow_up.into() } else { classes.into() };
        // Genes that tie in exact arithmetic may change places.
        let scores = |found: Ranking| (found.statistic, found.effect, found.p_value, found.status);
        let options = RankOptions { method, select: 5, ..Default::default() };
        all.push(("rank_genes", text(rank_genes(ctx, x, y, &options).map(scores))));
    }
    for &method in MarkerTest::VARIANTS {
        for group in [Labels::new(&three).into(), blocked()] {
            let found =
                rank_markers(ctx, x, group, &MarkerOptions { method, ..Default::default() });
            all.push((
                "rank_markers",
                text(found.map(|found| Markers { rank: Vec::new(), ..found })),
            ));
        }
    }
    for &metric in Metric::VARIANTS {
        for &items in Items::VARIANTS {
            let options = DistanceOptions { metric, items };
            let count = if items == Items::Rows { GENES } else { SAMPLES };
            let distances = |out: &mut [f64]| distance_matrix(ctx, x, out, &options).map(text);
            all.push(("distance_matrix", written(pair_count(count), &distances)));
        }
    }
    let size = GENES * SAMPLES;
    all.push(("normalize_counts", written(size, &|out| normalize_counts(ctx, x, out).map(text))));
    all.push(("standardize_genes", written(size, &|out| standardize_genes(ctx, x, out).map(text))));
    all.push((
        "by sample",
        written(size, &|out| standardize_genes_by_sample(ctx, x, out).map(text)),
    ));
    all.push((
        "smooth",
        written(size, &|out| smooth_expression(ctx, x, out, &Default::default()).map(text)),
    ));
    run!(judge_values(x));
    for reference in [vec![], vec![0, 5]] {
        run!(filter_genes(
            x,
            &FilterOptions { fold: 3.0, min_samples: 8, reference, most_variable: 20 }
        ));
    }
    run!(permute_genes(
        x,
        classes.into(),
        &PermuteOptions { permutations: 50, ..Default::default() }
    ));
    for method in [Ranker::Wilcoxon, Ranker::Welch] {
        let ranking = RankOptions { method, ..Default::default() };
        let options = SelectionOptions {
            ranking,
            scheme: Scheme::Bootstrap,
            top: 3,
            times: 3,
            ..Default::default()
        };
        run!(resample_selection(x, classes.into(), &options));
    }
    run!(cluster_tree(x, &Default::default()));
    run!(cluster_kmeans(x, &Default::default()));
    run!(cluster_graph(x, &Default::default()));
    run!(similarity_graph(x, &Default::default()));
    run!(cluster_quality(x, classes, &Default::default()));
    run!(cluster_support(x, &SupportOptions { replicates: 5, ..Default::default() }));
    run!(consensus_clusters(
        x,
        &ConsensusOptions { resamples: 5, references: 0, ..Default::default() }
    ));
    run!(find_subtypes(x, Survival::default(), Genes::Rows(&[]), &Default::default()));
    run!(discover_subtypes(
        x,
        follow_up,
        &SubtypeOptions { top: 10, permutations: 5, ..Default::default() }
    ));
    run!(subtype_model(x, classes, Genes::Rows(&[]), &Default::default()));
    run!(score_sets(x, sets, &Default::default()));
    run!(enrich_in_matrix(sets, sets, x, &Default::default()));
    run!(merge_species(
        &[x, x],
        Names::from(&["human"; 2]),
        NameSets::default(),
        &Default::default()
    ));
    run!(compare_rankings(x, &[5]));
    run!(ranking_stability(x, &[5]));
    run!(aggregate_rankings(x));
    run!(cox_fit(follow_up, x, &Default::default()));
    if let Some(model) = run!(simulate_like(x, classes, &Default::default())) {
        run!(evaluate_profiles(&model, x));
        run!(assess_fit(&model, x, classes, &FitOptions { simulations: 19, seed: 1 }));
    }
    let rankers = vec![Ranker::Golub, Ranker::Welch];
    run!(assess_realism(
        x,
        classes,
        &RealismOptions {
            methods: rankers.clone(),
            repeats: 1,
            top: vec![5],
            ..Default::default()
        }
    ));
    run!(stable_genes(x, classes.into(), &Default::default()));
    let options = PathOptions { lambda: vec![0.2], ..Default::default() };
    if let Some(path) = run!(penalized_path(x, classes.into(), &options)) {
        run!(predict_path(&path.model, 0, x, Matrix::default()));
    }
    if let Some(model) = run!(train_classifier(x, classes, &Default::default())) {
        run!(classify(&model, x));
    }
    let options = SignatureOptions { folds: 2, ..Default::default() };
    run!(compare_selectors(x, classes.into(), &SignatureOptions { rankers, ..options.clone() }));
    if let Some(signature) = run!(select_signature(x, follow_up.into(), &options)) {
        run!(predict_signature(&signature.model, Names::default(), x, &Default::default()));
        run!(assess_signature(&signature.model, x, classes.into(), &Default::default()));
    }
    all
}

/// Where two texts first differ. Numbers need only agree to rounding or, as GS2 takes it, to its square root.
fn difference(found: &str, expected: &str) -> Option<String> {
    let words = |text| str::split(text, |c: char| " ,[]()".contains(c)).collect::<Vec<_>>();
    let same = |(a, b): (&&str, &&str)| match (a.parse::<f64>(), b.parse::<f64>()) {
        (Ok(a), Ok(b)) if a.is_finite() => (a - b).abs() <= 1e-6 * b.abs() + 1e-12,
        _ => a == b,
    };
    let (found, expected) = (words(found), words(expected));
    let at = found.iter().zip(&expected).take_while(|&pair| same(pair)).count();
    let before = found[at.saturating_sub(6)..at].join(" ");
    (at < found.len().max(expected.len()))
        .then(|| format!("{before} {:?}, not {:?}", found.get(at), expected.get(at)))
}

#[test]
fn every_analysis_is_the_same_for_every_kind_of_matrix() {
    check(8, (seeds(), any::<bool>(), 0.2..0.9).no_shrink(), |(seed, is_counts, filled)| {
        let random = &mut Random::seed_from_u64(seed);
        let gaps = if seed % 3 == 0 { 0.02 } else { 0.0 };
        let x = normals(random, GENES, SAMPLES).mapv(|value| match () {
            () if random.random_bool(gaps) => f64::NAN,
            () if !random.random_bool(filled) => 0.0,
            () if is_counts => (1.5 * value + 4.0).exp().round().min(6e4),
            () => f64::from(value as f32),
        });
        let time: Vec<f64> = (0..SAMPLES).map(|_| random.random()).collect();
        let expected = analyses(&ctx(), x.view().into(), &time);
        let refused =
            expected.iter().filter(|own| own.1.trim_start_matches('(').starts_with("Err")).count();
        assert!(3 * refused < expected.len(), "{refused} analyses are refused");
        for_each_kind(&x, |kind, x| {
            for (found, (name, expected)) in analyses(&ctx(), x, &time).iter().zip(&expected) {
                assert_eq!(difference(&found.1, expected), None, "{name} on {kind}");
            }
        });
    });
}

#[test]
fn a_graph_is_the_same_for_every_kind_of_matrix() {
    let adjacency =
        Array2::from_shape_fn((12, 12), |(a, b)| f64::from(a / 6 == b / 6 || a + b == 11));
    let clusters = |x: Matrix| highly_connected(&ctx(), x, &Default::default()).unwrap().cluster;
    for_each_kind(&adjacency, |kind, x| {
        assert_eq!(clusters(x), [[1; 6], [2; 6]].concat(), "{kind}")
    });
}

#[test]
fn large_sparse_matrices_give_the_dense_markers_on_any_threads() {
    let random = &mut Random::seed_from_u64(1);
    let x = normals(random, 300, 1500).mapv(|value| (3.0 * value - 2.0).exp().round().min(6e4));
    let group: Vec<i32> = (0..1500).map(|_| random.random_range(0..4)).collect();
    for method in [MarkerTest::Wilcoxon, MarkerTest::Welch] {
        let options = MarkerOptions { method, ..Default::default() };
        let markers =
            |ctx: &Context, x: Matrix| rank_markers(ctx, x, Labels::new(&group).into(), &options);
        let expected = text(markers(&ctx(), x.view().into()));
        for_each_kind(&x, |kind, x| {
            assert_eq!(difference(&text(markers(&ctx(), x)), &expected), None, "{kind}");
            assert_thread_free(|ctx| markers(ctx, x));
        });
    }
}

#[test]
fn a_damaged_sparse_matrix_is_refused() {
    let columns = |indices: &[i32], starts: &[i64]| {
        Matrix::sparse_columns(&[1.0, 2.0, 3.0], indices, starts, 4, 2).map(drop)
    };
    assert!(columns(&[1, 3, 0], &[0, 2, 3]).is_ok());
    for indices in [[3, 1, 0], [1, 1, 0], [1, 4, 0], [-1, 3, 0], [1, 3, -2]] {
        assert_refused(columns(&indices, &[0, 2, 3]), "indices within each column must rise");
    }
    for starts in [[1, 2, 3], [0, 4, 3], [0, -1, 3], [0, 1, 2]] {
        assert_refused(columns(&[1, 3, 0], &starts), "must rise from 0 to its 3 values");
    }
    assert_refused(columns(&[1, 3], &[0, 2, 3]), "3 values but 2 indices");
    assert_refused(columns(&[1, 3, 0], &[0, 3]), "one more start");
}
