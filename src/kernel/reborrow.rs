//! Lets `vectorized!` reborrow a `&mut` variable, and move any other.
//!
//! Rust reborrows only where a parameter is known to be a `&mut`, and a kernel's parameters are
//! generic. So the macro writes `probe.passer().pass(x)`, with a [`Probe`] of `x`: the inherent `passer` exists for
//! `&mut` alone, and every other type has that of [`Moves`]. Both take `self`, so no other trait's can come
//! before them.

use std::marker::PhantomData;

/// Carries the type of a variable.
pub struct Probe<T>(PhantomData<T>);

/// Passes a `&mut` on, and leaves the variable usable.
pub struct Reborrow;

/// Passes a value on.
pub struct Move;

impl<T> Probe<T> {
    /// The probe for a type that is inferred.
    pub const NEW: Self = Self(PhantomData);

    /// The probe for this variable.
    #[inline(always)]
    pub fn of(_: &T) -> Self {
        Self::NEW
    }
}

impl<T: ?Sized> Probe<&mut T> {
    /// Chooses reborrowing.
    #[inline(always)]
    pub fn passer(self) -> Reborrow {
        Reborrow
    }
}

/// The choice for what is no `&mut`.
pub trait Moves: Sized {
    /// Chooses moving.
    #[inline(always)]
    fn passer(self) -> Move {
        Move
    }
}

impl<T> Moves for Probe<T> {}

impl Reborrow {
    #[inline(always)]
    pub fn pass<T: ?Sized>(self, value: &mut T) -> &mut T {
        value
    }
}

impl Move {
    #[inline(always)]
    pub fn pass<T>(self, value: T) -> T {
        value
    }
}
