//! The CPU entries of a `fold!`: its function, compiled into the two loops that reductions and scans need.
//!
//! One joins a row of values onto a row of totals. The other folds a tile in a tree of adjacent pairs.

mod join;
mod planes;

pub use self::join::Combiner;
use self::join::{Held, attempt, join};
pub(crate) use self::planes::tile_rows;
use crate::kernel::Frame;

/// The words of a frame that point to a row of totals, and to the values: one row of them, or a tile.
const TOTALS: usize = 0;
const VALUES: usize = 1;
/// For a tile: the word that points to room of `spare_bytes`, and that with the length of a row.
const SPARE: usize = 2;
const COLUMNS: usize = 3;

/// The frame for an entry.
#[inline(always)]
pub(crate) fn frame(totals: *mut u8, values: *const u8, spare: *mut u8, columns: usize) -> [u64; 4] {
    let mut frame = [0; 4];
    (frame[TOTALS], frame[VALUES]) = (totals.expose_provenance() as u64, values.expose_provenance() as u64);
    (frame[SPARE], frame[COLUMNS]) = (spare.expose_provenance() as u64, columns as u64);
    frame
}

/// The bytes of room that a tile needs for the levels of its tree.
pub(crate) fn spare_bytes(rows: usize, pitch: usize) -> usize {
    planes::ROOM.max((rows + usize::BITS as usize) * pitch)
}

/// The entry that joins `count` values onto as many totals.
///
/// # Safety
///
/// The frame is from `frame`, and the two rows lie apart.
#[inline(always)]
pub unsafe fn rows<C: Combiner, const SIZE: usize, const WORD: usize>(frame: Frame, count: usize) -> u64 {
    // SAFETY: the frame has both words.
    unsafe {
        let totals = frame.ptr(TOTALS);
        join::<C>(totals, totals, frame.ptr(VALUES), count)
    }
}

/// Rows that are shorter than this fill no vector, so they are best taken a column at a time.
const SHORT_ROW_BYTES: usize = 32;

/// One level of the tree: joins each pair of adjacent rows.
///
/// # Safety
///
/// `from` has `2 * pairs` rows, and `to` is room for `pairs` rows that lies apart from them.
#[inline(always)]
unsafe fn level<C: Combiner, const SIZE: usize>(
    to: *mut u8,
    from: *const u8,
    pairs: usize,
    columns: usize,
) -> u64 {
    let pitch = columns * SIZE;
    for pair in 0..pairs {
        // SAFETY: every row that is named here is one of those.
        unsafe {
            let left = from.add(2 * pair * pitch);
            attempt!(join::<C>(to.add(pair * pitch), left, left.add(pitch), columns));
        }
    }
    0
}

/// Two levels of the tree at once, a column at a time, with the level between them in registers.
///
/// # Safety
///
/// `from` has `4 * quads` rows, and `to` is room for `quads` rows that lies apart from them.
#[inline(always)]
unsafe fn two_levels<C: Combiner, const SIZE: usize>(
    to: *mut u8,
    from: *const u8,
    quads: usize,
    columns: usize,
) -> u64 {
    let pitch = columns * SIZE;
    for column in 0..columns {
        for quad in 0..quads {
            let mut held = [Held::<SIZE>::NONE; 2];
            let [left, right] = held.each_mut().map(Held::ptr);
            // SAFETY: every row that is named here is one of those, and the held values are written first.
            unsafe {
                let first = from.add(4 * quad * pitch + column * SIZE);
                attempt!(join::<C>(left, first, first.add(pitch), 1));
                attempt!(join::<C>(right, first.add(2 * pitch), first.add(3 * pitch), 1));
                attempt!(join::<C>(to.add(quad * pitch + column * SIZE), left, right, 1));
            }
        }
    }
    0
}

/// The entry that folds a tile of `count` rows, of values of `SIZE` bytes that are aligned to `WORD`.
///
/// # Safety
///
/// The frame is from `frame`, and the tile has from one to `tile_rows` rows.
#[inline(always)]
pub unsafe fn pairs<C: Combiner, const SIZE: usize, const WORD: usize>(frame: Frame, count: usize) -> u64 {
    // SAFETY: each level reads the rows that the one before wrote, and writes after them. The levels have at most
    // `count / 2 + 1`, `count / 4 + 1`, ... rows, for which `spare_bytes` leaves room.
    unsafe {
        let (mut from, mut spare) = (frame.ptr::<u8>(VALUES), frame.ptr::<u8>(SPARE));
        let (mut rows, columns) = (count, frame.word(COLUMNS));
        if const { SIZE <= planes::MAX_PLANES * WORD } && columns == 1 {
            return planes::fold::<C, SIZE, WORD>(frame.ptr(TOTALS), from, spare, rows);
        }
        let pitch = columns * SIZE;
        while rows > 1 {
            if const { 2 * SIZE < SHORT_ROW_BYTES } && columns > 1 && pitch < SHORT_ROW_BYTES && rows % 4 == 0
            {
                attempt!(two_levels::<C, SIZE>(spare, from, rows / 4, columns));
                rows /= 4;
            } else {
                attempt!(level::<C, SIZE>(spare, from, rows / 2, columns));
                if rows % 2 == 1 {
                    spare.add(rows / 2 * pitch).copy_from_nonoverlapping(from.add((rows - 1) * pitch), pitch);
                }
                rows = rows.div_ceil(2);
            }
            (from, spare) = (spare, spare.add(rows * pitch));
        }
        frame.ptr::<u8>(TOTALS).copy_from_nonoverlapping(from, pitch);
    }
    0
}

/// Defines the modules `rows` and `pairs`, with the entries of those names, beside the generated code of a combiner
/// for values of that size and alignment.
#[doc(hidden)]
#[macro_export]
macro_rules! __combiner_entries {
    ($size:literal $word:literal) => {
        struct Combiner<const FMA: bool>;

        impl<const FMA: bool> $crate::__private::combiner::Combiner for Combiner<FMA> {
            #[inline(always)]
            unsafe fn run(frame: *const u64, count: u64) -> u64 {
                // SAFETY: the two have the same conditions.
                unsafe { items::<FMA, false>(frame, 0, count) }
            }
        }

        $crate::__combiner_entries!(@module rows $size $word);
        $crate::__combiner_entries!(@module pairs $size $word);
    };
    (@module $name:ident $size:literal $word:literal) => {
        pub mod $name {
            use $crate::__private::{Frame, combiner};

            #[inline(always)]
            unsafe fn items<const FMA: bool, const SCALAR: bool>(frame: *const u64, _: u64, count: u64) -> u64 {
                // SAFETY: the runtime filled the frame for this entry.
                unsafe { combiner::$name::<super::Combiner<FMA>, $size, $word>(Frame(frame), count as usize) }
            }

            $crate::__rust_entries!();
        }
    };
}
