//! CUDA graphs: recording one, and running it.

use std::ffi::c_void;
use std::{mem, ptr};

use super::driver::{call, fetch, sys};
use super::fault::{self, RECORD_BYTES};
use super::sink::{Grid, Sink};
use super::{Buffer, Gpu};
use crate::Result;
use crate::launch::Launch;
use crate::tensor::{Memory, Placement, Raw};

/// A graph that is being described. One of our nodes becomes a chain of CUDA's.
pub(crate) struct Recording {
    gpu: Gpu,
    handle: sys::CUgraph,
    /// What the next step waits for.
    frontier: Vec<sys::CUgraphNode>,
    /// The last step of each node so far.
    ends: Vec<sys::CUgraphNode>,
    scratch: Vec<Buffer>,
    /// Its record takes the faults of all the nodes.
    faults: Buffer,
    pub(super) can_fault: bool,
}

// SAFETY: a graph can move between threads, and is used through `&mut` alone.
unsafe impl Send for Recording {}

impl Recording {
    pub fn new(gpu: Gpu) -> Result<Self> {
        let faults = Buffer::new(gpu, 0, Placement::Device)?;
        // SAFETY: making the buffer left the context current.
        let handle = unsafe { fetch!(cuGraphCreate(0))? };
        Ok(Self {
            gpu,
            handle,
            frontier: Vec::new(),
            ends: Vec::new(),
            scratch: Vec::new(),
            faults,
            can_fault: false,
        })
    }

    /// Adds a node with the steps that `record` gives, after those nodes. Nodes count from 0 as they are added.
    pub fn node(
        &mut self,
        after: impl Iterator<Item = usize>,
        record: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        self.gpu.activate()?;
        self.frontier = after.map(|node| self.ends[node]).collect();
        let before = self.frontier.clone();
        record(self)?;
        if self.frontier == before {
            // SAFETY: the dependencies are nodes of this graph.
            self.frontier =
                vec![unsafe { fetch!(cuGraphAddEmptyNode(self.handle, before.as_ptr(), before.len()))? }];
        }
        self.ends.push(self.frontier[0]);
        Ok(())
    }

    /// # Safety
    ///
    /// As for `cuda::launch`, and the buffers outlive every run.
    pub unsafe fn launch(&mut self, launch: &Launch<'_>) -> Result<()> {
        // SAFETY: the caller vouches for the launch.
        unsafe { super::launch::emit(self.gpu, launch, &mut Sink::Graph(self)) }
    }

    /// # Safety
    ///
    /// Both are that many contiguous bytes, which do not overlap and outlive every run.
    pub unsafe fn copy(&mut self, to: &Raw<'_>, from: &Raw<'_>, bytes: usize) -> Result<()> {
        if bytes == 0 {
            return Ok(());
        }
        let kind = |raw: &Raw<'_>| match raw.memory {
            Memory::Cuda(_) => sys::CUmemorytype::CU_MEMORYTYPE_UNIFIED,
            _ => sys::CUmemorytype::CU_MEMORYTYPE_HOST,
        };
        let mut copy = mem::MaybeUninit::<sys::CUDA_MEMCPY3D>::zeroed();
        // SAFETY: zero is valid for each field but the two kinds, which are set first. The caller vouches
        // for the memory.
        let node = unsafe {
            (&raw mut (*copy.as_mut_ptr()).srcMemoryType).write(kind(from));
            (&raw mut (*copy.as_mut_ptr()).dstMemoryType).write(kind(to));
            let copy = copy.assume_init_mut();
            (copy.srcHost, copy.srcDevice) = (from.ptr.cast(), from.ptr.addr() as u64);
            (copy.dstHost, copy.dstDevice) = (to.ptr.cast(), to.ptr.addr() as u64);
            (copy.WidthInBytes, copy.Height, copy.Depth) = (bytes, 1, 1);
            fetch!(cuGraphAddMemcpyNode(
                self.handle,
                self.frontier.as_ptr(),
                self.frontier.len(),
                copy,
                self.gpu.context()
            ))?
        };
        self.frontier = vec![node];
        Ok(())
    }

    pub(super) fn record_address(&self) -> u64 {
        self.faults.record.address
    }

    pub(super) fn scratch(&mut self, bytes: usize) -> Result<u64> {
        let buffer = Buffer::new(self.gpu, bytes, Placement::Scratch)?;
        Ok(self.scratch.push_mut(buffer).ptr().addr() as u64)
    }

    /// # Safety
    ///
    /// As for `Sink::clear`.
    pub(super) unsafe fn clear(&mut self, dst: u64, bytes: usize) -> Result<()> {
        let clear =
            sys::CUDA_MEMSET_NODE_PARAMS { dst, pitch: 0, value: 0, elementSize: 1, width: bytes, height: 1 };
        // SAFETY: the caller vouches for the bytes.
        let node = unsafe {
            fetch!(cuGraphAddMemsetNode(
                self.handle,
                self.frontier.as_ptr(),
                self.frontier.len(),
                &clear,
                self.gpu.context()
            ))?
        };
        self.frontier = vec![node];
        Ok(())
    }

    /// # Safety
    ///
    /// As for `Sink::kernel`.
    pub(super) unsafe fn kernel(&mut self, grid: &Grid, args: *mut *mut c_void) -> Result<()> {
        // SAFETY: zero is valid for each field, and the caller vouches for the arguments.
        let node = unsafe {
            let mut kernel: sys::CUDA_KERNEL_NODE_PARAMS = mem::zeroed();
            (kernel.func, kernel.kernelParams) = (grid.function, args);
            (kernel.gridDimX, kernel.gridDimY, kernel.gridDimZ) = (grid.blocks, 1, 1);
            (kernel.blockDimX, kernel.blockDimY, kernel.blockDimZ) = (grid.threads, 1, 1);
            fetch!(cuGraphAddKernelNode_v2(
                self.handle,
                self.frontier.as_ptr(),
                self.frontier.len(),
                &kernel
            ))?
        };
        self.frontier = vec![node];
        Ok(())
    }
}

