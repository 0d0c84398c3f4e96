//! One GPU and its context.

use std::ffi::CStr;
use std::hash::{Hash, Hasher};
use std::sync::{Mutex, OnceLock};

use super::driver::{self, call, fetch, sys};
use super::queue::{Queue, Queues};
use super::stable::{Location, PoolAccess, PoolProperties, READ_AND_WRITE};
use crate::util::lock;
use crate::{DeviceInfo, Error, Result};

/// A GPU that is ready for use. It stays so until the process ends.
#[derive(Clone, Copy)]
pub(crate) struct Gpu(&'static State);

struct State {
    index: usize,
    device: sys::CUdevice,
    context: sys::CUcontext,
    /// One of our own, since the settings of the default pool are the application's.
    pool: sys::CUmemoryPool,
    capability: i32,
    memory: usize,
    default: OnceLock<&'static Queue>,
    queues: Queues,
    /// The GPUs whose memory this one has been given access to.
    peers: Mutex<Vec<usize>>,
}

// SAFETY: the driver lets any thread use a context and a pool.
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
        let mut open = lock(&OPEN);
        if let Some(&gpu) = open.iter().find(|gpu| gpu.index() == index) {
            return Ok(gpu);
        }
        let gpu = Self(Box::leak(Box::new(State::open(index)?)));
        let queue = Queue::new(gpu)?;
        gpu.0.default.get_or_init(|| queue);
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
    pub fn memory(self) -> usize {
        self.0.memory
    }

    pub(super) fn context(self) -> sys::CUcontext {
        self.0.context
    }

    pub(super) fn pool(self) -> sys::CUmemoryPool {
        self.0.pool
    }

    pub(super) fn queues(self) -> &'static Queues {
        &self.0.queues
    }

    pub fn default_queue(self) -> &'static Queue {
        self.0.default.get().expect("`get` makes it before it gives the GPU out")
    }

    /// Makes its context current on this thread. Other libraries may have changed that since the last call.
    #[inline]
    pub(super) fn activate(self) -> Result<()> {
        if crate::fork::is_child() {
            return Err(Error::forked());
        }
        // SAFETY: the context is retained for good. Asking costs less than setting.
        unsafe {
            if fetch!(cuCtxGetCurrent())? == self.0.context {
                Ok(())
            } else {
                call!(cuCtxSetCurrent(self.0.context))
            }
        }
    }

    /// Makes its context current, and gives this thread's queue for new work.
    #[inline]
    pub(super) fn enter(self) -> Result<&'static Queue> {
        self.activate()?;
        Ok(crate::stream::scoped_queue(self).unwrap_or_else(|| self.default_queue()))
    }

    /// Waits for every queue, and reports a fault in any.
    pub fn synchronize(self) -> Result<()> {
        self.activate()?;
        let queues = lock(&self.0.queues.all).clone();
        queues.iter().try_for_each(|queue| queue.wait())?;
        self.0.queues.report(None)
    }

    pub(super) fn attribute(self, which: sys::CUdevice_attribute) -> Result<i32> {
        // SAFETY: the driver has this device.
        unsafe { fetch!(cuDeviceGetAttribute(which, self.0.device)) }
    }

    pub(super) fn free_memory(self) -> Result<usize> {
        self.activate()?;
        // SAFETY: a context is current.
        unsafe { fetch!(cuMemGetInfo_v2(&mut 0)) }
    }

    pub fn info(self) -> Result<DeviceInfo> {
        let (free, mut name) = (self.free_memory()?, [0u8; 256]);
        // SAFETY: the driver writes no more than it is told, which leaves a NUL at the end.
        unsafe { call!(cuDeviceGetName(name.as_mut_ptr().cast(), 255, self.0.device))? };
        Ok(DeviceInfo {
            name: CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy().into_owned(),
            memory: Some(self.0.memory),
            free_memory: Some(free),
            capability: Some((self.0.capability as u32 / 10, self.0.capability as u32 % 10)),
        })
    }

    /// Whether this GPU can read and write the other's memory.
    pub fn can_access(self, peer: Self) -> bool {
        // SAFETY: the driver has both devices.
        self == peer
            || self
                .activate()
                .and_then(|()| unsafe { fetch!(cuDeviceCanAccessPeer(self.0.device, peer.0.device)) })
                .is_ok_and(|can: i32| can != 0)
    }

    /// Opens the peer's pool to this GPU. Without that, the driver copies through the host.
    pub(super) fn open_peer(self, peer: Self) -> Result<()> {
        let mut peers = lock(&self.0.peers);
        if !peers.contains(&peer.index()) {
            let access = PoolAccess { location: Location::of(self.0.device), flags: READ_AND_WRITE };
            // SAFETY: the pool is never destroyed, and the driver reads one description, which has this layout.
            unsafe { call!(cuMemPoolSetAccess(peer.pool(), (&raw const access).cast(), 1))? };
            peers.push(peer.index());
        }
        Ok(())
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
            super::nvrtc::require_card(index, capability)?;
            // The primary context is the one that other CUDA libraries in the process use too.
            let context = fetch!(cuDevicePrimaryCtxRetain(device))?;
            call!(cuCtxSetCurrent(context))?;
            let memory = fetch!(cuDeviceTotalMem_v2(device))?;
            let properties = PoolProperties::of(device);
            let pool = fetch!(cuMemPoolCreate((&raw const properties).cast()))?;
            // By default a pool gives all free memory back at every wait, and must then map it again.
            let mut keep = memory as u64 / 4;
            let threshold = sys::CUmemPool_attribute::CU_MEMPOOL_ATTR_RELEASE_THRESHOLD;
            call!(cuMemPoolSetAttribute(pool, threshold, (&raw mut keep).cast()))?;
            Ok(Self {
                index,
                device,
                context,
                pool,
                capability,
                memory,
                default: OnceLock::new(),
                queues: Queues::default(),
                peers: Mutex::default(),
            })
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
