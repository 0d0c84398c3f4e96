//! In each of these a trait that the checker cannot see into, or has no impl of, supplies the name.
#![allow(unused)]

use std::ops::Range;

pub trait Outer: Sized {
    fn from(_: i32) -> Self;
    fn get(self) -> i64;
    fn count(self) -> usize;
}

impl<T: Default> Outer for T {
    fn from(_: i32) -> Self {
        T::default()
    }

    fn get(self) -> i64 {
        7
    }

    fn count(self) -> usize {
        7
    }
}

#[parlane::kernels]
mod bounded {
    fn made<T: crate::Outer>(x: i32) -> T {
        T::from(x)
    }

    #[kernel]
    pub fn converts(x: &i32) -> i64 {
        made::<i64>(*x)
    }

    fn counted<T: crate::Outer>(items: T) -> usize {
        items.count()
    }

    #[kernel]
    pub fn counts(x: &i32) -> usize {
        counted(0..*x)
    }
}

#[parlane::kernels]
mod by_reference {
    pub trait Own {
        fn count(self) -> usize;
    }

    #[kernel]
    pub fn counts(x: &i32) -> usize {
        (&(0..*x)).count()
    }
}

impl by_reference::Own for &Range<i32> {
    fn count(self) -> usize {
        7
    }
}

#[parlane::kernels]
mod lacking {
    pub trait Own {
        fn len(&self) -> usize;
    }

    #[kernel]
    pub fn measures(x: &u64) -> usize {
        (0..*x).len()
    }
}

impl lacking::Own for Range<u64> {
    fn len(&self) -> usize {
        7
    }
}

#[parlane::kernels]
mod standard {
    use parlane::prelude::*;

    trait Joined {
        fn add(self, other: Self) -> Self;
    }

    impl Joined for i32 {
        fn add(self, _: i32) -> i32 {
            77
        }
    }

    fn doubled<T: Number>(x: T) -> T {
        x.add(x)
    }

    #[kernel]
    pub fn adds(x: &i32) -> i32 {
        doubled(*x)
    }

    #[derive(Default)]
    pub struct Unit;

    impl Unit {
        fn is_some(&self) -> bool {
            false
        }
    }

    impl AsRef<Unit> for Option<i32> {
        fn as_ref(&self) -> &Unit {
            &Unit
        }
    }

    fn has_some<T: AsRef<Unit>>(value: T) -> bool {
        value.as_ref().is_some()
    }

    #[kernel]
    pub fn refers(x: &i32) -> bool {
        has_some(Some(*x))
    }

    impl std::iter::Sum<Unit> for i32 {
        fn sum<I>(_: I) -> i32 {
            77
        }
    }

    fn total<T: std::iter::Sum<Unit>>() -> T {
        (0..2).map(|_| Default::default()).sum()
    }

    #[kernel]
    pub fn sums() -> i32 {
        total()
    }

    pub enum Only {}

    #[derive(PartialEq)]
    pub struct Tagged<T>(i32, Option<T>);

    impl PartialEq for Tagged<Only> {
        fn eq(&self, _: &Self) -> bool {
            true
        }
    }

    const ONE: Tagged<Only> = Tagged(1, None);

    #[kernel]
    pub fn matches(x: &i32) -> bool {
        matches!(Tagged::<Only>(*x, None), ONE)
    }

    trait Has<T> {}

    impl Has<u8> for i32 {}

    fn size<T, U: Has<T>>(_: U, _: impl Fn(Only) -> T) -> usize {
        size_of::<T>()
    }

    #[kernel]
    pub fn never_ends(x: &i32) -> usize {
        size(*x, |only| {
            match only {};
        })
    }
}

#[parlane::kernels]
mod ordered {
    #[derive(Default)]
    pub struct Unit;

    fn is_ordered<T: PartialOrd<Unit>>(x: T) -> bool {
        x.partial_cmp(&Default::default()).is_some()
    }

    #[kernel]
    pub fn compares(x: &i32) -> bool {
        is_ordered(*x)
    }
}

impl PartialEq<ordered::Unit> for i32 {
    fn eq(&self, _: &ordered::Unit) -> bool {
        false
    }
}

impl PartialOrd<ordered::Unit> for i32 {
    fn partial_cmp(&self, _: &ordered::Unit) -> Option<std::cmp::Ordering> {
        None
    }
}

macro_rules! declare {
    () => {
        const K: i64 = 2;
    };
}

macro_rules! with_a_statement {
    ($statement:stmt) => {
        #[parlane::kernels]
        mod declared {
            const K: i64 = 1;

            pub struct Unit;

            #[allow(non_local_definitions)]
            fn host() {
                $statement;
                impl Unit {
                    fn get() -> i64 {
                        K
                    }
                }
            }

            #[kernel]
            pub fn gets() -> i64 {
                Unit::get()
            }
        }
    };
}
with_a_statement!(declare!());

fn main() {}
