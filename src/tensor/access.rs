//! Elements as the host sees them: indexing, iteration and printing.

use std::marker::PhantomData;
use std::{fmt, ops, slice};

use super::{Layout, Raw, Tensor, View, ViewMut};
use crate::{Element, Error, Result};

/// An axis longer than this prints only its ends.
const PRINTED: usize = 8;
/// The most elements that are printed in all.
const MOST_PRINTED: usize = 1024;

impl Raw<'_> {
    /// The element at a position, once the host may touch it.
    fn element<T>(&self, at: &[usize], write: bool) -> Result<*mut T> {
        let shape = self.layout.shape();
        if at.len() != shape.rank() || at.iter().zip(shape.iter()).any(|(at, size)| at >= size) {
            return Err(Error::Shape(format!("the position {at:?} is out of bounds for the shape {shape}")));
        }
        self.memory.reach_from_host(write)?;
        Ok(self.ptr.cast::<T>().wrapping_offset(self.layout.offset(at)))
    }

    /// All the elements, once the host may touch them.
    fn elements<T>(&self, write: bool) -> Result<*mut T> {
        if !self.layout.is_contiguous() {
            let (shape, strides) = (self.layout.shape(), self.layout.strides());
            return Err(Error::Shape(format!(
                "the shape {shape} with strides {strides:?} is not contiguous; use `iter` or `to_vec`"
            )));
        }
        self.memory.reach_from_host(write).map(|()| self.ptr.cast())
    }

    fn positions<T>(&self, write: bool) -> Result<Positions<T>> {
        self.memory.reach_from_host(write)?;
        Ok(Positions {
            first: self.ptr.cast(),
            layout: self.layout.merged(),
            left: 0..self.layout.shape().count(),
        })
    }
}

impl<'a, T: Element> View<'a, T> {
    /// The element at a position. Indexing with `[[row, col]]` does the same, and panics on an error.
    ///
    /// # Errors
    ///
    /// If the position is out of bounds, or the host cannot see the memory.
    pub fn get(&self, at: impl AsRef<[usize]>) -> Result<&'a T> {
        // SAFETY: it is one of the elements that are borrowed for `'a`, and no GPU work writes it.
        Ok(unsafe { &*self.raw.element(at.as_ref(), false)? })
    }

    /// The elements, without a copy.
    ///
    /// # Errors
    ///
    /// If they are not contiguous, or the host cannot see them.
    pub fn as_slice(&self) -> Result<&'a [T]> {
        // SAFETY: these are the elements that are borrowed for `'a`, and no GPU work writes them.
        Ok(unsafe { slice::from_raw_parts(self.raw.elements(false)?, self.len()) })
    }

    /// The elements in row-major order.
    ///
    /// # Errors
    ///
    /// If the host cannot see them.
    pub fn iter(&self) -> Result<Iter<'a, T>> {
        Ok(Iter(self.raw.positions(false)?, PhantomData))
    }
}

impl<'a, T: Element> ViewMut<'a, T> {
    /// As [`View::get`].
    ///
    /// # Errors
    ///
    /// If the position is out of bounds, or the host cannot see the memory.
    pub fn get_mut(&mut self, at: impl AsRef<[usize]>) -> Result<&mut T> {
        // SAFETY: it is one of the elements that `self` lends, and no GPU work touches it.
        Ok(unsafe { &mut *self.raw.element(at.as_ref(), true)? })
    }

    /// The elements, without a copy.
    ///
    /// # Errors
    ///
    /// If they are not contiguous, or the host cannot see them.
    pub fn into_slice(self) -> Result<&'a mut [T]> {
        // SAFETY: these are the elements that `self` gives up, and no GPU work touches them.
        Ok(unsafe { slice::from_raw_parts_mut(self.raw.elements(true)?, self.len()) })
    }

    /// The elements in row-major order.
    ///
    /// # Errors
    ///
    /// If the host cannot see them.
    pub fn iter_mut(&mut self) -> Result<IterMut<'_, T>> {
        Ok(IterMut(self.raw.positions(true)?, PhantomData))
    }
}

#[derive(Clone, Debug)]
struct Positions<T> {
    first: *mut T,
    layout: Layout,
    left: ops::Range<usize>,
}

