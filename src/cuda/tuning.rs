//! The sizes that launches use, as plain data from pure functions.

use crate::operator::{Axes, RUN};

/// A block of pinned memory: long beside the cost of starting a copy, short beside a large transfer.
pub(super) const STAGING_BYTES: usize = 8 << 20;
/// One is with the host, one with the copy engine, and one waits so that neither does.
pub(super) const BLOCKS_IN_FLIGHT: usize = 3;
/// With this many blocks in the pool, a transfer waits for one and pins no more.
pub(super) const MOST_IDLE_BLOCKS: usize = 16;
/// With this many dropped streams still busy, a new one queues up behind the oldest.
pub(super) const MOST_IDLE_QUEUES: usize = 64;

/// `pl::BLOCK` in `launch.cuh`.
pub(super) const BLOCK: usize = 256;
pub(super) const WARP: usize = 32;
/// The side of a tile, and the threads that move it: `map.cuh` has both.
pub(super) const TILE_SIDE: usize = 32;
pub(super) const TILE_THREADS: usize = 128;
/// A block has 48 KB of shared memory, and a tile 33 by 32 elements.
const MOST_TILE_BYTES: usize = 44;

/// A longer body is not limited by memory, and copies of it only cost registers.
const MOST_VECTOR_COST: u32 = 600;
/// A body of up to this many operations is no more than a load and a little arithmetic.
pub(super) const MOST_TINY_COST: u32 = 24;
/// Enough warps to fill the largest card twice.
const PLENTY_OF_WARPS: usize = 16 << 10;

/// Whether a thread does well to run several copies of a body of that many operations.
pub(super) fn is_short(cost: Option<u32>) -> bool {
    cost.is_some_and(|cost| cost <= MOST_VECTOR_COST)
}

/// How many consecutive items a thread of a map takes, so that its widest operand moves 16 bytes at once.
pub(super) fn vector_width(sizes: impl Iterator<Item = usize>, cost: Option<u32>) -> usize {
    let widest = sizes.fold(0, |widest, size| if size.is_power_of_two() { widest.max(size) } else { 16 });
    if (1..16).contains(&widest) && is_short(cost) { 16 / widest } else { 1 }
}

/// How many items a thread of a sparse map takes: several, if that leaves enough warps.
pub(super) fn sparse_rounds(items: usize) -> usize {
    (items / (PLENTY_OF_WARPS * WARP)).clamp(1, 8)
}

/// Whether transposed operands, with that many bytes for each item, go through shared memory.
pub(super) fn uses_tiles([rows, cols]: [usize; 2], bytes: usize) -> bool {
    rows.min(cols) >= TILE_SIDE / 2 && (1..=MOST_TILE_BYTES).contains(&bytes)
}

/// The threads in a block of a map. A multiprocessor has 65,536 registers and gives them out by the
/// block, so large blocks of a greedy kernel leave many unused.
pub(super) fn map_threads(registers: usize, needed: usize) -> usize {
    let most = match registers {
        ..=40 => BLOCK,
        41..=96 => BLOCK / 2,
        _ => BLOCK / 4,
    };
    needed.next_multiple_of(WARP).clamp(WARP, most)
}

/// The items that a thread of a compaction holds: about 64 bytes of them.
pub(super) fn compact_items(size: usize) -> usize {
    (64 / size.max(1)).clamp(1, 16)
}

/// One start of the kernel in `reduce.cuh`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Pass {
    /// How many of the reduced items a leaf stands for.
    pub leaf: usize,
    /// The leaves that one warp folds, and the warps of a block that then combine theirs. Both are powers of two.
    pub leaves: usize,
    pub warps: usize,
    /// The rows of totals that it leaves for each output. The last pass leaves one.
    pub chunks: usize,
}

/// Later passes read this many rows of totals as one leaf.
const LATER_LEAF: usize = 8;

/// The passes of a reduction.
pub(super) fn passes(axes: &Axes) -> impl Iterator<Item = Pass> + Clone + use<> {
    let (strips, count) = ((axes.outputs() * axes.width).div_ceil(WARP), axes.reduced.shape().count());
    let pass = move |leaf: usize| {
        let total = count.div_ceil(leaf).max(1);
        let warps = total.next_power_of_two().min(BLOCK / WARP);
        // A second leaf for each warp is quicker than another pass.
        let wanted =
            if total <= 2 * warps { 2 } else { (strips * total / PLENTY_OF_WARPS).next_power_of_two() };
        let leaves = wanted.min(total.div_ceil(warps).next_power_of_two()).min(16);
        Pass { leaf, leaves, warps, chunks: total.div_ceil(leaves * warps) }
    };
    std::iter::successors(Some(pass(RUN * axes.width)), move |last| {
        (last.chunks > 1).then(|| pass(last.leaf * last.leaves * last.warps * LATER_LEAF))
    })
}

/// What a thread of `pairs.cuh` holds at once: that many consecutive values from each of that many rows.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Batch {
    pub consecutive: usize,
    pub rows: usize,
}

