//! In each of these Rust passes over the impl that the kernel compiler would take.
#![allow(unused)]

#[parlane::kernels]
mod refused {
    pub struct Wrapped<T>(T);

    trait Small {}

    impl Small for u8 {}
    impl Small for Option<u8> {}

    const fn width<T: Small + Copy>(_: T) -> usize {
        size_of::<T>()
    }

    trait Kind: Sized {
        fn kind(self) -> u32 {
            0
        }
    }

    impl Kind for Option<u16> {}
    impl Kind for &Option<u8> {}

    #[kernel]
    pub fn by_an_earlier_bound() -> u32 {
        let nothing = None;
        width(nothing);
        nothing.kind()
    }

    impl<T> Kind for &Wrapped<T> where Self: Copy {}

    #[kernel]
    pub fn by_a_bound_on_self() -> u32 {
        Wrapped(0u8).kind()
    }
}

#[parlane::kernels]
mod behind_a_bound {
    use core::ops::Deref;

    pub struct Inner {
        count: u32,
    }

    pub struct Outer {
        count: u32,
        inner: Inner,
    }

    impl Deref for Outer {
        type Target = Inner;

        fn deref(&self) -> &Inner {
            &self.inner
        }
    }

    fn count<T: Deref<Target = Inner>>(counted: T) -> u32 {
        counted.count
    }

    #[kernel]
    pub fn for_a_field(outer: &Outer) -> u32 {
        count(*outer)
    }
}

#[parlane::kernels]
mod k {
    pub trait Kind: Sized {
        fn kind(self) -> u32 {
            2
        }
    }

    impl Kind for &i32 {}

    #[kernel]
    pub fn for_another_integer() -> u32 {
        7.kind()
    }
}

impl k::Kind for u8 {}

fn beside_a_trait() {
    trait Bits: Sized {
        fn count_ones(self) -> u32 {
            99
        }
    }

    impl Bits for i32 {}

    let _ = parlane::vectorized!(|x: &u32| *x + 7.count_ones(), &[0]);
}

#[parlane::kernels]
mod special {
    pub struct Wrapped<T>(T);

    impl<T> From<Wrapped<T>> for u32 {
        fn from(_: Wrapped<T>) -> u32 {
            2
        }
    }

    impl Wrapped<u32> {
        fn into(self) -> u32 {
            1
        }
    }

    fn converted<T>(wrapped: Wrapped<T>) -> u32 {
        wrapped.into()
    }

    #[kernel]
    pub fn for_the_prelude(x: &u32) -> u32 {
        converted(Wrapped(*x))
    }
}

fn beside_a_generic_function() {
    trait Length: Sized {
        fn len(self) -> usize {
            7
        }
    }

    impl<T> Length for [T; 2] {}

    let _ = parlane::vectorized!(|| {
        fn length<T>(pair: [T; 2]) -> usize {
            pair.len()
        }
        length([0, 1])
    });
}

fn main() {}
