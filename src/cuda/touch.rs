//! What a launch or a copy does with each buffer, which decides how faults pass through it.

use super::Buffer;
use super::fault::Touch;
use crate::launch::{Consumer, Launch};
use crate::tensor::{Memory, Raw};
use crate::{Device, Result};

/// The buffer of an operand, if CUDA made it. `whole` is the size of an element, if each is written and none
/// read.
#[inline]
fn touch<'a>(raw: &Raw<'a>, whole: Option<usize>, otherwise: Touch) -> Option<(&'a Buffer, Touch)> {
    let Memory::Cuda(buffer) = raw.memory else { return None };
    Some((buffer, whole.map_or(otherwise, |size| buffer.written(raw.layout.shape().count() * size))))
}

#[inline]
pub(super) fn touches<'a>(
    launch: &Launch<'a>,
) -> impl Iterator<Item = (&'a Buffer, Touch)> + Clone + use<'a> {
    // Work on a part of the items leaves the rest of an output as it was.
    let (def, is_whole) = (launch.call.def, launch.items.len() == launch.extent.count());
    let params = def.params.iter().enumerate().filter(|(_, param)| param.kind.is_buffer());
    let arguments = params.zip(launch.call.buffers).filter_map(move |((i, param), raw)| {
        let overwrites = is_whole && def.traits.overwrites >> i & 1 == 1;
        touch(
            raw,
            overwrites.then_some(param.size),
            if param.kind.writes() { Touch::Update } else { Touch::Read },
        )
    });
    let sizes = match launch.consumer {
        Consumer::Map(_) => [is_whole.then(|| launch.size()), None],
        Consumer::Reduce { operator, .. } | Consumer::Scan { operator, .. } => {
            [Some(operator.ty.size()), None]
        }
        Consumer::Compact { .. } => [None, Some(size_of::<usize>())],
    };
    arguments
        .chain(launch.consumer.outputs().zip(sizes).filter_map(|(raw, size)| touch(raw, size, Touch::Write)))
}

/// Runs a launch. One on the CPU first waits until no GPU is using its pinned and unified buffers.
#[inline]
pub(crate) fn around_launch(
    device: &Device,
    launch: &Launch<'_>,
    run: impl FnOnce() -> Result<()>,
) -> Result<()> {
    let is_shared = |raw: &Raw<'_>| matches!(raw.memory, Memory::Cuda(_));
    let shares = device.is_cpu()
        && (launch.call.buffers.iter().any(is_shared) || launch.consumer.outputs().any(is_shared));
    if shares {
        wait_for_host(launch)?;
    }
    let mut running = shares.then(|| Running { launch, is_done: false });
    let outcome = run();
    if let Some(running) = &mut running {
        running.is_done = outcome.is_ok();
    }
    outcome
}

/// A launch on the host. What it has written inherits the faults of its inputs even if a closure then panics.
struct Running<'l, 'a> {
    launch: &'l Launch<'a>,
    is_done: bool,
}

impl Drop for Running<'_, '_> {
    fn drop(&mut self) {
        ran_on_host(self.launch, self.is_done);
    }
}

/// Call this once the host has run the launch, or failed at it.
pub(crate) fn ran_on_host(launch: &Launch<'_>, is_done: bool) {
    Buffer::pass_faults(touches(launch).map(|(buffer, touch)| (buffer, touch.if_done(is_done))), None);
}

#[cold]
fn wait_for_host(launch: &Launch<'_>) -> Result<()> {
    touches(launch).try_for_each(|(buffer, touch)| {
        if touch.reads() { buffer.wait(touch.writes()) } else { buffer.wait_to_write() }
    })
}

/// Call this once the host has copied that many bytes, or failed at it.
pub(crate) fn copied_by_host(to: Memory<'_>, from: Memory<'_>, bytes: usize, is_done: bool) {
    let Memory::Cuda(to) = to else { return };
    let read = if let Memory::Cuda(from) = from { Some((from, Touch::Read)) } else { None };
    Buffer::pass_faults(read.into_iter().chain([(to, to.written(bytes).if_done(is_done))]), None);
}
