//! rustc checks a generic function once, and would give each of these another meaning than its instance has.
#![allow(unused)]

#[parlane::kernels]
mod k {
    pub struct Counted(i32);

    trait Family {
        type Buffer<const N: usize>;
    }

    const N: usize = 4;

    impl Family for Counted {
        type Buffer<const N: usize> = [u8; N];
    }

    #[kernel]
    pub fn has_a_generic_associated_type() -> usize {
        size_of::<<Counted as Family>::Buffer<2>>()
    }
}

#[parlane::kernels]
mod confirmed {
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

    trait Negate {
        fn reverse(&mut self) {}
    }

    impl<T: Ord> Negate for [T; 2] {}

    fn reversed<T>(pair: &mut [T; 2]) {
        pair.reverse();
    }

    #[kernel]
    pub fn lacks_the_impls_bound(pair: &mut [i32; 2]) {
        reversed(pair);
    }

    trait Size {
        fn size(&self) -> i32 {
            2
        }
    }

    impl<T> Size for T {}

    impl Wrapped<u8> {
        fn size(self) -> i32 {
            1
        }
    }

    fn sizes<I: Iterator>(items: I) -> i32 {
        items.map(|item| Wrapped(item).size()).sum()
    }

    #[kernel]
    pub fn has_a_special_method_for_an_item(x: &u8) -> i32 {
        sizes([*x].into_iter())
    }
}

#[parlane::kernels]
mod overloaded {
    pub struct Wrapped<T>(T);

    pub trait Kind<A> {
        const KIND: u32;

        fn kind(&self) -> u32 {
            Self::KIND
        }
    }

    impl<T: Copy> Kind<u8> for Wrapped<T> {
        const KIND: u32 = 1;
    }

    fn kinds<T>(wrapped: Wrapped<T>) -> u32 {
        wrapped.kind()
    }

    fn constant<U>() -> u32 {
        <Wrapped<U> as Kind<_>>::KIND
    }

    #[kernel]
    pub fn has_only_the_impl_outside(x: &u32) -> u32 {
        kinds(Wrapped(*x)) + constant::<u32>()
    }
}

impl<T> overloaded::Kind<u16> for overloaded::Wrapped<T> {
    const KIND: u32 = 2;
}

#[parlane::kernels]
mod constrained {
    use core::ops::Deref;

    pub trait General {
        fn kind(&self) {}
    }

    impl<T> General for T {}

    pub trait Special {
        fn kind(&self) {}
    }

    impl Special for u32 {}

    fn kind<T, P: Deref<Target = T> + Deref<Target: Special>>(_: P, value: T) {
        value.kind();
    }

    #[kernel]
    pub fn has_a_bound_through_one_of_rusts(x: &u32) {
        kind(x, *x);
    }
}

fn main() {}
