//! Memory on a GPU.

use std::ptr;

use super::driver::{self, call, sys};
use super::fault::{RECORD_BYTES, Record};
use super::gpu::Gpu;
use crate::device::Kind;
use crate::{Device, Error, Result};

/// An allocation from the GPU's pool. Its fault record lies behind the data.
pub(crate) struct Buffer {
    gpu: Gpu,
    address: u64,
    pub(super) record: Record,
}

impl Buffer {
    pub fn zeroed(gpu: Gpu, bytes: usize) -> Result<Self> {
        let too_large = || Error::OutOfMemory { bytes: bytes as u128, device: Device(Kind::Cuda(gpu)) };
        if bytes > gpu.memory() {
            return Err(too_large());
        }
        let (queue, data) = (gpu.enter()?, bytes.next_multiple_of(RECORD_BYTES));
        let mut address = 0;
        // SAFETY: the context is current. The size is never 0, which the driver would refuse.
        match unsafe { sys::cuMemAllocAsync(&mut address, data + RECORD_BYTES, queue.handle) } {
            sys::CUresult::CUDA_ERROR_OUT_OF_MEMORY => return Err(too_large()),
            code => driver::check("cuMemAllocAsync", code)?,
        }
        let buffer = Self { gpu, address, record: Record::new(address + data as u64) };
        // SAFETY: these are the bytes that were just allocated, in the same stream.
        unsafe { call!(cuMemsetD8Async(address, 0, data + RECORD_BYTES, queue.handle))? };
        Ok(buffer)
    }

    #[inline]
    pub fn gpu(&self) -> Gpu {
        self.gpu
    }

    /// The device address. The host must not follow it.
    #[inline]
    pub fn ptr(&self) -> *mut u8 {
        ptr::without_provenance_mut(self.address as usize)
    }

    /// Copies from the host, and waits.
    ///
    /// # Safety
    ///
    /// `to` is that many bytes of this buffer, borrowed exclusively, and `from` as many to read.
    pub unsafe fn upload(&self, to: *mut u8, from: *const u8, bytes: usize) -> Result<()> {
        let queue = self.gpu.enter()?;
        if bytes > 0 {
            // SAFETY: the caller vouches for both sides, and the wait below ends the use of `from`.
            unsafe { call!(cuMemcpyHtoDAsync_v2(to.addr() as u64, from.cast(), bytes, queue.handle))? };
        }
        queue.wait()
    }

    /// Copies to the host, and waits. It reports a fault that the contents depend on.
    ///
    /// # Safety
    ///
    /// `from` is that many bytes of this buffer, and `to` as many to write.
    pub unsafe fn download(&self, from: *const u8, to: *mut u8, bytes: usize) -> Result<()> {
        let queue = self.gpu.enter()?;
        if bytes > 0 {
            // SAFETY: the caller vouches for both sides, and the wait below ends the use of `to`.
            unsafe { call!(cuMemcpyDtoHAsync_v2(to.cast(), from.addr() as u64, bytes, queue.handle))? };
        }
        queue.wait()?;
        self.record.check(queue)
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        // An error means that the context is lost or the process is ending; the memory goes with it.
        if let Ok(queue) = self.gpu.enter() {
            // SAFETY: the memory is freed in stream order, so after all the work that uses it.
            unsafe { sys::cuMemFreeAsync(self.address, queue.handle) };
        }
    }
}
