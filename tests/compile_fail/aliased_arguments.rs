use parlane::{Device, foreign_kernel, parallel_for, vectorized};

foreign_kernel! {
    unsafe extern {
        fn add<T = [f32, f64]>(y: &mut T, x: &T) { wide: |y, x| y[0] += x[0] }
    }
}

fn main() {
    let mut v = vec![1.0f32];
    parallel_for(&Device::cpu(), 1, vectorized!(add, &mut v, &v)).unwrap();
    let variable = &mut v;
    parallel_for(&Device::cpu(), 1, vectorized!(add, variable, variable)).unwrap();
    let kernel = vectorized!(add, &mut v, &[1.0]);
    drop(v);
    parallel_for(&Device::cpu(), 1, kernel).unwrap();
}
