//! The elastic net against its optimality conditions, and stability selection.

use markerstat::rank::{Design, Numbers, PathOptions, Ranker, penalized_path, predict_path};
use markerstat::rank::{Outcome, RankOptions};
use markerstat::study::{StableOptions, stable_genes};
use markerstat::survival::Survival;
use markerstat::{Labels, Matrix};
use ndarray::{Array1, Array2, ArrayView1, s};
use proptest::prelude::*;
use rand::{RngExt, SeedableRng};

use crate::properties::{check, seeds};
use crate::support::*;

/// Minus the gradient of Efron's log partial likelihood, from the definition.
fn cox_residuals(y: &Survival, scores: ArrayView1<f64>) -> Array1<f64> {
    let n = scores.len();
    let mut residuals: Array1<f64> = y.event.iter().map(|&event| f64::from(event)).collect();
    for event in (0..n).filter(|&at| y.event[at] == 1) {
        let time = y.time[event];
        let is_alike = |at: usize| y.strata.get(at) == y.strata.get(event);
        let is_tied = |&at: &usize| is_alike(at) && y.event[at] == 1 && y.time[at] == time;
        let gone =
            (0..event).filter(is_tied).count() as f64 / (0..n).filter(is_tied).count() as f64;
        let risks = Array1::from_shape_fn(n, |at| {
            let is_in = y.time[at] >= time && y.entry.get(at).is_none_or(|&entry| entry < time);
            f64::from(is_alike(at) && is_in)
                * scores[at].exp()
                * (1.0 - gone * f64::from(is_tied(&at)))
        });
        residuals -= &(&risks / risks.sum());
    }
    residuals
}

#[test]
fn every_family_meets_the_optimality_conditions() {
    let alphas = prop::sample::select(vec![0.0, 0.1, 0.5, 1.0]);
    let shapes = (1..120_usize, 24..50_usize, 0..3_usize, 1..30_usize);
    check(200, (seeds(), 0..4, alphas, shapes, any::<[bool; 2]>()), |case| {
        let (seed, family, alpha, (genes, n, terms, penalties), [has_strata, has_entries]) = case;
        let random = &mut Random::seed_from_u64(seed);
        let mut x = normals(random, genes + 2, n) + normals(random, 1, n) * 1.5 + 5.0;
        x.row_mut(genes).fill(2.0);
        let twin = x.row(0).to_owned();
        x.row_mut(genes + 1).assign(&twin);
        let covariates = normals(random, terms, n);
        let codes: Vec<i32> =
            (0..n as i32).map(|at| at % if family == 0 { 2 } else { 3 }).collect();
        let trend = (&x.row(0) * 3.0 + normals(random, 1, n).row(0)).to_vec();
        let time: Vec<f64> = (0..n).map(|_| f64::from(random.random_range(3..12))).collect();
        let entry: Vec<f64> = time.iter().map(|time| (time - 9.0_f64).max(0.0) * 2.0).collect();
        let event: Vec<i32> = (0..n).map(|at| i32::from(at % 4 > 0)).collect();
        let strata: Vec<i32> = (0..n).map(|at| i32::from(at < n / 2)).collect();
        let survival = Survival {
            entry: if has_entries { &entry } else { &[] },
            strata: if has_strata { &strata } else { &[] },
            ..Survival::new(&time, &event)
        };
        let mut design = Design::default();
        match family {
            0 | 1 => design.classes = Labels::new(&codes),
            2 => design.trend = Numbers { values: &trend, ..Default::default() },
            _ => design.survival = survival,
        }
        if terms > 0 {
            design.covariates = covariates.view().into();
        }
        let options = PathOptions {
            alpha,
            penalties,
            min_ratio: 0.03,
            tolerance: 1e-16,
            ..Default::default()
        };
        let path = penalized_path(&ctx(), x.view().into(), design.into(), &options).unwrap();
        assert!(path.unconverged.is_empty());

        let (model, rules) = (&path.model, if family == 1 { 3 } else { 1 });
        let spread = |values: &[f64]| ArrayView1::from(values).std(0.0);
        let unit = if family == 2 { spread(&trend) } else { 1.0 };
        for (step, lambda) in model.lambda.iter().enumerate() {
            let fit =
                predict_path(&ctx(), model, step, x.view().into(), design.covariates).unwrap();
            for rule in 0..rules {
                let class = rule + usize::from(family == 0);
                let chance = |at: usize| fit.probability[at * model.classes.len() + class];
                let residuals = match family {
                    0 | 1 => Array1::from_shape_fn(n, |at| {
                        f64::from(codes[at] == class as i32) - chance(at)
                    }),
                    2 => Array1::from_shape_fn(n, |at| trend[at] - fit.score[at]),
                    _ => cox_residuals(&survival, ArrayView1::from(&fit.score)),
                } / n as f64;
                assert_absolutely_close(residuals.sum(), 0.0, 1e-6);
                covariates
                    .dot(&residuals)
                    .for_each(|&slope| assert_absolutely_close(slope, 0.0, 1e-6));
                let own = &model.coefficients[(rule * penalties + step) * model.genes.len()..];
                assert!(!model.genes.contains(&genes));
                for gene in (0..genes + 2).filter(|&gene| gene != genes) {
                    let (row, at) = (x.row(gene), model.genes.binary_search(&gene));
                    let weight = at.map_or(0.0, |at| own[at]) * row.std(0.0);
                    let slope = (&row - row.mean().unwrap()).dot(&residuals) / row.std(0.0);
                    let rest = slope - lambda * (1.0 - alpha) * weight / unit;
                    match weight == 0.0 {
                        true => assert!(rest.abs() <= lambda * alpha + 1e-6),
                        false => {
                            assert_absolutely_close(rest, (lambda * alpha).copysign(weight), 1e-6)
                        }
                    }
                }
            }
        }
    });
}

