//! A crate comes before the primitive of its name.

extern crate self as i32;

pub const BITS: u32 = 99;

#[parlane::kernels]
mod k {
    #[kernel]
    pub fn bits() -> u32 {
        i32::BITS
    }
}

fn main() {}
