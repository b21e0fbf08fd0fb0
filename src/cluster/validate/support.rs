//! The multiscale bootstrap of a tree (Suzuki and Shimodaira 2006).

use std::collections::HashMap;
use std::ops::Range;

use rand::RngExt;

use super::multiscale::{Edges, fit_support};
use crate::base::numeric::vectors::Float;
use crate::base::resample::driver::tally;
use crate::base::resample::parts::{Counted, Progress, Replicates, as_doubles};
use crate::base::resample::random::{Purpose, Stream, stream};
use crate::base::runtime::context::begin;
use crate::base::runtime::error::ensure;
use crate::base::runtime::threads::ranges;
use crate::cluster::distance::items::{ItemView, read_items};
use crate::cluster::distance::metric::{Items, Metric};
use crate::cluster::distance::resampled::Resampled;
use crate::cluster::tree::linkage::{Linkage, TreeOptions, link, tree_of, working_matrix};
use crate::cluster::tree::merges::Tree;
use crate::{Context, MISSING, Matrix, Result};

const MAX_SCALE: f64 = 100.0;
/// Below this BP, AU is extrapolated from a few sightings and can come out near 1 by chance.
const LEAST_BP: f64 = 0.05;

/// Settings of [`cluster_support`].
#[derive(Debug, Clone)]
pub struct SupportOptions {
    /// The distance between items. Default: Pearson.
    pub metric: Metric,
    /// The distance between clusters. Default: complete.
    pub linkage: Linkage,
    /// What is clustered; the other side is resampled. Default: columns.
    pub items: Items,
    /// The resamples at each scale. Default: 1,000.
    pub replicates: usize,
    /// The resamples' sizes, relative to the data. Default: none, which means 0.5, 0.6, …, 1.4.
    pub scales: Vec<f64>,
    /// The least AU of a supported cluster, or BP if there is one scale. It also needs a BP of 0.05.
    /// Default: 0.95.
    pub level: f64,
    /// The seed. Default: 1.
    pub seed: u64,
    /// The merged counts of all parts of this run, which spare the resampling. Default: none.
    pub counted: Counted,
}

impl Default for SupportOptions {
    fn default() -> Self {
        Self {
            metric: Default::default(),
            linkage: Default::default(),
            items: Default::default(),
            replicates: 1000,
            scales: Default::default(),
            level: 0.95,
            seed: 1,
            counted: Counted::default(),
        }
    }
}

/// A tree, and how far to trust each of its clusters.
#[derive(Debug, Clone, PartialEq)]
pub struct Support {
    /// The tree of the data.
    pub tree: Tree,
    /// The support of each merge's cluster.
    pub edges: Edges,
    /// How many resamples showed each cluster, scale after scale.
    pub counts: Vec<usize>,
    /// At each scale, the resamples in which every distance was defined.
    pub valid: Vec<usize>,
    /// The scales, after rounding to whole numbers of features.
    pub scales: Vec<f64>,
    /// The merges that make the largest supported clusters, the root aside.
    pub supported: Vec<usize>,
    /// Each item's number among those, from 1; missing if it is in none.
    pub cluster: Vec<i32>,
}

/// Builds a tree, and counts how often each cluster returns when the features are resampled.
///
/// Takes one tree's time per resample, and memory that does not grow with their number.
pub fn cluster_support(ctx: &Context, x: Matrix, options: &SupportOptions) -> Result<Support> {
    begin!(ctx);
    run(ctx, x, options, None).map(Progress::whole)
}

/// Computes one of `parts` equal ranges of the replicates of [`cluster_support`].
///
/// Add the parts up with `merge_parts`, and give the sum to that analysis as its option `counted`.
pub fn cluster_support_part(
    ctx: &Context,
    x: Matrix,
    part: usize,
    parts: usize,
    options: &SupportOptions,
) -> Result<Counted> {
    begin!(ctx);
    run(ctx, x, options, Some((part, parts))).map(Progress::part)
}

