//! Exports for sharing a run between processes.

use super::support::context::{deliver, mstat_context, mstat_status};
use super::support::mirror::{Import, inputs, mstat_doubles, mstat_indices};
use crate::{Counted, merge_parts};

inputs! {
    #[mirrors(Counted, mstat_counted_init)]
    struct mstat_counted {
        run: usize,
        parts: usize,
        done: mstat_indices,
        counts: mstat_doubles,
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_merge_parts(
    ctx: *mut mstat_context,
    first: *const mstat_counted,
    second: *const mstat_counted,
    out: *mut *const mstat_counted,
) -> mstat_status {
    unsafe {
        deliver(ctx, out, |ctx| {
            merge_parts(ctx, &first.import(ctx, "first")?, &second.import(ctx, "second")?)
        })
    }
}
