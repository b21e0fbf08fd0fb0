//! Passes over read counts: each sample's reads, and the genes that have enough.

use crate::base::data::entries::map_entries;
use crate::base::data::matrix::Matrix;
use crate::base::numeric::simd::{max_by, or_zero, sum_by, vectorized};
use crate::base::runtime::context::Context;
use crate::base::runtime::error::{Result, ensure};

/// Beyond this, products of counts could overflow.
const MOST_READS: f64 = 1e30;

/// Some or all of a sample's counts. The other genes have none.
#[derive(Clone, Copy)]
pub(super) struct Sample<'a> {
    pub counts: &'a [f64],
    /// Each count's gene, if some are left out.
    pub genes: Option<&'a [usize]>,
}

/// Applies `summarize` to the counts of each of these samples, with its place among them.
pub(super) fn map_samples<T: Clone + Default + Send, S: Send>(
    ctx: &Context,
    x: &Matrix,
    columns: &[usize],
    work: usize,
    new_state: impl Fn(&Context) -> Result<S> + Sync,
    summarize: impl Fn(&Context, &mut S, usize, Sample) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    if x.transpose().sparse().is_some() {
        return map_sparse_samples(ctx, x, columns, work, new_state, summarize);
    }
    // Stored gene after gene, neighbouring samples share their cache lines.
    let genes = x.rows();
    let batch = if x.is_column_major() { 4096 / genes + 1 } else { 8 }.min(columns.len());
    let mut results = ctx.collect(columns.iter().map(|_| T::default()), "the samples")?;
    ctx.for_each_with(
        work * genes * columns.len(),
        columns.chunks(batch).zip(results.chunks_mut(batch)).enumerate(),
        |ctx| Ok((ctx.zeros(batch * genes, "some samples")?, new_state(ctx)?)),
        |ctx, (counts, state), (task, (columns, results))| {
            if !x.is_column_major() {
                x.transpose().copy_rows(columns, 0..genes, counts);
            }
            for (place, spare) in counts.chunks_exact_mut(genes).take(columns.len()).enumerate() {
                let counts = match x.is_column_major() {
                    true => vectorized(
                        #[inline(always)]
                        || x.column(columns[place], 0..genes, spare),
                    ),
                    false => spare,
                };
                results[place] =
                    summarize(ctx, state, task * batch + place, Sample { counts, genes: None })?;
            }
            Ok(())
        },
    )?;
    Ok(results)
}

fn map_sparse_samples<T: Clone + Default + Send, S: Send>(
    ctx: &Context,
    x: &Matrix,
    columns: &[usize],
    work: usize,
    new_state: impl Fn(&Context) -> Result<S> + Sync,
    summarize: impl Fn(&Context, &mut S, usize, Sample) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let mut places = ctx.collect(std::iter::repeat_n(None, x.columns()), "the samples")?;
    columns.iter().enumerate().for_each(|(place, &column)| places[column] = Some(place));
    let all = ctx.collect(0..x.rows(), "the genes")?;
    let new_state = |ctx: &Context| {
        Ok((
            ctx.reserve(all.len(), "a sample")?,
            ctx.reserve(all.len(), "a sample")?,
            new_state(ctx)?,
        ))
    };
    let results: Vec<T> = map_entries(
        ctx,
        &x.transpose(),
        &all,
        [work + 3, 1],
        new_state,
        &|ctx, own, column, entries, out| {
            let (Some(place), (counts, genes, state)) = (places[column], own) else {
                return Ok(());
            };
            counts.clear();
            counts.extend(entries.iter().map(|entry| entry.key));
            genes.clear();
            genes.extend(entries.iter().map(|entry| entry.item as usize));
            out[0] = summarize(ctx, state, place, Sample { counts, genes: Some(genes) })?;
            Ok(())
        },
    )?;
    ctx.collect(columns.iter().map(|&column| results[column].clone()), "the samples")
}

/// The reads of each of these samples. A negative count and a sample without reads are errors.
pub(crate) fn totals(ctx: &Context, x: &Matrix, columns: &[usize]) -> Result<Vec<f64>> {
    let total = |ctx: &Context, (): &mut (), place: usize, Sample { counts, genes }: Sample| {
        let (total, is_valid) = vectorized(
            #[inline(always)]
            || (exact_sum(counts), max_by(counts, |count| -count) <= 0.0),
        );
        if !(is_valid && total <= MOST_READS) {
            let is_bad = |count: &f64| *count < 0.0 || *count > MOST_READS;
            if let Some(at) = counts.iter().position(is_bad) {
                let cause = format!("is {}, which is no read count", counts[at]);
                let row = genes.map_or(at, |genes| genes[at]);
                return Err(x.bad_value(ctx, row, columns[place], &cause));
            }
        }
        ensure!(
            total > MOST_READS.recip(),
            "x: {} has no reads in the genes that are used; leave it out",
            ctx.describe("sample", x.column_names(), columns[place])
        );
        Ok(total)
    };
    map_samples(ctx, x, columns, 1, |_| Ok(()), total)
}

