#![allow(non_camel_case_types)]

// The kernel compiler cannot see this, so rustc must refuse what it makes of the closure.
type f32 = u8;

fn main() {
    let _ = parlane::vectorized!(|x: &mut f32| *x = 0.5, &mut [0.0]);
}
