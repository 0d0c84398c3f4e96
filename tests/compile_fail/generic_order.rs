//! Whether Rust evaluates a place first depends on whether its types are generic, and here the order would show.
#![allow(unused)]

#[parlane::kernels]
mod k {
    use core::ops::Index;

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
