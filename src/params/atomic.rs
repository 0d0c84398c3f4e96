//! Elements that all items can update.

use std::cell::UnsafeCell;
use std::fmt;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};

use crate::Number;

/// A number that any item can update. A kernel takes them as `&[Atomic<T>]`.
///
/// Each operation is indivisible, and returns the value from before it. None orders other memory.
/// Integers wrap; floats take `min` and `max` as [`f32::min`] does, and of two zeros keep the cell's.
#[repr(transparent)]
pub struct Atomic<T>(UnsafeCell<T>);

// SAFETY: every access through a shared reference is atomic.
unsafe impl<T: AtomicNumber> Sync for Atomic<T> {}

/// A 32- or 64-bit number, which can be [`Atomic`]. This trait is sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be atomic",
    note = "use a 32- or 64-bit integer or float"
)]
pub trait AtomicNumber: Number + sealed::Operations {}

mod sealed {
    use super::Atomic;

    pub trait Operations: Sized {
        fn load(cell: &Atomic<Self>) -> Self;
        fn swap(cell: &Atomic<Self>, value: Self) -> Self;
        fn compare_and_swap(cell: &Atomic<Self>, current: Self, new: Self) -> Self;
        fn fetch_add(cell: &Atomic<Self>, value: Self) -> Self;
        fn fetch_sub(cell: &Atomic<Self>, value: Self) -> Self;
        fn fetch_min(cell: &Atomic<Self>, value: Self) -> Self;
        fn fetch_max(cell: &Atomic<Self>, value: Self) -> Self;
    }
}

impl<T: AtomicNumber> Atomic<T> {
    /// Sees a slice as atomics, for calling a kernel's function directly.
    pub fn from_mut_slice(values: &mut [T]) -> &[Self] {
        // SAFETY: `Atomic<T>` has the layout of `T`, and the exclusive borrow is given up for it.
        unsafe { &*(std::ptr::from_mut(values) as *const [Self]) }
    }

    /// The value.
    #[inline]
    pub fn load(&self) -> T {
        T::load(self)
    }

    /// Replaces the value.
    #[inline]
    pub fn store(&self, value: T) {
        T::swap(self, value);
    }

    /// Stores `new` if the value has the bits of `current`.
    #[inline]
    pub fn compare_and_swap(&self, current: T, new: T) -> T {
        T::compare_and_swap(self, current, new)
    }
}

macro_rules! updates {
    ($($name:ident $doc:literal),*) => {
        impl<T: AtomicNumber> Atomic<T> {$(
            #[doc = $doc]
            #[inline]
            pub fn $name(&self, value: T) -> T {
                T::$name(self, value)
            }
        )*}
    };
}

updates!(
    swap "Replaces the value, and returns the old one.",
    fetch_add "Adds to the value.",
    fetch_sub "Subtracts from the value.",
    fetch_min "Keeps the lesser of the two.",
    fetch_max "Keeps the greater of the two."
);

fn is_nan(number: impl PartialOrd) -> bool {
    number.partial_cmp(&number).is_none()
}

macro_rules! numbers {
    ($($kind:ident $ty:ident $cell:ident $bits:ident),*) => {$(
        impl AtomicNumber for $ty {}

        impl Atomic<$ty> {
            /// Applies an operation on the value's bits.
            #[inline(always)]
            fn with(&self, value: $ty, operation: impl FnOnce(&$cell, $bits) -> $bits) -> $ty {
                // SAFETY: the cell has the size and, on 64-bit targets, the alignment of the
                // atomic, and is reached through nothing else while it is shared.
                let cell = unsafe { $cell::from_ptr(self.0.get().cast()) };
                <$ty>::from_ne_bytes(operation(cell, $bits::from_ne_bytes(value.to_ne_bytes())).to_ne_bytes())
            }

            #[inline(always)]
            fn update(&self, change: impl Fn($ty) -> $ty) -> $ty {
                let change = |bits: $bits| $bits::from_ne_bytes(change(<$ty>::from_ne_bytes(bits.to_ne_bytes())).to_ne_bytes());
                self.with(<$ty>::default(), |cell, _| cell.update(Relaxed, Relaxed, change))
            }
        }

        impl sealed::Operations for $ty {
            #[inline]
            fn load(cell: &Atomic<Self>) -> Self {
                cell.with(Self::default(), |cell, _| cell.load(Relaxed))
            }
            #[inline]
            fn swap(cell: &Atomic<Self>, value: Self) -> Self {
                cell.with(value, |cell, bits| cell.swap(bits, Relaxed))
            }
            #[inline]
            fn compare_and_swap(cell: &Atomic<Self>, current: Self, new: Self) -> Self {
                let current = $bits::from_ne_bytes(current.to_ne_bytes());
                cell.with(new, |cell, new| cell.compare_exchange(current, new, Relaxed, Relaxed).unwrap_or_else(|seen| seen))
            }
            #[inline]
            fn fetch_min(cell: &Atomic<Self>, value: Self) -> Self {
                cell.update(|old| if value < old || is_nan(old) { value } else { old })
            }
            #[inline]
            fn fetch_max(cell: &Atomic<Self>, value: Self) -> Self {
                cell.update(|old| if value > old || is_nan(old) { value } else { old })
            }
            numbers!(@$kind fetch_add +);
            numbers!(@$kind fetch_sub -);
        }

        numbers!(@$kind $ty);
    )*};
    (@int $name:ident $op:tt) => {
        #[inline]
        fn $name(cell: &Atomic<Self>, value: Self) -> Self {
            cell.with(value, |cell, bits| cell.$name(bits, Relaxed))
        }
    };
    (@float $name:ident $op:tt) => {
        #[inline]
        fn $name(cell: &Atomic<Self>, value: Self) -> Self {
            cell.update(|old| old $op value)
        }
    };
    (@int $ty:ident) => {
        numbers!(@bitwise $ty: fetch_and "and", fetch_or "or", fetch_xor "exclusive or");
    };
    (@float $ty:ident) => {};
    (@bitwise $ty:ident: $($name:ident $doc:literal),*) => {
        impl Atomic<$ty> {$(
            #[doc = concat!("Applies a bitwise ", $doc, ".")]
            #[inline]
            pub fn $name(&self, value: $ty) -> $ty {
                self.with(value, |cell, bits| cell.$name(bits, Relaxed))
            }
        )*}
    };
}

numbers!(
    int i32 AtomicU32 u32, int u32 AtomicU32 u32, float f32 AtomicU32 u32,
    int i64 AtomicU64 u64, int u64 AtomicU64 u64, float f64 AtomicU64 u64, int usize AtomicU64 u64
);

impl<T: AtomicNumber> fmt::Debug for Atomic<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.load(), f)
    }
}
