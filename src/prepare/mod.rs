//! Preparing an expression matrix for analysis.

mod filter;
mod merge;
mod orthologs;
mod smooth;
mod standardize;

pub use filter::{FilterOptions, filter_genes};
pub use merge::{MergeOptions, Merged, merge_species};
pub use smooth::{SmoothOptions, smooth_expression};
pub(crate) use standardize::standardize_rows;
pub use standardize::{Standardized, standardize_genes};
