//! The vectors that generated Rust computes with.
//!
//! A gang is `N` items, one in each lane. Its values are of three kinds: masks, 32-bit lanes and
//! 64-bit lanes. Narrower integers are widened to 32 bits. Each operation is defined here by what it
//! does to one lane, and an instruction set overrides those that it has instructions for.
//!
//! # Safety
//!
//! Every function here needs a CPU with the instruction set of its gang. Those that take a pointer
//! need valid elements for the lanes of their mask, and touch no others.

#![allow(
    missing_docs,
    clippy::missing_safety_doc,
    reason = "the module's documentation covers every function"
)]
#![allow(unsafe_op_in_unsafe_fn, reason = "each function passes the module's conditions on, and adds none")]

mod fields;
mod lane;
#[macro_use]
mod table;
#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod portable;

pub use fields::{load_packed, load_spaced, store_packed, store_spaced};
pub use lane::{Lane, each, first_failing, gather, pick, place, scatter};
pub use portable::Portable;
#[cfg(target_arch = "x86_64")]
pub use {avx2::Avx2, avx512::Avx512};

/// Defines operations by their effect on one lane.
macro_rules! lanewise {
    ($($name:ident($($arg:ident: $ty:ty),*) -> $out:ty = $body:expr;)*) => {$(
        #[inline]
        unsafe fn $name($($arg: <$ty as Lane>::In<Self>),*) -> <$out as Lane>::In<Self> {
            <$out>::build::<Self>(|lane| {
                $(let $arg = <$ty>::get::<Self>(&$arg, lane);)*
                $body
            })
        }
    )*};
}

/// The operations that both widths have.
macro_rules! of_width {
    ($u:ident $i:ident $f:ident: $add:ident $sub:ident $mul:ident $and:ident $or:ident $xor:ident $shl:ident
     $shr_u:ident $shr_i:ident $eq:ident $lt_u:ident $lt_i:ident $min_u:ident $min_i:ident $max_u:ident $max_i:ident
     $select:ident, $add_f:ident $sub_f:ident $mul_f:ident $div_f:ident $sqrt:ident $floor:ident $ceil:ident
     $round:ident $fma:ident $mul_add:ident $eq_f:ident $lt_f:ident $le_f:ident $select_f:ident) => {
        lanewise! {
            $add(a: $u, b: $u) -> $u = a.wrapping_add(b);
            $sub(a: $u, b: $u) -> $u = a.wrapping_sub(b);
            $mul(a: $u, b: $u) -> $u = a.wrapping_mul(b);
            $and(a: $u, b: $u) -> $u = a & b;
            $or(a: $u, b: $u) -> $u = a | b;
            $xor(a: $u, b: $u) -> $u = a ^ b;
            $shl(a: $u, b: $u) -> $u = a.wrapping_shl(b as u32);
            $shr_u(a: $u, b: $u) -> $u = a.wrapping_shr(b as u32);
            $shr_i(a: $i, b: $u) -> $i = a.wrapping_shr(b as u32);
            $eq(a: $u, b: $u) -> bool = a == b;
            $lt_u(a: $u, b: $u) -> bool = a < b;
            $lt_i(a: $i, b: $i) -> bool = a < b;
            $min_u(a: $u, b: $u) -> $u = a.min(b);
            $min_i(a: $i, b: $i) -> $i = a.min(b);
            $max_u(a: $u, b: $u) -> $u = a.max(b);
            $max_i(a: $i, b: $i) -> $i = a.max(b);
            $select(c: bool, a: $u, b: $u) -> $u = if c { a } else { b };
            $add_f(a: $f, b: $f) -> $f = a + b;
            $sub_f(a: $f, b: $f) -> $f = a - b;
            $mul_f(a: $f, b: $f) -> $f = a * b;
            $div_f(a: $f, b: $f) -> $f = a / b;
            $sqrt(a: $f) -> $f = a.sqrt();
            $floor(a: $f) -> $f = a.floor();
            $ceil(a: $f) -> $f = a.ceil();
            $round(a: $f) -> $f = a.round_ties_even();
            $fma(a: $f, b: $f, c: $f) -> $f = a.mul_add(b, c);
            $eq_f(a: $f, b: $f) -> bool = a == b;
            $lt_f(a: $f, b: $f) -> bool = a < b;
            $le_f(a: $f, b: $f) -> bool = a <= b;
        }

        /// `a * b + c`, fused where that is faster.
        #[inline]
        unsafe fn $mul_add(a: Of<Self, $f>, b: Of<Self, $f>, c: Of<Self, $f>) -> Of<Self, $f> {
            if Self::FUSES { Self::$fma(a, b, c) } else { Self::$add_f(Self::$mul_f(a, b), c) }
        }

        /// Selecting as floats lets the optimiser see a minimum or a maximum.
        #[inline]
        unsafe fn $select_f(c: Self::Mask, a: Of<Self, $f>, b: Of<Self, $f>) -> Of<Self, $f> {
            Self::$select(c, a, b)
        }
    };
}

