// The methods of ranges. `__within` gives the start and the length of the part of `0..len` that a
// range stands for, and `__fits` says whether there is one.

impl<T> Range<T> {
    fn contains(&self, value: &T) -> bool {
        self.start <= *value && *value < self.end
    }
    fn is_empty(&self) -> bool {
        !(self.start < self.end)
    }
    fn __fits(self, len: usize) -> bool {
        (self.start <= self.end) & (self.end <= len)
    }
    fn __within(self, len: usize) -> (usize, usize) {
        in_bounds!(self.__fits(len));
        (self.start, self.end - self.start)
    }
    fn __adapt(self) -> Iter<T> {
        Iter { any: self.start < self.end, ..(self.start..=self.end - 1).__adapt() }
    }
}

impl<T> RangeInclusive<T> {
    fn start(&self) -> &T {
        &self.start
    }
    fn end(&self) -> &T {
        &self.end
    }
    fn contains(&self, value: &T) -> bool {
        self.start <= *value && *value <= self.end
    }
    fn is_empty(&self) -> bool {
        !(self.start <= self.end)
    }
    fn __fits(self, len: usize) -> bool {
        (self.end < len) & (self.start <= self.end + 1)
    }
    fn __within(self, len: usize) -> (usize, usize) {
        in_bounds!(self.end < len);
        (self.start..self.end + 1).__within(len)
    }
    fn __adapt(self) -> Iter<T> {
        let last = (self.end - self.start) as T::Unsigned as usize;
        Iter { any: self.start <= self.end, last, get: |i| self.start + i as T }
    }
}

impl<T> RangeFrom<T> {
    fn contains(&self, value: &T) -> bool {
        self.start <= *value
    }
    fn __fits(self, len: usize) -> bool {
        self.start <= len
    }
    fn __within(self, len: usize) -> (usize, usize) {
        (self.start..len).__within(len)
    }
    fn __adapt(self) -> Iter<T> {
        Iter { any: true, last: usize::MAX, get: |i| self.start + i as T }
    }
}

impl<T> RangeTo<T> {
    fn contains(&self, value: &T) -> bool {
        *value < self.end
    }
    fn __fits(self, len: usize) -> bool {
        self.end <= len
    }
    fn __within(self, len: usize) -> (usize, usize) {
        (0..self.end).__within(len)
    }
}

impl<T> RangeToInclusive<T> {
    fn contains(&self, value: &T) -> bool {
        *value <= self.end
    }
    fn __fits(self, len: usize) -> bool {
        self.end < len
    }
    fn __within(self, len: usize) -> (usize, usize) {
        (0..=self.end).__within(len)
    }
}

impl RangeFull {
    fn __fits(self, len: usize) -> bool {
        true
    }
    fn __within(self, len: usize) -> (usize, usize) {
        (0, len)
    }
}
