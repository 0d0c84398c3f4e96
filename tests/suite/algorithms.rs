//! Reductions, scans and compaction.

use fastrand::Rng;
use ndarray::Axis;
use parlane::reduce::{self, Max, Min, Product, Sum};
use parlane::{
    Device, Result, Tensor, View, compact, fold, kernels, ops, parallel_for, parallel_reduce, parallel_scan,
    parallel_scan_exclusive, precompile, transform, vectorized,
};

use crate::common::{LENGTHS, Suite, assert_error, cycled, large_memory, tensor};
use crate::tests;
use crate::views::with_random_view;

pub fn add(suite: &mut Suite) {
    tests!(suite, GENERATED: each_operation, arrays_and_structs, sums_keep_the_stated_order, scans_keep_the_stated_order, compaction_keeps_order, nothing_gives_the_identity, faults_are_reported);
    tests!(suite, DEVICES: random_views_agree_with_ndarray, axes_keep_the_stated_order, a_result_can_stay_on_the_device, long_sums, past_32_bits, bad_axes_and_outputs);
    tests!(suite, GPU: no_items_for_more_than_2_to_the_32_outputs);
    tests!(suite: closures_are_kernels_too);
    suite.with_nvrtc("::algorithms::each_consumer_compiles", each_consumer_compiles);
}

#[kernels]
mod k {
    use parlane::prelude::*;

    #[derive(Debug, PartialEq)]
    pub struct Stats {
        pub seen: bool,
        pub sum: f64,
        pub bytes: [u8; 3],
    }

    #[kernel]
    pub fn stats(x: &i32) -> Stats {
        Stats { seen: *x == 6, sum: f64::from(*x), bytes: [1, *x as u8, 0] }
    }

    #[derive(Debug, PartialEq)]
    pub struct Span {
        pub least: i32,
        pub greatest: i32,
    }

    #[kernel]
    pub fn span(x: &i32) -> Span {
        Span { least: *x, greatest: *x }
    }

    pub fn cover(a: Span, b: Span) -> Span {
        Span { least: a.least.min(b.least), greatest: a.greatest.max(b.greatest) }
    }

    /// The composition of two maps `x * a + b`, which is not commutative.
    pub fn then(f: [u32; 2], g: [u32; 2]) -> [u32; 2] {
        [f[0].wrapping_mul(g[0]), f[1].wrapping_mul(g[0]).wrapping_add(g[1])]
    }

    pub fn checked(a: i32, b: i32) -> i32 {
        assert!(a < 100);
        a + b
    }

    #[kernel]
    pub fn many(x: &f32) -> [f32; 29] {
        let mut out = [0.0; 29];
        for (i, out) in out.iter_mut().enumerate() {
            *out = *x * (1 << i) as f32;
        }
        out
    }

    #[kernel]
    pub fn kept(x: &i32, at: Index<1>) -> Option<[i32; 3]> {
        (*x > 0).then_some([*x, at.flat() as i32, 7])
    }
}

fn each_operation(device: &Device) -> Result<()> {
    for n in LENGTHS {
        let values = cycled(&[3, -7, 5, -7, 1, 9, 9], n);
        let x = tensor(device, &values);
        assert_eq!(parallel_reduce(device, n, vectorized!(ops::copy, &x), Sum)?, values.iter().sum::<i32>());
        assert_eq!(
            parallel_reduce(device, n, vectorized!(ops::copy, &x), Product)?,
            values.iter().fold(1i32, |a, &b| a.wrapping_mul(b))
        );
        let (least, greatest) = (*values.iter().min().unwrap(), *values.iter().max().unwrap());
        assert_eq!(parallel_reduce(device, n, vectorized!(ops::copy, &x), Min)?, least);
        let first = |value| Some((values.iter().position(|&x| x == value).unwrap(), value));
        assert_eq!(reduce::argmin(device, n, vectorized!(ops::copy, &x))?, first(least));
        assert_eq!(reduce::argmax(device, n, vectorized!(ops::copy, &x))?, first(greatest));
        let positive = || vectorized!(|x: &i32| *x > 0, &x);
        assert_eq!(reduce::count(device, n, positive())?, values.iter().filter(|&&x| x > 0).count());
        assert_eq!(
            (reduce::all(device, n, positive())?, reduce::any(device, n, positive())?),
            (n == 1, true)
        );
        let x = tensor(device, &cycled(&[f32::NAN, -6.0, -2.0], n + 2));
        assert_eq!(parallel_reduce(device, n + 2, vectorized!(ops::copy, &x), Max)?, -2.0);
        assert_eq!(reduce::argmin(device, n + 2, vectorized!(ops::copy, &x))?, Some((1, -6.0)));
    }
    Ok(())
}

