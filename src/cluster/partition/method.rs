//! The ways to split items into a given number of clusters.

use strum::{Display, EnumString, VariantArray};

use crate::Result;
use crate::base::runtime::error::ensure;
use crate::cluster::distance::metric::Metric;

/// How items are split into a given number of clusters.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Display, EnumString, VariantArray)]
#[strum(serialize_all = "snake_case")]
#[repr(i32)]
pub enum PartitionMethod {
    /// k-means, unless the linkage is not its default or the metric is one that only a tree takes.
    #[default]
    Auto,
    /// k-means on centred genes, by Pearson, cosine or Euclidean distance. Outliers make no cluster.
    Kmeans,
    /// The cut of a tree of the items as they are.
    Tree,
}

impl PartitionMethod {
    /// Whether this means k-means, beside the other settings.
    pub(crate) fn is_kmeans(self, metric: Metric, has_own_linkage: bool) -> Result<bool> {
        let has_means = matches!(metric, Metric::Pearson | Metric::Cosine | Metric::Euclidean);
        ensure!(
            has_means || self != Self::Kmeans,
            "metric: k-means cannot take \"{metric}\"; the method \"tree\" can"
        );
        Ok(self == Self::Kmeans || self == Self::Auto && has_means && !has_own_linkage)
    }
}
