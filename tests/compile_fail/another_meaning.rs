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

    trait Get {
        fn get(&self, range: core::ops::Range<usize>) -> Option<&[u32]>;
    }

    impl Get for [u32; 2] {
        fn get(&self, _: core::ops::Range<usize>) -> Option<&[u32]> {
            None
        }
    }

    #[kernel]
    pub fn has_its_own_get(pair: &[u32; 2]) -> bool {
        pair.get(0..1).is_some()
    }
}

fn main() {}
