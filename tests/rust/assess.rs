//! Assessing a signature, against sums over all pairs.

use markerstat::simulate::{simulate_cohort, simulate_truth};
use markerstat::study::{
    AssessOptions, PredictOptions, PredictionMeasure, Scale, assess_signature, predict_signature,
    select_signature,
};
use markerstat::survival::Survival;
use markerstat::{Context, Matrix, Names};
use proptest::collection::vec;

use crate::properties::check;

/// The AUC and the Brier score of subjects who count `mass` times each.
fn naive(
    time: &[f64],
    event: &[i32],
    [score, risk]: [&[f64]; 2],
    at: f64,
    mass: &[f64],
) -> [f64; 2] {
    let n = time.len();
    // Times are whole, and events precede censoring.
    let hazard = |t: f64, mass: &dyn Fn(usize) -> f64| {
        let censored: f64 = (0..n).filter(|&i| time[i] == t && event[i] == 0).map(mass).sum();
        censored / (censored + (0..n).filter(|&i| time[i] > t).map(mass).sum::<f64>())
    };
    let uncensored = |until: f64| {
        // The usual influence function moves Kaplan-Meier's curve by the change in the hazard.
        let stays = |t: f64| {
            let plain = hazard(t, &|_| 1.0);
            (1.0 - plain) * (plain - hazard(t, &|i| mass[i])).exp()
        };
        (1..=until as i32).map(|t| stays(f64::from(t))).product::<f64>()
    };
    let is_case = |i: usize| time[i] <= at;
    let weight = |i: usize| match is_case(i) {
        true => mass[i] * f64::from(event[i]) / uncensored(time[i] - 1.0),
        false => mass[i] / uncensored(at),
    };
    let weights: Vec<f64> = (0..n).map(weight).collect();
    let (mut hits, mut pairs, mut squares) = (0.0, 0.0, 0.0);
    for i in 0..n {
        squares += weights[i] * (f64::from(is_case(i)) - risk[i]).powi(2);
        for j in (0..n).filter(|&j| is_case(i) && !is_case(j)) {
            pairs += weights[i] * weights[j];
            hits += weights[i]
                * weights[j]
                * (f64::from(score[i] > score[j]) + f64::from(score[i] >= score[j]))
                / 2.0;
        }
    }
    [hits / pairs, squares / mass.iter().sum::<f64>()]
}

#[test]
fn measures_at_a_time_and_their_limits_follow_their_definitions() {
    let ctx = Context::new();
    let truth = simulate_truth(&ctx, 200, &Default::default()).unwrap();
    let mut values = vec![0.0; 200 * 80];
    let cohort = simulate_cohort(&ctx, &truth, 80, &mut values, &Default::default()).unwrap();
    let x = Matrix::column_major(&values, 200, 80).unwrap();
    let y = Survival::new(&cohort.time, &cohort.event).into();
    let model = select_signature(&ctx, x, y, &Default::default()).unwrap().model;
    let mut pool = vec![0.0; 200 * 6];
    pool.iter_mut()
        .zip(&values)
        .enumerate()
        .for_each(|(at, (new, old))| *new = old + (at as f64).sin());

    // Few profiles and few times, so that both are tied.
    check(150, (vec((0..6_usize, 1..7_i32, 0..2_i32), 2..20), 1..6_i32), |(mut subjects, at)| {
        subjects.extend([(0, 1, 1), (1, 7, 0)]);
        let (n, at) = (subjects.len(), f64::from(at));
        let values: Vec<f64> =
            subjects.iter().flat_map(|own| &pool[own.0 * 200..][..200]).copied().collect();
        let x = Matrix::column_major(&values, 200, n).unwrap();
        let (time, event): (Vec<f64>, Vec<i32>) =
            subjects.iter().map(|own| (f64::from(own.1), own.2)).unzip();
        let (scale, names) = (Scale::Training, Names::default());
        let options = AssessOptions { scale, times: vec![at], ..Default::default() };
        let found =
            assess_signature(&ctx, &model, x, Survival::new(&time, &event).into(), &options)
                .unwrap();
        let prediction =
            predict_signature(&ctx, &model, names, x, &PredictOptions { scale, times: vec![at] })
                .unwrap();
        let risk: Vec<f64> = prediction.survival.iter().map(|chance| 1.0 - chance).collect();
        let measures = |subject: usize, mass: f64| {
            let mass: Vec<f64> = (0..n).map(|i| if i == subject { mass } else { 1.0 }).collect();
            naive(&time, &event, [&prediction.score, &risk], at, &mass)
        };
        let metrics = &found.metrics;
        assert_eq!(metrics.measure[1..], [PredictionMeasure::Auc, PredictionMeasure::Brier]);
        for kind in 0..2 {
            let estimate = measures(0, 1.0)[kind];
            let slope = |i| (measures(i, 1.0001)[kind] - measures(i, 0.9999)[kind]) / 2e-4;
            let squares: f64 = (0..n).map(|i| slope(i).powi(2)).sum();
            let margin = 1.959_963_984_540_054 * (squares * n as f64 / (n - 1) as f64).sqrt();
            assert!((metrics.estimate[1 + kind] - estimate).abs() < 1e-12);
            assert!((metrics.lower[1 + kind] - (estimate - margin).max(0.0)).abs() < 1e-6);
            assert!((metrics.upper[1 + kind] - (estimate + margin).min(1.0)).abs() < 1e-6);
        }
        assert_eq!(found.calibration.n.iter().sum::<usize>(), n);
    });
}
