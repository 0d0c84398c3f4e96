//! Host memory that tensors own.

use std::alloc::{self, Layout};
use std::ptr::NonNull;

/// A cache line, and the width of the widest vector.
const ALIGN: usize = 64;

/// Zeroed bytes, aligned to a cache line.
pub(crate) struct HostBuffer {
    block: NonNull<u8>,
    layout: Layout,
}

// SAFETY: the buffer owns its block, and hands out only a raw pointer to it.
unsafe impl Send for HostBuffer {}
// SAFETY: as for `Send`.
unsafe impl Sync for HostBuffer {}

impl HostBuffer {
    /// `None` if the allocator refuses.
    pub fn zeroed(bytes: usize) -> Option<Self> {
        // The block is aligned by hand: asked for a large alignment, the system allocator clears
        // every page itself, where `calloc` leaves that to the first touch.
        let layout = Layout::from_size_align(bytes.checked_add(ALIGN)?, 1).ok()?;
        // SAFETY: the layout's size is at least `ALIGN`, so not zero.
        let block = NonNull::new(unsafe { alloc::alloc_zeroed(layout) })?;
        Some(Self { block, layout })
    }

    #[inline]
    pub fn ptr(&self) -> *mut u8 {
        self.block.as_ptr().map_addr(|address| address.next_multiple_of(ALIGN))
    }
}

impl Drop for HostBuffer {
    fn drop(&mut self) {
        // SAFETY: the block came from the global allocator with this layout.
        unsafe { alloc::dealloc(self.block.as_ptr(), self.layout) }
    }
}
