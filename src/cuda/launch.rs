//! Turns a launch into starts of kernels, for each consumer.

use std::mem::MaybeUninit;

use super::Gpu;
use super::params::{Params, Words};
use super::programs::{self, Program, Recipe};
use super::sink::{Grid, Sink};
use super::tuning::{self, BLOCK, TILE_SIDE, TILE_THREADS, WARP};
use super::wrapper::Shell;
use crate::launch::{Consumer, Launch};
use crate::operator::{Axes, Operator, TILE};
use crate::{Error, Result};

/// The compute capability that `check` compiles for.
const CHECKED_CAPABILITY: i32 = 90;

/// Starts the launch in the current queue.
///
/// # Safety
///
/// The launch has been checked for `gpu`, and nothing else uses what it writes.
pub(crate) unsafe fn launch(gpu: Gpu, launch: &Launch<'_>) -> Result<()> {
    // SAFETY: the caller vouches for the launch.
    unsafe { emit(gpu, launch, &mut Sink::Stream { queue: gpu.enter()?, scratch: None }) }
}

/// Compiles and loads the code of a checked launch.
pub(crate) fn compile(gpu: Gpu, launch: &Launch<'_>) -> Result<()> {
    gpu.activate()?;
    programs::get(gpu, &Params::new().fill(launch)?).map(drop)
}

/// Compiles the code of a launch, without a GPU. It does not look at where the arguments are.
pub(crate) fn check(launch: &Launch<'_>) -> Result<()> {
    Params::new().fill(launch)?.compile(CHECKED_CAPABILITY, None).map(drop)
}

/// # Safety
///
/// As for `launch`. The GPU's context is current.
pub(super) unsafe fn emit(gpu: Gpu, launch: &Launch<'_>, sink: &mut Sink<'_>) -> Result<()> {
    let mut params = Params::new();
    let recipe = params.fill(launch)?;
    let program = programs::get(gpu, &recipe)?;
    let block = params.finish(sink, &program)?;
    let steps = Steps { sink, program, block, items: launch.items.len() };
    // SAFETY: the block was filled for this program, and each consumer adds the words that its source
    // declares. `launched` keeps the buffers until the work ends.
    let outcome = unsafe {
        match launch.consumer {
            Consumer::Map(_) => steps.map(launch, &recipe),
            Consumer::Reduce { operator, axes, .. } => {
                let axes = Axes::new(launch.extent, axes, operator);
                match recipe.shell {
                    Shell::Reduce { pairs: Some(batch), .. } => steps.pairs(operator, &axes, batch),
                    _ => steps.reduce(operator, &axes),
                }
            }
            Consumer::Scan { operator, exclusive, .. } => {
                steps.look_back(TILE, operator.ty.size(), exclusive.into(), Some(operator))
            }
            Consumer::Compact { count, .. } => steps.look_back(
                BLOCK * tuning::compact_items(launch.size()),
                4,
                count.ptr.addr() as u64,
                None,
            ),
        }
    };
    params.launched(sink, outcome.is_ok());
    outcome
}

struct Steps<'a, 's> {
    sink: &'a mut Sink<'s>,
    program: Program,
    block: *const u64,
    items: usize,
}

/// Each method needs what `emit` vouches for.
impl Steps<'_, '_> {
    unsafe fn start(&mut self, blocks: usize, threads: usize, words: &[MaybeUninit<u64>]) -> Result<()> {
        let too_many = |_| {
            Error::Shape(format!(
                "{} items need more than the 2^31 blocks that a GPU launch can have",
                self.items
            ))
        };
        let blocks = i32::try_from(blocks.max(1)).map_err(too_many)? as u32;
        // SAFETY: the caller vouches for the words.
        unsafe {
            self.sink.kernel(
                Grid { function: self.program.function, blocks, threads: threads as u32 },
                self.block,
                words,
            )
        }
    }

