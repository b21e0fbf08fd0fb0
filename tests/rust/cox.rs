use markerstat::ndarray::{Array2, Axis, array};
use markerstat::survival::*;
use rand::RngExt;
use rand::seq::SliceRandom;
use strum::VariantArray;

use crate::support::*;
use crate::survival::Data;

pub fn fit(data: &Data, covariates: &Array2<f64>, ties: Ties) -> CoxFit {
    cox_fit(
        &ctx(),
        data.view(),
        covariates.view().into(),
        &CoxOptions { ties, ..Default::default() },
    )
    .unwrap()
}

fn naive_loglik(data: &Data, x: &Array2<f64>, beta: &[f64], ties: Ties) -> f64 {
    let predictor =
        |row: usize| x.column(row).iter().zip(beta).map(|(x, beta)| x * beta).sum::<f64>();
    let mut loglik = 0.0;
    for (stratum, time) in
        [0, 1].into_iter().flat_map(|s| data.distinct_times().into_iter().map(move |t| (s, t)))
    {
        let at_risk = data.at_risk(time, stratum);
        let events: Vec<usize> =
            at_risk.clone().filter(|&row| data.time[row] == time && data.event[row] == 1).collect();
        let all: f64 = at_risk.map(|row| predictor(row).exp()).sum();
        let tied: f64 = events.iter().map(|&row| predictor(row).exp()).sum();
        for (k, &row) in events.iter().enumerate() {
            let share = if ties == Ties::Efron { k as f64 / events.len() as f64 } else { 0.0 };
            loglik += predictor(row) - (all - share * tied).ln();
        }
    }
    loglik
}

#[test]
fn the_fit_is_the_top_of_the_partial_likelihood() {
    for_cases(80, |random| {
        let (terms, ties) = (random.random_range(1..4), Ties::VARIANTS[random.random_range(0..2)]);
        let (data, x) = (Data::random(random, 60, 2), normals(random, terms, 60) * 3.0 + 5.0);
        let model = fit(&data, &x, ties);
        let beta = &model.coefficients.estimate;
        let along = |term: usize, step: f64| {
            // Along a column of the covariance matrix, the curvature is that term's variance.
            let moved: Vec<f64> = beta
                .iter()
                .zip(&model.covariance[term * terms..])
                .map(|(b, v)| b + step * v)
                .collect();
            naive_loglik(&data, &x, &moved, ties)
        };
        assert_all_close(
            &model.loglik,
            &[naive_loglik(&data, &x, &vec![0.0; terms], ties), along(0, 0.0)],
            1e-11,
        );
        for (term, std_error) in model.coefficients.std_error.iter().enumerate() {
            let (up, down) = (along(term, 1e-3 / std_error), along(term, -1e-3 / std_error));
            assert_close(up, down, 1e-11);
            assert_close((2.0 * model.loglik[1] - up - down) * 1e6, 1.0, 1e-5);
        }
    });
}

#[test]
fn without_ties_the_score_test_is_the_log_rank_test() {
    for_cases(60, |random| {
        let mut data = Data::random(random, 50, 3);
        data.time.iter_mut().for_each(|time| *time += random.random::<f64>());
        let x = Array2::from_shape_fn((2, 50), |(group, row)| {
            f64::from(data.group[row] == group as i32)
        });
        let expected =
            data.test(&LogrankOptions { p_method: PMethod::Asymptotic, ..Default::default() });
        assert_close(fit(&data, &x, Ties::Efron).score.statistic, expected.statistic, 1e-10);
    });
}

#[test]
fn row_order_and_units_do_not_matter() {
    for_cases(30, |random| {
        let (data, x) = (Data::random(random, 60, 2), normals(random, 2, 60));
        let mut rows: Vec<usize> = (0..60).collect();
        rows.shuffle(random);
        let mut other = data.rows(&rows);
        other.time.iter_mut().chain(&mut other.entry).for_each(|time| *time *= 1e-11);
        let (a, b) = (
            fit(&data, &x, Ties::Efron),
            fit(&other, &(x.select(Axis(1), &rows) * 1e9 + 1e12), Ties::Efron),
        );
        assert_all_close(&a.coefficients.p_value, &b.coefficients.p_value, 1e-9);
        assert_all_close(&a.coefficients.ph_p_value, &b.coefficients.ph_p_value, 1e-9);
        assert_close(a.coefficients.estimate[0], b.coefficients.estimate[0] * 1e9, 1e-9);
    });
}

#[test]
fn separation_is_flagged_and_tested_by_the_likelihood_ratio() {
    let found =
        fit(&Data::deaths(6, 0), &array![[1., 1., 1., 0., 0., 0.]], Ties::Efron).coefficients;
    assert_eq!(
        (found.status[0], found.hazard_ratio[0]),
        (TermStatus::InfiniteRatio, f64::INFINITY)
    );
    assert_close(found.p_value[0], 0.01437526, 1e-5);
    for count in [5, 30, 400] {
        let in_order = Array2::from_shape_fn((1, count), |(_, row)| row as f64);
        let CoxFit { coefficients: found, proportional_hazards, .. } =
            fit(&Data::deaths(count as i32, 0), &in_order, Ties::Efron);
        assert!(proportional_hazards.p_value.is_nan());
        assert_eq!((found.status[0], found.hazard_ratio[0]), (TermStatus::InfiniteRatio, 0.0));
    }
}

