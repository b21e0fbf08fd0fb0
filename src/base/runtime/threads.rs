//! The one place that starts threads.
//!
//! Threads are scoped to a stage, because a pool that outlives a call hangs in a forked child.
//! Callers cut work into tasks by its shape alone, so results do not depend on the thread count.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, mpsc};
use std::thread;

use super::context::{Context, lock};
use super::error::{Error, ErrorKind, Result};
use super::machine::cores;
use super::pace::INTERVAL;

/// The work, in nanoseconds, that pays for starting a thread.
const WORK_PER_THREAD: usize = 150_000;
/// Memory is ample if each thread could have this many bytes, and this many times what the call holds.
const AMPLE_BYTES: usize = 1 << 30;
const AMPLE_TIMES: usize = 8;
/// Less will do under the default ceiling, or machines with many cores would always start slowly.
const AMPLE_BY_DEFAULT: usize = 256 << 20;
/// What a thread takes beside its counted buffers: its stack, small vectors, and what ndarray packs.
const UNCOUNTED: usize = 1 << 20;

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
        // This reuses the buffer.
        Ok(results.into_iter().map(|result| result.expect("every task has run")).collect())
    }

    /// Like [`Self::for_each`], with one state per thread; returns the states in no fixed order.
    ///
    /// Tasks get a single-threaded context. If several fail, the first item's error is returned. Unless
    /// memory is ample, the first task runs alone, and only as many threads start as can have what it took.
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

        let fail = |index: usize, error: Error| {
            let mut first = lock(&failure);
            if first.as_ref().is_none_or(|(earlier, _)| index < *earlier) {
                *first = Some((index, error));
            }
        };
        let drain = |ctx: &Context, state: &mut S, most: usize| {
            for _ in (0..most).take_while(|_| lock(&failure).is_none()) {
                let Some((index, item)) = lock(&queue).next() else { break };
                match ctx.poll(0.0).and_then(|()| task(ctx, state, item)) {
                    Ok(()) => _ = finished.fetch_add(1, Relaxed),
                    Err(error) => fail(index, error),
                }
            }
        };
        let help = |ctx: &Context| match new_state(ctx) {
            Ok(mut state) => {
                drain(ctx, &mut state, total);
                lock(&states).push(state);
            }
            // The other threads take over its tasks.
            Err(error) if error.kind() == ErrorKind::OutOfMemory => {}
            Err(error) => fail(0, error),
        };

        let done = || finished.load(Relaxed) as f64 / total.max(1) as f64;
        let caller = Context { threads: 1, stage: self.stage.or(Some(&done)), ..*self };
        let mut threads = self.threads_for(work, total);
        let mut own = None;
        if threads > 1 && !self.is_ample(threads) {
            self.ledger().iter_mut().for_each(|ledger| ledger.begin_stage());
            drain(&caller, own.insert(new_state(&caller)?), 1);
            threads = threads.min(total - 1).min(self.threads_that_fit());
        }
        caller.fan_out(threads, &help, &mut || {
            match own.take().map_or_else(|| new_state(&caller), Ok) {
                Ok(mut state) => {
                    drain(&caller, &mut state, total);
                    // The caller's state comes first, because it is the one that stays counted.
                    lock(&states).insert(0, state);
                }
                Err(error) => fail(0, error),
            }
        })?;
        match lock(&failure).take() {
            Some((_, error)) => Err(error),
            None => Ok(std::mem::take(&mut *lock(&states))),
        }
    }

    pub(crate) fn threads_for(&self, work: usize, tasks: usize) -> usize {
        let useful = tasks.min(work / WORK_PER_THREAD);
        match self.threads {
            _ if useful < 2 => 1,
            0 => useful.min(cores()),
            threads => useful.min(threads),
        }
    }

    fn is_ample(&self, threads: usize) -> bool {
        let held = self.held();
        let least = if self.memory_limit == 0 { AMPLE_BY_DEFAULT } else { AMPLE_BYTES };
        self.ceiling().saturating_sub(held) / threads >= least.max(held.saturating_mul(AMPLE_TIMES))
    }

    /// Tasks differ, so the helpers get only half of what is left.
    fn threads_that_fit(&self) -> usize {
        let each = self.ledger().map_or(0, |ledger| ledger.stage_peak);
        1 + self.ceiling().saturating_sub(self.held()) / 2 / (each + UNCOUNTED)
    }

    /// Runs `own` on this thread, and `help` on `threads - 1` others.
    fn fan_out(
        &self,
        threads: usize,
        help: &(dyn Fn(&Context) + Sync),
        own: &mut dyn FnMut(),
    ) -> Result<()> {
        if threads == 1 {
            own();
            return Ok(());
        }
        let helper = &Context { progress: None, is_helper: true, ..*self };
        let outcome = thread::scope(|scope| {
            let (alive, all_gone) = mpsc::channel::<()>();
            let mut helpers = Vec::new();
            for _ in 1..threads {
                let alive = alive.clone();
                let spawned = thread::Builder::new().spawn_scoped(scope, move || {
                    let _alive = alive;
                    help(helper);
                });
                // The threads that did start take over the tasks.
                let Ok(spawned) = spawned else { break };
                helpers.push(spawned);
            }
            drop(alive);
            own();
            let is_busy =
                || all_gone.recv_timeout(INTERVAL) == Err(mpsc::RecvTimeoutError::Timeout);
            let mut outcome = Ok(());
            while outcome.is_ok() && is_busy() {
                outcome = self.poll(0.0);
            }
            // The scope alone would wait for their work, but not for the threads themselves to end.
            for helper in helpers {
                helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            }
            outcome
        });
        self.ledger().iter_mut().for_each(|ledger| ledger.end_helpers());
        outcome
    }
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
