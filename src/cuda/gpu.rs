//! One GPU and its context.

use std::hash::{Hash, Hasher};
use std::sync::{Mutex, PoisonError};

use super::driver::{self, call, fetch, sys};
use super::queue::Queue;
use crate::{Error, Result};

/// A GPU that is ready for use. It stays so until the process ends.
#[derive(Clone, Copy)]
pub(crate) struct Gpu(&'static State);

struct State {
    index: usize,
    context: sys::CUcontext,
    capability: i32,
    memory: usize,
    queue: Queue,
}

// SAFETY: the driver lets any thread use a context.
unsafe impl Sync for State {}

impl Gpu {
    pub fn get(index: usize) -> Result<Self> {
        static OPEN: Mutex<Vec<Gpu>> = Mutex::new(Vec::new());
        let count = driver::count()?;
        if index >= count {
            return Err(Error::CudaUnavailable(format!(
                "there is no GPU cuda:{index}; the driver sees {count}"
            )));
        }
        let mut open = OPEN.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&gpu) = open.iter().find(|gpu| gpu.index() == index) {
            return Ok(gpu);
        }
        let gpu = Self(Box::leak(Box::new(State::open(index)?)));
        open.push(gpu);
        Ok(gpu)
    }

    pub fn index(self) -> usize {
        self.0.index
    }

    /// The compute capability: 90 for 9.0.
    pub(super) fn capability(self) -> i32 {
        self.0.capability
    }

    /// The size of its memory in bytes.
    pub(super) fn memory(self) -> usize {
        self.0.memory
    }

    /// Makes its context current on this thread, and gives the stream for new work.
    #[inline]
    pub(super) fn enter(self) -> Result<&'static Queue> {
        // SAFETY: the context is retained for good.
        unsafe { call!(cuCtxSetCurrent(self.0.context))? };
        Ok(&self.0.queue)
    }

    pub fn synchronize(self) -> Result<()> {
        self.enter()?.synchronize()
    }
}

impl State {
    fn open(index: usize) -> Result<Self> {
        use sys::CUdevice_attribute::*;
        // SAFETY: the driver is initialised and has this device. Each pointer is to a live local.
        unsafe {
            let device = fetch!(cuDeviceGet(index as i32))?;
            let attribute = |which| fetch!(cuDeviceGetAttribute(which, device));
            let capability = 10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?
                + attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?;
            if capability < 70 || attribute(CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED)? == 0 {
                return Err(Error::CudaUnavailable(format!(
                    "cuda:{index} lacks compute capability 7.0 or stream-ordered memory pools"
                )));
            }
            // The primary context is the one that other CUDA libraries in the process use too.
            let context = fetch!(cuDevicePrimaryCtxRetain(device))?;
            call!(cuCtxSetCurrent(context))?;
            let memory = fetch!(cuDeviceTotalMem_v2(device))?;
            // By default the pool gives all free memory back at every wait, and must then map it again.
            let mut keep = memory as u64 / 4;
            let threshold = sys::CUmemPool_attribute::CU_MEMPOOL_ATTR_RELEASE_THRESHOLD;
            call!(cuMemPoolSetAttribute(
                fetch!(cuDeviceGetDefaultMemPool(device))?,
                threshold,
                (&raw mut keep).cast()
            ))?;
            Ok(Self { index, context, capability, memory, queue: Queue::new()? })
        }
    }
}

impl PartialEq for Gpu {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Gpu {}

impl Hash for Gpu {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.index().hash(state);
    }
}
