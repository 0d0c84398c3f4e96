//! Rust passes over the first impl of each of these operators, and finds another.
#![allow(unused)]

#[parlane::kernels]
mod k {
    use core::fmt::Debug;
    use core::ops::{AddAssign, Deref, Index};

    pub struct Wrapped<T>(pub T, pub [u32; 2]);

    impl<T: Debug> AddAssign<&[u32; 2]> for Wrapped<T> {
        fn add_assign(&mut self, _: &[u32; 2]) {}
    }

    impl<T> AddAssign<&[u32]> for Wrapped<T> {
        fn add_assign(&mut self, _: &[u32]) {}
    }

    impl<T: Debug> Index<usize> for Wrapped<T> {
        type Output = u32;

        fn index(&self, _: usize) -> &u32 {
            &7
        }
    }

    impl<T> Deref for Wrapped<T> {
        type Target = [u32; 2];

        fn deref(&self) -> &[u32; 2] {
            &self.1
        }
    }

    fn add<T>(mut wrapped: Wrapped<T>) {
        wrapped += &[1u32, 2];
    }

    #[kernel]
    pub fn without_the_bound() {
        add(Wrapped(0u8, [0; 2]));
    }

    #[kernel]
    pub fn indexes_beside_a_closure(x: &u32) -> u32 {
        Wrapped(|| {}, [*x; 2])[0]
    }
}

#[parlane::kernels]
mod beside_a_closure {
    pub struct Wrapped<T>(pub T);

    impl<T: core::fmt::Debug> core::ops::AddAssign<&[u32; 2]> for Wrapped<T> {
        fn add_assign(&mut self, _: &[u32; 2]) {}
    }

    impl<T> core::ops::AddAssign<&[u32]> for Wrapped<T> {
        fn add_assign(&mut self, _: &[u32]) {}
    }

    #[kernel]
    pub fn adds() {
        let mut wrapped = Wrapped(|| {});
        wrapped += &[1u32, 2];
    }
}

#[parlane::kernels]
mod by_a_bound {
    use core::ops::Mul;

    pub struct Wrapped<T>(pub T);

    impl<T> Mul<&Wrapped<T>> for u32 {
        type Output = ();

        fn mul(self, _: &Wrapped<T>) {}
    }

    impl<T> Mul<&mut Wrapped<T>> for u32 {
        type Output = ();

        fn mul(self, _: &mut Wrapped<T>) {}
    }

    fn doubled<T>(wrapped: &mut Wrapped<T>)
    where
        u32: for<'a> Mul<&'a Wrapped<T>, Output = ()>,
    {
        2 * wrapped
    }

    #[kernel]
    pub fn beside_a_literal() {
        doubled(&mut Wrapped(0u8));
    }
}

#[parlane::kernels]
mod by_an_unused_bound {
    pub struct Table;

    impl<'b, T: 'b> core::ops::Index<&'b T> for Table
    where
        &'b T: Copy,
    {
        type Output = ();

        fn index(&self, _: &'b T) -> &() {
            &()
        }
    }

    fn indexed<'a>(index: &'a &'a u32)
    where
        &'a u32: Copy,
    {
        Table[index]
    }

    #[kernel]
    pub fn takes_a_reference_off(x: &u32) {
        indexed(&x);
    }
}

fn main() {}
