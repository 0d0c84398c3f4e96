//! Turns a block of host elements round.

use super::strided::copy_row;

/// Rows of dense elements, `pitch` bytes apart.
#[derive(Clone, Copy)]
pub(crate) struct Matrix {
    pub first: *mut u8,
    pub pitch: isize,
}

impl Matrix {
    #[inline(always)]
    fn at(self, row: usize, bytes: usize) -> *mut u8 {
        self.first.wrapping_offset(row as isize * self.pitch).wrapping_add(bytes)
    }
}

/// Copies each row of `from`, which has that many rows and columns, to a column of `to`.
///
/// # Safety
///
/// As for `copy_row`.
pub(crate) unsafe fn transpose(from: Matrix, to: Matrix, [rows, cols]: [usize; 2], size: usize) {
    // SAFETY: the caller vouches for both sides, and each step keeps within them.
    unsafe {
        let done = match size {
            #[cfg(target_arch = "x86_64")]
            4 => x86::words(from, to, [rows - rows % 8, cols - cols % 4]),
            _ => [0, 0],
        };
        for row in if done[1] == cols { done[0] } else { 0 }..rows {
            let col = if row < done[0] { done[1] } else { 0 };
            copy_row(
                from.at(row, col * size),
                size as isize,
                to.at(col, row * size),
                to.pitch,
                size,
                cols - col,
            );
        }
    }
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::asm;
    use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};

    use super::Matrix;

    /// Moves elements of 4 bytes in squares of 4 by 4, and gives `sides` back.
    ///
    /// # Safety
    ///
    /// As for `transpose`. The rows are a multiple of 8, and the columns of 4.
    pub unsafe fn words(from: Matrix, to: Matrix, sides: [usize; 2]) -> [usize; 2] {
        for top in (0..sides[0]).step_by(8) {
            for col in (0..sides[1]).step_by(4) {
                // SAFETY: both squares lie within the sides. A prefetch never faults, and every x86-64 CPU has SSE.
                unsafe {
                    // Rows this short and far apart defeat the processor's own prefetcher.
                    (0..2).for_each(|i| {
                        _mm_prefetch::<_MM_HINT_T1>(from.at(top + 8 + col / 2 % 8 + i, col * 4).cast())
                    });
                    for row in [top, top + 4] {
                        // An element may have padding, which intrinsics must not read.
                        asm!(
                            "movups {a}, [{from}]", "movups {b}, [{from} + {down}]", "lea {from}, [{from} + 2 * {down}]",
                            "movups {c}, [{from}]", "movups {d}, [{from} + {down}]",
                            "movaps {e}, {a}", "unpcklps {a}, {b}", "unpckhps {e}, {b}",
                            "movaps {b}, {c}", "unpcklps {c}, {d}", "unpckhps {b}, {d}",
                            "movaps {d}, {a}", "movlhps {a}, {c}", "movhlps {c}, {d}",
                            "movaps {d}, {e}", "movlhps {e}, {b}", "movhlps {b}, {d}",
                            "movups [{to}], {a}", "movups [{to} + {across}], {c}", "lea {to}, [{to} + 2 * {across}]",
                            "movups [{to}], {e}", "movups [{to} + {across}], {b}",
                            from = inout(reg) from.at(row, col * 4) => _, down = in(reg) from.pitch,
                            to = inout(reg) to.at(col, row * 4) => _, across = in(reg) to.pitch,
                            a = out(xmm_reg) _, b = out(xmm_reg) _, c = out(xmm_reg) _, d = out(xmm_reg) _, e = out(xmm_reg) _,
                            options(nostack, preserves_flags),
                        );
                    }
                }
            }
        }
        sides
    }
}
