//! The bounds of each derive fail here, so Rust calls the impl outside the module.
#![allow(unused)]

#[parlane::kernels]
mod k {
    pub enum Bare {
        Only,
    }

    #[derive(Default, PartialEq)]
    pub struct Holder<T>(pub Option<T>, pub u32);

    #[derive(Clone)]
    pub enum Pointer<'a, T> {
        To(&'a T, u32),
    }

    #[kernel]
    pub fn defaults() -> u32 {
        Holder::<Bare>::default().1
    }

    #[kernel]
    pub fn compares(x: &u32) -> bool {
        Holder::<Bare>(None, *x) == Holder(None, 1)
    }

    #[kernel]
    pub fn clones(x: &u32) -> u32 {
        let Pointer::To(_, cloned) = Pointer::To(&Bare::Only, *x).clone();
        cloned
    }
}

impl Default for k::Holder<k::Bare> {
    fn default() -> Self {
        Self(None, 7)
    }
}

impl PartialEq for k::Holder<k::Bare> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Clone for k::Pointer<'_, k::Bare> {
    fn clone(&self) -> Self {
        Self::To(&k::Bare::Only, 100)
    }
}

fn main() {}