    unsafe fn map(mut self, launch: &Launch<'_>, recipe: &Recipe) -> Result<()> {
        let (blocks, threads, words) = match (recipe.shell, launch.extent.dims()) {
            (Shell::Tiles, &[.., rows, cols]) => {
                let tiles = self.items / (rows * cols) * rows.div_ceil(TILE_SIDE) * cols.div_ceil(TILE_SIDE);
                (tiles, TILE_THREADS, [rows as u64, cols as u64])
            }
            (shell, _) => {
                let width = if let Shell::Map { width } = shell {
                    width.into()
                } else {
                    tuning::sparse_rounds(self.items)
                };
                let threads = tuning::map_threads(self.program.registers, self.items.div_ceil(width));
                (self.items.div_ceil(width * threads), threads, [width as u64, 0])
            }
        };
        // SAFETY: these are the words of `tiles.cuh` and `sparse.cuh`. `map.cuh` takes two, and reads none.
        unsafe { self.start(blocks, threads, &words.map(MaybeUninit::new)) }
    }

    unsafe fn reduce(mut self, operator: &Operator, axes: &Axes) -> Result<()> {
        let strips = (axes.outputs() * axes.width).div_ceil(WARP);
        let room = |chunks: usize| {
            if chunks > 1 { (strips * chunks * WARP * operator.ty.size()).next_multiple_of(256) } else { 0 }
        };
        let passes = tuning::passes(axes);
        let bytes: usize = passes.clone().map(|pass| room(pass.chunks)).sum();
        let (mut from, mut rows, mut to) = (0, 0, if bytes > 0 { self.sink.scratch(bytes)? } else { 0 });
        for pass in passes {
            let mut words = Words::new();
            words.extend([from, to]);
            words.extend(
                [axes.outputs(), axes.reduced.shape().count(), axes.width.ilog2() as usize, strips, rows]
                    .map(|word| word as u64),
            );
            words.extend(
                [pass.leaf.ilog2() as usize, pass.leaves, pass.warps, pass.chunks].map(|word| word as u64),
            );
            words.push_reduction(operator, axes);
            // SAFETY: these are the words of `reduce.cuh`, and the scratch memory has room for each pass.
            unsafe {
                self.start(
                    (strips * pass.chunks * pass.warps).div_ceil(BLOCK / WARP),
                    BLOCK,
                    words.as_slice(),
                )?
            };
            (from, rows, to) = (to, pass.chunks, to + room(pass.chunks) as u64);
        }
        Ok(())
    }

    unsafe fn pairs(mut self, operator: &Operator, axes: &Axes, batch: tuning::Batch) -> Result<()> {
        let (outputs, size) = (axes.outputs(), operator.ty.size());
        let passes = tuning::pair_passes(outputs, axes.reduced.shape().count(), batch);
        let room =
            |chunks: usize| if chunks > 1 { (outputs * chunks * size).next_multiple_of(256) } else { 0 };
        let bytes: usize = passes.clone().map(|pass| room(pass.chunks)).sum();
        let (mut from, mut to) = (0, if bytes > 0 { self.sink.scratch(bytes)? } else { 0 });
        for tuning::PairPass { count, width, rows, warps, chunks } in passes {
            let (mut words, strips) = (Words::new(), (outputs * width).div_ceil(WARP));
            words.extend([from, to]);
            words.extend([outputs, count, strips, chunks].map(|word| word as u64));
            words.extend([width, rows, warps].map(|word| word.ilog2().into()));
            words.push_reduction(operator, axes);
            // SAFETY: these are the words of `pairs.cuh`, and the scratch memory has room for each pass.
            unsafe { self.start((strips * chunks * warps).div_ceil(BLOCK / WARP), BLOCK, words.as_slice())? };
            (from, to) = (to, to + room(chunks) as u64);
        }
        Ok(())
    }

    /// A scan or a compaction, whose tiles pass on totals of `size` bytes.
    unsafe fn look_back(
        mut self,
        tile: usize,
        size: usize,
        word: u64,
        operator: Option<&Operator>,
    ) -> Result<()> {
        let tiles = self.items.div_ceil(tile);
        // `look_back.cuh` has a mailbox for each tile, and two for each 32 of them.
        let bytes = (tiles + 2 * tiles.div_ceil(WARP)).max(1) * size.div_ceil(4) * 8;
        let (mailboxes, mut words) = (self.sink.scratch(bytes)?, Words::new());
        words.extend([mailboxes, word]);
        operator.into_iter().for_each(|operator| words.push_bytes(&operator.identity));
        // SAFETY: the bytes were just allocated, and these are the words of `scan.cuh` or `compact.cuh`.
        unsafe {
            self.sink.clear(mailboxes, bytes)?;
            self.start(tiles, BLOCK, words.as_slice())
        }
    }
}
