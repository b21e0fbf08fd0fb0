//! Consensus clustering (Monti et al. 2003), with the number of clusters judged against references.

use ndarray::{Array2, Axis};

use super::any_clusters::corrected_p_values;
use super::reference::References;
use super::resampling::{Plan, Source, cut, pac, pac_of_evidence, shares};
use crate::base::counts::Expression;
use crate::base::resample::parts::{Counted, Progress, Replicates};
use crate::base::resample::random::{Purpose, stream};
use crate::base::runtime::context::begin;
use crate::base::runtime::error::ensure;
use crate::base::runtime::threads::ranges;
use crate::cluster::distance::condensed::{pair_count, row_span};
use crate::cluster::distance::items::{ItemView, ensure_no_distances, read_items};
use crate::cluster::distance::metric::{Items, Metric};
use crate::cluster::partition::method::PartitionMethod;
use crate::cluster::partition::profiles::{Profiles, unit_rows};
use crate::cluster::tree::linkage::{Linkage, link};
use crate::{Context, Matrix, Result, Values};

/// Clusters with at most this PAC, and no more than those of the best silhouette, are firm. The most
/// that are firm win with this share of that silhouette, because well separated clusters can be joined
/// in pairs at little cost to it.
const FIRM: f64 = 0.05;
const NEARLY: f64 = 0.9;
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
    /// The distance between clusters, in a tree. Default: average.
    pub linkage: Linkage,
    /// What is clustered. Default: columns.
    pub items: Items,
    /// The seed. Default: 1.
    pub seed: u64,
    /// The merged counts of all parts of this run, which spare the resampling. Default: none.
    pub counted: Counted,
    /// How a subsample is clustered. Default: auto, which is k-means.
    pub method: PartitionMethod,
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
            method: Default::default(),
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
    /// For a tree, its mean over the references; else NaN.
    pub reference_pac: Vec<f64>,
    /// The p-value of clusters so tight or, for a tree, so stable or so far apart. It is corrected over
    /// all the numbers tried.
    pub p_value: Vec<f64>,
    /// For k-means, the clusters' mean silhouette by 1 - r or by squared distance; else NaN.
    pub silhouette: Vec<f64>,
}

/// The number of clusters that the data support, and those clusters.
#[derive(Debug, Clone, PartialEq)]
pub struct Consensus {
    /// 1 unless some p-value is at most 0.05; then the number with the best silhouette, or a larger one
    /// that is firm and nearly as good. For a tree it is the largest number of least PAC.
    pub k: usize,
    /// Each item's cluster, from 1, by a tree on one minus the consensus.
    pub cluster: Vec<i32>,
    /// For each number tried, a condensed matrix: of the subsamples with both items, the share that
    /// put them together. It is 0 for a pair that none had, as for an outlier.
    pub consensus: Vec<f64>,
    /// The evidence for each number.
    pub scores: ConsensusScores,
    /// Whether the matrix was taken as counts, and so normalised and logged, or as it is.
    pub values: Values,
    /// Each item's cluster for each number tried, number after number.
    pub clusters: Vec<i32>,
    /// The items that are far from the centre and like no other. They shape no cluster, and join the nearest.
    pub outliers: Vec<usize>,
    /// If unlogged values, such as TPM, were logged for k-means, what was added first; else 0.
    pub log_offset: f64,
}

