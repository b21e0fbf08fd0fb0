//! What is compared, and by which distance.

use strum::{Display, EnumString, VariantArray};

/// A distance between two items. With missing values, each pair uses the features that both have.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Display, EnumString, VariantArray)]
#[strum(serialize_all = "snake_case")]
#[repr(i32)]
pub enum Metric {
    /// One minus Pearson's correlation.
    #[default]
    Pearson,
    /// One minus Spearman's correlation.
    Spearman,
    /// One minus the cosine of the angle.
    Cosine,
    /// The root of the summed squared differences, scaled up for missing values.
    Euclidean,
    /// The summed absolute differences, scaled up for missing values.
    Manhattan,
    /// Of the features that are non-zero in either item, the share that are so in only one.
    Jaccard,
}

/// What is compared.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Display, EnumString, VariantArray)]
#[strum(serialize_all = "snake_case")]
#[repr(i32)]
pub enum Items {
    /// The samples.
    #[default]
    Columns,
    /// The genes.
    Rows,
}
