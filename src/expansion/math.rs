//! Gives parlane's math to a call whose types the macro does not know. The compiler's `reference::unchecked`
//! says when it writes which form.
//!
//! An inherent method comes before a trait's, and here exists only for the cases that are to change. The
//! traits leave every other case as it was.

#![allow(missing_docs, reason = "the module's documentation covers every item")]

use std::cell::{Ref, RefMut};
use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::ops::Deref;
use std::rc::Rc;
use std::sync::{Arc, LazyLock, MutexGuard, RwLockReadGuard, RwLockWriteGuard};

use super::confirm::any;
use crate::Float;
use crate::number::math_methods;

/// Only a float itself counts as one, since a trait in scope may give a pointer a method of that name.
pub struct Bare;

/// A `&`, a `&mut` or a `&&` to a float counts too.
pub struct Referenced;

/// Pointers to a float count too.
pub struct Pointed;

/// A float, or any pointers to one. `Depth` counts those, in nested tuples. A generic `Float` has parlane's
/// math already.
pub trait LeadsToFloat<Depth> {
    type Float: Float;

    fn float(&self) -> Self::Float;
}

impl<T: ?Sized + Deref<Target: LeadsToFloat<Depth>>, Depth> LeadsToFloat<(Depth,)> for T {
    type Float = <T::Target as LeadsToFloat<Depth>>::Float;

    #[inline(always)]
    fn float(&self) -> Self::Float {
        T::Target::float(self)
    }
}

/// Compiles only for one of them.
pub fn leads_to_float<T: LeadsToFloat<Depth>, Depth>() {}

/// Those of them that are sure to have no math method but the float's.
#[diagnostic::on_unimplemented(
    message = "parlane cannot tell whether this is a method of `{Self}`, or math on the float behind it",
    label = "take the number out, as in `(*x).exp()`, or name the type, as in `Type::exp(x)`"
)]
pub trait OnlyFloat<Reach> {}

macro_rules! floats {
    ($($ty:ty),*; $($pointer:ty),*) => {
        $(impl LeadsToFloat<()> for $ty {
            type Float = Self;

            #[inline(always)]
            fn float(&self) -> Self {
                *self
            }
        }

        impl<Reach> OnlyFloat<Reach> for $ty {}
        impl OnlyFloat<Referenced> for &$ty {}
        impl OnlyFloat<Referenced> for &mut $ty {}
        impl OnlyFloat<Referenced> for &&$ty {})*

        $(impl<T: OnlyFloat<Pointed>> OnlyFloat<Pointed> for $pointer {})*
    };
}
floats!(
    f32, f64;
    &T, &mut T, Box<T>, Rc<T>, Arc<T>, Ref<'_, T>, RefMut<'_, T>, LazyLock<T>,
    MutexGuard<'_, T>, RwLockReadGuard<'_, T>, RwLockWriteGuard<'_, T>
);

/// A receiver that is a value, a reference to one that is a place, or a [`Probe`] of its type.
pub struct Receiver<T, Depth>(pub T, pub PhantomData<Depth>);

impl<T: LeadsToFloat<Depth>, Depth> Receiver<T, Depth> {
    /// The first field is the receiver. The second keeps a guard to the end of the statement, as Rust does.
    #[inline(always)]
    pub fn given_math<Reach>(self, _: Reach) -> (Methods<T::Float>, T)
    where
        T: OnlyFloat<Reach>,
    {
        (Methods(self.0.float()), self.0)
    }
}

impl<T: ?Sized + LeadsToFloat<Depth>, Depth> Receiver<&T, Depth> {
    /// The result is dereferenced, and `ManuallyDrop` is the plainest wrapper that can be.
    #[inline(always)]
    pub fn lent_math<Reach>(self, _: Reach) -> ManuallyDrop<Methods<T::Float>>
    where
        T: OnlyFloat<Reach>,
    {
        ManuallyDrop::new(Methods(T::float(self.0)))
    }
}

impl<T: ?Sized + LeadsToFloat<Depth>, Depth> Receiver<Probe<T>, Depth> {
    #[inline(always)]
    pub fn math_reader<Reach>(self, _: Reach) -> Option<impl FnOnce(&T) -> Methods<T::Float>>
    where
        T: OnlyFloat<Reach>,
    {
        Some(|receiver: &T| Methods(T::float(receiver)))
    }
}

