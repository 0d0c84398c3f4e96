//! A CUDA stream.

use super::driver::{call, fetch, sys};
use super::fault::{self, Record};
use crate::Result;

/// A stream, and the record of faults in its work. Its context must be current in every call.
pub(super) struct Queue {
    pub handle: sys::CUstream,
    pub record: Record,
}

impl Queue {
    pub fn new() -> Result<Self> {
        // SAFETY: a context is current, and the record is cleared in the stream that will use it.
        unsafe {
            let handle = fetch!(cuStreamCreate(sys::CUstream_flags::CU_STREAM_NON_BLOCKING as u32))?;
            let address = fetch!(cuMemAllocAsync(fault::RECORD_BYTES, handle))?;
            call!(cuMemsetD8Async(address, 0, fault::RECORD_BYTES, handle))?;
            Ok(Self { handle, record: Record::new(address) })
        }
    }

    /// Waits for the work so far.
    pub fn wait(&self) -> Result<()> {
        // SAFETY: the stream is alive.
        unsafe { call!(cuStreamSynchronize(self.handle)) }
    }

    /// Waits for the work so far, and reports a fault in it.
    pub fn synchronize(&self) -> Result<()> {
        self.wait()?;
        self.record.check(self)
    }
}
