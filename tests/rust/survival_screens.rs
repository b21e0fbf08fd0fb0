use markerstat::MISSING;
use markerstat::ndarray::{Array2, Axis, array};
use markerstat::rank::*;
use markerstat::simulate::{TruthOptions, simulate_truth};
use markerstat::study::{SelectionOptions, resample_selection};
use markerstat::survival::*;
use rand::RngExt;
use strum::VariantArray;

use crate::cox::fit;
use crate::simulate::draw;
use crate::support::*;
use crate::survival::Data;

const METHODS: [Ranker; 3] = [Ranker::Cox, Ranker::Logrank, Ranker::Cutpoint];

fn screen(x: &Array2<f64>, data: &Data, method: Ranker) -> Ranking {
    rank_genes(
        &ctx(),
        x.view().into(),
        data.view().into(),
        &RankOptions { method, ..Default::default() },
    )
    .unwrap()
}

#[test]
fn cox_per_gene_matches_one_model_at_a_time() {
    for_cases(40, |random| {
        let (shared, ties) = (random.random_range(0..3), Ties::VARIANTS[random.random_range(0..2)]);
        let (data, x, covariates) =
            (Data::random(random, 70, 2), awkward(random, 11, 70), awkward(random, shared, 70));
        let y =
            Outcome::Survival { survival: data.view(), covariates: Some(covariates.view().into()) };
        let options = RankOptions { method: Ranker::Cox, ties, ..Default::default() };
        let ranking = rank_genes(&ctx(), x.view().into(), y, &options).unwrap();
        for (gene, values) in x.rows().into_iter().enumerate() {
            let mut terms = covariates.clone();
            terms.push_row(values).unwrap();
            let full = fit(&data, &terms, ties);
            terms.row_mut(shared).mapv_inplace(|value| value * 0.0);
            let ratio = 2.0 * (full.loglik[1] - fit(&data, &terms, ties).loglik[1]);
            assert_close(ranking.statistic[gene], ratio, 1e-7);
            assert_close(ranking.effect[gene], full.coefficients.hazard_ratio[shared], 1e-6);
        }
    });
}

#[test]
fn the_median_split_is_the_default_log_rank_test() {
    for_cases(30, |random| {
        let subjects = [12, 41, 200][random.random_range(0..3)];
        let (data, x) = (Data::random(random, subjects, 2), awkward(random, 10, subjects));
        let ranking = screen(&x, &data, Ranker::Logrank);
        for (gene, values) in x
            .rows()
            .into_iter()
            .enumerate()
            .filter(|&(gene, _)| ranking.status[gene] == GeneStatus::Ok)
        {
            let mut sorted: Vec<f64> =
                values.iter().copied().filter(|value| !value.is_nan()).collect();
            sorted.sort_by(f64::total_cmp);
            let median = sorted[sorted.len() / 2].midpoint(sorted[(sorted.len() - 1) / 2]);
            let is_high = |value: f64| value > median || value == sorted[sorted.len() - 1];
            let group = values
                .iter()
                .map(|&value| if value.is_nan() { MISSING } else { i32::from(is_high(value)) })
                .collect();
            let test = Data { group, ..data.clone() }.test(&Default::default());
            assert_absolutely_close(
                ranking.statistic[gene],
                test.statistic,
                1e-20 + 1e-10 * test.statistic,
            );
            assert_close(ranking.p_asymptotic[gene], test.p_asymptotic, 1e-10);
            if subjects == 12 {
                assert_close(ranking.p_value[gene], test.p_value, 1e-10);
            } else if test.p_value < 0.05 {
                assert_absolutely_close((ranking.p_value[gene] / test.p_value).ln(), 0.0, 1.0);
            }
        }
    });
}

#[test]
fn a_gene_with_missing_values_is_screened_on_the_others() {
    for_cases(60, |random| {
        let (data, x) = (Data::random(random, 60, 2), awkward(random, 1, 60));
        let kept: Vec<usize> = (0..60).filter(|&row| !x[(0, row)].is_nan()).collect();
        for method in METHODS {
            let (a, b) = (
                screen(&x, &data, method),
                screen(&x.select(Axis(1), &kept), &data.rows(&kept), method),
            );
            assert_all_close(&[a.statistic[0], a.effect[0]], &[b.statistic[0], b.effect[0]], 1e-8);
        }
    });
}

#[test]
fn separating_genes_keep_their_rank_and_useless_ones_come_last() {
    let nan = f64::NAN;
    let x = array![
        [2.; 6],
        [nan, nan, nan, nan, nan, 1.],
        [1., 3., 2., 6., 4., 2.],
        [1., 1., 1., 0., 0., 0.]
    ];
    let ranking = screen(&x, &Data::deaths(6, 0), Ranker::Cox);
    assert_eq!((ranking.status[3], ranking.effect[3]), (GeneStatus::InfiniteRatio, f64::INFINITY));
    assert_close(ranking.p_value[3], 0.01437526, 1e-5);
    for method in METHODS {
        let ranking = screen(&x, &Data::deaths(6, 0), method);
        assert_eq!(ranking.status[..2], [GeneStatus::ZeroVariance, GeneStatus::TooFewValues]);
        assert_eq!(ranking.rank, [3, 4, 2, 1]);
    }
}

#[test]
fn the_best_cutpoint_of_noise_is_rarely_significant() {
    for_cases(1, |random| {
        let ranking = screen(&normals(random, 5000, 100), &Data::deaths(100, 0), Ranker::Cutpoint);
        let corrected = ranking.p_value.iter().filter(|&&p| p < 0.05).count();
        let uncorrected = ranking.statistic.iter().filter(|&&statistic| statistic > 1.96).count();
        assert!((50..300).contains(&corrected) && uncorrected > 1500, "{corrected} {uncorrected}");
    });
}

#[test]
fn screens_find_prognostic_genes_in_resamples_on_any_threads() {
    let model = simulate_truth(
        &ctx(),
        600,
        &TruthOptions { relevant: 20, effect: 3.0, ..Default::default() },
    )
    .unwrap();
    let (x, cohort) = draw(&ctx(), &model, 400, 1).unwrap();
    let y = Survival::new(&cohort.time, &cohort.event).into();
    for method in METHODS {
        let ranking = RankOptions { method, ..Default::default() };
        assert_thread_free(|ctx| rank_genes(ctx, x.view().into(), y, &ranking));
        let options = SelectionOptions { ranking, top: 20, ..Default::default() };
        let mut genes = resample_selection(&ctx(), x.view().into(), y, &options).unwrap().genes;
        genes.sort_unstable();
        assert_eq!(genes, model.relevant);
    }
    assert_refused(
        rank_genes(
            &ctx(),
            x.view().into(),
            y,
            &RankOptions { method: Ranker::Moderated, ..Default::default() },
        ),
        "needs classes",
    );
}
