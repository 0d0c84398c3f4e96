//! Memory that a GPU works on, and the work that is pending on it.

use std::ffi::c_void;
use std::ptr;
use std::sync::Mutex;

use super::Gpu;
use super::driver::{self, call, sys};
use super::fault::{RECORD_BYTES, Record};
use super::queue::{Queue, Ticket};
use crate::device::Kind;
use crate::tensor::Placement;
use crate::util::lock;
use crate::{Device, Error, Result};

/// An allocation, with its fault record behind the data.
///
/// Pending work is tracked here and not in a guard, so forgetting a value only leaks.
pub(crate) struct Buffer {
    gpu: Gpu,
    placement: Placement,
    /// What is freed.
    block: u64,
    /// The start of `block`, unless the data belongs to someone else.
    data: u64,
    pub(super) record: Record,
    pending: Mutex<Pending>,
}

/// The work of each queue. A later write replaces none of it: the two may be on different threads, for the
/// halves of a split view, and then neither has followed the other.
#[derive(Default)]
struct Pending {
    /// This place spares a program with one stream an allocation.
    first: Option<Uses>,
    others: Vec<Uses>,
}

/// The latest in one queue.
#[derive(Clone, Copy)]
struct Uses {
    any: Ticket,
    write: Option<Ticket>,
}

impl Pending {
    /// What a new access must come after.
    #[inline]
    fn conflicts(&self, write: bool) -> impl Iterator<Item = Ticket> {
        self.first
            .iter()
            .chain(&self.others)
            .filter_map(move |uses| if write { Some(uses.any) } else { uses.write })
    }
}

impl Buffer {
    pub fn new(gpu: Gpu, bytes: usize, placement: Placement) -> Result<Self> {
        let device = if placement == Placement::Pinned { Device::cpu() } else { Device(Kind::Cuda(gpu)) };
        let too_large = || Error::OutOfMemory { bytes: bytes as u128, device };
        let queue = gpu.enter()?;
        let most = match placement {
            Placement::Device | Placement::Scratch => gpu.memory(),
            Placement::Pinned => isize::MAX as usize / 2,
            Placement::Unified => Self::unified_limit(gpu)?,
        };
        if bytes > most {
            return Err(too_large());
        }
        let data = bytes.next_multiple_of(RECORD_BYTES);
        let (size, mut block) = (data + RECORD_BYTES, 0u64);
        // SAFETY: the context is current. The size is never 0, which the driver would refuse.
        let code = unsafe {
            match placement {
                Placement::Device | Placement::Scratch => {
                    sys::cuMemAllocAsync(&mut block, size, queue.handle())
                }
                Placement::Pinned => sys::cuMemHostAlloc(
                    (&raw mut block).cast(),
                    size,
                    sys::CU_MEMHOSTALLOC_PORTABLE | sys::CU_MEMHOSTALLOC_DEVICEMAP,
                ),
                Placement::Unified => sys::cuMemAllocManaged(
                    &mut block,
                    size,
                    sys::CUmemAttach_flags::CU_MEM_ATTACH_GLOBAL as u32,
                ),
            }
        };
        match code {
            sys::CUresult::CUDA_ERROR_OUT_OF_MEMORY => return Err(too_large()),
            code => driver::check("to allocate memory", code)?,
        }
        let buffer = Self {
            gpu,
            placement,
            block,
            data: block,
            record: Record::new(block + data as u64),
            pending: Mutex::default(),
        };
        let skipped = if placement == Placement::Scratch { data } else { 0 };
        // SAFETY: these are bytes that were just allocated, in the same stream.
        unsafe {
            if placement == Placement::Pinned {
                buffer.ptr().write_bytes(0, size);
                return Ok(buffer);
            }
            call!(cuMemsetD8Async(block + skipped as u64, 0, size - skipped, queue.handle()))?;
        }
        buffer.note(queue.ticket(), true);
        if placement == Placement::Unified {
            // Its pages count as taken only once they are touched, and the next request must see that.
            queue.wait()?;
        }
        Ok(buffer)
    }

