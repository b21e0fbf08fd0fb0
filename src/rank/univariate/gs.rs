//! The scores GS1 and GS2 of Yang et al. (2006), in which each class counts alike whatever its size.

use super::blocks::map_blocks;
use crate::base::numeric::simd::{or_zero, sum_by};
use crate::base::numeric::standardize::{center, count_present, rescale};
use crate::rank::score::{GeneStatus, Null, Score};
use crate::{Context, Matrix, Result};

/// One class of one gene.
struct Class {
    mean: f64,
    absolute: f64,
    squared: f64,
}

/// GS2 if `squared`, else GS1: compactness over scatter, so smaller is better.
pub(crate) fn gs(
    ctx: &Context,
    x: &Matrix,
    classes: &[Vec<usize>],
    squared: bool,
) -> Result<Vec<Score>> {
    let columns = classes.concat();
    map_blocks(
        ctx,
        x,
        &columns,
        3,
        |_| Ok(Vec::new()),
        |_, summaries, genes, scores| {
            for (mut values, score) in genes.chunks_exact_mut(columns.len()).zip(scores) {
                center(values);
                rescale(values, 1.0);
                summaries.clear();
                for class in classes {
                    let own;
                    (own, values) = values.split_at_mut(class.len());
                    let count = count_present(own) as f64;
                    let mean = sum_by(own, or_zero) / count;
                    center(own);
                    let absolute = sum_by(own, |v| or_zero(v).abs());
                    let squares = sum_by(own, |v| or_zero(v * v));
                    summaries.extend((count > 0.0).then(|| Class {
                        mean,
                        absolute: absolute / count,
                        squared: squares / count,
                    }));
                }
                *score = score_classes(summaries, squared);
            }
            Ok(())
        },
    )
}

fn score_classes(classes: &mut [Class], squared: bool) -> Score {
    classes.sort_unstable_by(|a, b| a.mean.total_cmp(&b.mean));
    let mean = |value: &dyn Fn(&Class) -> f64| {
        classes.iter().map(value).sum::<f64>() / classes.len() as f64
    };
    let (grand, deviation) = (mean(&|class| class.mean), mean(&|class| class.absolute));
    if classes.len() < 2 {
        return Score::failed(GeneStatus::TooFewValues, f64::NAN);
    } else if deviation == 0.0 {
        return Score::failed(GeneStatus::ZeroVariance, f64::NAN);
    }
    let least_gap =
        classes.windows(2).map(|pair| pair[1].mean - pair[0].mean).fold(f64::INFINITY, f64::min);
    let scatter = mean(&|class| (class.mean - grand).powi(2)).sqrt() + least_gap / 2.0;
    // The mean square less the squared mean, taken so that nothing cancels.
    let unevenness = match squared {
        true => mean(&|class| {
            (class.absolute - deviation).powi(2) + (class.squared - class.absolute.powi(2)).max(0.0)
        }),
        false => mean(&|class| (class.absolute - deviation).powi(2)),
    };
    let compactness = (unevenness + deviation * deviation).sqrt() + unevenness.sqrt();
    let separation = scatter / compactness;
    Score { statistic: 1.0 / separation, ..Score::new(separation, separation, Null::Unknown) }
}
