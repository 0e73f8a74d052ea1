//! A private copy of a run of records.

use super::format::PAGE;
use std::alloc::{self, Layout};

/// Where a reader that the writer does not wait for copies a run. It is aligned as the ring's data is.
pub(super) struct Buffer(pub *mut u8, Layout);

// SAFETY: it owns its memory.
unsafe impl Send for Buffer {}

impl Buffer {
    pub(super) fn new(size: u64) -> Option<Self> {
        let layout = Layout::from_size_align(size as usize, PAGE as usize).ok()?;
        // SAFETY: no ring is empty, so the size is not zero.
        let start = unsafe { alloc::alloc(layout) };
        (!start.is_null()).then(|| Self(start, layout))
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        // SAFETY: `new` allocated it so.
        unsafe { alloc::dealloc(self.0, self.1) };
    }
}
