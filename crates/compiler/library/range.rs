// The methods of ranges. `within` gives the start and the length of the part of `0..len` that a
// range stands for, and `fits` says whether there is one.

impl<T> Range<T> {
    pub fn contains(&self, value: &T) -> bool {
        self.start <= *value && *value < self.end
    }
    pub fn is_empty(&self) -> bool {
        !(self.start < self.end)
    }
    fn fits(self, len: usize) -> bool {
        (self.start <= self.end) & (self.end <= len)
    }
    fn within(self, len: usize) -> (usize, usize) {
        in_bounds!(self.fits(len));
        (self.start, self.end - self.start)
    }
}

impl<T: Int> Range<T> {
    fn adapt(self) -> Iter<T> {
        Iter { any: self.start < self.end, ..(self.start..=self.end - 1).adapt() }
    }
}

impl<T> RangeInclusive<T> {
    pub fn start(&self) -> &T {
        &self.start
    }
    pub fn end(&self) -> &T {
        &self.end
    }
    pub fn contains(&self, value: &T) -> bool {
        self.start <= *value && *value <= self.end
    }
    pub fn is_empty(&self) -> bool {
        !(self.start <= self.end)
    }
    fn fits(self, len: usize) -> bool {
        (self.end < len) & (self.start <= self.end + 1)
    }
    fn within(self, len: usize) -> (usize, usize) {
        in_bounds!(self.end < len);
        (self.start..self.end + 1).within(len)
    }
}

impl<T: Int> RangeInclusive<T> {
    fn adapt(self) -> Iter<T> {
        let last = (self.end - self.start) as T::Unsigned as usize;
        Iter { any: self.start <= self.end, last, get: |i| self.start + i as T }
    }
}

impl<T> RangeFrom<T> {
    pub fn contains(&self, value: &T) -> bool {
        self.start <= *value
    }
    fn fits(self, len: usize) -> bool {
        self.start <= len
    }
    fn within(self, len: usize) -> (usize, usize) {
        (self.start..len).within(len)
    }
}

impl<T: Int> RangeFrom<T> {
    fn adapt(self) -> Iter<T> {
        Iter { any: true, last: usize::MAX, get: |i| self.start + i as T }
    }
}

impl<T> RangeTo<T> {
    pub fn contains(&self, value: &T) -> bool {
        *value < self.end
    }
    fn fits(self, len: usize) -> bool {
        self.end <= len
    }
    fn within(self, len: usize) -> (usize, usize) {
        (0..self.end).within(len)
    }
}

impl<T> RangeToInclusive<T> {
    pub fn contains(&self, value: &T) -> bool {
        *value <= self.end
    }
    fn fits(self, len: usize) -> bool {
        self.end < len
    }
    fn within(self, len: usize) -> (usize, usize) {
        (0..=self.end).within(len)
    }
}

impl RangeFull {
    fn fits(self, len: usize) -> bool {
        true
    }
    fn within(self, len: usize) -> (usize, usize) {
        (0, len)
    }
}
