use parlane::{Device, parallel_for};

fn main() {
    let mut sum = 0;
    parallel_for(&Device::cpu(), 9, |i: usize| sum += i).unwrap();
}
