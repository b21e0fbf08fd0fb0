//! The settings that a call runs under.

use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};

use super::error::{Error, ErrorCode, Result};

/// Thread count, memory ceiling, progress callback and the numbering used in messages.
///
/// A context costs nothing to make and holds no threads: none outlives a call. Results never
/// depend on the thread count.
#[derive(Clone, Copy, Default)]
pub struct Context<'a> {
    pub(crate) threads: usize,
    pub(crate) memory_limit: usize,
    pub(crate) index_base: usize,
    pub(crate) progress: Option<&'a (dyn Fn(f64) -> bool + Sync)>,
    /// Set inside a parallel stage, where it carries a cancellation to the other threads.
    pub(crate) cancelled: Option<&'a AtomicBool>,
}

impl<'a> Context<'a> {
    /// All cores, the machine's memory as the ceiling, no callback, and positions counted from 0.
    pub fn new() -> Self {
        Self::default()
    }

    /// Uses at most this many threads; 0 means one per core.
    pub fn with_threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// Refuses any buffer larger than this many bytes; 0 means the machine's memory.
    pub fn with_memory_limit(self, bytes: usize) -> Self {
        Self { memory_limit: bytes, ..self }
    }

    /// Counts positions in messages from 1 rather than 0. Indices in arguments and results always
    /// count from 0.
    pub fn counting_from_one(self, from_one: bool) -> Self {
        Self { index_base: usize::from(from_one), ..self }
    }

    /// Calls `progress` often, on the calling thread only, with the finished share of the current
    /// stage. Returning `false` cancels the call.
    pub fn with_progress(self, progress: &'a (dyn Fn(f64) -> bool + Sync)) -> Self {
        Self { progress: Some(progress), ..self }
    }

    /// Reports progress, and fails if the call has been cancelled.
    pub(crate) fn poll(&self, done: f64) -> Result<()> {
        let cancelled = self.cancelled.is_some_and(|flag| flag.load(Ordering::Relaxed));
        if !cancelled && self.progress.is_none_or(|progress| progress(done)) {
            return Ok(());
        }
        if let Some(flag) = self.cancelled {
            flag.store(true, Ordering::Relaxed);
        }
        Err(Error::new(ErrorCode::Cancelled, "the call was cancelled".into()))
    }

    /// The same for one in many steps of a tight loop.
    #[inline]
    pub(crate) fn poll_sometimes(&self, step: usize, steps: usize) -> Result<()> {
        if step % 16_384 == 16_383 { self.poll(step as f64 / steps as f64) } else { Ok(()) }
    }

    /// An index as the caller counts.
    pub(crate) fn position(&self, index: usize) -> usize {
        index.saturating_add(self.index_base)
    }
}

impl fmt::Debug for Context<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Context");
        fields.field("threads", &self.threads).field("memory_limit", &self.memory_limit);
        fields.finish_non_exhaustive()
    }
}
