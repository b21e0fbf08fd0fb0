//! What the multivariate rankers share: relevance, and the scores that an order gives.

use crate::base::numeric::moments::map_moments;
use crate::rank::score::{GeneStatus, Null, Score};
use crate::rank::univariate::class_moments::Anova;
use crate::{Context, Matrix, Result};

/// Each gene's F statistic. A gene that varies only between classes is as relevant as can be.
pub(crate) fn f_statistics(ctx: &Context, x: &Matrix, classes: &[Vec<usize>]) -> Result<Vec<f64>> {
    map_moments(ctx, x, classes, |gene| Anova::omnibus(gene).score().statistic.min(1e100))
}

/// Scores from genes in order, best first, each with its statistic and effect size. The genes that
/// are not listed do not vary.
pub(crate) fn from_order(
    ctx: &Context,
    genes: usize,
    order: impl Iterator<Item = (usize, f64, f64)>,
) -> Result<Vec<Score>> {
    let constant = Score::failed(GeneStatus::ZeroVariance, f64::NAN);
    let mut scores = ctx.collect(std::iter::repeat_n(constant, genes), "the genes' scores")?;
    for (better, (gene, statistic, effect)) in order.enumerate() {
        scores[gene] = Score {
            relevance: (genes - better) as f64,
            ..Score::new(statistic, effect, Null::Unknown)
        };
    }
    Ok(scores)
}
