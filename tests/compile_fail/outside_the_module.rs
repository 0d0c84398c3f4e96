//! Rust prefers these items, which the macro cannot see.
#![forbid(unsafe_code)]

#[parlane::kernels]
mod k {
    pub struct V {
        pub a: i32,
    }

    pub trait Shifted {
        const STEP: i32;
        fn shifted(&self) -> i32;
    }

    impl Shifted for V {
        const STEP: i32 = 1;

        fn shifted(&self) -> i32 {
            self.a + 1
        }
    }

    #[kernel]
    pub fn method(x: &i32) -> i32 {
        V { a: *x }.shifted()
    }

    #[kernel]
    pub fn constant(x: &i32) -> i32 {
        *x + V::STEP
    }

    #[kernel]
    pub fn cloned(x: &i32) -> i32 {
        V { a: *x }.clone().a
    }
}

impl k::V {
    pub const STEP: i32 = 100;

    pub fn shifted(&self) -> i32 {
        self.a + 100
    }

    pub fn clone(&self) -> Self {
        Self { a: self.a + 100 }
    }
}

/// In a pattern this is a constant, where the macro sees a new variable.
#[allow(non_upper_case_globals)]
const limit: u8 = 3;

fn main() {
    let _ = parlane::vectorized!(|x: &u8| u8::from(matches!(*x, limit)), &[0]);
}
