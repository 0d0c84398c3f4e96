//! The consumers that treat each item by itself.

use std::ops::Range;
use std::ptr;

use super::blocks::Blocks;
use super::runner::{Runner, is_short, tile_items};
use super::schedule::{self, Work};
use super::stack;
use super::words::Words;
use crate::kernel::{Call, OUT, ParamKind};
use crate::launch::Launch;
use crate::settings::CpuSettings;
use crate::tensor::{HostBuffer, Memory, Raw};
use crate::{Result, Shape};

/// Runs a short map over plain memory that has the extent's shape, and declines any other. Inlined
/// where the kernel is known, it comes down to a few comparisons and one call.
///
/// # Safety
///
/// `out` is an exclusive borrow of what the kernel returns, and nothing else launches `call` meanwhile.
#[inline(always)]
pub(crate) unsafe fn try_short(
    settings: CpuSettings,
    extent: &Shape,
    call: &Call<'_>,
    out: Option<&Raw<'_>>,
) -> Option<Result<()>> {
    let fits = |raw: &Raw<'_>| {
        matches!(raw.memory, Memory::Host) && raw.layout.is_contiguous() && raw.layout.shape().is(extent)
    };
    let is_plain =
        call.def.params.iter().all(|param| param.kind.is_own() || matches!(param.kind, ParamKind::Value(_)));
    if !(is_plain
        && is_short(call.def, extent.count())
        && call.buffers.iter().all(fits)
        && out.is_none_or(fits))
    {
        return None;
    }
    let (path, entry) = call.find_cpu_code(settings.or_env().ok()?.path)?;
    crate::util::span!("launch", kernel = call.def.name, device = "cpu", items = extent.count());
    let mut words = Words::new();
    words.describe(call, extent);
    out.into_iter().for_each(|out| words.point(OUT, out.ptr));
    // SAFETY: every operand has a dense element for each item, and no other thread takes part.
    Some(unsafe { words.call(call.def, entry, stack::needed(call.def, path), &(0..extent.count())) })
}

/// # Safety
///
/// As for `cpu::launch`.
pub(super) unsafe fn run(runner: &Runner<'_>) -> Result<()> {
    if let Some(blocks) = Blocks::of(runner) {
        // SAFETY: the caller vouches for the launch.
        return unsafe { blocks.run() };
    }
    let Range { start, end } = runner.launch.items;
    runner.deal(0, end - start, runner.grain(), &|claims| {
        runner.with_worker(|worker| {
            // SAFETY: the scheduler hands each item to one thread.
            claims.try_for_each(|items| unsafe { worker.run(start + items.start..start + items.end) })
        })
    })
}

/// Shows `visit` the items' values, a tile at a time, on any thread and in any order.
///
/// # Safety
///
/// As for `cpu::launch`. The launch is a map of all its items without an output.
pub(crate) unsafe fn each_tile(
    settings: CpuSettings,
    launch: &Launch<'_>,
    visit: &(dyn Fn(Range<usize>, *const u8) + Sync),
) -> Result<()> {
    let (runner, most) = (Runner::new(settings, launch)?, tile_items(launch.size()));
    runner.deal(1, launch.items.len(), runner.grain(), &|claims| {
        let tile = HostBuffer::scratch(most * launch.size())?;
        runner.with_worker(|worker| {
            claims.flat_map(|items| pieces(items, most)).try_for_each(|items| {
                // SAFETY: the scheduler hands each item to one thread, and the tile has room for a piece.
                unsafe { worker.fill(items.clone(), tile.ptr(), ptr::null_mut(), 0) }
                    .map(|()| visit(items, tile.ptr()))
            })
        })
    })
}

/// The range, in parts of up to that many items.
pub(super) fn pieces(items: Range<usize>, most: usize) -> impl Iterator<Item = Range<usize>> {
    items.clone().step_by(most).map(move |start| start..items.end.min(start + most))
}

/// Runs `task` for each of `0..count` in parallel, where each may be long.
pub(crate) fn each(
    settings: CpuSettings,
    count: usize,
    task: &(dyn Fn(usize) -> Result<()> + Sync),
) -> Result<()> {
    let threads = settings.or_env()?.threads.map(usize::from);
    schedule::run(Work { items: count, grain: 1, key: None, threads }, &|claims| {
        claims.flatten().try_for_each(task)
    })
}
