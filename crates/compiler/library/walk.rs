// The most general iterator, and what consumes one. It runs a loop of its own, whose body it is handed, so
// it can keep state, stop early and nest. It cannot be reversed or zipped.

struct Walk<T> {
    each: fn(fn(T)),
}

impl<T> Walk<T> {
    fn __looped(self) -> Walk<T> {
        self
    }
    fn into_iter(self) -> Walk<T> {
        self
    }
    fn map<U, F: FnMut(T) -> U>(self, change: F) -> Walk<U> {
        Walk { each: |visit| for item in self { visit(change(item)) } }
    }
    fn filter<F: FnMut(&T) -> bool>(self, test: F) -> Walk<T> {
        self.filter_map(|item| Some(item).filter(test))
    }
    fn filter_map<U, F: FnMut(T) -> Option<U>>(self, change: F) -> Walk<U> {
        self.flat_map(change)
    }
    /// The checker makes `U` the item of `I`, here and in `flatten`.
    fn flat_map<U, I, F: FnMut(T) -> I>(self, change: F) -> Walk<U> {
        Walk { each: |visit| for item in self { for inner in change(item) { visit(inner) } } }
    }
    fn flatten<U>(self) -> Walk<U> {
        self.flat_map(|item| item)
    }
    fn chain<I>(self, other: I) -> Walk<T> {
        Walk {
            each: |visit| {
                self.for_each(visit);
                for item in other { visit(item) }
            },
        }
    }
    fn map_while<U, F: FnMut(T) -> Option<U>>(self, change: F) -> Walk<U> {
        Walk { each: |visit| for item in self { if let Some(next) = change(item) { visit(next) } else { break } } }
    }
    fn take_while<F: FnMut(&T) -> bool>(self, test: F) -> Walk<T> {
        self.map_while(|item| Some(item).filter(test))
    }
    fn skip_while<F: FnMut(&T) -> bool>(self, test: F) -> Walk<T> {
        self.__with(true, |skips: &mut bool, item| {
            *skips = *skips && test(&item);
            (!*skips).then_some(item)
        })
    }
    fn enumerate(self) -> Walk<(usize, T)> {
        self.__with(0usize, |seen: &mut usize, item| Some((core::mem::replace(seen, *seen + 1), item)))
    }
    fn skip(self, count: usize) -> Walk<T> {
        self.enumerate().filter_map(|(i, item)| (i >= count).then_some(item))
    }
    fn step_by(self, step: usize) -> Walk<T> {
        assert!(step > 0);
        self.enumerate().filter_map(|(i, item)| (i % step == 0).then_some(item))
    }
    /// It asks for no item after the last, since that may run the user's code.
    fn take(self, count: usize) -> Walk<T> {
        Walk {
            each: |visit| if count > 0 {
                for (i, item) in self.enumerate() {
                    visit(item);
                    if i == count - 1 { break; }
                }
            },
        }
    }
    fn scan<S, U, F: FnMut(&mut S, T) -> Option<U>>(self, first: S, step: F) -> Walk<U> {
        self.__with(first, |state: &mut S, item| Some(step(state, item))).map_while(|next| next)
    }
    /// A `filter_map` with a state, which each loop over it starts afresh.
    fn __with<S, U, F: FnMut(&mut S, T) -> Option<U>>(self, first: S, step: F) -> Walk<U> {
        Walk {
            each: |visit| {
                let mut state = first;
                self.filter_map(|item| step(&mut state, item)).for_each(visit);
            },
        }
    }

    fn next(self) -> Option<T> {
        self.find_map(Some)
    }
    fn nth(self, skipped: usize) -> Option<T> {
        self.skip(skipped).next()
    }
    fn for_each<F: FnMut(T)>(self, act: F) {
        for item in self {
            act(item);
        }
    }
    fn fold<U, F: FnMut(U, T) -> U>(self, first: U, combine: F) -> U {
        let mut result = first;
        for item in self {
            result = combine(result, item);
        }
        result
    }
    fn reduce<F: FnMut(T, T) -> T>(self, combine: F) -> Option<T> {
        self.fold(None, |so_far: Option<T>, item| Some(if let Some(so_far) = so_far { combine(so_far, item) } else { item }))
    }
    fn sum<S>(self) -> S {
        // Rust starts a sum of floats at -0.0.
        self.fold(-(0u8 as S), |sum, item| sum + item)
    }
    fn product<S>(self) -> S {
        self.fold(1u8 as S, |product, item| product * item)
    }
    fn count(self) -> usize {
        self.fold(0, |count, _| count + 1)
    }
    fn min(self) -> Option<T> {
        self.reduce(core::cmp::min)
    }
    fn max(self) -> Option<T> {
        self.reduce(core::cmp::max)
    }
    // Of equal items the least is the first, and the greatest the last.
    fn min_by<F: FnMut(&T, &T) -> Ordering>(self, compare: F) -> Option<T> {
        self.reduce(|a, b| if compare(&a, &b).is_gt() { b } else { a })
    }
    fn max_by<F: FnMut(&T, &T) -> Ordering>(self, compare: F) -> Option<T> {
        self.reduce(|a, b| if compare(&a, &b).is_gt() { a } else { b })
    }
    fn min_by_key<K, F: FnMut(&T) -> K>(self, key: F) -> Option<T> {
        self.map(|item| (key(&item), item)).reduce(|a, b| if b.0 < a.0 { b } else { a }).map(|pair| pair.1)
    }
    fn max_by_key<K, F: FnMut(&T) -> K>(self, key: F) -> Option<T> {
        self.map(|item| (key(&item), item)).reduce(|a, b| if b.0 < a.0 { a } else { b }).map(|pair| pair.1)
    }
    fn last(self) -> Option<T> {
        self.fold(None, |_, item| Some(item))
    }
    fn find_map<U, F: FnMut(T) -> Option<U>>(self, change: F) -> Option<U> {
        for item in self {
            if let Some(found) = change(item) {
                return Some(found);
            }
        }
        None
    }
    fn find<F: FnMut(&T) -> bool>(self, test: F) -> Option<T> {
        self.find_map(|item| Some(item).filter(test))
    }
    fn any<F: FnMut(T) -> bool>(self, test: F) -> bool {
        self.find_map(|item| test(item).then_some(())).is_some()
    }
    fn all<F: FnMut(T) -> bool>(self, test: F) -> bool {
        !self.any(|item| !test(item))
    }
    fn position<F: FnMut(T) -> bool>(self, test: F) -> Option<usize> {
        let mut seen = 0;
        self.find_map(|item| {
            seen += 1;
            test(item).then_some(seen - 1)
        })
    }
}

impl<T> Walk<&T> {
    fn copied(self) -> Walk<T> {
        self.map(|item| *item)
    }
    fn cloned(self) -> Walk<T> {
        self.copied()
    }
}
