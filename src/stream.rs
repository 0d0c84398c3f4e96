//! Streams, events, and the scopes that make a stream or a device current on a thread.

use std::cell::RefCell;
use std::ffi::c_void;
use std::fmt;
use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::cuda::{self, Lease, Queue};
use crate::device::Kind;
use crate::{Device, Error, Result};

/// A queue of work on one device. Launches and copies join the thread's current stream.
///
/// Work in different streams overlaps, except where it touches the same tensor: parlane orders that
/// as the calls were made. On the CPU every call has ended when it returns, so a stream changes nothing.
///
/// ```
/// use parlane::{Device, Stream, Tensor, ops, parallel_for, vectorized};
///
/// let device = Device::best();
/// let mut x = Tensor::<i32>::zeros(&device, 3)?;
/// let stream = Stream::new(&device)?;
/// stream.scope(|| {
///     assert_eq!(device.current_stream(), stream);
///     parallel_for(&device, 3, vectorized!(ops::fill, &mut x, 42))
/// })?;
/// assert_eq!(device.current_stream(), device.default_stream());
/// assert_eq!(x.to_vec()?, [42; 3]);
/// # Ok::<(), parlane::Error>(())
/// ```
#[derive(Clone)]
pub struct Stream {
    device: Device,
    /// The default stream has none. One on the CPU is only an identity.
    own: Option<Arc<Option<Lease>>>,
}

enum Scope {
    Stream(Stream),
    Device(Device),
}

thread_local! {
    static SCOPES: RefCell<Vec<Scope>> = const { RefCell::new(Vec::new()) };
}

impl Scope {
    fn during<R>(self, body: impl FnOnce() -> R) -> R {
        struct Leave;
        impl Drop for Leave {
            fn drop(&mut self) {
                let _ = SCOPES.try_with(|scopes| scopes.borrow_mut().pop());
            }
        }
        let _ = SCOPES.try_with(|scopes| scopes.borrow_mut().push(self));
        let _leave = Leave;
        body()
    }

    /// What `pick` gives for the innermost scope that it accepts. A thread that is ending has no scopes.
    #[inline]
    fn find<R>(pick: impl FnMut(&Self) -> Option<R>) -> Option<R> {
        SCOPES.try_with(|scopes| scopes.borrow().iter().rev().find_map(pick)).ok().flatten()
    }

    #[inline]
    fn stream_of(&self, device: &Device) -> Option<&Stream> {
        if let Self::Stream(stream) = self
            && stream.device.hardware() == device.hardware()
        {
            Some(stream)
        } else {
            None
        }
    }
}

/// The queue of the stream that is in scope for this GPU.
#[cfg(feature = "cuda")]
#[inline]
pub(crate) fn scoped_queue(gpu: cuda::Gpu) -> Option<&'static Queue> {
    Scope::find(|scope| scope.stream_of(&Device(Kind::Cuda(gpu)))?.queue())
}

impl Device {
    /// The device of the innermost [`scope`](Self::scope) on this thread, else the CPU.
    pub fn current() -> Self {
        Scope::find(|scope| if let Scope::Device(device) = scope { Some(*device) } else { None })
            .unwrap_or(Self::cpu())
    }

    /// Makes this the [`current`](Self::current) device on this thread, until `body` returns or panics.
    pub fn scope<R>(&self, body: impl FnOnce() -> R) -> R {
        Scope::Device(*self).during(body)
    }

    /// The stream that this thread's work on the device joins.
    pub fn current_stream(&self) -> Stream {
        Scope::find(|scope| scope.stream_of(self).cloned()).unwrap_or_else(|| self.default_stream())
    }

    /// The stream that is current outside of all scopes. All threads share it.
    pub fn default_stream(&self) -> Stream {
        Stream { device: *self, own: None }
    }
}

impl Stream {
    /// A stream of its own. Dropping it does not wait, and its work goes on.
    ///
    /// # Errors
    ///
    /// If the driver fails. So do the other methods that give a `Result`.
    pub fn new(device: &Device) -> Result<Self> {
        Ok(Self { device: *device, own: Some(Arc::new(device.gpu().map(Lease::new).transpose()?)) })
    }

