use markerstat::ndarray::{Array2, ShapeBuilder};
use markerstat::simulate::*;
use markerstat::{Context, Result};

use crate::support::*;

pub fn draw(
    ctx: &Context,
    model: &CohortModel,
    samples: usize,
    seed: u64,
) -> Result<(Array2<f64>, Cohort)> {
    let mut x = vec![0.0; model.mean.len() * samples];
    let cohort = simulate_cohort(
        ctx,
        model,
        samples,
        &mut x,
        &CohortOptions { seed, ..Default::default() },
    )?;
    Ok((Array2::from_shape_vec((model.mean.len(), samples).f(), x).unwrap(), cohort))
}

#[test]
fn a_cohort_has_the_planted_structure() {
    let (proportions, hazard_ratios) = (vec![2.0, 1.0, 1.0], vec![1.0, 2.0, 5.0]);
    let options = TruthOptions {
        subtypes: 3,
        relevant: 9,
        modules: 2,
        module_size: 5,
        proportions,
        hazard_ratios,
        ..Default::default()
    };
    let model = simulate_truth(&ctx(), 30, &options).unwrap();
    let (x, cohort) = draw(&ctx(), &model, 40_000, 1).unwrap();
    assert_close(f64::from(cohort.event.iter().sum::<i32>()) / 40_000.0, 0.7, 0.01);
    for (subtype, share, ratio) in [(1, 0.5, 1.0), (2, 0.25, 2.0), (3, 0.25, 5.0)] {
        let members: Vec<usize> =
            (0..40_000).filter(|&sample| cohort.subtype[sample] == subtype as i32).collect();
        let events: i32 = members.iter().map(|&sample| cohort.event[sample]).sum();
        let hazard =
            f64::from(events) / members.iter().map(|&sample| cohort.time[sample]).sum::<f64>();
        assert_close(members.len() as f64 / 40_000.0, share, 0.02);
        assert_close(hazard * 36.0 / std::f64::consts::LN_2, ratio, 0.04);
        let z = |gene: usize| {
            members.iter().map(|&s| (x[(gene, s)] - model.mean[gene]) / model.sd[gene]).collect()
        };
        let genes: Vec<Vec<f64>> = (0..30).map(z).collect();
        for (gene, values) in genes.iter().enumerate() {
            let marker =
                model.relevant.binary_search(&gene).ok().filter(|&at| model.marks[at] == subtype);
            assert_absolutely_close(mean(values), marker.map_or(0.0, |at| model.shift[at]), 0.05);
            assert_close(squares(values) / values.len() as f64, 1.0, 0.06);
            for (other, others) in genes[..gene].iter().enumerate() {
                let together = model.module[gene] > 0 && model.module[gene] == model.module[other];
                assert_absolutely_close(
                    correlation(values, others),
                    if together { 0.4 } else { 0.0 },
                    0.05,
                );
            }
        }
    }
}

#[test]
fn a_seed_fixes_the_data_on_any_threads_and_in_every_release() {
    let model = simulate_truth(&ctx(), 3000, &TruthOptions::default()).unwrap();
    assert_thread_free(|ctx| {
        draw(ctx, &model, 100, 1).map(|(x, cohort)| (x.into_raw_vec_and_offset(), cohort))
    });
    let (x, cohort) = draw(&ctx(), &model, 2, 1).unwrap();
    assert_all_close(
        &[model.mean[0], x[(0, 0)], x[(2999, 1)], cohort.time[0]],
        &[6.93590046928259, 7.47751922048163, 11.8187113122393, 2.24020416151335],
        1e-13,
    );
    assert_ne!(x, draw(&ctx(), &model, 2, 2).unwrap().0);
}

#[test]
fn impossible_settings_are_named() {
    let truth = |options| simulate_truth(&ctx(), 10, &options);
    assert_refused(
        truth(TruthOptions { correlation: 1.5, ..Default::default() }),
        "correlation: is 1.5",
    );
    assert_refused(
        truth(TruthOptions { hazard_ratios: vec![1.0], ..Default::default() }),
        "2 subtypes",
    );
    assert_refused(
        truth(TruthOptions { proportions: vec![1.0, -1.0], ..Default::default() }),
        "proportions: holds -1",
    );
    let mut model = truth(TruthOptions::default()).unwrap();
    model.relevant[0] = 10;
    assert_refused(draw(&ctx(), &model, 5, 1), "model: refers to a gene");
}
