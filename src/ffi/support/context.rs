//! The context handle, and the guard around every analysis.

use std::ffi::{CString, c_char, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::mirror::{Export, mstat_flag};
use super::results::hand_over;
use crate::base::runtime::context::begin;
use crate::base::runtime::error::ensure;
use crate::{Context, Error, ErrorCode, Result};

/// How a call ended. `mstat_context_error` has the text of a failure.
#[derive(Clone, Copy)]
#[repr(i32)]
pub enum mstat_status {
    /// It succeeded.
    Ok,
    /// An argument cannot be used.
    InvalidInput,
    /// The call exceeds the memory ceiling or what the system gives.
    OutOfMemory,
    /// The progress callback asked to stop.
    Cancelled,
    /// A bug in the library. The context and the process are still usable.
    Internal,
}

/// Gets a share that never falls, and is 1 at the end of a call that succeeds. It returns zero to cancel.
/// It runs up to 40 times a second, on the calling thread only, and must neither jump nor throw, nor use
/// the context that it serves.
pub type mstat_progress = Option<unsafe extern "C" fn(done: f64, user: *mut c_void) -> mstat_flag>;

/// The settings of calls, and the text of the last failure. One thread may use it at a time.
#[derive(Default)]
pub struct mstat_context {
    settings: Context<'static>,
    progress: Option<Box<dyn Fn(f64) -> bool + Sync>>,
    error: CString,
    argument: CString,
    code: ErrorCode,
}

/// The pointer that a progress callback gets.
struct User(*mut c_void);

// SAFETY: the callback, which alone uses the pointer, runs only on the calling thread.
unsafe impl Sync for User {}

/// Makes a context with all cores, the process's memory as the ceiling, and no callback.
#[unsafe(no_mangle)]
pub extern "C" fn mstat_context_new() -> *mut mstat_context {
    Box::into_raw(Box::default())
}

/// Releases a context; its results live on. Null is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_context_free(ctx: *mut mstat_context) {
    if !ctx.is_null() {
        drop(unsafe { Box::from_raw(ctx) });
    }
}

/// Uses at most this many threads; 0 means one per core.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_context_set_threads(ctx: *mut mstat_context, threads: usize) {
    if let Some(ctx) = unsafe { ctx.as_mut() } {
        ctx.settings = ctx.settings.with_threads(threads);
    }
}

/// Keeps a call, with all its threads, within this many bytes, or refuses it. 0 means the machine's
/// memory, or the limit of the process's container or job if that is less.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_context_set_memory_limit(ctx: *mut mstat_context, bytes: usize) {
    if let Some(ctx) = unsafe { ctx.as_mut() } {
        ctx.settings = ctx.settings.with_memory_limit(bytes);
    }
}

/// The ceiling in force, in bytes. A caller can check the size of its own output buffer against it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_context_memory_limit(ctx: *const mstat_context) -> usize {
    unsafe { ctx.as_ref() }.map_or(Context::new(), |ctx| ctx.settings).ceiling()
}

/// Counts positions in messages from 1. Indices in arguments and results always count from 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_context_count_from_one(
    ctx: *mut mstat_context,
    from_one: mstat_flag,
) {
    if let Some(ctx) = unsafe { ctx.as_mut() } {
        ctx.settings = ctx.settings.counting_from_one(from_one != 0);
    }
}

/// Sets the progress callback and the pointer that it gets; a null callback removes it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_context_set_progress(
    ctx: *mut mstat_context,
    progress: mstat_progress,
    user: *mut c_void,
) {
    if let Some(ctx) = unsafe { ctx.as_mut() } {
        let user = User(user);
        ctx.progress = progress.map(|call| {
            Box::new(move |done| {
                let user = &user;
                unsafe { call(done, user.0) != 0 }
            }) as _
        });
    }
}

/// Why the last call failed, in UTF-8; empty if it did not. Valid until the context's next use.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_context_error(ctx: *const mstat_context) -> *const c_char {
    unsafe { ctx.as_ref() }.map_or(c"", |ctx| &ctx.error).as_ptr()
}

/// What kind of failure that was.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_context_error_code(ctx: *const mstat_context) -> ErrorCode {
    unsafe { ctx.as_ref() }.map_or(ErrorCode::NoError, |ctx| ctx.code)
}

/// The name of the argument or option at fault; empty if it is not one alone. Valid as the text is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_context_error_argument(ctx: *const mstat_context) -> *const c_char {
    unsafe { ctx.as_ref() }.map_or(c"", |ctx| &ctx.argument).as_ptr()
}

/// The library's version, such as "0.1.0".
#[unsafe(no_mangle)]
pub extern "C" fn mstat_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// Runs an analysis and hands its result to the caller; `*out` is null after a failure.
pub(crate) unsafe fn deliver<R: 'static, C: Export<R>>(
    ctx: *mut mstat_context,
    out: *mut *const C,
    analysis: impl FnOnce(&Context) -> Result<R>,
) -> mstat_status {
    unsafe {
        guard(ctx, |ctx| {
            ensure!(
                !out.is_null() && out.is_aligned(),
                "out: must point to a place for the result"
            );
            out.write(std::ptr::null());
            out.write(hand_over(ctx.finish(analysis(ctx))?));
            Ok(())
        })
    }
}

/// Turns errors and panics into a status, and keeps their text.
pub(crate) unsafe fn guard(
    ctx: *mut mstat_context,
    analysis: impl FnOnce(&Context) -> Result<()>,
) -> mstat_status {
    let mut defaults = mstat_context::default();
    let handle = unsafe { ctx.as_mut() }.unwrap_or(&mut defaults);
    let settings = handle
        .progress
        .as_ref()
        .map_or(handle.settings, |call| handle.settings.with_progress(call));
    let run = || {
        let ctx = &settings;
        begin!(ctx);
        ctx.finish(analysis(ctx))
    };
    let outcome = catch_unwind(AssertUnwindSafe(run)).unwrap_or_else(|_| {
        Err(Error::new(
            ErrorCode::Internal,
            "a bug in markerstat stopped the call; please report it".into(),
        ))
    });
    let error = outcome.err().unwrap_or(Error::new(ErrorCode::NoError, String::new()));
    handle.error = CString::new(error.to_string()).unwrap_or_default();
    handle.argument = CString::new(error.argument()).unwrap_or_default();
    handle.code = error.code();
    match handle.code {
        ErrorCode::NoError => mstat_status::Ok,
        ErrorCode::OutOfMemory => mstat_status::OutOfMemory,
        ErrorCode::Cancelled => mstat_status::Cancelled,
        ErrorCode::Internal => mstat_status::Internal,
        _ => mstat_status::InvalidInput,
    }
}
