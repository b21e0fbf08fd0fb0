//! What a call runs under: its settings, errors, memory and threads.

mod arrays;
pub(crate) mod context;
pub(crate) mod error;
mod ledger;
mod machine;
pub(crate) mod memory;
mod pace;
pub(crate) mod threads;
