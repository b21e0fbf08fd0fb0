//! Summarising each gene's moments, by the route that suits the matrix.

use super::dense;
use super::sparse::{ColumnSums, RowSums};
use super::summary::Moments;
use crate::base::data::entries::map_entries;
use crate::base::data::matrix::{Matrix, stored};
use crate::base::runtime::context::Context;
use crate::base::runtime::error::Result;

/// Applies `summarize` to each gene's moments. `classes` lists each class's columns, in ascending
/// order and possibly with repeats. An infinite value is an error.
pub(crate) fn map_moments<T: Clone + Default + Send>(
    ctx: &Context,
    x: &Matrix,
    classes: &[Vec<usize>],
    summarize: impl Fn(&[Moments]) -> T + Sync,
) -> Result<Vec<T>> {
    map(ctx, x, classes, false, 1, &|moments, result| result[0] = summarize(moments))
}

/// The same with the counts of detected values, and with `each` results for a gene.
pub(crate) fn map_detected<T: Clone + Default + Send>(
    ctx: &Context,
    x: &Matrix,
    classes: &[Vec<usize>],
    each: usize,
    summarize: impl Fn(&[Moments], &mut [T]) + Sync,
) -> Result<Vec<T>> {
    map(ctx, x, classes, true, each, &summarize)
}

fn map<T: Clone + Default + Send>(
    ctx: &Context,
    x: &Matrix,
    classes: &[Vec<usize>],
    detects: bool,
    each: usize,
    summarize: &(dyn Fn(&[Moments], &mut [T]) + Sync),
) -> Result<Vec<T>> {
    let zero = x.zero();
    let sums = match x.sparse() {
        None => None,
        Some(sparse) if sparse.has_columns => Some(ColumnSums::new(ctx, x, sparse, classes)?),
        Some(_) => {
            let rows = RowSums::new(ctx, classes)?;
            let new_state = |ctx: &Context| rows.workspace(ctx);
            return map_entries(
                ctx,
                x,
                &rows.columns,
                [4, each],
                new_state,
                &|_, own, _, entries, results| {
                    summarize(rows.moments(own, entries, zero), results);
                    Ok(())
                },
            );
        }
    };
    let samples: usize = if sums.is_some() { 0 } else { classes.iter().map(Vec::len).sum() };
    let block = dense::block_of(x, classes.len());
    let results = std::iter::repeat_n(T::default(), x.rows().saturating_mul(each));
    let mut results = ctx.collect(results, "the genes' scores")?;
    ctx.for_each_with(
        x.rows() * (samples / 2 + 20 * each * each),
        results.chunks_mut(block * each).enumerate(),
        |ctx| {
            Ok((
                dense::Block::new(ctx, block, classes.len())?,
                ctx.zeros(classes.len(), "the classes")?,
            ))
        },
        |ctx, (own, moments), (index, results)| {
            let genes = index * block..index * block + results.len() / each;
            if sums.is_none() {
                own.accumulate(x, genes.clone(), classes, detects.then_some(zero));
            }
            for (gene, results) in genes.clone().zip(results.chunks_exact_mut(each)) {
                match &sums {
                    Some(sums) => sums.moments(stored(x.shown_rows(), gene), zero, moments),
                    None => own.moments(gene - genes.start, genes.len(), moments),
                }
                if moments.iter().any(|class| !class.squares.is_finite()) {
                    x.ensure_finite(ctx, gene, classes.iter().flatten().copied())?;
                }
                summarize(moments, results);
            }
            Ok(())
        },
    )?;
    Ok(results)
}
