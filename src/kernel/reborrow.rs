//! Lets `vectorized!` reborrow a `&mut` variable, and move any other.
//!
//! Rust reborrows only where a parameter is known to be a `&mut`, and a kernel's parameters are
//! generic. So the macro writes `Probe::of(&x).passer().pass(x)`: the inherent `passer` exists for
//! `&mut` alone, and every other type reaches the one behind `Deref`.

use std::{marker::PhantomData, ops::Deref};

/// Carries the type of a variable.
pub struct Probe<T>(PhantomData<T>);

/// Passes a `&mut` on, and leaves the variable usable.
pub struct Reborrow;

/// Passes a value on.
pub struct Move;

impl<T> Probe<T> {
    /// The probe for this variable.
    #[inline(always)]
    pub fn of(_: &T) -> Self {
        Self(PhantomData)
    }
}

impl<T: ?Sized> Probe<&mut T> {
    /// Chooses reborrowing.
    #[inline(always)]
    pub fn passer(&self) -> Reborrow {
        Reborrow
    }
}

impl<T> Deref for Probe<T> {
    type Target = Move;

    #[inline(always)]
    fn deref(&self) -> &Move {
        &Move
    }
}

impl Reborrow {
    #[inline(always)]
    pub fn pass<T: ?Sized>(self, value: &mut T) -> &mut T {
        value
    }
}

impl Move {
    #[inline(always)]
    pub fn passer(&self) -> Self {
        Self
    }

    #[inline(always)]
    pub fn pass<T>(self, value: T) -> T {
        value
    }
}
