//! Runs a kernel on a GPU over data that stays on the host.
//!
//! The items go through the GPU in chunks, and the upload of one overlaps the kernel and the download of
//! others. The call takes at most `budget` bytes of the GPU's memory, so the data can be larger than the
//! card. Whole-buffer arguments (`&[T]`, `Grid`) are uploaded once, and count toward the budget.
//!
//! It returns when the results are on the host. On the CPU device it is a plain launch.
//!
//! ```
//! use parlane::{Device, offload, vectorized};
//!
//! let (x, mut y) = (vec![2.0f32; 100_000], vec![0.0f32; 100_000]);
//! offload::transform(&Device::best(), 64 << 10, &mut y, vectorized!(|x: &f32| *x * *x, &x))?;
//! assert_eq!(y, vec![4.0; 100_000]);
//! # Ok::<(), parlane::Error>(())
//! ```

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;

use super::{Consumer, Launch};
use crate::caller::Caller;
use crate::copy::{self, Copier};
use crate::kernel::{Call, ParamKind};
use crate::settings::CpuSettings;
use crate::tensor::{Layout, Memory, Placement, Raw, Storage};
use crate::{ArgMut, Device, Element, Error, Extent, Kernel, Result, Stream, cpu, cuda};

/// The chunks in flight, each with a thread and a stream. The host's copies are the slowest step, so there is
/// one for each of its threads: at least enough to overlap the steps, and no more than memory can feed.
const LANES: [usize; 2] = [4, 16];
/// A chunk has a multiple of this many items, which keeps its vectors aligned.
const GRAIN: usize = 16;
/// Smaller chunks wait for the driver, which takes calls one at a time. Larger ones are no faster, and
/// nothing overlaps the first upload and the last download.
const MOST_CHUNK_BYTES: usize = 8 << 20;

/// As [`parallel_for`](crate::parallel_for), with arguments on the host.
///
/// # Errors
///
/// As for a launch, or if the kernel takes atomics, or the budget has no room for 16 items.
pub fn parallel_for(
    device: &Device,
    budget: usize,
    extent: impl Extent,
    kernel: impl Kernel<Output = ()>,
) -> Result<()> {
    // SAFETY: the kernel returns nothing, and this function owns it.
    unsafe {
        offload(
            device,
            budget,
            &Launch::new(&extent.into_shape()?, &kernel.as_call(), None, Consumer::Map(None)),
            None,
        )
    }
}

/// As [`transform`](crate::transform), with arguments and output on the host.
///
/// # Errors
///
/// As for [`parallel_for`].
pub fn transform<'a, T: Element>(
    device: &Device,
    budget: usize,
    out: impl ArgMut<'a, Element = T>,
    kernel: impl Kernel<Output = T>,
) -> Result<()> {
    let out = &out.into_raw();
    let results = Operand { host: *out, copier: Copier::of::<T>(), kind: None };
    // SAFETY: the kernel returns `T`, `out` is an exclusive borrow of such, and this function owns both.
    unsafe {
        offload(
            device,
            budget,
            &Launch::new(out.layout.shape(), &kernel.as_call(), Some(T::TYPE), Consumer::Map(Some(out))),
            Some(results),
        )
    }
}

struct Operand<'a> {
    /// Broadcast to the extent, if it goes in chunks.
    host: Raw<'a>,
    copier: Copier,
    /// `None` for the results.
    kind: Option<ParamKind>,
}

impl Operand<'_> {
    fn is_chunked(&self) -> bool {
        self.kind.is_none_or(ParamKind::is_own)
    }

    fn is_written(&self) -> bool {
        self.kind.is_none_or(ParamKind::writes)
    }
}

