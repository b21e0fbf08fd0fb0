//! Z-scores per gene.

use ndarray::{ArrayViewMut2, Axis};

use crate::base::counts::Expression;
use crate::base::data::element::Lines;
use crate::base::numeric::simd::vectorized;
use crate::base::numeric::standardize::{find_infinite, standardize};
use crate::base::runtime::context::begin;
use crate::base::runtime::error::ensure;
use crate::base::runtime::memory::prefer_huge_pages;
use crate::base::runtime::threads::ranges;
use crate::{Context, Matrix, Result};

/// Genes per task.
const BLOCK: usize = 32;

/// What [`standardize_genes`] found besides the scores.
#[derive(Debug, Clone, PartialEq)]
pub struct Standardized {
    /// Genes without any spread. Their scores are zero.
    pub constant: Vec<usize>,
}

/// Gives each gene mean 0 and standard deviation 1, writing gene after gene into `scores`.
///
/// Read counts are normalised and logged first. Missing values stay missing. Takes time linear in the size of `x`.
pub fn standardize_genes(ctx: &Context, x: Matrix, scores: &mut [f64]) -> Result<Standardized> {
    begin!(ctx);
    prepare_output(&x, scores, "scores")?;
    let expression = Expression::unfiltered(ctx, x)?;
    let x = expression.all();
    let rows = ctx.collect(0..x.rows(), "the genes")?;
    Ok(Standardized { constant: standardize_rows(ctx, &x, &rows, scores)? })
}

/// The same as [`standardize_genes`], but writing sample after sample, as R stores a matrix.
pub fn standardize_genes_by_sample(
    ctx: &Context,
    x: Matrix,
    scores: &mut [f64],
) -> Result<Standardized> {
    begin!(ctx);
    prepare_output(&x, scores, "scores")?;
    let expression = Expression::unfiltered(ctx, x)?;
    let x = expression.all();
    let (genes, samples) = (x.rows(), x.columns());
    let mut scores = ArrayViewMut2::from_shape((samples, genes), scores).expect("a checked length");
    let found = ctx.for_each_with(
        4 * x.len(),
        scores.axis_chunks_iter_mut(Axis(1), BLOCK).zip(ranges(genes, BLOCK)),
        |ctx| Ok((Vec::new(), ctx.zeros(BLOCK.min(genes) * samples, "a block of genes")?)),
        |ctx, (constant, block), (mut scores, rows)| {
            let block = &mut block[..rows.len() * samples];
            standardize_block(ctx, &x, rows.into(), block, constant)?;
            for (sample, mut scores) in scores.rows_mut().into_iter().enumerate() {
                let scores = scores.as_slice_mut().expect("a sample's genes lie together");
                scores
                    .iter_mut()
                    .enumerate()
                    .for_each(|(gene, score)| *score = block[gene * samples + sample]);
            }
            Ok(())
        },
    )?;
    let mut constant: Vec<usize> = found.into_iter().flat_map(|(constant, _)| constant).collect();
    constant.sort_unstable();
    Ok(Standardized { constant })
}

pub(super) fn prepare_output(x: &Matrix, scores: &mut [f64], argument: &str) -> Result<()> {
    x.ensure_not_empty()?;
    ensure!(
        scores.len() == x.len(),
        "{argument}: holds {} values, but x has {}",
        scores.len(),
        x.len()
    );
    prefer_huge_pages(scores);
    Ok(())
}

/// Writes the z-scores of these rows, and returns the rows that are constant.
pub(crate) fn standardize_rows(
    ctx: &Context,
    x: &Matrix,
    rows: &[usize],
    scores: &mut [f64],
) -> Result<Vec<usize>> {
    let samples = x.columns();
    let work = 3 * scores.len();
    let blocks = rows.chunks(BLOCK).zip(scores.chunks_mut(BLOCK * samples));
    let found = ctx.for_each_with(
        work,
        blocks,
        |_| Ok(Vec::new()),
        |ctx, constant, (rows, scores)| standardize_block(ctx, x, rows.into(), scores, constant),
    )?;
    let mut constant = found.concat();
    constant.sort_unstable();
    Ok(constant)
}

fn standardize_block(
    ctx: &Context,
    x: &Matrix,
    rows: Lines,
    scores: &mut [f64],
    constant: &mut Vec<usize>,
) -> Result<()> {
    vectorized(
        #[inline(always)]
        || {
            x.copy_rows(rows.clone(), 0..x.columns(), scores);
            for (row, values) in rows.iter().zip(scores.chunks_exact_mut(x.columns())) {
                x.ensure_finite(ctx, row, find_infinite(values).into_iter())?;
                if !standardize(values) {
                    constant.push(row);
                }
            }
            Ok(())
        },
    )
}
