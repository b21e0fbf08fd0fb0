//! k-means, subtypes without survival, their assignment, and the flaws of simulated cohorts.

use markerstat::cluster::{KmeansOptions, Metric, cluster_kmeans, compare_clusterings};
use markerstat::ndarray::{Array1, Array2, Axis};
use markerstat::simulate::{CohortOptions, TruthOptions, simulate_cohort, simulate_truth};
use markerstat::study::{SubtypeOptions, find_subtypes, predict_signature};
use markerstat::survival::Survival;
use markerstat::{Genes, Matrix, Names};
use rand::RngExt;

use crate::simulate::draw;
use crate::support::*;

fn adjusted_rand(a: &[i32], b: &[i32]) -> f64 {
    compare_clusterings(&ctx(), a, b).unwrap().adjusted_rand
}

/// Each cluster's sum of squares; the points are columns.
fn within(points: &Array2<f64>, cluster: &[i32], k: usize) -> Vec<f64> {
    let of_cluster = |own: i32| {
        let members: Vec<usize> = (0..cluster.len()).filter(|&at| cluster[at] == own).collect();
        points.select(Axis(1), &members).rows().into_iter().map(|row| squares(&row.to_vec())).sum()
    };
    (1..=k as i32).map(of_cluster).collect()
}

#[test]
fn no_single_move_improves_on_kmeans() {
    for_cases(40, |random| {
        let (genes, samples) = (random.random_range(3..40), random.random_range(6..30));
        let (x, k) = (normals(random, genes, samples), random.random_range(1..6));
        let metric = if random.random() { Metric::Pearson } else { Metric::Euclidean };
        let mut points = x.clone();
        if metric == Metric::Pearson {
            points -= &x.mean_axis(Axis(1)).unwrap().insert_axis(Axis(1));
            for mut sample in points.columns_mut() {
                let values = sample.to_vec();
                sample.assign(
                    &((Array1::from(values.clone()) - mean(&values)) / squares(&values).sqrt()),
                );
            }
        }
        let options = KmeansOptions { k, metric, starts: 2, ..Default::default() };
        assert_thread_free(|ctx| cluster_kmeans(ctx, x.view().into(), &options));
        let found = cluster_kmeans(&ctx(), column_major(&x).view().into(), &options).unwrap();
        let sums = within(&points, &found.cluster, k);
        sums.iter()
            .zip(&found.within)
            .for_each(|(&own, &sum)| assert_absolutely_close(sum, own, 1e-9));
        for (sample, target) in (0..samples).flat_map(|at| (1..=k as i32).map(move |to| (at, to))) {
            let mut moved = found.cluster.clone();
            moved[sample] = target;
            assert!(
                within(&points, &moved, k).iter().sum::<f64>() > 0.9999 * sums.iter().sum::<f64>()
            );
        }
    });
}

#[test]
fn subtypes_need_no_survival_and_assign_another_cohort() {
    let truth = TruthOptions { subtypes: 3, relevant: 120, ..Default::default() };
    let model = simulate_truth(&ctx(), 400, &truth).unwrap();
    let [(x, first), (new, second)] = [1, 2].map(|seed| draw(&ctx(), &model, 90, seed).unwrap());
    let options = SubtypeOptions { k: 3, ..Default::default() };
    let find = |ctx: &markerstat::Context| {
        find_subtypes(ctx, x.view().into(), Survival::default(), Genes::Rows(&[]), &options)
    };
    assert_thread_free(find);
    let found = find(&ctx()).unwrap();
    let assigned = predict_signature(
        &ctx(),
        &found.model,
        Names::default(),
        new.view().into(),
        &Default::default(),
    );
    let cluster = [found.cluster, assigned.unwrap().label].concat();
    assert!(adjusted_rand(&[first.subtype, second.subtype].concat(), &cluster) > 0.95);
}

#[test]
fn flaws_leave_the_truth_alone_and_have_the_stated_sizes() {
    let (genes, samples) = (400, 300);
    let model = simulate_truth(&ctx(), genes, &TruthOptions::default()).unwrap();
    let cohort = |options: CohortOptions| {
        let mut x = vec![0.0; genes * samples];
        (simulate_cohort(&ctx(), &model, samples, &mut x, &options).unwrap(), x)
    };
    let (clean, plain) = cohort(CohortOptions::default());
    let (flawed, x) = cohort(CohortOptions { outliers: 0.1, ..Default::default() });
    assert_eq!((&flawed.subtype, &flawed.time), (&clean.subtype, &clean.time));
    assert!((15..50).contains(&flawed.outlier.iter().sum::<i32>()));
    for ((own, plain), &outlier) in x.chunks(genes).zip(plain.chunks(genes)).zip(&flawed.outlier) {
        let added: Vec<f64> = (0..genes).map(|at| (own[at] - plain[at]) / model.sd[at]).collect();
        let spread = (squares(&added) / genes as f64).sqrt();
        assert_close(spread, 4.0 * f64::from(outlier), 0.15);
    }

    let (_, counts) = cohort(CohortOptions { reads: 1e5, uneven_depth: 0.0, ..Default::default() });
    assert!(counts.iter().all(|&count| count >= 0.0 && count.fract() == 0.0));
    assert_close(counts.iter().sum::<f64>() / samples as f64, 1e5, 0.05);
    let x = Matrix::column_major(&counts, genes, samples).unwrap();
    let found = cluster_kmeans(&ctx(), x, &KmeansOptions::default()).unwrap();
    assert!(adjusted_rand(&clean.subtype, &found.cluster) > 0.9);
}
