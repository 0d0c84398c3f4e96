//! The traits that generic kernels are written against.

use std::fmt::{Debug, Display};
use std::ops;

use crate::element::{Element, ScalarType};

/// `bool` or a primitive number. This trait is sealed.
pub trait Scalar: Element + Debug + Display + Default + PartialOrd + sealed::Convert {
    #[doc(hidden)]
    const SCALAR: ScalarType;
    /// 0, or `false`.
    const ZERO: Self;
    /// 1, or `true`.
    const ONE: Self;

    /// `value`, converted as by [`cast`](Self::cast): `T::of(2)`, `T::of(0.5)`.
    #[inline(always)]
    fn of<U: Scalar>(value: U) -> Self {
        value.cast()
    }

    /// The value as another type, by the rules of `as`. A `bool` is 0 or 1, and any number but 0 is `true`.
    #[inline(always)]
    fn cast<U: Scalar>(self) -> U {
        self.convert()
    }
}

/// An integer or a float. This trait is sealed.
///
/// A `T: Number` also has `min`, `max` and `clamp`, which mean what those of the primitives do.
pub trait Number:
    Scalar
    + sealed::Extremes
    + ops::Add<Output = Self>
    + ops::Sub<Output = Self>
    + ops::Mul<Output = Self>
    + ops::Div<Output = Self>
    + ops::Rem<Output = Self>
    + ops::AddAssign
    + ops::SubAssign
    + ops::MulAssign
    + ops::DivAssign
    + ops::RemAssign
    + std::iter::Sum
    + std::iter::Product
    + for<'a> std::iter::Sum<&'a Self>
    + for<'a> std::iter::Product<&'a Self>
{
    /// The least finite value.
    const MIN: Self;
    /// The greatest finite value.
    const MAX: Self;

    /// The absolute value. That of a signed integer's `MIN` wraps.
    fn abs(self) -> Self;
}

mod sealed {
    pub trait Convert: Sized {
        fn convert<U: Convert>(self) -> U;
        fn from_signed(value: i64) -> Self;
        fn from_unsigned(value: u64) -> Self;
        fn from_float(value: f64) -> Self;
    }

    /// Were these in a trait that users import, `a.min(b)` on an `i32` would be ambiguous with `Ord`.
    pub trait Extremes: Sized {
        fn min(self, other: Self) -> Self;
        fn max(self, other: Self) -> Self;
        fn clamp(self, least: Self, greatest: Self) -> Self;
    }
}

macro_rules! scalars {
    ($($variant:ident $ty:ident via $from:ident $wide:ty),*) => {$(
        impl Scalar for $ty {
            const SCALAR: ScalarType = ScalarType::$variant;
            const ZERO: Self = scalars!(@as 0u8, $ty);
            const ONE: Self = scalars!(@as 1u8, $ty);
        }

        // Widening first changes no value, so this rounds and saturates as one `as` would.
        impl sealed::Convert for $ty {
            #[inline(always)]
            fn convert<U: sealed::Convert>(self) -> U {
                U::$from(self as $wide)
            }
            #[inline(always)]
            fn from_signed(value: i64) -> Self {
                scalars!(@as value, $ty)
            }
            #[inline(always)]
            fn from_unsigned(value: u64) -> Self {
                scalars!(@as value, $ty)
            }
            #[inline(always)]
            fn from_float(value: f64) -> Self {
                scalars!(@as value, $ty)
            }
        }
    )*};
    (@as $value:expr, bool) => { $value as f64 != 0.0 };
    (@as $value:expr, $ty:ident) => { $value as $ty };
}

scalars!(
    Bool bool via from_unsigned u64, F32 f32 via from_float f64, F64 f64 via from_float f64,
    I8 i8 via from_signed i64, I16 i16 via from_signed i64, I32 i32 via from_signed i64, I64 i64 via from_signed i64,
    U8 u8 via from_unsigned u64, U16 u16 via from_unsigned u64, U32 u32 via from_unsigned u64,
    U64 u64 via from_unsigned u64, Usize usize via from_unsigned u64
);

macro_rules! numbers {
    ($($($ty:ident)+: $abs:expr;)*) => {$($(
        impl Number for $ty {
            const MIN: Self = <$ty>::MIN;
            const MAX: Self = <$ty>::MAX;

            #[inline(always)]
            fn abs(self) -> Self {
                $abs(self)
            }
        }

        impl sealed::Extremes for $ty {
            #[inline(always)]
            fn min(self, other: Self) -> Self {
                if other < self || self.partial_cmp(&self).is_none() { other } else { self }
            }
            #[inline(always)]
            fn max(self, other: Self) -> Self {
                if other > self || self.partial_cmp(&self).is_none() { other } else { self }
            }
            #[inline(always)]
            fn clamp(self, least: Self, greatest: Self) -> Self {
                assert!(least <= greatest, "cannot clamp to {least}..={greatest}");
                if self < least { least } else if self > greatest { greatest } else { self }
            }
        }
    )+)*};
}

numbers!(
    i8 i16 i32 i64: Self::wrapping_abs;
    u8 u16 u32 u64 usize: std::convert::identity;
    f32 f64: Self::abs;
);

/// Declares methods, or implements them by calling those of `$owner`.
macro_rules! methods {
    (declare $source:literal $($name:ident($($arg:ident: $ty:ty),*) -> $output:ty;)*) => {$(
        #[doc = concat!("As [`", $source, "::", stringify!($name), "`].")]
        fn $name(self $(, $arg: $ty)*) -> $output;
    )*};
    ($owner:ident $($name:ident($($arg:ident: $ty:ty),*) -> $output:ty;)*) => {$(
        #[inline(always)]
        fn $name(self $(, $arg: $ty)*) -> $output {
            $owner::$name(self $(, $arg)*)
        }
    )*};
}

