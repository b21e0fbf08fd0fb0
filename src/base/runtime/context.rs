//! The settings that a call runs under.

use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::error::{Error, ErrorCode, Result};
use super::ledger::Ledger;
use super::pace::Pace;

/// Thread count, memory ceiling, progress callback and the numbering used in messages.
///
/// A context costs nothing to make and holds no threads: none outlives a call. Results never
/// depend on the thread count.
#[derive(Clone, Copy, Default)]
pub struct Context<'a> {
    pub(crate) threads: usize,
    pub(crate) memory_limit: usize,
    pub(crate) index_base: usize,
    pub(super) progress: Option<&'a (dyn Fn(f64) -> bool + Sync)>,
    /// Set from the start of an analysis on.
    pub(super) call: Option<&'a Shared>,
    /// Inside a parallel stage, its finished share. Stages inside a task report that, not their own.
    pub(super) stage: Option<&'a (dyn Fn() -> f64 + Sync)>,
    /// Whether this is a thread that the library has started.
    pub(super) is_helper: bool,
}

impl<'a> Context<'a> {
    /// All cores, the process's memory as the ceiling, no callback, and positions counted from 0.
    pub fn new() -> Self {
        Self::default()
    }

    /// Uses at most this many threads; 0 means one per core.
    pub fn with_threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// Keeps a call, with all its threads, within this many bytes, or refuses it. 0 means the machine's
    /// memory, or the limit of the process's container or job if that is less.
    pub fn with_memory_limit(self, bytes: usize) -> Self {
        Self { memory_limit: bytes, ..self }
    }

    /// Counts positions in messages from 1 rather than 0. Indices in arguments and results always
    /// count from 0.
    pub fn counting_from_one(self, from_one: bool) -> Self {
        Self { index_base: usize::from(from_one), ..self }
    }

    /// Calls `progress` up to 40 times a second, on the calling thread only, with a share that never
    /// falls. Returning `false` cancels the call. Otherwise its end is reported as 1.
    pub fn with_progress(self, progress: &'a (dyn Fn(f64) -> bool + Sync)) -> Self {
        Self { progress: Some(progress), ..self }
    }

    /// Fails if the call has been cancelled. `done` is the stage's finished share, or 0 if that is unknown.
    #[inline]
    pub(crate) fn poll(&self, done: f64) -> Result<()> {
        match self.call {
            Some(call) if call.is_over.load(Relaxed) => Err(cancelled()),
            Some(call) if self.progress.is_some() => self.report(call, done),
            _ => Ok(()),
        }
    }

    fn report(&self, call: &Shared, done: f64) -> Result<()> {
        let (Some(progress), Some(pace)) = (self.progress, &call.pace) else { return Ok(()) };
        let Some(share) = pace.report(|| self.stage.map_or(done, |stage| stage())) else {
            return Ok(());
        };
        if !progress(share) {
            call.is_over.store(true, Relaxed);
            return Err(cancelled());
        }
        pace.rest();
        Ok(())
    }

    /// Ends the call's reports, with 1 if it has succeeded. The callback can still cancel then.
    pub(crate) fn finish<T>(&self, outcome: Result<T>) -> Result<T> {
        let is_open = self.call.is_some_and(|call| !call.is_over.swap(true, Relaxed));
        match self.progress {
            Some(progress) if is_open && outcome.is_ok() && !progress(1.0) => Err(cancelled()),
            _ => outcome,
        }
    }

    pub(super) fn ledger(&self) -> Option<MutexGuard<'_, Ledger>> {
        self.call.map(|call| lock(&call.ledger))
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

fn cancelled() -> Error {
    Error::new(ErrorCode::Cancelled, "the call was cancelled".into())
}

/// A poisoned lock means that a task panicked, which its stage reports by itself.
pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// What the stages and threads of one call share.
pub(super) struct Shared {
    is_over: AtomicBool,
    pace: Option<Pace>,
    ledger: Mutex<Ledger>,
}

/// An analysis in flight. One that another analysis has begun is part of that one's call.
pub(crate) struct Call<'a> {
    settings: Context<'a>,
    own: Option<Shared>,
}

impl<'a> Call<'a> {
    pub fn new(settings: &Context<'a>) -> Self {
        let own = settings.call.is_none().then(|| Shared {
            is_over: AtomicBool::new(false),
            pace: settings.progress.map(|_| Pace::new()),
            ledger: Mutex::default(),
        });
        Self { settings: *settings, own }
    }

    pub fn context(&self) -> Context<'_> {
        Context { call: self.own.as_ref().or(self.settings.call), ..self.settings }
    }
}

impl Drop for Call<'_> {
    fn drop(&mut self) {
        if self.own.is_some() && !std::thread::panicking() {
            // Nothing is left to cancel.
            let _ = self.context().finish(Ok(()));
        }
    }
}

/// The first statement of every public analysis. From it on, the context counts memory and reports progress.
macro_rules! begin {
    ($ctx:ident) => {
        let call = $crate::base::runtime::context::Call::new($ctx);
        let $ctx = &call.context();
    };
}

pub(crate) use begin;
