//! Holds a kernel to what rustc makes of the same function.

use std::fmt::Debug;

use parlane::{Element, Scalar};

/// Zero, the ends of every type, the halfway cases of rounding, and some plain numbers.
pub fn edges<T: Scalar>() -> Vec<T> {
    let ints = [
        0,
        1,
        2,
        3,
        7,
        10,
        31,
        32,
        63,
        100,
        127,
        128,
        255,
        256,
        32767,
        65536,
        16777217,
        (1 << 31) - 1,
        1 << 31,
        1 << 32,
        0x1234_5678_9abc_def1,
        i64::MAX,
    ];
    let floats = [
        0.0,
        1e-310,
        1e-40,
        0.1,
        0.49999997,
        0.5,
        1.5,
        2.5,
        3.7,
        88.9,
        8388609.0,
        1e20,
        3e38,
        1e300,
        f64::INFINITY,
    ];
    let all = (ints.into_iter().flat_map(|x| [T::of(x), T::of(-x)]))
        .chain(floats.into_iter().flat_map(|x| [T::of(x), T::of(-x)]))
        .chain([T::of(i64::MIN), T::of(f64::NAN)]);
    let mut distinct: Vec<T> = Vec::new();
    for value in all {
        if distinct.iter().all(|known| known.to_string() != value.to_string()) {
            distinct.push(value);
        }
    }
    distinct
}

/// Every pair of one from each.
pub fn pairs<A: Element, B: Element>(a: &[A], b: &[B]) -> (Vec<A>, Vec<B>) {
    a.iter().flat_map(|&a| b.iter().map(move |&b| (a, b))).unzip()
}

/// `Debug` tells the zeros apart and every NaN alike, which is the promise.
#[track_caller]
pub fn assert_same<T: Debug>(found: &[T], expected: &[T], describe: impl Fn(usize) -> String) {
    assert_eq!(found.len(), expected.len());
    for (i, (found, expected)) in found.iter().zip(expected).enumerate() {
        assert_eq!(format!("{found:?}"), format!("{expected:?}"), "{}", describe(i));
    }
}

/// Launches a kernel of two elements on every pair of the values, and compares with calling it.
#[macro_export]
macro_rules! agree {
    ($device:expr, $kernel:path, $a:expr, $b:expr) => {{
        let (a, b) = $crate::harness::pairs(&$a, &$b);
        let expected: Vec<_> = a.iter().zip(&b).map(|(a, b)| $kernel(a, b)).collect();
        let mut out = parlane::Tensor::zeros($device, a.len())?;
        let (x, y) = ($crate::common::tensor($device, &a), $crate::common::tensor($device, &b));
        parlane::transform($device, &mut out, parlane::vectorized!($kernel, &x, &y))?;
        $crate::harness::assert_same(&out.to_vec()?, &expected, |i| {
            format!("{}({:?}, {:?})", stringify!($kernel), a[i], b[i])
        });
    }};
}

/// Launches a kernel on its inputs repeated to each length, and compares with the results repeated.
#[macro_export]
macro_rules! gives {
    ($device:expr, $kernel:expr, $($input:expr),+ => $expected:expr) => {
        for len in $crate::common::LENGTHS {
            let mut out = parlane::Tensor::zeros($device, len)?;
            parlane::transform($device, &mut out, parlane::vectorized!($kernel, $(&$crate::common::tensor($device, &$crate::common::cycled(&$input, len))),+))?;
            $crate::harness::assert_same(&out.to_vec()?, &$crate::common::cycled(&$expected, len), |i| format!("{}: item {i} of {len}", stringify!($kernel)));
        }
    };
}
