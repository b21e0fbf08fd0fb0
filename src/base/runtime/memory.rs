//! Buffers whose size depends on the input. They fail with an error instead of aborting the host.

#![allow(unsafe_code)]

use std::ops::Range;
use std::sync::atomic::{AtomicU64, AtomicUsize};

use bytemuck::Zeroable;

use super::context::Context;
use super::error::{Error, ErrorCode, Result};
use super::machine::{group_limit, once};

/// Smaller buffers need neither huge pages nor a look at the machine's memory.
const LARGE: usize = 4 << 20;
/// Smaller buffers are not added up.
const COUNTED: usize = 16 << 10;

impl Context<'_> {
    /// `len` zeros. Pass a saturating product as `len`: an overflow is then refused as too large.
    pub(crate) fn zeros<T: Zeroable>(&self, len: usize, what: &str) -> Result<Vec<T>> {
        // The allocator would clear an over-aligned buffer in one go, on small pages.
        if align_of::<T>() > 16 {
            let mut buffer = self.reserve(len, what)?;
            while buffer.len() < len {
                self.poll(0.0)?;
                buffer.resize_with(len.min(buffer.len() + LARGE / size_of::<T>()), T::zeroed);
            }
            return Ok(buffer);
        }
        let bytes = self.fit(len.saturating_mul(size_of::<T>()), 0, what)?;
        let mut buffer = bytemuck::try_zeroed_vec(len).map_err(|()| refused(what, bytes))?;
        self.count(&buffer, what)?;
        prefer_huge_pages(&mut buffer);
        Ok(buffer)
    }

    /// An empty vector with room for `capacity` values.
    pub(crate) fn reserve<T>(&self, capacity: usize, what: &str) -> Result<Vec<T>> {
        let mut buffer = Vec::new();
        self.grow(&mut buffer, capacity, what)?;
        prefer_huge_pages(buffer.spare_capacity_mut());
        Ok(buffer)
    }

    /// Makes room for exactly `more` further values.
    pub(crate) fn grow<T>(&self, buffer: &mut Vec<T>, more: usize, what: &str) -> Result<()> {
        let bytes =
            self.fit(buffer.len().saturating_add(more).saturating_mul(size_of::<T>()), 0, what)?;
        self.forget(buffer);
        buffer.try_reserve_exact(more).map_err(|_| refused(what, bytes))?;
        self.count(buffer, what)
    }

    /// Collects an iterator that knows an upper bound on its length.
    pub(crate) fn collect<T>(&self, values: impl Iterator<Item = T>, what: &str) -> Result<Vec<T>> {
        let (least, most) = values.size_hint();
        let mut buffer = self.reserve(most.unwrap_or(least), what)?;
        buffer.extend(values);
        Ok(buffer)
    }

    /// Checks that `len` more values would fit under the ceiling, and that the system would give them.
    /// Ask this for all that an analysis needs, to be refused before any work, and before a crate allocates.
    pub(crate) fn admit<T>(&self, len: usize, what: &str) -> Result<()> {
        let bytes = self.fit(len.saturating_mul(size_of::<T>()), 0, what)?;
        if bytes >= COUNTED {
            let mut trial = Vec::<u8>::new();
            trial.try_reserve_exact(bytes).map_err(|_| refused(what, bytes))?;
            self.forget(std::hint::black_box(&trial));
        }
        self.fit(bytes, self.held(), what).map(drop)
    }

    /// Adds a buffer to what the call holds. A large one is still untouched then, so it takes no memory yet.
    /// One that a task has made must be counted again if it outlasts the stage.
    pub(crate) fn count<T>(&self, buffer: &Vec<T>, what: &str) -> Result<()> {
        let Some(block) = counted_block(buffer) else { return Ok(()) };
        let Some(mut ledger) = self.ledger() else { return Ok(()) };
        ledger.remove(block.clone());
        self.fit(block.len(), ledger.total, what)?;
        ledger.add(block, self.is_helper);
        Ok(())
    }

    fn forget<T>(&self, buffer: &Vec<T>) {
        if let Some(block) = counted_block(buffer) {
            self.ledger().iter_mut().for_each(|ledger| ledger.remove(block.clone()));
        }
    }

    pub(super) fn held(&self) -> usize {
        self.ledger().map_or(0, |ledger| ledger.total)
    }

    /// The bytes that a call may hold.
    pub(crate) fn ceiling(&self) -> usize {
        static OF_PROCESS: AtomicUsize = AtomicUsize::new(0);
        match self.memory_limit {
            0 => once(&OF_PROCESS, || physical_memory().min(group_limit().unwrap_or(usize::MAX))),
            limit => limit,
        }
    }

    fn fit(&self, bytes: usize, held: usize, what: &str) -> Result<usize> {
        let total = bytes.saturating_add(held);
        if self.memory_limit == 0 && total < LARGE || total <= self.ceiling() {
            return Ok(bytes);
        }
        let (need, limit) = (readable(bytes), readable(self.ceiling()));
        let beside = match bytes > self.ceiling() {
            true => String::new(),
            false => format!(" and the whole call {},", readable(total)),
        };
        let message =
            format!("{what} would take {need} of memory,{beside} above the ceiling of {limit}");
        Err(Error::new(ErrorCode::OutOfMemory, message))
    }
}

