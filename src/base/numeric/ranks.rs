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
