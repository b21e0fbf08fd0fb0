use std::collections::BTreeSet;

use markerstat::ndarray::{Array2, array};
use markerstat::prepare::*;
use markerstat::{Context, Matrix, NameSets, Result};
use rand::RngExt;
use rand::seq::SliceRandom;

use crate::support::*;

fn present<'a>(values: impl IntoIterator<Item = &'a f64>) -> Vec<f64> {
    values.into_iter().copied().filter(|value| !value.is_nan()).collect()
}

fn variance(x: &Array2<f64>, row: usize) -> f64 {
    let values = present(x.row(row));
    if values.len() < 2 { -1.0 } else { squares(&values) / (values.len() - 1) as f64 }
}

fn passes(x: &Array2<f64>, row: usize, options: &FilterOptions) -> bool {
    let mut values = present(x.row(row));
    values.sort_by(f64::total_cmp);
    let reference: BTreeSet<_> = options.reference.iter().collect();
    let level = match values.len() {
        n if n > 0 && reference.is_empty() => (values[(n - 1) / 2] + values[n / 2]) / 2.0,
        _ => mean(&present(reference.iter().map(|&&column| &x[(row, column)]))),
    };
    let changed = values.iter().filter(|&value| (value - level).abs() >= options.fold.log2());
    options.fold == 1.0 || changed.count() >= options.min_samples
}

#[test]
fn the_filter_matches_its_definition() {
    for_cases(300, |random| {
        let (genes, samples) = (random.random_range(1..90), random.random_range(1..15));
        let x = awkward(random, genes, samples);
        let mut options = FilterOptions {
            fold: [1.0, 1.5, 2.0, 4.0][random.random_range(0..4)],
            min_samples: random.random_range(1..=samples.min(4)),
            reference: (0..random.random_range(0..4))
                .map(|_| random.random_range(0..samples))
                .collect(),
            most_variable: 0,
        };
        let passed: Vec<_> = (0..genes).filter(|&row| passes(&x, row, &options)).collect();
        assert_eq!(filter_genes(&ctx(), x.view().into(), &options).unwrap(), passed);

        options.most_variable = random.random_range(1..40);
        let kept = filter_genes(&ctx(), column_major(&x).view().into(), &options).unwrap();
        assert_eq!(kept.len(), options.most_variable.min(passed.len()));
        assert!(kept.is_sorted() && kept.iter().all(|row| passed.contains(row)));
        for &lost in passed.iter().filter(|row| !kept.contains(row)) {
            assert!(kept.iter().all(|&row| variance(&x, row) >= variance(&x, lost) - 1e-12));
        }
    });
}

#[test]
fn tied_variances_go_by_gene_order() {
    let x = array![[f64::NAN, 1.0], [3.0, 3.0], [0.0, 1.0], [5.0, 6.0]];
    let keep = |most_variable| {
        let options = FilterOptions { fold: 1.0, most_variable, ..Default::default() };
        filter_genes(&ctx(), x.view().into(), &options).unwrap()
    };
    assert_eq!([keep(1), keep(3)], [vec![2], vec![1, 2, 3]]);
}

fn smooth(ctx: &Context, x: &Array2<f64>, order: &[usize], width: usize) -> Result<Vec<f64>> {
    let mut out = vec![0.0; x.len()];
    let options = SmoothOptions { order: order.to_vec(), width };
    smooth_expression(ctx, x.view().into(), &mut out, &options).map(|()| out)
}

#[test]
fn smoothing_matches_a_weighted_mean() {
    assert_eq!(smooth(&ctx(), &array![[0.0, 3.0, 6.0]], &[], 3).unwrap(), [1.0, 3.0, 5.0]);
    for_cases(60, |random| {
        let (genes, samples) = (random.random_range(1..700), random.random_range(1..20));
        let (x, reach) = (awkward(random, genes, samples), random.random_range(0..8));
        let mut order: Vec<usize> = (0..samples).collect();
        order.shuffle(random);
        let mut expected = vec![0.0; x.len()];
        for (row, middle) in (0..genes).flat_map(|row| (0..samples).map(move |at| (row, at))) {
            let (mut sum, mut total) = (0.0, 0.0);
            for place in (0..samples).filter(|&place| !x[(row, order[place])].is_nan()) {
                let weight = usize::saturating_sub(reach + 1, place.abs_diff(middle)) as f64;
                sum += weight * x[(row, order[place])];
                total += weight;
            }
            expected[order[middle] * genes + row] = sum / total;
        }
        for x in [column_major(&x), x] {
            assert_all_close(&smooth(&ctx(), &x, &order, 2 * reach + 1).unwrap(), &expected, 1e-12);
        }
    });
}

type Named = (Array2<f64>, Vec<String>);

