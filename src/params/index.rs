//! An item's position.

use std::ops;

/// The position of an item in a launch of rank `N`. It takes no argument.
///
/// `at[axis]` is a coordinate. `Index<1>` holds the flat index, and fits a launch of any rank.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Index<const N: usize> {
    coords: [usize; N],
    flat: usize,
}

impl<const N: usize> Index<N> {
    /// A position, for calling a kernel's function directly.
    #[inline(always)]
    pub const fn new(coords: [usize; N], flat: usize) -> Self {
        Self { coords, flat }
    }

    /// The item's place in row-major order.
    #[inline(always)]
    pub const fn flat(self) -> usize {
        self.flat
    }

    /// All the coordinates, outermost first.
    #[inline(always)]
    pub const fn coords(self) -> [usize; N] {
        self.coords
    }
}

impl<const N: usize> ops::Index<usize> for Index<N> {
    type Output = usize;

    #[inline(always)]
    fn index(&self, axis: usize) -> &usize {
        &self.coords[axis]
    }
}
