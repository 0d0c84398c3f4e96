//! Memory that a GPU works on, and the work that is pending on it.

use std::ffi::c_void;
use std::ptr;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use super::Gpu;
use super::driver::{self, call, sys};
use super::fault::{Entry, Suspects, Touch};
use super::queue::{Queue, Ticket};
use crate::device::Kind;
use crate::tensor::Placement;
use crate::util::lock;
use crate::{Device, Error, Result};

/// An allocation.
///
/// Pending work is tracked here and not in a guard, so forgetting a value only leaks.
pub(crate) struct Buffer {
    gpu: Gpu,
    placement: Placement,
    data: u64,
    /// How many of its bytes a tensor can reach.
    bytes: usize,
    /// Whether the memory belongs to someone else.
    is_borrowed: bool,
    pending: Mutex<Pending>,
    /// The launches whose faults would spoil its contents.
    suspects: Mutex<Suspects>,
    /// Whether there are any. It spares most launches the lock.
    is_suspect: AtomicBool,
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
        let (size, mut block) = (bytes.max(1), 0u64);
        // SAFETY: the context is current. The size is never 0, which the driver would refuse.
        let code = unsafe {
            match placement {
                Placement::Device | Placement::Scratch => {
                    sys::cuMemAllocFromPoolAsync(&mut block, size, gpu.pool(), queue.handle())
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
        let buffer = Self::at(gpu, placement, block, bytes);
        // SAFETY: these are bytes that were just allocated, in the same stream.
        unsafe {
            match placement {
                Placement::Pinned => {
                    buffer.ptr().write_bytes(0, size);
                    return Ok(buffer);
                }
                Placement::Scratch => {}
                Placement::Device | Placement::Unified => {
                    call!(cuMemsetD8Async(block, 0, size, queue.handle()))?
                }
            }
        }
        buffer.note(queue.ticket(), true);
        if placement == Placement::Unified {
            // Its pages count as taken only once they are touched, and the next request must see that.
            queue.wait()?;
        }
        Ok(buffer)
    }

    fn at(gpu: Gpu, placement: Placement, data: u64, bytes: usize) -> Self {
        let (pending, suspects, is_suspect) = Default::default();
        Self { gpu, placement, data, bytes, is_borrowed: false, pending, suspects, is_suspect }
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
    pub fn borrowed(gpu: Gpu, first: *mut u8, bytes: usize) -> Result<Self> {
        let mut buffer = Self::at(gpu, Placement::Device, first.expose_provenance() as u64, bytes);
        buffer.is_borrowed = true;
        buffer.note(gpu.enter()?.ticket(), true);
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
        if crate::fork::is_child() {
            return Err(Error::forked());
        }
        let tickets: Vec<_> =
            lock(&self.pending).conflicts(write).filter(|ticket| !ticket.is_done()).collect();
        tickets.into_iter().try_for_each(Ticket::wait)
    }

    /// Waits for the work that the host's access would race with, and reports a fault that the contents depend on.
    pub fn wait(&self, write: bool) -> Result<()> {
        self.settle(write)?;
        self.report(Suspects::report_to_reader)
    }

    /// As `wait`, for a host that reads nothing, and so need not know of faults.
    pub fn wait_to_write(&self) -> Result<()> {
        self.settle(true)
    }

    /// Whether its contents depend on a fault, whoever has been given that.
    pub fn is_spoiled(&self) -> Result<bool> {
        self.report(|_| Ok(())).map(|()| self.is_suspect())
    }

    /// Counts its faults as given to the caller, who is about to get an error that stands for them all.
    pub fn excuse(&self) -> Result<()> {
        self.report(|suspects| {
            suspects.excuse();
            Ok(())
        })
    }

    /// Waits for the work that wrote it, if that can have faulted, and reports by that rule.
    pub(super) fn report(&self, rule: fn(&Suspects) -> Result<()>) -> Result<()> {
        if !self.is_suspect() {
            return Ok(());
        }
        self.settle(false)?;
        self.with_suspects(|suspects| {
            suspects.refresh();
            rule(suspects)
        })
    }

    #[inline]
    pub(super) fn is_suspect(&self) -> bool {
        self.is_suspect.load(Ordering::Acquire)
    }

    pub(super) fn with_suspects<R>(&self, change: impl FnOnce(&mut Suspects) -> R) -> R {
        let mut suspects = lock(&self.suspects);
        let result = change(&mut suspects);
        self.is_suspect.store(!suspects.is_empty(), Ordering::Release);
        result
    }

    /// Notes that no tensor can reach past that many bytes any more.
    pub fn truncate(&mut self, bytes: usize) {
        self.bytes = bytes;
    }

    /// How work touches it that writes that many distinct bytes, and reads none.
    #[inline]
    pub(super) fn written(&self, bytes: usize) -> Touch {
        if self.bytes == bytes { Touch::Overwrite } else { Touch::Write }
    }

    /// Records that a piece of work has made its outputs from its inputs. `own` is its slot, if it can fault.
    #[inline]
    pub(super) fn pass_faults<'a>(
        touched: impl Iterator<Item = (&'a Self, Touch)> + Clone,
        own: Option<&Entry>,
    ) {
        /// It is kept to spare a launch the allocation.
        static GATHERED: Mutex<Suspects> = Mutex::new(Suspects::new());
        if own.is_none() && !touched.clone().any(|(buffer, _)| buffer.is_suspect()) {
            return;
        }
        let mut gathered = lock(&GATHERED);
        own.into_iter().for_each(|entry| gathered.add(entry));
        for (input, _) in touched.clone().filter(|(buffer, touch)| touch.reads() && buffer.is_suspect()) {
            input.with_suspects(|suspects| {
                suspects.prune();
                gathered.merge(suspects);
            });
        }
        for (output, touch) in touched.filter(|(_, touch)| touch.writes()) {
            output.with_suspects(|suspects| {
                suspects.prune();
                if touch == Touch::Overwrite {
                    suspects.recover();
                }
                suspects.merge(&gathered);
                suspects.thin();
            });
        }
        gathered.clear();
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
            self.with_suspects(Suspects::recover);
            if self.is_on_host() || self.is_borrowed {
                self.settle(true)?;
                self.gpu.activate()?;
            }
            self.prepare(queue, true)?;
            // SAFETY: the block is ours, and is freed once, after all the work that uses it.
            unsafe {
                match self.placement {
                    _ if self.is_borrowed => Ok(()),
                    Placement::Device | Placement::Scratch => {
                        call!(cuMemFreeAsync(self.data, queue.handle()))
                    }
                    Placement::Pinned => call!(cuMemFreeHost(self.ptr().cast())),
                    Placement::Unified => call!(cuMemFree_v2(self.data)),
                }
            }
        });
    }
}
