//! In each of these Rust finds another item than the one that has the name in the module, or in the prelude.
#![allow(unused)]

#[parlane::kernels]
mod unimported {
    mod geometry {
        pub trait Vector {
            fn reverse(&mut self);
        }

        impl Vector for [i32; 2] {
            fn reverse(&mut self) {
                *self = [-self[0], -self[1]];
            }
        }
    }

    #[kernel]
    pub fn reverses(pair: &mut [i32; 2]) {
        pair.reverse();
    }
}

#[parlane::kernels]
mod renamed {
    use std::f64 as f32;

    #[kernel]
    pub fn digits() -> u32 {
        f32::MANTISSA_DIGITS
    }
}

#[parlane::kernels]
mod pointer {
    pub struct Metres(pub f32);

    impl core::ops::Deref for Metres {
        type Target = f32;

        fn deref(&self) -> &f32 {
            &self.0
        }
    }

    pub fn unreached(x: Metres) -> f32 {
        x.exp()
    }
}

type Real = f32;

#[parlane::kernels]
mod constant {
    pub const FUNCTION: fn(f32) -> f32 = super::Real::exp;

    pub fn in_a_macro(x: f32) -> Vec<f32> {
        vec![{
            macro_rules! exp {
                ($x:expr) => { $x.exp() };
            }
            exp!(x)
        }]
    }
}

fn beside_a_trait() {
    trait Special {
        fn erf(self) -> f32;
    }

    impl Special for f32 {
        fn erf(self) -> f32 {
            100.0
        }
    }

    let _ = parlane::vectorized!(|x: &f32| x.erf(), &[0.0]);
}

fn beside_a_module() {
    mod f32 {
        pub const EPSILON: f32 = 0.001;

        pub fn from(_: u8) -> f32 {
            100.0
        }
    }

    let _ = parlane::vectorized!(|x: &f32| x * f32::EPSILON, &[0.0]);
    let _ = parlane::vectorized!(|x: &u8| f32::from(*x), &[0]);
}

#[parlane::kernels]
mod hidden {
    pub use base::*;

    mod base {
        pub fn join(a: i32, b: i32) -> i32 {
            a + b
        }
    }

    pub fn join<T: core::ops::Mul<Output = T>>(a: T, b: T) -> T {
        a * b
    }
}

struct Float;

fn beside_a_type() {
    let _ = parlane::vectorized!(|x: &f32| self::Float::exp(*x), &[0.0]);
}

fn beside_an_alias() {
    type Result<T, E> = core::result::Result<E, T>;

    let _ = parlane::vectorized!(
        |x: &i32| {
            let result: Result<i64, u8> = Ok(*x as _);
            result.unwrap() as i64
        },
        &[0]
    );
}

macro_rules! apply {
    ($function:path { $argument:expr }) => {
        $function($argument)
    };
}

#[parlane::kernels]
mod braces {
    pub fn like_a_struct(x: f32) -> f32 {
        apply!(f32::exp { x })
    }

    pub fn like_nothing(x: f32) -> f32 {
        apply!(f32::exp { x + 1.0 })
    }
}

fn main() {}