    /// A stream over a `CUstream` that something else owns. Dropping its last clone waits for its work.
    ///
    /// # Errors
    ///
    /// If it is `CU_STREAM_PER_THREAD`, which is another stream on each thread.
    ///
    /// # Safety
    ///
    /// `stream` belongs to the GPU's primary context, and outlives the result and its clones, none of
    /// which is leaked. For the CPU it is ignored.
    pub unsafe fn from_raw(device: &Device, stream: *mut c_void) -> Result<Self> {
        // SAFETY: the caller vouches for the stream.
        let lease = device.gpu().map(|gpu| unsafe { Lease::over(gpu, stream) });
        Ok(Self { device: *device, own: Some(Arc::new(lease.transpose()?)) })
    }

    /// The `CUstream`, which is valid while this stream lives. It is null on the CPU.
    pub fn as_raw(&self) -> *mut c_void {
        self.queue().map_or(std::ptr::null_mut(), Queue::as_raw)
    }

    /// The device that runs its work.
    pub fn device(&self) -> Device {
        self.device
    }

    /// Makes this the current stream of its device on this thread, until `body` returns or panics.
    /// It does not wait for the work.
    pub fn scope<R>(&self, body: impl FnOnce() -> R) -> R {
        Scope::Stream(self.clone()).during(body)
    }

    /// As [`scope`](Self::scope), with a new stream.
    pub fn scoped<R>(device: &Device, body: impl FnOnce(&Self) -> R) -> Result<R> {
        Self::new(device).map(|stream| stream.scope(|| body(&stream)))
    }

    /// Waits for its work so far, and reports a fault in it: the first that this thread launched and has not
    /// been given, or that no thread has been given.
    pub fn synchronize(&self) -> Result<()> {
        self.queue().map_or(Ok(()), Queue::synchronize)
    }

    /// Marks the end of its work so far.
    pub fn record(&self) -> Result<Event> {
        let mark = self
            .queue()
            .map_or(Ok(Mark::Cpu(Instant::now())), |queue| cuda::Event::after(queue).map(Mark::Cuda))?;
        Ok(Event { device: self.device, mark })
    }

    /// Makes its later work wait for the event, which can be of any device.
    pub fn wait(&self, event: &Event) -> Result<()> {
        match (&event.mark, self.queue()) {
            (Mark::Cuda(event), Some(queue)) => event.hold_up(queue),
            _ => event.synchronize(),
        }
    }

    #[inline]
    fn queue(&self) -> Option<&'static Queue> {
        match self.own.as_deref() {
            Some(lease) => lease.as_ref().map(|lease| lease.queue),
            None => self.device.gpu().map(cuda::Gpu::default_queue),
        }
    }

    fn identity(&self) -> (Kind, Option<usize>) {
        (self.device.hardware(), self.own.as_ref().map(|own| Arc::as_ptr(own).addr()))
    }
}

impl PartialEq for Stream {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl Eq for Stream {}

impl std::hash::Hash for Stream {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.identity().hash(state);
    }
}

impl fmt::Debug for Stream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.own {
            Some(own) => write!(f, "stream {own:p} of {}", self.device),
            None => write!(f, "the default stream of {}", self.device),
        }
    }
}

/// A point in a stream's work, and the time at which it was reached: what [`Stream::record`] returns.
pub struct Event {
    device: Device,
    mark: Mark,
}

enum Mark {
    Cpu(Instant),
    Cuda(cuda::Event),
}

impl Event {
    /// Waits until the point is reached.
    ///
    /// # Errors
    ///
    /// If the driver fails.
    pub fn synchronize(&self) -> Result<()> {
        if let Mark::Cuda(event) = &self.mark { event.wait() } else { Ok(()) }
    }

    /// Whether the point has been reached.
    ///
    /// # Errors
    ///
    /// If the driver fails.
    pub fn is_done(&self) -> Result<bool> {
        if let Mark::Cuda(event) = &self.mark { event.has_happened() } else { Ok(true) }
    }

    /// Waits for both events, and gives the time between them, or zero if `earlier` is the later.
    ///
    /// # Errors
    ///
    /// If they are of different devices, or the driver fails.
    pub fn elapsed_since(&self, earlier: &Self) -> Result<Duration> {
        match (&self.mark, &earlier.mark) {
            (Mark::Cpu(end), Mark::Cpu(start)) => Ok(end.saturating_duration_since(*start)),
            (Mark::Cuda(end), Mark::Cuda(start)) if self.device == earlier.device => end.since(start),
            _ => Err(Error::Setting(format!(
                "events on {} and {} have no clock in common",
                earlier.device, self.device
            ))),
        }
    }
}

impl fmt::Debug for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "an event on {}", self.device)
    }
}
