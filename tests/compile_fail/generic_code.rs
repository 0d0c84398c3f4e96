//! rustc checks a generic function once, and would give each of these another meaning than its instance has.
#![allow(unused)]

#[parlane::kernels]
mod k {
    use parlane::prelude::*;

    #[kernel(T = [i32])]
    pub fn moves_its_place<T: Number>(pair: &mut [T; 2]) {
        let (mut i, mut sums) = (0, [pair[0] + pair[1]; 2]);
        sums[i] += {
            i = 1;
            T::ONE + T::ONE
        };
    }

    enum Level {
        MAX,
        Top,
    }

    trait Top {
        const MAX: Self;
    }

    impl Top for Level {
        const MAX: Self = Self::Top;
    }

    fn top<T: Top>() -> T {
        T::MAX
    }

    #[kernel]
    pub fn has_a_variant_of_that_name() -> i32 {
        top::<Level>() as i32
    }

    pub struct Counted(i32);

    trait Weigh {
        fn weight(&self) -> i32 {
            2
        }
    }

    impl Weigh for Counted {}

    impl Counted {
        fn weight(self) -> i32 {
            1
        }
    }

    fn total<I: Iterator>(items: I) -> i32
    where
        I::Item: Weigh,
    {
        items.map(|item| item.weight()).sum()
    }

    #[kernel]
    pub fn has_a_bound_on_an_item(x: &i32) -> i32 {
        total([Counted(*x)].into_iter())
    }

    impl core::ops::Mul<u8> for Counted {
        type Output = Self;

        fn mul(self, _: u8) -> Self {
            Self(8)
        }
    }

    impl core::ops::Mul<i32> for Counted {
        type Output = Self;

        fn mul(self, _: i32) -> Self {
            Self(32)
        }
    }

    fn doubled<T: core::ops::Mul<u8, Output = T>>(x: T) -> T {
        x * 2
    }

    #[kernel]
    pub fn types_a_literal_twice(x: &i32) -> i32 {
        doubled(Counted(*x)).0 + i32::from(doubled(1u8))
    }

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

    trait Sequence {
        type Item;
    }

    impl Sequence for Option<u8> {
        type Item = u32;
    }

    struct First<T: IntoIterator>(T::Item);

    #[kernel]
    pub fn has_the_type_of_another_trait() -> usize {
        size_of::<First<Option<u8>>>()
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

fn main() {}