/// A sum with its rounding errors added back, so that the order of the genes does not show in it.
#[inline(always)]
fn exact_sum(counts: &[f64]) -> f64 {
    const LANES: usize = 8;
    let add = |sum: &mut f64, error: &mut f64, value: f64| {
        let next = *sum + value;
        let added = next - *sum;
        *error += (*sum - (next - added)) + (value - added);
        *sum = next;
    };
    let mut sums = [0.0; LANES];
    let mut errors = [0.0; LANES];
    let (chunks, rest) = counts.as_chunks::<LANES>();
    for chunk in chunks {
        for lane in 0..LANES {
            add(&mut sums[lane], &mut errors[lane], or_zero(chunk[lane]));
        }
    }
    let mut sum = 0.0;
    let mut error = errors.iter().sum();
    sums.iter().chain(rest).for_each(|&value| add(&mut sum, &mut error, or_zero(value)));
    sum + error
}

/// The genes that reach their sample's entry of `least` in at least `samples` of the columns, and
/// have at least `total` reads in all of them.
pub(super) fn genes_with_reads(
    ctx: &Context,
    x: &Matrix,
    columns: &[usize],
    least: &[f64],
    samples: f64,
    total: f64,
) -> Result<Vec<usize>> {
    let is_enough = |reached: f64, sum: f64| reached >= samples - 1e-9 && sum >= total;
    let passes = match x.sparse() {
        Some(_) => map_entries(ctx, x, columns, [3, 1], |_| Ok(()), &|_, (), _, entries, out| {
            let reached =
                entries.iter().filter(|entry| entry.key >= least[entry.item as usize]).count();
            out[0] =
                is_enough(reached as f64, entries.iter().map(|entry| or_zero(entry.key)).sum());
            Ok(())
        })?,
        None => judge_dense_genes(ctx, x, columns, least, is_enough)?,
    };
    ctx.collect((0..x.rows()).filter(|&gene| passes[gene]), "the genes")
}

/// Asks of each gene whether the samples in which it reaches `least`, and its reads, are enough.
fn judge_dense_genes(
    ctx: &Context,
    x: &Matrix,
    columns: &[usize],
    least: &[f64],
    is_enough: impl Fn(f64, f64) -> bool + Sync,
) -> Result<Vec<bool>> {
    const BLOCK: usize = 1024;
    let block = if x.is_column_major() { BLOCK } else { 32 };
    let mut passes: Vec<bool> = ctx.zeros(x.rows(), "the genes")?;
    ctx.for_each(
        x.rows() * columns.len(),
        passes.chunks_mut(block).enumerate(),
        |_, (at, passes)| {
            let rows = at * block..at * block + passes.len();
            let [mut spare, mut reached, mut sums] = [[0.0; BLOCK]; 3];
            vectorized(
                #[inline(always)]
                || {
                    for (&column, &least) in columns.iter().zip(least) {
                        let counts = x.column(column, rows.clone(), &mut spare);
                        for ((reached, sum), &count) in
                            reached.iter_mut().zip(&mut sums).zip(counts)
                        {
                            *reached += f64::from(count >= least);
                            *sum += or_zero(count);
                        }
                    }
                },
            );
            for ((passes, reached), sum) in passes.iter_mut().zip(reached).zip(sums) {
                *passes = is_enough(reached, sum);
            }
            Ok(())
        },
    )?;
    Ok(passes)
}

/// Whether most genes that a sample has at all have one or two reads, as in single cells. The ratio of two
/// such counts is mostly 1, so that TMM would undo the scaling by depth. A few samples tell.
pub(super) fn is_shallow(ctx: &Context, x: &Matrix, columns: &[usize]) -> Result<bool> {
    let mut spare = ctx.zeros(x.rows(), "a sample")?;
    let lead = |&column: &usize| {
        let counts = x.column(column, 0..x.rows(), &mut spare);
        sum_by(counts, |count| f64::from(count > 0.0) - 2.0 * f64::from(count > 2.0))
    };
    Ok(columns.iter().step_by(columns.len().div_ceil(24)).map(lead).sum::<f64>() > 0.0)
}
