//! Signatures and discovered subtypes: honest on noise, and right on planted genes.

use markerstat::classify::ClassifierMethod;
use markerstat::cluster::PartitionMethod;
use markerstat::ndarray::{Array2, Axis, ShapeBuilder};
use markerstat::prepare::FilterOptions;
use markerstat::rank::{Outcome, Ranker};
use markerstat::simulate::{Cohort, CohortOptions, TruthOptions, simulate_cohort, simulate_truth};
use markerstat::study::*;
use markerstat::survival::Survival;
use markerstat::{Genes, Labels, Matrix, Names};
use rand::RngExt;
use strum::VariantArray;

use crate::support::*;

pub fn cohort(
    genes: usize,
    samples: usize,
    effect: f64,
    seed: u64,
) -> (Array2<f64>, Cohort, Vec<usize>) {
    let model =
        simulate_truth(&ctx(), genes, &TruthOptions { effect, ..Default::default() }).unwrap();
    let mut x = Array2::zeros((genes, samples).f());
    let (values, options) =
        (x.as_slice_memory_order_mut().unwrap(), CohortOptions { seed, ..Default::default() });
    let cohort = simulate_cohort(&ctx(), &model, samples, values, &options).unwrap();
    (x, cohort, model.relevant)
}

pub fn select(x: &Array2<f64>, y: Outcome, options: &SignatureOptions) -> Signature {
    select_signature(&ctx(), x.view().into(), y, options).unwrap()
}

#[test]
fn accuracy_on_noise_is_chance_also_with_smoothing_along_sorted_classes() {
    let y = [[0; 20], [1; 20]].concat();
    let filter = Some(FilterOptions { most_variable: 500, ..Default::default() });
    for (smooth, filter) in [(1, None), (5, filter)] {
        let options = SignatureOptions { sizes: vec![20], smooth, filter, ..Default::default() };
        let mut accuracies = Vec::new();
        for_cases(50, |random| {
            accuracies.push(
                select(&normals(random, 1000, 40), Labels::new(&y).into(), &options).performance,
            );
        });
        assert_close(mean(&accuracies), 0.5, 0.1);
    }
}

#[test]
fn subtypes_discovered_in_noise_differ_only_by_chance() {
    let (mut honest, mut naive) = (0, 0);
    for_cases(100, |random| {
        let (x, time) = (normals(random, 300, 40), normals(random, 1, 40).mapv(f64::exp));
        let y = Survival::new(time.as_slice().unwrap(), &[1; 40]);
        let options = SubtypeOptions {
            top: 20,
            permutations: 19,
            seed: random.random(),
            ..Default::default()
        };
        let test = discover_subtypes(&ctx(), x.view().into(), y, &options).unwrap().test;
        honest += usize::from(test.p_value <= 0.05);
        naive += usize::from(test.p_asymptotic <= 0.05);
    });
    assert!(honest <= 10 && naive >= 50, "{honest} and {naive}");
}

#[test]
fn prognostic_genes_are_found_and_carry_over_to_another_cohort() {
    let ((x, first, planted), (other, second, _)) =
        (cohort(1000, 250, 2.0, 1), cohort(1000, 200, 2.0, 2));
    let share = |genes: &[usize]| {
        genes.iter().filter(|gene| planted.contains(gene)).count() as f64 / genes.len() as f64
    };
    let (y, tested) =
        (Survival::new(&first.time, &first.event), Survival::new(&second.time, &second.event));
    let ensemble =
        select(&x, y.into(), &SignatureOptions { rule: Rule::Ensemble, ..Default::default() });
    assert!(share(&ensemble.genes) >= 0.7 && ensemble.performance > 0.57);
    let signature = select(&x, y.into(), &SignatureOptions::default());
    assert!(share(&signature.genes) >= 0.7 && signature.performance > 0.57);
    let risk = predict_signature(
        &ctx(),
        &signature.model,
        Names::default(),
        other.view().into(),
        &Default::default(),
    );
    let agreeing = risk.unwrap().label.iter().zip(&second.subtype).filter(|(a, b)| a == b).count();
    assert!(agreeing > 190, "{agreeing}");

    let options = SubtypeOptions {
        trained_on: signature.trained_on,
        random_sets: 99,
        permutations: 99,
        ..Default::default()
    };
    let find = |x: &Array2<f64>, y| {
        find_subtypes(&ctx(), x.view().into(), y, Genes::Rows(&signature.genes), &options)
    };
    let found = find(&other, tested).unwrap();
    assert!(found.test.p_value < 1e-4 && found.p_random < 0.05);
    assert_refused(find(&x, y), "these very samples");
    let years: Vec<f64> = first.time.iter().map(|months| months / 12.0).collect();
    assert_refused(find(&x, Survival::new(&years, &first.event)), "these very samples");
    let part = x.select(Axis(1), &(0..90).collect::<Vec<_>>());
    assert_refused(
        find(&part, Survival::new(&first.time[..90], &first.event[..90])),
        "these very samples",
    );

    let options = SubtypeOptions { permutations: 99, ..Default::default() };
    let discovered = discover_subtypes(&ctx(), x.view().into(), y, &options).unwrap();
    assert!(share(&discovered.genes) > 0.8 && discovered.test.p_value <= 0.05);
    assert_thread_free(|ctx| discover_subtypes(ctx, x.view().into(), y, &options));
}

