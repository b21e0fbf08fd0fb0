use markerstat::Labels;
use markerstat::classify::{ClassifierOptions, train_classifier};
use markerstat::ndarray::{Array2, Axis, array};
use markerstat::rank::*;
use markerstat::stability::ranking_stability;
use rand::RngExt;
use rand::seq::SliceRandom;
use strum::VariantArray;

use crate::rank::rank;
use crate::support::*;

fn for_classes() -> impl Iterator<Item = Ranker> {
    Ranker::VARIANTS.iter().copied().filter(|method| {
        !matches!(method, Ranker::Cox | Ranker::Logrank | Ranker::Cutpoint | Ranker::Auto)
    })
}

fn rank_with(x: &Array2<f64>, classes: &[i32], options: &RankOptions) -> Ranking {
    rank_genes(&ctx(), x.view().into(), Labels::new(classes).into(), options).unwrap()
}

#[test]
fn wilcoxon_corrects_for_ties_and_continuity() {
    let ranking = rank(
        &array![[0., 0., 0., 0., 1., 0., 0., 2., 3., 4.]],
        &[0, 0, 0, 0, 0, 1, 1, 1, 1, 1],
        Ranker::Wilcoxon,
    )
    .unwrap();
    assert_six_decimals(
        &[ranking.p_value[0], ranking.effect[0], ranking.relevance[0]],
        &[0.157939, 0.76, 6.5],
    );
}

#[test]
fn sam_scores_a_gene_that_varies_only_between_classes() {
    for_cases(1, |random| {
        let mut x = normals(random, 100, 6);
        x.row_mut(4).assign(&array![0., 0., 0., 9., 9., 9.]);
        assert_eq!(rank(&x, &[0, 0, 0, 1, 1, 1], Ranker::Sam).unwrap().rank[4], 1);
    });
}

#[test]
fn gs_matches_a_worked_case() {
    // Means 2 and 8 scatter by 3 + 3; the mean absolute deviations are 1 and 2, the mean squares 1 and 6.
    let (x, classes) = (array![[1., 3., 6., 6., 8., 12.]], [0, 0, 1, 1, 1, 1]);
    for (method, squares) in [(Ranker::Gs1, 2.5_f64), (Ranker::Gs2, 3.5)] {
        assert_close(
            rank(&x, &classes, method).unwrap().statistic[0],
            (squares.sqrt() + (squares - 2.25).sqrt()) / 6.0,
            1e-14,
        );
    }
}

#[test]
fn order_shift_scale_and_class_codes_do_not_matter() {
    for_cases(6, |random| {
        let (x, classes) = (
            normals(random, 260, 23),
            (0..23).map(|sample| i32::from(sample < 9)).collect::<Vec<_>>(),
        );
        let (mut genes, mut samples): (Vec<usize>, Vec<usize>) =
            ((0..260).collect(), (0..23).collect());
        genes.shuffle(random);
        samples.shuffle(random);
        let swapped: Vec<i32> = samples.iter().map(|&sample| 5 - classes[sample]).collect();
        // The elastic net's genes that never enter are ordered only as exactly as its fits converge.
        for method in for_classes().filter(|&method| method != Ranker::ElasticNet) {
            // SAM and moderation compare spreads between genes, so only a common scale leaves them be.
            let shared = matches!(method, Ranker::Sam | Ranker::Moderated);
            let scales = normals(random, 260, 1).mapv(|z| if shared { 7.0 } else { z.exp() });
            let other = (&x * &scales + &normals(random, 260, 1))
                .select(Axis(0), &genes)
                .select(Axis(1), &samples);
            let (a, b) =
                (rank(&x, &classes, method).unwrap(), rank(&other, &swapped, method).unwrap());
            let sign =
                if matches!(a.effect_kind, Effect::Difference | Effect::Auc) { -1.0 } else { 1.0 };
            for (place, &gene) in genes.iter().enumerate() {
                assert_close(b.relevance[place], a.relevance[gene], 1e-9);
                // The solver's error does not shrink with a weight, which can be zero.
                let margin = 1e-4 * a.statistic[gene].abs().max(1.0);
                assert_absolutely_close(sign * b.statistic[place], a.statistic[gene], margin);
            }
        }
    });
}

