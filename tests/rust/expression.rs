//! The Boolean model, plain and fitted, and the studies on it.

use markerstat::ndarray::{Array2, ShapeBuilder};
use markerstat::rank::{RankOptions, Ranker, rank_genes};
use markerstat::simulate::{
    DesignOptions, ExpressionModel, ExpressionOptions, ExpressionSamples, ProfileOptions, Role,
    evaluate_profiles, simulate_expression, simulate_profiles,
};
use markerstat::study::{
    FitOptions, LikeOptions, RealismOptions, RecoveryOptions, assess_fit, assess_rankers,
    assess_realism, simulate_like,
};
use markerstat::{Context, Labels, Result};
use rand::{RngExt, SeedableRng};

use crate::support::*;

fn draw(
    ctx: &Context,
    model: &ExpressionModel,
    samples: [usize; 2],
    seed: u64,
) -> Result<(Array2<f64>, ExpressionSamples)> {
    let mut x = Array2::zeros((model.genes, samples[0] + samples[1]).f());
    let options = ExpressionOptions { samples: samples.to_vec(), label_noise: 0.1, seed };
    let labels = simulate_expression(ctx, model, x.as_slice_memory_order_mut().unwrap(), &options)?;
    Ok((x, labels))
}

/// The definition, word for word.
fn holds(model: &ExpressionModel, class: usize, value: impl Fn(usize) -> f64) -> bool {
    let is_active = |signature: usize| {
        let members = (0..model.relevant.len()).filter(|&at| model.signature[at] == signature);
        let modulated = members.filter(|&at| match model.direction[at] {
            1 => value(model.relevant[at]) > model.threshold[at],
            _ => value(model.relevant[at]) < model.threshold[at],
        });
        modulated.count() >= model.least_modulated[signature]
    };
    let roles = [&model.first_profile, &model.second_profile][class].iter().enumerate();
    roles.clone().all(|(own, &role)| role != Role::Mandatory || is_active(own))
        && roles.filter(|&(own, &role)| role != Role::Absent && is_active(own)).count()
            >= model.least_active[class]
}

fn assert_profiles_hold(model: &ExpressionModel, seed: u64) {
    let (x, labels) = draw(&ctx(), model, [12, 9], seed).unwrap();
    for (sample, column) in x.columns().into_iter().enumerate() {
        let class = usize::from(sample >= 12);
        assert!(holds(model, class, |gene| column[gene]));
        assert!(!holds(model, 1 - class, |gene| column[gene]));
    }
    assert_eq!(evaluate_profiles(&ctx(), model, x.view().into()).unwrap().label, labels.true_label);
}

/// Skewed, correlated genes, of which the first fifth differ between two classes.
fn realistic(random: &mut Random, genes: usize, sizes: [usize; 2]) -> (Array2<f64>, Vec<i32>) {
    let y = [vec![3; sizes[0]], vec![7; sizes[1]]].concat();
    let mut x = normals(random, genes, 3).dot(&normals(random, 3, y.len())) * 0.4
        + normals(random, genes, y.len());
    for ((gene, sample), value) in x.indexed_iter_mut() {
        let shift = if gene < genes / 5 && y[sample] == 7 { 1.5 } else { 0.0 };
        *value = (0.4 * (*value + shift)).exp() * (1 + gene % 7) as f64;
    }
    (x, y)
}

fn fitted(x: &Array2<f64>, y: &[i32]) -> ExpressionModel {
    simulate_like(&ctx(), x.view().into(), Labels::new(y), &LikeOptions::default()).unwrap()
}

#[test]
fn each_sample_satisfies_its_own_profile_alone() {
    let mut possible = 0;
    for_cases(400, |random| {
        let mut profile = || {
            let signatures = random.random_range(1..6);
            ProfileOptions {
                signatures,
                active: random.random_range(0..=signatures),
                mandatory: random.random_range(0..=signatures),
                min_size: random.random_range(1..4),
                max_size: random.random_range(3..9),
                fraction: random.random_range(0.05..=1.0),
                min_threshold: 0.0,
                max_threshold: random.random_range(0.0..4.0),
                ..Default::default()
            }
        };
        let (first, second) = (profile(), profile());
        let shared = random.random_range(0..=first.signatures.min(second.signatures));
        let options =
            DesignOptions { first, second, shared, seed: random.random(), ..Default::default() };
        match simulate_profiles(&ctx(), 40, &options) {
            Ok(model) => {
                possible += 1;
                assert_profiles_hold(&model, random.random());
            }
            refused => assert_refused(refused, "so does the other"),
        }
    });
    assert!((200..390).contains(&possible), "{possible}");
}