macro_rules! int_methods {
    ($($how:tt)*) => {
        methods!($($how)*
            wrapping_add(other: Self) -> Self; wrapping_sub(other: Self) -> Self; wrapping_mul(other: Self) -> Self;
            wrapping_div(other: Self) -> Self; wrapping_rem(other: Self) -> Self; wrapping_neg() -> Self;
            wrapping_shl(count: u32) -> Self; wrapping_shr(count: u32) -> Self; wrapping_pow(exponent: u32) -> Self;
            saturating_add(other: Self) -> Self; saturating_sub(other: Self) -> Self; saturating_mul(other: Self) -> Self;
            checked_add(other: Self) -> Option<Self>; checked_sub(other: Self) -> Option<Self>;
            checked_mul(other: Self) -> Option<Self>; checked_div(other: Self) -> Option<Self>; checked_rem(other: Self) -> Option<Self>;
            overflowing_add(other: Self) -> (Self, bool); overflowing_sub(other: Self) -> (Self, bool); overflowing_mul(other: Self) -> (Self, bool);
            div_euclid(other: Self) -> Self; rem_euclid(other: Self) -> Self; pow(exponent: u32) -> Self; isqrt() -> Self; ilog2() -> u32;
            count_ones() -> u32; count_zeros() -> u32; leading_zeros() -> u32; trailing_zeros() -> u32; leading_ones() -> u32; trailing_ones() -> u32;
            rotate_left(count: u32) -> Self; rotate_right(count: u32) -> Self; swap_bytes() -> Self; reverse_bits() -> Self;
        );
    };
}

/// A fixed-width integer or `usize`. This trait is sealed.
pub trait Int:
    Number
    + Eq
    + ops::Not<Output = Self>
    + ops::BitAnd<Output = Self>
    + ops::BitOr<Output = Self>
    + ops::BitXor<Output = Self>
    + ops::Shl<u32, Output = Self>
    + ops::Shr<u32, Output = Self>
    + ops::BitAndAssign
    + ops::BitOrAssign
    + ops::BitXorAssign
    + ops::ShlAssign<u32>
    + ops::ShrAssign<u32>
{
    /// The size in bits.
    const BITS: u32;

    int_methods!(declare "i32");
}

macro_rules! ints {
    ($($ty:ident)*) => {$(
        impl Int for $ty {
            const BITS: u32 = $ty::BITS;

            int_methods!($ty);
        }
    )*};
}

ints!(i8 i16 i32 i64 u8 u16 u32 u64 usize);

macro_rules! exact_methods {
    ($($how:tt)*) => {
        methods!($($how)*
            floor() -> Self; ceil() -> Self; round() -> Self; round_ties_even() -> Self; trunc() -> Self; fract() -> Self;
            signum() -> Self; copysign(sign: Self) -> Self; sqrt() -> Self; recip() -> Self;
            mul_add(factor: Self, term: Self) -> Self; div_euclid(other: Self) -> Self; rem_euclid(other: Self) -> Self;
            to_degrees() -> Self; to_radians() -> Self; is_nan() -> bool; is_infinite() -> bool; is_finite() -> bool;
            is_normal() -> bool; is_subnormal() -> bool; is_sign_positive() -> bool; is_sign_negative() -> bool;
        );
    };
}

/// Hands the signatures to the `methods!` of the place where it is used.
macro_rules! math_methods {
    ($($how:tt)*) => {
        methods!($($how)*
            exp() -> Self; exp2() -> Self; exp_m1() -> Self; ln() -> Self; log(base: Self) -> Self; log2() -> Self; log10() -> Self;
            ln_1p() -> Self; sin() -> Self; cos() -> Self; sin_cos() -> (Self, Self); tan() -> Self; asin() -> Self; acos() -> Self;
            atan() -> Self; atan2(x: Self) -> Self; sinh() -> Self; cosh() -> Self; tanh() -> Self; powf(exponent: Self) -> Self;
            powi(exponent: i32) -> Self; cbrt() -> Self; hypot(other: Self) -> Self; erf() -> Self;
        );
    };
}

pub(crate) use math_methods;

/// `f32` or `f64`. This trait is sealed.
///
/// Its `exp`, `sin` and other math functions are parlane's own, which give the same bits on every back
/// end. To get those bits on the host, name the trait: `Float::exp(x)`.
pub trait Float: Number + ops::Neg<Output = Self> {
    /// ∞
    const INFINITY: Self;
    /// -∞
    const NEG_INFINITY: Self;
    /// Not a number.
    const NAN: Self;
    /// The distance from 1 to the next larger number.
    const EPSILON: Self;
    /// The least positive number that is not subnormal.
    const MIN_POSITIVE: Self;
    /// π
    const PI: Self;

    exact_methods!(declare "f32");
    math_methods!(declare "f32");
}

macro_rules! floats {
    ($($ty:ident $math:ident),*) => {$(
        use parlane_math::$math;

        impl Float for $ty {
            const INFINITY: Self = $ty::INFINITY;
            const NEG_INFINITY: Self = $ty::NEG_INFINITY;
            const NAN: Self = $ty::NAN;
            const EPSILON: Self = $ty::EPSILON;
            const MIN_POSITIVE: Self = $ty::MIN_POSITIVE;
            const PI: Self = std::$ty::consts::PI;

            exact_methods!($ty);
            math_methods!($math);
        }
    )*};
}

floats!(f32 single, f64 double);
