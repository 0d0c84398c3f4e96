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
    // A trait lists the names of its items, which a bound on it brings into a generic function.

    pub mod clone {
        pub trait Clone { fn clone(); fn clone_from(); }
    }

    pub mod convert {
        pub trait From<T> { fn from(); }
    }

    pub mod default {
        pub trait Default { fn default(); }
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
        pub trait PartialEq<Rhs> { fn eq(); fn ne(); }
        pub trait Eq: PartialEq {
            fn assert_receiver_is_total_eq(&self) {}
        }
        pub trait PartialOrd<Rhs>: PartialEq { fn partial_cmp(); fn lt(); fn le(); fn gt(); fn ge(); }
        pub trait Ord: PartialOrd { fn cmp(); fn min(); fn max(); fn clamp(); }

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
        pub trait Add<Rhs> { fn add(); }
        pub trait Sub<Rhs> { fn sub(); }
        pub trait Mul<Rhs> { fn mul(); }
        pub trait Div<Rhs> { fn div(); }
        pub trait Rem<Rhs> { fn rem(); }
        pub trait Neg { fn neg(); }
        pub trait Not { fn not(); }
        pub trait BitAnd<Rhs> { fn bitand(); }
        pub trait BitOr<Rhs> { fn bitor(); }
        pub trait BitXor<Rhs> { fn bitxor(); }
        pub trait Shl<Rhs> { fn shl(); }
        pub trait Shr<Rhs> { fn shr(); }
        pub trait AddAssign<Rhs> { fn add_assign(); }
        pub trait SubAssign<Rhs> { fn sub_assign(); }
        pub trait MulAssign<Rhs> { fn mul_assign(); }
        pub trait DivAssign<Rhs> { fn div_assign(); }
        pub trait RemAssign<Rhs> { fn rem_assign(); }
        pub trait BitAndAssign<Rhs> { fn bitand_assign(); }
        pub trait BitOrAssign<Rhs> { fn bitor_assign(); }
        pub trait BitXorAssign<Rhs> { fn bitxor_assign(); }
        pub trait ShlAssign<Rhs> { fn shl_assign(); }
        pub trait ShrAssign<Rhs> { fn shr_assign(); }
        pub trait Index<Idx> { fn index(); }
        pub trait IndexMut<Idx>: Index<Idx> { fn index_mut(); }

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

    pub trait Scalar: Copy + Default + PartialOrd + Send + Sync {}
    pub trait Number: Scalar {}
    pub trait Int: Number {}
    pub trait Float: Number {}
    pub trait AtomicNumber {}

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
