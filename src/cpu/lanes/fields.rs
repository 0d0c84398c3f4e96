//! One scalar of each lane's own element. `first` points to lane 0's element, which has `STEP` scalars.

use super::{Lane, Lanes, Of, scatter};

/// A type that has a gather.
pub trait Word: Lane {
    unsafe fn gather<S: Lanes>(from: *const Self, index: S::Single, mask: S::Mask) -> Of<S, Self>;
}

macro_rules! words {
    ($($ty:ident $gather:ident),*) => {$(
        impl Word for $ty {
            #[inline(always)]
            unsafe fn gather<S: Lanes>(from: *const Self, index: S::Single, mask: S::Mask) -> Of<S, Self> {
                S::$gather(from, index, mask)
            }
        }
    )*};
}
words!(u8 gather8, u16 gather16, u32 gather32, u64 gather64);

#[inline(always)]
pub unsafe fn load_spaced<S: Lanes, T: Word, const STEP: usize, const AT: usize>(
    first: *const T,
    mask: S::Mask,
) -> Of<S, T> {
    T::gather::<S>(first.add(AT), S::mul32(S::iota(), S::splat32(STEP as u32)), mask)
}

#[inline(always)]
pub unsafe fn store_spaced<S: Lanes, T: Word, const STEP: usize, const AT: usize>(
    first: *mut T,
    mask: S::Mask,
    value: Of<S, T>,
) {
    if S::all(mask) {
        (0..S::N).for_each(|lane| *first.add(lane * STEP + AT) = T::get::<S>(&value, lane));
    } else {
        scatter::<S, T, u32>(first.add(AT), S::mul32(S::iota(), S::splat32(STEP as u32)), mask, value);
    }
}

/// For elements of 32-bit numbers alone. With `FULL`, every lane has one.
#[inline(always)]
pub unsafe fn load_packed<S: Lanes, const FULL: bool, const STEP: usize, const AT: usize>(
    first: *const u32,
    mask: S::Mask,
) -> S::Single {
    if FULL { S::load_field::<STEP, AT>(first) } else { load_spaced::<S, u32, STEP, AT>(first, mask) }
}

#[inline(always)]
pub unsafe fn store_packed<S: Lanes, const FULL: bool, const STEP: usize, const AT: usize>(
    first: *mut u32,
    mask: S::Mask,
    value: S::Single,
) {
    if FULL {
        S::store_field::<STEP, AT>(first, S::select32(mask, value, S::load_field::<STEP, AT>(first)));
    } else {
        store_spaced::<S, u32, STEP, AT>(first, mask, value);
    }
}
