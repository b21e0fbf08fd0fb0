use std::collections::BTreeSet;

use markerstat::study::{EnrichOptions, Enrichment, enrich};
use markerstat::{AdjustOptions, Context, NameSets, Result, adjust_p};
use rand::RngExt;

use crate::support::*;

fn run(
    ctx: &Context,
    genes: &[Vec<usize>],
    sets: &[Vec<usize>],
    universe: &[usize],
) -> Result<Enrichment> {
    let named = |genes: &[usize]| genes.iter().map(|gene| format!("g{gene}")).collect::<Vec<_>>();
    let sizes = |lists: &[Vec<usize>]| lists.iter().map(Vec::len).collect::<Vec<_>>();
    enrich(
        ctx,
        NameSets::new(&named(&genes.concat()), &sizes(genes)),
        NameSets::new(&named(&sets.concat()), &sizes(sets)),
        (&named(universe)).into(),
        &EnrichOptions::default(),
    )
}

fn choose(n: usize, k: usize) -> u128 {
    (0..k).fold(1, |ways, step| ways * n.saturating_sub(step) as u128 / (step + 1) as u128)
}

fn lists(random: &mut Random, count: usize, genes: usize) -> Vec<Vec<usize>> {
    let list = |_| {
        let range = random.random_range(1..genes);
        (0..random.random_range(0..2 * genes)).map(|_| random.random_range(0..range)).collect()
    };
    std::iter::once(vec![0]).chain((1..count).map(list)).collect()
}

#[test]
fn tests_match_exact_counting() {
    for_cases(100, |random| {
        let (genes, sets) = (lists(random, 4, 100), lists(random, 40, 100));
        let universe = lists(random, 3, 100).concat();
        let found = run(&ctx(), &genes, &sets, &universe).unwrap();
        let inside = |list: &[usize]| -> BTreeSet<usize> {
            list.iter().copied().filter(|gene| universe.contains(gene)).collect()
        };
        let total = inside(&universe).len();
        assert_eq!(found.universe_size, total);
        let mut enriched = vec![0; 40];
        for (signature, genes) in genes.iter().map(|genes| inside(genes)).enumerate() {
            let (drawn, tests) = (genes.len(), 40 * signature..40 * (signature + 1));
            let adjusted =
                adjust_p(&ctx(), &found.p_value[tests.clone()], &AdjustOptions::default());
            assert_eq!(found.p_adjusted[tests.clone()], adjusted.unwrap());
            assert_eq!(found.signature_size[signature], drawn);
            for (set, test) in tests.enumerate() {
                let members = inside(&sets[set]);
                let (size, overlap) = (members.len(), members.intersection(&genes).count());
                assert_eq!((found.size[set], found.overlap[test]), (size, overlap));
                let ways =
                    (overlap..=drawn).map(|k| choose(size, k) * choose(total - size, drawn - k));
                let p = ways.sum::<u128>() as f64 / choose(total, drawn) as f64;
                assert_close(found.p_value[test] / p, 1.0, 1e-11);
                // Near 1, rounding p costs its logarithm digits.
                assert_absolutely_close(found.log_p[test], p.ln(), 1e-15 - 1e-11 * p.ln());
                enriched[set] += usize::from(found.p_adjusted[test] <= 0.05);
            }
        }
        assert_eq!(found.n_enriched, enriched);
    });
}

#[test]
fn threads_change_nothing() {
    for_cases(1, |random| {
        let (genes, sets) = (lists(random, 8, 300), lists(random, 300, 300));
        assert_thread_free(|ctx| run(ctx, &genes, &sets, &Vec::from_iter(0..300)));
    });
}

#[test]
fn names_that_do_not_meet_are_refused() {
    assert_refused(run(&ctx(), &[vec![1]], &[vec![1]], &[]), "universe: is empty");
    assert_refused(run(&ctx(), &[], &[vec![1]], &[1]), "genes: is empty");
    assert_refused(
        run(&ctx(), &[vec![2]], &[vec![1]], &[1]),
        "like \"g2\", and the universe like \"g1\"",
    );
    assert_refused(run(&ctx(), &[vec![1]], &[vec![2]], &[1]), "sets: none is in the universe");
}