fn arrays_and_structs(device: &Device) -> Result<()> {
    for n in [1, 7, 65, 1000, 70_001] {
        let values: Vec<i32> = (0..n as i32).collect();
        let (x, total) = (tensor(device, &values), n * (n - 1) / 2);
        let expected = k::Stats { seen: n > 6, sum: total as f64, bytes: [n as u8, total as u8, 0] };
        assert_eq!(parallel_reduce(device, n, vectorized!(k::stats, &x), Sum)?, expected);
        let mut prefixes = Tensor::zeros(device, n)?;
        parallel_scan(device, &mut prefixes, vectorized!(k::stats, &x), Sum)?;
        assert_eq!(prefixes.to_vec()?[n - 1], expected);
        let cover = fold!(k::cover, k::Span { least: i32::MAX, greatest: i32::MIN });
        assert_eq!(
            parallel_reduce(device, n, vectorized!(k::span, &x), cover)?,
            k::Span { least: 0, greatest: n as i32 - 1 }
        );

        let maps: Vec<_> = (0..n as u32).map(|i| [2 * i + 1, i]).collect();
        let mut composed = Tensor::zeros(device, n)?;
        parallel_scan_exclusive(
            device,
            &mut composed,
            vectorized!(ops::copy, &tensor(device, &maps)),
            fold!(k::then, [1, 0]),
        )?;
        assert!(
            composed
                .to_vec()?
                .into_iter()
                .eq(maps.iter().scan([1, 0], |f, &g| Some(std::mem::replace(f, k::then(*f, g)))))
        );

        let floats = uneven(n);
        assert_eq!(
            parallel_reduce(device, n, vectorized!(k::many, &tensor(device, &floats)), Sum)?,
            k::many(&stated_sum(&floats, 32))
        );
    }
    Ok(())
}

/// Floats whose sum shows any change of order.
pub fn uneven(n: usize) -> Vec<f32> {
    let mut random = Rng::with_seed(n as u64);
    (0..n).map(|_| (random.f32() - 0.5) * 10f32.powi(random.i32(0..4))).collect()
}

fn in_order(values: impl IntoIterator<Item = f32>) -> Option<f32> {
    values.into_iter().reduce(|a, b| a + b)
}

/// A reduction as the manual states it.
pub fn stated_sum(values: &[f32], width: usize) -> f32 {
    let lane = |lane: usize| {
        let own: Vec<_> = values.iter().copied().skip(lane).step_by(width).collect();
        let mut level: Vec<_> = own.chunks(16).filter_map(|run| in_order(run.to_vec())).collect();
        while level.len() > 1 {
            level = level.chunks(2).filter_map(|pair| in_order(pair.to_vec())).collect();
        }
        level.pop()
    };
    let mut lanes: Vec<_> = (0..width).map(lane).collect();
    while let half @ 1.. = lanes.len() / 2 {
        lanes = (0..half).map(|i| in_order([lanes[i], lanes[i + half]].into_iter().flatten())).collect();
    }
    lanes[0].unwrap_or(0.0)
}

/// A scan as the manual states it: runs, groups, tiles and spans.
fn stated_scan(values: &[f32], sizes: &[usize], before: Option<f32>, out: &mut Vec<f32>) -> Option<f32> {
    let mut total = None;
    for part in values.chunks(sizes.iter().product()) {
        let after = |a: Option<f32>, b: Option<f32>| in_order([a, b].into_iter().flatten());
        if let [_, inner @ ..] = sizes {
            total = after(total, stated_scan(part, inner, after(before, total), out));
        } else {
            total = after(total, Some(part[0]));
            out.extend(after(before, total));
        }
    }
    total
}

/// The device, on each of a few thread counts if it has such.
pub fn with_threads(device: &Device) -> Vec<Device> {
    [1, 2, 7]
        .into_iter()
        .filter_map(|threads| device.with_threads(threads).ok())
        .chain(Some(*device).filter(Device::is_cuda))
        .collect()
}