    /// The driver would grant more, and then spend its time evicting pages.
    fn unified_limit(gpu: Gpu) -> Result<usize> {
        match gpu.attribute(sys::CUdevice_attribute::CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS)? {
            0 => Err(Error::CudaUnavailable(format!(
                "cuda:{} cannot share unified memory with the host while it runs",
                gpu.index()
            ))),
            _ => gpu.free_memory(),
        }
    }

    /// Stands for device memory that something else owns, on which work in the current queue may be pending.
    pub fn borrowed(gpu: Gpu, first: *mut u8) -> Result<Self> {
        let mut buffer = Self::new(gpu, 0, Placement::Device)?;
        buffer.data = first.expose_provenance() as u64;
        Ok(buffer)
    }

    #[inline]
    pub fn gpu(&self) -> Gpu {
        self.gpu
    }

    #[inline]
    pub fn is_pinned(&self) -> bool {
        self.placement == Placement::Pinned
    }

    /// Whether the host can follow `ptr`, after `wait`.
    #[inline]
    pub fn is_on_host(&self) -> bool {
        matches!(self.placement, Placement::Pinned | Placement::Unified)
    }

    #[inline]
    pub fn ptr(&self) -> *mut u8 {
        ptr::with_exposed_provenance_mut(self.data as usize)
    }

    /// Makes later work in `queue` wait for the work that an access would race with.
    #[inline]
    pub(super) fn prepare(&self, queue: &Queue, write: bool) -> Result<()> {
        lock(&self.pending).conflicts(write).try_for_each(|ticket| queue.follow(ticket))
    }

    /// Records an access that came after `prepare`.
    #[inline]
    pub(super) fn note(&self, ticket: Ticket, write: bool) {
        let Pending { first, others } = &mut *lock(&self.pending);
        if let Some(known) =
            first.iter_mut().chain(&mut *others).find(|known| ptr::eq(known.any.queue, ticket.queue))
        {
            known.any = known.any.later(ticket);
            known.write = if write { Some(known.any) } else { known.write };
        } else {
            others.extend(first.replace(Uses { any: ticket, write: write.then_some(ticket) }));
            others.retain(|known| !known.any.is_done());
        }
    }

    fn settle(&self, write: bool) -> Result<()> {
        let tickets: Vec<_> =
            lock(&self.pending).conflicts(write).filter(|ticket| !ticket.is_done()).collect();
        tickets.into_iter().try_for_each(Ticket::wait)
    }

    /// Waits for the work that the host's access would race with, and reports a fault that the contents depend on.
    pub fn wait(&self, write: bool) -> Result<()> {
        if crate::fork::is_child() {
            return Err(Error::forked());
        }
        self.settle(write)?;
        if self.record.is_suspect() { self.record.check(self.gpu.enter()?) } else { Ok(()) }
    }

    /// Orders what `lend` puts in the current stream as a write.
    pub fn lend<R>(&self, lend: impl FnOnce(*mut c_void) -> R) -> Result<R> {
        /// Work that was started counts even if `lend` then panics.
        struct Noted<'a>(&'a Buffer, &'static Queue);
        impl Drop for Noted<'_> {
            fn drop(&mut self) {
                self.0.note(self.1.ticket(), true);
            }
        }
        let noted = Noted(self, self.gpu.enter()?);
        self.prepare(noted.1, true)?;
        Ok(lend(noted.1.as_raw()))
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        // After an error the context is lost or the process is ending, and the memory goes with it.
        let _ = self.gpu.enter().and_then(|queue| {
            if self.is_on_host() || self.data != self.block {
                self.settle(true)?;
                self.gpu.activate()?;
            }
            self.prepare(queue, true)?;
            // SAFETY: the block is freed once, after all the work that uses it.
            unsafe {
                match self.placement {
                    Placement::Device | Placement::Scratch => {
                        call!(cuMemFreeAsync(self.block, queue.handle()))
                    }
                    Placement::Pinned => call!(cuMemFreeHost(self.ptr().cast())),
                    Placement::Unified => call!(cuMemFree_v2(self.block)),
                }
            }
        });
    }
}
