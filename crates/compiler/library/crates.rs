// The library that kernels are compiled against. It is Rust in syntax only: rustc never sees it, and
// the kernel compiler checks each function for the types that it is called with. So an `impl` can be
// for any type, a literal can be a `T`, and arithmetic wraps.
//
// This file has the modules that a user's paths can name. The others add methods to their types.

pub mod core {
    pub mod prelude {
        pub use core::clone::Clone;
        pub use core::cmp::{PartialEq, PartialOrd};
        pub use core::convert::From;
        pub use core::default::Default;
        pub use core::option::Option::{self, None, Some};
        pub use core::result::Result::{self, Err, Ok};
        pub use support::size_of;
    }

    pub mod clone {
        pub trait Clone {}
    }

    pub mod convert {
        pub trait From<T> {}
    }

    pub mod default {
        pub trait Default {}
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
        pub trait PartialEq {}
        pub trait PartialOrd {}

        pub enum Ordering {
            Less = -1,
            Equal,
            Greater,
        }

        pub fn min<T>(a: T, b: T) -> T {
            if b < a { b } else { a }
        }
        pub fn max<T>(a: T, b: T) -> T {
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
            Iter::__of(1, |_| item)
        }
    }

    pub mod num {
        pub type TryFromIntError = ConversionError;
    }

    pub mod ops {
        pub trait Add {}
        pub trait Sub {}
        pub trait Mul {}
        pub trait Div {}
        pub trait Rem {}
        pub trait Neg {}
        pub trait Not {}
        pub trait BitAnd {}
        pub trait BitOr {}
        pub trait BitXor {}
        pub trait Shl {}
        pub trait Shr {}
        pub trait AddAssign {}
        pub trait SubAssign {}
        pub trait MulAssign {}
        pub trait DivAssign {}
        pub trait RemAssign {}
        pub trait BitAndAssign {}
        pub trait BitOrAssign {}
        pub trait BitXorAssign {}
        pub trait ShlAssign {}
        pub trait ShrAssign {}
        pub trait Index {}
        pub trait IndexMut {}

        pub struct Range<T> {
            start: T,
            end: T,
        }
        pub struct RangeInclusive<T> {
            start: T,
            end: T,
        }
        pub struct RangeFrom<T> {
            start: T,
        }
        pub struct RangeTo<T> {
            end: T,
        }
        pub struct RangeToInclusive<T> {
            end: T,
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

    pub trait Scalar {}
    pub trait Number {}
    pub trait Int {}
    pub trait Float {}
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
        *self
    }
}

impl<T> Default for T {
    fn default() -> T {
        support::default()
    }
}

impl<T, U> From<U> for T {
    fn from(value: U) -> T {
        value as T
    }
}

impl<T: Scalar> T {
    const ZERO: T = 0u8 as T;
    const ONE: T = 1u8 as T;

    fn of<U>(value: U) -> T {
        value as T
    }
    fn cast<U>(self) -> U {
        self as U
    }
    fn partial_cmp(&self, other: &T) -> Option<Ordering> {
        if (*self < *other) | (*self >= *other) { Some(self.cmp(other)) } else { None }
    }
    fn cmp(&self, other: &T) -> Ordering {
        if *self < *other { Ordering::Less } else if *self == *other { Ordering::Equal } else { Ordering::Greater }
    }
}

impl Ordering {
    fn reverse(self) -> Ordering {
        if self.is_eq() { self } else if self.is_lt() { Ordering::Greater } else { Ordering::Less }
    }
    fn then(self, next: Ordering) -> Ordering {
        if self.is_eq() { next } else { self }
    }
    fn is_lt(self) -> bool {
        self == Ordering::Less
    }
    fn is_le(self) -> bool {
        self != Ordering::Greater
    }
    fn is_eq(self) -> bool {
        self == Ordering::Equal
    }
    fn is_ne(self) -> bool {
        self != Ordering::Equal
    }
    fn is_ge(self) -> bool {
        self != Ordering::Less
    }
    fn is_gt(self) -> bool {
        self == Ordering::Greater
    }
}

impl bool {
    fn min(self, other: bool) -> bool {
        self & other
    }
    fn max(self, other: bool) -> bool {
        self | other
    }
    fn then_some<T>(self, value: T) -> Option<T> {
        if self { Some(value) } else { None }
    }
    fn then<T, F: FnOnce() -> T>(self, value: F) -> Option<T> {
        if self { Some(value()) } else { None }
    }
}
