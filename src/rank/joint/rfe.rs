//! Recursive elimination of the genes with the least SVM weight (Guyon et al. 2002), optionally
//! mixed with relevance over redundancy (after Mundra and Rajapakse 2010).
//!
//! A step changes little. The machines are downdated and restarted from their last solution, and
//! only the genes whose weight can have become the least are weighed again.

use super::common::{f_statistics, from_order};
use crate::base::numeric::panels::{PANEL, Panels, Product, Tile};
use crate::base::numeric::simd::vectorized;
use crate::base::numeric::sort::{Keyed, sorted};
use crate::base::runtime::error::ensure;
use crate::base::runtime::threads::ranges;
use crate::classify::{Machines, Training};
use crate::rank::ranker::{RankOptions, Ranker};
use crate::rank::score::Score;
use crate::{Context, Matrix, Result};

/// The machines' tolerance. Neighbouring weights are far enough apart for it.
const TOLERANCE: f64 = 1e-7;
/// Redundancy is measured anew at each step among this few genes, else once a fifth have gone.
const FEW_GENES: usize = 200;

pub(crate) fn svm_rfe(
    ctx: &Context,
    x: &Matrix,
    classes: &[Vec<usize>],
    options: &RankOptions,
) -> Result<Vec<Score>> {
    let step = options.step;
    ensure!(
        (0.0..1.0).contains(&step),
        "step: is {step}, but must be a share below 1, or 0 for one gene"
    );
    let data = Training::new(ctx, x, classes, true)?;
    let relevance =
        (options.method == Ranker::SvmRfeMr).then(|| f_statistics(ctx, x, classes)).transpose()?;
    let mut machines = Machines::new(ctx, &data, options.cost)?;
    let mut pool = Pool::new(ctx, &data)?;
    let mut eliminated = ctx.reserve(pool.genes.len(), "the genes' order")?;
    let mut mixed_at = usize::MAX;
    let total = pool.genes.len();
    while eliminated.len() < total {
        let left = total - eliminated.len();
        ctx.poll(eliminated.len() as f64 / total as f64)?;
        machines.solve(ctx, TOLERANCE)?;
        if let Some(relevance) =
            relevance.as_ref().filter(|_| left <= FEW_GENES || left < mixed_at / 5 * 4)
        {
            pool.mix(ctx, &machines, relevance)?;
            mixed_at = left;
        }
        for gene in pool.take_worst(ctx, &machines, ((step * left as f64) as usize).max(1))? {
            let weight = machines.weight(data.gene(gene));
            eliminated.push((gene, pool.criterion(gene, weight), weight));
        }
        eliminated[total - left..]
            .iter()
            .for_each(|&(gene, _, _)| machines.remove(data.gene(gene)));
    }
    from_order(ctx, x.rows(), eliminated.into_iter().rev())
}

/// The genes that are left, with their criterion as it was when last computed for all.
struct Pool<'a> {
    data: &'a Training,
    /// Descending, so that of equal genes the last goes first.
    genes: Vec<usize>,
    is_gone: Vec<bool>,
    /// A gene's criterion is `scale` × its weight + its offset.
    scale: f64,
    offsets: Vec<f64>,
    /// Positions in `genes` by ascending criterion, from `first` on, and the coefficients then.
    queue: Vec<Keyed>,
    first: usize,
    coefficients: Vec<f64>,
    /// How many genes may be weighed one by one before weighing all is the better buy.
    budget: usize,
}

impl<'a> Pool<'a> {
    fn new(ctx: &Context, data: &'a Training) -> Result<Self> {
        let all = data.spread.len();
        let genes = data.varying().into_iter().rev().collect();
        let is_gone = ctx.zeros(all, "the genes' order")?;
        let offsets = ctx.zeros(all, "the genes' order")?;
        Ok(Self {
            data,
            genes,
            is_gone,
            scale: 1.0,
            offsets,
            queue: Default::default(),
            first: 0,
            coefficients: Default::default(),
            budget: 0,
        })
    }

    fn criterion(&self, gene: usize, weight: f64) -> f64 {
        self.scale * weight + self.offsets[gene]
    }

    fn weights(&mut self, ctx: &Context, machines: &Machines) -> Result<Vec<f64>> {
        const BLOCK: usize = 512;
        self.genes.retain(|&gene| !self.is_gone[gene]);
        let mut weights = ctx.zeros(self.genes.len(), "the genes' weights")?;
        let blocks = self.genes.chunks(BLOCK).zip(weights.chunks_mut(BLOCK));
        ctx.for_each(
            self.genes.len() * machines.coefficients().count() / 4,
            blocks,
            |_, (genes, weights)| {
                genes
                    .iter()
                    .zip(weights)
                    .for_each(|(&gene, weight)| *weight = machines.weight(self.data.gene(gene)));
                Ok(())
            },
        )?;
        Ok(weights)
    }

