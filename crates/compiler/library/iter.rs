// Iterators over rounds. Each is a count and a function of the round, so a loop over any of them has one
// counter, which is the same in every lane. `__adapt` gives the next more general kind, in which a method
// is looked for next. The most general is in walk.rs.

/// If there are `any` items, they are `get(0)` to `get(last)`. `get` has no effects, so rounds can be skipped.
struct Iter<T> {
    any: bool,
    last: usize,
    get: fn(usize) -> T,
}

/// As `Iter`, but `get` runs the user's code, so every round must run.
struct Mapped<T> {
    any: bool,
    last: usize,
    get: fn(usize) -> T,
}

/// As `Mapped`, but a round may have no item.
struct Stream<T> {
    any: bool,
    last: usize,
    pick: fn(usize) -> Option<T>,
}

impl<T> Iter<T> {
    fn __of(len: usize, get: fn(usize) -> T) -> Iter<T> {
        Iter { any: len > 0, last: len - 1, get }
    }
    fn __adapt(self) -> Mapped<T> {
        Mapped { any: self.any, last: self.last, get: self.get }
    }
    fn into_iter(self) -> Iter<T> {
        self
    }
    fn rev(self) -> Iter<T> {
        Iter { get: |i| (self.get)(self.last - i), ..self }
    }
    fn enumerate(self) -> Iter<(usize, T)> {
        Iter { any: self.any, last: self.last, get: |i| (i, (self.get)(i)) }
    }
    fn step_by(self, step: usize) -> Iter<T> {
        assert!(step > 0);
        Iter { any: self.any, last: self.last / step, get: |i| (self.get)(i * step) }
    }
    fn skip(self, count: usize) -> Iter<T> {
        Iter { any: self.any & (count <= self.last), last: self.last - count, get: |i| (self.get)(i + count) }
    }
    fn take(self, count: usize) -> Iter<T> {
        Iter { any: self.any & (count > 0), last: self.last.min(count - 1), get: self.get }
    }
    /// The checker calls `__zipped` on the argument.
    fn zip<U>(self, other: Iter<U>) -> Iter<(T, U)> {
        Iter { any: self.any & other.any, last: self.last.min(other.last), get: |i| ((self.get)(i), (other.get)(i)) }
    }
    fn last(self) -> Option<T> {
        if self.any { Some((self.get)(self.last)) } else { None }
    }
    fn __zipped(self) -> Iter<T> {
        self
    }
}

impl<T> Iter<&T> {
    fn copied(self) -> Iter<T> {
        Iter { any: self.any, last: self.last, get: |i| *(self.get)(i) }
    }
    fn cloned(self) -> Iter<T> {
        self.copied()
    }
}

impl<T> Mapped<T> {
    fn __adapt(self) -> Stream<T> {
        Stream { any: self.any, last: self.last, pick: |i| Some((self.get)(i)) }
    }
    fn into_iter(self) -> Mapped<T> {
        self
    }
    fn len(&self) -> usize {
        if self.any { self.last + 1 } else { 0 }
    }
    fn map<U, F: FnMut(T) -> U>(self, change: F) -> Mapped<U> {
        Mapped { any: self.any, last: self.last, get: |i| change((self.get)(i)) }
    }
    fn rev(self) -> Mapped<T> {
        Mapped { get: |i| (self.get)(self.last - i), ..self }
    }
    fn take(self, count: usize) -> Mapped<T> {
        Mapped { any: self.any & (count > 0), last: self.last.min(count - 1), get: self.get }
    }
    fn enumerate(self) -> Mapped<(usize, T)> {
        Mapped { any: self.any, last: self.last, get: |i| (i, (self.get)(i)) }
    }
}

impl<T> Mapped<&T> {
    fn copied(self) -> Mapped<T> {
        self.map(|item| *item)
    }
    fn cloned(self) -> Mapped<T> {
        self.copied()
    }
}

impl<T> Stream<T> {
    fn __adapt(self) -> Walk<T> {
        Walk { each: |visit| for item in self { visit(item) } }
    }
    fn __looped(self) -> Stream<T> {
        self
    }
    fn into_iter(self) -> Stream<T> {
        self
    }
    fn rev(self) -> Stream<T> {
        Stream { pick: |i| (self.pick)(self.last - i), ..self }
    }
    fn map<U, F: FnMut(T) -> U>(self, change: F) -> Stream<U> {
        Stream { any: self.any, last: self.last, pick: |i| (self.pick)(i).map(change) }
    }
    fn filter<F: FnMut(&T) -> bool>(self, test: F) -> Stream<T> {
        Stream { pick: |i| (self.pick)(i).filter(test), ..self }
    }
    fn filter_map<U, F: FnMut(T) -> Option<U>>(self, change: F) -> Stream<U> {
        Stream { any: self.any, last: self.last, pick: |i| (self.pick)(i).and_then(change) }
    }
}

impl<T> Stream<&T> {
    fn copied(self) -> Stream<T> {
        self.map(|item| *item)
    }
    fn cloned(self) -> Stream<T> {
        self.copied()
    }
}