#[test]
fn constant_genes_come_last_and_threads_do_not_matter() {
    for_cases(1, |random| {
        let (mut x, classes) =
            (normals(random, 1500, 40), (0..40).map(|sample| sample % 2).collect::<Vec<_>>());
        x.row_mut(7).fill(0.1);
        for method in for_classes() {
            let options = RankOptions { method, step: 0.02, ..Default::default() };
            assert_thread_free(|ctx| {
                rank_genes(ctx, x.view().into(), Labels::new(&classes).into(), &options)
            });
            let ranking = rank_with(&x, &classes, &options);
            assert_eq!(
                (ranking.status[7], ranking.rank[7]),
                (GeneStatus::ZeroVariance, 1500),
                "{method}"
            );
        }
        x[(3, 4)] = f64::NAN;
        for (method, bins) in [(Ranker::Mrmr, 0), (Ranker::Mrmr, 4), (Ranker::SvmRfe, 0)] {
            let options = RankOptions { method, bins, ..Default::default() };
            assert_refused(
                rank_genes(&ctx(), x.view().into(), Labels::new(&classes).into(), &options),
                "gene 4 in sample 5 is missing",
            );
        }
    });
}

fn information(a: &[f64], b: &[f64]) -> f64 {
    let share = |test: &dyn Fn(usize) -> bool| {
        (0..a.len()).filter(|&i| test(i)).count() as f64 / a.len() as f64
    };
    let pointwise = |k: usize| {
        (share(&|i| a[i] == a[k] && b[i] == b[k])
            / share(&|i| a[i] == a[k])
            / share(&|i| b[i] == b[k]))
        .ln()
    };
    mean(&(0..a.len()).map(pointwise).collect::<Vec<_>>())
}

#[test]
fn mrmr_takes_the_best_gene_at_every_step() {
    for_cases(12, |random| {
        let (samples, bins) =
            ([30, 600][random.random_range(0..2)], [0, 3][random.random_range(0..2)]);
        let classes: Vec<i32> = (0..samples as i32).map(|sample| sample % 2).collect();
        let x = Array2::from_shape_fn((35, samples), |(_, sample)| {
            if sample < 3 { sample as f64 } else { f64::from(random.random_range(0..3)) }
        });
        let row = |gene: usize| x.row(gene).to_vec();
        let labels: Vec<f64> = classes.iter().map(|&class| f64::from(class)).collect();
        let f = rank(&x, &classes, Ranker::F).unwrap().statistic;
        let ranking = rank_with(
            &x,
            &classes,
            &RankOptions { method: Ranker::Mrmr, bins, select: 4, ..Default::default() },
        );
        for step in 1..4 {
            let criterion = |&gene: &usize| {
                let chosen = ranking.order[..step].iter();
                let redundancy = |between: fn(&[f64], &[f64]) -> f64| {
                    chosen.map(|&other| between(&row(gene), &row(other)).abs()).sum::<f64>()
                        / step as f64
                };
                if bins == 0 {
                    f[gene] / redundancy(correlation).max(1e-12)
                } else {
                    information(&row(gene), &labels) - redundancy(information)
                }
            };
            let best = ranking.order[step..].iter().map(criterion).fold(f64::MIN, f64::max);
            assert_close(ranking.statistic[ranking.order[step]], best, 1e-9);
        }
    });
}

