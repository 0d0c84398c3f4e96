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

    trait Get {
        fn get(&self) -> i64 {
            1
        }
    }

    impl Get for i32 {}

    fn got<T: Get + crate::Outer>(x: T) -> i64 {
        x.get()
    }

    #[kernel]
    pub fn gets_at_an_earlier_step(x: &i32) -> i64 {
        got(*x)
    }

    trait Endless {
        type Next: Endless + Copy + Send + Sync;
    }

    struct Wrapped<T>(T);

    impl<T: Copy + Send + Sync> Endless for Wrapped<T> {
        type Next = Wrapped<Wrapped<T>>;
    }

    fn after_many<A: Endless, T: crate::Outer>(_: A, x: i32) -> T {
        T::from(x)
    }

    #[kernel]
    pub fn converts_past_the_limit(x: &i32) -> i64 {
        after_many::<_, i64>(Wrapped(0u8), *x)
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