fn sums_keep_the_stated_order(device: &Device) -> Result<()> {
    let inputs = [2, 5, 31, 32, 33, 511, 513, 2048, 2049, 8193, 32_769, 300_000].map(uneven);
    for values in inputs.into_iter().chain([cycled(&[1e8, 1.0, -1e8, 0.5], 1_000_003)]) {
        let (x, n, expected) = (tensor(device, &values), values.len(), stated_sum(&values, 32));
        for device in &with_threads(device) {
            assert_eq!(
                parallel_reduce(device, n, vectorized!(ops::copy, &x), Sum)?,
                expected,
                "{n} on {device:?}"
            );
            assert_eq!(
                parallel_reduce(device, n, vectorized!(ops::neg, &x), Sum)?,
                -expected,
                "{n} on {device:?}"
            );
        }
    }
    Ok(())
}

fn axes_keep_the_stated_order(device: &Device) -> Result<()> {
    for shape @ [a, b, c] in [
        [700, 3, 1],
        [9, 32, 1],
        [3, 2100, 1],
        [2, 5, 3],
        [1, 40_000, 3],
        [2, 1100, 31],
        [3, 70, 32],
        [1, 1030, 300],
    ] {
        let values = uneven(a * b * c);
        let column = |i: usize| Vec::from_iter((0..b).map(|j| values[(i / c * b + j) * c + i % c]));
        let expected: Vec<_> =
            (0..a * c).map(|i| stated_sum(&column(i), if c < 32 { 32 } else { 1 })).collect();
        let x = tensor(device, &values).reshape(shape)?;
        for device in &with_threads(device) {
            assert_eq!(
                reduce::along(device, shape, [1], vectorized!(ops::copy, &x), Sum)?.to_vec()?,
                expected,
                "{shape:?}"
            );
            let pairs = reduce::along(device, shape, [1], vectorized!(|x: &f32| [*x, -*x], &x), Sum)?;
            assert_eq!(pairs.to_vec()?, Vec::from_iter(expected.iter().map(|&sum| [sum, -sum])), "{shape:?}");
        }
    }
    Ok(())
}

fn scans_keep_the_stated_order(device: &Device) -> Result<()> {
    for n in [1, 15, 17, 513, 4096, 4097, 131_073, 1_200_001] {
        let (values, mut expected) = (uneven(n), Vec::new());
        stated_scan(&values, &[32, 8, 32, 16], None, &mut expected);
        let (x, mut out) = (tensor(device, &values), Tensor::zeros(device, n)?);
        for device in &with_threads(device) {
            parallel_scan(device, &mut out, vectorized!(ops::copy, &x), Sum)?;
            assert!(out.to_vec()? == expected, "{n} on {device:?}");
        }
    }
    Ok(())
}

fn compaction_keeps_order(device: &Device) -> Result<()> {
    for (n, share) in [(0, 1), (1, 0), (1, 9), (65, 5), (1000, 9), (4097, 0), (100_003, 5), (1_500_000, 1)] {
        let mut random = Rng::with_seed(n as u64);
        let values: Vec<_> = (0..n)
            .map(|i| if i / 100 % 7 == 3 { share } else { share - random.i32(..).rem_euclid(9) })
            .collect();
        let expected: Vec<_> =
            values.iter().zip(0..).filter(|&(&x, _)| x > 0).map(|(&x, i)| [x, i, 7]).collect();
        let x = tensor(device, &values);
        for device in &with_threads(device) {
            assert!(compact(device, n, vectorized!(k::kept, &x))?.to_vec()? == expected, "{n} on {device:?}");
        }
    }
    Ok(())
}