#[test]
fn elimination_matches_refitting_from_scratch() {
    for_cases(12, |random| {
        let (groups, step) = (random.random_range(2..5), [0.0, 0.3][random.random_range(0..2)]);
        let (x, method) = (
            normals(random, 70, 24),
            [Ranker::SvmRfe, Ranker::SvmRfeMr][random.random_range(0..2)],
        );
        let classes: Vec<i32> = (0..24).map(|sample| sample % groups).collect();
        let ranking = rank_with(&x, &classes, &RankOptions { method, step, ..Default::default() });
        let (f, mut left) = (rank(&x, &classes, Ranker::F).unwrap().statistic, 70);
        while left > 1 {
            let genes = &ranking.order[..left];
            let model = train_classifier(
                &ctx(),
                x.select(Axis(0), genes).view().into(),
                Labels::new(&classes),
                &ClassifierOptions::default(),
            )
            .unwrap();
            let weight = |at: usize| {
                model.weights[at..].iter().step_by(left).map(|w| w * w).sum::<f64>().sqrt()
            };
            let quotient = |at: usize| {
                let with = |&other: &usize| {
                    correlation(&x.row(genes[at]).to_vec(), &x.row(other).to_vec()).abs()
                };
                f[genes[at]] / genes.iter().map(with).sum::<f64>()
            };
            let [weights, quotients]: [Vec<f64>; 2] =
                [(0..left).map(weight).collect(), (0..left).map(quotient).collect()];
            let share = |values: &[f64], at: usize| {
                values[at] / values.iter().copied().fold(1e-300, f64::max) / 2.0
            };
            let criterion = |at: usize| {
                if method == Ranker::SvmRfe {
                    weights[at]
                } else {
                    share(&weights, at) + share(&quotients, at)
                }
            };
            let kept = left - ((step * left as f64) as usize).max(1);
            // With few genes the weights can all be zero, and their shares mean nothing.
            if weights.iter().any(|&weight| weight > 1e-2) {
                assert_absolutely_close(ranking.statistic[genes[kept]], criterion(kept), 1e-4);
                assert!((0..kept).all(|at| criterion(at) > criterion(kept) - 1e-4));
            }
            left = kept;
        }
    });
}

#[test]
fn canberra_is_zero_for_equal_rankings_and_one_for_random_ones() {
    for_cases(1, |random| {
        let relevance = normals(random, 200, 150).mapv(f64::abs);
        let found = ranking_stability(&ctx(), relevance.view().into(), &[1, 20, 200]).unwrap();
        assert_all_close(&found.canberra, &[1.0; 3], 0.01);
        let twice = relevance.select(Axis(1), &[0, 0]);
        assert_eq!(ranking_stability(&ctx(), twice.view().into(), &[20]).unwrap().canberra, [0.0]);
    });
}

#[test]
fn an_svm_on_overlapping_classes_cannot_be_improved() {
    for_cases(6, |random| {
        let (genes, samples) = (random.random_range(2..60), 600);
        let x = normals(random, genes, samples);
        let y: Vec<i32> = (0..samples).map(|_| i32::from(random.random_bool(0.45))).collect();
        let model = train_classifier(&ctx(), x.view().into(), Labels::new(&y), &Default::default())
            .unwrap();
        let objective = |rule: &[f64]| {
            let hinge = |sample: usize| {
                let term = |gene: usize| {
                    rule[gene] * (x[(gene, sample)] - model.center[gene]) / model.spread[gene]
                };
                let score = rule[genes] + (0..genes).map(term).sum::<f64>();
                (1.0 - f64::from(2 * y[sample] - 1) * score).max(0.0)
            };
            rule[..genes].iter().map(|weight| weight * weight / 2.0).sum::<f64>()
                + (0..samples).map(hinge).sum::<f64>()
        };
        let best = [&model.weights[..], &model.intercepts].concat();
        let least = objective(&best);
        for _ in 0..50 {
            let near: Vec<f64> =
                best.iter().map(|value| value + random.random_range(-1e-5..1e-5)).collect();
            assert!(objective(&near) >= least - 1e-8);
        }
    });
}
