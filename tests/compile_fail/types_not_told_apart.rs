//! In each of these Rust has another type than the kernel compiler would, and so another impl.
#![allow(unused)]

#[parlane::kernels]
mod refused {
    pub struct Wrapped<T>(pub T);

    trait Kind {
        fn kind(&self) -> i32 {
            2
        }
    }

    impl<T> Kind for Wrapped<T> {}

    impl Wrapped<fn(i32) -> i32> {
        fn kind(self) -> i32 {
            1
        }
    }

    #[kernel]
    pub fn has_a_closure() -> i32 {
        Wrapped(|x: i32| x).kind()
    }

    impl<T> Kind for Result<T, core::num::TryFromIntError> {}
    impl<T> Kind for Result<T, core::convert::Infallible> {}

    #[kernel]
    pub fn cannot_fail(x: &i32) -> i32 {
        i64::try_from(*x).kind()
    }

    #[derive(PartialEq, PartialOrd)]
    #[repr(u128)]
    enum Wide {
        Large = u64::MAX as _,
        Small = 1,
    }

    #[kernel]
    pub fn has_a_wide_tag() -> bool {
        Wide::Large < Wide::Small
    }

    impl<T> core::ops::Mul<&[T]> for Wrapped<u8> {
        type Output = i32;

        fn mul(self, _: &[T]) -> i32 {
            1
        }
    }

    #[kernel]
    pub fn coerces_for_one_of_many(pair: &[i32; 2]) -> i32 {
        use core::ops::Mul;
        Wrapped(0u8).mul(pair)
    }
}

#[parlane::kernels]
mod k {
    use core::ops::Mul;

    pub struct Wrapped<T>(pub T);

    trait Kind {
        fn kind(&self) -> i32 {
            1
        }
    }

    impl<T> Kind for Wrapped<T> {}

    #[kernel]
    pub fn holds_an_iterator(pair: &[i32; 2]) -> i32 {
        Wrapped(pair.iter()).kind()
    }

    pub struct Called<F>(pub F);

    impl<F> Kind for Called<F> {}

    #[kernel]
    pub fn holds_a_closure() -> i32 {
        Called(|x: i32| Some(x)).kind()
    }

    pub struct Cloned<I>(I);

    impl<I> Kind for Cloned<I> {}

    impl<I: Clone> Cloned<I> {
        fn kind(self) -> i32 {
            2
        }
    }

    #[kernel]
    pub fn fails_a_bound(pair: &mut [i32; 2]) -> i32 {
        Cloned(pair.iter_mut().map(|x| *x)).kind()
    }

    pub struct Scale;

    impl Mul<&[i32]> for Scale {
        type Output = i32;

        fn mul(self, _: &[i32]) -> i32 {
            1
        }
    }

    #[kernel]
    pub fn coerces(pair: &[i32; 2]) -> i32 {
        Scale.mul(pair)
    }
}

impl k::Wrapped<std::slice::Iter<'_, i32>> {
    fn kind(&self) -> i32 {
        2
    }
}

impl<F> k::Called<F> {
    fn kind(&self) -> i32 {
        2
    }
}

impl core::ops::Mul<&[i32; 2]> for k::Scale {
    type Output = i32;

    fn mul(self, _: &[i32; 2]) -> i32 {
        2
    }
}

fn beside_a_trait() {
    trait Always: Sized {
        fn is_ok(self) -> bool {
            true
        }
    }

    impl<T, E> Always for Result<T, E> {}

    let _ = parlane::vectorized!(|x: &i32| u8::try_from(*x).is_ok(), &[0]);
}

fn main() {}