fn random_views_agree_with_ndarray(device: &Device) -> Result<()> {
    (0..if device.is_cpu() { 300 } else { 25 }).try_for_each(|seed| {
        with_random_view(device, &mut Rng::with_seed(seed), |random, mut ours, mut theirs| {
            let (shape, axes) =
                (ours.shape(), Vec::from_iter((0..theirs.ndim()).rev().filter(|_| random.bool())));
            let expected = axes.iter().fold(theirs.to_owned(), |array, &axis| array.sum_axis(Axis(axis)));
            let sums = reduce::along(device, shape, &axes, vectorized!(ops::copy, &ours), Sum)?;
            assert_eq!(
                (sums.shape().to_vec(), sums.to_vec()?),
                (expected.shape().to_vec(), expected.iter().copied().collect()),
                "seed {seed}"
            );
            let mut turned = Tensor::zeros(device, sums.view().transpose().shape())?;
            reduce::along_into(
                device,
                turned.view_mut().transpose(),
                shape,
                &axes,
                vectorized!(k::stats, &ours),
                Sum,
            )?;
            assert!(
                turned
                    .view()
                    .transpose()
                    .to_vec()?
                    .iter()
                    .map(|stats| stats.sum as i32)
                    .eq(expected.iter().copied()),
                "seed {seed}"
            );

            let least = theirs.iter().copied().enumerate().min_by_key(|&(_, x)| x);
            assert_eq!(reduce::argmin(device, shape, vectorized!(ops::copy, &ours))?, least, "seed {seed}");
            let kept = compact(device, shape, vectorized!(k::kept, &ours))?.to_vec()?;
            assert!(
                kept.iter().map(|kept| kept[0]).eq(theirs.iter().copied().filter(|&x| x > 0)),
                "seed {seed}"
            );

            let source = ours.to(device)?;
            parallel_scan_exclusive(device, &mut ours, vectorized!(ops::copy, &source), Sum)?;
            theirs.iter_mut().fold(0, |sum, x| sum + std::mem::replace(x, sum));
            Ok(())
        })
    })
}

fn nothing_gives_the_identity(device: &Device) -> Result<()> {
    let (x, mut out) = (Tensor::<f32>::zeros(device, [3, 0])?, Tensor::<f32>::zeros(device, [3, 0])?);
    let kernel = || vectorized!(ops::copy, &x);
    assert_eq!(
        [
            parallel_reduce(device, [3, 0], kernel(), Sum)?,
            parallel_reduce(device, [3, 0], kernel(), Product)?
        ],
        [0.0, 1.0]
    );
    assert_eq!(parallel_reduce(device, [3, 0], kernel(), Max)?, f32::NEG_INFINITY);
    assert_eq!(reduce::argmax(device, [3, 0], kernel())?, None);
    assert_eq!(reduce::along(device, [3, 0], [1], kernel(), Sum)?.to_vec()?, [0.0; 3]);
    assert_eq!(reduce::along(device, [3, 0], [0], kernel(), Sum)?.shape(), [0]);
    parallel_scan(device, &mut out, kernel(), Sum)?;
    let (column, pair, none) =
        (Tensor::zeros(device, [3, 1])?, Tensor::zeros(device, [3, 2])?, Tensor::zeros(device, 0)?);
    transform(device, &mut out, vectorized!(ops::add, &column, &none))?;
    assert_error(transform(device, &mut out, vectorized!(ops::add, &pair, &none)), &["[3, 2]", "[3, 0]"]);
    Ok(())
}

fn faults_are_reported(device: &Device) -> Result<()> {
    let mut values = vec![1; 5000];
    values[4321] = 0;
    let (x, mut out) = (tensor(device, &values), Tensor::zeros(device, 5000)?);
    let (kernel, parts) = (|| vectorized!(ops::div, &x, &x), &["div<i32>", "item 4321", "division by zero"]);
    assert_error(parallel_reduce(device, 5000, kernel(), Sum), parts);
    assert_error(parallel_scan(device, &mut out, kernel(), Sum).and_then(|()| out.to_vec()), parts);
    assert_error(compact(device, 5000, vectorized!(|x: &i32| Some(1 / *x), &x)), &parts[1..]);
    assert_error(
        parallel_reduce(device, 5000, vectorized!(ops::copy, &x), fold!(k::checked, 0)),
        &["kernel `checked`", "checked", "a < 100"],
    );
    assert_eq!(parallel_reduce(device, 5000, vectorized!(ops::copy, &x), Sum)?, 4999);
    Ok(())
}

fn a_result_can_stay_on_the_device(device: &Device) -> Result<()> {
    let (mut x, mut total) = (tensor(device, &[1.0f32, 3.0, 4.0]), Tensor::zeros(device, 1)?);
    reduce::into(device, &mut total, 3, vectorized!(ops::copy, &x), Sum)?;
    parallel_for(device, 3, vectorized!(|x: &mut f32, total: &f32| *x /= *total, &mut x, &total))?;
    assert_eq!(x.to_vec()?, [0.125, 0.375, 0.5]);
    Ok(())
}

