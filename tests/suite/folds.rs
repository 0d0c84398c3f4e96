//! A `fold!` combines in the order of the items, so its function need not be commutative.

use parlane::{
    Device, Element, Graph, Result, fold, graph, kernels, ops, parallel_reduce, precompile, reduce,
    vectorized,
};

use crate::algorithms::{stated_sum, uneven, with_threads};
use crate::common::{Suite, tensor};
use crate::tests;

pub fn add(suite: &mut Suite) {
    tests!(suite, GENERATED: agree_with_a_serial_fold, floats_keep_the_stated_order);
    tests!(suite, DEVICES: axes_agree_with_a_serial_fold, float_axes_keep_the_stated_order, a_graph_agrees, the_largest_values_fold);
    suite.with_nvrtc("::folds::each_size_compiles", each_size_compiles);
}

#[kernels]
mod k {
    pub type Matrix = [[u32; 2]; 2];

    pub fn product(a: Matrix, b: Matrix) -> Matrix {
        [0, 1].map(|r| {
            [0, 1].map(|c| a[r][0].wrapping_mul(b[0][c]).wrapping_add(a[r][1].wrapping_mul(b[1][c])))
        })
    }

    /// Its determinant is 1, so no product becomes zero.
    #[kernel]
    pub fn matrix(x: &u32) -> Matrix {
        [[*x, 1], [u32::MAX, 0]]
    }

    pub fn last(a: u8, b: u8) -> u8 {
        if b != 0 { b } else { a }
    }

    #[derive(Debug, PartialEq)]
    pub struct Digits {
        pub first: u8,
        pub value: u64,
        pub scale: u64,
    }

    #[kernel]
    pub fn digit(x: &u32) -> Digits {
        Digits { first: *x as u8, value: u64::from(*x), scale: 31 }
    }

    pub fn appended(a: Digits, b: Digits) -> Digits {
        let value = a.value.wrapping_mul(b.scale).wrapping_add(b.value);
        Digits { first: a.first, value, scale: a.scale.wrapping_mul(b.scale) }
    }

    pub fn plus(a: f32, b: f32) -> f32 {
        a + b
    }

    pub fn added(mut a: [f32; 256], b: [f32; 256]) -> [f32; 256] {
        for i in 0..256 {
            a[i] += b[i];
        }
        a
    }
}

const UNIT: k::Matrix = [[1, 0], [0, 1]];
const NO_DIGITS: k::Digits = k::Digits { first: 0, value: 0, scale: 1 };

/// These lie on both sides of a warp, a batch, a tile and a pass.
const COUNTS: [usize; 14] = [1, 2, 3, 31, 33, 127, 511, 513, 1025, 4096, 4097, 8193, 70_001, 600_011];

/// With the middle axis reduced, these have from one column to many, and from few values to many.
const SHAPES: [[usize; 3]; 11] = [
    [700, 3, 1],
    [257, 13, 1],
    [9, 32, 1],
    [70, 100, 1],
    [3, 21_000, 1],
    [2, 5, 3],
    [1, 40_000, 3],
    [5, 1024, 2],
    [2, 1100, 31],
    [3, 70, 32],
    [1, 1030, 300],
];

fn numbers(n: usize) -> Vec<u32> {
    let mut random = fastrand::Rng::with_seed(n as u64);
    (0..n).map(|_| random.u32(..)).collect()
}

/// The values of each output, where the middle axis is reduced.
fn columns<T: Element>(values: &[T], [a, b, c]: [usize; 3]) -> impl Iterator<Item = Vec<T>> {
    (0..a * c).map(move |i| (0..b).map(|j| values[(i / c * b + j) * c + i % c]).collect())
}

fn serial_product(values: &[u32]) -> k::Matrix {
    values.iter().map(k::matrix).fold(UNIT, k::product)
}

/// A `fold!` as the manual states it.
fn by_pairs(values: &[f32]) -> f32 {
    match values {
        [only] => *only,
        _ => {
            let (left, right) = values.split_at(values.len().next_power_of_two() / 2);
            by_pairs(left) + by_pairs(right)
        }
    }
}

