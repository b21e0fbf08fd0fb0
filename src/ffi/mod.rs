//! Floor 5: the C ABI, one file per area.
//!
//! `tools/generate` reads these files and writes the C header, the C++ functions and the R glue's
//! tables. An export or a mirrored field without a doc comment inherits that of its Rust namesake.
//! The pointer contract of every export is stated once, at the top of the header.

#![allow(unsafe_code, non_camel_case_types)]

mod context;
mod described;
mod inputs;
mod mirror;
mod pointers;

mod classify;
mod cluster;
mod cox;
mod enrich;
mod expression;
mod graph;
mod prepare;
mod rank;
mod rankings;
mod realism;
mod simulate;
mod stability;
mod study;
mod survival;
mod validation;

// These use the types of the areas above.
mod parts;
mod signature;
