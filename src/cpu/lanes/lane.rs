//! Single lanes, for what no instruction set does with whole vectors.

use std::{mem, ptr};

use super::{Lanes, Of};

/// A type that a lane can hold.
pub trait Lane: Copy + Default {
    /// One in each lane.
    type In<S: Lanes>: Copy;

    unsafe fn spread<S: Lanes>(self) -> Of<S, Self>;
    /// `lane` is below `S::N`, here and in `set`.
    unsafe fn get<S: Lanes>(vector: &Of<S, Self>, lane: usize) -> Self;
    unsafe fn set<S: Lanes>(vector: &mut Of<S, Self>, lane: usize, value: Self);

    #[inline]
    unsafe fn build<S: Lanes>(mut value: impl FnMut(usize) -> Self) -> Of<S, Self> {
        let mut vector = mem::zeroed();
        (0..S::N).for_each(|lane| Self::set::<S>(&mut vector, lane, value(lane)));
        vector
    }
}

impl Lane for bool {
    type In<S: Lanes> = S::Mask;

    #[inline]
    unsafe fn spread<S: Lanes>(self) -> S::Mask {
        S::splat(self)
    }

    #[inline]
    unsafe fn get<S: Lanes>(mask: &S::Mask, lane: usize) -> bool {
        S::bits(*mask) >> lane & 1 == 1
    }

    #[inline]
    unsafe fn set<S: Lanes>(mask: &mut S::Mask, lane: usize, value: bool) {
        *mask = S::from_bits(S::bits(*mask) & !(1 << lane) | u64::from(value) << lane);
    }

    #[inline]
    unsafe fn build<S: Lanes>(mut value: impl FnMut(usize) -> bool) -> S::Mask {
        S::from_bits((0..S::N).fold(0, |bits, lane| bits | u64::from(value(lane)) << lane))
    }
}

macro_rules! numbers {
    ($($vector:ident $splat:ident $bits:ident: $($ty:ident as $held:ident),*;)*) => {$($(
        impl Lane for $ty {
            type In<S: Lanes> = S::$vector;

            #[inline]
            unsafe fn spread<S: Lanes>(self) -> S::$vector {
                S::$splat($bits::from_ne_bytes((self as $held).to_ne_bytes()))
            }

            #[inline]
            unsafe fn get<S: Lanes>(vector: &S::$vector, lane: usize) -> $ty {
                *ptr::from_ref(vector).cast::<$held>().add(lane) as $ty
            }

            #[inline]
            unsafe fn set<S: Lanes>(vector: &mut S::$vector, lane: usize, value: $ty) {
                *ptr::from_mut(vector).cast::<$held>().add(lane) = value as $held;
            }
        }
    )*)*};
}
numbers! {
    Single splat32 u32: i8 as i32, i16 as i32, i32 as i32, u8 as u32, u16 as u32, u32 as u32, f32 as f32;
    Double splat64 u64: i64 as i64, u64 as u64, f64 as f64;
}

/// Computes the lanes of the mask in turn. The others are zero.
#[inline]
pub unsafe fn each<S: Lanes, T: Lane>(mask: S::Mask, mut value: impl FnMut(usize) -> T) -> Of<S, T> {
    let (mut vector, mut left) = (mem::zeroed(), S::bits(mask));
    while left != 0 {
        let lane = left.trailing_zeros() as usize;
        T::set::<S>(&mut vector, lane, value(lane));
        left &= left - 1;
    }
    vector
}

#[inline]
unsafe fn offset<S: Lanes, I: Lane + Into<i128>>(index: &Of<S, I>, lane: usize) -> isize {
    I::get::<S>(index, lane).into() as isize
}

/// `from` itself may lie outside the buffer, as it does for a row whose first lanes are idle.
#[inline]
pub unsafe fn gather<S: Lanes, T: Lane, I: Lane + Into<i128>>(
    from: *const T,
    index: Of<S, I>,
    mask: S::Mask,
) -> Of<S, T> {
    each::<S, T>(mask, |lane| *from.wrapping_offset(offset::<S, I>(&index, lane)))
}

#[inline]
pub unsafe fn scatter<S: Lanes, T: Lane, I: Lane + Into<i128>>(
    to: *mut T,
    index: Of<S, I>,
    mask: S::Mask,
    value: Of<S, T>,
) {
    each::<S, u32>(mask, |lane| {
        *to.wrapping_offset(offset::<S, I>(&index, lane)) = T::get::<S>(&value, lane);
        0
    });
}

/// Each lane's own element of a local array.
#[inline]
pub unsafe fn pick<S: Lanes, T: Lane>(array: &[Of<S, T>], index: S::Double) -> Of<S, T> {
    T::build::<S>(|lane| T::get::<S>(&array[u64::get::<S>(&index, lane) as usize], lane))
}

/// Sets each lane's own element of a local array.
#[inline]
pub unsafe fn place<S: Lanes, T: Lane>(array: &mut [Of<S, T>], index: S::Double, value: Of<S, T>) {
    for lane in 0..S::N {
        T::set::<S>(&mut array[u64::get::<S>(&index, lane) as usize], lane, T::get::<S>(&value, lane));
    }
}

/// The first lane that is not in the mask.
#[inline]
pub unsafe fn first_failing<S: Lanes>(fine: S::Mask) -> Option<u64> {
    (!S::all(fine)).then(|| S::bits(fine).trailing_ones().into())
}
