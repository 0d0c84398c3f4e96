//! CUDA graphs: recording one, and running it.

use std::ffi::c_void;
use std::{mem, ptr};

use super::driver::{call, fetch, sys};
use super::fault::{Ledger, Suspects, Touch};
use super::sink::{Grid, Sink};
use super::stable::{self, KernelNode};
use super::{Buffer, Gpu, Queue};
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
    /// Room for the `FaultWords` of each node.
    faults: Buffer,
    /// The names of the nodes that can fault, in the order of their words.
    can_fault: Vec<String>,
    nodes: Vec<Node>,
}

/// `pl::Faults::guard` and `slot`. Nodes run at once, so each has its own.
type FaultWords = [u64; 2];

/// How faults pass through a node.
#[derive(Default)]
struct Node {
    /// These outlive every run.
    touched: Vec<(*const Buffer, Touch)>,
    /// Its place in `can_fault`.
    words: Option<usize>,
    /// Whether it copies to plain host memory, where nothing remembers a fault.
    leaves: bool,
}

// SAFETY: a graph can move between threads, and is used through `&mut` alone. Buffers are `Sync`.
unsafe impl Send for Recording {}

impl Recording {
    /// One with room for that many nodes.
    pub fn new(gpu: Gpu, nodes: usize) -> Result<Self> {
        let faults = Buffer::new(gpu, nodes * size_of::<FaultWords>(), Placement::Device)?;
        // SAFETY: making the buffer left the context current.
        let handle = unsafe { fetch!(cuGraphCreate(0))? };
        Ok(Self {
            gpu,
            handle,
            frontier: Vec::new(),
            ends: Vec::new(),
            scratch: Vec::new(),
            faults,
            can_fault: Vec::new(),
            nodes: Vec::new(),
        })
    }

    /// Adds a node with the steps that `record` gives, after those nodes. Nodes count from 0 as they are added.
    pub fn node(
        &mut self,
        name: &str,
        after: impl Iterator<Item = usize>,
        record: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        self.gpu.activate()?;
        self.frontier = after.map(|node| self.ends[node]).collect();
        let before = self.frontier.clone();
        self.nodes.push(Node::default());
        record(self)?;
        if self.current().words.is_some() {
            self.can_fault.push(name.to_owned());
        }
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
        if let Memory::Cuda(buffer) = from.memory {
            self.touch(buffer, Touch::Read);
        }
        match to.memory {
            Memory::Cuda(buffer) => self.touch(buffer, buffer.written(bytes)),
            _ => self.current().leaves = true,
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

    fn current(&mut self) -> &mut Node {
        self.nodes.last_mut().expect("steps are recorded inside a node")
    }

    pub(super) fn touch(&mut self, buffer: &Buffer, touch: Touch) {
        self.current().touched.push((buffer, touch));
    }

    /// The addresses of the current node's `FaultWords`.
    pub(super) fn fault_words(&mut self) -> FaultWords {
        let index = self.can_fault.len();
        self.current().words = Some(index);
        let first = self.faults.ptr().addr() + index * size_of::<FaultWords>();
        [first as u64, (first + size_of::<u64>()) as u64]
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
        let (function, mut node) = (grid.function, ptr::null_mut());
        let (grid, block) = ([grid.blocks, 1, 1], [grid.threads, 1, 1]);
        let kernel = KernelNode { function, grid, block, shared_bytes: 0, args, unused: [0; 3] };
        // SAFETY: the frontier has nodes of this graph, and the caller vouches for the arguments.
        unsafe {
            stable::add_kernel_node(
                &mut node,
                self.handle,
                self.frontier.as_ptr(),
                self.frontier.len(),
                &kernel,
            )?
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
                && stable::update_graph(old.handle, recording.handle, &mut [0; 3]).is_ok()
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
        buffers: impl Iterator<Item = &'a Buffer> + Clone,
        times: usize,
    ) -> Result<()> {
        let Recording { gpu, scratch, faults, .. } = &self.recording;
        buffers.clone().try_for_each(|buffer| buffer.report(Suspects::report_news))?;
        let queue = gpu.enter()?;
        buffers.clone().chain(scratch).chain([faults]).try_for_each(|buffer| buffer.prepare(queue, true))?;
        // SAFETY: the caller vouches for the buffers, and the wait ends their use.
        let started =
            (0..times).try_for_each(|_| unsafe { call!(cuGraphLaunch(self.handle, queue.handle())) });
        let words = self.recording.take_faults(queue);
        queue.wait().and(started)?;
        let words = words?;
        if words.iter().all(|&[_, slot]| slot == 0) && !buffers.clone().any(Buffer::is_suspect) {
            return Ok(());
        }
        // SAFETY: the caller vouches for the buffers.
        unsafe { self.recording.pass_faults(queue, buffers, &words, times) }
    }
}

impl Recording {
    /// The `FaultWords` after the work in `queue`. It leaves them clear for the next run.
    fn take_faults(&self, queue: &'static Queue) -> Result<Vec<FaultWords>> {
        let mut words = vec![[0; 2]; self.can_fault.len()];
        let (host, gpu) = (words.as_mut_ptr().expose_provenance() as u64, self.faults.ptr().addr() as u64);
        let bytes = size_of_val(&words[..]);
        // SAFETY: both have that many bytes. The wait ends the use of `words`, and the ticket covers the rest.
        unsafe {
            if bytes > 0 {
                call!(cuMemcpyAsync(host, gpu, bytes, queue.handle())).and_then(|()| queue.wait())?;
            }
            if words.iter().any(|&[guard, _]| guard != 0) {
                call!(cuMemsetD8Async(gpu, 0, bytes, queue.handle()))?;
                self.faults.note(queue.ticket(), true);
            }
        }
        Ok(words)
    }

    /// Does for the runs that have just ended what a stream does at each launch, and reports their first fault.
    ///
    /// # Safety
    ///
    /// The buffers that the nodes were recorded with are alive.
    unsafe fn pass_faults<'a>(
        &self,
        queue: &'static Queue,
        buffers: impl Iterator<Item = &'a Buffer> + Clone,
        words: &[FaultWords],
        times: usize,
    ) -> Result<()> {
        let (ticket, mut raised) = (queue.ticket(), Suspects::new());
        let enter = |(&[_, word], name): (&FaultWords, &String)| {
            let entry = (word != 0).then(Ledger::reserve).transpose()?;
            if let Some(entry) = &entry {
                entry.faulted(ticket, word, name);
                raised.add(entry);
            }
            Ok(entry)
        };
        let entries = words.iter().zip(&self.can_fault).map(enter).collect::<Result<Vec<_>>>()?;
        queue.wait()?;
        raised.refresh();
        let state =
            || buffers.clone().map(|buffer| buffer.with_suspects(|set| set.clone())).collect::<Vec<_>>();
        for _ in 0..times {
            let before = state();
            for Node { touched, words, leaves } in &self.nodes {
                // SAFETY: the caller keeps them alive.
                let touched = touched.iter().map(|&(buffer, touch)| (unsafe { &*buffer }, touch));
                for (source, _) in touched.clone().filter(|_| *leaves) {
                    source.with_suspects(|suspects| raised.merge(suspects));
                }
                Buffer::pass_faults(touched, words.and_then(|index| entries[index].as_ref()));
            }
            // Further runs carry no fault further.
            if state() == before {
                break;
            }
        }
        raised.report_to_reader()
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
