//! Trained models: their rules, their text, and what they keep of their patients.

use markerstat::classify::{classify, train_classifier};
use markerstat::ndarray::{Array2, Axis};
use markerstat::rank::Design;
use markerstat::study::*;
use markerstat::survival::Survival;
use markerstat::{Genes, Labels, Matrix, Names};
use proptest::prelude::*;

use crate::properties::check;
use crate::signature::{cohort, select};
use crate::support::*;

fn predict(model: &SignatureModel, x: Matrix) -> markerstat::Result<Prediction> {
    predict_signature(&ctx(), model, Names::default(), x, &Default::default())
}

#[test]
fn every_rule_is_free_of_threads_and_returns_from_text_to_the_bit() {
    let ((x, first, _), (other, ..)) = (cohort(250, 45, 1.5, 1), cohort(250, 20, 1.5, 2));
    let three: Vec<i32> =
        first.subtype.iter().zip(0..).map(|(class, at)| class * (at % 3).min(1)).collect();
    let trend = markerstat::rank::Numbers { values: &first.time, ..Default::default() };
    let outcomes = [
        Labels::new(&first.subtype).into(),
        Labels::new(&three).into(),
        Survival::new(&first.time, &first.event).into(),
        Design { trend, ..Default::default() }.into(),
    ];
    for y in outcomes {
        for rule in [Rule::Sparse, Rule::Dense, Rule::ElasticNet, Rule::Ensemble] {
            let options =
                SignatureOptions { rule, sizes: vec![30], folds: 3, ..Default::default() };
            assert_thread_free(|ctx| select_signature(ctx, x.view().into(), y, &options));
            let model = select(&x, y, &options).model;
            let copy = import_model(&ctx(), &export_model(&ctx(), &model).unwrap().text).unwrap();
            assert!(model.genes.len() <= 30);
            assert_identical(&model, &copy);
            let found = predict(&copy, other.view().into()).unwrap();
            for own in found.probability.chunks(model.classes.len().max(1)) {
                assert_close(own.iter().sum(), 1.0, 1e-12);
            }
        }
    }
}

#[test]
fn damage_to_a_model_is_refused_or_changes_nothing() {
    let (x, first, _) = cohort(30, 30, 2.0, 1);
    let mut model = select(&x, Labels::new(&first.subtype).into(), &Default::default()).model;
    let text = export_model(&ctx(), &model).unwrap().text;
    check(300, (0..text.len(), 0x20..0x7f_u8, any::<bool>()), |(at, byte, is_cut)| {
        let mut bytes = text.clone().into_bytes();
        bytes[at] = byte;
        bytes.truncate(if is_cut { at } else { text.len() });
        if let Ok(copy) = import_model(&ctx(), &String::from_utf8(bytes).unwrap()) {
            assert_eq!(copy, model);
        }
    });
    assert_refused(
        import_model(&ctx(), &text.replace("\"version\":1", "\"version\":9")),
        "version 9",
    );
    model.risk_weights[0] = f64::NAN;
    assert_refused(predict(&model, x.view().into()), "is damaged");
    assert_refused(export_model(&ctx(), &model), "is damaged");
}

#[test]
fn genes_in_another_order_are_matched_by_the_names_in_the_model() {
    let ((x, first, _), (other, second, _)) = (cohort(100, 40, 2.0, 1), cohort(100, 30, 2.0, 2));
    let names: Vec<String> = (0..100).map(|gene| format!("g{gene}")).collect();
    let backwards: Vec<String> = names.iter().rev().cloned().collect();
    let other = other.select(Axis(0), &(0..100).rev().collect::<Vec<_>>());
    let other = Matrix::from(other.view()).with_gene_names(&backwards).unwrap();
    let (x, y) =
        (Matrix::from(x.view()).with_gene_names(&names).unwrap(), Labels::new(&first.subtype));
    let signature = select_signature(&ctx(), x, y.into(), &Default::default()).unwrap();
    let classifier = train_classifier(&ctx(), x, y, &Default::default()).unwrap();
    let named = classifier_model(&ctx(), &classifier, (&names).into(), Names::default()).unwrap();
    for model in [signature.model, named] {
        assert_eq!(predict(&model, other).unwrap().label, second.subtype);
    }
    assert_refused(classify(&ctx(), &classifier, other), "same order");
}

