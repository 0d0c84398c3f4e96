//! The pieces of the checks that the macros leave for rustc. The compiler's `reference::confirm` explains
//! them.

use std::marker::PhantomData;

use crate::element::Type;
use crate::{Element, Returned};

/// The type of an item that `T` has only from a fallback trait.
pub struct Unclaimed<T: ?Sized>(PhantomData<T>);

impl<T: ?Sized> Unclaimed<T> {
    /// Its one value.
    pub const NEW: Self = Self(PhantomData);
}

/// The type of an item that something else has.
pub struct Claimed;

/// Only [`Unclaimed`] has it. It exists for its message.
#[diagnostic::on_unimplemented(
    message = "Rust may take this for an item that the kernel compiler cannot see",
    label = "an impl outside the `#[kernels]` module, or Rust's own library, has another meaning for this",
    note = "move that impl into the module, or rename one of the two"
)]
pub trait HasOneMeaning<T: ?Sized> {}

impl<T: ?Sized> HasOneMeaning<T> for Unclaimed<T> {}

/// Compiles only for the fallback's item.
pub fn unclaimed<T: ?Sized>(_: impl HasOneMeaning<T>) {}

/// Only [`Claimed`] has it, and no reference to that. It exists for its message.
#[diagnostic::on_unimplemented(
    message = "before edition 2021 an array's `into_iter` gives references, and in a kernel it gives values",
    note = "write `iter`, or move to a later edition"
)]
pub trait IsValue {}

impl IsValue for Claimed {}

/// Compiles only for an item that is no reference.
pub fn by_value(_: Option<impl IsValue>) {}

/// Only what a number's own `to_ne_bytes` gives has it. It exists for its message.
#[diagnostic::on_unimplemented(
    message = "Rust does not know the type of this number yet, and may take a trait's method for it",
    note = "give its literal a suffix, as in `2.0f32`"
)]
pub trait IsKnown {}

impl<const N: usize> IsKnown for [u8; N] {}

/// Compiles only for the result of a number's own `to_ne_bytes`.
pub fn of_a_known_number(_: impl IsKnown) {}

/// Gives a literal's type, and rustc infers nothing backwards through it. The names are for the error that
/// shows them.
pub trait LiteralNeedsSuffix {
    /// That type itself.
    type InKernel;
}

macro_rules! literals {
    ($($ty:ty)*) => {$(
        impl LiteralNeedsSuffix for $ty {
            type InKernel = $ty;
        }
    )*};
}
literals!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize f32 f64);

/// Holds a literal, if rustc has given it the type `T` too.
pub struct Literal<T, Found: LiteralNeedsSuffix<InKernel = T>>(pub Found, pub PhantomData<T>);

/// A length, a const argument or a discriminant of the type `T`.
pub struct Integer<T>(PhantomData<T>);

const ANOTHER_VALUE: &str =
    "Rust computes another value here than the kernel compiler; put this in a `const`";

macro_rules! integers {
    ($($ty:ty)*) => {$(
        impl Integer<$ty> {
            /// The value, if the kernel compiler has computed it too.
            pub const fn confirmed(value: $ty, in_kernel: i128) -> $ty {
                assert!(value as i128 == in_kernel, "{}", ANOTHER_VALUE);
                value
            }
        }
    )*};
}
integers!(bool i8 i16 i32 i64 isize u8 u16 u32 u64 usize);

/// Gives `T`, once rustc knows which integer `Self` is.
///
/// With two impls, a literal has none until rustc has inferred all that it can, and falls back to `i32`. So
/// what waits for this has no say in that.
pub trait Last<T: ?Sized> {
    /// `T` itself.
    type InKernel: ?Sized;
}

impl<T: ?Sized> Last<T> for i32 {
    type InKernel = T;
}

impl<T: ?Sized> Last<T> for u8 {
    type InKernel = T;
}

