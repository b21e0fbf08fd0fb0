//! The elastic net of Zou and Hastie (2005), along a path of penalties.

mod descent;
pub(super) mod entry;
pub(super) mod kernels;
mod loss;
pub(super) mod model;
pub(super) mod net;
mod partial;
pub(super) mod path;
mod problem;
mod setup;
mod validation;
