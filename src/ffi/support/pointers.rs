//! All handling of the caller's pointers.

use std::ffi::{CStr, c_char, c_void};
use std::ptr;

use ndarray::{ArrayView2, ShapeBuilder};

use crate::base::data::names::{NameSource, Names};
use crate::base::runtime::error::{ensure, invalid};
use crate::base::runtime::memory::prefer_huge_pages;
use crate::{Matrix, Result};

/// `len` values that someone else owns. Reading them is unsafe: one that came from C is valid for the
/// call, by contract, and one that goes to C for as long as its result.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct View<T> {
    data: *const T,
    len: usize,
}

// SAFETY: a view is only read, and the contract keeps its values unchanged during a call.
unsafe impl<T> Sync for View<T> {}

// SAFETY: a null pointer with length zero is an empty view.
unsafe impl<T> bytemuck::Zeroable for View<T> {}

impl<T> View<T> {
    pub(crate) fn of(values: &[T]) -> Self {
        Self {
            data: if values.is_empty() { ptr::null() } else { values.as_ptr() },
            len: values.len(),
        }
    }

    /// The same values as a type of the same layout.
    pub(crate) fn cast<U>(self) -> View<U> {
        const { assert!(size_of::<T>() == size_of::<U>()) };
        View { data: self.data.cast(), len: self.len }
    }

    pub(crate) unsafe fn slice(&self, name: &str) -> Result<&[T]> {
        unsafe { values_at(&self.data, self.len, name) }
    }
}

/// So many values at an address.
pub(crate) unsafe fn values_at<'a, T>(
    data: &'a *const T,
    len: usize,
    name: &str,
) -> Result<&'a [T]> {
    if len == 0 {
        return Ok(&[]);
    }
    check_extent(*data, Some(len), name)?;
    // SAFETY: the pointer is aligned and not null, and the caller vouches for the values.
    Ok(unsafe { std::slice::from_raw_parts(*data, len) })
}

impl View<*const c_char> {
    pub(crate) unsafe fn names(&self, argument: &str) -> Result<Names<'_>> {
        // SAFETY: the caller vouches for the names, and `Checked` has this layout.
        unsafe {
            self.slice(argument)?;
            Ok(Names::foreign(&*ptr::from_ref(self).cast::<Checked>()))
        }
    }
}

/// Names that stay valid for as long as they are borrowed.
#[repr(transparent)]
struct Checked(View<*const c_char>);

impl NameSource for Checked {
    fn len(&self) -> usize {
        self.0.len
    }

    fn get(&self, index: usize) -> &[u8] {
        // SAFETY: only `View::names` makes one, whose caller vouches that each name ends in a zero byte.
        unsafe {
            match self.0.slice("names").map(|names| names[index]) {
                Ok(name) if !name.is_null() => CStr::from_ptr(name).to_bytes(),
                _ => b"",
            }
        }
    }
}

/// The caller's memory for a large result. One that overlaps an input matrix is refused.
#[repr(C)]
pub struct mstat_buffer {
    data: *mut f64,
    len: usize,
}

impl mstat_buffer {
    pub(crate) unsafe fn slice(&mut self, name: &str) -> Result<&mut [f64]> {
        if self.len == 0 {
            return Ok(&mut []);
        }
        check_extent(self.data, Some(self.len), name)?;
        // SAFETY: as for a view, and the caller vouches that nothing else uses this memory.
        Ok(unsafe { std::slice::from_raw_parts_mut(self.data, self.len) })
    }

    /// The same, for an analysis that reads `x` while it writes.
    pub(crate) unsafe fn apart_from(&mut self, x: &Matrix, name: &str) -> Result<&mut [f64]> {
        let shared = View { data: self.data.cast_const(), len: self.len };
        // SAFETY: the caller vouches for the memory, of which only the addresses are used.
        ensure!(
            !x.overlaps(unsafe { shared.slice(name) }?),
            "{name}: overlaps x; give it memory of its own"
        );
        unsafe { self.slice(name) }
    }
}

