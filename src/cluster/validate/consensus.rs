//! Consensus clustering (Monti et al. 2003), with the number of clusters judged against references.

use rand::seq::SliceRandom;

use super::any_clusters::{Evidence, corrected_p_values};
use super::reference::References;
use crate::base::resample::driver::tally;
use crate::base::resample::parts::{Counted, Progress, Replicates, as_doubles};
use crate::base::resample::random::{Purpose, stream};
use crate::base::runtime::error::ensure;
use crate::cluster::distance::condensed::{pair_count, row_start};
use crate::cluster::distance::items::{ItemView, read_items};
use crate::cluster::distance::matrix::Distances;
use crate::cluster::distance::metric::{Items, Metric};
use crate::cluster::tree::linkage::{Linkage, link, working_matrix};
use crate::cluster::tree::merges::{CutOptions, cut_tree};
use crate::{Context, Matrix, Result, Values};
use std::ops::Range;

/// A pair is ambiguous if its consensus lies strictly between this and one minus this.
const CLEAR: f64 = 0.1;
const LEVEL: f64 = 0.05;
/// The fewest references with which p can reach the level.
const LEAST_REFERENCES: usize = 19;

/// Settings of [`consensus_clusters`].
#[derive(Debug, Clone)]
pub struct ConsensusOptions {
    /// The numbers of clusters to try, from 2. Default: none, which means 2 to 6, as far as the items reach.
    pub k: Vec<usize>,
    /// How many subsamples of the items are clustered. Default: 500.
    pub resamples: usize,
    /// The share of the items in each. Default: 0.8.
    pub fraction: f64,
    /// How many null data sets test whether there are clusters: 19 or more, or 0 to assume so. Default: 39.
    pub references: usize,
    /// The distance between items. Default: Pearson.
    pub metric: Metric,
    /// The distance between clusters. Default: average.
    pub linkage: Linkage,
    /// What is clustered. Default: columns.
    pub items: Items,
    /// The seed. Default: 1.
    pub seed: u64,
    /// The merged counts of all parts of this run, which spare the resampling. Default: none.
    pub counted: Counted,
}

impl Default for ConsensusOptions {
    fn default() -> Self {
        Self {
            k: Default::default(),
            resamples: 500,
            fraction: 0.8,
            references: 39,
            metric: Default::default(),
            linkage: Linkage::Average,
            items: Default::default(),
            seed: 1,
            counted: Counted::default(),
        }
    }
}

/// A row for each number of clusters tried.
#[derive(Debug, Clone, PartialEq)]
pub struct ConsensusScores {
    /// The number of clusters.
    pub k: Vec<usize>,
    /// The proportion of ambiguous pairs: those with a consensus between 0.1 and 0.9.
    pub pac: Vec<f64>,
    /// Its mean over the references.
    pub reference_pac: Vec<f64>,
    /// The p-value of so low a PAC or so wide a gap in the tree, corrected over all the numbers tried.
    pub p_value: Vec<f64>,
}

/// The number of clusters that the data support, and those clusters.
#[derive(Debug, Clone, PartialEq)]
pub struct Consensus {
    /// 1 unless some p-value is at most 0.05; then the largest number of least PAC.
    pub k: usize,
    /// Each item's cluster, from 1, by average linkage on one minus the consensus.
    pub cluster: Vec<i32>,
    /// For each number tried, a condensed matrix: of the subsamples with both items, the share that
    /// put them together. It is 0 for a pair that none had.
    pub consensus: Vec<f64>,
    /// The evidence for each number.
    pub scores: ConsensusScores,
    /// Whether the matrix was taken as counts, and so normalised and logged, or as it is.
    pub values: Values,
}

/// Clusters many subsamples of the items, and tests whether they agree more than in data without
/// groups that have the same covariance between features.
///
/// Takes one tree's time per subsample and data set, and memory n² per number tried. References
/// cannot be made of data with missing values.
pub fn consensus_clusters(
    ctx: &Context,
    x: Matrix,
    options: &ConsensusOptions,
) -> Result<Consensus> {
    run(ctx, x, options, None).map(Progress::whole)
}

/// Computes one of `parts` equal ranges of the replicates of [`consensus_clusters`].
///
/// Add the parts up with `merge_parts`, and give the sum to that analysis as its option `counted`.
pub fn consensus_clusters_part(
    ctx: &Context,
    x: Matrix,
    part: usize,
    parts: usize,
    options: &ConsensusOptions,
) -> Result<Counted> {
    run(ctx, x, options, Some((part, parts))).map(Progress::part)
}

