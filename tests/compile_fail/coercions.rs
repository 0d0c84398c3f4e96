//! In each of these Rust coerces a value, or types a literal, by what it knows from elsewhere, and takes another impl.
#![allow(unused)]

#[parlane::kernels]
mod coerced {
    use core::ops::Not;

    pub struct Word(u32);

    impl<'a> Not for &'a Word {
        type Output = &'a Word;

        fn not(self) -> &'a Word {
            self
        }
    }

    impl<'a> Not for &'a mut Word {
        type Output = &'a Word;

        fn not(self) -> &'a Word {
            self.0 += 1;
            self
        }
    }

    #[kernel]
    pub fn by_an_operator(word: &mut Word) {
        let _: &Word = !{ word };
    }

    #[kernel]
    pub fn in_an_assignment_to_parts(x: &u32) {
        let (mut first, second);
        first = x;
        [first, second] = [&x, &x];
    }

    type Byte = u8;

    fn value<const N: Byte>() -> u8 {
        N
    }

    #[kernel]
    pub fn by_an_alias() -> u8 {
        value::<{ !0 >> 1 }>()
    }
}

#[parlane::kernels]
mod steered {
    fn shown<T>(value: T, show: impl FnOnce(&T)) -> T {
        show(&value);
        value
    }

    #[kernel]
    pub fn behind_a_reference(x: &u32) {
        let _: &&u32 = &shown(&x, |_| {});
    }

    #[kernel]
    pub fn beside_an_open_branch(x: &u32) {
        let open = None;
        let _: &&u32 = &if *x > 0 { open.unwrap() } else { &x };
    }
}

#[parlane::kernels]
mod known_to_rust {
    #[kernel]
    pub fn from_an_assertion(x: &u32) {
        let open = None;
        debug_assert!(open != Some(x));
        open.unwrap_or(&x);
    }

    trait Given {
        fn give<T, F: Fn(T)>(self, take: F, value: T);
    }

    impl Given for u32 {
        fn give<T, F>(self, _: F, _: T) {}
    }

    fn take(_: &[u32]) {}

    #[kernel]
    pub fn from_a_bound_that_only_the_trait_has(pair: &[u32; 2]) {
        pair[0].give(take, pair);
    }
}

#[parlane::kernels]
mod cyclic {
    pub struct Word(pub u32);

    fn through<T: std::ops::Deref<Target = U>, U>(value: &T) -> &U {
        value
    }

    #[kernel]
    pub fn by_deref(word: &Word) -> u32 {
        through::<Word, Word>(word).0
    }
}

impl std::ops::Deref for cyclic::Word {
    type Target = Self;

    fn deref(&self) -> &Self {
        &Self(99)
    }
}

#[parlane::kernels]
mod pointed {
    fn made<T>(make: fn() -> T) -> T {
        make()
    }

    #[kernel]
    pub fn through_a_function_pointer() {
        let _: &u32 = made(|| &&1);
    }
}

#[parlane::kernels]
mod compared {
    fn same(x: u32) -> u32 {
        x
    }

    #[kernel]
    pub fn functions() -> bool {
        let functions: [fn(u32) -> u32; 2] = [same, |x| 2 * x];
        functions[..1].contains(&functions[1])
    }
}

#[parlane::kernels]
mod joined {
    pub struct Word(pub u32);

    impl core::ops::Deref for Word {
        type Target = &'static Word;

        fn deref(&self) -> &&'static Word {
            &&Word(99)
        }
    }

    #[kernel]
    pub fn through_deref(x: &u32) -> u32 {
        [&mut Word(*x), &&Word(7)][0].0
    }
}

fn main() {}