#[test]
fn the_signature_is_the_most_frequent_genes_of_its_sets() {
    let (x, cohort, _) = cohort(400, 45, 0.8, 3);
    let y = Labels::new(&cohort.subtype).into();
    for stop in [Stop::Best, Stop::FirstFall] {
        let (rankers, criteria) =
            (vec![Ranker::Welch, Ranker::SvmRfe], vec![Criterion::Dunn, Criterion::Centroid]);
        let options = SignatureOptions {
            rankers,
            criteria,
            sizes: vec![5, 40, 15],
            stop,
            ..Default::default()
        };
        let signature = select(&x, y, &options);
        let count = |gene: usize| signature.sets.iter().filter(|set| set.contains(&gene)).count();
        assert_eq!(signature.sets.sizes.len(), 20);
        assert!(signature.genes.is_sorted_by_key(|&gene| std::cmp::Reverse(count(gene))));
        let least = count(*signature.genes.last().unwrap());
        assert!((0..400).all(|gene| signature.genes.contains(&gene) || count(gene) <= least));
        assert!((0..400).all(|gene| signature.frequency[gene] == count(gene) as f64 / 20.0));
        let peak = signature.curve.iter().copied().fold(0.0, f64::max);
        assert_eq!(
            signature.genes.len(),
            signature.sizes[signature.curve.iter().position(|&at| at == peak).unwrap()]
        );
        assert!(stop == Stop::Best || signature.curve[..signature.curve.len() - 1].is_sorted());
        assert_thread_free(|ctx| select_signature(ctx, x.view().into(), y, &options));

        let table = compare_selectors(&ctx(), x.view().into(), y, &options).unwrap();
        assert_eq!(table.sets.iter().nth(5 * 3 + 1), signature.sets.iter().nth(4 + 3));
    }
}

#[test]
fn prediction_matches_names_and_reports_absent_genes() {
    let ((x, first, _), (other, second, _)) = (cohort(200, 50, 2.0, 1), cohort(200, 60, 2.0, 2));
    let signature = select(&x, Labels::new(&first.subtype).into(), &SignatureOptions::default());
    let name = |row: &usize| format!("g{row}");
    let names: Vec<String> = signature.genes.iter().map(name).collect();
    let predict = |rows: &[usize], shift: f64, scale| {
        let (x, theirs) =
            (other.select(Axis(0), rows) + shift, rows.iter().map(name).collect::<Vec<_>>());
        let x = Matrix::from(x.view()).with_gene_names(&theirs)?;
        predict_signature(
            &ctx(),
            &signature.model,
            (&names).into(),
            x,
            &PredictOptions { scale, ..Default::default() },
        )
    };
    let mut rows: Vec<usize> = (0..200).rev().filter(|&row| row != signature.genes[3]).collect();
    for (shift, scale) in
        [(0.0, Scale::Training), (50.0, Scale::Cohort), (0.0, Scale::Auto), (50.0, Scale::Auto)]
    {
        let found = predict(&rows, shift, scale).unwrap();
        assert_eq!((found.label, found.absent), (second.subtype.clone(), vec![3]));
        assert!(
            found
                .score
                .iter()
                .zip(&second.subtype)
                .all(|(&score, &class)| (score > 0.0) == (class == 2))
        );
    }
    rows.push(signature.genes[0]);
    assert_refused(predict(&rows, 0.0, Scale::Cohort), "is repeated, at 173 and 200");
}

