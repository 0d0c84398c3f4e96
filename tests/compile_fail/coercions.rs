//! In each of these Rust coerces a value, or types a literal, by what it knows from elsewhere, and takes another impl.
#![allow(unused)]

#[parlane::kernels]
mod coerced {
    use core::ops::{Mul, Not};

    trait Tag {
        const TAG: u32;
    }

    impl Tag for &[u32] {
        const TAG: u32 = 1;
    }

    impl Tag for &[u32; 2] {
        const TAG: u32 = 2;
    }

    fn first<T: Tag>([only]: [T; 1], tag: &mut u32) -> T {
        *tag = T::TAG;
        only
    }

    #[kernel]
    pub fn by_the_result(tag: &mut u32, pair: &[u32; 2]) {
        let _: &[u32] = first([pair], tag);
    }

    pub struct Word(u32);

    trait Keyed {
        type Key;
    }

    impl<'a> Keyed for &'a Word {
        type Key = &'a [u32];
    }

    fn look<M: Keyed<Key = K>, K: Tag>(_: M, _: K) -> u32 {
        K::TAG
    }

    #[kernel]
    pub fn by_an_associated_type(pair: &[u32; 2]) -> u32 {
        look(&Word(0), pair)
    }

    impl<T: Tag> Mul<T> for Word {
        type Output = u32;

        fn mul(self, _: T) -> u32 {
            T::TAG
        }
    }

    fn times<'a, T: Mul<&'a [u32], Output = u32>>(left: T, right: &'a [u32; 2]) -> u32 {
        left * right
    }

    #[kernel]
    pub fn by_a_bound(pair: &[u32; 2]) -> u32 {
        times(Word(0), pair)
    }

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
mod literal {
    pub struct Wrapped<T>(u32, T);

    impl<T: parlane::Int> From<i32> for Wrapped<T> {
        fn from(_: i32) -> Self {
            Self(1, T::ZERO)
        }
    }

    impl From<u8> for Wrapped<u32> {
        fn from(_: u8) -> Self {
            Self(2, 0)
        }
    }

    fn make<T: parlane::Int>() -> Wrapped<T>
    where
        Wrapped<T>: From<u8>,
    {
        10.into()
    }

    #[kernel]
    pub fn by_a_clause() -> u32 {
        make::<u32>().0
    }
}

#[parlane::kernels]
mod seen_by_a_closure {
    fn shown<T: Copy>(value: Option<T>, mut show: impl FnMut(T)) -> T {
        show(value.unwrap());
        value.unwrap()
    }

    trait Tagged {}

    impl Tagged for [u32] {}

    #[kernel]
    pub fn by_the_result(pair: &[u32; 2]) {
        let _: &[u32] = shown(Some(pair), |_| {});
    }

    #[kernel]
    pub fn by_an_earlier_element(x: &u32) {
        let _ = [x, shown(Some(&x), |_| {})];
    }

    fn kept<T: Copy>(value: T, copy: &mut Option<T>) -> T {
        *copy = Some(value);
        value
    }

    #[kernel]
    pub fn behind_a_reference(x: &u32) {
        let _: &u32 = kept(&x, &mut None);
    }

    #[kernel]
    pub fn in_its_own_call(x: &mut u32) {
        let same = |value| value;
        let _: &u32 = same(x);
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

fn main() {}