fn agree_with_a_serial_fold(device: &Device) -> Result<()> {
    for n in COUNTS {
        let values = numbers(n);
        let rare: Vec<_> = values.iter().map(|&x| if x % 97 == 0 { (x >> 8) as u8 } else { 0 }).collect();
        let (x, bytes) = (tensor(device, &values), tensor(device, &rare));
        let expected = (
            serial_product(&values),
            rare.iter().copied().fold(0, k::last),
            values.iter().map(k::digit).reduce(k::appended).unwrap(),
        );
        for device in &with_threads(device) {
            let found = (
                parallel_reduce(device, n, vectorized!(k::matrix, &x), fold!(k::product, UNIT))?,
                parallel_reduce(device, n, vectorized!(ops::copy, &bytes), fold!(k::last, 0))?,
                parallel_reduce(device, n, vectorized!(k::digit, &x), fold!(k::appended, NO_DIGITS))?,
            );
            assert_eq!(found, expected, "{n} on {device:?}");
        }
    }
    let none = tensor(device, &[]);
    assert_eq!(parallel_reduce(device, 0, vectorized!(k::matrix, &none), fold!(k::product, UNIT))?, UNIT);
    Ok(())
}

fn floats_keep_the_stated_order(device: &Device) -> Result<()> {
    for values in COUNTS.map(uneven) {
        let (x, n, expected) = (tensor(device, &values), values.len(), by_pairs(&values));
        for device in &with_threads(device) {
            let copied = parallel_reduce(device, n, vectorized!(ops::copy, &x), fold!(k::plus, 0.0))?;
            let negated = parallel_reduce(device, n, vectorized!(ops::neg, &x), fold!(k::plus, 0.0))?;
            assert_eq!([copied, -negated], [expected; 2], "{n} on {device:?}");
        }
    }
    Ok(())
}

fn axes_agree_with_a_serial_fold(device: &Device) -> Result<()> {
    for shape @ [a, b, c] in SHAPES {
        let values = numbers(a * b * c);
        let x = tensor(device, &values).reshape(shape)?;
        let along = |device: &Device, axes: &[usize]| {
            reduce::along(device, shape, axes, vectorized!(k::matrix, &x), fold!(k::product, UNIT))?.to_vec()
        };
        let middle: Vec<_> = columns(&values, shape).map(|column| serial_product(&column)).collect();
        let of_row = |row: usize| Vec::from_iter(values.chunks(c).skip(row).step_by(b).flatten().copied());
        let outer: Vec<_> = (0..b).map(|row| serial_product(&of_row(row))).collect();
        for device in &with_threads(device) {
            assert!(along(device, &[1])? == middle, "{shape:?} on {device:?}");
            assert!(along(device, &[2, 0])? == outer, "{shape:?} on {device:?}");
        }
    }
    Ok(())
}

fn float_axes_keep_the_stated_order(device: &Device) -> Result<()> {
    for shape @ [a, b, c] in SHAPES {
        let values = uneven(a * b * c);
        let stated = |column: Vec<f32>| if c < 32 { by_pairs(&column) } else { stated_sum(&column, 1) };
        let expected: Vec<_> = columns(&values, shape).map(stated).collect();
        let x = tensor(device, &values).reshape(shape)?;
        for device in &with_threads(device) {
            let sums = reduce::along(device, shape, [1], vectorized!(ops::copy, &x), fold!(k::plus, 0.0))?;
            assert!(sums.to_vec()? == expected, "{shape:?} on {device:?}");
        }
    }
    Ok(())
}

fn a_graph_agrees(device: &Device) -> Result<()> {
    const N: usize = 90_000;
    let (values, mut g) = (numbers(N), Graph::new(device));
    let (x, total, rows) = (g.adopt(tensor(device, &values)), g.zeros(1)?, g.zeros(3)?);
    g.add("total", graph::parallel_reduce(total, N, vectorized!(k::matrix, x), fold!(k::product, UNIT)))?;
    let kernel = vectorized!(k::matrix, x.reshape([3, N / 3])?);
    g.add("rows", graph::reduce_along(rows, [3, N / 3], [1], kernel, fold!(k::product, UNIT)))?;
    g.run()?;
    assert_eq!(g.view(total)?.to_vec()?, [serial_product(&values)]);
    assert_eq!(g.view(rows)?.to_vec()?, Vec::from_iter(values.chunks(N / 3).map(serial_product)));
    Ok(())
}

fn the_largest_values_fold(device: &Device) -> Result<()> {
    let values = uneven(3001);
    let x = tensor(device, &Vec::from_iter(values.iter().map(|&x| [x; 256])));
    assert_eq!(
        parallel_reduce(device, 3001, vectorized!(ops::copy, &x), fold!(k::added, [0.0; 256]))?,
        [by_pairs(&values); 256]
    );
    Ok(())
}

fn each_size_compiles() -> Result<()> {
    precompile::parallel_reduce(None, 1, vectorized!(ops::copy, &[0]), fold!(k::last, 0))?;
    precompile::parallel_reduce(None, 1, vectorized!(k::digit, &[0]), fold!(k::appended, NO_DIGITS))?;
    precompile::reduce_along(None, [2, 5, 3], [1], vectorized!(k::matrix, &[0]), fold!(k::product, UNIT))
}
