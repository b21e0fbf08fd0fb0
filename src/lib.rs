//! Statistics from a gene expression matrix to a stable signature, subtypes and survival.
//!
//! Every analysis takes a [`Context`], borrowed inputs and an options struct, and returns plain data.
//!
//! ```
//! use markerstat::rank::{RankOptions, rank_genes};
//! use markerstat::{Context, Labels, Matrix};
//!
//! let values = [1.0, 2.0, 3.0, 2.0, 1.0, 3.0, /* second gene */ 1.0, 2.0, 3.0, 7.0, 8.0, 9.0];
//! let x = Matrix::row_major(&values, 2, 6)?;
//! let classes = Labels::new(&[0, 0, 0, 1, 1, 1]);
//! let ranking = rank_genes(&Context::new(), x, classes.into(), &RankOptions::default())?;
//! assert_eq!(ranking.rank, [2, 1]);
//! # Ok::<(), markerstat::Error>(())
//! ```

#![cfg_attr(test, allow(dead_code, unused_imports, reason = "only `ffi` uses some items"))]

// The modules form floors, and each imports only from those below it.
mod base;

pub mod classify;
pub mod cluster;
mod enrich;
mod measure;
pub mod prepare;
pub mod simulate;
pub mod stability;
pub mod survival;

pub mod rank;

pub mod study;

// Its tests are in C. Without it, the unit tests compile only what they call.
#[cfg(not(test))]
mod ffi;

#[cfg(test)]
#[path = "../tests/rust/properties.rs"]
mod testing;

pub use base::adjust::{AdjustOptions, Adjustment, adjust_p};
pub use base::counts::{CountReference, judge_values};
pub use base::data::element::Element;
pub use base::data::genes::Genes;
pub use base::data::labels::{Labels, MISSING};
pub use base::data::matrix::{Matrix, Values};
pub use base::data::names::Names;
pub use base::data::pairing::{MatchOptions, Matches, Named, match_names};
pub use base::data::samples::Dropped;
pub use base::data::sets::{NameSets, Sets};
pub use base::data::sparse::SparseIndex;
pub use base::resample::parts::{Counted, merge_parts};
pub use base::resample::splits::Scheme;
pub use base::runtime::context::Context;
pub use base::runtime::error::{Error, ErrorCode, ErrorKind, Result};
pub use ndarray;