/// For totals of `size` bytes, from a kernel of that many operations whose largest element has `widest`.
///
/// Lanes exchange a total word by word, so a thread does well to fold several values by itself first. But its loads
/// then lie further apart from its neighbours', which costs once they leave a sector of 32 bytes. More rows keep more
/// loads in flight, as far as the registers go.
pub(super) fn batch(axes: &Axes, size: usize, widest: usize, cost: Option<u32>) -> Batch {
    let within = |bytes: usize, most: usize| 1 << (bytes / widest.max(1)).clamp(1, most).ilog2();
    let (consecutive, rows) = match size {
        129.. => (1, 1),
        _ if !is_short(cost) => (if cost.is_none() { 4 } else { 1 }, 1),
        // A column's values lie apart already, and with many columns the other warps bring them into the cache.
        ..=16 if axes.columns > 1 => (1, if axes.columns <= 8 { 8 } else { 2 }),
        // These would fill no batch.
        ..=16 if axes.reduced.shape().count() < RUN * WARP => (within(32, 8), 1),
        ..=16 if widest <= 2 => (8, 2),
        ..=16 => (if widest <= 4 { 4 } else { within(32, 2) }, 4),
        17..=64 => (within(48, 4), 4),
        65..=128 => (within(48, 4), 2),
    };
    Batch { consecutive, rows }
}

/// One start of the kernel in `pairs.cuh`. All but `count` and `chunks` are powers of two.
#[derive(Clone, Copy, Debug)]
pub(super) struct PairPass {
    /// The values of each output: those of its items, or the totals that the pass before has left.
    pub count: usize,
    /// The lanes that share an output, the rows that one warp folds, and the warps that then combine theirs.
    pub width: usize,
    pub rows: usize,
    pub warps: usize,
    /// The totals that it leaves for each output. The last pass leaves one.
    pub chunks: usize,
}

/// `pl::MOST_LEVELS` in `pairs.cuh` has room for this many.
const MOST_PAIR_ROWS: usize = 256;

/// The passes of a reduction by pairs.
pub(super) fn pair_passes(
    outputs: usize,
    count: usize,
    batch: Batch,
) -> impl Iterator<Item = PairPass> + Clone {
    let pass = move |count: usize| {
        let places = count.div_ceil(batch.consecutive).max(1);
        let (width, all) = (places.next_power_of_two().min(WARP), places.div_ceil(WARP));
        // A warp's last joins use few of its lanes, so it should have done many before them.
        let least = RUN.div_ceil(batch.consecutive);
        // A second batch for each warp is quicker than another pass.
        let wanted = if all.div_ceil(least * BLOCK / WARP) == 2 { 2 * least } else { least };
        let rows = (outputs * all / PLENTY_OF_WARPS).next_power_of_two().clamp(wanted, MOST_PAIR_ROWS);
        let rows = rows.min(all.next_power_of_two());
        let warps = all.div_ceil(rows).next_power_of_two().min(BLOCK / WARP);
        PairPass { count, width, rows, warps, chunks: all.div_ceil(rows * warps) }
    };
    std::iter::successors(Some(pass(count)), move |last| (last.chunks > 1).then(|| pass(last.chunks)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Shape;
    use crate::operator::Operator;

    #[test]
    fn vectors_have_16_bytes_of_the_widest_operand() {
        let width = |sizes: &[usize], cost| vector_width(sizes.iter().copied(), cost);
        assert_eq!(
            [&[1, 1][..], &[1, 4], &[8], &[16], &[12, 4], &[4, 0], &[]].map(|sizes| width(sizes, Some(9))),
            [16, 4, 2, 1, 1, 1, 1]
        );
        assert_eq!([width(&[4], None), width(&[4], Some(601))], [1, 1]);
    }

    #[test]
    fn only_large_sparse_maps_take_several_rounds() {
        assert_eq!([0, 640 * 480, 1 << 20, 1 << 40].map(sparse_rounds), [1, 1, 2, 8]);
    }

    #[test]
    fn blocks_shrink_as_registers_grow() {
        assert_eq!([16, 64, 255].map(|registers| map_threads(registers, 1000)), [256, 128, 64]);
        assert_eq!([0, 32, 33].map(|needed| map_threads(16, needed)), [32, 32, 64]);
    }

    #[test]
    fn tiles_need_room_and_two_long_axes() {
        assert_eq!(
            [([16, 99], 4), ([3, 99], 4), ([99, 99], 48)].map(|(sides, bytes)| uses_tiles(sides, bytes)),
            [true, false, false]
        );
    }

    #[test]
    fn pair_passes_cover_every_value_and_end_with_one_total() {
        for (count, size) in
            [0, 1, 33, 513, 8192, 8193, 307_200, (1 << 32) + 3].into_iter().zip([4, 24].repeat(4))
        {
            let sum = Operator::builtin::<f32, crate::reduce::Sum>().unwrap();
            let batch = batch(&Axes::new(&Shape::flat(count), 1, &sum), size, size, Some(1));
            let passes: Vec<_> = pair_passes(1, count, batch).collect();
            let covers = |pass: &PairPass| {
                batch.consecutive * pass.width * pass.rows * pass.warps * pass.chunks >= pass.count
            };
            assert!(
                passes.iter().all(covers) && passes.len() <= 3 && passes.last().unwrap().chunks == 1,
                "{passes:?}"
            );
        }
    }

    #[test]
    fn passes_cover_every_item_and_end_with_one_row() {
        for count in [0, 1, 512, 513, 8192, 8193, 307_200, 1 << 28, (1 << 32) + 3] {
            let sum = Operator::builtin::<f32, crate::reduce::Sum>().unwrap();
            let passes: Vec<_> = passes(&Axes::new(&Shape::flat(count), 1, &sum)).collect();
            assert!(passes.iter().all(|pass| pass.leaf * pass.leaves * pass.warps * pass.chunks >= count));
            assert!(passes.len() <= 4 && passes.last().unwrap().chunks == 1, "{passes:?}");
            assert!(passes[0].chunks * WARP <= count / 100 + 2 * WARP);
        }
    }
}
