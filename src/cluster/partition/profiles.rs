//! Items as k-means compares them: centred on each feature's mean, and for correlation of unit length.
//!
//! Genes' baselines would make all samples alike. Unit length keeps a noisy sample from being far from all.

use ndarray::{Array2, ArrayView1, ArrayView2, Axis};

use crate::base::numeric::panels::Panels;
use crate::base::numeric::ranks::{largest, median};
use crate::base::numeric::simd::{dot, or_zero, sum_by, vectorized};
use crate::base::numeric::standardize::{center, rescale};
use crate::base::runtime::error::ensure;
use crate::base::runtime::threads::ranges;
use crate::cluster::distance::items::{ItemView, feature_means};
use crate::cluster::distance::metric::Metric;
use crate::{Context, Result};

/// An outlier is this many times as far from the centre as the median item, and this many robust
/// standard deviations on the scale of logarithms.
const FAR: f64 = 1.5;
const FAR_DEVIATIONS: f64 = 3.5;
/// And it correlates less than this with every other item, or it might be of a rare subtype.
const ALIKE: f64 = 1.0 / 3.0;
/// The farthest items that are looked at.
const SUSPECTS: usize = 200;

/// Centred items, in rows.
pub(crate) struct Profiles {
    /// Those that are no outliers.
    pub usual: Array2<f64>,
    /// The outliers' positions among all items, ascending.
    pub outliers: Vec<usize>,
    unusual: Array2<f64>,
    pub is_scaled: bool,
}

impl Profiles {
    /// A missing value counts as its feature's mean. At least `least` items are no outliers.
    pub fn new(ctx: &Context, items: &ItemView, metric: Metric, least: usize) -> Result<Self> {
        let (count, features) = (items.count(), items.features());
        let [rows, columns] = [count, features].map(|len| ctx.collect(0..len, "the items"));
        let mut values = items.0.copy_finite(ctx, &rows?, &columns?)?;
        let is_blank = |item: &[f64]| item.iter().all(|value| value.is_nan());
        if let Some(item) = values.chunks_exact(features).position(is_blank) {
            return Err(items.bad_item(ctx, item, "has no value"));
        }
        let means = feature_means(ctx, &values, features)?;
        for item in values.chunks_exact_mut(features) {
            ctx.poll(0.0)?;
            item.iter_mut().zip(&means).for_each(|(value, mean)| *value = or_zero(*value - mean));
            if metric == Metric::Pearson {
                center(item);
            }
        }
        let squares = sum_by(&values, |value| value * value);
        ensure!(squares.is_finite(), "x: its values are too large to be squared");
        ensure!(squares > 0.0, "x: its items do not differ, so there is nothing to cluster");

        let mut outliers = find_outliers(ctx, &values, features)?;
        outliers.truncate(count.saturating_sub(least));
        outliers.sort_unstable();
        let mut unusual = ctx.reserve(outliers.len() * features, "the outliers")?;
        outliers.iter().for_each(|item| unusual.extend(&values[item * features..][..features]));
        if !outliers.is_empty() {
            let mut places = (0..count).flat_map(|item| {
                std::iter::repeat_n(outliers.binary_search(&item).is_err(), features)
            });
            values.retain(|_| places.next() == Some(true));
        }
        let rows = |values: Vec<f64>| {
            Array2::from_shape_vec((values.len() / features, features), values)
                .expect("whole items")
        };
        let (mut usual, mut unusual) = (rows(values), rows(unusual));
        if let Some(mean) = usual.mean_axis(Axis(0)).filter(|_| !outliers.is_empty()) {
            usual -= &mean;
            unusual -= &mean;
        }
        Ok(Self { usual, outliers, unusual, is_scaled: metric != Metric::Euclidean })
    }

    /// Gives the items unit length, if the metric asks for that.
    pub fn scale(&mut self) {
        if self.is_scaled {
            [&mut self.usual, &mut self.unusual].into_iter().for_each(unit_rows);
        }
    }

    /// The usual items in no more dimensions than there are items, with the same products.
    pub fn compact(&self, ctx: &Context) -> Result<Array2<f64>> {
        let (count, features) = self.usual.dim();
        if features <= count {
            return ctx.copy(self.usual.view(), "a working copy of x");
        }
        let mut gram =
            Panels::from_fn(ctx, count, features, |item, at| self.usual[(item, at)])?.gram(ctx)?;
        // Centring leaves the matrix singular.
        let ridge = 1e-10 * gram.iter().step_by(count + 1).sum::<f64>() / count as f64;
        gram.iter_mut().step_by(count + 1).for_each(|square| *square += ridge);
        cholesky(ctx, &mut gram, count)?;
        Ok(Array2::from_shape_vec((count, count), gram).expect("a square"))
    }

    /// Every item's cluster, from 1 by first appearance, from the usual items' clusters from 0.
    /// An outlier goes to the nearest mean.
    pub fn complete(&self, cluster: &[usize]) -> Vec<i32> {
        let means = if self.outliers.is_empty() {
            Vec::new()
        } else {
            Spread::of(self.usual.view(), cluster)
        };
        let mut all = cluster.to_vec();
        for (&place, item) in self.outliers.iter().zip(self.unusual.rows()) {
            all.insert(place, largest(means.iter().map(|own| -own.to_mean(item)), 1)[0]);
        }
        let mut numbers = vec![0; all.len()];
        let mut count = 0;
        let number = |own: usize| {
            if numbers[own] == 0 {
                count += 1;
                numbers[own] = count;
            }
            numbers[own]
        };
        all.into_iter().map(number).collect()
    }

