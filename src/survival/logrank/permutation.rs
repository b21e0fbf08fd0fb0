//! The permutation distribution of the log-rank chi-square, within strata.

use std::cmp::Ordering;

use super::sums::Sums;
use super::weights::{Contribution, Weighting};
use crate::base::data::bits::ones;
use crate::base::resample::driver::{tally, tie_floor};
use crate::base::resample::relabel::{Block, Relabelling};
use crate::survival::risk_sets::timeline::{Stratum, Timeline};
use crate::{Context, Result};

/// The subjects whose labels are exchanged, in an order that depends on neither the order of the
/// rows nor the codes of groups and strata, so that a sampled p-value does not either.
pub(crate) struct Exchange {
    /// The strata's records in time order. Each stratum starts a new word of the bit set.
    pub contributions: Vec<Contribution>,
    /// How many words of the bit set each stratum takes.
    words: Vec<usize>,
    /// Each subject's exit and entry among the contributions; the same if there are no entry times.
    pub subjects: Vec<[usize; 2]>,
    pub blocks: Vec<Block>,
    /// The groups' trend scores in their new order, if any.
    trend: Vec<f64>,
}

/// One stratum's records that take part.
struct Part {
    contributions: Vec<Contribution>,
    subjects: Vec<[usize; 2]>,
    /// Subjects per group.
    sizes: Vec<usize>,
}

impl Exchange {
    /// Only the groups marked `informative` take part.
    pub fn new(
        ctx: &Context,
        timeline: &Timeline,
        weighting: &Weighting,
        informative: &[bool],
        trend: &[f64],
    ) -> Result<Self> {
        let rows = timeline.records.iter().map(|record| record.item as usize + 1).max();
        let mut entry_of = ctx.zeros(rows.unwrap_or(0), "a permutation")?;
        let mut parts = Vec::new();
        for stratum in timeline.strata() {
            let part = Part::new(
                ctx,
                &stratum,
                weighting,
                informative,
                timeline.has_entries,
                &mut entry_of,
            )?;
            // A stratum of one group adds nothing under any labelling.
            if part.sizes.iter().filter(|&&size| size > 0).count() > 1 {
                parts.push(part);
            }
        }
        parts.sort_by(Part::compare);

        let mut groups: Vec<usize> =
            (0..informative.len()).filter(|&group| informative[group]).collect();
        groups.sort_by_cached_key(|&group| {
            let sizes: Vec<usize> = parts.iter().map(|part| part.sizes[group]).collect();
            (sizes.iter().sum::<usize>(), sizes)
        });
        let trend = groups.iter().filter_map(|&group| trend.get(group).copied()).collect();
        let placed = &groups[..groups.len() - 1];

        let padded = |part: &Part| part.contributions.len().next_multiple_of(64);
        let mut contributions = ctx.reserve(parts.iter().map(padded).sum(), "a permutation")?;
        let mut subjects =
            ctx.reserve(parts.iter().map(|part| part.subjects.len()).sum(), "a permutation")?;
        for part in &parts {
            let start = contributions.len();
            subjects.extend(part.subjects.iter().map(|places| places.map(|place| start + place)));
            contributions.extend(&part.contributions);
            contributions.resize(start + padded(part), Contribution::default());
        }
        let block = |part: &Part| Block {
            subjects: part.subjects.len(),
            sizes: placed.iter().map(|&group| part.sizes[group]).collect(),
        };
        let words = parts.iter().map(|part| padded(part) / 64).collect();
        Ok(Self {
            contributions,
            words,
            subjects,
            blocks: parts.iter().map(block).collect(),
            trend,
        })
    }

    /// The contribution of the arrangements that reach an observed chi-square.
    pub fn p_value(&self, ctx: &Context, relabelling: &Relabelling, observed: f64) -> Result<f64> {
        let floor = tie_floor(observed);
        let groups = self.blocks[0].sizes.len();
        let placed: usize = self.blocks.iter().flat_map(|block| &block.sizes).sum();
        let work =
            100 + placed * (10 + groups / 4) + self.contributions.len() / 64 + groups.pow(3) / 8;
        let new_state = |ctx: &Context| {
            let chosen: Vec<u64> = ctx.zeros(self.contributions.len() / 64, "a permutation")?;
            let labels: Vec<u8> = ctx.zeros(self.contributions.len(), "a permutation")?;
            Ok((relabelling.pool(ctx)?, chosen, labels, Sums::new(groups)))
        };
        let hits =
            tally(ctx, 0..relabelling.count, work, 1, new_state, |_, state, number, hits| {
                let (pool, chosen, labels, sums) = state;
                // A bit set puts the placed records back in time order.
                relabelling.arrange(number, pool, |subject, group| {
                    for place in self.subjects[subject] {
                        chosen[place / 64] |= 1 << (place % 64);
                        labels[place] = group as u8;
                    }
                });
                sums.clear();
                let mut words = chosen.iter_mut().enumerate();
                for &count in &self.words {
                    sums.add_stratum(|adder| {
                        for (index, word) in words.by_ref().take(count) {
                            for place in ones(std::mem::take(word)).map(|bit| 64 * index + bit) {
                                adder.add(usize::from(labels[place]), &self.contributions[place]);
                            }
                        }
                    });
                }
                sums.link();
                hits[0] += u64::from(sums.chi_square(&self.trend).0 >= floor);
                Ok(())
            })?;
        Ok(relabelling.p_value(hits[0]))
    }
}

impl Part {
    fn new(
        ctx: &Context,
        stratum: &Stratum,
        weighting: &Weighting,
        informative: &[bool],
        has_entries: bool,
        entry_of: &mut [usize],
    ) -> Result<Self> {
        let mut contributions: Vec<Contribution> =
            ctx.reserve(stratum.records.len(), "a permutation")?;
        let mut subjects = ctx.reserve(stratum.subjects(), "a permutation")?;
        let mut sizes = vec![0; informative.len()];
        weighting.contributions(stratum, |record, contribution| {
            let row = record.item as usize;
            let place = contributions.len();
            if informative[record.group()] {
                contributions.push(contribution);
                if record.is_entry() {
                    entry_of[row] = place;
                } else {
                    subjects.push([place, if has_entries { entry_of[row] } else { place }]);
                    sizes[record.group()] += 1;
                }
            }
        });
        // Subjects that compare equal here are interchangeable.
        let key = |places: &[usize; 2]| {
            places.map(|place| [contributions[place].expected, contributions[place].score])
        };
        subjects.sort_by(|a, b| key(a).partial_cmp(&key(b)).unwrap_or(Ordering::Equal));
        Ok(Self { contributions, subjects, sizes })
    }

    fn compare(&self, other: &Self) -> Ordering {
        let sorted_sizes = |part: &Self| {
            let mut sizes = part.sizes.clone();
            sizes.sort_unstable();
            sizes
        };
        let by_scores = self.scores().partial_cmp(other.scores()).unwrap_or(Ordering::Equal);
        by_scores.then_with(|| sorted_sizes(self).cmp(&sorted_sizes(other)))
    }

    fn scores(&self) -> impl Iterator<Item = f64> {
        self.subjects.iter().flatten().map(|&place| self.contributions[place].score)
    }
}
