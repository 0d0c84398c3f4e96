//! The CPU entries of a `fold!`: its function, compiled into the two loops that reductions and scans need.
//!
//! One joins a row of values onto a row of totals. The other folds a tile in a tree of adjacent pairs.

use std::mem::MaybeUninit;

use crate::kernel::{Frame, HEADER};

/// The words of a frame that point to a row of totals, and to the values: one row of them, or a tile.
const TOTALS: usize = 0;
const VALUES: usize = 1;
/// For a tile: the word that points to zeroed room for `spare_rows` rows, and that with the length of a row.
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

/// The rows of room that a tile of that many needs for the levels of its tree.
pub(crate) fn spare_rows(rows: usize) -> usize {
    rows + usize::BITS as usize
}

/// The generated code of a combiner.
pub trait Combiner {
    /// As an [`Entry`](crate::kernel::Entry).
    ///
    /// # Safety
    ///
    /// The frame's three parameters point to `count` values each, and the CPU has the path's instructions.
    unsafe fn run(frame: *const u64, count: u64) -> u64;
}

/// Returns from the function if the call has faulted.
macro_rules! attempt {
    ($call:expr) => {
        if let fault @ 1.. = $call {
            return fault;
        }
    };
}

/// # Safety
///
/// Each points to `count` values. `to` is `left`, or lies apart from both.
#[inline(always)]
unsafe fn join<C: Combiner>(to: *mut u8, left: *const u8, right: *const u8, count: usize) -> u64 {
    let mut frame = [0; HEADER + 3];
    frame[HEADER] = to.expose_provenance() as u64;
    frame[HEADER + 1] = left.expose_provenance() as u64;
    frame[HEADER + 2] = right.expose_provenance() as u64;
    // SAFETY: these are its three parameters, and it reads a value before it overwrites it.
    unsafe { C::run(frame.as_ptr(), count as u64) }
}

/// The entry that joins `count` values onto as many totals.
///
/// # Safety
///
/// The frame is from `frame`, and the two rows lie apart.
#[inline(always)]
pub unsafe fn rows<C: Combiner, const SIZE: usize>(frame: Frame, count: usize) -> u64 {
    // SAFETY: the frame has both words.
    unsafe {
        let totals = frame.ptr(TOTALS);
        join::<C>(totals, totals, frame.ptr(VALUES), count)
    }
}

/// A value in the making. No element is aligned to more than 8 bytes.
#[repr(C, align(8))]
struct Held<const SIZE: usize>(MaybeUninit<[u8; SIZE]>);

#[inline(always)]
unsafe fn quads<C: Combiner, const SIZE: usize>(
    to: *mut u8,
    from: *const u8,
    groups: usize,
    columns: usize,
) -> u64 {
    let pitch = columns * SIZE;
    for column in 0..columns {
        for group in 0..groups {
            let (mut left, mut right) =
                (Held::<SIZE>(MaybeUninit::uninit()), Held::<SIZE>(MaybeUninit::uninit()));
            let (left, right) = (left.0.as_mut_ptr().cast::<u8>(), right.0.as_mut_ptr().cast::<u8>());
            unsafe {
                let first = from.add(4 * group * pitch + column * SIZE);
                attempt!(join::<C>(left, first, first.add(pitch), 1));
                attempt!(join::<C>(right, first.add(2 * pitch), first.add(3 * pitch), 1));
                attempt!(join::<C>(to.add(group * pitch + column * SIZE), left, right, 1));
            }
        }
    }
    0
}

/// The entry that folds a tile of `count` rows, of values of `SIZE` bytes.
///
/// # Safety
///
/// The frame is from `frame`, and the tile has at least one row.
#[inline(always)]
pub unsafe fn pairs<C: Combiner, const SIZE: usize>(frame: Frame, count: usize) -> u64 {
    // SAFETY: each level reads the rows that the one before wrote, and writes after them. The levels have at most
    // `count / 2 + 1`, `count / 4 + 1`, ... rows, for which `spare_rows` leaves room.
    unsafe {
        let (totals, mut from, mut spare) =
            (frame.ptr::<u8>(TOTALS), frame.ptr::<u8>(VALUES), frame.ptr::<u8>(SPARE));
        let (mut rows, columns) = (count, frame.word(COLUMNS));
        let pitch = columns * SIZE;
        while rows > 1 {
            if const { SIZE <= 16 } && columns > 1 && pitch < 32 && rows % 4 == 0 {
                attempt!(quads::<C, SIZE>(spare, from, rows / 4, columns));
                (rows, from, spare) = (rows / 4, spare, spare.add(rows / 4 * pitch));
                continue;
            }
            if const { SIZE <= 128 } && columns == 1 {
                // The optimiser vectorises this across the pairs.
                for pair in 0..rows / 2 {
                    attempt!(join::<C>(
                        spare.add(pair * SIZE),
                        from.add(2 * pair * SIZE),
                        from.add((2 * pair + 1) * SIZE),
                        1
                    ));
                }
            } else {
                for pair in 0..rows / 2 {
                    let left = from.add(2 * pair * pitch);
                    attempt!(join::<C>(spare.add(pair * pitch), left, left.add(pitch), columns));
                }
            }
            if rows % 2 == 1 {
                spare.add(rows / 2 * pitch).copy_from_nonoverlapping(from.add((rows - 1) * pitch), pitch);
            }
            (rows, from, spare) = (rows.div_ceil(2), spare, spare.add(rows.div_ceil(2) * pitch));
        }
        totals.copy_from_nonoverlapping(from, pitch);
    }
    0
}

/// Defines the modules `rows` and `pairs`, with the entries of those names, beside the generated code of a combiner
/// for values of that many bytes.
#[doc(hidden)]
#[macro_export]
macro_rules! __combiner_entries {
    ($size:literal) => {
        struct Combiner<const FMA: bool>;

        impl<const FMA: bool> $crate::__private::combiner::Combiner for Combiner<FMA> {
            #[inline(always)]
            unsafe fn run(frame: *const u64, count: u64) -> u64 {
                // SAFETY: the two have the same conditions.
                unsafe { items::<FMA, false>(frame, 0, count) }
            }
        }

        $crate::__combiner_entries!(@module rows $size);
        $crate::__combiner_entries!(@module pairs $size);
    };
    (@module $name:ident $size:literal) => {
        pub mod $name {
            use $crate::__private::{Frame, combiner};

            #[inline(always)]
            unsafe fn items<const FMA: bool, const SCALAR: bool>(frame: *const u64, _: u64, count: u64) -> u64 {
                // SAFETY: the runtime filled the frame for this entry.
                unsafe { combiner::$name::<super::Combiner<FMA>, $size>(Frame(frame), count as usize) }
            }

            $crate::__rust_entries!();
        }
    };
}