/// Consecutive elements, and elements at 32-bit indices.
macro_rules! accesses {
    ($($ty:ident $load:ident $store:ident $gather:ident),*) => {$(
        #[inline]
        unsafe fn $load(from: *const $ty, mask: Self::Mask) -> Of<Self, $ty> {
            if Self::all(mask) {
                <$ty>::build::<Self>(|lane| *from.add(lane))
            } else {
                gather::<Self, $ty, u32>(from, Self::iota(), mask)
            }
        }

        #[inline]
        unsafe fn $store(to: *mut $ty, mask: Self::Mask, value: Of<Self, $ty>) {
            if Self::all(mask) {
                (0..Self::N).for_each(|lane| *to.add(lane) = <$ty>::get::<Self>(&value, lane));
            } else {
                scatter::<Self, $ty, u32>(to, Self::iota(), mask, value);
            }
        }

        #[inline]
        unsafe fn $gather(from: *const $ty, index: Self::Single, mask: Self::Mask) -> Of<Self, $ty> {
            gather::<Self, $ty, i32>(from, index, mask)
        }
    )*};
}

/// A `T` in each lane of the gang `S`.
pub type Of<S, T> = <T as Lane>::In<S>;

/// A gang on one instruction set.
///
/// # Safety
///
/// `Single` and `Double` are `N` numbers of 32 and of 64 bits in order, for which all bits are valid.
pub unsafe trait Lanes: Sized {
    /// The number of lanes, at most 64.
    const N: usize;
    /// Whether there is an instruction for a fused multiply-add.
    const FUSES: bool;
    type Mask: Copy;
    type Single: Copy;
    type Double: Copy;

    /// Bit `i` is lane `i`.
    unsafe fn bits(mask: Self::Mask) -> u64;
    unsafe fn from_bits(bits: u64) -> Self::Mask;
    unsafe fn and(a: Self::Mask, b: Self::Mask) -> Self::Mask;
    unsafe fn or(a: Self::Mask, b: Self::Mask) -> Self::Mask;
    unsafe fn xor(a: Self::Mask, b: Self::Mask) -> Self::Mask;
    unsafe fn any(mask: Self::Mask) -> bool;
    unsafe fn splat32(value: u32) -> Self::Single;
    unsafe fn splat64(value: u64) -> Self::Double;

    #[inline]
    unsafe fn splat(value: bool) -> Self::Mask {
        Self::from_bits(if value { u64::MAX } else { 0 })
    }

    #[inline]
    unsafe fn not(mask: Self::Mask) -> Self::Mask {
        Self::xor(mask, Self::splat(true))
    }

    #[inline]
    unsafe fn all(mask: Self::Mask) -> bool {
        !Self::any(Self::not(mask))
    }

