//! Each of these has an impl that the kernel compiler does not see, and that Rust would call.
#![allow(unused)]

#[parlane::kernels]
mod k {
    pub struct Guard<'a>(pub &'a mut i32);

    #[kernel]
    pub fn drops(x: &i32) -> i32 {
        let mut total = *x;
        Guard(&mut total);
        total
    }

    pub trait Width {
        fn width(self) -> i32;
    }

    impl Width for [u8; 1] {
        fn width(self) -> i32 {
            8
        }
    }

    pub struct Scaled(pub i32);

    impl core::ops::Mul<Scaled> for u8 {
        type Output = i32;

        fn mul(self, _: Scaled) -> i32 {
            8
        }
    }

    #[kernel]
    pub fn types_literals(x: &i32) -> [i32; 2] {
        [[1].width(), 2 * Scaled(*x)]
    }

    impl core::ops::Index<&Scaled> for [i32] {
        type Output = i32;

        fn index(&self, _: &Scaled) -> &i32 {
            &8
        }
    }

    #[kernel]
    pub fn indexes(all: &[i32]) -> i32 {
        all[&Scaled(0)]
    }

    pub trait Any: Sized {
        fn any(self, _: impl Fn(&u32) -> bool) -> bool {
            false
        }
    }

    #[kernel]
    pub fn has_its_own_any(pair: &[u32; 2]) -> bool {
        pair.iter().any(|x| *x == 1)
    }
}

impl Drop for k::Guard<'_> {
    fn drop(&mut self) {
        *self.0 += 100;
    }
}

impl k::Width for [i32; 1] {
    fn width(self) -> i32 {
        32
    }
}

impl core::ops::Mul<k::Scaled> for i32 {
    type Output = i32;

    fn mul(self, _: k::Scaled) -> i32 {
        32
    }
}

impl core::ops::Index<&k::Scaled> for &[i32] {
    type Output = i32;

    fn index(&self, _: &k::Scaled) -> &i32 {
        &32
    }
}

impl k::Any for std::slice::Iter<'_, u32> {}

#[parlane::kernels]
mod clones {
    pub struct Wrapped<T>(pub T);

    impl Clone for Wrapped<u8> {
        fn clone(&self) -> Self {
            Self(self.0)
        }
    }

    #[kernel]
    pub fn cloned(x: &i32) -> i32 {
        Wrapped(*x).clone().0
    }
}

impl Clone for clones::Wrapped<i32> {
    fn clone(&self) -> Self {
        Self(100)
    }
}

fn main() {}
