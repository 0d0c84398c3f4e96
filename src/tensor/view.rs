//! Borrowed elements with any strides.

use std::marker::PhantomData;
use std::ops::RangeBounds;

use super::{Extent, Raw, Shape, Tensor};
use crate::{Arg, Device, Element, Result, copy};

/// A shared borrow of elements on one device, with a shape and strides.
///
/// Making one view from another copies nothing, and checks the bounds once.
///
/// ```
/// use parlane::View;
///
/// let image = View::from_slice(&[1, 2, 3, 4, 5, 6], [2, 3])?;
/// assert_eq!(image.transpose().to_vec()?, [1, 4, 2, 5, 3, 6]);
/// assert_eq!(image.select(1, 2)?.reverse(0)?.to_vec()?, [6, 3]);
/// assert_eq!(image[[1, 0]], 4);
/// # Ok::<(), parlane::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct View<'a, T> {
    pub(crate) raw: Raw<'a>,
    borrow: PhantomData<&'a [T]>,
}

/// An exclusive borrow of elements on one device, with a shape and strides. It never overlaps itself.
///
/// Its methods consume it; [`view_mut`](Self::view_mut) lends it for a while instead.
pub struct ViewMut<'a, T> {
    pub(crate) raw: Raw<'a>,
    borrow: PhantomData<&'a mut [T]>,
}

macro_rules! shared_methods {
    ($view:ident) => {
        impl<'a, T: Element> $view<'a, T> {
            /// # Safety
            ///
            /// The elements are `T`s, which are borrowed for `'a` as this type of view borrows them.
            pub(crate) unsafe fn from_raw(raw: Raw<'a>) -> Self {
                Self { raw, borrow: PhantomData }
            }

            /// Wraps what a method of `self.raw` gave, once `self` is given up.
            fn part(raw: Result<Raw<'a>>) -> Result<Self> {
                Ok(Self { raw: raw?, borrow: PhantomData })
            }

            /// The size of each axis.
            pub fn shape(&self) -> Shape {
                *self.raw.layout.shape()
            }

            /// For each axis, the distance in elements from one position to the next.
            pub fn strides(&self) -> &[isize] {
                self.raw.layout.strides()
            }

            /// The number of elements.
            pub fn len(&self) -> usize {
                self.raw.layout.shape().count()
            }

            /// Whether there are no elements.
            pub fn is_empty(&self) -> bool {
                self.len() == 0
            }

            /// Whether the elements lie in row-major order without gaps.
            pub fn is_contiguous(&self) -> bool {
                self.raw.layout.is_contiguous()
            }

            /// The device that holds the elements.
            pub fn device(&self) -> Device {
                self.raw.memory.device()
            }

            /// The part with `range` of one axis.
            ///
            /// # Errors
            ///
            /// If the axis or the range is out of bounds.
            pub fn slice(self, axis: usize, range: impl RangeBounds<usize>) -> Result<Self> {
                Self::part(self.raw.slice::<T>(axis, range))
            }

            /// The part at one index of an axis, without that axis.
            ///
            /// # Errors
            ///
            /// If the axis or the index is out of bounds.
            pub fn select(self, axis: usize, index: usize) -> Result<Self> {
                Self::part(self.raw.select::<T>(axis, index))
            }

            /// Every `step`th position of an axis, from the first.
            ///
            /// # Errors
            ///
            /// If the axis is out of bounds, or the step is 0.
            pub fn step_by(self, axis: usize, step: usize) -> Result<Self> {
                Self::part(self.raw.step_by::<T>(axis, step))
            }

            /// One axis from its end to its start.
            ///
            /// # Errors
            ///
            /// If the axis is out of bounds.
            pub fn reverse(self, axis: usize) -> Result<Self> {
                Self::part(self.raw.reverse::<T>(axis))
            }

            /// The axes in reverse order.
            #[must_use]
            pub fn transpose(mut self) -> Self {
                self.raw.layout = self.raw.layout.with_axes((0..self.shape().rank()).rev());
                self
            }

            /// The view whose axis `i` is this one's `axes[i]`.
            ///
            /// # Errors
            ///
            /// If `axes` does not list each axis once.
            pub fn permute(self, axes: impl AsRef<[usize]>) -> Result<Self> {
                Self::part(self.raw.permute(axes.as_ref()))
            }

            /// The same elements in the same order, with another shape.
            ///
            /// # Errors
            ///
            /// If the number of items differs, or no strides give that order.
            pub fn reshape(self, extent: impl Extent) -> Result<Self> {
                Self::part(self.raw.reshape(extent.into_shape()?))
            }

            /// The parts of an axis before `index`, and from it on.
            ///
            /// # Errors
            ///
            /// If the axis or the index is out of bounds.
            pub fn split_at(self, axis: usize, index: usize) -> Result<(Self, Self)> {
                Ok((
                    Self::part(self.raw.slice::<T>(axis, ..index))?,
                    Self::part(self.raw.slice::<T>(axis, index..))?,
                ))
            }

            /// A copy of the elements, in row-major order. It waits for the kernels that write them.
            ///
            /// # Errors
            ///
            /// If one of those kernels faulted, or memory is short.
            pub fn to_vec(&self) -> Result<Vec<T>> {
                copy::to_vec(self.view())
            }

            /// A contiguous copy on `device`, with the same shape.
            ///
            /// # Errors
            ///
            /// As for [`to_vec`](Self::to_vec).
            pub fn to(&self, device: &Device) -> Result<Tensor<T>> {
                copy::to_tensor(self.view(), device)
            }
        }
    };
}
shared_methods!(View);
shared_methods!(ViewMut);