#[test]
fn bad_settings_name_their_cause() {
    let (x, cohort, _) = cohort(30, 20, 2.0, 1);
    let run = |options| {
        select_signature(&ctx(), x.view().into(), Labels::new(&cohort.subtype).into(), &options)
    };
    let usual = SignatureOptions::default;
    assert_refused(run(SignatureOptions { folds: 2, ..usual() }), "at least 3");
    assert_refused(
        run(SignatureOptions { criteria: vec![Criterion::Concordance], ..usual() }),
        "needs survival",
    );
    assert_refused(run(SignatureOptions { order: vec![1, 1], ..usual() }), "order: has 2 entries");
    let filter = Some(FilterOptions { fold: 1e9, ..Default::default() });
    assert_refused(run(SignatureOptions { filter, ..usual() }), "keeps no gene");
}

#[test]
fn absent_genes_do_not_pull_samples_into_the_larger_class() {
    let y: Vec<i32> = (0..120).map(|sample| i32::from(sample < 24)).collect();
    for_cases(2, |random| {
        let shift = Array2::from_shape_fn((50, 120), |(_, sample)| 2.0 * f64::from(y[sample]));
        let (x, mut other) = (normals(random, 50, 120) + &shift, normals(random, 50, 120) + &shift);
        other.slice_axis_mut(Axis(0), (8..).into()).fill(f64::NAN);
        for &classifier in ClassifierMethod::VARIANTS {
            let options = SignatureOptions { sizes: vec![50], classifier, ..Default::default() };
            let model = select(&x, Labels::new(&y).into(), &options).model;
            let found = predict_signature(
                &ctx(),
                &model,
                Names::default(),
                other.view().into(),
                &Default::default(),
            );
            let wrong = found.unwrap().label.iter().zip(&y).filter(|(a, b)| a != b).count();
            assert!(wrong <= 4, "{classifier}: {wrong} of 120 are wrong");
        }
    });
}

#[test]
fn patients_are_recognised_by_coarse_times_but_not_by_being_sorted() {
    let ((x, first, _), (other, second, _)) = (cohort(60, 100, 2.0, 1), cohort(60, 100, 2.0, 2));
    let test = |trained: Survival, x_tested: &Array2<f64>, tested: Survival| {
        let Signature { genes, trained_on, .. } = select(&x, trained.into(), &Default::default());
        let options = SubtypeOptions { trained_on, ..Default::default() };
        find_subtypes(&ctx(), x_tested.view().into(), tested, Genes::Rows(&genes), &options)
    };
    let months: Vec<f64> = first.time.iter().map(|time| time.ceil()).collect();
    let (rest, fewer) = (
        x.select(Axis(1), &(1..100).collect::<Vec<_>>()),
        Survival::new(&months[1..], &first.event[1..]),
    );
    assert_refused(test(Survival::new(&months, &first.event), &rest, fewer), "these very samples");

    let [own, theirs] = [first.time, second.time].map(|mut times| {
        times.sort_by(f64::total_cmp);
        times
    });
    test(Survival::new(&own, &first.event), &other, Survival::new(&theirs, &second.event)).unwrap();
}

#[test]
fn a_sample_with_few_values_fails_no_replicate() {
    let (mut x, cohort, planted) = cohort(600, 60, 2.0, 1);
    (0..600).filter(|gene| !planted[..4].contains(gene)).for_each(|gene| x[(gene, 36)] = f64::NAN);
    let y = Survival::new(&cohort.time, &cohort.event);
    let options =
        SubtypeOptions { random_sets: 19, method: PartitionMethod::Tree, ..Default::default() };
    let found = find_subtypes(&ctx(), x.view().into(), y, Genes::Rows(&planted), &options);
    assert!(found.unwrap().p_random > 0.8);

    x.column_mut(36).fill(f64::NAN);
    let options = SignatureOptions { criteria: vec![Criterion::Dunn], ..Default::default() };
    let signature =
        select_signature(&ctx(), x.view().into(), Labels::new(&cohort.subtype).into(), &options);
    assert_refused(signature, "sample 37 has no value");
}
