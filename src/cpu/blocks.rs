//! Maps with transposed operands.
//!
//! Along a row, such an operand has one element in each cache line. So the items run in blocks of
//! rows and columns, and the operand's part of a block is turned round in a buffer first.

use super::runner::{Runner, Strided, weight_of_unit};
use super::threads;
use crate::Result;
use crate::kernel::{CudaBody, ParamKind};
use crate::tensor::HostBuffer;
use crate::tensor::transpose::{Matrix, transpose};

/// The bytes of a block that lie side by side in a transposed operand, and in the others. The turned
/// block stays in the cache, and both runs are long enough for the prefetcher.
const DOWN_BYTES: usize = 1024;
const ACROSS_BYTES: usize = 4096;
/// Blocks shrink until there are enough to balance.
const BLOCKS_PER_THREAD: usize = 8;
/// With fewer rows or columns than this, the plain order misses the cache no more often.
const LEAST_SIDE: usize = 16;

pub(super) struct Blocks<'a> {
    runner: &'a Runner<'a>,
    /// Those of the last two axes, and of a block.
    sides: [usize; 2],
    block: [usize; 2],
}

impl<'a> Blocks<'a> {
    pub fn of(runner: &'a Runner<'a>) -> Option<Self> {
        let launch = runner.launch;
        let sides = runner.strided.iter().find_map(|operand| operand.layout.transposed())?;
        let widest = runner
            .strided
            .iter()
            .filter(|operand| operand.layout.transposed() == Some(sides))
            .map(|operand| operand.size)
            .max()?;
        // One thread promises the items in order, which only these kernels could tell.
        let def = launch.call.def;
        let sees_order = !matches!(def.cuda, CudaBody::Generated(_))
            || def.params.iter().any(|param| param.kind == ParamKind::Atomic);
        let applies = launch.items.len() == launch.extent.count()
            && sides.iter().all(|&side| side >= LEAST_SIDE)
            && (1..=64).contains(&widest);
        let mut block =
            [sides[0].min(DOWN_BYTES / widest.max(1)), sides[1].min(ACROSS_BYTES / widest.max(1))];
        while block[0].min(block[1]) >= 2 * LEAST_SIDE
            && launch.items.len() / (block[0] * block[1]) < BLOCKS_PER_THREAD * threads(runner.threads)
        {
            block = block.map(|side| side.div_ceil(2).next_multiple_of(8));
        }
        (applies && !(sees_order && runner.threads == Some(1))).then_some(Self { runner, sides, block })
    }

    /// # Safety
    ///
    /// As for `cpu::launch`.
    pub unsafe fn run(&self) -> Result<()> {
        let Self { runner, sides: [rows, cols], block } = *self;
        let (down, across) = (rows.div_ceil(block[0]), cols.div_ceil(block[1]));
        let blocks = runner.launch.items.len() / (rows * cols) * down * across;
        let weight = weight_of_unit(blocks, block[0] * block[1]);
        // A gap keeps the rows of a buffer from falling on the same cache sets.
        let pitch = |operand: &Strided| (block[1] + 16) * operand.size;
        let turned = || {
            runner
                .strided
                .iter()
                .enumerate()
                .filter(|(_, operand)| operand.layout.transposed() == Some(self.sides))
        };
        runner.deal(2, blocks * weight, weight, &|claims| {
            let buffers = turned()
                .map(|(_, operand)| HostBuffer::scratch(block[0] * pitch(operand)))
                .collect::<Result<Vec<_>>>()?;
            runner.with_worker(|worker| {
                claims.flat_map(|claim| claim.start / weight..claim.end / weight).try_for_each(|index| {
                    let (top, left) = (index / across % down * block[0], index % across * block[1]);
                    let (height, width) = (block[0].min(rows - top), block[1].min(cols - left));
                    let first = (index / (across * down) * rows + top) * cols + left;
                    let sides = |operand: &Strided, buffer: &HostBuffer| {
                        let step = operand.layout.inner(0).map_or(0, |(_, step)| step);
                        let own =
                            Matrix { first: operand.element(first), pitch: step * operand.size as isize };
                        (own, Matrix { first: buffer.ptr(), pitch: pitch(operand) as isize })
                    };
                    // SAFETY: the scheduler hands each block to one thread, and a buffer has room for one.
                    // Only an operand that is borrowed exclusively is written.
                    unsafe {
                        for ((_, operand), buffer) in
                            turned().zip(&buffers).filter(|((_, operand), _)| operand.read)
                        {
                            let (own, buffer) = sides(operand, buffer);
                            transpose(own, buffer, [width, height], operand.size);
                        }
                        for row in 0..height {
                            let start = first + row * cols;
                            for ((i, operand), buffer) in turned().zip(&buffers) {
                                worker.tiles[i].lent = Some(
                                    buffer
                                        .ptr()
                                        .wrapping_add(row * pitch(operand))
                                        .wrapping_sub(start.wrapping_mul(operand.size)),
                                );
                            }
                            worker.run(start..start + width)?;
                        }
                        for ((_, operand), buffer) in
                            turned().zip(&buffers).filter(|((_, operand), _)| operand.written)
                        {
                            let (own, buffer) = sides(operand, buffer);
                            transpose(buffer, own, [height, width], operand.size);
                        }
                    }
                    Ok(())
                })
            })
        })
    }
}
