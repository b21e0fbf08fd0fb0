//! Comparing and combining whole rankings, given as relevance with a gene in each row and a ranking
//! in each column. Relevance is not negative, and larger is better.

use super::measure::{StabilityOptions, stability};
use crate::base::numeric::ranks::Ranks;
use crate::base::numeric::simd::dot;
use crate::base::numeric::sort::sorted;
use crate::base::numeric::standardize::{center, rescale};
use crate::base::runtime::context::begin;
use crate::base::runtime::error::ensure;
use crate::base::runtime::threads::split_by;
use crate::{Context, Matrix, Result, Sets};

/// A row for each pair of rankings and each list size.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct RankingAgreement {
    /// The earlier ranking.
    pub first: Vec<usize>,
    /// The later ranking.
    pub second: Vec<usize>,
    /// The list size.
    pub top: Vec<usize>,
    /// The percentage of genes common to the two lists.
    pub overlap: Vec<f64>,
    /// The L1 distance, 0 to 2, between the relevances scaled to sum 1; NaN if one sums to 0.
    pub l1: Vec<f64>,
}

/// The stability of several rankings, with a row for each list size.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct RankingStability {
    /// The list size.
    pub top: Vec<usize>,
    /// Nogueira's stability of the lists.
    pub nogueira: Vec<f64>,
    /// Its lower 95% limit.
    pub lower: Vec<f64>,
    /// Its upper 95% limit.
    pub upper: Vec<f64>,
    /// The mean Canberra distance between ranks capped at size + 1, over its value by chance: 0 for
    /// equal lists and 1 for random ones.
    pub canberra: Vec<f64>,
    /// The mean Spearman correlation between the whole rankings.
    pub spearman: f64,
}

/// Several rankings made one, in the order of the genes.
#[derive(Debug, Clone, PartialEq)]
pub struct AggregateRanking {
    /// The gene's mean rank; tied genes share their ranks.
    pub mean_rank: Vec<f64>,
    /// Its rank by that, from 1; ties go by gene order.
    pub rank: Vec<usize>,
}

/// One ranking.
struct Column {
    relevance: Vec<f64>,
    /// The genes from the best on; ties go by gene order.
    order: Vec<usize>,
    midranks: Vec<f64>,
}

fn columns(ctx: &Context, relevance: &Matrix, top: &[usize]) -> Result<Vec<Column>> {
    let (genes, count) = (relevance.rows(), relevance.columns());
    ensure!(count >= 2 && genes > 0, "rankings: at least 2 are needed, of one or more genes");
    for size in top {
        ensure!(
            (1..=genes).contains(size),
            "top: holds {size}, but must be 1 to {genes}, the number of genes"
        );
    }
    ctx.admit::<[f64; 3]>(relevance.len(), "the rankings")?;
    let columns = ctx.map(30 * relevance.len(), count, |ctx, column| {
        let values = ctx.collect((0..genes).map(|gene| relevance.get(gene, column)), "the rankings")?;
        for (gene, value) in values.iter().enumerate() {
            ensure!(
                (0.0..f64::INFINITY).contains(value),
                "rankings: {} gives {} the relevance {value}, but it must be finite and not negative",
                ctx.describe("ranking", relevance.column_names(), column),
                ctx.describe("gene", relevance.row_names(), gene)
            );
        }
        let mut midranks = ctx.collect(values.iter().map(|value| -value), "the rankings")?;
        let mut ranks = Ranks::default();
        let order = ctx.collect(ranks.order(&midranks).iter().map(|record| record.item as usize), "the rankings")?;
        ranks.midranks(&mut midranks);
        Ok(Column { relevance: values, order, midranks })
    })?;
    for Column { relevance, order, midranks } in &columns {
        ctx.count(order, "the rankings")?;
        [relevance, midranks]
            .into_iter()
            .try_for_each(|values| ctx.count(values, "the rankings"))?;
    }
    Ok(columns)
}

/// `width` numbers from `compare(a, b, out)` for every pair of rankings, in the order (0,1), (0,2), …, (1,2), ….
fn for_pairs(
    ctx: &Context,
    columns: &[Column],
    width: usize,
    compare: impl Fn(usize, usize, &mut [f64]) + Sync,
) -> Result<Vec<f64>> {
    let count = columns.len();
    let pairs = count.saturating_mul(count - 1) / 2;
    let mut found = ctx.zeros(pairs.saturating_mul(width), "the pairs of rankings")?;
    let rows = split_by(&mut found, (0..count).map(|a| (count - 1 - a) * width));
    ctx.for_each(
        pairs.saturating_mul(2 * columns[0].order.len()),
        rows.enumerate(),
        |_, (a, row)| {
            (a + 1..).zip(row.chunks_exact_mut(width)).for_each(|(b, out)| compare(a, b, out));
            Ok(())
        },
    )?;
    Ok(found)
}

