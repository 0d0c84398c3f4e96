// The library that kernels are compiled against. It is Rust in syntax only: rustc never sees it, and
// the kernel compiler checks each function for the types that it is called with. So an `impl` can be
// for any type, a literal can be a `T`, and arithmetic wraps.
//
// Users' code sees only what is `pub`. The library sees no item of a user's but the impls of its own traits.
//
// This file has the modules that a user's paths can name. The others add methods to their types.

/// What every module sees last.
mod prelude {
    pub use core::clone::Clone;
    pub use core::cmp::{Eq, Ord, PartialEq, PartialOrd};
    pub use core::convert::From;
    pub use core::default::Default;
    pub use core::marker::{Copy, Send, Sized, Sync};
    pub use core::option::Option::{self, None, Some};
    pub use core::result::Result::{self, Err, Ok};
    pub use support::size_of;
}

pub mod core {
    // A trait declares its items, which a bound on it brings into a generic function with these types.

    // Kernels use nothing of these, but a bound can name their traits.
    pub mod any {}
    pub mod borrow {}
    pub mod fmt {}
    pub mod hash {}

    pub mod clone {
        pub trait Clone: Sized {
            fn clone(&self) -> Self;
            fn clone_from(&mut self, source: &Self);
        }
    }

    pub mod convert {
        pub trait From<T>: Sized { fn from(value: T) -> Self; }
    }

    pub mod default {
        pub trait Default: Sized { fn default() -> Self; }
    }

    pub mod marker {
        pub trait Copy: Clone {}
        pub trait Send {}
        pub trait Sized {}
        pub trait Sync {}
    }

    pub mod option {
        pub enum Option<T> {
            #[default]
            None,
            Some(T),
        }
    }

    pub mod result {
        pub enum Result<T, E> {
            Ok(T),
            Err(E),
        }
    }

    pub mod cmp {
        pub trait PartialEq<Rhs = Self> {
            fn eq(&self, other: &Rhs) -> bool;
            fn ne(&self, other: &Rhs) -> bool;
        }
        pub trait Eq: PartialEq {
            fn assert_receiver_is_total_eq(&self) {}
        }
        pub trait PartialOrd<Rhs = Self>: PartialEq<Rhs> {
            fn partial_cmp(&self, other: &Rhs) -> Option<Ordering>;
            fn lt(&self, other: &Rhs) -> bool;
            fn le(&self, other: &Rhs) -> bool;
            fn gt(&self, other: &Rhs) -> bool;
            fn ge(&self, other: &Rhs) -> bool;
        }
        pub trait Ord: Eq + PartialOrd {
            fn cmp(&self, other: &Self) -> Ordering;
            fn min(self, other: Self) -> Self;
            fn max(self, other: Self) -> Self;
            fn clamp(self, least: Self, greatest: Self) -> Self;
        }

        pub enum Ordering {
            Less = -1,
            Equal,
            Greater,
        }

        pub fn min<T>(a: T, b: T) -> T {
            support::has_usual_extremes::<T>();
            if b < a { b } else { a }
        }
        pub fn max<T>(a: T, b: T) -> T {
            support::has_usual_extremes::<T>();
            if b < a { a } else { b }
        }
    }

    pub mod mem {
        pub use support::size_of;

        pub fn swap<T>(a: &mut T, b: &mut T) {
            (*a, *b) = (*b, *a);
        }
        pub fn replace<T>(place: &mut T, value: T) -> T {
            let old = *place;
            *place = value;
            old
        }
        pub fn take<T>(place: &mut T) -> T {
            replace(place, support::default())
        }
    }

    pub mod array {
        #[intrinsic]
        pub fn from_fn<T, const N: usize, F: FnMut(usize) -> T>(item: F) -> [T; N] {}
    }

    pub mod iter {
        pub fn once<T>(item: T) -> Iter<T> {
            Iter::counted(1, |_| item)
        }
    }

    pub mod primitive {
        pub type f32 = super::f32;
        pub type f64 = super::f64;
    }

    pub mod num {
        pub type TryFromIntError = ConversionError;
    }