/// Clusters many subsamples of the items, and tests whether the clusters are better than in data
/// without groups that have the same covariance between features and the same noise in each item.
///
/// Takes memory n² per number tried. For k-means a missing value counts as its feature's mean. For a
/// tree, references cannot be made of data with missing values.
pub fn consensus_clusters(
    ctx: &Context,
    x: Matrix,
    options: &ConsensusOptions,
) -> Result<Consensus> {
    begin!(ctx);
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
    begin!(ctx);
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
    let ConsensusOptions { metric, linkage, method, .. } = *options;
    let is_kmeans = method.is_kmeans(metric, linkage != Linkage::Average)?;
    let expression = match is_kmeans {
        true => ensure_no_distances(&x).and_then(|()| Expression::on_log_scale(ctx, x))?,
        false => read_items(ctx, x, metric == Metric::Jaccard)?,
    };
    let items = ItemView::new(&expression, options.items)?;
    let all = items.count();
    let size_of = |count: usize| (fraction * count as f64) as usize;
    let size = size_of(all);
    ensure!(size > 2, "x: has {all} items, which is too few to subsample");
    ensure!(
        options.k.iter().all(|k| (1..size).contains(k)) && options.k.iter().max() != Some(&1),
        "k: must be from 2 to below {size}, the items in a subsample"
    );
    let mut k = match options.k.is_empty() {
        true => (2..size.min(7)).collect(),
        false => ctx.collect(options.k.iter().copied(), "the numbers of clusters")?,
    };
    k.sort_unstable();
    k.dedup();
    // One cluster is always a possible answer.
    k.retain(|&k| k != 1);
    let most = k[k.len() - 1];
    // The counts and, unless this is a part, the shares and one matrix to build a tree in.
    let matrices = if part.is_some() { k.len() + 1 } else { 2 * k.len() + 2 };
    ctx.admit::<f64>(pair_count(all).saturating_mul(matrices), "the consensus")?;

    let settings =
        (&k, resamples, size, references, metric, linkage, options.items, is_kmeans, seed);
    let replicates = Replicates::new(ctx, part, &options.counted, &items.0, settings)?;
    let least = (0..all).find(|&count| size_of(count) > most).unwrap_or(all);
    let mut profiles = is_kmeans.then(|| Profiles::new(ctx, &items, metric, least)).transpose()?;
    // References go through the same centring and scaling as the data.
    let source_of = |ctx: &Context, mut values: Array2<f64>| {
        if !is_kmeans {
            return Source::distances(ctx, ItemView(values.view().into()), metric, linkage);
        }
        values -= &values.mean_axis(Axis(0)).expect("there are items");
        if metric != Metric::Euclidean {
            unit_rows(&mut values);
        }
        Source::points(ctx, values, most)
    };
    let compact = profiles.as_ref().map(|own| own.compact(ctx)).transpose()?;
    let source = match &compact {
        Some(values) => source_of(ctx, ctx.copy(values.view(), "a working copy of x")?)?,
        None => Source::distances(ctx, items, metric, linkage)?,
    };
    let count = source.count();
    let plan = &Plan { k: &k, size: size_of(count), seed };
    let pairs = pair_count(count);
    let (measures, least_spread) = source.measures();

    // The real data's counts come first, then each reference's evidence.
    let tallies = pairs * (k.len() + 1);
    let each = measures * k.len();
    let len = tallies.saturating_add(references.saturating_mul(each));
    let counted = replicates.counts(ctx, len, || {
        ctx.admit::<f64>(len, "the consensus")?;
        let values = match compact {
            None if references > 0 => Some(complete(ctx, &items)?),
            values => values.filter(|_| references > 0),
        };
        let maker =
            values.map(|own| References::new(ctx, own.view(), items.features())).transpose()?;
        let mut counts = source.tally(ctx, plan, replicates.of(resamples))?;
        let mut evidence = ctx.zeros(len - tallies, "the references")?;
        let own = replicates.of(references);
        let slots = evidence.chunks_mut(each).enumerate().take(own.end).skip(own.start);
        ctx.for_each(usize::MAX, slots, |ctx, (reference, slots)| {
            let random = &mut stream(seed, Purpose::Reference, reference as u64);
            let values = maker.as_ref().expect("there are references").draw(ctx, random)?;
            let own_pac = |own: &Source| pac(ctx, &own.tally(ctx, plan, 0..resamples)?, pairs);
            slots.copy_from_slice(&source_of(ctx, values)?.evidence(ctx, plan, own_pac)?);
            Ok(())
        })?;
        ctx.grow(&mut counts, evidence.len(), "the consensus")?;
        counts.append(&mut evidence);
        Ok(counts)
    })?;
    let counts = match counted {
        Progress::Whole(counts) => counts,
        Progress::Part(part) => return Ok(Progress::Part(part)),
    };
    let (counts, evidence) = counts.split_at(tallies);
    let pac = pac(ctx, counts, pairs)?;
    let own = source.evidence(ctx, plan, |_| Ok(pac.clone()))?;
    let mut sets: Vec<&[f64]> = ctx.collect(evidence.chunks(each), "the references")?;
    let mean_pac = |at: usize| match is_kmeans {
        true => f64::NAN,
        false => {
            sets.iter().map(|set| pac_of_evidence(set[2 * at])).sum::<f64>() / references as f64
        }
    };
    let reference_pac = (0..k.len()).map(mean_pac).collect();
    ctx.grow(&mut sets, 1, "the references")?;
    sets.push(&own);
    let p_value = match references {
        0 => vec![f64::NAN; k.len()],
        _ => {
            ctx.admit::<f64>(sets.len() * (each + 1), "the references")?;
            corrected_p_values(&sets, measures, least_spread)
        }
    };

    profiles.iter_mut().for_each(Profiles::scale);
    let outliers = profiles.as_ref().map_or(Vec::new(), |own| own.outliers.clone());
    let mut consensus = ctx.zeros(pair_count(all) * k.len(), "the consensus")?;
    let mut clusters = ctx.reserve(all * k.len(), "the clusters")?;
    let mut silhouette = Vec::new();
    let mut apart = ctx.reserve(pairs, "the consensus")?;
    for ((mut shares, &k), out) in
        shares(counts, pairs).zip(&k).zip(consensus.chunks_mut(pair_count(all)))
    {
        apart.clear();
        for strip in ranges(pairs, 1 << 20) {
            ctx.poll(0.0)?;
            apart.extend(shares.by_ref().take(strip.len()));
        }
        widen(ctx, &apart, all, &outliers, out)?;
        apart.iter_mut().for_each(|share| *share = 1.0 - *share);
        // Average linkage would set an undecided item apart as a cluster of its own.
        let linkage = if is_kmeans { Linkage::WardD } else { Linkage::Average };
        let cluster = cut(ctx, &link(ctx, count, &mut apart, linkage)?, k)?;
        silhouette.push(profiles.as_ref().map_or(f64::NAN, |own| own.silhouette(&cluster)));
        match &profiles {
            Some(profiles) => clusters.extend(profiles.complete(&cluster)),
            None => clusters.extend(cluster.iter().map(|&own| own as i32 + 1)),
        }
    }
    let has_clusters = references == 0 || p_value.iter().any(|&p| p <= LEVEL);
    let best = choose(&pac, &silhouette, is_kmeans).filter(|_| has_clusters);
    Ok(Progress::Whole(Consensus {
        k: best.map_or(1, |best| k[best]),
        cluster: best.map_or(vec![1; all], |best| clusters[best * all..][..all].to_vec()),
        consensus,
        scores: ConsensusScores { k, pac, reference_pac, p_value, silhouette },
        values: expression.values(),
        log_offset: expression.log_offset(),
        clusters,
        outliers,
    }))
}