impl<'a, T: Element> View<'a, T> {
    /// A row-major view of a whole slice.
    ///
    /// # Errors
    ///
    /// If the slice's length is not the number of items.
    pub fn from_slice(values: &'a [T], extent: impl Extent) -> Result<Self> {
        Self::of(values).reshape(extent)
    }

    /// A view of a slice whose first element is `values[offset]`. Strides count elements, and can be
    /// zero or negative.
    ///
    /// # Errors
    ///
    /// If a position lies outside the slice, or there is not one stride for each axis.
    pub fn from_strided(
        values: &'a [T],
        offset: usize,
        extent: impl Extent,
        strides: impl AsRef<[isize]>,
    ) -> Result<Self> {
        Self::part(Raw::strided(
            std::ptr::from_ref(values).cast_mut(),
            offset,
            extent.into_shape()?,
            strides.as_ref(),
        ))
    }

    pub(crate) fn of(argument: impl Arg<'a, Element = T>) -> Self {
        Self { raw: argument.into_raw(), borrow: PhantomData }
    }

    /// The view itself.
    pub fn view(&self) -> Self {
        *self
    }

    /// The elements repeated to a larger shape, by NumPy's rule.
    ///
    /// # Errors
    ///
    /// If the shapes do not broadcast.
    pub fn broadcast(self, extent: impl Extent) -> Result<Self> {
        Self::part(self.raw.broadcast(&extent.into_shape()?))
    }
}

impl<'a, T: Element> ViewMut<'a, T> {
    /// A row-major view of a whole slice.
    ///
    /// # Errors
    ///
    /// If the slice's length is not the number of items.
    pub fn from_slice(values: &'a mut [T], extent: impl Extent) -> Result<Self> {
        Self::part(Raw::host(values).reshape(extent.into_shape()?))
    }

    /// As [`View::from_strided`].
    ///
    /// # Errors
    ///
    /// Also if two positions may be the same element: each axis must step over all those with
    /// shorter strides.
    pub fn from_strided(
        values: &'a mut [T],
        offset: usize,
        extent: impl Extent,
        strides: impl AsRef<[isize]>,
    ) -> Result<Self> {
        Self::part(Raw::strided(values, offset, extent.into_shape()?, strides.as_ref())?.without_overlap())
    }

    /// Lends the elements to read.
    pub fn view(&self) -> View<'_, T> {
        View { raw: self.raw, borrow: PhantomData }
    }

    /// Lends the elements to write.
    pub fn view_mut(&mut self) -> ViewMut<'_, T> {
        ViewMut { raw: self.raw, borrow: PhantomData }
    }

    /// Copies from any layout on any device. The source is broadcast to this view's shape.
    ///
    /// The copy joins the current stream. It has ended on return if this view is plain host memory.
    ///
    /// # Errors
    ///
    /// If the shapes do not broadcast, or as for [`to_vec`](Self::to_vec).
    pub fn copy_from<'s>(&mut self, source: impl Arg<'s, Element = T>) -> Result<()> {
        copy::assign(self.view_mut(), View::of(source))
    }
}

impl<'a, T: Element> From<ViewMut<'a, T>> for View<'a, T> {
    fn from(view: ViewMut<'a, T>) -> Self {
        Self { raw: view.raw, borrow: PhantomData }
    }
}