    pub mod ops {
        pub trait Add<Rhs = Self> { type Output; fn add(self, other: Rhs) -> Self::Output; }
        pub trait Sub<Rhs = Self> { type Output; fn sub(self, other: Rhs) -> Self::Output; }
        pub trait Mul<Rhs = Self> { type Output; fn mul(self, other: Rhs) -> Self::Output; }
        pub trait Div<Rhs = Self> { type Output; fn div(self, other: Rhs) -> Self::Output; }
        pub trait Rem<Rhs = Self> { type Output; fn rem(self, other: Rhs) -> Self::Output; }
        pub trait Neg { type Output; fn neg(self) -> Self::Output; }
        pub trait Not { type Output; fn not(self) -> Self::Output; }
        pub trait BitAnd<Rhs = Self> { type Output; fn bitand(self, other: Rhs) -> Self::Output; }
        pub trait BitOr<Rhs = Self> { type Output; fn bitor(self, other: Rhs) -> Self::Output; }
        pub trait BitXor<Rhs = Self> { type Output; fn bitxor(self, other: Rhs) -> Self::Output; }
        pub trait Shl<Rhs = Self> { type Output; fn shl(self, other: Rhs) -> Self::Output; }
        pub trait Shr<Rhs = Self> { type Output; fn shr(self, other: Rhs) -> Self::Output; }
        pub trait AddAssign<Rhs = Self> { fn add_assign(&mut self, other: Rhs); }
        pub trait SubAssign<Rhs = Self> { fn sub_assign(&mut self, other: Rhs); }
        pub trait MulAssign<Rhs = Self> { fn mul_assign(&mut self, other: Rhs); }
        pub trait DivAssign<Rhs = Self> { fn div_assign(&mut self, other: Rhs); }
        pub trait RemAssign<Rhs = Self> { fn rem_assign(&mut self, other: Rhs); }
        pub trait BitAndAssign<Rhs = Self> { fn bitand_assign(&mut self, other: Rhs); }
        pub trait BitOrAssign<Rhs = Self> { fn bitor_assign(&mut self, other: Rhs); }
        pub trait BitXorAssign<Rhs = Self> { fn bitxor_assign(&mut self, other: Rhs); }
        pub trait ShlAssign<Rhs = Self> { fn shl_assign(&mut self, other: Rhs); }
        pub trait ShrAssign<Rhs = Self> { fn shr_assign(&mut self, other: Rhs); }
        pub trait Index<Idx> { type Output: ?Sized; fn index(&self, index: Idx) -> &Self::Output; }
        pub trait IndexMut<Idx>: Index<Idx> { fn index_mut(&mut self, index: Idx) -> &mut Self::Output; }

        pub struct Range<T> {
            pub start: T,
            pub end: T,
        }
        pub struct RangeInclusive<T> {
            start: T,
            end: T,
        }
        pub struct RangeFrom<T> {
            pub start: T,
        }
        pub struct RangeTo<T> {
            pub end: T,
        }
        pub struct RangeToInclusive<T> {
            pub end: T,
        }
        pub struct RangeFull;
    }

    pub mod f32 {
        pub mod consts {
            type Real = f32;
            CONSTS!();
        }
    }

    pub mod f64 {
        pub mod consts {
            type Real = f64;
            CONSTS!();
        }
    }
}

pub mod parlane {
    pub mod prelude {
        pub use parlane::{Atomic, AtomicNumber, Float, Grid, Index, Int, Number, Scalar};
    }

    pub use core::result::Result;

    use core::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Rem, RemAssign, Sub, SubAssign};
    use core::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, BitXorAssign, Not};
    use core::ops::{Shl, ShlAssign, Shr, ShrAssign};

    pub trait Scalar: Copy + Default + PartialOrd + Send + Sync {}
    pub trait Number:
        Scalar + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self>
        + Rem<Output = Self> + AddAssign + SubAssign + MulAssign + DivAssign + RemAssign
    {}
    pub trait Int:
        Number + Eq
        + Not<Output = Self> + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self>
        + Shl<u32, Output = Self> + Shr<u32, Output = Self>
        + BitAndAssign + BitOrAssign + BitXorAssign + ShlAssign<u32> + ShrAssign<u32>
    {}
    pub trait Float: Number + Neg<Output = Self> {}
    pub trait AtomicNumber: Number {}

    /// The strides are signed, and wrap. The length of `data` means nothing.
    pub struct Grid<T, const N: usize> {
        data: &[T],
        dims: [usize; N],
        strides: [usize; N],
    }

    pub struct Index<const N: usize> {
        coords: [usize; N],
        flat: usize,
    }

    pub struct Atomic<T> {
        value: T,
    }
}

