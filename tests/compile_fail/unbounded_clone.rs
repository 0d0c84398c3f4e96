//! Without a bound Rust clones the reference, where each instance would call the hand-written `clone`.
#![allow(unused)]

#[parlane::kernels]
mod k {
    pub struct Counted(i32);

    impl Clone for Counted {
        fn clone(&self) -> Self {
            Self(self.0 + 1)
        }
    }

    fn first<T>(pair: &(Counted, T)) -> i32 {
        pair.clone().0.0
    }

    #[kernel]
    pub fn clones_a_reference(x: &i32) -> i32 {
        first(&(Counted(*x), 0u8))
    }

    fn firsts<I: Iterator>(items: I) -> i32 {
        items.map(|item| (&(Counted(0), item)).clone().0.0).sum()
    }

    #[kernel]
    pub fn clones_a_reference_to_an_item(x: &i32) -> i32 {
        firsts([*x].into_iter())
    }

    fn second<T: Clone, U>(_: T, pair: &(Counted, U)) -> i32 {
        pair.clone().0.0
    }

    #[kernel]
    pub fn has_the_bound_on_another_parameter(x: &i32) -> i32 {
        second(0u8, &(Counted(*x), 0u8))
    }
}

fn main() {}
