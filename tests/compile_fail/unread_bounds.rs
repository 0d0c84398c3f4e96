//! Rust prefers a bound to any impl, so one that the kernel compiler cannot read may change any name or
//! operator.
#![allow(unused)]

#[parlane::kernels]
mod refused {
    use core::ops::Add;

    pub trait Mine: Sized {
        fn max(self, _: Self) -> Self {
            self
        }

        fn into(self) -> u64 {
            7
        }
    }

    impl<T> Mine for T {}

    fn greater<T, F: Fn() -> T>(make: F, other: T) -> T
    where
        F::Output: Ord,
    {
        make().max(other)
    }

    #[kernel]
    pub fn has_an_unknown_subject() -> u32 {
        greater(|| 1, 2)
    }

    fn widened<T: Into<u128>>(value: T) -> u32 {
        value.into() as u32
    }

    #[kernel]
    pub fn has_an_unknown_target() -> u32 {
        widened(1u32)
    }

    pub trait Object<Z> {}

    impl<Z> Object<Z> for u32 {}

    impl<Z> Add<&dyn Object<Z>> for u32 {
        type Output = u32;

        fn add(self, _: &dyn Object<Z>) -> u32 {
            200
        }
    }

    fn added<Z>(x: &u32) -> u32
    where
        u32: for<'a> Add<&'a dyn Object<Z>, Output = u32>,
    {
        1u32 + x
    }

    #[kernel]
    pub fn coerces_to_an_unknown_argument(x: &u32) -> u32 {
        added::<u8>(x)
    }

    pub struct Word;

    impl Add<&[u32]> for Word {
        type Output = ();

        fn add(self, _: &[u32]) {}
    }

    pub trait AddsSlices: for<'a> Add<&'a [u32]> {}

    impl AddsSlices for Word {}

    fn with_a_lifetime(pair: &[u32; 2])
    where
        Word: AddsSlices,
    {
        Word + pair;
    }

    #[kernel]
    pub fn has_no_parameter(pair: &[u32; 2]) {
        with_a_lifetime(pair);
    }

    fn with_a_binding<T>()
    where
        Word: Add<&'static [u32], Output = T>,
    {
    }

    #[kernel]
    pub fn has_a_parameter_only_in_a_binding() {
        with_a_binding();
    }
}

extern crate self as zip;

pub trait Magnitude {}

impl Magnitude for u32 {}

#[parlane::kernels]
mod beside_a_module {
    mod zip {}

    fn bounded<T: ::zip::Magnitude>() {}

    #[kernel]
    pub fn starts_in_a_crate() {
        bounded::<u32>();
    }
}

#[parlane::kernels]
mod beside_a_function {
    use core::iter::zip;

    fn bounded<T: zip::Magnitude>() {}

    #[kernel]
    pub fn starts_in_a_crate() {
        bounded::<u32>();
    }
}

fn main() {}