#[test]
fn a_redundant_or_separating_covariate_spares_the_others() {
    use TermStatus::{Collinear, InfiniteRatio, Ok};
    for_cases(20, |random| {
        let (data, free) = (Data::random(random, 80, 2), normals(random, 2, 80));
        let x = Array2::from_shape_fn((5, 80), |(term, row)| match term {
            0 | 1 => free[(term, row)],
            2 => 0.1 * free[(0, row)] - 7.0 * free[(1, row)],
            3 => f64::from(data.stratum(row)),
            _ => f64::from(row < 30 && data.event[row] == 0),
        });
        let found = fit(&data, &x, Ties::Efron).coefficients;
        assert_eq!(found.status, [Ok, Ok, Collinear, Collinear, InfiniteRatio]);
        let others: Vec<usize> = (0..80).filter(|&row| x[(4, row)] == 0.0).collect();
        let expected =
            fit(&data.rows(&others), &free.select(Axis(1), &others), Ties::Efron).coefficients;
        assert_all_close(&found.estimate[..2], &expected.estimate, 1e-7);
        assert_all_close(&found.std_error[..2], &expected.std_error, 1e-7);
    });
}

#[test]
fn concordance_counts_every_comparable_pair() {
    for_cases(100, |random| {
        let (data, risk) =
            (Data::random(random, 40, 1), awkward(random, 1, 40).into_raw_vec_and_offset().0);
        let mut expected = [0.0; 3];
        for row in (0..40).filter(|&row| data.event[row] == 1) {
            let outlives =
                |&other: &usize| data.time[other] > data.time[row] || data.event[other] == 0;
            let others = data.at_risk(data.time[row], data.stratum(row)).filter(outlives);
            others
                .filter_map(|other| risk[other].partial_cmp(&risk[row]))
                .for_each(|order| expected[(order as isize + 1) as usize] += 1.0);
        }
        let found = concordance_index(&ctx(), data.view(), &risk).unwrap();
        assert_eq!([found.concordant, found.tied, found.discordant], expected);
    });
}

#[test]
fn bad_input_is_named() {
    let run = |data: Data, x: Array2<f64>| {
        cox_fit(&ctx(), data.view(), x.view().into(), &Default::default())
    };
    assert_refused(
        run(Data::of(&["1 2"]), array![[1.], [2.]]),
        "values for 1 subjects, but there are 2",
    );
    assert_refused(
        run(Data::of(&["1 2"]), array![[1., f64::INFINITY]]),
        "covariate 1 is infinite for subject 2",
    );
    assert_refused(run(Data::of(&["1+ 2+"]), array![[1., 2.]]), "nothing to fit");
}

#[test]
fn an_extreme_value_is_no_separation() {
    for_cases(20, |random| {
        let mut x = normals(random, 2, 120);
        let time: Vec<f64> =
            x.row(0).iter().map(|x| -random.random::<f64>().ln() / (2.0 * x).exp()).collect();
        let mut data = Data { time, event: vec![1; 120], ..Data::default() };
        let expected = fit(
            &data.rows(&(1..120).collect::<Vec<_>>()),
            &x.slice_axis(Axis(1), (1..).into()).to_owned(),
            Ties::Efron,
        );
        // The outlier fails first, or enters late and fails at once: either way it tells nothing.
        x[(0, 0)] = [60.0, 9999.0][random.random_range(0..2)];
        let times = data.distinct_times();
        data.time[0] =
            if random.random() { times[0] / 2.0 } else { times[100].midpoint(times[101]) };
        data.entry = vec![0.0; 120];
        data.entry[0] = if data.time[0] > times[0] { times[100] } else { 0.0 };
        let found = fit(&data, &x, Ties::Efron).coefficients;
        assert_eq!(found.status, [TermStatus::Ok; 2]);
        assert_all_close(&found.estimate, &expected.coefficients.estimate, 1e-6);
    });
}

#[test]
fn a_covariate_that_orders_the_events_is_always_flagged() {
    for_cases(60, |random| {
        let subjects = [10, 20, 100, 500][random.random_range(0..4)];
        let time: Vec<f64> = (0..subjects).map(|_| -random.random::<f64>().ln()).collect();
        let x = Array2::from_shape_fn((1, subjects), |(_, row)| -time[row]);
        let data = Data {
            time,
            event: (0..subjects).map(|row| i32::from(row % 5 > 0)).collect(),
            ..Data::default()
        };
        let model = fit(&data, &x, Ties::Efron);
        assert_eq!(
            (model.coefficients.status[0], model.coefficients.estimate[0]),
            (TermStatus::InfiniteRatio, f64::INFINITY)
        );
        // The supremum is 0; rounding stops the search when two times nearly tie.
        assert_absolutely_close(model.loglik[1] / model.loglik[0], 0.0, 1e-4);
    });
}

#[test]
fn a_reference_level_without_events_does_not_shrink_the_other_errors() {
    for_cases(5, |random| {
        let (noise, data) = (normals(random, 1, 90), Data::random(random, 90, 1));
        let data = Data { event: (0..90).map(|row| i32::from(row % 3 > 0)).collect(), ..data };
        let coded = |levels: [usize; 2]| {
            let value = |(term, row): (usize, usize)| match levels.get(term) {
                Some(&level) => f64::from(row % 3 == level),
                None => noise[(0, row)] + 3.0 * f64::from(row % 3 == 2),
            };
            fit(&data, &Array2::from_shape_fn((3, 90), value), Ties::Efron).coefficients.std_error
                [2]
        };
        assert_close(coded([1, 2]), coded([0, 2]), 1e-6);
    });
}
