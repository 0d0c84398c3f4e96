//! In each of these an import gives a name another meaning for Rust.
#![allow(unused)]

#[parlane::kernels]
mod globs {
    #[kernel]
    pub fn hides_a_local(x: &i32) -> i32 {
        let identity = |x: i32| x + 1;
        {
            use core::convert::*;
            identity(*x)
        }
    }

    fn radix<const RADIX: u32>() -> u32 {
        use std::f32::*;
        RADIX
    }

    #[kernel]
    pub fn hides_a_parameter() -> u32 {
        radix::<10>()
    }

    trait Deref {
        fn deref(&self) -> &i32 {
            &7
        }
    }

    impl Deref for &i32 {}

    #[kernel]
    pub fn hides_a_trait(x: &i32) -> i32 {
        use core::ops::*;
        *Deref::deref(&x)
    }
}

#[parlane::kernels]
mod renamed {
    pub use self::products::mul as join;
    pub use self::sums::*;

    mod sums {
        pub fn join(a: i32, b: i32) -> i32 {
            a + b
        }
    }

    mod products {
        pub fn mul<T: core::ops::Mul<Output = T>>(a: T, b: T) -> T {
            a * b
        }
    }
}

#[parlane::kernels]
mod standard {
    pub use core::convert::identity;

    pub use self::own::*;

    mod own {
        #[kernel]
        pub fn identity(x: i32) -> i32 {
            x + 1
        }
    }
}

#[parlane::kernels]
mod twice {
    mod twice {
        pub(in crate::twice) fn outer() {}
    }
}

fn main() {}