impl Drop for Recording {
    fn drop(&mut self) {
        if self.gpu.activate().is_ok() {
            // SAFETY: it is destroyed only here.
            unsafe { sys::cuGraphDestroy(self.handle) };
        }
    }
}

/// A graph that is ready to run.
pub(crate) struct Executable {
    handle: sys::CUgraphExec,
    recording: Recording,
}

// SAFETY: as for `Recording`.
unsafe impl Send for Executable {}

impl Executable {
    /// If the recording differs from `old` only in what its nodes do, that one is updated in place.
    pub fn new(recording: Recording, old: Option<Self>) -> Result<Self> {
        recording.gpu.activate()?;
        // SAFETY: both graphs are alive, no run is pending, and the result is room for what the driver writes.
        unsafe {
            if let Some(mut old) = old
                && call!(cuGraphExecUpdate_v2(
                    old.handle,
                    recording.handle,
                    mem::MaybeUninit::uninit().as_mut_ptr()
                ))
                .is_ok()
            {
                old.recording = recording;
                return Ok(old);
            }
            Ok(Self { handle: fetch!(cuGraphInstantiateWithFlags(recording.handle, 0))?, recording })
        }
    }

    /// Runs it that many times in the current queue, and waits.
    ///
    /// # Safety
    ///
    /// `buffers` has all those that the nodes use, and they are borrowed exclusively.
    pub unsafe fn run<'a>(
        &'a mut self,
        buffers: impl Iterator<Item = &'a Buffer>,
        times: usize,
    ) -> Result<()> {
        let Recording { gpu, scratch, faults, can_fault, .. } = &self.recording;
        let queue = gpu.enter()?;
        for buffer in buffers.chain(scratch).chain([faults]) {
            if buffer.record.is_suspect() {
                buffer.wait(true)?;
                gpu.activate()?;
            }
            buffer.prepare(queue, true)?;
        }
        // SAFETY: the caller vouches for the buffers, and the wait ends their use.
        let started =
            (0..times).try_for_each(|_| unsafe { call!(cuGraphLaunch(self.handle, queue.handle())) });
        queue.wait().and(started)?;
        let [raised, detail] = if *can_fault { faults.record.read(queue)? } else { [0; 2] };
        if raised == 0 {
            return Ok(());
        }
        // SAFETY: the record is alive, and no work is using it.
        unsafe { call!(cuMemsetD8Async(faults.record.address, 0, RECORD_BYTES, queue.handle()))? };
        faults.note(queue.ticket(), true);
        Err(fault::explain(detail))
    }
}

impl Drop for Executable {
    fn drop(&mut self) {
        if self.recording.gpu.activate().is_ok() {
            // SAFETY: it is destroyed only here, and every run has ended.
            unsafe { sys::cuGraphExecDestroy(mem::replace(&mut self.handle, ptr::null_mut())) };
        }
    }
}
