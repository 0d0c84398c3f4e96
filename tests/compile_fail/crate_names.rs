//! A crate comes before the primitive, or the item of the prelude, that has its name.

extern crate self as From;
extern crate self as i32;

pub const BITS: u32 = 99;

#[parlane::kernels]
mod k {
    #[kernel]
    pub fn bits() -> u32 {
        i32::BITS
    }
}

pub fn from(x: u8) -> u32 {
    u32::from(x) + 7
}

#[parlane::kernels]
mod of_the_prelude {
    #[kernel]
    pub fn widens(x: &u8) -> u32 {
        From::from(*x)
    }
}

fn main() {}