#[test]
fn repeats_of_a_patient_and_a_rare_class_do_not_flatter_noise() {
    let twice: Vec<i32> = (0..60).map(|sample| sample / 2).collect();
    let y: Vec<i32> = twice.iter().map(|patient| patient % 2).collect();
    let rare: Vec<i32> = (0..100).map(|sample| i32::from(sample < 10)).collect();
    let mut found = [const { Vec::new() }; 4];
    for_cases(8, |random| {
        let own = normals(random, 300, 30);
        let equal = Array2::from_shape_fn((300, 60), |(gene, sample)| own[(gene, sample / 2)]);
        let alike = &equal + &normals(random, 300, 60);
        for (x, found) in [&equal, &alike].into_iter().zip(&mut found) {
            let signature = select(x, Labels::new(&y).into(), &Default::default());
            assert!(signature.repeats.sizes.len() >= 28);
            found.push(signature.performance);
        }
        let design =
            Design { classes: Labels::new(&y), patient: Labels::new(&twice), ..Default::default() };
        found[2].push(select(&alike, design.into(), &Default::default()).performance);
        let signature =
            select(&normals(random, 300, 100), Labels::new(&rare).into(), &Default::default());
        assert!(signature.repeats.sizes.is_empty());
        assert_close(mean(&signature.recall), signature.performance, 1e-12);
        found[3].push(signature.performance);
    });
    found.iter().for_each(|own| assert_absolutely_close(mean(own), 0.5, 0.1));
}

#[test]
fn one_strong_gene_makes_a_survival_signature_sparse() {
    for_cases(2, |random| {
        let x = normals(random, 1500, 120);
        let time = (-&x.row(7) + normals(random, 1, 120).row(0)).mapv(f64::exp).to_vec();
        let signature = select(&x, Survival::new(&time, &[1; 120]).into(), &Default::default());
        assert_eq!((signature.rule, signature.genes[0]), (Rule::Sparse, 7));
        assert!(signature.performance > 0.68);
    });
}

#[test]
fn follow_up_is_recognised_without_being_stored_also_from_an_older_result() {
    let ((x, first, _), (other, second, _)) = (cohort(60, 120, 2.0, 1), cohort(60, 120, 2.0, 2));
    let y = Survival::new(&first.time, &first.event);
    let signature = select(&x, y.into(), &Default::default());
    let text = format!("{signature:?}");
    assert!(first.time.iter().all(|time| !text.contains(&format!("{time:?}"))));
    let older =
        Provenance { time: first.time.clone(), event: first.event.clone(), ..Default::default() };
    let years: Vec<f64> = first.time.iter().rev().map(|months| months / 12.0).collect();
    let events: Vec<i32> = first.event.iter().rev().copied().collect();
    for trained_on in [signature.trained_on, older] {
        let options = SubtypeOptions { trained_on, ..Default::default() };
        // The expression is other patients', so only the follow-up can tell.
        let find = |y: Survival| {
            let x = other.select(Axis(1), &(0..y.time.len()).collect::<Vec<_>>());
            find_subtypes(&ctx(), x.view().into(), y, Genes::Rows(&signature.genes), &options)
        };
        assert_refused(find(Survival::new(&years, &events)), "these very samples");
        assert_refused(
            find(Survival::new(&first.time[..50], &first.event[..50])),
            "these very samples",
        );
        find(Survival::new(&second.time, &second.event)).unwrap();
    }
    let part = x.select(Axis(1), &[5, 3]);
    assert_eq!(predict(&signature.model, part.view().into()).unwrap().seen, [0, 1]);
    assert_eq!(predict(&signature.model, other.view().into()).unwrap().seen, [0; 0]);
}
