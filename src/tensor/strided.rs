//! Moves host elements between a strided layout and a dense run.

use std::{ops::Range, ptr};

use super::Layout;

/// Which way elements move.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Direction {
    /// From the layout into the dense run.
    Gather,
    /// From the dense run into the layout.
    Scatter,
}

/// Copies the elements of `layout` with the flat indices `items` to or from `dense`.
///
/// # Safety
///
/// `base` and `layout` describe elements of `size` bytes, of rank 1 or more, and `items` lies within
/// them. `dense` holds `items.len()` elements and overlaps none of those. The side that is written
/// is not in use elsewhere.
pub(crate) unsafe fn transfer(
    direction: Direction,
    base: *mut u8,
    layout: &Layout,
    size: usize,
    items: Range<usize>,
    mut dense: *mut u8,
) {
    if items.is_empty() {
        return;
    }
    let (shape, last) = (layout.shape(), layout.shape().rank() - 1);
    let step = layout.strides()[last] * size as isize;
    let mut at = shape.position(items.start);
    let mut left = items.len();
    while left > 0 {
        let count = left.min(shape[last] - at[last]);
        // SAFETY: `at` is a position of the layout, and `count` keeps within its row and `dense`.
        unsafe {
            let row = base.offset(layout.offset(&at) * size as isize);
            match direction {
                Direction::Gather => copy_row(row, step, dense, size as isize, size, count),
                Direction::Scatter => copy_row(dense, size as isize, row, step, size, count),
            }
            dense = dense.add(count * size);
        }
        left -= count;
        at[last] = 0;
        for axis in (0..last).rev() {
            at[axis] += 1;
            if at[axis] < shape[axis] {
                break;
            }
            at[axis] = 0;
        }
    }
}

/// Copies `count` elements of `size` bytes, which lie `from_step` and `to_step` bytes apart.
///
/// # Safety
///
/// All those elements are valid, and the two sides do not overlap.
pub(crate) unsafe fn copy_row(
    from: *const u8,
    from_step: isize,
    to: *mut u8,
    to_step: isize,
    size: usize,
    count: usize,
) {
    // Inlined for each common size, so that the copy of one element is a move and not a call.
    macro_rules! each {
        ($size:expr) => {
            // Repeating and reversing are common, and vectorise once the steps are constants.
            match (from_step, to_step == $size as isize) {
                (0, true) => each!($size, 0, $size as isize),
                (step, true) if step == -to_step => each!($size, -($size as isize), $size as isize),
                _ => each!($size, from_step, to_step),
            }
        };
        ($size:expr, $from:expr, $to:expr) => {
            for i in 0..count as isize {
                // SAFETY: the caller vouches for element `i` of both sides.
                unsafe { ptr::copy_nonoverlapping(from.offset(i * $from), to.offset(i * $to), $size) }
            }
        };
    }
    match size {
        // SAFETY: both sides are dense, so they are `count * size` valid bytes.
        _ if from_step == size as isize && to_step == from_step => unsafe {
            ptr::copy_nonoverlapping(from, to, count * size)
        },
        1 => each!(1),
        2 => each!(2),
        4 => each!(4),
        8 => each!(8),
        12 => each!(12),
        16 => each!(16),
        _ => each!(size),
    }
}
