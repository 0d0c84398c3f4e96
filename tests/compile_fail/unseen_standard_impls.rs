//! In each of these Rust calls an impl of a standard trait that the kernel compiler cannot see, or cannot read.
#![allow(unused)]

#[parlane::kernels]
mod refused {
    use core::ops::Add;

    #[derive(PartialEq, Eq, PartialOrd)]
    pub struct Word(u32);

    #[kernel]
    pub fn orders_references(a: &Word, b: &Word) -> Word {
        *core::cmp::min(a, b)
    }

    #[derive(PartialEq)]
    pub struct Held<T>(T);

    #[kernel]
    pub fn compares_two_errors(x: &u32) -> bool {
        Held(u8::try_from(*x)) == Held(u8::try_from(!*x))
    }

    impl<T> Add for Held<T> {
        type Output = ();

        fn add(self, _: Self) {}
    }

    #[kernel]
    pub fn adds_two_iterators(x: &u32) {
        Held((0..*x).rev()) + Held((0..*x).rev());
    }

    pub trait Marked {}

    impl<T: Marked> Default for Held<Option<T>> {
        fn default() -> Self {
            Self(None)
        }
    }

    fn made<T>(_: T) -> Held<Option<T>>
    where
        Held<Option<T>>: Default,
    {
        Default::default()
    }

    #[kernel]
    pub fn asks_a_bound_of_an_iterator(x: &u32) {
        made((0..*x).rev());
    }
}

impl Ord for &refused::Word {
    fn cmp(&self, _: &Self) -> std::cmp::Ordering {
        std::cmp::Ordering::Greater
    }
}

impl refused::Marked for std::vec::IntoIter<u32> {}

impl Default for refused::Held<Option<std::iter::Rev<std::ops::Range<u32>>>> {
    fn default() -> Self {
        unreachable!()
    }
}

#[parlane::kernels]
mod cloned {
    pub enum Kind {
        Only,
    }

    #[kernel]
    pub fn clones_an_iterator() -> usize {
        [Kind::Only].into_iter().clone().count()
    }
}

impl Clone for cloned::Kind {
    fn clone(&self) -> Self {
        unreachable!()
    }
}

fn main() {}