fn run(
    ctx: &Context,
    x: Matrix,
    options: &SupportOptions,
    part: Option<(usize, usize)>,
) -> Result<Progress<Support>> {
    let SupportOptions { metric, linkage, items, replicates, level, seed, .. } = *options;
    ensure!(
        (1..=u32::MAX as usize).contains(&replicates),
        "replicates: is {replicates}, but must be 1 to {}",
        u32::MAX
    );
    ensure!((0.0..=1.0).contains(&level), "level: is {level}, but must be 0 to 1");
    let expression = read_items(ctx, x, metric == Metric::Jaccard)?;
    let view = ItemView::new(&expression, items)?;
    let (count, features) = (view.count(), view.features());
    let scales = if options.scales.is_empty() {
        (5..15).map(|tenths| f64::from(tenths) / 10.0).collect()
    } else {
        options.scales.clone()
    };
    for scale in &scales {
        ensure!(
            *scale > 0.0 && *scale <= MAX_SCALE,
            "scales: holds {scale}, but must be above 0 and at most {MAX_SCALE}"
        );
    }
    let sizes: Vec<usize> =
        scales.iter().map(|scale| ((scale * features as f64 + 1e-9) as usize).max(1)).collect();
    let wanted = Replicates::new(
        ctx,
        part,
        &options.counted,
        &view.0,
        (metric, linkage, items, replicates, &sizes, seed),
    )?;
    let tree = tree_of(ctx, view, &TreeOptions { metric, linkage, items })?;

    // In the tree's leaf order each of its clusters is a range, which identifies it.
    let mut place = vec![0; count];
    tree.order.iter().enumerate().for_each(|(at, &item)| place[item] = at);
    let own = spans(&tree, &place);
    let bootstrap = Bootstrap { view, options, sizes: &sizes, place: &place, own: &own };
    let counters = (count - 1) * sizes.len();
    // Only a tree's shape counts, and single precision keeps that unless items are nearly alike.
    let is_coarse = matches!(metric, Metric::Pearson | Metric::Cosine)
        && features >= 256
        && tree.height[0] > 1e-3;
    let resample = || {
        let range = wanted.of(replicates * sizes.len());
        if is_coarse {
            bootstrap.count::<f32>(ctx, range)
        } else {
            bootstrap.count::<f64>(ctx, range)
        }
    };
    let counts: Vec<usize> = match wanted.counts(ctx, counters, || as_doubles(ctx, resample()?))? {
        Progress::Whole(counts) => counts.into_iter().map(|count| count as usize).collect(),
        Progress::Part(part) => return Ok(Progress::Part(part)),
    };
    // The root is in every valid resample.
    let valid: Vec<usize> =
        counts.chunks_exact(count - 1).map(|counts| counts[count - 2]).collect();
    let scales: Vec<f64> = sizes.iter().map(|&size| size as f64 / features as f64).collect();
    let edges = fit_support(ctx, &counts, &valid, &scales)?;
    let mut supported = Vec::new();
    let mut cluster = vec![MISSING; count];
    for (merge, &[first, last, _]) in own[..count - 2].iter().enumerate().rev() {
        let support = if edges.au[merge].is_nan() { edges.bp[merge] } else { edges.au[merge] };
        let is_supported = support >= level && edges.bp[merge] >= LEAST_BP.min(level);
        if is_supported && cluster[tree.order[first]] == MISSING {
            supported.push(merge);
            tree.order[first..=last]
                .iter()
                .for_each(|&item| cluster[item] = supported.len() as i32);
        }
    }
    Ok(Progress::Whole(Support { tree, edges, counts, valid, scales, supported, cluster }))
}

struct Bootstrap<'a> {
    view: ItemView<'a>,
    options: &'a SupportOptions,
    /// The features that are drawn at each scale.
    sizes: &'a [usize],
    /// Each item's place in the leaf order, and each merge's span there.
    place: &'a [usize],
    own: &'a [[usize; 3]],
}

impl Bootstrap<'_> {
    /// How often each merge's cluster returns, scale after scale.
    fn count<T: Float>(&self, ctx: &Context, replicates: Range<usize>) -> Result<Vec<u64>> {
        let Self { view, options, sizes, place, own } = *self;
        let (count, features) = (view.count(), view.features());
        let merge_of: HashMap<_, _> = own.iter().copied().zip(0..).collect();
        let source = Resampled::<T>::new(ctx, view, options.metric)?;
        let new_state = |ctx: &Context| {
            Ok((
                source.workspace(ctx)?,
                ctx.zeros(features, "a resample")?,
                working_matrix(ctx, count)?,
            ))
        };
        let work = count * count * (10 + features / 40) + 5 * features;
        tally(
            ctx,
            replicates,
            work,
            (count - 1) * sizes.len(),
            new_state,
            |ctx, state, replicate, counts| {
                let (workspace, times, distances) = state;
                let scale = replicate % sizes.len();
                draw(
                    stream(options.seed, Purpose::Bootstrap, replicate as u64),
                    sizes[scale],
                    times,
                );
                if source.distances(ctx, workspace, times, distances)? {
                    let found = spans(&link(ctx, count, distances, options.linkage)?, place);
                    let unbroken =
                        found.into_iter().filter(|[first, last, size]| last - first + 1 == *size);
                    for merge in unbroken.filter_map(|span| merge_of.get(&span)) {
                        counts[scale * (count - 1) + merge] += 1;
                    }
                }
                Ok(())
            },
        )
    }
}

/// Counts how often each feature comes up in so many draws.
fn draw(mut random: Stream, draws: usize, times: &mut [u32]) {
    times.fill(0);
    let features = times.len() as u64;
    let mut words = [0_u32; 256];
    for some in ranges(draws, words.len()) {
        let words = &mut words[..some.len()];
        random.fill(words);
        // Without rejection a feature's chance is off by under 2^-32, which no bootstrap can show.
        words
            .iter()
            .for_each(|&word| times[(u64::from(word).wrapping_mul(features) >> 32) as usize] += 1);
    }
}

/// For each merge: the least and the greatest place of its items, and their number.
fn spans(tree: &Tree, place: &[usize]) -> Vec<[usize; 3]> {
    let mut spans: Vec<[usize; 3]> = Vec::with_capacity(tree.left.len());
    for (&left, &right) in tree.left.iter().zip(&tree.right) {
        let [a, b] = [left, right].map(|node| {
            place.get(node).map_or_else(|| spans[node - place.len()], |&at| [at, at, 1])
        });
        spans.push([a[0].min(b[0]), a[1].max(b[1]), a[2] + b[2]]);
    }
    spans
}