/// Merges a human, a mouse and another human data set.
fn merge(ctx: &Context, data: &[Named], pairs: &[[String; 2]], one_to_one: bool) -> Result<Merged> {
    let named = data.iter().map(|(x, names)| Matrix::from(x.view()).with_gene_names(names));
    let cells: Vec<String> =
        (0..2).flat_map(|side| pairs.iter().map(move |pair| pair[side].clone())).collect();
    let sizes = [pairs.len(); 2];
    let table =
        NameSets { labels: (&["Human", "mouse_id"]).into(), ..NameSets::new(&cells, &sizes) };
    let species = (&["human", "mouse", "human"]).into();
    merge_species(
        ctx,
        &named.collect::<Result<Vec<_>>>()?,
        species,
        table,
        &MergeOptions { one_to_one },
    )
}

fn cohorts(random: &mut Random, genes: usize, samples: usize) -> ([Named; 3], Vec<[String; 2]>) {
    let name = |random: &mut Random, prefix: &str| match random.random_range(0..genes) {
        0 => String::new(),
        number => format!("{prefix}{number}"),
    };
    let data = ["H", "m", "H"].map(|prefix| {
        let columns = samples + random.random_range(0..9);
        (
            normals(random, 2 * genes, columns),
            (0..2 * genes).map(|_| name(random, prefix)).collect(),
        )
    });
    let mut pairs: Vec<_> =
        (0..genes / 2).map(|_| [name(random, "H"), name(random, "m")]).collect();
    pairs.extend_from_within(..5);
    (data, pairs)
}

#[test]
fn merging_matches_a_search_of_the_table() {
    for_cases(60, |random| {
        let ((data, pairs), one_to_one) = (cohorts(random, 80, 2), random.random_bool(0.5));
        let distinct: BTreeSet<_> =
            pairs.iter().filter(|pair| !pair.contains(&String::new())).collect();
        let partners = |pair: &[String; 2]| {
            distinct.iter().filter(|other| other[0] == pair[0] || other[1] == pair[1]).count()
        };
        let row = |(x, names): &Named, name: &String| {
            let rows = (0..names.len()).filter(|&row| names[row] == *name);
            rows.max_by(|&a, &b| variance(x, a).total_cmp(&variance(x, b)))
        };
        let mut expected: Vec<Vec<usize>> = (distinct.iter())
            .filter(|pair| !one_to_one || partners(pair) == 1)
            .filter_map(|pair| (0..3).map(|set| row(&data[set], &pair[set % 2])).collect())
            .collect();
        expected.sort();

        let merged = merge(&ctx(), &data, &pairs, one_to_one).unwrap();
        let rows_of = |gene| merged.rows.iter().skip(gene).step_by(merged.genes).copied().collect();
        let mut found: Vec<Vec<usize>> = (0..merged.genes).map(rows_of).collect();
        for (gene, rows) in found.iter().enumerate() {
            let scores = data.iter().zip(rows).flat_map(|((x, _), &row)| {
                let (mean, spread) = (mean(&present(x.row(row))), variance(x, row).sqrt());
                x.row(row).mapv(|value| (value - mean) / spread)
            });
            let values = present(merged.values.iter().skip(gene).step_by(merged.genes));
            assert_all_close(&values, &scores.collect::<Vec<_>>(), 1e-9);
        }
        assert!(found.is_sorted_by_key(|rows| rows[0]));
        found.sort();
        assert_eq!(found, expected);
        assert_eq!(
            merged.source,
            (0..3).flat_map(|set| vec![set; data[set].0.ncols()]).collect::<Vec<_>>()
        );
    });
}

#[test]
fn threads_change_nothing() {
    for_cases(1, |random| {
        let (data, pairs) = cohorts(random, 1500, 80);
        let x = &data[0].0;
        let options = FilterOptions { min_samples: 25, most_variable: 99, ..Default::default() };
        assert_thread_free(|ctx| filter_genes(ctx, x.view().into(), &options));
        assert_thread_free(|ctx| smooth(ctx, x, &[], 5));
        assert_thread_free(|ctx| merge(ctx, &data, &pairs, false));
    });
}

#[test]
fn bad_input_is_refused() {
    let x = array![[1.0, 2.0, 3.0], [1.0, 2.0, f64::INFINITY]];
    let filter = |options| filter_genes(&ctx(), x.view().into(), &options);
    let usual = FilterOptions::default;
    assert_refused(filter(usual()), "gene 2 in sample 3 is infinite");
    assert_refused(filter(FilterOptions { fold: 0.5, ..usual() }), "fold: is 0.5");
    assert_refused(filter(FilterOptions { min_samples: 4, ..usual() }), "min_samples: is 4");
    assert_refused(filter(FilterOptions { reference: vec![3], ..usual() }), "entry 1 is 4");
    assert_refused(smooth(&ctx(), &x, &[], 3), "gene 2 in sample 3 is infinite");
    assert_refused(smooth(&ctx(), &x, &[], 2), "width: is 2");
    assert_refused(smooth(&ctx(), &x, &[0, 1], 3), "order: has 2 entries");
    assert_refused(smooth(&ctx(), &x, &[0, 1, 0], 3), "entries 1 and 3 are both sample 1");
    assert_refused(smooth(&ctx(), &x, &[0, 1, 3], 3), "entry 3 is 4");
}