/// Only `T` itself has it. rustc infers nothing through it while `Self` is unknown.
#[diagnostic::on_unimplemented(
    message = "Rust infers `{T}` here, and the kernel compiler `{Self}`",
    label = "kernels infer no types from assertions, and few from bounds",
    note = "give the value its type in a `let` first, or write the call's generic arguments out"
)]
pub trait Agrees<T: ?Sized> {}

impl<T: ?Sized> Agrees<T> for T {}

/// Compiles only if the two are one type.
pub fn equal<Found: ?Sized, T: ?Sized + Agrees<Found>>() {}

/// Holds a value, if rustc has given it the type `T` too.
pub struct Own<T, Found, N: Last<T, InKernel: Agrees<Found>>>(pub Found, pub N, pub PhantomData<T>);

/// The value, if rustc has coerced it to the type `T` too.
#[inline(always)]
pub const fn typed<T, Found, N: Copy + Last<T, InKernel: Agrees<Found>>>(value: Found, _: N) -> Found {
    value
}

/// As [`typed`], for a variable.
#[inline(always)]
pub const fn lent_as<T, Found, N: Copy + Last<T, InKernel: Agrees<Found>>>(_: &Found, _: N) {}

/// A function that takes all the types of the tuple `S` but the last, and gives that.
#[diagnostic::on_unimplemented(
    message = "a generic function in a kernel has at most 32 parameters",
    note = "put some in a struct"
)]
pub trait Signature<S> {}

macro_rules! signatures {
    () => {
        impl<F: FnOnce() -> R, R> Signature<(R,)> for F {}
    };
    ($first:ident $($other:ident)*) => {
        impl<F, $first, $($other,)* R> Signature<($first, $($other,)* R)> for F
        where
            F: FnOnce($first, $($other),*) -> R,
        {
        }
        signatures!($($other)*);
    };
}
signatures!(A0 A1 A2 A3 A4 A5 A6 A7 B0 B1 B2 B3 B4 B5 B6 B7 C0 C1 C2 C3 C4 C5 C6 C7 D0 D1 D2 D3 D4 D5 D6 D7);

/// The function, if rustc has given it the [`Signature`] `T` too.
#[inline(always)]
pub const fn called<T, Found, F: Signature<Found>, N: Copy + Last<T, InKernel: Agrees<Found>>>(
    function: F,
    _: N,
) -> F {
    function
}

/// Stands for a value in code that is checked, and never run.
pub fn any<T>() -> T {
    unreachable!("the checks are never run")
}

/// As [`any`], of the type of a value.
pub fn like<T>(_: &T) -> T {
    any()
}

/// Compiles only if both have one type, as two paths to one function do.
pub fn same<T>(first: T, _: T) -> T {
    first
}

/// The value. The closure is checked for its type, and never run.
#[inline(always)]
pub fn given<T>(value: T, _: impl FnOnce(&T)) -> T {
    value
}

/// As [`given`], for the receiver of `len`, which is borrowed. Only some of Rust's iterators have that
/// method.
#[inline(always)]
pub fn lent<T: ExactSizeIterator>(value: &T, _: impl FnOnce(&T)) -> &T {
    value
}

/// Stands for any of Rust's iterators, since it has all their traits.
pub type AnyIterator<T> = std::vec::IntoIter<T>;

const DISAGREEMENT: &str = "the kernel compiler and rustc disagree about this type; write it without aliases";

/// Fails the build unless `T` is laid out as the generated code takes it to be.
pub const fn layout<T: Element>(described: &Type, size: usize, align: usize) {
    assert!(T::TYPE.is(described) && size_of::<T>() == size && align_of::<T>() == align, "{}", DISAGREEMENT);
}

/// Fails the build unless `T` is an element.
pub const fn element<T: Element>() {}

/// Fails the build unless `R` is the kind of result that the generated code stores.
pub const fn result<R: Returned>(stores: bool, is_optional: bool) {
    assert!(R::STORED.is_some() == stores && R::OPTIONAL == is_optional, "{}", DISAGREEMENT);
}