#[test]
fn fitted_samples_satisfy_their_profiles_despite_ties_and_constant_genes() {
    for_cases(25, |random| {
        let (genes, sizes) =
            (random.random_range(4..150), [3, 3].map(|least| random.random_range(least..15)));
        let (mut x, y) = realistic(random, genes, sizes);
        if random.random() {
            x.mapv_inplace(|value| (value / 2.0).floor());
        }
        x.row_mut(0).fill(2.0);
        assert_profiles_hold(&fitted(&x, &y), random.random());
    });
}

#[test]
fn genes_outside_the_profiles_have_uniform_p_values() {
    let (x, y) = realistic(&mut Random::seed_from_u64(1), 120, [25, 15]);
    for model in
        [simulate_profiles(&ctx(), 120, &DesignOptions::default()).unwrap(), fitted(&x, &y)]
    {
        let null: Vec<usize> = (0..120).filter(|gene| !model.relevant.contains(gene)).collect();
        let options = RankOptions { method: Ranker::Wilcoxon, ..Default::default() };
        let runs = (0..600).map(|seed| {
            let (x, labels) = draw(&ctx(), &model, [25, 15], seed).unwrap();
            let y = Labels::new(&labels.true_label).into();
            rank_genes(&ctx(), x.view().into(), y, &options).unwrap().p_value
        });
        let runs: Vec<Vec<f64>> = runs.collect();
        for level in [0.05, 0.25, 0.5] {
            let rate =
                |&gene: &usize| runs.iter().filter(|p| p[gene] <= level).count() as f64 / 600.0;
            let rates: Vec<f64> = null.iter().map(rate).collect();
            assert_close(mean(&rates), level, 0.02 / level);
            assert!(rates.iter().all(|rate| (rate - level).abs() < 0.09));
        }
    }
}

#[test]
fn a_fit_keeps_distributions_correlations_and_effects() {
    let (x, y) = realistic(&mut Random::seed_from_u64(2), 500, [50, 40]);
    let model = fitted(&x, &y);
    assert_eq!((&model.samples, &model.classes), (&vec![50, 40], &vec![3, 7]));
    assert!(model.relevant.iter().filter(|&&gene| gene < 100).count() >= 97);
    assert!(model.relevant.len() < 220);
    let (synthetic, _) = draw(&ctx(), &model, [500, 400], 1).unwrap();
    let summarize = |x: &Array2<f64>| -> [Vec<f64>; 2] {
        let row = |gene: usize| x.row(gene).to_vec();
        let median = |gene: usize| {
            let mut values = row(gene);
            *values.select_nth_unstable_by(x.ncols() / 2, f64::total_cmp).1
        };
        [
            (0..500).map(median).collect(),
            (101..500).map(|gene| correlation(&row(gene - 1), &row(gene))).collect(),
        ]
    };
    let (real, synthetic) = (summarize(&x), summarize(&synthetic));
    assert!(correlation(&real[0], &synthetic[0]) > 0.99);
    assert!(correlation(&real[1], &synthetic[1]) > 0.85);
}

#[test]
fn the_test_of_fit_holds_its_level_and_rejects_another_model() {
    let (x, y) = realistic(&mut Random::seed_from_u64(3), 60, [15, 15]);
    let (model, plain) =
        (fitted(&x, &y), simulate_profiles(&ctx(), 60, &Default::default()).unwrap());
    let p_values = |model: &ExpressionModel, x: &Array2<f64>, seed: u64| {
        let options = FitOptions { seed, ..Default::default() };
        assess_fit(&ctx(), model, x.view().into(), Labels::new(&y), &options).unwrap().p_value
    };
    assert_eq!(p_values(&plain, &x, 1)[..2], [0.05; 2]);
    let own = (0..30)
        .flat_map(|seed| p_values(&model, &draw(&ctx(), &model, [15, 15], seed).unwrap().0, seed));
    assert_close(mean(&own.collect::<Vec<f64>>()), 0.525, 0.19);
}

