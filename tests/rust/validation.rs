use markerstat::cluster::*;
use markerstat::ndarray::array;
use markerstat::simulate::{TruthOptions, simulate_truth};
use markerstat::{Labels, MISSING};
use rand::RngExt;
use strum::VariantArray;

use crate::simulate::draw;
use crate::support::*;

const SCALES: [f64; 10] = [0.5, 0.6, 0.7, 0.8, 0.9, 1.0, 1.1, 1.2, 1.3, 1.4];

#[test]
fn agreement_matches_counting_pairs() {
    for_cases(100, |random| {
        let mut labels = || {
            (0..30).map(|_| [MISSING, -4, 0, 9][random.random_range(0..4)]).collect::<Vec<i32>>()
        };
        let (truth, found, mut pairs) = (labels(), labels(), [[0.0_f64; 2]; 2]);
        for (a, b) in (0..30).flat_map(|a| (0..a).map(move |b| (a, b))) {
            let [t, f] = [&truth, &found]
                .map(|labels| usize::from(labels[a] == labels[b] && labels[a] != MISSING));
            pairs[t][f] += 1.0;
        }
        let ([[neither, only_found], [only_true, both]], index) =
            (pairs, compare_clusterings(&ctx(), &truth, &found).unwrap());
        let wrong = only_found + only_true;
        let expected =
            [(wrong / (both + only_true)).sqrt(), both / (both + wrong), (both + neither) / 435.0];
        assert_all_close(&[index.minkowski, index.jaccard, index.rand], &expected, 1e-14);
    });
}

#[test]
fn dunn_is_undefined_when_every_item_is_alone_or_none_is() {
    let x = array![[0.0, 1.0, 5.0, 7.0]];
    let options = DistanceOptions { metric: Metric::Euclidean, ..Default::default() };
    let dunn = |cluster: [i32; 4]| {
        cluster_quality(&ctx(), x.view().into(), Labels::new(&cluster), &options).unwrap().dunn
    };
    assert_all_close(
        &[[1, 1, 2, 2], [1, 1, 2, MISSING], [1, 2, 3, 4], [1; 4]].map(dunn),
        &[2.0, 4.0, f64::NAN, f64::NAN],
        0.0,
    );
}

#[test]
fn the_fit_keeps_scales_that_never_show_the_cluster() {
    let edges =
        fit_support(&ctx(), &[2, 4, 10, 0, 0, 0, 0, 0, 0, 0], &[1000; 10], &SCALES).unwrap();
    assert_close(edges.au[0], 0.0039, 0.0128);
    let once = fit_support(&ctx(), &[0, 0, 0, 0, 0, 0, 0, 0, 0, 1], &[1000; 10], &SCALES).unwrap();
    assert_eq!((once.au[0], once.status[0]), (1e-4, SupportStatus::Saturated));
    let one_scale = fit_support(&ctx(), &[640], &[1000], &[1.0]).unwrap();
    assert!(one_scale.bp[0] == 0.64 && one_scale.au[0].is_nan());
}

#[test]
fn resamples_that_make_an_item_constant_are_left_out() {
    for_cases(1, |random| {
        let mut x = normals(random, 12, 5);
        x.column_mut(2).assign(&array![1., 0., 0., 0., 0., 0., 0., 0., 0., 0., 0., 0.]);
        let options = SupportOptions { scales: vec![1.0], replicates: 4000, ..Default::default() };
        let support = cluster_support(&ctx(), x.view().into(), &options).unwrap();
        assert_close(support.valid[0] as f64 / 4000.0, 1.0 - (11.0_f64 / 12.0).powi(12), 0.03);
        assert_eq!(
            (support.edges.bp[3], support.edges.bp[0]),
            (1.0, support.counts[0] as f64 / support.valid[0] as f64)
        );
    });
}

