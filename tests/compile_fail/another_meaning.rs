//! Each of these could be taken for something that the compiler knows, and would then differ from rustc.
#![allow(unused)]

#[parlane::kernels]
mod k {
    #[kernel]
    pub fn skips_mapped(n: &u32) -> u32 {
        (0..*n).map(|x| 10 / x).skip(9).take(2).sum()
    }

    #[kernel]
    pub fn replaces_a_closure(first: &bool) -> u32 {
        let adding = |k: u32| move |x: u32| x + k;
        let (mut p, mut q) = ((adding(1), 0u32), (adding(2), 0u32));
        let chosen = if *first { &mut p } else { &mut q };
        chosen.0 = adding(100);
        (p.0)(0)
    }

    #[kernel]
    pub fn chooses_a_closure(first: &bool) -> u32 {
        let adding = |k: u32| move |x: u32| x + k;
        let (mut p, mut q) = ((adding(1), 0u32), (adding(2), 0u32));
        let chosen = if *first { &mut p } else { &mut q };
        (chosen.0)(0)
    }

    fn checked(x: u32, reason: Option<u32>) -> Option<u32> {
        assert!(x > 5, "{}", reason?);
        Some(x)
    }

    #[kernel]
    pub fn leaves_in_a_message(x: &u32) -> Option<u32> {
        checked(*x, None)
    }

    #[kernel]
    pub fn repeats_a_guard(x: &u32) -> u32 {
        let mut calls = 0;
        let mut count = || {
            calls += 1;
            false
        };
        let _ = matches!(*x, 4 | 0..=9 if count());
        calls
    }

    #[kernel]
    pub fn changes_what_it_consumes(x: &u32) -> u32 {
        let mut range = 0..*x;
        let sum = || {
            range.start += 1;
            range.sum()
        };
        range = 0..100;
        sum()
    }

    #[kernel]
    pub fn changes_a_moved_array(x: &u32, i: usize) -> u32 {
        let mut all = [*x; 16];
        let mut add = move || {
            all[i] += 100;
            all[i]
        };
        add()
    }

    #[kernel]
    pub fn changes_an_array_beside_a_slice(x: &u32, table: &[u32], i: usize) -> u32 {
        let mut both = Some((table, [*x; 16]));
        if let Some((_, all)) = &mut both {
            all[i] = 100;
        }
        both.map_or(0, |(_, all)| all[i])
    }

    #[kernel]
    pub fn clones_what_changes_its_own(x: &u32) -> u32 {
        let mut range = 0..*x;
        let sum = || {
            range.start += 1;
            range.sum::<u32>()
        };
        sum.clone()() + sum()
    }

    #[kernel]
    pub fn is_typed_by_an_assertion() -> usize {
        fn size<T>(_: Option<T>) -> usize {
            size_of::<T>()
        }
        let nothing = None;
        debug_assert_ne!(nothing, Some(1u8));
        size(nothing)
    }

    pub struct Even(u32);

    impl Clone for Even {
        fn clone(&self) -> Self {
            assert!(self.0 % 2 == 0);
            Self(self.0)
        }
    }

    #[kernel]
    pub fn skips_a_clone(pair: &[Even; 2]) -> u32 {
        pair.iter().cloned().last().unwrap().0
    }
}

#[parlane::kernels]
mod references {
    use core::cmp::Ordering;

    use parlane::prelude::*;

    #[kernel]
    pub fn empties_a_chosen_slice(all: &[u32], x: &u32) -> usize {
        let (mut first, mut second) = ((all, 0), (all, 0));
        let chosen = if *x > 1 { &mut first } else { &mut second };
        chosen.0 = &[];
        first.0.len() + first.1
    }

    struct Counted<'a>(&'a Atomic<u32>);

    impl PartialEq for Counted<'_> {
        fn eq(&self, _: &Self) -> bool {
            self.0.fetch_add(1) < 100
        }
    }

    #[derive(PartialEq)]
    struct Pair<'a>(Counted<'a>, u32);

    #[kernel]
    pub fn counts_comparisons(calls: &[Atomic<u32>], x: &u32) -> bool {
        let counter = &calls[0];
        Pair(Counted(counter), *x) == Pair(Counted(counter), 0)
    }

    #[derive(PartialEq, PartialOrd)]
    pub struct Word(u32);

    impl PartialOrd<&Word> for &mut Word {
        fn partial_cmp(&self, other: &&Word) -> Option<Ordering> {
            other.0.partial_cmp(&self.0)
        }
    }

    #[kernel]
    pub fn orders_two_kinds(first: &mut Word, second: &Word) -> bool {
        first < second
    }

    pub struct Either<'a>(&'a mut i32, &'a mut i32);

    impl<'a> core::ops::Index<usize> for Either<'a> {
        type Output = &'a mut i32;

        fn index(&self, _: usize) -> &&'a mut i32 {
            &self.0
        }
    }

    impl<'a> core::ops::IndexMut<usize> for Either<'a> {
        fn index_mut(&mut self, _: usize) -> &mut &'a mut i32 {
            &mut self.1
        }
    }

    #[kernel]
    pub fn borrows_an_element_anew(read: &mut i32, written: &mut i32) {
        let mut either = Either(read, written);
        let chosen: &mut i32 = either[0];
        *chosen = 1;
    }
}

fn main() {}
