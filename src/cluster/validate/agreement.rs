//! How much two clusterings of the same items agree, from their contingency table.

use crate::base::runtime::context::begin;
use crate::base::runtime::error::ensure;
use crate::{Context, MISSING, Result};

/// Indices of agreement; NaN where a denominator is zero.
#[derive(Debug, Clone, PartialEq)]
pub struct Agreement {
    /// The root of the pairs on which the two disagree, over the pairs together in the truth; 0 is perfect.
    pub minkowski: f64,
    /// The pairs together in both, over those together in either.
    pub jaccard: f64,
    /// The share of pairs on which they agree.
    pub rand: f64,
    /// The same corrected for chance (Hubert and Arabie 1985).
    pub adjusted_rand: f64,
    /// The mutual information over the mean of the two entropies.
    pub nmi: f64,
}

/// Compares a clustering with the truth. An item with a missing label is a cluster of its own.
///
/// Takes time n log n.
pub fn compare_clusterings(ctx: &Context, truth: &[i32], found: &[i32]) -> Result<Agreement> {
    begin!(ctx);
    let count = truth.len();
    ensure!(found.len() == count, "found: has {} entries, but truth has {count}", found.len());
    ensure!(count >= 2, "truth: has {count} entries, but at least 2 are needed");
    // The pairs within the cells, and the entropy, of the table that two labellings make.
    let table = |ctx: &Context, first: &[i32], second: &[i32]| -> Result<(f64, f64)> {
        let assigned = first.iter().zip(second).filter(|&(&a, &b)| a != MISSING && b != MISSING);
        let mut cells = ctx.collect(
            assigned.map(|(&a, &b)| i64::from(a) << 32 | i64::from(b as u32)),
            "the contingency table",
        )?;
        cells.sort_unstable();
        let sizes = cells.chunk_by(|a, b| a == b).map(|cell| cell.len() as f64);
        let (pairs, weight) = sizes.fold((0.0, 0.0), |(pairs, weight), size| {
            (pairs + size * (size - 1.0) / 2.0, weight + size / count as f64 * size.ln())
        });
        Ok((pairs, (count as f64).ln() - weight))
    };
    let sides = [(truth, truth), (found, found), (truth, found)];
    let tables = ctx.map(30 * count, 3, |ctx, side| table(ctx, sides[side].0, sides[side].1))?;
    let [(in_truth, truth_entropy), (in_found, found_entropy), (in_both, joint_entropy)] =
        [0, 1, 2].map(|side| tables[side]);
    let all = count as f64 * (count as f64 - 1.0) / 2.0;
    let disagree = in_truth + in_found - 2.0 * in_both;
    let chance = in_truth * in_found / all;
    Ok(Agreement {
        minkowski: if in_truth > 0.0 { (disagree / in_truth).sqrt() } else { f64::NAN },
        jaccard: in_both / (in_both + disagree),
        rand: 1.0 - disagree / all,
        adjusted_rand: (in_both - chance) / (in_truth.midpoint(in_found) - chance),
        nmi: (2.0 - 2.0 * joint_entropy / (truth_entropy + found_entropy)).clamp(0.0, 1.0),
    })
}