    #[inline]
    unsafe fn select(c: Self::Mask, a: Self::Mask, b: Self::Mask) -> Self::Mask {
        Self::or(Self::and(c, a), Self::and(Self::not(c), b))
    }

    /// The lanes below `count`, which is at least 1.
    #[inline]
    unsafe fn first(count: u64) -> Self::Mask {
        Self::from_bits(u64::MAX >> 64u64.saturating_sub(count))
    }

    /// Each lane's number.
    #[inline]
    unsafe fn iota() -> Self::Single {
        const NUMBERS: [u32; 64] = {
            let (mut numbers, mut lane) = ([0; 64], 0);
            while lane < 64 {
                numbers[lane] = lane as u32;
                lane += 1;
            }
            numbers
        };
        std::mem::transmute_copy(&NUMBERS)
    }

    of_width!(u32 i32 f32: add32 sub32 mul32 and32 or32 xor32 shl32 shr_u32 shr_i32 eq32 lt_u32 lt_i32
        min_u32 min_i32 max_u32 max_i32 select32, add_f32 sub_f32 mul_f32 div_f32 sqrt_f32 floor_f32 ceil_f32
        round_f32 fma_f32 mul_add_f32 eq_f32 lt_f32 le_f32 select_f32);
    of_width!(u64 i64 f64: add64 sub64 mul64 and64 or64 xor64 shl64 shr_u64 shr_i64 eq64 lt_u64 lt_i64
        min_u64 min_i64 max_u64 max_i64 select64, add_f64 sub_f64 mul_f64 div_f64 sqrt_f64 floor_f64 ceil_f64
        round_f64 fma_f64 mul_add_f64 eq_f64 lt_f64 le_f64 select_f64);

    // A float that becomes an integer is in range.
    lanewise! {
        i32_to_i64(a: i32) -> i64 = a.into();
        u32_to_i64(a: u32) -> i64 = a.into();
        i64_to_i32(a: i64) -> i32 = a as i32;
        f32_to_f64(a: f32) -> f64 = a.into();
        f64_to_f32(a: f64) -> f32 = a as f32;
        i32_to_f32(a: i32) -> f32 = a as f32;
        u32_to_f32(a: u32) -> f32 = a as f32;
        i64_to_f32(a: i64) -> f32 = a as f32;
        u64_to_f32(a: u64) -> f32 = a as f32;
        i32_to_f64(a: i32) -> f64 = a.into();
        u32_to_f64(a: u32) -> f64 = a.into();
        i64_to_f64(a: i64) -> f64 = a as f64;
        u64_to_f64(a: u64) -> f64 = a as f64;
        f32_to_i32(a: f32) -> i32 = a as i32;
        f32_to_u32(a: f32) -> u32 = a as u32;
        f32_to_i64(a: f32) -> i64 = a as i64;
        f32_to_u64(a: f32) -> u64 = a as u64;
        f64_to_i32(a: f64) -> i32 = a as i32;
        f64_to_u32(a: f64) -> u32 = a as u32;
        f64_to_i64(a: f64) -> i64 = a as i64;
        f64_to_u64(a: f64) -> u64 = a as u64;
    }

    accesses!(u8 load8 store8 gather8, u16 load16 store16 gather16, u32 load32 store32 gather32, u64 load64 store64 gather64);

    /// One of the `STEP` 32-bit numbers in each of `N` elements, all of which are valid.
    #[inline]
    unsafe fn load_field<const STEP: usize, const FIELD: usize>(from: *const u32) -> Self::Single {
        u32::build::<Self>(|lane| *from.add(lane * STEP + FIELD))
    }

    /// As `load_field`. It may rewrite the other numbers with the values that they have.
    #[inline]
    unsafe fn store_field<const STEP: usize, const FIELD: usize>(to: *mut u32, value: Self::Single) {
        (0..Self::N).for_each(|lane| *to.add(lane * STEP + FIELD) = u32::get::<Self>(&value, lane));
    }
}
