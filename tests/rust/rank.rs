use markerstat::ndarray::{Array2, array};
use markerstat::rank::{GeneStatus, RankOptions, Ranker, Ranking, rank_genes};
use markerstat::{AdjustOptions, Adjustment, Labels, MISSING, Matrix, Result, adjust_p};
use rand::RngExt;

use crate::support::*;

const FROM_MOMENTS: [Ranker; 5] =
    [Ranker::Golub, Ranker::T, Ranker::Welch, Ranker::F, Ranker::Moderated];
const THREE_EACH: [i32; 6] = [0, 0, 0, 1, 1, 1];

pub fn rank(x: &Array2<f64>, classes: &[i32], method: Ranker) -> Result<Ranking> {
    rank_genes(
        &ctx(),
        x.view().into(),
        Labels::new(classes).into(),
        &RankOptions { method, ..Default::default() },
    )
}

/// The statistic by its textbook formula; not finite if it is undefined.
fn naive(method: Ranker, classes: &[Vec<f64>]) -> f64 {
    let size = |class: &Vec<f64>| class.len() as f64;
    let variance = |class: &Vec<f64>| squares(class) / (size(class) - 1.0);
    let present: Vec<&Vec<f64>> = classes.iter().filter(|class| !class.is_empty()).collect();
    let (all, groups) = (classes.concat(), present.len() as f64);
    let within: f64 = present.iter().map(|class| squares(class)).sum();
    let pooled = within / (size(&all) - groups);
    let (a, b) = (&classes[0], &classes[1]);
    match method {
        Ranker::F if groups < 2.0 => f64::NAN,
        Ranker::F => (squares(&all) - within) / (groups - 1.0) / pooled,
        Ranker::T => (mean(b) - mean(a)) / (pooled / size(a) + pooled / size(b)).sqrt(),
        Ranker::Welch => {
            (mean(b) - mean(a)) / (variance(a) / size(a) + variance(b) / size(b)).sqrt()
        }
        _ => (mean(b) - mean(a)) / (variance(a).sqrt() + variance(b).sqrt()),
    }
}

#[test]
fn scores_match_their_formulas() {
    for_cases(300, |random| {
        let method = FROM_MOMENTS[random.random_range(0..4)];
        let groups = if method == Ranker::F { random.random_range(2..5) } else { 2 };
        let (genes, samples) = (random.random_range(1..70), random.random_range(2 * groups..30));
        let x = awkward(random, genes, samples);
        let classes: Vec<i32> =
            (0..samples).map(|sample| (sample % groups) as i32 * 1000 - 1).collect();
        let ranking = rank(&x, &classes, method).unwrap();
        for (gene, values) in x.rows().into_iter().enumerate() {
            let class = |first| {
                values.iter().skip(first).step_by(groups).copied().filter(|v| !v.is_nan()).collect()
            };
            let expected = naive(method, &(0..groups).map(class).collect::<Vec<_>>());
            assert_eq!(ranking.status[gene] == GeneStatus::Ok, expected.is_finite());
            // The classes' means can be equal, or nearly so.
            assert_absolutely_close(
                ranking.statistic[gene],
                if expected.is_finite() { expected } else { f64::NAN },
                1e-14 + 1e-10 * expected.abs(),
            );
        }
        let key =
            |&gene: &usize| (ranking.statistic[gene].is_nan(), -ranking.relevance[gene], gene);
        assert!(ranking.order.is_sorted_by_key(key));
        assert!(ranking.order.iter().zip(1..).all(|(&gene, place)| ranking.rank[gene] == place));
    });
}

#[test]
fn layout_element_type_and_threads_do_not_matter() {
    for_cases(4, |random| {
        let x = awkward(random, 2100, 530).mapv(|value| (value * 9.0).round());
        let (by_column, counts) =
            (column_major(&x), x.mapv(|v| if v.is_nan() { MISSING } else { v as i32 }));
        let classes: Vec<i32> = (0..530).map(|_| random.random_range(0..2)).collect();
        for method in FROM_MOMENTS {
            let run = |ctx: &markerstat::Context, x: Matrix| {
                rank_genes(
                    ctx,
                    x,
                    Labels::new(&classes).into(),
                    &RankOptions { method, ..Default::default() },
                )
            };
            let expected = run(&ctx(), x.view().into()).unwrap();
            assert_eq!(expected.order, run(&ctx(), by_column.view().into()).unwrap().order);
            assert_all_close(
                &run(&ctx(), counts.view().into()).unwrap().statistic,
                &expected.statistic,
                0.0,
            );
            assert_thread_free(|ctx| run(ctx, by_column.view().into()));
        }
    });
}

#[test]
fn a_large_offset_costs_no_digits() {
    let x = array![[1.0, 2.0, 3.0, 4.0, 5.0, 6.0]] + 1e9;
    assert_close(rank(&x, &THREE_EACH, Ranker::T).unwrap().statistic[0], 13.5_f64.sqrt(), 1e-14);
}