#[test]
fn strata_are_indicators_without_a_penalty_and_threads_do_not_matter() {
    let x = normals(&mut Random::seed_from_u64(1), 3000, 60);
    let codes: Vec<i32> = (0..60).map(|at| i32::from(x[(0, at)] > 0.0)).collect();
    let strata: Vec<i32> = (0..60).map(|at| at % 2).collect();
    let indicator = Array2::from_shape_fn((1, 60), |(_, at)| f64::from(strata[at]));
    let plain = Design { classes: Labels::new(&codes), ..Default::default() };
    let options = PathOptions { penalties: 20, folds: 4, tolerance: 1e-16, ..Default::default() };
    let within: Outcome = Design { strata: Labels::new(&strata), ..plain }.into();
    let adjusted = Design { covariates: indicator.view().into(), ..plain }.into();
    let [a, b] =
        [within, adjusted].map(|y| penalized_path(&ctx(), x.view().into(), y, &options).unwrap());
    assert_all_close(&a.deviance, &b.deviance, 1e-5);
    assert_all_close(&a.cv_deviance, &b.cv_deviance, 1e-5);
    assert_thread_free(|ctx| penalized_path(ctx, x.view().into(), within, &options));
}

#[test]
fn separable_classes_and_a_single_event_give_finite_models() {
    let x = normals(&mut Random::seed_from_u64(2), 50, 12);
    let codes: Vec<i32> = (0..12).map(|at| at % 2).collect();
    let time: Vec<f64> = (1..=12).map(f64::from).collect();
    let event: Vec<i32> = (0..12).map(|at| i32::from(at == 3)).collect();
    for y in [Outcome::from(Labels::new(&codes)), Survival::new(&time, &event).into()] {
        for alpha in [0.0, 1.0] {
            let options = PathOptions { alpha, lambda: vec![1e-9, 0.0], ..Default::default() };
            let path = penalized_path(&ctx(), x.view().into(), y, &options).unwrap();
            assert!(path.model.coefficients.iter().all(|weight| weight.is_finite()));
            assert!(path.deviance[1] < 1e-3);
            assert_refused(
                predict_path(&ctx(), &path.model, 2, x.view().into(), Matrix::default()),
                "step",
            );
        }
    }
}

#[test]
fn stable_genes_are_the_planted_ones() {
    let mut x = normals(&mut Random::seed_from_u64(3), 500, 60);
    x.slice_mut(s![..3, ..30]).mapv_inplace(|value| value + 2.5);
    let codes: Vec<i32> = (0..60).map(|at| at / 30).collect();
    for method in [Ranker::Auto, Ranker::Wilcoxon, Ranker::ElasticNet] {
        let ranking = RankOptions { method, ..Default::default() };
        let options = StableOptions { ranking, pairs: 10, ..Default::default() };
        let run = |ctx: &markerstat::Context| {
            stable_genes(ctx, x.view().into(), Labels::new(&codes).into(), &options)
        };
        let stable = run(&ctx()).unwrap();
        assert_eq!((stable.top, &stable.genes[..3]), (10, &[0, 1, 2][..]));
        assert!(stable.genes.len() <= 4 && stable.false_genes <= 1.0);
        assert_thread_free(run);
    }
}
