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

#[parlane::kernels]
mod through_an_alias {
    pub trait Holder {
        type Held;
    }

    pub enum Bare {
        Only,
    }

    impl Holder for u8 {
        type Held = Bare;
    }

    pub trait Counted {
        type Count;
    }

    impl<T> Counted for T {
        type Count = u32;
    }

    type CountOf<T> = <T as Counted>::Count;

    #[derive(Default)]
    pub struct Total<H: Holder>(pub CountOf<H::Held>, pub Option<H>);

    #[kernel]
    pub fn defaults() -> u32 {
        Total::<u8>::default().0
    }
}

impl Default for through_an_alias::Total<u8> {
    fn default() -> Self {
        Self(7, None)
    }
}

#[parlane::kernels]
mod without_a_size {
    #[derive(Clone)]
    pub enum Lent<'a, T: ?Sized> {
        Of(&'a T, u32),
    }

    #[kernel]
    pub fn clones(x: &u32) -> u32 {
        let Lent::Of(_, cloned) = Lent::<[u32]>::Of(&[1, 2], *x).clone();
        cloned
    }
}

impl Clone for without_a_size::Lent<'_, [u32]> {
    fn clone(&self) -> Self {
        Self::Of(&[], 7)
    }
}

#[parlane::kernels]
mod inside_a_closure {
    #[derive(Clone, Copy)]
    pub struct Lent<'a, T: ?Sized>(pub &'a T);

    #[kernel]
    pub fn clones(x: &[u32]) -> usize {
        let lent = Lent(x);
        let length = move || (&lent).0.len();
        length.clone()()
    }
}

impl Clone for inside_a_closure::Lent<'_, [u32]> {
    fn clone(&self) -> Self {
        Self(&[])
    }
}

#[parlane::kernels]
mod of_copy {
    pub trait Holder {
        type Held;
    }

    pub enum Bare {
        Only,
    }

    impl Holder for u8 {
        type Held = Bare;
    }

    #[derive(Clone, Copy)]
    pub enum Lent<'a, H: Holder> {
        Of(&'a H::Held),
    }

    pub struct Outer<T>(pub T, pub u32);

    #[kernel]
    pub fn clones(x: &u32) -> u32 {
        Outer(Lent::<u8>::Of(&Bare::Only), *x).clone().1
    }
}

impl Clone for of_copy::Outer<of_copy::Lent<'_, u8>> {
    fn clone(&self) -> Self {
        Self(of_copy::Lent::Of(&of_copy::Bare::Only), 99)
    }
}

fn main() {}
