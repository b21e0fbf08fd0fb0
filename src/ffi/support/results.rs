//! Handing results to the caller, and taking them back.

use std::any::Any;
use std::ffi::c_void;

use super::mirror::{Export, Keep};

/// A result as the caller sees it, behind what is needed to free it.
#[repr(C)]
struct Owned<C> {
    header: Header,
    view: C,
}

#[repr(C, align(16))]
struct Header {
    release: unsafe fn(*mut Header),
    _referents: (Box<dyn Any>, Keep),
}

/// Hands a result to the caller, who releases it with [`mstat_free`].
pub(crate) fn hand_over<R: 'static, C: Export<R>>(result: R) -> *const C {
    unsafe fn release<C>(header: *mut Header) {
        // SAFETY: `header` is the start of the box made below.
        drop(unsafe { Box::from_raw(header.cast::<Owned<C>>()) });
    }
    const { assert!(std::mem::offset_of!(Owned<C>, view) == size_of::<Header>()) };
    let mut keep = Keep::storage();
    let view = C::export(&result, &mut keep);
    let header = Header { release: release::<C>, _referents: (Box::new(result), keep) };
    Box::into_raw(Box::new(Owned { header, view })).cast::<Header>().wrapping_add(1).cast()
}

/// Releases a result and everything that it points to. Null is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_free(result: *const c_void) {
    if !result.is_null() {
        // SAFETY: the caller vouches that this came from `hand_over` and is released only once.
        unsafe {
            let header = result.cast::<Header>().sub(1).cast_mut();
            ((*header).release)(header);
        }
    }
}
