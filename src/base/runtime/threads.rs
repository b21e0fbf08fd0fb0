//! The one place that starts threads.
//!
//! Threads are scoped to a stage, because a pool that outlives a call hangs in a forked child.
//! Callers cut work into tasks by its shape alone, so results do not depend on the thread count.

use std::num::NonZero;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError, mpsc};
use std::thread;
use std::time::Duration;

use super::context::Context;
use super::error::{Error, Result};

/// The work, in nanoseconds, that pays for starting a thread.
const WORK_PER_THREAD: usize = 150_000;
/// How often the calling thread polls for a cancellation once it has run out of tasks.
const POLL_INTERVAL: Duration = Duration::from_millis(20);

impl Context<'_> {
    /// Runs `task` on every item. `work` is a rough total in nanoseconds.
    pub(crate) fn for_each<T>(
        &self,
        work: usize,
        items: impl ExactSizeIterator<Item = T> + Send,
        task: impl Fn(&Context, T) -> Result<()> + Sync,
    ) -> Result<()> {
        self.for_each_with(work, items, |_| Ok(()), |ctx, (), item| task(ctx, item)).map(drop)
    }

    /// The results of `task` for `0..count`, in order.
    pub(crate) fn map<R: Send>(
        &self,
        work: usize,
        count: usize,
        task: impl Fn(&Context, usize) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let mut results = self.collect((0..count).map(|_| None), "the results of the tasks")?;
        self.for_each(work, results.iter_mut().enumerate(), |ctx, (index, result)| {
            *result = Some(task(ctx, index)?);
            Ok(())
        })?;
        Ok(results.into_iter().flatten().collect())
    }

    /// Like [`Self::for_each`], with one state per thread; returns the states in no fixed order.
    ///
    /// Tasks get a single-threaded context. If several fail, the first item's error is returned.
    pub(crate) fn for_each_with<T, S: Send>(
        &self,
        work: usize,
        items: impl ExactSizeIterator<Item = T> + Send,
        new_state: impl Fn(&Context) -> Result<S> + Sync,
        task: impl Fn(&Context, &mut S, T) -> Result<()> + Sync,
    ) -> Result<Vec<S>> {
        let total = items.len();
        let queue = Mutex::new(items.enumerate());
        let finished = AtomicUsize::new(0);
        let failure: Mutex<Option<(usize, Error)>> = Mutex::new(None);
        let states = Mutex::new(Vec::new());

        let drain = |ctx: &Context| -> std::result::Result<S, (usize, Error)> {
            let mut state = new_state(ctx).map_err(|error| (0, error))?;
            while lock(&failure).is_none() {
                let Some((index, item)) = lock(&queue).next() else { break };
                let outcome = ctx.poll(0.0).and_then(|()| task(ctx, &mut state, item));
                outcome.map_err(|error| (index, error))?;
                finished.fetch_add(1, Relaxed);
            }
            Ok(state)
        };
        let done = || finished.load(Relaxed) as f64 / total.max(1) as f64;
        self.fan_out(self.threads_for(work, total), &done, &|ctx| match drain(ctx) {
            Ok(state) => lock(&states).push(state),
            Err((index, error)) => {
                let mut first = lock(&failure);
                if first.as_ref().is_none_or(|(earlier, _)| index < *earlier) {
                    *first = Some((index, error));
                }
            }
        })?;
        match lock(&failure).take() {
            Some((_, error)) => Err(error),
            None => Ok(std::mem::take(&mut *lock(&states))),
        }
    }

    fn threads_for(&self, work: usize, tasks: usize) -> usize {
        let useful = tasks.min(work / WORK_PER_THREAD);
        match self.threads {
            _ if useful < 2 => 1,
            0 => useful.min(thread::available_parallelism().map_or(1, NonZero::get)),
            threads => useful.min(threads),
        }
    }

    /// Runs `worker` on this thread and on `threads - 1` others.
    fn fan_out(
        &self,
        threads: usize,
        done: &(dyn Fn() -> f64 + Sync),
        worker: &(dyn Fn(&Context) + Sync),
    ) -> Result<()> {
        let own_flag = AtomicBool::new(false);
        let cancelled = Some(self.cancelled.unwrap_or(&own_flag));
        // Stages inside a task report this stage's share, not their own.
        let report = |_: f64| self.progress.is_none_or(|progress| progress(done()));
        let caller = Context { threads: 1, progress: Some(&report), cancelled, ..*self };
        if threads == 1 {
            worker(&caller);
            return Ok(());
        }
        let Context { memory_limit, index_base, .. } = *self;
        thread::scope(|scope| {
            let (alive, all_gone) = mpsc::channel::<()>();
            for _ in 1..threads {
                let alive = alive.clone();
                let spawned = thread::Builder::new().spawn_scoped(scope, move || {
                    let _alive = alive;
                    let progress = None;
                    worker(&Context { threads: 1, memory_limit, index_base, progress, cancelled });
                });
                // The threads that did start take over the tasks.
                if spawned.is_err() {
                    break;
                }
            }
            drop(alive);
            worker(&caller);
            while all_gone.recv_timeout(POLL_INTERVAL) == Err(mpsc::RecvTimeoutError::Timeout) {
                caller.poll(0.0)?;
            }
            Ok(())
        })
    }
}

/// A poisoned lock means that a task panicked, which the scope reports by itself.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Cuts a slice into consecutive pieces of the given lengths, for tasks of unequal size.
pub(crate) fn split_by<T>(
    mut slice: &mut [T],
    lengths: impl ExactSizeIterator<Item = usize>,
) -> impl ExactSizeIterator<Item = &mut [T]> {
    lengths.map(move |length| {
        let (piece, rest) = std::mem::take(&mut slice).split_at_mut(length);
        slice = rest;
        piece
    })
}

/// `0..len` in consecutive ranges of at most `step`.
pub(crate) fn ranges(
    len: usize,
    step: usize,
) -> impl ExactSizeIterator<Item = std::ops::Range<usize>> + DoubleEndedIterator + Clone {
    (0..len).step_by(step).map(move |start| start..len.min(start + step))
}