/// A buffer's addresses, if it is large enough to count.
fn counted_block<T>(buffer: &Vec<T>) -> Option<Range<usize>> {
    let (start, bytes) = (buffer.as_ptr().addr(), buffer.capacity() * size_of::<T>());
    (bytes >= COUNTED).then_some(start..start + bytes)
}

fn refused(what: &str, bytes: usize) -> Error {
    let message =
        format!("{what} would take {} of memory, which the system refused", readable(bytes));
    Error::new(ErrorCode::OutOfMemory, message)
}

fn readable(bytes: usize) -> String {
    let size = bytes as f64;
    match bytes {
        usize::MAX => format!("over {:.0} GB", size / 1e9),
        1_000_000_000.. => format!("{:.1} GB", size / 1e9),
        1_000_000.. => format!("{:.1} MB", size / 1e6),
        _ => format!("{bytes} bytes"),
    }
}

/// Systems that overcommit grant more than they have and kill the process later, so ask first.
fn physical_memory() -> usize {
    #[cfg(unix)]
    {
        // SAFETY: sysconf only reads system settings.
        let (pages, page) =
            unsafe { (libc::sysconf(libc::_SC_PHYS_PAGES), libc::sysconf(libc::_SC_PAGESIZE)) };
        if pages > 0 && page > 0 {
            return (pages as usize).saturating_mul(page as usize);
        }
    }
    isize::MAX as usize
}

/// Asks for huge pages under a large buffer that is about to be written. That saves most page
/// faults, and most TLB misses of a strided walk.
pub(crate) fn prefer_huge_pages<T>(buffer: &mut [T]) {
    let bytes = size_of_val(buffer);
    if bytes >= LARGE {
        #[cfg(target_os = "linux")]
        {
            const HUGE_PAGE: usize = 2 << 20;
            let start = buffer.as_mut_ptr().cast::<u8>();
            let skip = start.addr().wrapping_neg() % HUGE_PAGE;
            let len = (bytes - skip) / HUGE_PAGE * HUGE_PAGE;
            // SAFETY: the range lies inside `buffer`, and this advice leaves contents as they are.
            unsafe { libc::madvise(start.add(skip).cast(), len, libc::MADV_HUGEPAGE) };
        }
    }
}

/// Lets threads read and write the bits of interleaved parts of one buffer.
pub(crate) fn as_atomics(values: &mut [f64]) -> &[AtomicU64] {
    let start = values.as_mut_ptr().cast::<AtomicU64>();
    assert!(start.is_aligned());
    // SAFETY: both types are eight bytes of any value, and the borrow is exclusive.
    unsafe { std::slice::from_raw_parts(start, values.len()) }
}
