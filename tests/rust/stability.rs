use std::collections::BTreeSet;

use markerstat::stability::{Measure, Stability, StabilityOptions, stability};
use markerstat::{Result, Sets};
use rand::RngExt;
use rand::seq::index::sample;

use crate::support::*;

fn measure(sets: &[Vec<usize>], genes: usize, measure: Measure) -> Result<Stability> {
    stability(
        &ctx(),
        &sets.iter().collect(),
        genes,
        &StabilityOptions { measure, ..Default::default() },
    )
}

/// The mean over pairs of `similarity(intersection, one size, other size)`.
fn over_pairs(sets: &[Vec<usize>], similarity: impl Fn(f64, f64, f64) -> f64) -> f64 {
    let sets: Vec<BTreeSet<_>> = sets.iter().map(|set| set.iter().collect()).collect();
    let mut values = Vec::new();
    for (index, a) in sets.iter().enumerate() {
        let pair = |b: &BTreeSet<_>| {
            similarity(a.intersection(b).count() as f64, a.len() as f64, b.len() as f64)
        };
        values.extend(sets[..index].iter().map(pair));
    }
    mean(&values)
}

#[test]
fn measures_match_their_pairwise_definitions() {
    for_cases(200, |random| {
        let (genes, count) = (random.random_range(5..300), random.random_range(2..9));
        let set = |random: &mut Random| {
            (0..random.random_range(0..genes)).map(|_| random.random_range(0..genes)).collect()
        };
        let sets: Vec<Vec<usize>> = (0..count).map(|_| set(random)).collect();
        let check = |sets: &[Vec<usize>], which, similarity: &dyn Fn(f64, f64, f64) -> f64| {
            assert_absolutely_close(
                measure(sets, genes, which).unwrap().estimate,
                over_pairs(sets, similarity),
                1e-12,
            );
        };
        let d = genes as f64;
        let k = over_pairs(&sets, |_, a, b| (a + b) / 2.0);
        check(&sets, Measure::Jaccard, &|r, a, b| r / (a + b - r));
        check(&sets, Measure::Dice, &|r, a, b| 2.0 * r / (a + b));
        check(&sets, Measure::Overlap, &|r, a, b| r / a.min(b));
        check(&sets, Measure::Anhd, &|r, a, b| (a + b - 2.0 * r) / d);
        check(&sets, Measure::Nogueira, &|r, _, _| (r - k * k / d) / (k - k * k / d));
        let equal: Vec<Vec<usize>> =
            (0..count).map(|_| sample(random, genes, 4).into_vec()).collect();
        check(&equal, Measure::Kuncheva, &|r, k, _| (r * d - k * k) / (k * (d - k)));
    });
}

#[test]
fn disjoint_lists_look_stable_only_without_the_chance_correction() {
    let sets = [(0..10).collect(), (10..20).collect()];
    assert_close(measure(&sets, 1000, Measure::Anhd).unwrap().estimate, 0.02, 1e-15);
    assert_absolutely_close(
        measure(&sets, 1000, Measure::Kuncheva).unwrap().estimate,
        -1.0 / 99.0,
        1e-15,
    );
}

#[test]
fn empty_or_full_lists_are_undefined() {
    for set in [vec![], vec![0, 1, 2]] {
        for which in [Measure::Nogueira, Measure::Kuncheva] {
            assert!(measure(&[set.clone(), set.clone()], 3, which).unwrap().estimate.is_nan());
        }
    }
}

#[test]
fn the_interval_covers_the_true_stability() {
    let chances: Vec<f64> = (0..100).map(|gene| if gene < 10 { 0.8 } else { 0.05 }).collect();
    let spread = mean(&chances.iter().map(|p| p * (1.0 - p)).collect::<Vec<_>>());
    let truth = 1.0 - spread / (mean(&chances) * (1.0 - mean(&chances)));
    let mut covered = 0;
    for_cases(1000, |random| {
        let mut set = || (0..100).filter(|&gene| random.random_bool(chances[gene])).collect();
        let found =
            measure(&(0..100).map(|_| set()).collect::<Vec<_>>(), 100, Measure::Nogueira).unwrap();
        covered += usize::from(found.lower < truth && truth < found.upper);
    });
    assert!((925..=970).contains(&covered), "{covered}");
}

#[test]
fn threads_do_not_matter() {
    for_cases(1, |random| {
        let sets: Sets = (0..300).map(|_| sample(random, 5000, 80).into_vec()).collect();
        let options = StabilityOptions { measure: Measure::Jaccard, ..Default::default() };
        assert_thread_free(|ctx| stability(ctx, &sets, 5000, &options));
    });
}

#[test]
fn bad_input_is_named() {
    assert_refused(measure(&[vec![1]], 5, Measure::Dice), "at least 2 sets");
    assert_refused(measure(&[vec![1], vec![5]], 5, Measure::Dice), "set 2 holds gene 6");
    assert_refused(measure(&[vec![1], vec![1, 2]], 5, Measure::Kuncheva), "one size");
}
