//! Gives parlane's math to a call whose types the macro does not know.
//!
//! `x.exp()` becomes `Receiver(x).with_parlane_math().exp()`, and `f32::exp` becomes
//! `Functions(f32::exp, f32::exp).or_if_same(Float::exp)`. An inherent method comes before a trait's, and exists
//! only for the cases that are to change. The traits leave every other case as it was.

#![allow(missing_docs, reason = "the module's documentation covers every item")]

use std::cell::{Ref, RefMut};
use std::ops::Deref;
use std::rc::Rc;
use std::sync::{Arc, LazyLock, MutexGuard, RwLockReadGuard, RwLockWriteGuard};

use crate::Float;
use crate::number::math_methods;

pub struct Receiver<T>(pub T);

/// A float, or pointers to one that are known to have no math methods of their own.
#[diagnostic::on_unimplemented(
    message = "through a `{Self}` this would be Rust's math, where a `#[kernels]` module has parlane's",
    label = "take the number out first, as in `(*x).exp()`"
)]
pub trait Real {
    type Float: Float;

    fn value(&self) -> Self::Float;
}

macro_rules! reals {
    ($($ty:ty),*; $($reference:ty),*) => {
        $(impl Real for $ty {
            type Float = Self;

            #[inline(always)]
            fn value(&self) -> Self {
                *self
            }
        })*

        $(impl<T: Real> Real for $reference {
            type Float = T::Float;

            #[inline(always)]
            fn value(&self) -> T::Float {
                T::value(self)
            }
        })*
    };
}
reals!(
    f32, f64;
    &T, &mut T, Box<T>, Rc<T>, Arc<T>, Ref<'_, T>, RefMut<'_, T>, LazyLock<T>,
    MutexGuard<'_, T>, RwLockReadGuard<'_, T>, RwLockWriteGuard<'_, T>
);

impl<T: Real> Receiver<T> {
    #[inline(always)]
    pub fn with_parlane_math(self) -> Lent<T::Float> {
        Lent(Methods(self.0.value()))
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

/// It can be dereferenced, as the reference to another receiver is.
pub struct Lent<F>(Methods<F>);

impl<F> Deref for Lent<F> {
    type Target = Methods<F>;

    #[inline(always)]
    fn deref(&self) -> &Methods<F> {
        &self.0
    }
}

#[derive(Clone, Copy)]
pub struct Methods<F>(F);

macro_rules! methods {
    ($($name:ident($($arg:ident: $ty:tt)?) -> $output:tt;)*) => {
        impl<F: Float> Methods<F> {$(
            #[inline(always)]
            pub fn $name(self $(, $arg: methods!(@type $ty))?) -> methods!(@type $output) {
                F::$name(self.0 $(, $arg)?)
            }
        )*}

        /// Refuses any other pointer to a float. Taking `&mut self`, these come after the pointer's own methods, and
        /// just before the float's.
        pub trait OtherPointer<F: Float>: Deref<Target = F> {$(
            fn $name(&mut self $(, $arg: methods!(@type $ty))?) -> methods!(@type $output)
            where
                Self: Real,
            {
                F::$name(**self $(, $arg)?)
            }
        )*}
    };
    (@type Self) => { F };
    (@type (Self, Self)) => { (F, F) };
    (@type i32) => { i32 };
}
math_methods!();

impl<F: Float, T: Deref<Target = F>> OtherPointer<F> for T {}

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