/// # Safety
///
/// As for `Launch::start`. `results` is the map's output.
unsafe fn offload(
    device: &Device,
    budget: usize,
    launch: &Launch<'_>,
    results: Option<Operand<'_>>,
) -> Result<()> {
    let Launch { extent, call, returns, .. } = *launch;
    if let Some(param) = call.def.params.iter().find(|param| param.kind == ParamKind::Atomic) {
        return Err(Error::Setting(format!(
            "kernel `{}` cannot be offloaded, since all its items share the atomics `{}`; put those in a tensor and launch it",
            call.def.name, param.name
        )));
    }
    if device.is_cpu() {
        // SAFETY: the caller vouches for the launch.
        return unsafe { launch.start(device) };
    }
    call.cuda_code()?;
    launch.check_buffers(Some(&Device::cpu()))?;
    let mut operands: Vec<_> = call
        .arguments()
        .map(|(param, raw)| Operand { host: *raw, copier: param.copier(), kind: Some(param.kind) })
        .chain(results)
        .collect();
    let (mut item_bytes, mut fixed) = (0, 0usize);
    for operand in &mut operands {
        match operand.kind {
            Some(kind) => operand.host.memory.reach_from_host(kind.writes())?,
            None => operand.host.memory.reach_to_write()?,
        }
        if operand.is_chunked() {
            operand.host = operand.host.broadcast(extent)?;
            item_bytes += operand.copier.size();
        } else {
            fixed = fixed
                .saturating_add(operand.host.layout.shape().count().saturating_mul(operand.copier.size()));
        }
    }
    let threads = cpu::threads(CpuSettings::default().or_env()?.threads.map(usize::from));
    let (lanes, chunk) = chunks(budget.saturating_sub(fixed), item_bytes, extent.count(), threads)
        .filter(|_| fixed <= budget)
        .ok_or_else(|| {
            Error::Setting(format!(
                "kernel `{}` needs a budget of at least {} bytes, and has {budget}",
                call.def.name,
                fixed.saturating_add(GRAIN * item_bytes)
            ))
        })?;

    let allocate =
        |operand: &Operand<'_>, count| Storage::new(device, count, operand.copier.size(), Placement::Device);
    let whole = operands.iter().filter(|operand| !operand.is_chunked()).map(|operand| {
        let storage = allocate(operand, operand.host.layout.shape().count())?;
        // SAFETY: both have the operand's type, and nothing else knows of the new one.
        unsafe {
            copy::between(
                operand.copier,
                &storage.raw(Layout::contiguous(*operand.host.layout.shape())),
                &operand.host,
            )?
        };
        Ok(storage)
    });
    let (whole, next) = (whole.collect::<Result<Vec<_>>>()?, AtomicUsize::new(0));
    let lane = || {
        let rooms = operands
            .iter()
            .filter(|operand| operand.is_chunked())
            .map(|operand| allocate(operand, chunk))
            .collect::<Result<Vec<_>>>()?;
        while let Ok(start) =
            next.try_update(Relaxed, Relaxed, |start| (start < extent.count()).then_some(start + chunk))
        {
            let (items, mut rooms, mut whole) =
                (start..extent.count().min(start + chunk), rooms.iter(), whole.iter());
            let place = |operand: &Operand<'_>| {
                let storage = if operand.is_chunked() { rooms.next() } else { whole.next() };
                let raw = storage
                    .expect("each operand has one")
                    .raw(Layout::contiguous(*operand.host.layout.shape()));
                if operand.is_chunked() { raw.starting_at(start, operand.copier.size()) } else { raw }
            };
            let places: Vec<_> = operands.iter().map(place).collect();
            let (buffers, out) = places.split_at(call.buffers.len());
            let mut chunked = operands.iter().zip(&places).filter(|(operand, _)| operand.is_chunked());
            // SAFETY: each place has its operand's type, and holds these items, which are this thread's alone.
            unsafe {
                chunked.clone().filter(|(operand, _)| operand.kind.is_some()).try_for_each(
                    |(operand, place)| {
                        copy::items(operand.copier.in_stream(), place, &operand.host, items.clone())
                    },
                )?;
                Launch {
                    items: items.clone(),
                    ..Launch::new(extent, &Call { buffers, ..*call }, returns, Consumer::Map(out.first()))
                }
                .run(device)?;
                chunked.try_for_each(|(operand, place)| {
                    if operand.is_written() {
                        copy::items(operand.copier.in_stream(), &operand.host, place, items.clone())
                    } else {
                        Ok(())
                    }
                })?;
            }
        }
        device.current_stream().synchronize()
    };
    let caller = Caller::current();
    let run = || {
        let outcome = caller.helped_by(|| Stream::scoped(device, |_| lane())).flatten();
        outcome.inspect_err(|_| next.store(extent.count(), Relaxed))
    };
    let outcome = thread::scope(|scope| {
        // A thread that the system refuses leaves its chunks to the others.
        let helpers: Vec<_> =
            (1..lanes).filter_map(|_| thread::Builder::new().spawn_scoped(scope, run).ok()).collect();
        helpers.into_iter().fold(run(), |outcome, helper| {
            outcome.and(helper.join().unwrap_or_else(|payload| std::panic::resume_unwind(payload)))
        })
    });
    // To the caller the chunks are one launch, which has one fault.
    cuda::ran_on_host(launch, outcome.is_ok());
    for operand in operands.iter().filter(|operand| operand.is_written() && outcome.is_err()) {
        if let Memory::Cuda(buffer) = operand.host.memory {
            buffer.excuse()?;
        }
    }
    outcome
}

/// How many chunks are in flight, and how many items one has.
fn chunks(budget: usize, item_bytes: usize, count: usize, threads: usize) -> Option<(usize, usize)> {
    let Some(grains) = budget.checked_div(GRAIN * item_bytes) else { return Some((1, count.max(1))) };
    let lanes = threads.clamp(LANES[0], LANES[1]).min(grains);
    let chunk = GRAIN
        * grains
            .checked_div(lanes)?
            .min(MOST_CHUNK_BYTES.div_ceil(GRAIN * item_bytes))
            .min(count.div_ceil(GRAIN).max(1));
    Some((lanes.min(count.div_ceil(chunk)), chunk))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chunks_keep_within_the_budget() {
        for budget in [128, 129, 511, 512, 1 << 20, 1 << 40] {
            let (lanes, chunk) = chunks(budget, 8, 1 << 30, 64).unwrap();
            assert!(
                lanes > 0
                    && lanes * chunk * 8 <= budget
                    && chunk * 8 <= MOST_CHUNK_BYTES
                    && chunk % GRAIN == 0
            );
        }
        assert_eq!(
            [chunks(127, 8, 5, 2), chunks(1 << 20, 8, 5, 2), chunks(0, 0, 5, 2)],
            [None, Some((1, 16)), Some((1, 5))]
        );
    }
}
