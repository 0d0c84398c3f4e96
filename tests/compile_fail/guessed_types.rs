//! In each of these Rust learns a type from a bound or an assertion, and the kernel compiler would guess another.
#![allow(unused)]

#[parlane::kernels]
mod refused {
    #[kernel]
    pub fn by_references(x: &u32) -> u32 {
        **(&x).min(&x)
    }
}

#[parlane::kernels]
mod k {
    use core::ops::Mul;

    #[derive(PartialEq)]
    pub struct Word(u32);

    impl From<u32> for Word {
        fn from(bits: u32) -> Self {
            Self(bits + 1)
        }
    }

    impl PartialEq<u32> for Word {
        fn eq(&self, other: &u32) -> bool {
            self.0 == *other
        }
    }

    fn equals<T: PartialEq<u32>>(left: T, right: u32) -> bool {
        left == right.into()
    }

    #[kernel]
    pub fn in_a_comparison(x: &u32) -> bool {
        equals(Word(*x), *x)
    }

    impl Mul<u8> for Word {
        type Output = u32;

        fn mul(self, by: u8) -> u32 {
            by.into()
        }
    }

    fn times<T: Mul<u16, Output = u32>>(left: T, right: u32) -> u32 {
        left * right as _
    }

    #[kernel]
    pub fn in_an_operand(x: &u32) -> u32 {
        times(Word(0), *x)
    }

    pub struct Quantity<U>(U);

    impl<U> Mul<Quantity<U>> for f64 {
        type Output = u32;

        fn mul(self, _: Quantity<U>) -> u32 {
            64
        }
    }

    fn doubled<U>(quantity: Quantity<U>) -> u32
    where
        f32: Mul<Quantity<U>, Output = u32>,
    {
        2.0 * quantity
    }

    #[kernel]
    pub fn in_a_literal(x: &u32) -> u32 {
        doubled(Quantity(*x))
    }
}

impl core::ops::Mul<u16> for k::Word {
    type Output = u32;

    fn mul(self, by: u16) -> u32 {
        by.into()
    }
}

impl core::ops::Mul<k::Quantity<u32>> for f32 {
    type Output = u32;

    fn mul(self, _: k::Quantity<u32>) -> u32 {
        32
    }
}

impl core::ops::Index<&[u32]> for &confirmed::Table {
    type Output = u32;

    fn index(&self, _: &[u32]) -> &u32 {
        &2
    }
}

#[parlane::kernels]
mod confirmed {
    fn shifted(by: u32) -> Result<(), i64> {
        Err(1 << by)?
    }

    #[kernel]
    pub fn in_an_error(by: &u32) -> bool {
        shifted(*by).is_ok()
    }

    #[derive(Default)]
    pub struct Last;

    impl core::ops::Index<Last> for [u32] {
        type Output = u32;

        fn index(&self, _: Last) -> &u32 {
            &self[self.len() - 1]
        }
    }

    trait Keyed<K> {}

    impl Keyed<Last> for u8 {}

    fn key<A: Keyed<K>, K: Default>(_: A) -> K {
        K::default()
    }

    #[kernel]
    pub fn in_a_key(all: &[u32]) -> u32 {
        all[key(0u8)]
    }

    pub struct Table([u32; 2]);

    impl core::ops::Index<&[u32; 2]> for Table {
        type Output = u32;

        fn index(&self, _: &[u32; 2]) -> &u32 {
            &self.0[0]
        }
    }

    #[kernel]
    pub fn in_an_index(table: &Table, pair: &[u32; 2]) -> u32 {
        table[pair]
    }
}

fn main() {}
