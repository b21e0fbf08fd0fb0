//! Floor 5: the C ABI, one file per public module.
//!
//! `tools/generate` reads these files and writes the C header, the C++ functions and the R glue's
//! tables. An export or a mirrored field without a doc comment inherits that of its Rust namesake.
//! The pointer contract of every export is stated once, at the top of the header.

#![allow(unsafe_code, non_camel_case_types)]

mod support;

mod assess;
mod classify;
mod cluster;
mod enrich;
mod parts;
mod penalized;
mod prepare;
mod rank;
mod signature;
mod simulate;
mod stability;
mod study;
mod survival;
