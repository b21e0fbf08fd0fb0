//! Stable sorting of numbers by distribution, several times faster than by comparison.

use std::ops::Range;

use bytemuck::Zeroable;

use crate::base::runtime::context::Context;
use crate::base::runtime::error::{Result, ensure};
use crate::base::runtime::threads::split_by;

/// A number, never NaN, with the item it belongs to and a spare field for the caller.
#[derive(Debug, Clone, Copy, PartialEq, Zeroable)]
pub(crate) struct Keyed {
    pub key: f64,
    pub item: u32,
    pub tag: u32,
}

/// The most records that one sort takes, since items are numbered in 32 bits.
pub(crate) const MAX_RECORDS: usize = i32::MAX as usize;
/// Runs up to this length are left to the final insertion sort.
const SHORT: usize = 20;
/// Keys that stay crowded after this many distributions are sorted by comparison.
const MAX_DEPTH: u8 = 4;

/// One thread's working memory for sorting many short lists.
#[derive(Default)]
pub(crate) struct Sorter {
    spare: Vec<Keyed>,
    ends: Vec<u32>,
    crowded: Vec<(Range<usize>, u8)>,
}

impl Sorter {
    /// Sorts by ascending key, keeping the order of ties.
    pub fn sort(&mut self, records: &mut [Keyed]) {
        if records.len() > SHORT {
            self.crowded.push((0..records.len(), 0));
        }
        while let Some((run, depth)) = self.crowded.pop() {
            self.distribute(&mut records[run.clone()], run.start, depth);
        }
        for next in 1..records.len() {
            let record = records[next];
            let mut place = next;
            while place > 0 && records[place - 1].key > record.key {
                records[place] = records[place - 1];
                place -= 1;
            }
            records[place] = record;
        }
    }

    /// Deals a run into evenly spaced slots, and queues the slots that are still crowded.
    fn distribute(&mut self, run: &mut [Keyed], offset: usize, depth: u8) {
        let (mut least, mut most) = (run[0].key, run[0].key);
        for record in run.iter() {
            least = if record.key < least { record.key } else { least };
            most = if record.key > most { record.key } else { most };
        }
        if least == most {
            return;
        }
        let slots = 2 * run.len();
        let scale = (slots - 1) as f64 / (most - least);
        if depth == MAX_DEPTH || !scale.is_normal() {
            // Adding zero makes -0 and 0 tie.
            return run.sort_by(|a, b| (a.key + 0.0).total_cmp(&(b.key + 0.0)));
        }
        // Adding 2^52 leaves the nearest integer in the low bits, without a checked conversion.
        let slot =
            |key: f64| ((key - least) * scale + (1_u64 << 52) as f64).to_bits() as u32 as usize;
        self.spare.clear();
        self.spare.extend_from_slice(run);
        self.ends.clear();
        self.ends.resize(slots, 0);
        let ends = self.ends.as_mut_slice();
        run.iter().for_each(|record| ends[slot(record.key)] += 1);
        let mut start = 0;
        for end in ends.iter_mut() {
            let count = std::mem::replace(end, start as u32) as usize;
            if count > SHORT {
                self.crowded.push((offset + start..offset + start + count, depth + 1));
            }
            start += count;
        }
        for record in &self.spare {
            let end = &mut ends[slot(record.key)];
            run[*end as usize] = *record;
            *end += 1;
        }
    }
}