#[test]
fn moderation_caps_the_degrees_of_freedom_and_ignores_constant_genes() {
    let mut x =
        array![[1., 2., 3., 4., 5., 6.], [2., 3., 4., 2., 3., 4.], [5., 6., 7., 4., 5., 6.]];
    let before = rank(&x, &THREE_EACH, Ranker::Moderated).unwrap();
    assert_close(before.p_value[0], 0.003182214377, 1e-9);
    x.push_row(array![1., 1., 1., 3., 3., 3.].view()).unwrap();
    let after = rank(&x, &THREE_EACH, Ranker::Moderated).unwrap();
    assert_eq!(
        (&after.p_value[..3], &after.p_adjusted[..3]),
        (&before.p_value[..], &before.p_adjusted[..])
    );
    assert_eq!(after.status[3], GeneStatus::ZeroVariance);
}

#[test]
fn a_bad_gene_gets_a_status_and_the_last_rank() {
    let nan = f64::NAN;
    let x = array![
        [1., 1., 1., 3., 3., 3.],
        [0.3, 0.1 + 0.2, 0.3, 3., 3., 3.],
        [nan, nan, nan, 1., 2., 3.],
        [1e300, -1e300, 0., 1., 2., 3.],
        [1., 2., 3., 1., 2., 3.],
    ];
    for method in FROM_MOMENTS {
        use GeneStatus::{Ok, Overflow, TooFewValues, ZeroVariance};
        let ranking = rank(&x, &THREE_EACH, method).unwrap();
        assert_eq!(ranking.status, [ZeroVariance, ZeroVariance, TooFewValues, Overflow, Ok]);
        assert_eq!(ranking.rank, [2, 3, 4, 5, 1]);
        assert!(ranking.p_value[..4].iter().all(|p| p.is_nan()));
    }
}

#[test]
fn bad_input_is_named() {
    let mut x = array![[1., 2., 3., 4., 5., 6.], [1., 2., 3., 4., 5., 6.]];
    assert_refused(rank(&x, &[0, 0, 1, 1, 2, 2], Ranker::Welch), "3 classes");
    assert_refused(rank(&x, &[0, 0, 0, 0, 0, 7], Ranker::Welch), "class 7 has 1 sample");
    assert_refused(rank(&x, &[0; 6], Ranker::F), "every sample is in class 0");
    assert_refused(rank(&x, &[0, 1], Ranker::F), "transpose");
    for sample in [0, 4] {
        x[(1, sample)] = f64::INFINITY;
        assert_refused(
            rank(&x, &THREE_EACH, Ranker::T),
            &format!("gene 2 in sample {} is infinite", sample + 1),
        );
        x[(1, sample)] = 0.0;
    }
}

#[test]
fn samples_are_matched_by_name() {
    let values = array![[1., 2., 9., 4., 6., 3.]];
    let x = Matrix::from(values.view()).with_sample_names(&["a", "b", "c", "d", "e", "f"]).unwrap();
    let run = |names: &[&str]| {
        let y = Labels { samples: names.into(), ..Labels::new(&[1, 1, 0, 0, 0, MISSING]) };
        rank_genes(&ctx(), x, y.into(), &RankOptions::default())
    };
    let ranking = run(&["e", "d", "z", "b", "a", "f"]).unwrap();
    assert_eq!(
        (ranking.effect[0], ranking.dropped.samples, ranking.dropped.outcomes),
        (3.5, vec![2, 5], vec![2])
    );
    assert_refused(run(&["a", "b", "a", "d", "e", "f"]), "\"a\" is repeated, at 1 and 3");
    assert_refused(
        run(&["A", "B", "C", "D", "E", "F"]),
        "\"a\" and \"A\": they differ in letter case",
    );
}

#[test]
fn adjusted_p_values_match_their_definitions() {
    for_cases(100, |random| {
        let len = random.random_range(1..200);
        let p: Vec<f64> = awkward(random, 1, len).iter().map(|z| (-z * z * 3.0).exp()).collect();
        let count = |test: &dyn Fn(f64) -> bool| p.iter().filter(|&&q| test(q)).count() as f64;
        let adjusted = |method| adjust_p(&ctx(), &p, &AdjustOptions { method }).unwrap();
        for ((&own, bh), holm) in
            p.iter().zip(adjusted(Adjustment::Bh)).zip(adjusted(Adjustment::Holm))
        {
            let step_up = p
                .iter()
                .filter(|&&q| q >= own)
                .map(|&q| q * count(&|r| r >= 0.0) / count(&|r| r <= q));
            let step_down =
                p.iter().filter(|&&q| q <= own).map(|&q| (q * count(&|r| r >= q)).min(1.0));
            assert_close(bh, step_up.fold(f64::NAN, f64::min), 1e-14);
            assert_close(holm, step_down.fold(f64::NAN, f64::max), 1e-14);
        }
    });
}
