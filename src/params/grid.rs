//! A whole buffer of any rank, as a kernel sees it.

use std::ops::{self, Bound, RangeBounds};
use std::{fmt, marker::PhantomData};

use crate::{Error, Index, Result, Shape};

/// A whole tensor or view of rank `N`, which a kernel can read anywhere: `image[[row, col]]`.
///
/// What panics on the host is a fault in a kernel.
pub struct Grid<'a, T, const N: usize> {
    /// Every position within `dims` is an element that is borrowed for `'a`.
    ptr: *const T,
    dims: [usize; N],
    strides: [isize; N],
    borrow: PhantomData<&'a T>,
}

// SAFETY: a grid is a shared borrow of its elements.
unsafe impl<T: Sync, const N: usize> Send for Grid<'_, T, N> {}
// SAFETY: as for `Send`.
unsafe impl<T: Sync, const N: usize> Sync for Grid<'_, T, N> {}

impl<'a, T, const N: usize> Grid<'a, T, N> {
    /// A row-major grid over a slice, for calling a kernel's function directly.
    ///
    /// # Errors
    ///
    /// If the slice's length is not the product of the sizes.
    pub fn from_slice(values: &'a [T], dims: [usize; N]) -> Result<Self> {
        let shape = Shape::new(&dims)?;
        if shape.count() != values.len() {
            return Err(Error::Shape(format!("a slice of {} does not have the shape {shape}", values.len())));
        }
        let strides = std::array::from_fn(|axis| dims[axis + 1..].iter().product::<usize>() as isize);
        // SAFETY: row-major strides over this shape reach just the slice's elements.
        Ok(unsafe { Self::from_raw(values.as_ptr(), dims, strides) })
    }

    /// # Safety
    ///
    /// Every position within `dims` is an element that stays valid and unchanged for `'a`.
    #[inline(always)]
    pub(crate) unsafe fn from_raw(ptr: *const T, dims: [usize; N], strides: [isize; N]) -> Self {
        Self { ptr, dims, strides, borrow: PhantomData }
    }

    /// The size of each axis.
    #[inline(always)]
    pub fn shape(self) -> [usize; N] {
        self.dims
    }

    /// The size of one axis.
    ///
    /// # Panics
    ///
    /// If the axis is `N` or more.
    #[inline(always)]
    pub fn dim(self, axis: usize) -> usize {
        self.dims[axis]
    }

    /// The number of elements.
    #[inline(always)]
    pub fn len(self) -> usize {
        self.dims.iter().product()
    }

    /// Whether there are no elements.
    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// The element at that position, if it is in bounds.
    #[inline(always)]
    pub fn get(self, at: [usize; N]) -> Option<&'a T> {
        let mut offset = 0;
        for ((at, size), stride) in at.into_iter().zip(self.dims).zip(self.strides) {
            if at >= size {
                return None;
            }
            offset += at as isize * stride;
        }
        // SAFETY: the position is within `dims`.
        Some(unsafe { &*self.ptr.offset(offset) })
    }

    /// The part with `range` of one axis.
    ///
    /// # Panics
    ///
    /// If the axis or the range is out of bounds.
    #[inline]
    pub fn slice(mut self, axis: usize, range: impl RangeBounds<usize>) -> Self {
        let after = |&index: &usize| index.saturating_add(1);
        let start = match range.start_bound() {
            Bound::Included(&start) => start,
            Bound::Excluded(start) => after(start),
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(end) => after(end),
            Bound::Excluded(&end) => end,
            Bound::Unbounded => self.dims[axis],
        };
        assert!(
            start <= end && end <= self.dims[axis],
            "{start}..{end} is out of bounds for axis {axis} of {:?}",
            self.dims
        );
        self.ptr = self.ptr.wrapping_offset((start as isize).wrapping_mul(self.strides[axis]));
        self.dims[axis] = end - start;
        self
    }
}

macro_rules! select {
    ($($rank:literal)*) => {$(
        impl<'a, T> Grid<'a, T, $rank> {
            /// The part at one index of an axis, without that axis.
            ///
            /// # Panics
            ///
            /// If the axis or the index is out of bounds.
            #[inline]
            pub fn select(self, axis: usize, index: usize) -> Grid<'a, T, { $rank - 1 }> {
                let Self { ptr, dims, strides, borrow } = self.slice(axis, index..=index);
                let old = |new: usize| new + usize::from(new >= axis);
                let dims = std::array::from_fn(|new| dims[old(new)]);
                let strides = std::array::from_fn(|new| strides[old(new)]);
                Grid { ptr, dims, strides, borrow }
            }
        }
    )*};
}

select!(2 3 4 5 6 7 8);

impl<T, const N: usize> ops::Index<[usize; N]> for Grid<'_, T, N> {
    type Output = T;

    #[inline(always)]
    fn index(&self, at: [usize; N]) -> &T {
        match self.get(at) {
            Some(element) => element,
            None => out_of_bounds(at, self.dims),
        }
    }
}

#[cold]
fn out_of_bounds<const N: usize>(at: [usize; N], dims: [usize; N]) -> ! {
    panic!("the position {at:?} is out of bounds for the shape {dims:?}")
}

impl<T, const N: usize> ops::Index<Index<N>> for Grid<'_, T, N> {
    type Output = T;

    #[inline(always)]
    fn index(&self, at: Index<N>) -> &T {
        &self[at.coords()]
    }
}

impl<T, const N: usize> Clone for Grid<'_, T, N> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, const N: usize> Copy for Grid<'_, T, N> {}

impl<T, const N: usize> fmt::Debug for Grid<'_, T, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Grid {:?}", self.dims)
    }
}
