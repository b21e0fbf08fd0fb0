//! The elastic net of Zou and Hastie (2005), along a path of penalties.

mod descent;
mod kernels;
mod loss;
pub(super) mod net;
mod partial;
mod problem;
