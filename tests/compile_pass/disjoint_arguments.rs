use parlane::{Device, foreign_kernel, parallel_for, vectorized};

foreign_kernel! {
    unsafe extern {
        fn add<T = [f32, f64]>(y: &mut T, x: &T) { wide: |y, x| y[0] += x[0] }
    }
}

fn main() {
    let mut v = [1.0f32, 2.0];
    let (y, x) = v.split_at_mut(1);
    parallel_for(&Device::cpu(), 1, vectorized!(add, y, x)).unwrap();
    assert_eq!(v, [3.0, 2.0]);
}