/// The position of the best number of clusters.
fn choose(pac: &[f64], silhouette: &[f64], is_kmeans: bool) -> Option<usize> {
    let mut falling = (0..pac.len()).rev();
    if !is_kmeans {
        return falling.min_by(|&a, &b| pac[a].total_cmp(&pac[b]));
    }
    let best = falling.clone().max_by(|&a, &b| silhouette[a].total_cmp(&silhouette[b]))?;
    let is_firm = |at: usize| pac[at] <= FIRM.min(pac[best]);
    falling.find(|&at| at == best || is_firm(at) && silhouette[at] >= NEARLY * silhouette[best])
}

/// The items in rows. A missing value is an error.
fn complete(ctx: &Context, items: &ItemView) -> Result<Array2<f64>> {
    let shape = (items.count(), items.features());
    let [rows, columns] = [shape.0, shape.1].map(|len| (0..len).collect::<Vec<_>>());
    let values = items.0.copy_finite(ctx, &rows, &columns)?;
    if let Some(at) = values.iter().position(|value| value.is_nan()) {
        return Err(items.0.missing(ctx, at / shape.1, at % shape.1));
    }
    Ok(Array2::from_shape_vec(shape, values).expect("its own shape"))
}

/// Spreads the pairs of the usual items out among those of all `count`.
fn widen(
    ctx: &Context,
    usual: &[f64],
    count: usize,
    outliers: &[usize],
    out: &mut [f64],
) -> Result<()> {
    let is_usual = |item: &usize| outliers.binary_search(item).is_err();
    let mut values = usual.iter();
    for a in (0..count).filter(is_usual) {
        ctx.poll(0.0)?;
        let row =
            (a + 1..).zip(&mut out[row_span(count, a..a + 1)]).filter(|pair| is_usual(&pair.0));
        row.zip(&mut values).for_each(|((_, out), value)| *out = *value);
    }
    Ok(())
}