#[test]
fn weighting_features_equals_drawing_them() {
    for_cases(16, |random| {
        let (metric, linkage) = (
            Metric::VARIANTS[random.random_range(0..5)],
            Linkage::VARIANTS[random.random_range(0..8)],
        );
        let mut x = normals(random, 60, 13) + 3.0;
        let options = SupportOptions { metric, linkage, replicates: 30, ..Default::default() };
        // One more item with a missing value, far from all others, forces the general route.
        let fast = cluster_support(&ctx(), x.view().into(), &options).unwrap();
        x.push_column((normals(random, 1, 60).row(0).mapv(|z| z - 3.0) * 1e4).view()).unwrap();
        x[(0, 13)] = f64::NAN;
        let general = cluster_support(&ctx(), x.view().into(), &options).unwrap();
        if matches!(metric, Metric::Euclidean | Metric::Manhattan | Metric::Cosine) {
            let inner: Vec<usize> =
                general.counts.chunks(13).flat_map(|counts| counts[..12].to_vec()).collect();
            assert_eq!(inner, fast.counts, "{metric} {linkage}");
        }
        assert_thread_free(|ctx| cluster_support(ctx, x.view().into(), &options));
    });
}

#[test]
fn consensus_tells_two_clean_groups_from_one_dominant_axis() {
    let mut found = [0, 0];
    for_cases(10, |random| {
        let (axis, noise, along) =
            (normals(random, 200, 1) * 2.0, normals(random, 200, 40), normals(random, 1, 40));
        for (count, positions) in found.iter_mut().zip([along.mapv(f64::signum), along]) {
            let (x, options) = (
                axis.dot(&positions) + &noise,
                ConsensusOptions { resamples: 50, ..Default::default() },
            );
            *count +=
                usize::from(consensus_clusters(&ctx(), x.view().into(), &options).unwrap().k > 1);
        }
    });
    assert!(found[0] == 10 && found[1] <= 2, "{found:?}");
}

#[test]
fn support_and_consensus_find_planted_subtypes_and_none_in_noise() {
    for subtypes in 1..=4 {
        let model = simulate_truth(
            &ctx(),
            400,
            &TruthOptions { subtypes, relevant: 50 * subtypes, ..Default::default() },
        )
        .unwrap();
        let (x, cohort) = draw(&ctx(), &model, 48, 1).unwrap();
        let options = ConsensusOptions { resamples: 60, ..Default::default() };
        assert_thread_free(|ctx| consensus_clusters(ctx, x.view().into(), &options));
        let found = consensus_clusters(&ctx(), x.view().into(), &options).unwrap();
        assert_eq!(
            (found.k, compare_clusterings(&ctx(), &cohort.subtype, &found.cluster).unwrap().rand),
            (subtypes, 1.0)
        );
        if subtypes == 2 {
            let support = cluster_support(
                &ctx(),
                x.view().into(),
                &SupportOptions { replicates: 100, ..Default::default() },
            )
            .unwrap();
            assert_eq!(
                compare_clusterings(&ctx(), &cohort.subtype, &support.cluster).unwrap().rand,
                1.0
            );
        }
    }
}

#[test]
fn resamples_whose_distances_overflow_are_left_out() {
    use markerstat::cluster::{Metric, SupportOptions, cluster_support};
    let x = markerstat::Matrix::row_major(&[0.0, 1e139, -1e139, 1.0, 2.0, 4.0], 2, 3).unwrap();
    let options = SupportOptions {
        metric: Metric::Manhattan,
        scales: vec![1.0, 100.0],
        replicates: 5,
        ..Default::default()
    };
    assert_eq!(cluster_support(&ctx(), x, &options).unwrap().valid, [5, 0]);
}

#[test]
fn a_cluster_that_is_rarely_seen_is_not_supported() {
    let mut extrapolated = 0;
    for_cases(8, |random| {
        let options = SupportOptions { replicates: 100, ..Default::default() };
        let found =
            cluster_support(&ctx(), normals(random, 100, 40).view().into(), &options).unwrap();
        let Edges { au, bp, .. } = found.edges;
        extrapolated += au.iter().zip(&bp).filter(|&(&au, &bp)| au >= 0.95 && bp < 0.05).count();
        assert!(found.supported.iter().all(|&merge| bp[merge] >= 0.05));
    });
    assert!(extrapolated > 0);
}
