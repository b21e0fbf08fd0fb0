//! A score for each gene set in each sample.

use super::membership::Universe;
use crate::base::counts::Expression;
use crate::base::numeric::simd::vectorized;
use crate::base::numeric::standardize::z_scores;
use crate::base::runtime::context::begin;
use crate::base::runtime::error::ensure;
use crate::{Context, Matrix, NameSets, Names, Result};

/// Genes that are standardised, and sets that are summed, per task.
const BLOCK: usize = 32;

/// Settings of [`score_sets`].
#[derive(Debug, Clone)]
pub struct ScoreOptions {
    /// A set with fewer genes that are in the matrix and vary is left out. Default: 1.
    pub min_size: usize,
}

impl Default for ScoreOptions {
    fn default() -> Self {
        Self { min_size: 1 }
    }
}

/// A matrix with sets in rows, which any ranker takes.
#[derive(Debug, Clone, PartialEq)]
pub struct SetScores {
    /// The sets that were scored.
    pub sets: Vec<usize>,
    /// How many genes each of them has in the matrix.
    pub size: Vec<usize>,
    /// The scores, set after set.
    pub scores: Vec<f64>,
}

/// Scores each set in each sample by the sum of its genes' z-scores over the root of their number
/// (Lee et al. 2008).
///
/// A missing value counts as average. Of rows that share a name the first is used, and of counts only
/// genes with enough reads. Takes time linear in the sets' sizes times the samples.
pub fn score_sets(
    ctx: &Context,
    x: Matrix,
    sets: NameSets,
    options: &ScoreOptions,
) -> Result<SetScores> {
    begin!(ctx);
    let expression = Expression::new(ctx, x)?;
    let (x, samples, names) =
        (expression.expressed(), x.columns(), Universe::names_of(ctx, "x", &expression)?);
    let members = Universe::new("x", Names::of_bytes(&names))?.find(ctx, sets, "sets")?;
    let mut used = ctx.collect(members.members.iter().copied(), "the sets")?;
    used.sort_unstable();
    used.dedup();
    let mut z = x.copy_finite(ctx, &used, &ctx.collect(0..samples, "the samples")?)?;
    let mut spreads: Vec<f64> = ctx.zeros(used.len(), "the genes")?;
    ctx.for_each(
        3 * z.len(),
        z.chunks_mut(BLOCK * samples).zip(spreads.chunks_mut(BLOCK)),
        |_, (genes, spreads)| {
            spreads.copy_from_slice(&z_scores(genes, samples).1);
            Ok(())
        },
    )?;
    let mut line_of: Vec<usize> = ctx.zeros(x.rows(), "the genes")?;
    used.iter().enumerate().for_each(|(line, &gene)| line_of[gene] = line);
    let size_of = |set: &[usize]| set.iter().filter(|&&gene| spreads[line_of[gene]] > 0.0).count();
    let kept = members.iter().enumerate().map(|(number, set)| (number, size_of(set), set));
    let kept = ctx.collect(kept.filter(|set| set.1 >= options.min_size.max(1)), "the sets")?;
    ensure!(
        !kept.is_empty(),
        "sets: none has {} genes that are in x and vary",
        options.min_size.max(1)
    );

    let mut scores: Vec<f64> = ctx.zeros(kept.len().saturating_mul(samples), "the sets' scores")?;
    let tasks = kept.chunks(BLOCK).zip(scores.chunks_mut(BLOCK * samples));
    ctx.for_each(members.members.len() * samples / 4, tasks, |_, (sets, scores)| {
        vectorized(
            #[inline(always)]
            || {
                for (&(_, size, set), scores) in sets.iter().zip(scores.chunks_exact_mut(samples)) {
                    for &gene in set {
                        scores
                            .iter_mut()
                            .zip(&z[line_of[gene] * samples..])
                            .for_each(|(sum, z)| *sum += z);
                    }
                    let scale = (size as f64).sqrt().recip();
                    scores.iter_mut().for_each(|sum| *sum *= scale);
                }
            },
        );
        Ok(())
    })?;
    let (sets, size) = kept.iter().map(|set| (set.0, set.1)).unzip();
    Ok(SetScores { sets, size, scores })
}
