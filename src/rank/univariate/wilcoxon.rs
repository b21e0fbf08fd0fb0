//! The Wilcoxon rank-sum test and, beyond two classes, the Kruskal-Wallis test.

use super::rank_sums::{BlockRanks, ClassRanks, map_rank_sums};
use crate::rank::score::{GeneStatus, Null, Score};
use crate::{Context, Matrix, Result};

pub(crate) fn wilcoxon(ctx: &Context, x: &Matrix, classes: &[Vec<usize>]) -> Result<Vec<Score>> {
    let all = 0..classes.len();
    map_rank_sums(ctx, x, classes, &[all], 1, |sums, all, score| {
        score[0] = from_rank_sums(sums, all[0])
    })
}

/// A centred sum of ranks, moved by half a rank towards zero for continuity.
pub(crate) fn corrected(excess: f64) -> f64 {
    (excess.abs() - 0.5).max(0.0).copysign(excess) + 0.0
}

fn from_rank_sums(
    sums: &[ClassRanks],
    BlockRanks { count: total, squares, .. }: BlockRanks,
) -> Score {
    let present = || sums.iter().filter(|class| class.count > 0.0);
    if present().count() < 2 {
        return Score::failed(GeneStatus::TooFewValues, f64::NAN);
    } else if squares == 0.0 {
        return Score::failed(GeneStatus::ZeroVariance, f64::NAN);
    }
    if let &[ClassRanks { count: first, .. }, ClassRanks { count: second, excess, .. }] = sums {
        let spread = (first * second * squares / (total * (total - 1.0))).sqrt();
        return Score {
            relevance: excess.abs(),
            ..Score::new(corrected(excess) / spread, 0.5 + excess / (first * second), Null::Normal)
        };
    }
    let between = present().map(|class| class.excess.powi(2) / class.count).sum::<f64>() / squares;
    Score::new(
        (total - 1.0) * between,
        between,
        Null::ChiSquare { df: present().count() as f64 - 1.0 },
    )
}
