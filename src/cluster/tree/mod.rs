//! Hierarchical clustering.

pub(super) mod agglomerate;
pub(super) mod linkage;
pub(super) mod merges;
pub(super) mod mutual_neighbours;
pub(super) mod single;
mod square;
