#![allow(unused)]

const GAIN: f32 = 2.0;

#[parlane::kernels]
mod k {
    use parlane::prelude::*;

    fn factorial(n: u32) -> u32 {
        if n == 0 { 1 } else { n * factorial(n - 1) }
    }

    #[kernel]
    pub fn recurses(n: &u32) -> u32 {
        factorial(*n)
    }

    #[kernel]
    pub fn allocates(x: &f32) -> f32 {
        vec![*x][0]
    }

    #[kernel]
    pub fn prints(x: &f32) {
        println!("{x}");
    }

    #[kernel]
    pub fn reaches_out(x: &f32) -> f32 {
        *x * super::GAIN
    }

    #[kernel]
    pub fn races(all: &mut [f32]) {}

    #[kernel]
    pub fn too_wide(x: &u64) -> u64 {
        (*x as u128 >> 3) as u64
    }

    #[kernel]
    pub fn unchecked(x: &[f32]) -> f32 {
        unsafe { *x.get_unchecked(0) }
    }

    #[kernel]
    pub fn unlisted<T: Float>(x: &mut T) {}
}

fn main() {
    let gain = 2.0f32;
    parlane::vectorized!(|x: &mut f32| *x *= gain, &mut [0.0]);
    parlane::vectorized!(|x| *x = 1.0, &mut [0.0]);
}
