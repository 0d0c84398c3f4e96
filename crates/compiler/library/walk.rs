// The most general iterator, and what consumes one. It runs a loop of its own, whose body it is handed, so
// it can keep state, stop early and nest. It cannot be reversed or zipped.

struct Walk<T> {
    each: fn(Later, fn(T)),
}

/// What a `for` over a walk runs.
struct Loop<T> {
    each: fn(Later, fn(T)),
    later: Later,
}

impl<T> Loop<T> {
    fn into_iter(self) -> Loop<T> {
        self
    }
    fn looped(self) -> Loop<T> {
        self
    }
}

impl<T> Walk<T> {
    fn looped(self) -> Loop<T> {
        self.under(Later::nothing())
    }
    fn under(self, later: Later) -> Loop<T> {
        Loop { each: self.each, later }
    }
    /// The same items, where what comes before is asked for more, or for less.
    fn asking(self, change: fn(Later) -> Later) -> Walk<T> {
        Walk { each: |later, visit| (self.each)(change(later), visit) }
    }
    pub fn into_iter(self) -> Walk<T> {
        self
    }
    pub fn fuse(self) -> Walk<T> {
        self.asking(|later| Later { resumes: false, ..later })
    }
    pub fn map<U, F: FnMut(T) -> U>(self, change: F) -> Walk<U> {
        Walk { each: |later, visit| for item in self.under(later) { visit(change(item)) } }
    }
    pub fn filter<F: FnMut(&T) -> bool>(self, test: F) -> Walk<T> {
        self.filter_map(|item| Some(item).filter(test))
    }
    pub fn filter_map<U, F: FnMut(T) -> Option<U>>(self, change: F) -> Walk<U> {
        Walk { each: |later, visit| for item in self.under(later) { if let Some(next) = change(item) { visit(next) } } }
    }
    /// The checker makes `U` the item of `I`, here and in `flatten`.
    // The parameters that Rust's has too come first, for a turbofish.
    pub fn flat_map<I, F: FnMut(T) -> I, U>(self, change: F) -> Walk<U> {
        Walk {
            each: |later, visit| for item in self.under(later) {
                for inner in change(item).into_iter().under(later.within_sequence()) { visit(inner) }
            },
        }
    }
    pub fn flatten<U>(self) -> Walk<U> {
        self.flat_map(|item| item)
    }
    pub fn chain<I>(self, other: I) -> Walk<T> {
        Walk {
            each: |later, visit| {
                (self.each)(later.within_sequence(), visit);
                for item in other.into_iter().under(later) { visit(item) }
            },
        }
    }
    pub fn map_while<U, F: FnMut(T) -> Option<U>>(self, change: F) -> Walk<U> {
        Walk {
            each: |later, visit| for item in self.under(later) {
                let Some(next) = change(item) else {
                    if later.resumes { support::cannot_resume() }
                    break;
                };
                visit(next);
            },
        }
    }
    pub fn take_while<F: FnMut(&T) -> bool>(self, test: F) -> Walk<T> {
        Walk { each: |later, visit| for item in self.under(later) { if test(&item) { visit(item) } else { break } } }
    }
    pub fn skip_while<F: FnMut(&T) -> bool>(self, test: F) -> Walk<T> {
        self.with_state(true, |skips: &mut bool, item| {
            *skips = *skips && test(&item);
            (!*skips).then_some(item)
        })
    }
    pub fn enumerate(self) -> Walk<(usize, T)> {
        self.with_state(0usize, |seen: &mut usize, item| Some((core::mem::replace(seen, *seen + 1), item)))
    }
    pub fn skip(self, count: usize) -> Walk<T> {
        self.asking(Later::before_skip).enumerate().filter_map(|(i, item)| (i >= count).then_some(item))
    }
    pub fn step_by(self, step: usize) -> Walk<T> {
        assert!(step > 0);
        self.asking(Later::before_step_by).enumerate().filter_map(|(i, item)| (i % step == 0).then_some(item))
    }
    /// It asks for no item after the last, since that may run the user's code.
    pub fn take(self, count: usize) -> Walk<T> {
        Walk {
            each: |later, visit| if count > 0 {
                for (i, item) in self.enumerate().under(later) {
                    visit(item);
                    if i == count - 1 { break; }
                }
            } else if later.reaches_past_take() {
                support::can_be_cut_off(|| self.count());
            },
        }
    }
    pub fn scan<S, U, F: FnMut(&mut S, T) -> Option<U>>(self, first: S, step: F) -> Walk<U> {
        self.with_state(first, |state: &mut S, item| Some(step(state, item))).map_while(|next| next)
    }
    /// A `filter_map` with a state, which each loop over it starts afresh.
    fn with_state<S, U, F: FnMut(&mut S, T) -> Option<U>>(self, first: S, step: F) -> Walk<U> {
        Walk {
            each: |later, visit| {
                let mut state = first;
                (self.filter_map(|item| step(&mut state, item)).each)(later, visit);
            },
        }
    }

