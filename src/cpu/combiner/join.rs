//! Calls the generated code of a combiner, in a way that the optimiser sees through.

use std::mem::MaybeUninit;

use crate::kernel::HEADER;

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
pub(super) use attempt;

/// # Safety
///
/// Each points to `count` values. `to` is `left`, or lies apart from both.
#[inline(always)]
pub(super) unsafe fn join<C: Combiner>(to: *mut u8, left: *const u8, right: *const u8, count: usize) -> u64 {
    let mut frame = [0; HEADER + 3];
    frame[HEADER] = to.expose_provenance() as u64;
    frame[HEADER + 1] = left.expose_provenance() as u64;
    frame[HEADER + 2] = right.expose_provenance() as u64;
    // SAFETY: these are its three parameters, and it reads a value before it overwrites it.
    unsafe { C::run(frame.as_ptr(), count as u64) }
}

/// A value in the making. No element is aligned to more than 8 bytes.
#[repr(C, align(8))]
pub(super) struct Held<const SIZE: usize>(MaybeUninit<[u8; SIZE]>);

impl<const SIZE: usize> Held<SIZE> {
    pub const NONE: Self = Self(MaybeUninit::uninit());

    #[inline(always)]
    pub fn ptr(&mut self) -> *mut u8 {
        self.0.as_mut_ptr().cast()
    }
}
