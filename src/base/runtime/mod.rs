//! What a call runs under: its settings, errors, memory and threads.

pub(crate) mod context;
pub(crate) mod error;
pub(crate) mod memory;
pub(crate) mod threads;
