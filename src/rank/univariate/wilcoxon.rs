//! The Wilcoxon rank-sum test and, beyond two classes, the Kruskal-Wallis test.

use super::blocks::map_blocks;
use crate::base::numeric::ranks::Ranks;
use crate::base::numeric::simd::{or_zero, sum_by};
use crate::base::numeric::standardize::count_present;
use crate::rank::score::{GeneStatus, Null, Score};
use crate::{Context, Matrix, Result};

pub(crate) fn wilcoxon(ctx: &Context, x: &Matrix, classes: &[Vec<usize>]) -> Result<Vec<Score>> {
    let columns = classes.concat();
    map_blocks(
        ctx,
        x,
        &columns,
        10,
        |_| Ok((Ranks::default(), Vec::new())),
        |_, (ranks, sums), genes, scores| {
            for (values, score) in genes.chunks_exact_mut(columns.len()).zip(scores) {
                ranks.midranks(values);
                let mut rest = &*values;
                sums.clear();
                sums.extend(classes.iter().map(|class| {
                    let (own, later) = rest.split_at(class.len());
                    rest = later;
                    (count_present(own) as f64, sum_by(own, or_zero))
                }));
                let total: f64 = sums.iter().map(|(count, _)| count).sum();
                let middle = (total + 1.0) / 2.0;
                sums.iter_mut().for_each(|(count, sum)| *sum -= *count * middle);
                *score = from_rank_sums(
                    sums,
                    total,
                    sum_by(values, |rank| or_zero(rank - middle).powi(2)),
                );
            }
            Ok(())
        },
    )
}

/// `sums` has each class's count and its sum of centred ranks; `squares` allows for ties.
fn from_rank_sums(sums: &[(f64, f64)], total: f64, squares: f64) -> Score {
    let present = || sums.iter().filter(|(count, _)| *count > 0.0);
    if present().count() < 2 {
        return Score::failed(GeneStatus::TooFewValues, f64::NAN);
    } else if squares == 0.0 {
        return Score::failed(GeneStatus::ZeroVariance, f64::NAN);
    }
    if let &[(first, _), (second, excess)] = sums {
        let spread = (first * second * squares / (total * (total - 1.0))).sqrt();
        let z = (excess.abs() - 0.5).max(0.0).copysign(excess) / spread;
        return Score {
            relevance: excess.abs(),
            ..Score::new(z + 0.0, 0.5 + excess / (first * second), Null::Normal)
        };
    }
    let between = present().map(|(count, sum)| sum * sum / count).sum::<f64>() / squares;
    Score::new(
        (total - 1.0) * between,
        between,
        Null::ChiSquare { df: present().count() as f64 - 1.0 },
    )
}