/// While rustc does not know which float a number is, it takes a trait's method for it. These are then
/// ambiguous.
macro_rules! known_floats {
    (@each $($receiver:ty),*) => {$(
        impl<Depth> Receiver<$receiver, Depth> {
            #[inline(always)]
            pub fn float_needs_a_suffix(self) -> Self {
                self
            }
        }
    )*};
    ($($ty:ty),*) => {$(
        known_floats!(@each $ty, &$ty, &mut $ty, &&$ty, &&mut $ty, &&&$ty);
        known_floats!(@each Probe<$ty>, Probe<&$ty>, Probe<&mut $ty>, Probe<&&$ty>);
    )*};
}
known_floats!(f32, f64);

pub trait OtherType: Sized {
    #[inline(always)]
    fn float_needs_a_suffix(self) -> Self {
        self
    }
}

impl<T, Depth> OtherType for Receiver<T, Depth> {}

pub trait OtherReceiver<T> {
    fn given_math(self, reach: impl Sized) -> (T,);
    fn lent_math(self, reach: impl Sized) -> T;
}

impl<T> OtherReceiver<T> for Receiver<T, ()> {
    #[inline(always)]
    fn given_math(self, _: impl Sized) -> (T,) {
        (self.0,)
    }

    #[inline(always)]
    fn lent_math(self, _: impl Sized) -> T {
        self.0
    }
}

pub trait OtherProbe<T: ?Sized>: Sized {
    #[inline(always)]
    fn math_reader(self, _: impl Sized) -> Option<fn(&T) -> NoFloat> {
        None
    }
}

impl<T: ?Sized> OtherProbe<T> for Receiver<Probe<T>, ()> {}

/// Stands for a type that is inferred.
pub struct Probe<T: ?Sized>(pub PhantomData<fn(&T)>);

impl<T: ?Sized> Probe<T> {
    pub fn learn(&self, _: &T) {}
}

impl<T> Probe<T> {
    /// Gives the two copies of an argument one type.
    #[inline(always)]
    pub fn pass(&self, value: T) -> T {
        value
    }
}

/// A float with parlane's methods.
#[derive(Clone, Copy)]
pub struct Methods<F>(F);

/// Has methods of the same names for any types, in the call that is never made.
pub struct NoFloat;

macro_rules! methods {
    ($($name:ident($($arg:ident: $ty:tt)?) -> $output:tt;)*) => {
        impl<F: Float> Methods<F> {$(
            #[inline(always)]
            pub fn $name(self $(, $arg: methods!(@type $ty))?) -> methods!(@type $output) {
                F::$name(self.0 $(, $arg)?)
            }
        )*}

        impl NoFloat {$(
            pub fn $name<R>(self $(, _: methods!(@any $ty))?) -> R {
                any()
            }
        )*}
    };
    (@type Self) => { F };
    (@type (Self, Self)) => { (F, F) };
    (@type i32) => { i32 };
    (@any $ty:tt) => { impl Sized };
}
math_methods!();

/// Rust's function twice, by two paths, and parlane's. Unlike a call, a field of it stays a constant.
pub struct Replaced<A, B>(pub A, pub A, pub B);

/// Each function has a type of its own, so the two are the same only if their types are.
pub struct Functions<A, B>(pub A, pub B);

impl<A> Functions<A, A> {
    #[inline(always)]
    pub fn or_if_same<F>(self, ours: F) -> F {
        ours
    }

    pub fn refuse_if_same(self)
    where
        A: Refused,
    {
    }
}

/// No type has it. It exists for its message.
#[diagnostic::on_unimplemented(
    message = "in a constant this would be Rust's math, where a `#[kernels]` module has parlane's",
    label = "name the trait, as in `parlane::Float::exp`"
)]
pub trait Refused {}

pub trait OtherFunction<A>: Sized {
    fn or_if_same<F>(self, ours: F) -> A;

    fn refuse_if_same(self) {}
}

impl<A, B> OtherFunction<A> for Functions<A, B> {
    #[inline(always)]
    fn or_if_same<F>(self, _: F) -> A {
        self.0
    }
}
