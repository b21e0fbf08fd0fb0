//! Permutations, bootstraps and folds.

pub(crate) mod driver;
pub(crate) mod hash;
pub(crate) mod parts;
pub(crate) mod random;
pub(crate) mod relabel;
pub(crate) mod splits;
