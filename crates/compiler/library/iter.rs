// Iterators over rounds. Each is a count and a function of the round, so a loop over any of them has one
// counter, which is the same in every lane. `adapt` gives the next more general kind, in which a method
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
    ends: Ends,
}

/// As `Mapped`, but a round may have no item.
struct Stream<T> {
    any: bool,
    last: usize,
    pick: fn(usize) -> Option<T>,
    ends: Ends,
}

/// What runs before the first round of a loop that starts at either end. To reach the last item of a `take`,
/// Rust runs the user's code for the items that were cut off.
struct Ends {
    front: fn(),
    back: fn(),
    /// Refuses what would differ from Rust under these demands.
    check: fn(Later),
}

impl Ends {
    fn reversed(self) -> Ends {
        Ends { front: self.back, back: self.front, check: |later| (self.check)(later.before_rev()) }
    }
}

impl<T> Iter<T> {
    fn counted(len: usize, get: fn(usize) -> T) -> Iter<T> {
        Iter { any: len > 0, last: len - 1, get }
    }
    fn adapt(self) -> Mapped<T> {
        let ends = Ends { front: || {}, back: || {}, check: |_| {} };
        Mapped { any: self.any, last: self.last, get: self.get, ends }
    }
    pub fn into_iter(self) -> Iter<T> {
        self
    }
    pub fn fuse(self) -> Iter<T> {
        self
    }
    pub fn rev(self) -> Iter<T> {
        Iter { get: |i| (self.get)(self.last - i), ..self }
    }
    pub fn enumerate(self) -> Iter<(usize, T)> {
        Iter { any: self.any, last: self.last, get: |i| (i, (self.get)(i)) }
    }
    pub fn step_by(self, step: usize) -> Iter<T> {
        assert!(step > 0);
        Iter { any: self.any, last: self.last / step, get: |i| (self.get)(i * step) }
    }
    pub fn skip(self, count: usize) -> Iter<T> {
        Iter { any: self.any & (count <= self.last), last: self.last - count, get: |i| (self.get)(i + count) }
    }
    pub fn take(self, count: usize) -> Iter<T> {
        Iter { any: self.any & (count > 0), last: self.last.min(count - 1), get: self.get }
    }
    /// The checker calls `zipped` on the argument.
    pub fn zip<U>(self, other: Iter<U>) -> Iter<(T, U)> {
        Iter { any: self.any & other.any, last: self.last.min(other.last), get: |i| ((self.get)(i), (other.get)(i)) }
    }
    pub fn last(self) -> Option<T> {
        if self.any { Some((self.get)(self.last)) } else { None }
    }
    fn zipped(self) -> Iter<T> {
        self
    }
}

impl<T> Iter<&T> {
    pub fn copied(self) -> Iter<T> {
        Iter { any: self.any, last: self.last, get: |i| *(self.get)(i) }
    }
    pub fn cloned(self) -> Iter<T> {
        Iter { any: self.any, last: self.last, get: |i| support::clone_unseen((self.get)(i)) }
    }
}

impl<T> Mapped<T> {
    fn adapt(self) -> Stream<T> {
        Stream { any: self.any, last: self.last, pick: |i| Some((self.get)(i)), ends: self.ends }
    }
    pub fn into_iter(self) -> Mapped<T> {
        self
    }
    pub fn fuse(self) -> Mapped<T> {
        self
    }
    pub fn len(&self) -> usize {
        if self.any { self.last + 1 } else { 0 }
    }
    pub fn map<U, F: FnMut(T) -> U>(self, change: F) -> Mapped<U> {
        Mapped { any: self.any, last: self.last, get: |i| change((self.get)(i)), ends: self.ends }
    }
    pub fn rev(self) -> Mapped<T> {
        Mapped { get: |i| (self.get)(self.last - i), ends: self.ends.reversed(), ..self }
    }
    pub fn take(self, count: usize) -> Mapped<T> {
        let last = self.last.min(count - 1);
        let back = || {
            (self.ends.back)();
            for cut in 0..self.last - last {
                (self.get)(self.last - cut);
            }
        };
        let check = |later: Later| {
            if later.reaches_past_take() && count == 0 {
                support::can_be_cut_off(|| if later.reverses { self.rev().count() } else { self.count() });
            }
            (self.ends.check)(later.before_take());
        };
        Mapped { any: self.any & (count > 0), last, get: self.get, ends: Ends { back, check, ..self.ends } }
    }
    pub fn enumerate(self) -> Mapped<(usize, T)> {
        Mapped { any: self.any, last: self.last, get: |i| (i, (self.get)(i)), ends: self.ends }
    }
}

impl<T> Mapped<&T> {
    pub fn copied(self) -> Mapped<T> {
        self.map(|item| *item)
    }
    pub fn cloned(self) -> Mapped<T> {
        self.map(support::clone)
    }
}

impl<T> Stream<T> {
    fn adapt(self) -> Walk<T> {
        Walk {
            each: |later, visit| {
                (self.ends.check)(later);
                for item in self { visit(item) }
            },
        }
    }
    fn looped(self) -> Stream<T> {
        (self.ends.check)(Later::nothing());
        if self.any {
            (self.ends.front)();
        }
        self
    }
    pub fn into_iter(self) -> Stream<T> {
        self
    }
    pub fn rev(self) -> Stream<T> {
        Stream { pick: |i| (self.pick)(self.last - i), ends: self.ends.reversed(), ..self }
    }
    pub fn map<U, F: FnMut(T) -> U>(self, change: F) -> Stream<U> {
        Stream { any: self.any, last: self.last, pick: |i| (self.pick)(i).map(change), ends: self.ends }
    }
    pub fn filter<F: FnMut(&T) -> bool>(self, test: F) -> Stream<T> {
        Stream { pick: |i| (self.pick)(i).filter(test), ..self }
    }
    pub fn filter_map<U, F: FnMut(T) -> Option<U>>(self, change: F) -> Stream<U> {
        Stream { any: self.any, last: self.last, pick: |i| (self.pick)(i).and_then(change), ends: self.ends }
    }
}

impl<T> Stream<&T> {
    pub fn copied(self) -> Stream<T> {
        self.map(|item| *item)
    }
    pub fn cloned(self) -> Stream<T> {
        self.map(support::clone)
    }
}
