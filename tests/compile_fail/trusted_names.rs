//! The macros know these by name, so the names cannot stand for anything else.
#![forbid(unsafe_code)]
#![allow(unused)]

#[parlane::kernels]
mod combiner {
    pub fn small() -> u8 {
        0
    }

    #[kernel]
    pub fn __fold_small(total: &mut [u64; 512], left: &[u64; 512], right: &[u64; 512]) {}
}

#[parlane::kernels]
mod attribute {
    use core::prelude::v1::test as serde;
}

#[parlane::kernels]
mod derive {
    use core::hash::Hash as PartialEq;
}

#[parlane::kernels]
#[other::rewrite]
mod rewritten {}

fn main() {}