    /// Removes the `count` genes of least criterion, and returns them from the worst on.
    fn take_worst(
        &mut self,
        ctx: &Context,
        machines: &Machines,
        count: usize,
    ) -> Result<Vec<usize>> {
        if self.budget == 0 || count > 1 {
            let weights = self.weights(ctx, machines)?;
            self.queue = sorted(
                ctx,
                self.genes.iter().zip(weights).map(|(&gene, weight)| self.criterion(gene, weight)),
            )?;
            self.coefficients = machines.coefficients().collect();
            self.first = 0;
            self.budget = self.genes.len();
        }
        let gene_of = |record: &Keyed| self.genes[record.item as usize];
        let worst: Vec<usize> = if count > 1 {
            self.queue[..count].iter().map(gene_of).collect()
        } else {
            // By Cauchy-Schwarz, no weight has moved by more than this since the queue was made.
            let moved: f64 = machines
                .coefficients()
                .zip(&self.coefficients)
                .map(|(now, then)| (now - then).powi(2))
                .sum();
            let slack = self.scale * (moved * self.data.samples as f64).sqrt();
            self.first += self.queue[self.first..]
                .iter()
                .take_while(|record| self.is_gone[gene_of(record)])
                .count();
            let mut worst = 0;
            let mut least = f64::INFINITY;
            for record in
                self.queue[self.first..].iter().filter(|record| !self.is_gone[gene_of(record)])
            {
                if record.key - slack > least {
                    break;
                }
                let gene = gene_of(record);
                let criterion = self.criterion(gene, machines.weight(self.data.gene(gene)));
                if criterion < least || criterion == least && gene > worst {
                    (worst, least) = (gene, criterion);
                }
                self.budget = self.budget.saturating_sub(1);
            }
            vec![worst]
        };
        worst.iter().for_each(|&gene| self.is_gone[gene] = true);
        Ok(worst)
    }

    /// Makes the criterion the mean of the weight and of F over the mean absolute correlation with
    /// the genes that are left, each as a share of its largest value.
    fn mix(&mut self, ctx: &Context, machines: &Machines, relevance: &[f64]) -> Result<()> {
        let largest = |values: &[f64]| values.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
        self.scale = 0.5 / largest(&self.weights(ctx, machines)?);
        let redundancy = total_correlations(ctx, self.data, &self.genes)?;
        let quotients: Vec<f64> = self
            .genes
            .iter()
            .zip(redundancy)
            .map(|(&gene, total)| relevance[gene] / total)
            .collect();
        let scale = 0.5 / largest(&quotients);
        self.genes
            .iter()
            .zip(quotients)
            .for_each(|(&gene, quotient)| self.offsets[gene] = scale * quotient);
        self.budget = 0;
        Ok(())
    }
}

/// For each of these genes, a multiple of the sum of its absolute correlations with all of them.
fn total_correlations(ctx: &Context, data: &Training, genes: &[usize]) -> Result<Vec<f64>> {
    const BLOCK: usize = 8;
    // Whole numbers add up alike in any order, so the totals do not depend on the threads.
    let unit = (1_u64 << 32) as f64 / data.samples as f64;
    let panels = Panels::from_fn(ctx, genes.len(), data.samples, |item, sample| {
        data.gene(genes[item])[sample]
    })?;
    let count = genes.len().div_ceil(PANEL);
    let parts = ctx.for_each_with(
        genes.len().pow(2) * data.samples / 32,
        ranges(count, BLOCK),
        |ctx| ctx.zeros::<u64>(count * PANEL, "the genes' redundancy"),
        |ctx, totals, rows| {
            let mut tiles = vec![Tile::default(); rows.len()];
            for column in rows.start..count {
                ctx.poll(0.0)?;
                panels.upper_sums::<Product>(rows.clone(), column..column + 1, &mut tiles);
                for (row, tile) in rows.clone().zip(&tiles) {
                    let (across, down) = vectorized(
                        #[inline(always)]
                        || margins(tile),
                    );
                    for place in 0..PANEL {
                        totals[row * PANEL + place] += (across[place] * unit) as u64;
                        totals[column * PANEL + place] +=
                            if row < column { (down[place] * unit) as u64 } else { 0 };
                    }
                }
            }
            Ok(())
        },
    )?;
    Ok((0..genes.len())
        .map(|gene| parts.iter().map(|totals| totals[gene]).sum::<u64>() as f64)
        .collect())
}

/// The absolute sums of a tile's rows and of its columns.
#[inline(always)]
fn margins(tile: &Tile) -> ([f64; PANEL], [f64; PANEL]) {
    let (mut across, mut down) = ([0.0; PANEL], [0.0; PANEL]);
    for (across, line) in across.iter_mut().zip(tile) {
        *across = line.iter().map(|value| value.abs()).sum();
        down.iter_mut().zip(line).for_each(|(down, value)| *down += value.abs());
    }
    (across, down)
}