#[test]
fn a_seed_fixes_the_data_and_the_studies_for_any_threads() {
    let (x, y) = realistic(&mut Random::seed_from_u64(4), 600, [20, 14]);
    let (model, view, y) = (fitted(&x, &y), x.view(), Labels::new(&y));
    assert_thread_free(|ctx| {
        draw(ctx, &model, [90, 70], 5).map(|(x, labels)| (x.into_raw_vec_and_offset(), labels))
    });
    assert_thread_free(|ctx| simulate_like(ctx, view.into(), y, &LikeOptions::default()));
    assert_thread_free(|ctx| assess_fit(ctx, &model, view.into(), y, &FitOptions::default()));
    assert_thread_free(|ctx| assess_realism(ctx, view.into(), y, &RealismOptions::default()));
    assert_thread_free(|ctx| {
        assess_rankers(ctx, &model, &RecoveryOptions { repeats: 4, ..Default::default() })
    });
    let by_column = column_major(&x);
    assert_identical(&fitted(&by_column, y.codes), &model);
}

#[test]
fn label_noise_flips_its_share_of_the_labels() {
    let model = simulate_profiles(&ctx(), 40, &DesignOptions::default()).unwrap();
    let (_, drawn) = draw(&ctx(), &model, [2000, 2000], 1).unwrap();
    let flipped = drawn.label.iter().zip(&drawn.true_label).filter(|(label, truth)| label != truth);
    assert_close(flipped.count() as f64 / 4000.0, 0.1, 0.15);
}

#[test]
fn pure_signatures_point_one_way_and_mixed_ones_both() {
    let first = ProfileOptions { over: 1, under: 2, min_size: 10, ..Default::default() };
    let model =
        simulate_profiles(&ctx(), 200, &DesignOptions { first, ..Default::default() }).unwrap();
    let net = |own: usize| {
        let members = model.signature.iter().zip(&model.direction).filter(|&(&of, _)| of == own);
        members.map(|(_, direction)| direction).sum::<i32>()
    };
    assert_eq!([0, 1, 2].map(net), [10, -10, -10]);
    assert!(net(3).abs() < 10);
    assert_eq!(model.least_modulated[..4], [7; 4]);
}

#[test]
fn recovery_rises_with_the_samples_and_wins_add_up() {
    let model = simulate_profiles(&ctx(), 400, &DesignOptions::default()).unwrap();
    let study = |size: usize| {
        let (methods, samples) = (vec![Ranker::Welch, Ranker::Mrmr], vec![size; 2]);
        let options = RecoveryOptions { methods, samples, repeats: 12, ..Default::default() };
        assess_rankers(&ctx(), &model, &options).unwrap()
    };
    let (small, large) = (study(5), study(150));
    assert!(small.mean[0] < 0.7 && large.mean[0] > 0.98);
    let ahead = |a: usize, b: usize| {
        (0..12).filter(|set| small.recovery[a + set] > small.recovery[b + set]).count()
    };
    assert_eq!(small.wins, [0, ahead(0, 12), ahead(12, 0), 0]);
}

#[test]
fn impossible_requests_name_their_cause() {
    let design = |genes: usize, first: ProfileOptions, shared: usize| {
        simulate_profiles(&ctx(), genes, &DesignOptions { first, shared, ..Default::default() })
    };
    let usual = ProfileOptions::default;
    assert_refused(design(39, usual(), 0), "need at least 40");
    assert_refused(design(99, usual(), 4), "so does the other");
    assert_refused(design(99, ProfileOptions { active: 5, ..usual() }, 0), "active: is 5");
    assert_refused(design(99, ProfileOptions { over: 3, under: 2, ..usual() }, 0), "add up to 5");
    assert_refused(design(99, ProfileOptions { fraction: f64::NAN, ..usual() }, 0), "fraction");
    assert_refused(
        design(99, ProfileOptions { signatures: usize::MAX, ..usual() }, 0),
        "need at least",
    );
    let mut model = design(99, usual(), 0).unwrap();
    model.noise[3] = f64::NAN;
    assert_refused(draw(&ctx(), &model, [2, 2], 1), "must be finite");
    let (mut x, y) = realistic(&mut Random::seed_from_u64(5), 30, [4, 4]);
    let fit = |x: &Array2<f64>, y: &[i32]| {
        simulate_like(&ctx(), x.view().into(), Labels::new(y), &Default::default())
    };
    assert_refused(fit(&x, &[1, 1, 1, 1, 1, 1, 2, 2]), "class 2 has 2 samples");
    x[(4, 2)] = f64::NAN;
    assert_refused(fit(&x, &y), "gene 5 in sample 3 is missing");
}
