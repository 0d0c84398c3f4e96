//! Gives parlane's math to a call whose types the macro does not know, and leaves every other call as it was.
//!
//! An inherent method comes before a trait's, and here exists only for the cases that are to change.
//!
//! - A value: `f().exp()` becomes `Receiver(f()).with_parlane_math().exp()`.
//! - A place must stay one, so `x.exp()` asks a [`Probe`] of its type, and then makes either call.
//! - A pointer finds the methods of [`KnownPointer`] or [`OtherPointer`] before those of its float.
//! - A path: `f32::exp` becomes `Functions(f32::exp, f32::exp).or_if_same(Float::exp)`.

#![allow(missing_docs, reason = "the module's documentation covers every item")]

use std::cell::{Ref, RefMut};
use std::marker::PhantomData;
use std::ops::Deref;
use std::rc::Rc;
use std::sync::{Arc, LazyLock, MutexGuard, RwLockReadGuard, RwLockWriteGuard};

use super::confirm::any;
use crate::Float;
use crate::number::math_methods;

/// A float with Rust's own methods. A generic `Float` has parlane's already.
pub trait Real: Float {}

impl Real for f32 {}
impl Real for f64 {}

pub struct Receiver<T>(pub T);

impl<F: Real> Receiver<F> {
    #[inline(always)]
    pub fn with_parlane_math(self) -> Methods<F> {
        Methods(self.0)
    }
}

pub trait OtherReceiver<T> {
    fn with_parlane_math(self) -> T;
}

impl<T> OtherReceiver<T> for Receiver<T> {
    #[inline(always)]
    fn with_parlane_math(self) -> T {
        self.0
    }
}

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

impl<F: Real> Probe<F> {
    #[inline(always)]
    pub fn float_reader(self) -> Option<impl FnOnce(&F) -> Methods<F>> {
        Some(|value: &F| Methods(*value))
    }
}

pub trait OtherProbe<T: ?Sized>: Sized {
    #[inline(always)]
    fn float_reader(self) -> Option<fn(&T) -> NoFloat> {
        None
    }
}

impl<T: ?Sized> OtherProbe<T> for Probe<T> {}

/// A float with parlane's methods.
pub struct Methods<F>(F);

/// Has methods of the same names for any types, in the call that is never made.
pub struct NoFloat;

/// No type has it. It exists for its message.
#[diagnostic::on_unimplemented(
    message = "through a `{Self}` this would be Rust's math, where a `#[kernels]` module has parlane's",
    label = "take the number out first, as in `(*x).exp()`"
)]
pub trait Refused {}

/// What `self` can be in a method that takes `&self`, and is found just before the float's.
pub trait LeadsTo<F> {
    fn float(this: &Self) -> F;
}

impl<F: Real> LeadsTo<F> for F {
    #[inline(always)]
    fn float(this: &Self) -> F {
        *this
    }
}

macro_rules! pointers {
    ($($pointer:ty),*) => {$(
        impl<F: Real> LeadsTo<F> for $pointer {
            #[inline(always)]
            fn float(this: &Self) -> F {
                **this
            }
        }
    )*};
}
pointers!(&mut F, Box<F>, Rc<F>, Arc<F>, Ref<'_, F>, RefMut<'_, F>, LazyLock<F>);
pointers!(MutexGuard<'_, F>, RwLockReadGuard<'_, F>, RwLockWriteGuard<'_, F>);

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

        pub trait KnownPointer<F: Real>: LeadsTo<F> {$(
            #[inline(always)]
            fn $name(&self $(, $arg: methods!(@type $ty))?) -> methods!(@type $output) {
                F::$name(Self::float(self) $(, $arg)?)
            }
        )*}

        /// Refuses any other pointer to a float. With `&self` these could hide a method of the pointer's own.
        pub trait OtherPointer<F: Real> {$(
            fn $name(&mut self $(, _: methods!(@type $ty))?) -> methods!(@type $output)
            where
                Self: Refused,
            {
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

impl<F: Real, T: LeadsTo<F>> KnownPointer<F> for T {}
impl<F: Real, T: Deref<Target = F>> OtherPointer<F> for T {}

/// Each function has a type of its own, so the two are the same only if their types are.
pub struct Functions<A, B>(pub A, pub B);

impl<A> Functions<A, A> {
    #[inline(always)]
    pub fn or_if_same<F>(self, ours: F) -> F {
        ours
    }
}

pub trait OtherFunction<A> {
    fn or_if_same<F>(self, ours: F) -> A;
}

impl<A, B> OtherFunction<A> for Functions<A, B> {
    #[inline(always)]
    fn or_if_same<F>(self, _: F) -> A {
        self.0
    }
}
