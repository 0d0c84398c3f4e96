//! Host memory that tensors own.

use std::alloc::{self, Layout};

/// A cache line, and the width of the widest vector.
const ALIGN: usize = 64;
/// From this size on a buffer asks for huge pages, which spare it most page faults and TLB misses.
const HUGE_FROM: usize = 4 << 20;
/// Up to this size `malloc` has a cache for each thread, which `calloc` does not use.
const SMALL: usize = 960;
const HUGE_PAGE: usize = 2 << 20;

/// Bytes that are aligned to a cache line, or bytes that something else owns.
pub(crate) struct HostBuffer {
    first: *mut u8,
    block: Option<(*mut u8, Layout)>,
}

// SAFETY: the buffer has its bytes to itself, and hands out only a raw pointer to them.
unsafe impl Send for HostBuffer {}
// SAFETY: as for `Send`.
unsafe impl Sync for HostBuffer {}

impl HostBuffer {
    /// `None` if the allocator refuses.
    pub fn new(bytes: usize, zeroed: bool) -> Option<Self> {
        // The block is aligned by hand: asked for a large alignment, the system allocator clears
        // every page itself, where `calloc` leaves that to the first touch.
        let align = if bytes >= HUGE_FROM { HUGE_PAGE } else { ALIGN };
        let layout = Layout::from_size_align(bytes.checked_add(align)?, 1).ok()?;
        // SAFETY: the layout's size is at least `align`, so not zero.
        let block = Some(unsafe {
            if zeroed && bytes > SMALL { alloc::alloc_zeroed(layout) } else { alloc::alloc(layout) }
        })
        .filter(|block| !block.is_null())?;
        let first = block.map_addr(|address| address.next_multiple_of(align));
        if zeroed && bytes <= SMALL {
            // SAFETY: these bytes are inside the block.
            unsafe { first.write_bytes(0, bytes) };
        }
        #[cfg(target_os = "linux")]
        if bytes >= HUGE_FROM {
            // SAFETY: the pages are inside the block, and this advice changes no contents.
            unsafe { libc::madvise(first.cast(), bytes - bytes % HUGE_PAGE, libc::MADV_HUGEPAGE) };
        }
        Some(Self { first, block: Some((block, layout)) })
    }

    /// Zeros, for the runtime's own use.
    pub fn scratch(bytes: usize) -> crate::Result<Self> {
        Self::new(bytes, true).ok_or_else(|| Self::lacking(bytes))
    }

    /// As `scratch`, for memory that is written before it is read.
    pub fn unwritten(bytes: usize) -> crate::Result<Self> {
        Self::new(bytes, false).ok_or_else(|| Self::lacking(bytes))
    }

    fn lacking(bytes: usize) -> crate::Error {
        crate::Error::out_of_memory(bytes, 1, crate::Device::cpu())
    }

    pub fn borrowed(first: *mut u8) -> Self {
        Self { first, block: None }
    }

    #[inline]
    pub fn ptr(&self) -> *mut u8 {
        self.first
    }
}

impl Drop for HostBuffer {
    fn drop(&mut self) {
        if let Some((block, layout)) = self.block {
            // SAFETY: the block came from the global allocator with this layout.
            unsafe { alloc::dealloc(block, layout) }
        }
    }
}