fn run(
    ctx: &Context,
    x: Matrix,
    options: &ConsensusOptions,
    part: Option<(usize, usize)>,
) -> Result<Progress<Consensus>> {
    let ConsensusOptions { resamples, fraction, references, seed, .. } = *options;
    ensure!(resamples >= 2, "resamples: is {resamples}, but must be at least 2");
    ensure!(
        fraction > 0.0 && fraction < 1.0,
        "fraction: is {fraction}, but must lie between 0 and 1"
    );
    ensure!(
        references == 0 || references >= LEAST_REFERENCES,
        "references: is {references}, but a 5% test needs {LEAST_REFERENCES}; 0 skips the test"
    );
    let expression = read_items(ctx, x, options.metric == Metric::Jaccard)?;
    let items = ItemView::new(&expression, options.items)?;
    let (count, features) = (items.count(), items.features());
    let size = (fraction * count as f64) as usize;
    ensure!(size > 2, "x: has {count} items, which is too few to subsample");
    let mut k = if options.k.is_empty() { (2..size.min(7)).collect() } else { options.k.clone() };
    k.sort_unstable();
    k.dedup();
    // One cluster is always a possible answer.
    k.retain(|&k| k != 1);
    ensure!(
        k.first().is_some_and(|&k| k > 1) && k[k.len() - 1] < size,
        "k: must be from 2 to below {size}, the items in a subsample"
    );

    let run = Run { options, k: &k, size };
    let settings =
        (&k, resamples, size, references, options.metric, options.linkage, options.items, seed);
    let replicates = Replicates::new(ctx, part, &options.counted, &items.0, settings)?;
    let distances = run.distances(ctx, items)?;
    // The real data's counts come first, then each reference's evidence.
    let pairs = distances.len().saturating_mul(k.len() + 1);
    let each = 2 * k.len();
    let len = pairs.saturating_add(references.saturating_mul(each));
    let counted = replicates.counts(ctx, len, || {
        let source = (references > 0).then(|| References::new(ctx, &items)).transpose()?;
        let mut counts = ctx.reserve(len, "the consensus")?;
        counts.append(&mut run.count(ctx, count, &distances, replicates.of(resamples))?);
        counts.resize(len, 0.0);
        let own = replicates.of(references);
        let slots = counts[pairs..].chunks_mut(each).enumerate().take(own.end).skip(own.start);
        ctx.for_each(usize::MAX, slots, |ctx, (reference, slots)| {
            let mut random = stream(seed, Purpose::Reference, reference as u64);
            let values = source.as_ref().expect("there are references").draw(ctx, &mut random)?;
            let distances =
                run.distances(ctx, ItemView(Matrix::row_major(&values, count, features)?))?;
            let counts = run.count(ctx, count, &distances, 0..resamples)?;
            let evidence = run.conclude(ctx, count, distances, &counts)?.1;
            slots
                .iter_mut()
                .zip(evidence.iter().flat_map(|own| [own.pac, own.gap]))
                .for_each(|(slot, value)| *slot = value);
            Ok(())
        })?;
        Ok(counts)
    })?;
    let counts = match counted {
        Progress::Whole(counts) => counts,
        Progress::Part(part) => return Ok(Progress::Part(part)),
    };
    let (consensus, own) = run.conclude(ctx, count, distances, &counts[..pairs])?;
    let evidence =
        |set: &[f64]| set.chunks(2).map(|own| Evidence { pac: own[0], gap: own[1] }).collect();
    let mut all: Vec<Vec<Evidence>> =
        ctx.collect(counts[pairs..].chunks(each).map(evidence), "the references")?;
    let reference_pac = (0..k.len())
        .map(|at| all.iter().map(|set| set[at].pac).sum::<f64>() / references as f64)
        .collect();
    let pac: Vec<f64> = own.iter().map(|evidence| evidence.pac).collect();
    all.push(own);
    let p_value = if references > 0 { corrected_p_values(&all) } else { vec![f64::NAN; k.len()] };

    let has_clusters = references == 0 || p_value.iter().any(|&p| p <= LEVEL);
    let best =
        (0..k.len()).rev().min_by(|&a, &b| pac[a].total_cmp(&pac[b])).filter(|_| has_clusters);
    let cluster = match best {
        Some(best) => {
            let shares = &consensus[best * pair_count(count)..][..pair_count(count)];
            let tree = link(
                ctx,
                count,
                &mut ctx.collect(shares.iter().map(|share| 1.0 - share), "the consensus")?,
                Linkage::Average,
            )?;
            cut_tree(ctx, &tree, &CutOptions { k: k[best], ..CutOptions::default() })?
        }
        None => vec![1; count],
    };
    Ok(Progress::Whole(Consensus {
        k: best.map_or(1, |best| k[best]),
        cluster,
        consensus,
        scores: ConsensusScores { k, pac, reference_pac, p_value },
        values: expression.values(),
    }))
}

