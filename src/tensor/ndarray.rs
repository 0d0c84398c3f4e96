//! ndarray's arrays and views as arguments, without a copy.

use ndarray::{ArrayBase, ArrayRef, ArrayView, ArrayViewMut, Data, DataMut, Dimension};

use super::{Layout, Memory, Raw, Shape, View, ViewMut};
use crate::{Arg, ArgMut, Element, Error, Result};

fn raw<'a, T>(first: *const T, dims: &[usize], strides: &[isize]) -> Result<Raw<'a>> {
    Ok(Raw {
        ptr: first.cast_mut().cast(),
        layout: Layout::strided(Shape::new(dims)?, strides),
        memory: Memory::Host,
    })
}

/// Fails if the rank is above [`MAX_RANK`](crate::MAX_RANK).
impl<'a, T: Element, D: Dimension> TryFrom<ArrayView<'a, T, D>> for View<'a, T> {
    type Error = Error;

    fn try_from(array: ArrayView<'a, T, D>) -> Result<Self> {
        // SAFETY: these are the elements that the array borrows for `'a`.
        Ok(unsafe { Self::from_raw(raw(array.as_ptr(), array.shape(), array.strides())?) })
    }
}

/// Fails if the rank is above [`MAX_RANK`](crate::MAX_RANK).
impl<'a, T: Element, D: Dimension> TryFrom<ArrayViewMut<'a, T, D>> for ViewMut<'a, T> {
    type Error = Error;

    fn try_from(mut array: ArrayViewMut<'a, T, D>) -> Result<Self> {
        // SAFETY: these are the elements that the array borrows for `'a`, and it repeats none.
        Ok(unsafe { Self::from_raw(raw(array.as_mut_ptr(), array.shape(), array.strides())?) })
    }
}

/// Binding cannot fail, so an array of too high a rank becomes an argument that every launch refuses.
fn argument<T>(converted: Result<Raw<'_>>, rank: usize) -> Raw<'_> {
    converted.unwrap_or(Raw { memory: Memory::TooManyAxes(rank), ..Raw::host::<T>(&mut []) })
}

// SAFETY: the view borrows its elements for `'a`.
unsafe impl<'a, T: Element, D: Dimension> Arg<'a> for ArrayView<'a, T, D> {
    type Element = T;

    fn into_raw(self) -> Raw<'a> {
        let rank = self.ndim();
        argument::<T>(View::try_from(self).map(|view| view.raw), rank)
    }
}

// SAFETY: as above.
unsafe impl<'a, T: Element, D: Dimension> Arg<'a> for ArrayViewMut<'a, T, D> {
    type Element = T;

    fn into_raw(self) -> Raw<'a> {
        let rank = self.ndim();
        argument::<T>(ViewMut::try_from(self).map(|view| view.raw), rank)
    }
}

// SAFETY: the borrow is exclusive, and ndarray's mutable views repeat no element.
unsafe impl<'a, T: Element, D: Dimension> ArgMut<'a> for ArrayViewMut<'a, T, D> {}

macro_rules! references {
    ($([$($shared:tt)*] [$($exclusive:tt)*] $array:ty;)*) => {$(
        // SAFETY: it stands for its view.
        unsafe impl<'a, T: Element, D: Dimension, $($shared)*> Arg<'a> for &'a $array {
            type Element = T;

            fn into_raw(self) -> Raw<'a> {
                self.view().into_raw()
            }
        }

        // SAFETY: it stands for its mutable view, which makes shared data unique first.
        unsafe impl<'a, T: Element, D: Dimension, $($exclusive)*> Arg<'a> for &'a mut $array {
            type Element = T;

            fn into_raw(self) -> Raw<'a> {
                self.view_mut().into_raw()
            }
        }

        // SAFETY: as above.
        unsafe impl<'a, T: Element, D: Dimension, $($exclusive)*> ArgMut<'a> for &'a mut $array {}
    )*};
}
references! {
    [S: Data<Elem = T>] [S: DataMut<Elem = T>] ArrayBase<S, D>;
    [] [] ArrayRef<T, D>;
}
