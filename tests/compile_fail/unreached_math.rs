//! No kernel reaches these calls, and in each Rust takes a trait's method and not that of a float.
#![allow(unused)]

pub trait Outside: Sized {
    fn exp(self) -> f32 {
        -1.0
    }

    fn other(_: &f32) -> f32 {
        0.0
    }
}

impl Outside for &f32 {}

macro_rules! import {
    () => {
        use crate::Outside;
    };
}

#[parlane::kernels]
mod k {
    pub trait Inside: Sized {
        fn ln(self) -> f32 {
            -1.0
        }
    }

    impl Inside for f32 {}

    pub fn of_an_unknown_float() -> f32 {
        let x = 1.0;
        x.ln()
    }

    pub fn beside_an_import(x: &f32) -> f32 {
        import!();
        x.exp()
    }

    pub struct Word;

    impl crate::Outside for Word {
        fn other(x: &f32) -> f32 {
            x.exp()
        }
    }
}

fn main() {}