struct Run<'a> {
    options: &'a ConsensusOptions,
    k: &'a [usize],
    size: usize,
}

impl Run<'_> {
    fn distances(&self, ctx: &Context, items: ItemView) -> Result<Vec<f64>> {
        let mut all = working_matrix(ctx, items.count())?;
        Distances::new(ctx, items, self.options.metric)?.fill(ctx, 0..items.count(), &mut all)?;
        Ok(all)
    }

    /// Counts over these subsamples of `count` items, whose distances are `all`.
    fn count(
        &self,
        ctx: &Context,
        count: usize,
        all: &[f64],
        resamples: Range<usize>,
    ) -> Result<Vec<f64>> {
        let size = self.size;
        let levels = self.k.len() + 1;
        let at = |a: usize, b: usize| row_start(count, a) + b - a - 1;
        // Cuts are nested, so a pair needs one count per subsample: for how many of them it is together.
        tally(
            ctx,
            resamples,
            8 * size * size,
            all.len().saturating_mul(levels),
            |ctx| working_matrix(ctx, size),
            |ctx, distances, resample, counts| {
                let mut pool: Vec<usize> = (0..count).collect();
                let chosen = pool
                    .partial_shuffle(
                        &mut stream(self.options.seed, Purpose::Splitting, resample as u64),
                        size,
                    )
                    .0;
                chosen.sort_unstable();
                let mut out = distances.iter_mut();
                for (place, &a) in chosen.iter().enumerate() {
                    chosen[place + 1..]
                        .iter()
                        .zip(&mut out)
                        .for_each(|(&b, distance)| *distance = all[at(a, b)]);
                }
                let tree = link(ctx, size, distances, self.options.linkage)?;
                let cuts: Vec<Vec<i32>> = self
                    .k
                    .iter()
                    .map(|&k| cut_tree(ctx, &tree, &CutOptions { k, ..CutOptions::default() }))
                    .collect::<Result<_>>()?;
                let mut together = vec![0_u32; size];
                for (place, &a) in chosen.iter().enumerate() {
                    together.fill(0);
                    for cut in &cuts {
                        together[place..].iter_mut().zip(&cut[place..]).for_each(
                            |(together, &cluster)| *together += u32::from(cluster == cut[place]),
                        );
                    }
                    chosen.iter().zip(&together).skip(place + 1).for_each(|(&b, &together)| {
                        counts[at(a, b) * levels + together as usize] += 1
                    });
                }
                Ok(())
            },
        )
        .map(as_doubles)
    }

    /// The consensus matrices of one data set, and its evidence for each k.
    fn conclude(
        &self,
        ctx: &Context,
        count: usize,
        mut all: Vec<f64>,
        counts: &[f64],
    ) -> Result<(Vec<f64>, Vec<Evidence>)> {
        let levels = self.k.len() + 1;
        let mut consensus = ctx.reserve(all.len() * self.k.len(), "the consensus")?;
        for level in 1..levels {
            let share = |counts: &[f64]| {
                counts[level..].iter().sum::<f64>() / counts.iter().sum::<f64>().max(1.0)
            };
            consensus.extend(counts.chunks_exact(levels).map(share));
        }
        let pac = |shares: &[f64]| {
            shares.iter().filter(|&&share| CLEAR < share && share < 1.0 - CLEAR).count() as f64
                / shares.len() as f64
        };
        let heights = link(ctx, count, &mut all, self.options.linkage)?.height;
        let height = |clusters: usize| {
            heights[count - clusters].max(1e-9 * heights[count - 2]).max(f64::MIN_POSITIVE)
        };
        let evidence =
            |(shares, &k)| Evidence { pac: pac(shares), gap: (height(k) / height(k + 1)).ln() };
        let evidence = consensus.chunks_exact(all.len()).zip(self.k).map(evidence).collect();
        Ok((consensus, evidence))
    }
}
