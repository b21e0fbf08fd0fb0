//! Ranks, medians and the largest of many numbers.

use super::sort::{Keyed, Sorter, append_keyed};

/// One thread's working memory for ranking many lists.
#[derive(Default)]
pub(crate) struct Ranks {
    sorter: Sorter,
    records: Vec<Keyed>,
}

impl Ranks {
    /// The values that are present with their positions, in ascending order.
    pub fn order(&mut self, values: &[f64]) -> &[Keyed] {
        self.records.clear();
        append_keyed(&mut self.records, values.iter().copied());
        self.sorter.sort(&mut self.records);
        &self.records
    }

    /// Replaces the values that are present by their ranks from 1; ties share their mean rank.
    pub fn midranks(&mut self, values: &mut [f64]) {
        let mut below = 0;
        for ties in self.order(values).chunk_by(|a, b| a.key == b.key) {
            let rank = below as f64 + (ties.len() + 1) as f64 / 2.0;
            ties.iter().for_each(|record| values[record.item as usize] = rank);
            below += ties.len();
        }
    }
}

/// The median of one or more values, none missing. Reorders them.
pub(crate) fn median(values: &mut [f64]) -> f64 {
    let is_odd = values.len() % 2 == 1;
    let (lower, &mut middle, _) = values.select_nth_unstable_by(values.len() / 2, f64::total_cmp);
    if is_odd { middle } else { lower.iter().copied().fold(f64::MIN, f64::max).midpoint(middle) }
}

/// The positions of the `count` largest values, none missing, from the largest on; ties keep their order.
pub(crate) fn largest(values: impl Iterator<Item = f64>, count: usize) -> Vec<usize> {
    let mut kept = Vec::new();
    let mut floor = f64::NEG_INFINITY;
    let trim = |kept: &mut Vec<(usize, f64)>| {
        kept.sort_by(|a, b| b.1.total_cmp(&a.1));
        kept.truncate(count);
        kept.last().map_or(f64::INFINITY, |least| least.1)
    };
    for (position, value) in values.enumerate() {
        if value > floor {
            kept.push((position, value));
            floor = if kept.len() >= 2 * count { trim(&mut kept) } else { floor };
        }
    }
    trim(&mut kept);
    kept.into_iter().map(|(position, _)| position).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{check, keys, numbers};

    #[test]
    fn midranks_match_counting_when_the_memory_is_reused() {
        check(150, prop::collection::vec((0..120_usize).prop_flat_map(keys), 1..4), |lists| {
            let mut ranks = Ranks::default();
            for values in lists {
                let mut found = values.clone();
                ranks.midranks(&mut found);
                for (value, rank) in values.iter().zip(found) {
                    let below = values.iter().filter(|&other| other < value).count() as f64;
                    let tied = values.iter().filter(|&other| other == value).count() as f64;
                    assert_eq!(rank.is_nan(), value.is_nan());
                    assert!(value.is_nan() || rank == below + (tied + 1.0) / 2.0, "{rank}");
                }
            }
        });
    }

    #[test]
    fn the_median_and_the_largest_match_a_full_sort() {
        check(300, ((1..80_usize).prop_flat_map(numbers), 0..30_usize), |(values, count)| {
            // Adding zero turns -0 into 0.
            let mut values: Vec<f64> = values.iter().map(|value| value.max(-3.0) + 0.0).collect();
            let len = values.len();
            let mut order: Vec<usize> = (0..len).collect();
            order.sort_by(|&a, &b| values[b].total_cmp(&values[a]));
            assert_eq!(largest(values.iter().copied(), count), order[..count.min(len)]);
            let middle = (values[order[len / 2]] + values[order[(len - 1) / 2]]) / 2.0;
            assert_eq!(median(&mut values), middle);
        });
    }
}