fn long_sums(device: &Device) -> Result<()> {
    assert_eq!(
        parallel_reduce(device, 1 << 26, vectorized!(ops::copy, &tensor(device, &[1.0f32])), Sum)?,
        67_108_864.0
    );
    Ok(())
}

fn past_32_bits(device: &Device) -> Result<()> {
    let _turn = large_memory();
    assert_eq!(
        parallel_reduce(device, [70_000, 70_000], vectorized!(ops::copy, &tensor(device, &[1u64])), Sum)?,
        4_900_000_000
    );
    for n in [(1 << 31) - 1, 1 << 31, (1 << 32) + 3] {
        assert_eq!(parallel_reduce(device, n, vectorized!(ops::iota, 0usize, 1), Max)?, n - 1);
    }
    Ok(())
}

fn bad_axes_and_outputs(device: &Device) -> Result<()> {
    let (x, mut out) = (Tensor::<i32>::zeros(device, [2, 3])?, tensor(device, &[9, 9]));
    assert_error(
        reduce::along(device, [2, 3], [2], vectorized!(ops::copy, &x), Sum),
        &["[2, 3]", "no axis 2"],
    );
    assert_error(reduce::along(device, [2, 3], [1, 1], vectorized!(ops::copy, &x), Sum), &["listed twice"]);
    assert_error(
        reduce::along_into(device, &mut out, [2, 3], [0], vectorized!(ops::copy, &x), Sum),
        &["[2]", "leaves [3]"],
    );
    assert_error(parallel_scan(device, &mut out, vectorized!(ops::copy, &x), Sum), &["[2, 3]", "[2]"]);
    assert_error(
        parallel_reduce(device, 1, vectorized!(ops::copy, &tensor(device, &[[0u8; 1025]])), Sum),
        &["1024 bytes", "1025"],
    );
    assert_eq!(out.to_vec()?, [9, 9]);
    Ok(())
}

fn closures_are_kernels_too() -> Result<()> {
    let cpu = &Device::cpu();
    assert_eq!(parallel_reduce(cpu, 100_000, |i: usize| [i, 1], Sum)?, [4_999_950_000, 100_000]);
    assert_eq!(compact(cpu, 10, |i: usize| (i % 4 == 1).then_some(i))?.to_vec()?, [1, 5, 9]);
    Ok(())
}

fn each_consumer_compiles() -> Result<()> {
    let (values, mut out) = ([0; 1024], Tensor::<i32>::zeros(&Device::cpu(), [32, 32])?);
    let x = View::from_slice(&values, [32, 32])?;
    precompile::transform(None, &mut out, vectorized!(ops::add, x, x.slice(1, ..1)?))?;
    precompile::transform(None, &mut out, vectorized!(ops::add, x, x.transpose()))?;
    precompile::parallel_reduce(None, [32, 32], vectorized!(k::stats, x), Min)?;
    precompile::parallel_reduce(None, 1, vectorized!(k::many, &[0.0]), Sum)?;
    precompile::reduce_along(None, [2, 32, 32], [1], vectorized!(ops::copy, x), fold!(k::checked, 0))?;
    precompile::parallel_scan(None, &mut out, vectorized!(ops::copy, x), Product)?;
    precompile::parallel_scan(
        None,
        &mut [[0; 2]],
        vectorized!(ops::copy, &[[0; 2]]),
        fold!(k::then, [1, 0]),
    )?;
    precompile::parallel_scan(None, &mut [[0.0; 29]], vectorized!(k::many, &[0.0]), Max)?;
    let mut spans = [k::Span { least: 0, greatest: 0 }];
    precompile::transform(None, &mut spans, vectorized!(ops::copy, &[k::Span { least: 0, greatest: 0 }]))?;
    precompile::parallel_for(None, 1, vectorized!(ops::fill, &mut [[0u8; 3]], [1; 3]))?;
    precompile::compact(None, [32, 32], vectorized!(k::kept, x))
}

fn no_items_for_more_than_2_to_the_32_outputs(gpu: &Device) -> Result<()> {
    let (_turn, outputs) = (large_memory(), (1usize << 32) + 8);
    let products = reduce::along(gpu, [0, outputs], [0], vectorized!(|| 7u8), reduce::Product)?;
    assert_eq!(products.view().slice(0, outputs - 16..)?.to_vec()?, [1; 16]);
    Ok(())
}
