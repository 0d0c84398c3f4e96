//! The sizes of an index space.

use std::{fmt, ops::Deref};

use crate::{Error, Result};

/// The most axes that a shape can have.
pub const MAX_RANK: usize = 8;

/// The sizes of up to [`MAX_RANK`] axes, outermost first. It dereferences to a slice of them, so
/// `len()` is the rank; [`count`](Self::count) is the number of items.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Shape {
    /// Entries past the rank are 0, so that the derived traits compare only what counts.
    dims: [usize; MAX_RANK],
    len: usize,
    rank: u8,
}

impl Shape {
    /// The shape of one item.
    pub(crate) const POINT: Self = Self { dims: [0; MAX_RANK], len: 1, rank: 0 };

    /// A shape with these sizes. No sizes give the shape of one item.
    ///
    /// # Errors
    ///
    /// If there are more than [`MAX_RANK`] sizes, or they multiply to more than `isize::MAX`.
    #[inline]
    pub fn new(sizes: &[usize]) -> Result<Self> {
        // Empty axes are left out of the product, so that every stride fits too.
        let room = sizes.iter().try_fold(1usize, |len, &size| len.checked_mul(size.max(1)));
        if sizes.len() > MAX_RANK || room.is_none_or(|len| len > isize::MAX as usize) {
            return Err(Self::refuse(sizes));
        }
        let mut dims = [0; MAX_RANK];
        dims[..sizes.len()].copy_from_slice(sizes);
        Ok(Self { dims, len: sizes.iter().product(), rank: sizes.len() as u8 })
    }

    /// The shape of a slice.
    #[inline]
    pub(crate) fn flat(len: usize) -> Self {
        Self { dims: [len, 0, 0, 0, 0, 0, 0, 0], len, rank: 1 }
    }

    /// Refuses the shape of a slice of empty elements, if that is longer than `new` allows.
    #[inline]
    pub(crate) fn check_count(&self) -> Result<()> {
        if self.len > isize::MAX as usize { Err(Self::refuse(self.dims())) } else { Ok(()) }
    }

    #[cold]
    fn refuse(sizes: &[usize]) -> Error {
        Error::Shape(match sizes.len() {
            rank if rank > MAX_RANK => {
                format!("the shape {sizes:?} has rank {rank}, but the limit is {MAX_RANK}")
            }
            _ => format!("the shape {sizes:?} is too large: its number of items overflows"),
        })
    }

    /// The size of each axis.
    #[inline]
    pub fn dims(&self) -> &[usize] {
        &self.dims[..self.rank()]
    }

    /// The number of axes.
    #[inline]
    pub fn rank(&self) -> usize {
        self.rank.into()
    }

    /// The number of items: the product of the sizes.
    #[inline]
    pub fn count(&self) -> usize {
        self.len
    }

    /// `==`, which for rank 1 looks at no more than it must.
    #[inline(always)]
    pub(crate) fn is(&self, other: &Self) -> bool {
        self.rank == other.rank && self.len == other.len && (self.rank < 2 || self.dims == other.dims)
    }

    /// The position of the item with that flat index, which must be below `count`.
    #[inline]
    pub(crate) fn position(&self, mut flat: usize) -> [usize; MAX_RANK] {
        let mut at = [0; MAX_RANK];
        for axis in (1..self.rank()).rev() {
            (flat, at[axis]) = (flat / self.dims[axis], flat % self.dims[axis]);
        }
        at[0] = flat;
        at
    }
}

impl Deref for Shape {
    type Target = [usize];

    #[inline]
    fn deref(&self) -> &[usize] {
        self.dims()
    }
}

impl AsRef<[usize]> for Shape {
    fn as_ref(&self) -> &[usize] {
        self.dims()
    }
}

impl fmt::Debug for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}", self.dims())
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

/// What can be given as a shape: `n`, `[rows, cols]`, a slice or `Vec` of sizes, or a [`Shape`].
pub trait Extent {
    /// The shape.
    ///
    /// # Errors
    ///
    /// As for [`Shape::new`].
    fn into_shape(self) -> Result<Shape>;
}

impl Extent for usize {
    #[inline]
    fn into_shape(self) -> Result<Shape> {
        Shape::new(&[self])
    }
}

impl Extent for Shape {
    #[inline]
    fn into_shape(self) -> Result<Shape> {
        Ok(self)
    }
}

impl Extent for &Shape {
    #[inline]
    fn into_shape(self) -> Result<Shape> {
        Ok(*self)
    }
}

macro_rules! sizes {
    ($(<$(const $n:ident)?> $ty:ty),*) => {$(
        impl<$(const $n: usize)?> Extent for $ty {
            #[inline]
            fn into_shape(self) -> Result<Shape> {
                Shape::new(&self[..])
            }
        }

        impl<$(const $n: usize)?> PartialEq<$ty> for Shape {
            fn eq(&self, sizes: &$ty) -> bool {
                self.dims() == &sizes[..]
            }
        }
    )*};
}

sizes!(<const N> [usize; N], <const N> &[usize; N], <> &[usize], <> Vec<usize>, <> &Vec<usize>);