// SAFETY: the iterators stand for borrows of elements, and say which kind by their `PhantomData`.
unsafe impl<T: Element> Send for Positions<T> {}
// SAFETY: as for `Send`.
unsafe impl<T: Element> Sync for Positions<T> {}

impl<T> Positions<T> {
    fn at(&self, flat: usize) -> *mut T {
        self.first.wrapping_offset(self.layout.offset_of(flat))
    }
}

/// The elements of a [`View`], in row-major order.
#[derive(Clone, Debug)]
pub struct Iter<'a, T>(Positions<T>, PhantomData<&'a T>);

/// The elements of a [`ViewMut`], in row-major order.
#[derive(Debug)]
pub struct IterMut<'a, T>(Positions<T>, PhantomData<&'a mut T>);

macro_rules! iterator {
    ($name:ident $($mut:tt)?) => {
        impl<'a, T> Iterator for $name<'a, T> {
            type Item = &'a $($mut)? T;

            fn next(&mut self) -> Option<Self::Item> {
                // SAFETY: each position comes once, and a mutable view does not repeat an element.
                self.0.left.next().map(|flat| unsafe { &$($mut)? *self.0.at(flat) })
            }

            fn size_hint(&self) -> (usize, Option<usize>) {
                self.0.left.size_hint()
            }
        }

        impl<T> DoubleEndedIterator for $name<'_, T> {
            fn next_back(&mut self) -> Option<Self::Item> {
                // SAFETY: as in `next`.
                self.0.left.next_back().map(|flat| unsafe { &$($mut)? *self.0.at(flat) })
            }
        }

        impl<T> ExactSizeIterator for $name<'_, T> {}
        impl<T> std::iter::FusedIterator for $name<'_, T> {}
    };
}
iterator!(Iter);
iterator!(IterMut mut);

#[track_caller]
fn found<R>(outcome: Result<R>) -> R {
    match outcome {
        Ok(element) => element,
        Err(error) => panic!("{error}"),
    }
}

macro_rules! shared_impls {
    ($($name:ident $ty:ty),*) => {$(
        impl<T: Element, const N: usize> ops::Index<[usize; N]> for $ty {
            type Output = T;

            #[track_caller]
            fn index(&self, at: [usize; N]) -> &T {
                found(self.view().get(at))
            }
        }

        /// Elements on a GPU are not fetched, so only their shape is shown.
        impl<T: Element + fmt::Debug> fmt::Debug for $ty {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{} {} on {}", stringify!($name), self.shape(), self.device())?;
                if self.device().is_cuda() || self.is_empty() {
                    return Ok(());
                }
                f.write_str(if self.shape().rank() > 1 { "\n" } else { " " })?;
                print(self.view(), 1, &mut { MOST_PRINTED }, f)
            }
        }
    )*};
}
shared_impls!(Tensor Tensor<T>, View View<'_, T>, ViewMut ViewMut<'_, T>);

impl<T: Element, const N: usize> ops::IndexMut<[usize; N]> for ViewMut<'_, T> {
    #[track_caller]
    fn index_mut(&mut self, at: [usize; N]) -> &mut T {
        found(self.get_mut(at))
    }
}

impl<T: Element, const N: usize> ops::IndexMut<[usize; N]> for Tensor<T> {
    #[track_caller]
    fn index_mut(&mut self, at: [usize; N]) -> &mut T {
        // SAFETY: it is one of the tensor's elements, which are borrowed exclusively.
        unsafe { &mut *found(self.raw().element(&at, true)) }
    }
}

fn print<T: Element + fmt::Debug>(
    view: View<'_, T>,
    depth: usize,
    budget: &mut usize,
    f: &mut fmt::Formatter<'_>,
) -> fmt::Result {
    let Some(&len) = view.shape().first() else {
        *budget -= 1;
        return view.get([]).map_or(Ok(()), |element| element.fmt(f));
    };
    let between = if view.shape().rank() == 1 { ", ".to_owned() } else { format!(",\n{:depth$}", "") };
    let mut index = 0;
    while index < len {
        f.write_str(if index == 0 { "[" } else { &between })?;
        if *budget == 0 || (len > PRINTED && index == PRINTED / 2) {
            f.write_str("...")?;
            index = if *budget == 0 { len } else { len - PRINTED / 2 };
        } else {
            print(view.select(0, index).map_err(|_| fmt::Error)?, depth + 1, budget, f)?;
            index += 1;
        }
    }
    f.write_str("]")
}
