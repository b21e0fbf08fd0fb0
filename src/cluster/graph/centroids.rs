//! Refining clusters by their mean fingerprints: merging those that are alike, and moving every
//! item to the mean that it fits, if any.

use super::hcs::Cluster;
use super::threshold::background;
use super::units::Units;
use crate::base::numeric::simd::{dot, vectorized};
use crate::base::numeric::tails::critical_z;
use crate::cluster::distance::items::ItemView;
use crate::{Context, Result};

const MAX_ROUNDS: usize = 10;
/// Clusters merge if their members are this alike across them, relative to within them.
const ALIKE: f64 = 0.5;
/// An item fits a cluster only if it is this alike to the members, relative to their own likeness…
const NEAR: f64 = 0.25;
/// …and if an unrelated item would fit some cluster as well with no more than this chance.
const CHANCE: f64 = 0.05;

/// The pairs from which the baseline is estimated.
const SAMPLE: usize = 30_000;

/// The items whose clusters are refined.
pub(super) struct Profiles {
    units: Units,
    /// The mean product of unrelated items, from which likeness is measured.
    baseline: f64,
}

/// The sum of a cluster's profiles.
struct Total {
    sum: Vec<f64>,
    square: f64,
    size: f64,
    /// The mean product of two different members, above the baseline.
    likeness: f64,
}

impl Profiles {
    /// Without a baseline, it is estimated from a sample of pairs.
    pub fn new(ctx: &Context, items: &ItemView, baseline: Option<f64>) -> Result<Self> {
        let units = Units::new(ctx, items)?;
        let baseline = match baseline {
            Some(given) => given,
            None => background(&units.correlations(ctx, SAMPLE)?, units.count)?.mean,
        };
        Ok(Self { units, baseline })
    }

    fn total(&self, members: &[u32]) -> Total {
        let mut sum = vec![0.0; self.units.features];
        members.iter().for_each(|&item| {
            sum.iter_mut().zip(self.units.of(item as usize)).for_each(|(sum, value)| *sum += value)
        });
        let square = dot(&sum, &sum);
        let size = members.len() as f64;
        Total {
            sum,
            square,
            size,
            likeness: (square - size) / (size * (size - 1.0)) - self.baseline,
        }
    }

    pub fn refine(&self, ctx: &Context, mut clusters: Vec<Cluster>) -> Result<Vec<Cluster>> {
        for _ in 0..MAX_ROUNDS {
            let next = self.reassign(ctx, &self.merge(ctx, clusters.clone())?)?;
            if std::mem::replace(&mut clusters, next) == clusters {
                break;
            }
        }
        Ok(clusters)
    }

    /// From the largest cluster down, each joins the larger one that it is most like, if enough so.
    fn merge(&self, ctx: &Context, mut clusters: Vec<Cluster>) -> Result<Vec<Cluster>> {
        clusters.sort_by_key(|members| std::cmp::Reverse(members.len()));
        let mut kept: Vec<(Total, Cluster)> = Vec::new();
        for members in clusters {
            ctx.poll(0.0)?;
            let own = self.total(&members);
            let alike = |other: &Total| {
                (dot(&own.sum, &other.sum) / (own.size * other.size) - self.baseline)
                    / (own.likeness * other.likeness).sqrt()
            };
            let candidates = kept
                .iter_mut()
                .map(|other| (alike(&other.0), other))
                .filter(|(alike, _)| *alike > ALIKE);
            match candidates.max_by(|a, b| a.0.total_cmp(&b.0)) {
                Some((_, (total, others))) => {
                    others.extend(members);
                    *total = self.total(others);
                }
                None => kept.push((own, members)),
            }
        }
        Ok(kept.into_iter().map(|(_, members)| members).collect())
    }

    /// A member is compared with its cluster's mean without itself. It stays unless another fits better.
    fn reassign(&self, ctx: &Context, clusters: &[Cluster]) -> Result<Vec<Cluster>> {
        let Units { count, features, .. } = self.units;
        let totals = clusters.iter().map(|members| self.total(members)).collect::<Vec<_>>();
        let mut cluster_of = vec![None; count];
        clusters.iter().enumerate().for_each(|(cluster, members)| {
            members.iter().for_each(|&item| cluster_of[item as usize] = Some(cluster))
        });
        // With few features no correlation is rare, and being near the members has to do.
        let least = (critical_z(1.0 - 2.0 * CHANCE / clusters.len().max(1) as f64)?
            / (features as f64).sqrt())
        .min(0.8);
        let choices = ctx.map(count * features * clusters.len() / 4, count, |_, item| {
            Ok(vectorized(
                #[inline(always)]
                || {
                    let mut best = None;
                    let mut most = f64::NEG_INFINITY;
                    for (cluster, total) in totals.iter().enumerate() {
                        let own = f64::from(cluster_of[item] == Some(cluster));
                        let product = dot(self.units.of(item), &total.sum) - own;
                        let correlation = product
                            / (total.square - own * (2.0 * product + 1.0)).max(1e-12).sqrt();
                        let fits = correlation > least
                            && product / total.size - self.baseline > NEAR * total.likeness;
                        if correlation > most && (fits || own == 1.0) {
                            best = Some(cluster);
                            most = correlation;
                        }
                    }
                    best
                },
            ))
        })?;
        let mut next = vec![Vec::new(); clusters.len()];
        choices.into_iter().zip(0..).for_each(|(choice, item)| {
            choice.into_iter().for_each(|cluster| next[cluster].push(item))
        });
        // Fewer than three items are no cluster, as in the graph.
        next.retain(|members| members.len() >= 3);
        Ok(next)
    }
}
