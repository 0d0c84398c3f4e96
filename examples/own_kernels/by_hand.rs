//! saxpy and Mandelbrot, written by hand for each back end.

use parlane::foreign_kernel;
use wide::f32x8;

foreign_kernel! {
    // SAFETY: each body touches items start..end of its arguments and nothing else.
    unsafe extern {
        pub fn saxpy<T = [f32]>(y: &mut T, x: &T, a: T) {
            ispc: "saxpy",
            wide: saxpy_wide,
            cuda: include_str!("../../kernels/workloads.cu"),
        }

        pub fn mandelbrot(re: &f32, im: &f32, limit: u32) -> u32 {
            ispc: "mandelbrot",
            wide: mandelbrot_wide,
            cuda: include_str!("../../kernels/workloads.cu"),
        }
    }
}

fn saxpy_wide(y: &mut [f32], x: &[f32], a: f32) {
    let ((y, y_tail), (x, x_tail)) = (y.as_chunks_mut::<8>(), x.as_chunks::<8>());
    for (y, x) in y.iter_mut().zip(x) {
        *y = (f32x8::from_array(*y) + a * f32x8::from_array(*x)).to_array();
    }
    y_tail.iter_mut().zip(x_tail).for_each(|(y, x)| *y += a * x);
}

pub fn mandelbrot_scalar(&re: &f32, &im: &f32, limit: u32) -> u32 {
    let (mut x, mut y, mut step) = (0.0, 0.0, 0);
    while step < limit && x * x + y * y <= 4.0 {
        (x, y) = (x * x - y * y + re, 2.0 * x * y + im);
        step += 1;
    }
    step
}

fn mandelbrot_wide(re: &[f32], im: &[f32], limit: u32, steps: &mut [u32]) {
    let (vectors, tail) = steps.as_chunks_mut::<8>();
    for ((steps, &re), &im) in vectors.iter_mut().zip(re.as_chunks().0).zip(im.as_chunks().0) {
        let (re, im) = (f32x8::from_array(re), f32x8::from_array(im));
        let (mut x, mut y, mut count, mut live) = (f32x8::ZERO, f32x8::ZERO, f32x8::ZERO, !f32x8::ZERO);
        for _ in 0..limit {
            live &= (x * x + y * y).simd_le(f32x8::splat(4.0));
            if live.none() {
                break;
            }
            (x, y) = (x * x - y * y + re, 2.0 * x * y + im);
            count += live & f32x8::ONE;
        }
        *steps = count.to_array().map(|count| count as u32);
    }
    for (steps, i) in tail.iter_mut().zip(8 * vectors.len()..) {
        *steps = mandelbrot_scalar(&re[i], &im[i], limit);
    }
}
