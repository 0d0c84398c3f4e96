//! rustc checks a generic function once, and would give each of these another meaning than its instance has.
#![allow(unused)]

#[parlane::kernels]
mod k {
    use parlane::prelude::*;

    #[derive(Clone)]
    pub struct Wrapped<T>(pub T);

    impl Wrapped<i32> {
        pub fn clone(&self) -> Self {
            Self(100)
        }
    }

    fn cloned<T: Clone>(wrapped: &Wrapped<T>) -> Wrapped<T> {
        wrapped.clone()
    }

    #[kernel]
    pub fn has_a_special_method(x: &i32) -> i32 {
        cloned(&Wrapped(*x)).0
    }

    #[kernel(T = [i32])]
    pub fn moves_its_place<T: Number>(pair: &mut [T; 2]) {
        let mut i = 0;
        pair[i] += {
            i = 1;
            T::ONE
        };
    }
}

fn main() {}
