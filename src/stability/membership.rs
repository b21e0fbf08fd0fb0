//! Checked gene sets without repeats.

use crate::base::runtime::error::ensure;
use crate::{Context, Result, Sets};

/// Sets whose genes are renumbered in order of appearance, so that unchosen genes cost nothing.
pub(super) struct Membership {
    pub sets: Sets,
    /// How many sets hold each gene.
    pub counts: Vec<f64>,
}

impl Membership {
    pub fn new(ctx: &Context, given: &Sets, n_genes: usize) -> Result<Self> {
        given.validate("sets")?;
        let count = given.sizes.len();
        ensure!(count >= 2, "sets: has {count}, but stability needs at least 2 sets");
        ensure!(n_genes > 0, "n_genes: must be at least 1");
        let span =
            given.members.iter().max().map_or(0, |&most| most.saturating_add(1).min(n_genes));
        // Numbers far apart, such as a database's, are looked up among those that occur.
        let mut distinct = Vec::new();
        if span / 16 > given.members.len() {
            distinct = ctx.collect(given.members.iter().copied(), "the sets")?;
            distinct.sort_unstable();
            distinct.dedup();
        }
        let is_direct = distinct.is_empty();
        let place =
            |gene| if is_direct { gene } else { distinct.partition_point(|&own| own < gene) };
        // Per gene: its new number, and the last set that held it, counted from 1.
        let mut seen: Vec<[usize; 2]> =
            ctx.zeros(if is_direct { span } else { distinct.len() }, "the genes' counts")?;
        let mut sets =
            Sets { members: ctx.reserve(given.members.len(), "the sets")?, sizes: Vec::new() };
        let mut counts = Vec::new();
        for (index, set) in given.iter().enumerate() {
            let start = sets.members.len();
            for &gene in set {
                ensure!(
                    gene < n_genes,
                    "sets: set {} holds gene {}, but n_genes is {n_genes}",
                    ctx.position(index),
                    ctx.position(gene)
                );
                let [number, last_set] = &mut seen[place(gene)];
                if *last_set == 0 {
                    *number = counts.len();
                    counts.push(0.0);
                }
                if std::mem::replace(last_set, index + 1) != index + 1 {
                    counts[*number] += 1.0;
                    sets.members.push(*number);
                }
            }
            sets.sizes.push(sets.members.len() - start);
        }
        Ok(Self { sets, counts })
    }
}
