use markerstat::Labels;
use markerstat::ndarray::{Array2, array};
use markerstat::rank::*;
use rand::RngExt;

use crate::rank::rank;
use crate::support::*;
use crate::survival::Data;

fn permute(x: &Array2<f64>, classes: &[i32], method: Ranker) -> Permutations {
    permute_genes(
        &ctx(),
        x.view().into(),
        Labels::new(classes).into(),
        &PermuteOptions { method, ..Default::default() },
    )
    .unwrap()
}

/// Every distinct order of the labels.
fn arrangements(classes: &[i32]) -> Vec<Vec<i32>> {
    let (groups, mut sorted) = (classes.iter().max().unwrap() + 1, classes.to_vec());
    sorted.sort_unstable();
    let all = (0..groups.pow(classes.len() as u32))
        .map(|n| (0..classes.len() as u32).map(|at| n / groups.pow(at) % groups).collect());
    all.filter(|labels: &Vec<i32>| {
        (0..groups).all(|g| {
            labels.iter().filter(|&&l| l == g).count() == sorted.iter().filter(|&&l| l == g).count()
        })
    })
    .collect()
}

#[test]
fn enumeration_matches_rescoring_every_arrangement() {
    for_cases(30, |random| {
        let method =
            [Ranker::Golub, Ranker::T, Ranker::Welch, Ranker::F, Ranker::Gs2, Ranker::Wilcoxon]
                [random.random_range(0..6)];
        let many = matches!(method, Ranker::F | Ranker::Gs2 | Ranker::Wilcoxon);
        let classes: &[i32] =
            if many { &[2, 0, 1, 1, 0, 2, 1] } else { &[0, 1, 1, 0, 1, 0, 1, 1, 0, 1] };
        let genes = random.random_range(1..40);
        let mut x = normals(random, genes, classes.len());
        if random.random() {
            (0..genes).step_by(3).for_each(|gene| x[(gene, gene % classes.len())] = f64::NAN);
        }
        let (found, observed) =
            (permute(&x, classes, method), rank(&x, classes, method).unwrap().relevance);
        let null: Vec<Vec<f64>> = arrangements(classes)
            .iter()
            .map(|labels| rank(&x, labels, method).unwrap().relevance)
            .collect();
        assert_eq!((found.exact, found.arrangements), (true, null.len()));
        let reaches =
            |value: f64, gene: usize| f64::from(value >= observed[gene] * (1.0 - 1e-9) - 1e-12);
        let average = |count: &dyn Fn(&[f64]) -> f64| {
            mean(&null.iter().map(|values| count(values)).collect::<Vec<_>>())
        };
        let weaker = |gene: usize| {
            (0..genes).filter(|&other| reaches(observed[gene], other) == 1.0).collect::<Vec<_>>()
        };
        let step: Vec<f64> = (0..genes)
            .map(|g| {
                average(&|null| reaches(weaker(g).iter().map(|&o| null[o]).fold(0.0, f64::max), g))
            })
            .collect();
        let listed = |values: &[f64], gene: usize| {
            values.iter().map(|&value| reaches(value, gene)).sum::<f64>()
        };
        let rate: Vec<f64> = (0..genes)
            .map(|g| found.null_share * average(&|null| listed(null, g)) / listed(&observed, g))
            .collect();
        for gene in 0..genes {
            let stronger = (0..genes).filter(|&other| reaches(observed[other], gene) == 1.0);
            assert_close(found.p_value[gene], average(&|null| reaches(null[gene], gene)), 1e-12);
            assert_close(
                found.p_fwer[gene],
                stronger.map(|other| step[other]).fold(0.0, f64::max),
                1e-12,
            );
            assert_close(
                found.fdr[gene],
                weaker(gene).iter().map(|&other| rate[other]).fold(1.0, f64::min),
                1e-12,
            );
        }
    });
}

#[test]
fn a_huge_statistic_still_counts_itself_and_a_bad_gene_changes_nothing() {
    let mut x = array![[1., 2., 3., 1e7, 1e7 + 1., 1e7 + 3.], [1., 5., 2., 4., 3., 9.]];
    for method in [Ranker::Welch, Ranker::T, Ranker::Golub] {
        assert_eq!(permute(&x, &[0, 0, 0, 1, 1, 1], method).p_value[0], 0.1);
    }
    let before = permute(&x, &[0, 0, 0, 1, 1, 1], Ranker::Welch);
    x.push_row(array![1., 1., 1., 3., 3., 3.].view()).unwrap();
    let after = permute(&x, &[0, 0, 0, 1, 1, 1], Ranker::Welch);
    assert_identical(&after.p_fwer, &[before.p_fwer, vec![f64::NAN]].concat());
}

#[test]
fn sampled_p_values_follow_the_ranker_on_any_threads() {
    for_cases(1, |random| {
        let (x, data) =
            (normals(random, 40, 120), Data { strata: Vec::new(), ..Data::random(random, 120, 2) });
        for method in [Ranker::Moderated, Ranker::Wilcoxon, Ranker::Sam, Ranker::Cox] {
            let y = if method == Ranker::Cox {
                data.view().into()
            } else {
                Labels::new(&data.group).into()
            };
            let options = PermuteOptions { method, permutations: 1999, ..Default::default() };
            assert_thread_free(|ctx| permute_genes(ctx, x.view().into(), y, &options));
            // Within one gene, these order the arrangements as the plain t does.
            let method =
                if matches!(method, Ranker::Sam | Ranker::Moderated) { Ranker::T } else { method };
            let expected = rank_genes(
                &ctx(),
                x.view().into(),
                y,
                &RankOptions { method, ..Default::default() },
            )
            .unwrap();
            let found = permute_genes(&ctx(), x.view().into(), y, &options).unwrap().p_value;
            assert_eq!(found.len(), expected.p_value.len());
            for (found, p) in found.into_iter().zip(expected.p_value) {
                // The error of sampling shrinks with the root of the p-value.
                assert_close(found, p, (0.15 / p.sqrt()).min(0.06 / p));
            }
        }
    });
}

#[test]
fn parts_add_up_to_the_whole_run_and_to_nothing_else() {
    use markerstat::merge_parts;
    use markerstat::rank::permute_genes_part;
    for_cases(10, |random| {
        let (x, y) = (
            normals(random, 40, 14),
            Labels::new(&[0, 1, 0, 1, 1, 0, 0, 1, 0, 1, 1, 0, 0, 0]).into(),
        );
        let options =
            PermuteOptions { permutations: random.random_range(1..4000), ..Default::default() };
        let part = |part, options| {
            permute_genes_part(&ctx(), x.view().into(), y, part, 3, options).unwrap()
        };
        let finish = |counted| {
            permute_genes(
                &ctx(),
                x.view().into(),
                y,
                &PermuteOptions { counted, ..options.clone() },
            )
        };
        let two = merge_parts(&ctx(), &part(2, &options), &part(0, &options)).unwrap();
        let all = merge_parts(&ctx(), &two, &part(1, &options)).unwrap();
        assert_identical(&finish(all).unwrap(), &finish(Default::default()).unwrap());
        assert_refused(merge_parts(&ctx(), &two, &part(0, &options)), "part 1 is in both");
        let reseeded = PermuteOptions { seed: 2, ..options.clone() };
        assert_refused(merge_parts(&ctx(), &two, &part(1, &reseeded)), "other settings");
        assert_refused(finish(two), "has 2 of the 3 parts");
    });
}
