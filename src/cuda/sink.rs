//! Where the steps of a launch go.

use std::{mem::MaybeUninit, ptr};

use super::driver::{call, fetch, sys};
use super::{Queue, Recording};
use crate::Result;

/// One start of a kernel.
pub(super) struct Grid {
    pub function: sys::CUfunction,
    pub blocks: u32,
    pub threads: u32,
}

/// Takes steps that each wait for the one before. Its GPU's context is current.
pub(super) enum Sink<'a> {
    /// They run. The scratch memory is freed behind them.
    Stream { queue: &'static Queue, scratch: Option<u64> },
    /// They become nodes.
    Graph(&'a mut Recording),
}

impl Sink<'_> {
    /// Memory for the steps of one launch, which asks at most once.
    pub fn scratch(&mut self, bytes: usize) -> Result<u64> {
        match self {
            Self::Stream { queue, scratch } => {
                // SAFETY: the context is current, and the size is not 0.
                Ok(*scratch.insert(unsafe {
                    fetch!(cuMemAllocFromPoolAsync(bytes.max(1), queue.gpu.pool(), queue.handle()))?
                }))
            }
            Self::Graph(recording) => recording.scratch(bytes),
        }
    }

    /// # Safety
    ///
    /// The bytes are scratch memory of this launch.
    pub unsafe fn clear(&mut self, address: u64, bytes: usize) -> Result<()> {
        // SAFETY: the caller vouches for the bytes.
        unsafe {
            match self {
                Self::Stream { queue, .. } => call!(cuMemsetD8Async(address, 0, bytes, queue.handle())),
                Self::Graph(recording) => recording.clear(address, bytes),
            }
        }
    }

    /// Every kernel takes the block of `Params`, and then words for its consumer. The driver copies both.
    ///
    /// # Safety
    ///
    /// They are what the function declares, and the memory that they point to outlives the work.
    #[inline]
    pub unsafe fn kernel(&mut self, grid: Grid, block: *const u64, words: &[MaybeUninit<u64>]) -> Result<()> {
        let mut args = [block.cast_mut().cast(), words.as_ptr().cast_mut().cast()];
        // SAFETY: the caller vouches for the arguments.
        unsafe {
            match self {
                Self::Stream { queue, .. } => {
                    call!(cuLaunchKernel(
                        grid.function,
                        grid.blocks,
                        1,
                        1,
                        grid.threads,
                        1,
                        1,
                        0,
                        queue.handle(),
                        args.as_mut_ptr(),
                        ptr::null_mut()
                    ))
                }
                Self::Graph(recording) => recording.kernel(&grid, args.as_mut_ptr()),
            }
        }
    }
}

impl Drop for Sink<'_> {
    #[inline]
    fn drop(&mut self) {
        if let Self::Stream { queue, scratch: Some(address) } = *self {
            // SAFETY: it is freed in stream order, so after the steps that use it.
            unsafe { sys::cuMemFreeAsync(address, queue.handle()) };
        }
    }
}
