//! A kernel's sorts all keep equal elements in order, so in the user's own copy these stand for the unstable ones.

use std::cmp::Ordering;

/// The stable sorts, under names that no trait of the user's has.
pub trait StableSort<T> {
    /// As `sort`.
    fn __parlane_sort_unstable(&mut self)
    where
        T: Ord;

    /// As `sort_by`.
    fn __parlane_sort_unstable_by(&mut self, compare: impl FnMut(&T, &T) -> Ordering);
}

impl<T> StableSort<T> for [T] {
    fn __parlane_sort_unstable(&mut self)
    where
        T: Ord,
    {
        self.sort();
    }

    fn __parlane_sort_unstable_by(&mut self, compare: impl FnMut(&T, &T) -> Ordering) {
        self.sort_by(compare);
    }
}
