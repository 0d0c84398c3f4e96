use parlane::{Device, foreign_kernel, parallel_for, vectorized};

foreign_kernel! {
    unsafe extern {
        fn add<T = [f32, f64]>(y: &mut T, x: &T) { wide: |y, x| y[0] += x[0] }
    }
}

fn main() {
    parallel_for(&Device::cpu(), 1, vectorized!(add, &mut [1u8], &[2u8])).unwrap();
}
