//! Preparing an expression matrix for analysis.

mod filter;
mod merge;
mod normalize;
mod orthologs;
mod smooth;
mod standardize;

pub use filter::{FilterOptions, filter_genes};
pub use merge::{MergeOptions, Merged, merge_species};
pub use normalize::{Normalized, normalize_counts};
pub use smooth::{SmoothOptions, smooth_expression};
pub(crate) use standardize::standardize_rows;
pub use standardize::{Standardized, standardize_genes, standardize_genes_by_sample};
pub(crate) use {filter::checked_reference, smooth::smoothing_places};
