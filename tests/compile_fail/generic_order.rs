//! Whether Rust evaluates a place first depends on whether its types are generic, and here the order would show.
#![allow(unused)]

#[parlane::kernels]
mod k {
    use core::ops::{Index, Neg};

    use parlane::prelude::*;

    #[kernel(T = [i32])]
    pub fn reads_through_an_alias<T: Number>(x: &T) -> T {
        let (mut sums, mut i) = ([*x * *x; 2], 0);
        let at = &i;
        sums[*at] += {
            i += 1;
            *x * *x
        };
        sums[0]
    }

    struct Cursor<'a>(&'a mut usize);

    fn advance(at: &mut usize) -> usize {
        *at += 1;
        *at - 1
    }

    #[kernel(T = [i32])]
    pub fn shares_a_field<T: Number>(x: &T) -> T {
        let (mut sums, mut i) = ([*x * *x; 2], 0);
        let cursor = Cursor(&mut i);
        sums[advance(cursor.0)] += T::of(advance(cursor.0) as u32) * *x;
        sums[0]
    }

    struct Wrapped<T>(T);

    impl<T> Neg for Wrapped<T> {
        type Output = T;

        fn neg(self) -> T {
            self.0
        }
    }

    fn unwrapped<T>(value: T) -> i32
    where
        Wrapped<T>: Neg<Output = i32>,
    {
        let (number, mut sums, mut i) = (-Wrapped(value), [0i32; 2], 0);
        sums[i] += {
            i += 1;
            number
        };
        sums[0]
    }

    #[kernel]
    pub fn has_a_number_by_its_bound(x: &i32) -> i32 {
        unwrapped(*x)
    }

    fn first<'a, A: Index<usize, Output = i32>>(mut all: &'a A, others: &'a A) -> i32 {
        all[{
            all = others;
            0
        }]
    }

    #[kernel]
    pub fn changes_what_it_indexes(x: &i32) -> i32 {
        first(&[*x], &[1000])
    }
}

fn main() {}
