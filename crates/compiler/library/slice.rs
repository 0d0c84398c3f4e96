// The methods of arrays and slices.

impl<T> [T] {
    #[intrinsic]
    pub fn len(&self) -> usize {}
    /// These four do not check their bounds. What they give can be written if the slice can.
    #[intrinsic]
    fn at(&self, index: usize) -> &mut T {}
    #[intrinsic]
    fn part(&self, start: usize, len: usize) -> &mut [T] {}
    #[intrinsic]
    fn at_if(&self, index: usize, condition: bool) -> Option<&T> {}
    #[intrinsic]
    fn at_if_mut(&self, index: usize, condition: bool) -> Option<&mut T> {}

    fn span<R>(&self, range: R) -> &mut [T] {
        let (start, len) = range.within(self.len());
        self.part(start, len)
    }
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
    pub fn get(&self, index: usize) -> Option<&T> {
        self.at_if(index, index < self.len())
    }
    pub fn get_mut(&mut self, index: usize) -> Option<&mut T> {
        self.at_if_mut(index, index < self.len())
    }
    /// The checker calls these two for `get` and `get_mut` of a range.
    fn get_range<R>(&self, range: R) -> Option<&[T]> {
        if range.fits(self.len()) { Some(&*self.span(range)) } else { None }
    }
    fn get_range_mut<R>(&mut self, range: R) -> Option<&mut [T]> {
        if range.fits(self.len()) { Some(self.span(range)) } else { None }
    }
    pub fn try_into<const N: usize>(&self) -> Result<[T; N], ConversionError> {
        if self.len() == N { Ok(core::array::from_fn(|i| *self.at(i))) } else { Err(ConversionError) }
    }
    pub fn first(&self) -> Option<&T> {
        self.get(0)
    }
    pub fn last(&self) -> Option<&T> {
        self.get(self.len() - 1)
    }
    pub fn split_at(&self, middle: usize) -> (&[T], &[T]) {
        (&self[..middle], &self[middle..])
    }
    pub fn first_mut(&mut self) -> Option<&mut T> {
        self.get_mut(0)
    }
    pub fn last_mut(&mut self) -> Option<&mut T> {
        self.get_mut(self.len() - 1)
    }
    pub fn split_at_mut(&mut self, middle: usize) -> (&mut [T], &mut [T]) {
        (&mut self[..middle], &mut self[middle..])
    }
    pub fn chunks_exact_mut(&mut self, size: usize) -> Iter<&mut [T]> {
        assert!(size > 0);
        Iter::counted(self.len() / size, |i| self.part(i * size, size))
    }
    /// It tests the elements that Rust does, in the same order.
    pub fn partition_point<F: FnMut(&T) -> bool>(&self, is_before: F) -> usize {
        let (mut first, mut len) = (0, self.len());
        if len == 0 {
            return 0;
        }
        while len > 1 {
            let half = len / 2;
            first += if is_before(&*self.at(first + half)) { half } else { 0 };
            len -= half;
        }
        first + is_before(&*self.at(first)) as usize
    }
    /// Odd and even neighbours are exchanged in turn. That is stable, and every lane takes the same steps.
    /// Rust compares other pairs, which only a comparison with effects could tell.
    pub fn sort_by<F: FnMut(&T, &T) -> Ordering>(&mut self, compare: F) {
        for round in 0..self.len() {
            for pair in 0..(self.len() - round % 2) / 2 {
                let i = 2 * pair + round % 2;
                let (a, b) = (*self.at(i), *self.at(i + 1));
                let order = support::without_changes(|| compare(&b, &a));
                (*self.at(i), *self.at(i + 1)) = if order.is_lt() { (b, a) } else { (a, b) };
            }
        }
    }
    pub fn sort_unstable_by<F: FnMut(&T, &T) -> Ordering>(&mut self, compare: F) {
        self.sort_by(compare);
    }
    pub fn sort(&mut self) {
        self.sort_by(|a, b| if *a < *b { Ordering::Less } else { Ordering::Greater });
    }
    pub fn sort_unstable(&mut self) {
        self.sort();
    }
    pub fn contains(&self, wanted: &T) -> bool {
        self.iter().any(|item| *item == *wanted)
    }

    pub fn iter(&self) -> Iter<&T> {
        Iter::counted(self.len(), |i| &*self.at(i))
    }
    pub fn iter_mut(&mut self) -> Iter<&mut T> {
        Iter::counted(self.len(), |i| self.at(i))
    }
    pub fn windows(&self, size: usize) -> Iter<&[T]> {
        assert!(size > 0);
        Iter::counted(self.len().saturating_sub(size - 1), |i| &*self.part(i, size))
    }
    pub fn chunks(&self, size: usize) -> Iter<&[T]> {
        assert!(size > 0);
        Iter::counted(self.len().div_ceil(size), |i| &*self.part(i * size, size.min(self.len() - i * size)))
    }
    pub fn chunks_mut(&mut self, size: usize) -> Iter<&mut [T]> {
        assert!(size > 0);
        Iter::counted(self.len().div_ceil(size), |i| self.part(i * size, size.min(self.len() - i * size)))
    }
    pub fn chunks_exact(&self, size: usize) -> Iter<&[T]> {
        assert!(size > 0);
        Iter::counted(self.len() / size, |i| &*self.part(i * size, size))
    }

    pub fn swap(&mut self, a: usize, b: usize) {
        (self[a], self[b]) = (self[b], self[a]);
    }
    pub fn fill(&mut self, value: T) {
        for i in 0..self.len() {
            // Rust moves the value into the last place, and clones it for the others.
            *self.at(i) = if i + 1 < self.len() { support::clone(&value) } else { value };
        }
    }
    pub fn reverse(&mut self) {
        for i in 0..self.len() / 2 {
            core::mem::swap(self.at(i), self.at(self.len() - 1 - i));
        }
    }
    pub fn copy_from_slice(&mut self, other: &[T]) {
        assert!(self.len() == other.len());
        for i in 0..self.len() {
            *self.at(i) = *other.at(i);
        }
    }
}

impl<T, const N: usize> [T; N] {
    pub fn map<F: FnMut(T) -> U, U>(self, change: F) -> [U; N] {
        core::array::from_fn(|i| change(self[i]))
    }
    pub fn try_into(self) -> Result<[T; N], ConversionError> {
        Ok(self)
    }
    pub fn try_from<U>(items: U) -> Result<[T; N], ConversionError> {
        items.try_into()
    }
    pub fn as_slice(&self) -> &[T] {
        self
    }
    pub fn into_iter(self) -> Iter<T> {
        Iter::counted(N, |i| *self.at(i))
    }
}

impl<T, const N: usize> &[T; N] {
    pub fn into_iter(self) -> Iter<&T> {
        self.iter()
    }
}

impl<T, const N: usize> &mut [T; N] {
    pub fn into_iter(self) -> Iter<&mut T> {
        self.iter_mut()
    }
}

impl<T> &[T] {
    pub fn into_iter(self) -> Iter<&T> {
        self.iter()
    }
}

impl<T> &mut [T] {
    pub fn into_iter(self) -> Iter<&mut T> {
        self.iter_mut()
    }
}

// `R` is any range. The checker makes its bounds `usize`.
impl<T, R> core::ops::Index<R> for [T] {
    fn index(&self, range: R) -> &[T] {
        self.span(range)
    }
}

impl<T, R> core::ops::IndexMut<R> for [T] {
    fn index_mut(&mut self, range: R) -> &mut [T] {
        self.span(range)
    }
}
