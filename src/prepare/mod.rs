//! Preparing an expression matrix for analysis.
//!
//! ```
//! use markerstat::prepare::filter_genes;
//! use markerstat::{Context, Matrix};
//!
//! // Only the second gene changes two-fold.
//! let x = Matrix::row_major(&[5.0, 5.1, 5.2, 5.0, 5.0, 8.0], 2, 3)?;
//! assert_eq!(filter_genes(&Context::new(), x, &Default::default())?, [1]);
//! # Ok::<(), markerstat::Error>(())
//! ```

mod filter;
mod merge;
mod normalize;
mod orthologs;
mod smooth;
mod standardize;

pub(crate) use filter::checked_reference;
pub use filter::{FilterOptions, filter_genes};
pub use merge::{MergeOptions, Merged, merge_species};
pub use normalize::{Normalized, normalize_counts};
pub(crate) use smooth::smoothing_places;
pub use smooth::{SmoothOptions, smooth_expression};
pub(crate) use standardize::standardize_rows;
pub use standardize::{Standardized, standardize_genes, standardize_genes_by_sample};
