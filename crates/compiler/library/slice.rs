// The methods of arrays and slices.

impl<T> [T] {
    #[intrinsic]
    fn len(&self) -> usize {}
    /// These four do not check their bounds. What they give can be written if the slice can.
    #[intrinsic]
    fn __at(&self, index: usize) -> &mut T {}
    #[intrinsic]
    fn __part(&self, start: usize, len: usize) -> &mut [T] {}
    #[intrinsic]
    fn __at_if(&self, index: usize, condition: bool) -> Option<&T> {}
    #[intrinsic]
    fn __at_if_mut(&self, index: usize, condition: bool) -> Option<&mut T> {}

    fn __span<R>(&self, range: R) -> &mut [T] {
        let (start, len) = range.__within(self.len());
        self.__part(start, len)
    }
    fn is_empty(&self) -> bool {
        self.len() == 0
    }
    fn get(&self, index: usize) -> Option<&T> {
        self.__at_if(index, index < self.len())
    }
    fn get_mut(&mut self, index: usize) -> Option<&mut T> {
        self.__at_if_mut(index, index < self.len())
    }
    /// The checker calls these two for `get` and `get_mut` of a range.
    fn __get<R>(&self, range: R) -> Option<&[T]> {
        if range.__fits(self.len()) { Some(&*self.__span(range)) } else { None }
    }
    fn __get_mut<R>(&mut self, range: R) -> Option<&mut [T]> {
        if range.__fits(self.len()) { Some(self.__span(range)) } else { None }
    }
    fn try_into<const N: usize>(&self) -> Result<[T; N], ConversionError> {
        if self.len() == N { Ok(core::array::from_fn(|i| *self.__at(i))) } else { Err(ConversionError) }
    }
    fn first(&self) -> Option<&T> {
        self.get(0)
    }
    fn last(&self) -> Option<&T> {
        self.get(self.len() - 1)
    }
    fn split_at(&self, middle: usize) -> (&[T], &[T]) {
        (&self[..middle], &self[middle..])
    }
    fn first_mut(&mut self) -> Option<&mut T> {
        self.get_mut(0)
    }
    fn last_mut(&mut self) -> Option<&mut T> {
        self.get_mut(self.len() - 1)
    }
    fn split_at_mut(&mut self, middle: usize) -> (&mut [T], &mut [T]) {
        (&mut self[..middle], &mut self[middle..])
    }
    fn chunks_exact_mut(&mut self, size: usize) -> Iter<&mut [T]> {
        assert!(size > 0);
        Iter::__of(self.len() / size, |i| self.__part(i * size, size))
    }
    fn partition_point<F: FnMut(&T) -> bool>(&self, is_before: F) -> usize {
        let (mut low, mut high) = (0, self.len());
        while low < high {
            let middle = low + (high - low) / 2;
            if is_before(&*self.__at(middle)) { low = middle + 1 } else { high = middle }
        }
        low
    }
    /// Odd and even neighbours are exchanged in turn. That is stable, and every lane takes the same steps.
    fn sort_by<F: FnMut(&T, &T) -> Ordering>(&mut self, compare: F) {
        for round in 0..self.len() {
            for pair in 0..(self.len() - round % 2) / 2 {
                let i = 2 * pair + round % 2;
                let (a, b) = (*self.__at(i), *self.__at(i + 1));
                (*self.__at(i), *self.__at(i + 1)) = if compare(&b, &a).is_lt() { (b, a) } else { (a, b) };
            }
        }
    }
    fn sort_unstable_by<F: FnMut(&T, &T) -> Ordering>(&mut self, compare: F) {
        self.sort_by(compare);
    }
    fn sort(&mut self) {
        self.sort_by(|a, b| if *a < *b { Ordering::Less } else { Ordering::Greater });
    }
    fn sort_unstable(&mut self) {
        self.sort();
    }
    fn contains(&self, wanted: &T) -> bool {
        self.iter().any(|item| *item == *wanted)
    }

    fn iter(&self) -> Iter<&T> {
        Iter::__of(self.len(), |i| &*self.__at(i))
    }
    fn iter_mut(&mut self) -> Iter<&mut T> {
        Iter::__of(self.len(), |i| self.__at(i))
    }
    fn windows(&self, size: usize) -> Iter<&[T]> {
        assert!(size > 0);
        Iter::__of(self.len().saturating_sub(size - 1), |i| &*self.__part(i, size))
    }
    fn chunks(&self, size: usize) -> Iter<&[T]> {
        assert!(size > 0);
        Iter::__of(self.len().div_ceil(size), |i| &*self.__part(i * size, size.min(self.len() - i * size)))
    }
    fn chunks_mut(&mut self, size: usize) -> Iter<&mut [T]> {
        assert!(size > 0);
        Iter::__of(self.len().div_ceil(size), |i| self.__part(i * size, size.min(self.len() - i * size)))
    }
    fn chunks_exact(&self, size: usize) -> Iter<&[T]> {
        assert!(size > 0);
        Iter::__of(self.len() / size, |i| &*self.__part(i * size, size))
    }

    fn swap(&mut self, a: usize, b: usize) {
        (self[a], self[b]) = (self[b], self[a]);
    }
    fn fill(&mut self, value: T) {
        for i in 0..self.len() {
            *self.__at(i) = value;
        }
    }
    fn reverse(&mut self) {
        for i in 0..self.len() / 2 {
            core::mem::swap(self.__at(i), self.__at(self.len() - 1 - i));
        }
    }
    fn copy_from_slice(&mut self, other: &[T]) {
        assert!(self.len() == other.len());
        for i in 0..self.len() {
            *self.__at(i) = *other.__at(i);
        }
    }
}

impl<T, const N: usize> [T; N] {
    fn map<F: FnMut(T) -> U, U>(self, change: F) -> [U; N] {
        core::array::from_fn(|i| change(self[i]))
    }
    fn try_from(items: &[T]) -> Result<[T; N], ConversionError> {
        items.try_into()
    }
    fn as_slice(&self) -> &[T] {
        self
    }
    fn into_iter(self) -> Iter<T> {
        Iter::__of(N, |i| *self.__at(i))
    }
}

impl<T, const N: usize> &[T; N] {
    fn into_iter(self) -> Iter<&T> {
        self.iter()
    }
}

impl<T, const N: usize> &mut [T; N] {
    fn into_iter(self) -> Iter<&mut T> {
        self.iter_mut()
    }
}

impl<T> &[T] {
    fn into_iter(self) -> Iter<&T> {
        self.iter()
    }
}

impl<T> &mut [T] {
    fn into_iter(self) -> Iter<&mut T> {
        self.iter_mut()
    }
}

// `R` is any range. The checker makes its bounds `usize`.
impl<T, R> core::ops::Index<R> for [T] {
    fn index(&self, range: R) -> &[T] {
        self.__span(range)
    }
}

impl<T, R> core::ops::IndexMut<R> for [T] {
    fn index_mut(&mut self, range: R) -> &mut [T] {
        self.__span(range)
    }
}
