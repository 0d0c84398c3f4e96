// The methods of parlane's parameter types. They mirror those in `src/params`.

impl<const N: usize> Index<N> {
    pub fn new(coords: [usize; N], flat: usize) -> Self {
        Index { coords, flat }
    }
    pub fn flat(self) -> usize {
        self.flat
    }
    pub fn coords(self) -> [usize; N] {
        self.coords
    }
}

impl<const N: usize> core::ops::Index<usize> for Index<N> {
    type Output = usize;

    fn index(&self, axis: usize) -> &usize {
        &self.coords[axis]
    }
}

impl<T, const N: usize> Grid<T, N> {
    pub fn shape(self) -> [usize; N] {
        self.dims
    }
    pub fn dim(self, axis: usize) -> usize {
        self.dims[axis]
    }
    pub fn len(self) -> usize {
        self.dims.into_iter().product()
    }
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// The offset of a position, and whether it is in bounds. The last axis comes last, so that what
    /// the others add is the same in every lane of a row.
    fn locate(self, at: [usize; N]) -> (usize, bool) {
        let (mut offset, mut inside) = (0, true);
        for axis in 0..N {
            offset += at[axis] * self.strides[axis];
            inside &= at[axis] < self.dims[axis];
        }
        (offset, inside)
    }
    pub fn get(self, at: [usize; N]) -> Option<&T> {
        let (offset, inside) = self.locate(at);
        self.data.at_if(offset, inside)
    }

    pub fn slice<R>(self, axis: usize, range: R) -> Self {
        let (start, len) = range.within(self.dims[axis]);
        let dims = core::array::from_fn(|i| if i == axis { len } else { self.dims[i] });
        Grid { data: self.data.part(start * self.strides[axis], 0), dims, strides: self.strides }
    }
    pub fn select(self, axis: usize, index: usize) -> Grid<T, { N - 1 }> {
        let without = |all: [usize; N]| core::array::from_fn(|i| if i < axis { all[i] } else { all[i + 1] });
        Grid { data: self.slice(axis, index..=index).data, dims: without(self.dims), strides: without(self.strides) }
    }
}

impl<T, const N: usize> core::ops::Index<[usize; N]> for Grid<T, N> {
    type Output = T;

    fn index(&self, at: [usize; N]) -> &T {
        let (offset, inside) = self.locate(at);
        in_bounds!(inside);
        self.data.at(offset)
    }
}

impl<T, const N: usize> core::ops::Index<Index<N>> for Grid<T, N> {
    type Output = T;

    fn index(&self, at: Index<N>) -> &T {
        &self[at.coords]
    }
}

impl<T> Atomic<T> {
    pub fn store(&self, value: T) {
        self.swap(value);
    }
    #[intrinsic]
    pub fn load(&self) -> T {}
    #[intrinsic]
    pub fn compare_and_swap(&self, current: T, new: T) -> T {}
    #[intrinsic]
    pub fn swap(&self, value: T) -> T {}
    #[intrinsic]
    pub fn fetch_add(&self, value: T) -> T {}
    #[intrinsic]
    pub fn fetch_sub(&self, value: T) -> T {}
    #[intrinsic]
    pub fn fetch_min(&self, value: T) -> T {}
    #[intrinsic]
    pub fn fetch_max(&self, value: T) -> T {}
    #[intrinsic]
    pub fn fetch_and(&self, value: T) -> T {}
    #[intrinsic]
    pub fn fetch_or(&self, value: T) -> T {}
    #[intrinsic]
    pub fn fetch_xor(&self, value: T) -> T {}
}