/// Sorts any number of records, on threads: a sample sort into buckets that fit the cache.
pub(crate) fn sort(ctx: &Context, records: &mut [Keyed]) -> Result<()> {
    const CHUNK: usize = 16_384;
    const BUCKETS: usize = 128;
    const SAMPLES_PER_BUCKET: usize = 16;
    let len = records.len();
    if len <= 2 * CHUNK {
        Sorter::default().sort(records);
        return Ok(());
    }
    let step = len / (BUCKETS * SAMPLES_PER_BUCKET);
    let mut sample: Vec<f64> = records.iter().step_by(step).map(|record| record.key).collect();
    sample.sort_unstable_by(f64::total_cmp);
    let floors: [f64; BUCKETS] = std::array::from_fn(|b| sample[b * sample.len() / BUCKETS]);

    let mut dealt: Vec<Keyed> = ctx.zeros(len, "a sort")?;
    let mut bounds = vec![[0_usize; BUCKETS + 1]; len.div_ceil(CHUNK)];
    let chunks = records.chunks(CHUNK).zip(dealt.chunks_mut(CHUNK)).zip(&mut bounds);
    ctx.for_each(8 * len, chunks, |_, ((chunk, dealt), bounds)| {
        let mut buckets = [0_u8; CHUNK];
        // Eight binary searches at a time hide each other's latency.
        for (records, buckets) in chunk.chunks(8).zip(buckets.as_chunks_mut::<8>().0) {
            let keys: [f64; 8] = std::array::from_fn(|i| records.get(i).map_or(0.0, |r| r.key));
            let mut found = [0_usize; 8];
            for shift in (0..BUCKETS.ilog2()).rev() {
                for (found, key) in found.iter_mut().zip(keys) {
                    *found +=
                        usize::from(floors[(*found + (1 << shift)) % BUCKETS] <= key) << shift;
                }
            }
            *buckets = found.map(|bucket| bucket as u8);
        }
        buckets[..chunk.len()].iter().for_each(|&bucket| bounds[usize::from(bucket) + 1] += 1);
        (0..BUCKETS).for_each(|bucket| bounds[bucket + 1] += bounds[bucket]);
        let mut next = *bounds;
        for (record, &bucket) in chunk.iter().zip(&buckets) {
            dealt[next[usize::from(bucket)]] = *record;
            next[usize::from(bucket)] += 1;
        }
        Ok(())
    })?;

    let sizes = (0..BUCKETS).map(|b| bounds.iter().map(|bounds| bounds[b + 1] - bounds[b]).sum());
    let buckets = split_by(records, sizes).enumerate();
    ctx.for_each_with(
        10 * len,
        buckets,
        |_| Ok(Sorter::default()),
        |_, sorter, (b, bucket)| {
            let mut filled = 0;
            for (dealt, bounds) in dealt.chunks(CHUNK).zip(&bounds) {
                let part = &dealt[bounds[b]..bounds[b + 1]];
                bucket[filled..][..part.len()].copy_from_slice(part);
                filled += part.len();
            }
            sorter.sort(bucket);
            Ok(())
        },
    )
    .map(drop)
}

/// The keys that are not NaN with their positions, in ascending order; ties keep their order.
pub(crate) fn sorted(
    ctx: &Context,
    keys: impl ExactSizeIterator<Item = f64>,
) -> Result<Vec<Keyed>> {
    ensure!(keys.len() <= MAX_RECORDS, "at most {MAX_RECORDS} values can be put in order");
    let mut records = ctx.reserve(keys.len(), "a sort")?;
    append_keyed(&mut records, keys);
    sort(ctx, &mut records)?;
    Ok(records)
}

/// Filtering afterwards keeps the first loop free of branches.
#[inline]
pub(super) fn append_keyed(records: &mut Vec<Keyed>, keys: impl Iterator<Item = f64>) {
    records.extend(keys.enumerate().map(|(item, key)| Keyed { key, item: item as u32, tag: 0 }));
    records.retain(|record| !record.key.is_nan());
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{check, keys};

    fn compare((keys, threads): (Vec<f64>, usize)) {
        let mut expected: Vec<usize> = (0..keys.len()).filter(|&at| !keys[at].is_nan()).collect();
        expected.sort_by(|&a, &b| keys[a].partial_cmp(&keys[b]).unwrap());
        let found = sorted(&Context::new().with_threads(threads), keys.iter().copied()).unwrap();
        assert_eq!(found.len(), expected.len());
        for (record, at) in found.iter().zip(expected) {
            assert_eq!((record.item as usize, record.key.to_bits()), (at, keys[at].to_bits()));
        }
    }

    #[test]
    fn short_lists_sort_as_by_stable_comparison() {
        let len = prop_oneof![0..2 * SHORT, 0..600_usize];
        check(400, (len.prop_flat_map(keys), Just(1)), compare);
    }

    #[test]
    fn lists_that_need_buckets_sort_as_by_stable_comparison() {
        check(12, ((37_000..52_000_usize).prop_flat_map(keys).no_shrink(), 1..4_usize), compare);
    }
}
