//! A CUDA stream, and how work in one is ordered after work in another.
//!
//! Each piece of work gets a *ticket*, its number in its queue, and buffers keep those of their users.
//! No event is recorded until another queue needs one. Queues are reused and never destroyed, so a
//! ticket is always valid.

use std::ffi::c_void;
use std::sync::atomic::{AtomicPtr, AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError, RwLock};

use super::driver::{call, fetch, sys};
use super::fault::{Entry, Suspects};
use super::{Event, Gpu};
use crate::util::lock;
use crate::{Error, Result};

/// A queue finds out how far its work has come once in this many launches that can fault, so that a program that
/// never waits does not keep them all in mind.
const POLL_EVERY: u64 = 32;

/// CUDA's handle for the default stream of whichever thread uses it.
const PER_THREAD_STREAM: usize = 2;

/// A stream.
pub(crate) struct Queue {
    pub(super) gpu: Gpu,
    /// The address of a word on the GPU: `pl::Faults::guard`.
    pub(super) guard: u64,
    /// A number for its present use, which no other use of any queue has.
    lease: AtomicU64,
    /// The stream that was made for this queue.
    own: AtomicPtr<sys::CUstream_st>,
    /// That one, or one that a user has lent for the time of a lease.
    handle: AtomicPtr<sys::CUstream_st>,
    /// Held to use `handle` without a lease, so that a lent stream is not given back meanwhile.
    visitors: RwLock<()>,
    /// The latest ticket.
    issued: AtomicU64,
    /// The work up to this ticket has ended.
    done: AtomicU64,
    crossing: Mutex<Crossing>,
    progress: Mutex<Progress>,
}

struct Progress {
    /// The launches so far that can fault.
    launches: u64,
    /// It happens after the work up to `ticket`.
    event: Event,
    ticket: u64,
}

fn next_lease() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

struct Crossing {
    event: Event,
    /// The address of each queue that has waited for this one, and up to which ticket.
    followers: Vec<(usize, u64)>,
}

/// A piece of work that is in a queue.
#[derive(Clone, Copy)]
pub(super) struct Ticket {
    pub queue: &'static Queue,
    number: u64,
}

impl Queue {
    /// The GPU's context is current.
    pub(super) fn new(gpu: Gpu) -> Result<&'static Self> {
        // SAFETY: a context is current, and the guard is cleared before anything uses it.
        let (handle, guard) = unsafe {
            let handle = fetch!(cuStreamCreate(sys::CUstream_flags::CU_STREAM_NON_BLOCKING as u32))?;
            let guard = fetch!(cuMemAllocFromPoolAsync(size_of::<u64>(), gpu.pool(), handle))?;
            call!(cuMemsetD8Async(guard, 0, size_of::<u64>(), handle))?;
            call!(cuStreamSynchronize(handle))?;
            (handle, guard)
        };
        let queue = Box::leak(Box::new(Self {
            gpu,
            guard,
            lease: next_lease().into(),
            own: handle.into(),
            handle: handle.into(),
            visitors: RwLock::new(()),
            issued: 0.into(),
            done: 0.into(),
            crossing: Mutex::new(Crossing { event: Event::untimed(gpu)?, followers: Vec::new() }),
            progress: Mutex::new(Progress { launches: 0, event: Event::untimed(gpu)?, ticket: 0 }),
        }));
        lock(&gpu.queues().all).push(queue);
        Ok(queue)
    }

    #[inline]
    pub(super) fn handle(&self) -> sys::CUstream {
        self.handle.load(Ordering::Acquire)
    }

    pub fn as_raw(&self) -> *mut c_void {
        self.handle().cast()
    }

    /// Call this once the work is in the stream.
    #[inline]
    pub(super) fn ticket(&'static self) -> Ticket {
        Ticket { queue: self, number: self.issued.fetch_add(1, Ordering::AcqRel) + 1 }
    }

    /// Waits for the work so far.
    pub(super) fn wait(&self) -> Result<()> {
        self.gpu.activate()?;
        let _visiting = self.visitors.read().unwrap_or_else(PoisonError::into_inner);
        let latest = self.issued.load(Ordering::Acquire);
        // SAFETY: the lock keeps the stream alive.
        unsafe { call!(cuStreamSynchronize(self.handle()))? };
        self.done.fetch_max(latest, Ordering::AcqRel);
        Ok(())
    }

    /// Waits for the work so far, and reports a fault in it.
    pub fn synchronize(&self) -> Result<()> {
        self.wait()?;
        self.gpu.queues().report(Some(self.lease()))
    }

    pub(super) fn lease(&self) -> u64 {
        self.lease.load(Ordering::Relaxed)
    }

    /// Has waits for this queue and its GPU look at the slot of a launch in it. The GPU's context is current.
    pub(super) fn watch(&self, entry: &Entry) {
        let is_due = {
            let Progress { launches, event, ticket } = &mut *lock(&self.progress);
            *launches += 1;
            // An error of the driver's comes back from the next call that matters.
            let is_due = launches.is_multiple_of(POLL_EVERY) && event.has_happened().unwrap_or(false);
            if is_due {
                self.done.fetch_max(*ticket, Ordering::AcqRel);
                let latest = self.issued.load(Ordering::Acquire);
                *ticket = event.record(self).map_or(*ticket, |()| latest);
            }
            is_due
        };
        let mut suspects = lock(&self.gpu.queues().suspects);
        suspects.add(entry);
        if is_due {
            suspects.settle();
        }
    }

    /// Makes later work in this queue wait for the ticket's. It leaves this queue's context current.
    #[inline]
    pub(super) fn follow(&self, ticket: Ticket) -> Result<()> {
        if std::ptr::eq(self, ticket.queue) || ticket.is_done() { Ok(()) } else { self.cross(ticket) }
    }

    fn cross(&self, ticket: Ticket) -> Result<()> {
        let (other, name) = (ticket.queue, std::ptr::from_ref(self).addr());
        let _visiting = other.visitors.read().unwrap_or_else(PoisonError::into_inner);
        let Crossing { event, followers } = &mut *lock(&other.crossing);
        if followers.iter().any(|&(follower, reached)| follower == name && reached >= ticket.number) {
            return Ok(());
        }
        let latest = other.issued.load(Ordering::Acquire);
        other.gpu.activate()?;
        event.record(other)?;
        event.hold_up(self)?;
        followers.retain(|&(follower, _)| follower != name);
        followers.push((name, latest));
        Ok(())
    }

    /// Changes the stream, once all in the old one has ended, so that tickets keep their order.
    fn switch_to(&self, handle: sys::CUstream) -> Result<()> {
        let waited = self.wait();
        let _alone = self.visitors.write().unwrap_or_else(PoisonError::into_inner);
        self.handle.store(handle, Ordering::Release);
        waited
    }
}

