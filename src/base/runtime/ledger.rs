//! What memory a call holds.
//!
//! Buffers are plain vectors, which do not say when they are freed, and a library must leave the
//! allocator to its host. But a buffer is known to be gone once the allocator hands out any of its
//! addresses again, as it soon does in a loop. Until then it counts, so the total errs on the safe side.

use std::collections::BTreeMap;
use std::ops::Range;

struct Entry {
    end: usize,
    stage: usize,
    by_helper: bool,
}

#[derive(Default)]
pub(super) struct Ledger {
    /// Disjoint blocks, by their first address.
    blocks: BTreeMap<usize, Entry>,
    pub total: usize,
    stage: usize,
    /// The bytes that the current stage holds, and the most that it has held.
    of_stage: usize,
    pub stage_peak: usize,
}

impl Ledger {
    pub fn add(&mut self, block: Range<usize>, by_helper: bool) {
        self.remove(block.clone());
        self.total += block.len();
        self.of_stage += block.len();
        self.stage_peak = self.stage_peak.max(self.of_stage);
        self.blocks.insert(block.start, Entry { end: block.end, stage: self.stage, by_helper });
    }

    /// Forgets every block that has any of these addresses.
    pub fn remove(&mut self, block: Range<usize>) {
        while let Some((&start, entry)) = self.blocks.range(..block.end).next_back() {
            if entry.end <= block.start {
                break;
            }
            self.total -= entry.end - start;
            self.of_stage -= if entry.stage == self.stage { entry.end - start } else { 0 };
            self.blocks.remove(&start);
        }
    }

    pub fn begin_stage(&mut self) {
        self.stage += 1;
        (self.of_stage, self.stage_peak) = (0, 0);
    }

    /// The working memory of the helper threads ends with them.
    pub fn end_helpers(&mut self) {
        self.blocks.retain(|start, entry| {
            self.total -= if entry.by_helper { entry.end - start } else { 0 };
            !entry.by_helper
        });
        self.begin_stage();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_counts_until_its_addresses_are_used_again_or_its_helper_ends() {
        let mut ledger = Ledger::default();
        [0..100, 100..150, 200..300].into_iter().for_each(|block| ledger.add(block, false));
        assert_eq!(ledger.total, 250);
        ledger.begin_stage();
        ledger.add(140..210, false);
        ledger.add(500..900, true);
        ledger.add(500..600, true);
        assert_eq!((ledger.total, ledger.stage_peak), (270, 470));
        ledger.end_helpers();
        assert_eq!(ledger.total, 170);
    }
}
