//! The inputs that analyses borrow, and how they are paired.

pub(crate) mod bits;
pub(crate) mod cells;
mod dealer;
pub(crate) mod dense;
pub(crate) mod element;
pub(crate) mod entries;
pub(crate) mod genes;
pub(crate) mod labels;
pub(crate) mod matrix;
pub(crate) mod names;
pub(crate) mod pairing;
pub(crate) mod samples;
pub(crate) mod sets;
pub(crate) mod sparse;