impl Ticket {
    #[inline]
    pub fn is_done(self) -> bool {
        self.queue.done.load(Ordering::Acquire) >= self.number
    }

    /// Of two in one queue.
    #[inline]
    pub fn later(self, other: Self) -> Self {
        Self { number: self.number.max(other.number), ..self }
    }

    pub fn wait(self) -> Result<()> {
        if self.is_done() { Ok(()) } else { self.queue.wait() }
    }
}

/// The queues of one GPU.
#[derive(Default)]
pub(super) struct Queues {
    pub all: Mutex<Vec<&'static Queue>>,
    idle: Mutex<Vec<&'static Queue>>,
    /// Their launches that are pending, or have a fault that a wait may have to report.
    suspects: Mutex<Suspects>,
}

impl Queues {
    /// Reports a fault in the work that has been waited for, of one use of a queue or of all.
    pub fn report(&self, lease: Option<u64>) -> Result<()> {
        let mut suspects = lock(&self.suspects);
        suspects.settle();
        suspects.report_to_waiter(lease)
    }
}

/// The use of a queue by one `Stream` and its clones.
pub(crate) struct Lease {
    pub queue: &'static Queue,
    is_lent: bool,
}

impl Lease {
    pub fn new(gpu: Gpu) -> Result<Self> {
        gpu.activate()?;
        // One that is still busy would make the new stream wait for work that is not its own.
        // SAFETY: an idle queue has its own stream, which is never destroyed.
        let is_free =
            |queue: &&Queue| unsafe { sys::cuStreamQuery(queue.handle()) } == sys::CUresult::CUDA_SUCCESS;
        let reused = {
            let mut idle = lock(&gpu.queues().idle);
            idle.iter()
                .position(is_free)
                .or((idle.len() >= super::tuning::MOST_IDLE_QUEUES).then_some(0))
                .map(|found| idle.remove(found))
        };
        let queue = reused.map_or_else(|| Queue::new(gpu), Ok)?;
        queue.lease.store(next_lease(), Ordering::Relaxed);
        Ok(Self { queue, is_lent: false })
    }

    /// # Safety
    ///
    /// `stream` is a stream of the GPU's primary context, and outlives the lease.
    pub unsafe fn over(gpu: Gpu, stream: *mut c_void) -> Result<Self> {
        if stream.addr() == PER_THREAD_STREAM {
            return Err(Error::Setting(
                "the per-thread default stream is another stream on each thread, so work in it cannot be ordered; \
                 pass one from cuStreamCreate, or the legacy default stream"
                    .to_owned(),
            ));
        }
        let mut lease = Self::new(gpu)?;
        lease.is_lent = true;
        lease.queue.switch_to(stream.cast()).map(|()| lease)
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        if crate::fork::is_child() {
            return;
        }
        if self.is_lent {
            // An error means that the context is lost, and with it the work.
            let _ = self.queue.switch_to(self.queue.own.load(Ordering::Relaxed));
        }
        lock(&self.queue.gpu.queues().idle).push(self.queue);
    }
}