mod support {
    #[intrinsic]
    pub fn size_of<T>() -> usize {}
    #[intrinsic]
    pub fn default<T>() -> T {}
    #[intrinsic]
    pub fn clone<T>(value: &T) -> T {}
    /// The built-in impls of `From`.
    #[intrinsic]
    pub fn convert<T, U>(value: T) -> U {}
    /// Whether `Ord::cmp` gives `Greater`.
    #[intrinsic]
    pub fn exceeds<T>(a: &T, b: &T) -> bool {}
    /// Refuses a type whose `Ord` may have a `min` or a `max` of its own.
    #[intrinsic]
    pub fn has_usual_extremes<T>() {}
    /// Calls a comparison of the user's, and refuses one that changes anything.
    #[intrinsic]
    pub fn without_changes<T, F: FnOnce() -> T>(call: F) -> T {}
    /// Refuses a loop behind a `take(0)` that changes anything or can fault. It does not run the loop.
    #[intrinsic]
    pub fn can_be_cut_off<F: FnOnce() -> usize>(call: F) {}
    /// Refuses the kernel, in which Rust would ask a `map_while` or a `scan` for more after its `None`.
    #[intrinsic]
    pub fn cannot_resume() {}
    /// As `clone`, and refuses one that changes anything or can fault.
    #[intrinsic]
    pub fn clone_unseen<T>(value: &T) -> T {}
    #[intrinsic]
    pub fn bitcast<T, U>(value: T) -> U {}
    #[intrinsic]
    pub fn ones<T>(value: T) -> u32 {}
    #[intrinsic]
    pub fn zeros_above<T>(value: T) -> u32 {}
    #[intrinsic]
    pub fn zeros_below<T>(value: T) -> u32 {}

    /// `%` for floats: long division in base 2, in which every step is exact.
    pub fn remainder<T>(a: T, b: T) -> T {
        let (mut rest, divisor) = (a.abs(), b.abs());
        if !((rest < T::INFINITY) & (divisor > 0.0)) {
            return T::NAN;
        }
        let mut multiple = divisor;
        while multiple + multiple <= rest {
            multiple += multiple;
        }
        loop {
            if rest >= multiple {
                rest -= multiple;
            }
            if multiple == divisor {
                return rest.copysign(a);
            }
            multiple *= 0.5;
        }
    }
}

use core::cmp::Ordering;
use core::ops::{Range, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive};
use parlane::{Atomic, Grid, Index};
use support::{bitcast, ones, zeros_above, zeros_below};

/// The error of every conversion.
struct ConversionError;

// These three stand for derived and built-in impls.

impl<T> Clone for T {
    fn clone(&self) -> T {
        support::clone(self)
    }
}

impl<T> Default for T {
    fn default() -> T {
        support::default()
    }
}

impl<T, U> From<U> for T {
    fn from(value: U) -> T {
        support::convert(value)
    }
}

impl<T: Scalar> T {
    pub const ZERO: T = 0u8 as T;
    pub const ONE: T = 1u8 as T;

    pub fn of<U>(value: U) -> T {
        value as T
    }
    pub fn cast<U>(self) -> U {
        self as U
    }
    pub fn partial_cmp(&self, other: &T) -> Option<Ordering> {
        if (*self < *other) | (*self >= *other) { Some(self.cmp(other)) } else { None }
    }
    pub fn cmp(&self, other: &T) -> Ordering {
        if *self < *other { Ordering::Less } else if *self == *other { Ordering::Equal } else { Ordering::Greater }
    }
}

impl Ordering {
    pub fn reverse(self) -> Ordering {
        if self.is_eq() { self } else if self.is_lt() { Ordering::Greater } else { Ordering::Less }
    }
    pub fn then(self, next: Ordering) -> Ordering {
        if self.is_eq() { next } else { self }
    }
    pub fn is_lt(self) -> bool {
        self == Ordering::Less
    }
    pub fn is_le(self) -> bool {
        self != Ordering::Greater
    }
    pub fn is_eq(self) -> bool {
        self == Ordering::Equal
    }
    pub fn is_ne(self) -> bool {
        self != Ordering::Equal
    }
    pub fn is_ge(self) -> bool {
        self != Ordering::Less
    }
    pub fn is_gt(self) -> bool {
        self == Ordering::Greater
    }
}

impl bool {
    pub fn min(self, other: bool) -> bool {
        self & other
    }
    pub fn max(self, other: bool) -> bool {
        self | other
    }
    pub fn then_some<T>(self, value: T) -> Option<T> {
        if self { Some(value) } else { None }
    }
    pub fn then<T, F: FnOnce() -> T>(self, value: F) -> Option<T> {
        if self { Some(value()) } else { None }
    }
}
