//! Generated code must not find a crate where it names a primitive. This one has nothing that it calls with these types.

extern crate self as i32;

pub fn get() {}

#[parlane::kernels]
mod k {
    use parlane::prelude::*;

    #[kernel]
    pub fn count(x: &u8, bins: &[Atomic<u32>]) {
        bins[*x as usize].fetch_add(1);
    }
}

fn main() {
    let mut bins = [0; 2];
    parlane::parallel_for(&parlane::Device::cpu(), 1, parlane::vectorized!(k::count, &[1], &mut bins)).unwrap();
    assert_eq!(bins, [0, 1]);
}
