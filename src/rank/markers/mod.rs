//! The genes that mark each group, against all other samples.

mod contrast;
mod table;

pub use table::{MarkerOptions, MarkerTest, Markers, rank_markers};
