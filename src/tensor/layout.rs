//! How positions map to memory.

use super::{MAX_RANK, Shape};

/// A shape, and for each axis the distance in elements from one position to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Layout {
    shape: Shape,
    strides: [isize; MAX_RANK],
    contiguous: bool,
}

impl Layout {
    /// Row-major order without gaps.
    pub fn contiguous(shape: Shape) -> Self {
        let mut strides = [0; MAX_RANK];
        let mut step = 1;
        for axis in (0..shape.rank()).rev() {
            strides[axis] = step;
            step *= shape[axis].max(1) as isize;
        }
        Self { shape, strides, contiguous: true }
    }

    /// The layout of a slice.
    #[inline]
    pub fn flat(len: usize) -> Self {
        Self { shape: Shape::flat(len), strides: [1, 0, 0, 0, 0, 0, 0, 0], contiguous: true }
    }

    /// Any layout. Strides that are never stepped along become 0.
    pub fn strided(shape: Shape, given: &[isize]) -> Self {
        let dense = Self::contiguous(shape);
        let moves = |axis: usize| axis < shape.rank() && shape[axis] > 1;
        if shape.count() == 0 || (0..MAX_RANK).all(|a| !moves(a) || given[a] == dense.strides[a]) {
            return dense;
        }
        let strides = std::array::from_fn(|axis| if moves(axis) { given[axis] } else { 0 });
        Self { shape, strides, contiguous: false }
    }

    #[inline]
    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    #[inline]
    pub fn strides(&self) -> &[isize] {
        &self.strides[..self.shape.rank()]
    }

    #[inline]
    pub fn is_contiguous(&self) -> bool {
        self.contiguous
    }

    /// The same elements seen with a larger shape, by NumPy's rule: axes align at the end, and
    /// missing axes or those of size 1 repeat.
    pub fn broadcast(&self, to: &Shape) -> Option<Self> {
        let added = to.rank().checked_sub(self.shape.rank())?;
        let mut strides = [0; MAX_RANK];
        for (axis, &size) in self.shape.iter().enumerate() {
            if size == to[added + axis] {
                strides[added + axis] = self.strides[axis];
            } else if size != 1 {
                return None;
            }
        }
        Some(Self::strided(*to, &strides))
    }

    /// The same elements in the same order, over as few axes as possible and at least one.
    pub fn merged(&self) -> Self {
        if self.contiguous {
            return Self::flat(self.shape.count());
        }
        let (mut dims, mut strides, mut rank) = ([0; MAX_RANK], [0; MAX_RANK], 0);
        for (&size, &stride) in self.shape.iter().zip(self.strides()).filter(|(size, _)| **size > 1) {
            if rank > 0 && stride.checked_mul(size as isize) == Some(strides[rank - 1]) {
                dims[rank - 1] *= size;
            } else {
                dims[rank] = size;
                rank += 1;
            }
            strides[rank - 1] = stride;
        }
        let shape = Shape::new(&dims[..rank]).expect("merging keeps the number of items");
        Self { shape, strides, contiguous: false }
    }

    /// The sizes and the strides, with room for every rank.
    pub fn parts(&self) -> ([usize; MAX_RANK], [isize; MAX_RANK]) {
        (std::array::from_fn(|axis| self.shape.get(axis).copied().unwrap_or(0)), self.strides)
    }

    /// Some of the axes, in any order, at position 0 of the others.
    pub fn with_axes(&self, axes: impl Iterator<Item = usize>) -> Self {
        let (mut dims, mut strides, mut rank) = ([0; MAX_RANK], [0; MAX_RANK], 0);
        for axis in axes {
            (dims[rank], strides[rank]) = (self.shape[axis], self.strides[axis]);
            rank += 1;
        }
        Self::strided(Shape::new(&dims[..rank]).expect("there are no more items than before"), &strides)
    }

    /// The size and the stride of the axis that many places from the last.
    #[inline]
    pub fn inner(&self, places: usize) -> Option<(usize, isize)> {
        let axis = self.shape.rank().checked_sub(places + 1)?;
        Some((self.shape[axis], self.strides[axis]))
    }

    /// The rows and the columns of the last two axes, if it is the first of those that is dense.
    pub fn transposed(&self) -> Option<[usize; 2]> {
        let ((cols, step), (rows, down)) = (self.inner(0)?, self.inner(1)?);
        (down == 1 && step.unsigned_abs() > 1).then_some([rows, cols])
    }

    /// As `offset`, for a flat index.
    #[inline]
    pub fn offset_of(&self, flat: usize) -> isize {
        if self.contiguous { flat as isize } else { self.offset(&self.shape.position(flat)) }
    }

    /// The number of elements from the lowest address to the highest.
    pub fn span(&self) -> usize {
        1 + self
            .shape
            .iter()
            .zip(self.strides())
            .map(|(size, stride)| size.saturating_sub(1) * stride.unsigned_abs())
            .sum::<usize>()
    }

    /// The distance from the first element to the one at that position.
    #[inline]
    pub fn offset(&self, at: &[usize]) -> isize {
        self.strides().iter().zip(at).map(|(&stride, &at)| stride * at as isize).sum()
    }
}
