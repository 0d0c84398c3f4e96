//! Folds a single column of small values, with a pair in each SIMD lane.
//!
//! Taking whole pairs apart costs more shuffles than most combiners cost arithmetic. So the values are taken apart
//! once, into a plane for each of their words, and every level reads and writes planes.

use std::hint::black_box;

use super::join::{Combiner, Held, attempt, join};
use crate::operator::{RUN, prefetch};

/// The bytes of a tile. The levels of its tree take as many again, and the two fill the first cache.
const TILE_BYTES: usize = 16 << 10;

/// The most words of a value that is folded in planes. Larger ones fill vectors by themselves.
pub(super) const MAX_PLANES: usize = 8;

/// The bytes between planes, which keep them from falling on the same sets of the cache.
const GAP: usize = 64;

/// The bytes of two sets of planes, which the levels write in turn.
pub(super) const ROOM: usize = 2 * (TILE_BYTES + MAX_PLANES * GAP);

/// The pairs between two requests for the memory after a whole tile, which is often the next one. Spread over the
/// levels, the requests keep the memory busy and never wait for it.
const BLOCK: usize = 128;

/// The rows of a tile, for rows of that many bytes: a power of two.
pub(crate) const fn tile_rows(pitch: usize) -> usize {
    // Values of no bytes are refused at the launch, which must get that far.
    let rows = TILE_BYTES / if pitch == 0 { 1 } else { pitch };
    if rows < RUN { RUN } else { 1 << rows.ilog2() }
}

/// Values of `SIZE` bytes, whose words of `WORD` bytes lie in planes, or side by side.
#[derive(Clone, Copy)]
struct Values<const SIZE: usize, const WORD: usize, const PLANAR: bool>(*mut u8);

impl<const SIZE: usize, const WORD: usize, const PLANAR: bool> Values<SIZE, WORD, PLANAR> {
    const PLANE: usize = tile_rows(SIZE) * WORD + GAP;

    #[inline(always)]
    fn offset(value: usize, word: usize) -> usize {
        if PLANAR { word * Self::PLANE + value * WORD } else { value * SIZE + word * WORD }
    }

    /// # Safety
    ///
    /// Both have a value at that index, and the two lie apart.
    #[inline(always)]
    unsafe fn copy<const TO: bool>(self, value: usize, to: Values<SIZE, WORD, TO>, place: usize) {
        for word in 0..SIZE / WORD {
            // SAFETY: these are words of those values.
            unsafe {
                let from = self.0.add(Self::offset(value, word));
                from.copy_to_nonoverlapping(to.0.add(Values::<SIZE, WORD, TO>::offset(place, word)), WORD);
            }
        }
    }
}

/// # Safety
///
/// `tile` has `rows` values, from one to `tile_rows`, of at most `MAX_PLANES` words. `room` has `ROOM` bytes, and
/// `total` is room for a value. All three are aligned to a word, and lie apart.
#[inline(always)]
pub(super) unsafe fn fold<C: Combiner, const SIZE: usize, const WORD: usize>(
    total: *mut u8,
    tile: *mut u8,
    room: *mut u8,
    mut rows: usize,
) -> u64 {
    let (whole, planes) = (Values::<SIZE, WORD, false>, Values::<SIZE, WORD, true>);
    let mut ahead = (rows == const { tile_rows(SIZE) }).then(|| tile.wrapping_add(rows * SIZE));
    // SAFETY: each half of the room has planes for a tile, and a level writes the half that it does not read.
    unsafe {
        let (mut to, mut other) = (planes(room.add(ROOM / 2)), planes(room));
        // Values of one word are a plane already.
        let mut from = planes(tile);
        if SIZE > WORD {
            from = other;
            for value in 0..rows {
                whole(tile).copy(value, from, value);
            }
        }
        while rows > 1 {
            // An optimiser that sees one level follow another takes them to overlap, and leaves this loop scalar.
            (from, to) = (black_box(from), black_box(to));
            for first in (0..rows / 2).step_by(BLOCK) {
                let block = first..(first + BLOCK).min(rows / 2);
                if let Some(next) = &mut ahead {
                    prefetch(*next, block.len() * SIZE);
                    *next = next.wrapping_add(block.len() * SIZE);
                }
                for pair in block {
                    let mut held = [Held::<SIZE>::NONE; 3];
                    let [joined, left, right] = held.each_mut().map(Held::ptr);
                    from.copy(2 * pair, whole(left), 0);
                    from.copy(2 * pair + 1, whole(right), 0);
                    attempt!(join::<C>(joined, left, right, 1));
                    whole(joined).copy(0, to, pair);
                }
            }
            if rows % 2 == 1 {
                from.copy(rows - 1, to, rows / 2);
            }
            (rows, from, to, other) = (rows.div_ceil(2), to, other, to);
        }
        from.copy(0, whole(total), 0);
    }
    0
}
