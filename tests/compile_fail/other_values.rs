//! Rust computes another value for each of these lengths, const arguments and discriminants.
#![allow(unused, const_evaluatable_unchecked)]

#[parlane::kernels]
mod in_constants {
    fn value<const N: i64>() -> i64 {
        N
    }

    #[kernel]
    pub fn converts_in_a_closure() -> i64 {
        value::<{
            let ones = !0;
            let _ = || u8::from(ones);
            ones as i64
        }>()
    }

    struct Tied<A>(fn(A) -> u8, A);

    #[kernel]
    pub fn names_a_conversion() -> i64 {
        value::<{ Tied(u8::from, !0).1 as i64 }>()
    }
}

#[parlane::kernels]
mod in_a_receiver_of_a_length {
    pub struct Wrapped<T>(pub T);

    impl Wrapped<i32> {
        pub const fn count(&self) -> usize {
            1
        }
    }

    #[kernel]
    pub fn counts() -> usize {
        [0u8; Wrapped(0).count()].len()
    }
}

impl in_a_receiver_of_a_length::Wrapped<u8> {
    pub const fn count(self) -> usize {
        2
    }
}

#[parlane::kernels]
mod in_a_variable_of_a_discriminant {
    enum Mask {
        Full = {
            let ones = !0;
            if false {
                let _ = [ones] as [u8; 1];
            }
            ones as isize
        },
    }

    #[kernel]
    pub fn full() -> i64 {
        Mask::Full as i64
    }
}

#[parlane::kernels]
mod by_a_bound {
    pub trait Byte {}

    impl Byte for u8 {}

    const fn width<T: Byte + Copy>(_: T) -> usize {
        size_of::<T>()
    }

    #[kernel]
    pub fn of_a_function() -> usize {
        [0u32; width(0)].len()
    }

    pub struct Bounded<T: Byte>(pub T);

    type Pair<T> = (T, Option<Bounded<T>>);

    enum Kind {
        Only = match Some::<Pair<_>>((!0, None)) {
            Some((255, _)) => 1,
            _ => 2,
        },
    }

    #[kernel]
    pub fn of_a_struct() -> i64 {
        Kind::Only as i64
    }
}

#[parlane::kernels]
mod in_generic_code {
    pub struct Wrapped<T>(pub T);

    pub trait Counted {
        const COUNT: usize = 2;
    }

    impl<T> Counted for Wrapped<T> {}

    impl Wrapped<u32> {
        pub const COUNT: usize = 5;
    }

    fn count<T>() -> usize {
        [1u8; Wrapped::<T>::COUNT].len()
    }

    #[kernel]
    pub fn takes_the_instance() -> usize {
        count::<u32>()
    }
}

fn main() {}
