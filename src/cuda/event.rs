//! A CUDA event.

use std::time::Duration;

use super::driver::{self, call, fetch, sys};
use super::{Gpu, Queue, stable};
use crate::Result;

pub(crate) struct Event {
    pub(super) handle: sys::CUevent,
    gpu: Gpu,
}

// SAFETY: the driver lets any thread use an event.
unsafe impl Send for Event {}
// SAFETY: as for `Send`.
unsafe impl Sync for Event {}

impl Event {
    /// An event that has happened, until it is recorded. The GPU's context is current.
    pub(super) fn untimed(gpu: Gpu) -> Result<Self> {
        Ok(Self {
            // SAFETY: a context is current.
            handle: unsafe { fetch!(cuEventCreate(sys::CUevent_flags::CU_EVENT_DISABLE_TIMING as u32))? },
            gpu,
        })
    }

    /// The end of the queue's work so far, with its time.
    pub fn after(queue: &Queue) -> Result<Self> {
        queue.gpu.activate()?;
        // SAFETY: a context is current.
        let event = Self { handle: unsafe { fetch!(cuEventCreate(0))? }, gpu: queue.gpu };
        event.record(queue).map(|()| event)
    }

    /// The queue belongs to the event's GPU.
    pub(super) fn record(&self, queue: &Queue) -> Result<()> {
        // SAFETY: both are alive.
        unsafe { call!(cuEventRecord(self.handle, queue.handle())) }
    }

    /// Makes the queue's later work wait for this.
    pub fn hold_up(&self, queue: &Queue) -> Result<()> {
        queue.gpu.activate()?;
        // SAFETY: both are alive.
        unsafe { call!(cuStreamWaitEvent(queue.handle(), self.handle, 0)) }
    }

    pub fn wait(&self) -> Result<()> {
        self.gpu.activate()?;
        // SAFETY: the event is alive.
        unsafe { call!(cuEventSynchronize(self.handle)) }
    }

    pub fn has_happened(&self) -> Result<bool> {
        self.gpu.activate()?;
        // SAFETY: the event is alive.
        match unsafe { sys::cuEventQuery(self.handle) } {
            sys::CUresult::CUDA_ERROR_NOT_READY => Ok(false),
            code => driver::check("cuEventQuery", code).map(|()| true),
        }
    }

    /// Waits for both, which belong to one GPU. It gives zero if `earlier` turns out to be the later.
    pub fn since(&self, earlier: &Self) -> Result<Duration> {
        earlier.wait().and_then(|()| self.wait())?;
        let mut millis = 0.0;
        // SAFETY: the events are alive.
        unsafe { stable::elapsed_time(&mut millis, earlier.handle, self.handle)? };
        Ok(Duration::from_secs_f64(f64::from(millis.max(0.0)) / 1e3))
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        if self.gpu.activate().is_ok() {
            // SAFETY: it is destroyed only here, and the driver keeps it while work waits for it.
            unsafe { sys::cuEventDestroy_v2(self.handle) };
        }
    }
}
