//! What every export shares: pointers, mirrored structs, the context and the views of inputs.

pub(super) mod context;
pub(super) mod described;
pub(super) mod inputs;
pub(super) mod mirror;
pub(super) mod pointers;
pub(super) mod results;