/// Compares each two rankings: the overlap of their lists of each size in `top`, and the distance
/// between their relevances. `relevance` has a gene in each row and a ranking in each column. No sizes
/// mean 200 and 400, or all genes if there are fewer.
pub fn compare_rankings(
    ctx: &Context,
    relevance: Matrix,
    top: &[usize],
) -> Result<RankingAgreement> {
    begin!(ctx);
    let mut usual = [200, 400].map(|size| relevance.rows().min(size)).to_vec();
    usual.dedup();
    let top = if top.is_empty() { &usual } else { top };
    let columns = columns(ctx, &relevance, top)?;
    let totals: Vec<f64> = columns.iter().map(|column| column.relevance.iter().sum()).collect();
    let found = for_pairs(ctx, &columns, 1 + top.len(), |a, b, out| {
        let shares = columns[a].relevance.iter().zip(&columns[b].relevance);
        out[0] = shares.map(|(first, second)| (first / totals[a] - second / totals[b]).abs()).sum();
        let mut place = vec![0; relevance.rows()];
        columns[a].order.iter().enumerate().for_each(|(rank, &gene)| place[gene] = rank);
        for (&size, overlap) in top.iter().zip(&mut out[1..]) {
            let common =
                columns[b].order[..size].iter().filter(|&&gene| place[gene] < size).count();
            *overlap = 100.0 * common as f64 / size as f64;
        }
    })?;
    let (count, of_pairs) = (columns.len(), found.chunks_exact(1 + top.len()));
    let (rows, what) = (of_pairs.len() * top.len(), "the pairs of rankings");
    let mut table = RankingAgreement {
        first: ctx.reserve(rows, what)?,
        second: ctx.reserve(rows, what)?,
        top: ctx.reserve(rows, what)?,
        overlap: ctx.reserve(rows, what)?,
        l1: ctx.reserve(rows, what)?,
    };
    let pairs = (0..count).flat_map(|a| (a + 1..count).map(move |b| (a, b)));
    for ((first, second), own) in pairs.zip(of_pairs) {
        for (&size, &overlap) in top.iter().zip(&own[1..]) {
            table.first.push(first);
            table.second.push(second);
            table.top.push(size);
            table.overlap.push(overlap);
            table.l1.push(own[0]);
        }
    }
    Ok(table)
}

/// Measures how much rankings agree, as a whole and in their lists of each size in `top`.
/// `relevance` has a gene in each row and a ranking in each column. No sizes mean a ladder from 5 to 1,000.
pub fn ranking_stability(
    ctx: &Context,
    relevance: Matrix,
    top: &[usize],
) -> Result<RankingStability> {
    begin!(ctx);
    let ladder = [5, 10, 20, 50, 100, 200, 500, 1000];
    let top = match ladder.partition_point(|&size| size < relevance.rows()) {
        _ if !top.is_empty() => top,
        0 => &[1],
        steps => &ladder[..steps],
    };
    let columns = columns(ctx, &relevance, top)?;
    let genes = relevance.rows();
    let mean = |values: Vec<f64>| values.iter().sum::<f64>() / values.len() as f64;
    let copy = |column: &Column| ctx.collect(column.midranks.iter().copied(), "the rankings");
    let mut units = columns.iter().map(copy).collect::<Result<Vec<_>>>()?;
    for unit in &mut units {
        center(unit);
        if !rescale(unit, 1.0) {
            unit.fill(f64::NAN);
        }
    }
    let spearman =
        mean(for_pairs(ctx, &columns, 1, |a, b, out| out[0] = dot(&units[a], &units[b]))?);
    let mut table = RankingStability { top: top.to_vec(), spearman, ..Default::default() };
    for &size in top {
        let sets: Sets = columns.iter().map(|column| &column.order[..size]).collect();
        let found = stability(ctx, &sets, genes, &StabilityOptions::default())?;
        table.nogueira.push(found.estimate);
        table.lower.push(found.lower);
        table.upper.push(found.upper);
        let cap = (size + 1) as f64;
        let distances = for_pairs(ctx, &columns, 1, |a, b, out| {
            let ranks = columns[a]
                .midranks
                .iter()
                .zip(&columns[b].midranks)
                .filter(|&(&a, &b)| a < cap || b < cap);
            out[0] = ranks
                .map(|(a, b)| (a.min(cap) - b.min(cap)).abs() / (a.min(cap) + b.min(cap)))
                .sum();
        })?;
        table.canberra.push(mean(distances) / chance_canberra(genes, size));
    }
    Ok(table)
}

/// The expected Canberra distance between two random rankings, capped at `size + 1`.
fn chance_canberra(genes: usize, size: usize) -> f64 {
    // Against the ranks below it, rank b is 2b (1/(b + 1) + … + 1/(2b - 1)) - (b - 1) apart in all.
    let (mut window, mut total) = (0.0, 0.0);
    for rank in 2..=size + 1 {
        let b = rank as f64;
        window += 1.0 / (2.0 * b - 2.0) + 1.0 / (2.0 * b - 1.0) - 1.0 / b;
        total +=
            (2.0 * b * window - (b - 1.0)) * if rank > size { (genes - size) as f64 } else { 1.0 };
    }
    2.0 * total / genes as f64
}

/// Orders the genes by their mean rank over several rankings. `relevance` has a gene in each row and
/// a ranking in each column.
pub fn aggregate_rankings(ctx: &Context, relevance: Matrix) -> Result<AggregateRanking> {
    begin!(ctx);
    let columns = columns(ctx, &relevance, &[])?;
    let genes = relevance.rows();
    let mean = |gene: usize| {
        columns.iter().map(|column| column.midranks[gene]).sum::<f64>() / columns.len() as f64
    };
    let mean_rank = ctx.collect((0..genes).map(mean), "the rankings")?;
    let mut rank = ctx.zeros(genes, "the rankings")?;
    sorted(ctx, mean_rank.iter().copied())?
        .iter()
        .zip(1..)
        .for_each(|(record, place)| rank[record.item as usize] = place);
    Ok(AggregateRanking { mean_rank, rank })
}