    /// The usual items' mean silhouette by squared distance, which for unit lengths is twice 1 - r.
    /// The mean of those to a cluster follows from its mean and its variance.
    pub fn silhouette(&self, cluster: &[usize]) -> f64 {
        let clusters = Spread::of(self.usual.view(), cluster);
        let width = |(item, &own): (ArrayView1<f64>, &usize)| {
            let to = |other: usize| clusters[other].to_mean(item) + clusters[other].variance;
            let inside = to(own) * clusters[own].size / (clusters[own].size - 1.0);
            let outside = (0..clusters.len())
                .filter(|&other| other != own)
                .map(to)
                .fold(f64::INFINITY, f64::min);
            or_zero((outside - inside) / outside.max(inside))
        };
        self.usual.rows().into_iter().zip(cluster).map(width).sum::<f64>() / cluster.len() as f64
    }
}

/// Replaces a Gram matrix by its lower triangular factor. Unlike nalgebra's, this can be cancelled.
fn cholesky(ctx: &Context, gram: &mut [f64], count: usize) -> Result<()> {
    // These rows stay in the cache while the earlier ones pass by.
    for rows in ranges(count, 16) {
        ctx.poll((rows.start as f64 / count as f64).powi(3))?;
        for column in 0..rows.end {
            let (earlier, later) = gram[..rows.end * count].split_at_mut((column + 1) * count);
            let pivot = &mut earlier[column * count..];
            if rows.contains(&column) {
                let left = pivot[column] - dot(&pivot[..column], &pivot[..column]);
                ensure!(left > 0.0, "x: its items hardly differ");
                pivot[column] = left.sqrt();
                pivot[column + 1..].fill(0.0);
            }
            let later = &mut later[rows.start.saturating_sub(column + 1) * count..];
            vectorized(
                #[inline(always)]
                || {
                    for row in later.chunks_exact_mut(count) {
                        row[column] =
                            (row[column] - dot(&row[..column], &pivot[..column])) / pivot[column];
                    }
                },
            );
        }
    }
    Ok(())
}

pub(crate) fn unit_rows(items: &mut Array2<f64>) {
    for mut item in items.rows_mut() {
        let length = item.dot(&item).sqrt();
        item.mapv_inplace(|value| or_zero(value / length));
    }
}

/// One cluster's size, mean, and mean squared distance from that.
struct Spread {
    size: f64,
    mean: Vec<f64>,
    variance: f64,
}

impl Spread {
    fn of(items: ArrayView2<f64>, cluster: &[usize]) -> Vec<Self> {
        let empty = |_| Self { size: 0.0, mean: vec![0.0; items.ncols()], variance: 0.0 };
        let mut clusters: Vec<Self> =
            (0..=cluster.iter().copied().max().unwrap_or(0)).map(empty).collect();
        for (item, &own) in items.rows().into_iter().zip(cluster) {
            let own = &mut clusters[own];
            own.size += 1.0;
            own.variance += item.dot(&item);
            own.mean.iter_mut().zip(item).for_each(|(sum, value)| *sum += value);
        }
        for own in &mut clusters {
            own.mean.iter_mut().for_each(|sum| *sum /= own.size);
            own.variance = (own.variance / own.size - dot(&own.mean, &own.mean)).max(0.0);
        }
        clusters
    }

    fn to_mean(&self, item: ArrayView1<f64>) -> f64 {
        item.iter().zip(&self.mean).map(|(value, mean)| (value - mean).powi(2)).sum()
    }
}

/// The items that are far from the centre and like no other, the farthest first.
fn find_outliers(ctx: &Context, values: &[f64], features: usize) -> Result<Vec<usize>> {
    let items = || values.chunks_exact(features);
    let lengths = ctx.collect(items().map(|item| dot(item, item).sqrt()), "the items")?;
    let mut logs =
        ctx.collect(lengths.iter().map(|length| length.max(1e-300).ln()), "the items")?;
    let middle = median(&mut logs);
    logs.iter_mut().for_each(|log| *log = (*log - middle).abs());
    let limit = (middle + FAR.ln().max(FAR_DEVIATIONS * 1.4826 * median(&mut logs))).exp();
    let mut suspects = largest(lengths.iter().copied(), SUSPECTS.min(lengths.len().div_ceil(10)));
    suspects.retain(|&item| lengths[item] > limit);
    let alike = ALIKE.max(3.5 / (features as f64).sqrt()).min(0.9);
    let is_alone = ctx.map(suspects.len() * values.len(), suspects.len(), |_, at| {
        let mut own = values[suspects[at] * features..][..features].to_vec();
        rescale(&mut own, 1.0);
        let mut others = items().zip(&lengths).enumerate().filter(|other| other.0 != suspects[at]);
        // Among few features every direction has its neighbours, but none of them is as far out.
        Ok(others.all(|(_, (other, length))| {
            dot(&own, other) <= alike * length || 3.0 * length < lengths[suspects[at]]
        }))
    })?;
    Ok(suspects
        .into_iter()
        .zip(is_alone)
        .filter_map(|(item, is_alone)| is_alone.then_some(item))
        .collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_factor_has_the_products_of_the_items() {
        let items = Array2::from_shape_fn((37, 50), |(item, at)| {
            ((item + 2) as f64 * (at * at) as f64).sin()
        });
        let gram = items.dot(&items.t());
        let mut factor = gram.as_standard_layout().into_owned();
        cholesky(&Context::new(), factor.as_slice_mut().unwrap(), 37).unwrap();
        assert!((factor.dot(&factor.t()) - gram).iter().all(|error| error.abs() < 1e-10));
        assert!(cholesky(&Context::new(), &mut [1.0, 2.0, 2.0, 1.0], 2).is_err());
    }
}