    pub fn next(self) -> Option<T> {
        self.find_map(Some)
    }
    pub fn nth(self, skipped: usize) -> Option<T> {
        self.skip(skipped).next()
    }
    pub fn for_each<F: FnMut(T)>(self, act: F) {
        for item in self {
            act(item);
        }
    }
    pub fn fold<U, F: FnMut(U, T) -> U>(self, first: U, combine: F) -> U {
        let mut result = first;
        for item in self {
            result = combine(result, item);
        }
        result
    }
    pub fn reduce<F: FnMut(T, T) -> T>(self, combine: F) -> Option<T> {
        self.fold(None, |so_far: Option<T>, item| Some(if let Some(so_far) = so_far { combine(so_far, item) } else { item }))
    }
    pub fn sum<S>(self) -> S {
        // Rust starts a sum of floats at -0.0.
        self.fold(-(0u8 as S), |sum, item| sum + item)
    }
    pub fn product<S>(self) -> S {
        self.fold(1u8 as S, |product, item| product * item)
    }
    pub fn count(self) -> usize {
        self.fold(0, |count, _| count + 1)
    }
    pub fn min(self) -> Option<T> {
        self.reduce(|a, b| if support::exceeds(&a, &b) { b } else { a })
    }
    pub fn max(self) -> Option<T> {
        self.reduce(|a, b| if support::exceeds(&a, &b) { a } else { b })
    }
    // Of equal items the least is the first, and the greatest the last.
    pub fn min_by<F: FnMut(&T, &T) -> Ordering>(self, compare: F) -> Option<T> {
        self.reduce(|a, b| if compare(&a, &b).is_gt() { b } else { a })
    }
    pub fn max_by<F: FnMut(&T, &T) -> Ordering>(self, compare: F) -> Option<T> {
        self.reduce(|a, b| if compare(&a, &b).is_gt() { a } else { b })
    }
    pub fn min_by_key<K, F: FnMut(&T) -> K>(self, key: F) -> Option<T> {
        let keyed = self.map(|item| (key(&item), item));
        keyed.reduce(|a, b| if support::exceeds(&a.0, &b.0) { b } else { a }).map(|pair| pair.1)
    }
    pub fn max_by_key<K, F: FnMut(&T) -> K>(self, key: F) -> Option<T> {
        let keyed = self.map(|item| (key(&item), item));
        keyed.reduce(|a, b| if support::exceeds(&a.0, &b.0) { a } else { b }).map(|pair| pair.1)
    }
    pub fn last(self) -> Option<T> {
        self.fold(None, |_, item| Some(item))
    }
    pub fn find_map<U, F: FnMut(T) -> Option<U>>(self, change: F) -> Option<U> {
        for item in self {
            if let Some(found) = change(item) {
                return Some(found);
            }
        }
        None
    }
    pub fn find<F: FnMut(&T) -> bool>(self, test: F) -> Option<T> {
        self.find_map(|item| Some(item).filter(test))
    }
    pub fn any<F: FnMut(T) -> bool>(self, test: F) -> bool {
        self.find_map(|item| test(item).then_some(())).is_some()
    }
    pub fn all<F: FnMut(T) -> bool>(self, test: F) -> bool {
        !self.any(|item| !test(item))
    }
    pub fn position<F: FnMut(T) -> bool>(self, test: F) -> Option<usize> {
        let mut seen = 0;
        self.find_map(|item| {
            seen += 1;
            test(item).then_some(seen - 1)
        })
    }
}

impl<T> Walk<&T> {
    pub fn copied(self) -> Walk<T> {
        self.map(|item| *item)
    }
    pub fn cloned(self) -> Walk<T> {
        self.map(support::clone)
    }
}
