//! Copies of contiguous bytes to, from and between GPUs.
//!
//! Plain host memory passes through reused blocks of pinned memory. The caller fills or drains one
//! block, on as many threads as it likes, while the GPU copies the others.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Mutex;

use super::driver::call;
use super::fault::{Suspects, Touch};
use super::tuning::{BLOCKS_IN_FLIGHT, MOST_IDLE_BLOCKS, STAGING_BYTES};
use super::{Buffer, Event, Gpu, Queue};
use crate::Result;
use crate::tensor::Placement;
use crate::util::lock;

/// Moves that range of the bytes between the host's own memory and the address given.
pub(crate) type Mover<'a> = dyn Fn(Range<usize>, *mut u8) -> Result<()> + 'a;

struct Block {
    memory: Buffer,
    /// The end of its last copy.
    idle: Event,
}

static BLOCKS: Mutex<Vec<Block>> = Mutex::new(Vec::new());

/// The blocks of one transfer, oldest first, each with the bytes that it is for.
struct Ring {
    gpu: Gpu,
    blocks: VecDeque<(Block, Range<usize>)>,
    /// The bytes in one block: a whole number of elements.
    step: usize,
}

impl Ring {
    fn new(gpu: Gpu, size: usize) -> Self {
        Self { gpu, blocks: VecDeque::new(), step: (STAGING_BYTES / size).max(1) * size }
    }

    fn parts(&self, bytes: usize) -> impl Iterator<Item = Range<usize>> + use<> {
        let step = self.step;
        (0..bytes).step_by(step).map(move |start| start..bytes.min(start + step))
    }

    /// A block that no copy is using. If it held a part, `finish` gets that first.
    fn take(&mut self, finish: &Mover<'_>) -> Result<Block> {
        if self.blocks.len() == BLOCKS_IN_FLIGHT {
            return self.retire(finish);
        }
        let mut pool = lock(&BLOCKS);
        let is_ours = |block: &Block| block.memory.gpu() == self.gpu && self.step <= STAGING_BYTES;
        let free = pool.iter().position(|block| is_ours(block) && block.idle.has_happened().unwrap_or(false));
        let busy = || pool.iter().position(is_ours).filter(|_| pool.len() >= MOST_IDLE_BLOCKS);
        let found = free.or_else(busy).map(|found| pool.remove(found));
        drop(pool);
        match found {
            Some(block) => block.idle.wait().map(|()| block),
            None => Ok(Block {
                memory: Buffer::new(self.gpu, self.step.max(STAGING_BYTES), Placement::Pinned)?,
                idle: Event::untimed(self.gpu)?,
            }),
        }
    }

    fn retire(&mut self, finish: &Mover<'_>) -> Result<Block> {
        let (block, part) = self.blocks.front().expect("a copy is in flight");
        block.idle.wait()?;
        finish(part.clone(), block.memory.ptr())?;
        Ok(self.blocks.pop_front().expect("it is still there").0)
    }

    /// # Safety
    ///
    /// One address is the block's, and the other is that of `part` on the GPU, ready for this queue.
    unsafe fn start(
        &mut self,
        block: Block,
        part: Range<usize>,
        to: *mut u8,
        from: *mut u8,
        queue: &Queue,
    ) -> Result<()> {
        let (block, part) = self.blocks.push_back_mut((block, part));
        self.gpu.activate()?;
        // SAFETY: the caller vouches for both sides, and the block is not reused before its event.
        unsafe { call!(cuMemcpyAsync(to.addr() as u64, from.addr() as u64, part.len(), queue.handle()))? };
        block.idle.record(queue)
    }
}

impl Drop for Ring {
    fn drop(&mut self) {
        lock(&BLOCKS).extend(self.blocks.drain(..).map(|(block, _)| block));
    }
}

/// Copies elements of `size` bytes from the host. It returns once `fill` has read them all.
///
/// # Safety
///
/// `to` is that many bytes of `buffer`, borrowed exclusively.
pub(crate) unsafe fn upload(
    buffer: &Buffer,
    to: *mut u8,
    bytes: usize,
    size: usize,
    fill: &Mover<'_>,
) -> Result<()> {
    let (queue, mut ring) = (buffer.gpu().enter()?, Ring::new(buffer.gpu(), size));
    buffer.prepare(queue, true)?;
    let outcome = ring.parts(bytes).try_for_each(|part| {
        let block = ring.take(&|_, _| Ok(()))?;
        let (staged, target) = (block.memory.ptr(), to.wrapping_add(part.start));
        fill(part.clone(), staged)?;
        // SAFETY: the part lies within the bytes that the caller vouches for.
        unsafe { ring.start(block, part, target, staged, queue) }
    });
    buffer.note(queue.ticket(), true);
    outcome
}

/// Copies elements of `size` bytes to the host, and reports a fault that they depend on.
///
/// # Safety
///
/// `from` is that many bytes of `buffer`.
pub(crate) unsafe fn download(
    buffer: &Buffer,
    from: *mut u8,
    bytes: usize,
    size: usize,
    drain: &Mover<'_>,
) -> Result<()> {
    let (queue, mut ring) = (buffer.gpu().enter()?, Ring::new(buffer.gpu(), size));
    buffer.prepare(queue, false)?;
    let mut outcome = ring.parts(bytes).try_for_each(|part| {
        let block = ring.take(drain)?;
        let (staged, source) = (block.memory.ptr(), from.wrapping_add(part.start));
        // SAFETY: the part lies within the bytes that the caller vouches for.
        unsafe { ring.start(block, part, staged, source, queue) }
    });
    while outcome.is_ok() && !ring.blocks.is_empty() {
        outcome = ring.retire(drain).map(|block| lock(&BLOCKS).push(block));
    }
    if outcome.is_err() {
        buffer.note(queue.ticket(), false);
    }
    outcome?;
    buffer.report(Suspects::report_to_reader)
}

/// Starts a copy between two buffers, in the current queue of `gpu`, which can reach both.
///
/// # Safety
///
/// Each address is that many bytes of its buffer. Those of `to` are borrowed exclusively.
pub(crate) unsafe fn copy(
    gpu: Gpu,
    to: (&Buffer, *mut u8),
    from: (&Buffer, *mut u8),
    bytes: usize,
) -> Result<()> {
    for peer in [to.0, from.0].into_iter().filter(|buffer| buffer.gpu() != gpu && !buffer.is_on_host()) {
        gpu.open_peer(peer.gpu())?;
    }
    let queue = gpu.enter()?;
    from.0.prepare(queue, false)?;
    to.0.prepare(queue, true)?;
    // SAFETY: the caller vouches for both sides, and the tickets keep them until the copy ends.
    unsafe { call!(cuMemcpyAsync(to.1.addr() as u64, from.1.addr() as u64, bytes, queue.handle()))? };
    let ticket = queue.ticket();
    from.0.note(ticket, false);
    to.0.note(ticket, true);
    Buffer::pass_faults([(from.0, Touch::Read), (to.0, to.0.written(bytes))].into_iter(), None);
    Ok(())
}