/// Refuses what can be seen to be no array of `len` values; `None` is a length that overflowed.
fn check_extent<T>(data: *const T, len: Option<usize>, name: &str) -> Result<()> {
    let bytes = len.and_then(|len| len.checked_mul(size_of::<T>()));
    ensure!(bytes.is_some_and(|bytes| bytes <= isize::MAX as usize), "{name}: its size overflows");
    ensure!(!data.is_null(), "{name}: is a null pointer, but its size is not zero");
    ensure!(data.is_aligned(), "{name}: is not aligned for its type");
    Ok(())
}

/// A matrix of the given shape and strides.
pub(crate) unsafe fn strided<'a, T>(
    data: &'a *const T,
    (rows, columns): (usize, usize),
    (row_stride, column_stride): (usize, usize),
    name: &str,
) -> Result<ArrayView2<'a, T>> {
    let data = *data;
    let too_large = || invalid!("{name}: its size overflows");
    if rows == 0 || columns == 0 {
        return ArrayView2::from_shape((rows, columns), &[]).map_err(|_| too_large());
    }
    ensure!(
        (row_stride > 0 || rows == 1) && (column_stride > 0 || columns == 1),
        "{name}: has a stride of zero; set row_stride and column_stride"
    );
    let last = |count: usize, stride: usize| (count - 1).checked_mul(stride);
    let span = last(rows, row_stride).zip(last(columns, column_stride));
    check_extent(
        data,
        span.and_then(|(down, across)| down.checked_add(across)?.checked_add(1)),
        name,
    )?;
    check_extent(data, rows.checked_mul(columns), name)?;
    let strides =
        (if rows == 1 { 1 } else { row_stride }, if columns == 1 { 1 } else { column_stride });
    // SAFETY: the extent fits an `isize`, and the caller vouches for every element.
    Ok(unsafe { ArrayView2::from_shape_ptr((rows, columns).strides(strides), data) })
}

/// Lays the caller's struct, which starts with its size and may be an older, shorter one, over ours.
pub(crate) unsafe fn overlay<C>(ours: &mut C, theirs: *const C, name: &str) -> Result<()> {
    check_extent(theirs, Some(1), name)?;
    // SAFETY: every such struct starts with its size, and any bytes are valid for its fields.
    unsafe {
        let size = theirs.cast::<usize>().read();
        ensure!(
            size >= size_of::<usize>() && size % size_of::<usize>() == 0 && size <= size_of::<C>(),
            "{name}: has size {size}; call its init function, with a header no newer than the library"
        );
        ptr::copy_nonoverlapping(theirs.cast::<u8>(), ptr::from_mut(ours).cast(), size);
    }
    Ok(())
}

/// The caller's description, which starts with its size.
pub(crate) unsafe fn described<'a, C>(theirs: &'a *const f64, name: &str) -> Result<&'a C> {
    let theirs = theirs.cast::<C>();
    check_extent(theirs, Some(1), name)?;
    // SAFETY: every such struct starts with its size, and the caller vouches for that many bytes.
    unsafe {
        let size = theirs.cast::<usize>().read();
        ensure!(
            size == size_of::<C>(),
            "{name}: its description has size {size}; call its init function, with a header no newer than the library"
        );
        Ok(&*theirs)
    }
}

/// Writes as much of `ours` as fits into the caller's struct of `size` bytes, and zeros after it.
pub(crate) unsafe fn initialize<C>(ours: C, theirs: *mut C, size: usize) {
    if !theirs.is_null() && size >= size_of::<usize>() {
        // SAFETY: the caller vouches for `size` writable bytes.
        unsafe {
            ptr::write_bytes(theirs.cast::<u8>(), 0, size);
            ptr::copy_nonoverlapping(
                ptr::from_ref(&ours).cast::<u8>(),
                theirs.cast(),
                size.min(size_of::<C>()),
            );
            theirs.cast::<usize>().write_unaligned(size);
        }
    }
}

/// Asks the system for huge pages under large, fresh memory, which makes copying a result into it
/// several times faster. The contents stay as they are.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_prefer_huge_pages(memory: *mut c_void, bytes: usize) {
    let memory = memory.cast::<std::mem::MaybeUninit<u8>>();
    if check_extent(memory, Some(bytes), "memory").is_ok() {
        // SAFETY: the caller vouches for `bytes` bytes, which need not be initialised.
        prefer_huge_pages(unsafe { std::slice::from_raw_parts_mut(memory, bytes) });
    }
}
