//! What can be passed for a buffer parameter.

use crate::tensor::Raw;
use crate::{Element, Tensor, View, ViewMut};

/// An argument that a kernel can read: for `&T`, `&[T]` and `Grid<T, N>`.
///
/// # Safety
///
/// Only parlane implements this trait. The elements stay valid and unchanged for `'a`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be read by a kernel",
    note = "pass `&tensor`, a `View`, `&slice` or `&vec`"
)]
pub unsafe trait Arg<'a> {
    /// The type of the elements.
    type Element: Element;

    #[doc(hidden)]
    fn into_raw(self) -> Raw<'a>;
}

/// An argument that a kernel can write: for `&mut T` and `&[Atomic<T>]`, and as an output.
///
/// # Safety
///
/// Only parlane implements this trait. The elements are distinct, and nothing else touches them
/// for `'a`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be written by a kernel",
    note = "pass `&mut tensor`, a `ViewMut`, `&mut slice` or `&mut vec`"
)]
pub unsafe trait ArgMut<'a>: Arg<'a> {}

macro_rules! arguments {
    ($($(const $n:ident)? |$this:ident: $ty:ty| $shared:expr, $exclusive:expr;)*) => {$(
        // SAFETY: the shared borrow keeps the elements alive and unchanged.
        unsafe impl<'a, T: Element $(, const $n: usize)?> Arg<'a> for &'a $ty {
            type Element = T;

            #[inline]
            fn into_raw(self) -> Raw<'a> {
                let $this = self;
                $shared
            }
        }

        // SAFETY: the exclusive borrow keeps everything else away from the elements.
        unsafe impl<'a, T: Element $(, const $n: usize)?> Arg<'a> for &'a mut $ty {
            type Element = T;

            #[inline]
            fn into_raw(self) -> Raw<'a> {
                let $this = self;
                $exclusive
            }
        }

        // SAFETY: as above, and none of these types repeats an element.
        unsafe impl<'a, T: Element $(, const $n: usize)?> ArgMut<'a> for &'a mut $ty {}
    )*};
}

#[inline]
fn shared<'a, T>(slice: &'a [T]) -> Raw<'a> {
    Raw::host(std::ptr::from_ref(slice).cast_mut())
}

#[inline]
fn exclusive<'a, T>(slice: &'a mut [T]) -> Raw<'a> {
    Raw::host(slice)
}

arguments! {
    |tensor: Tensor<T>| tensor.raw(), tensor.raw();
    |slice: [T]| shared(slice), exclusive(slice);
    |vec: Vec<T>| shared(vec), exclusive(vec);
    |boxed: Box<[T]>| shared(boxed), exclusive(boxed);
    const N |array: [T; N]| shared(array), exclusive(array);
}

macro_rules! views {
    ($($(#[$writes:ident])? $ty:ty;)*) => {$(
        // SAFETY: the view borrows its elements for at least `'a`, and is itself given up or lent for as long.
        unsafe impl<'a, 'v: 'a, T: Element> Arg<'a> for $ty {
            type Element = T;

            #[inline]
            fn into_raw(self) -> Raw<'a> {
                self.raw
            }
        }

        views!(@ $($writes)? $ty);
    )*};
    (@ writes $ty:ty) => {
        // SAFETY: as above, the borrow is exclusive, and a `ViewMut` repeats no element.
        unsafe impl<'a, 'v: 'a, T: Element> ArgMut<'a> for $ty {}
    };
    (@ $ty:ty) => {};
}

views! {
    View<'v, T>;
    &'a View<'v, T>;
    &'a ViewMut<'v, T>;
    #[writes] ViewMut<'v, T>;
    #[writes] &'a mut ViewMut<'v, T>;
}
