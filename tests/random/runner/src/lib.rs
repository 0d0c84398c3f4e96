//! Launches random kernels on every back end at hand, and compares them with plain calls.

use std::panic::{self, AssertUnwindSafe};
use std::process::ExitCode;

use parlane::{Backend, Device, Element, Error, Grid, Index, Result, Scalar, Tensor};

/// Each row has whole gangs of every width, and a tail.
const SHAPE: [usize; 2] = [3, 149];
const GRID: [usize; 2] = [4, 160];

pub struct Arguments {
    pub out: Tensor<u64>,
    pub own: Tensor<[i32; 3]>,
    pub byte: Tensor<u8>,
    pub small: Tensor<i8>,
    pub pair: Tensor<[i16; 2]>,
    pub word: Tensor<u32>,
    pub long: Tensor<i64>,
    pub point: Tensor<[f32; 3]>,
    pub real: Tensor<f64>,
    pub bytes: Tensor<u8>,
    pub longs: Tensor<u64>,
    pub grid: Tensor<f32>,
    pub n: i32,
    pub scale: f32,
}

pub type Launch = fn(&Device, &mut Arguments) -> Result<()>;
pub type Reference = fn(
    Index<2>,
    &mut [i32; 3],
    &mut u8,
    &i8,
    &[i16; 2],
    &u32,
    &i64,
    &[f32; 3],
    &f64,
    &[u8],
    &[u64],
    Grid<f32, 2>,
    i32,
    f32,
) -> u64;

/// Defines `main` for the kernels of the modules `compiled` and `reference`.
#[macro_export]
macro_rules! main {
    ($($name:ident)*) => {
        fn main() -> std::process::ExitCode {
            $crate::run(&[$((stringify!($name), reference::$name, |device, a| {
                let kernel = parlane::vectorized!(compiled::$name, &mut a.own, &mut a.byte, &a.small, &a.pair, &a.word,
                    &a.long, &a.point, &a.real, &a.bytes, &a.longs, &a.grid, a.n, a.scale);
                parlane::transform(device, &mut a.out, kernel)
            })),*])
        }
    };
}

/// Mostly small numbers, with the ends of the types and any bits among them.
fn number<T: Scalar>(random: &mut fastrand::Rng) -> T {
    let edges = [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, -0.0, 1e-42, 2147483648.0, 4294967296.0, 1e19];
    match random.u8(..10) {
        0 => T::of(edges[random.usize(..edges.len())]),
        1 => T::of(random.i64(..) >> random.u8(..64)),
        2..5 => T::of(random.i8(-4..12)),
        _ => T::of(random.f64() * 200.0 - 30.0),
    }
}

fn arguments(device: &Device, seed: u64) -> Result<Arguments> {
    let random = &mut fastrand::Rng::with_seed(seed);
    fn filled<T: Element>(device: &Device, shape: &[usize], value: impl FnMut() -> T) -> Result<Tensor<T>> {
        Tensor::from_slice(
            device,
            &Vec::from_iter(std::iter::repeat_with(value).take(shape.iter().product())),
        )?
        .reshape(shape)
    }
    Ok(Arguments {
        out: Tensor::zeros(device, SHAPE)?,
        own: filled(device, &SHAPE, || [0; 3].map(|_| number(random)))?,
        byte: filled(device, &SHAPE, || number(random))?,
        small: filled(device, &SHAPE, || number(random))?,
        pair: filled(device, &SHAPE, || [0; 2].map(|_| number(random)))?,
        word: filled(device, &SHAPE, || number(random))?,
        long: filled(device, &SHAPE, || number(random))?,
        point: filled(device, &SHAPE, || [0; 3].map(|_| number(random)))?,
        real: filled(device, &SHAPE, || number(random))?,
        bytes: filled(device, &[171], || number(random))?,
        longs: filled(device, &[155], || number(random))?,
        grid: filled(device, &GRID, || number(random))?,
        n: number(random),
        scale: number(random),
    })
}

/// What each item returns and writes, or `None` if it panics.
fn expected(reference: Reference, seed: u64) -> Result<Vec<Option<(u64, [i32; 3], u8)>>> {
    let a = arguments(&Device::cpu(), seed)?;
    let item = |i: usize| {
        let (at, mut own, mut byte) =
            (Index::new([i / SHAPE[1], i % SHAPE[1]], i), a.own.as_slice()?[i], a.byte.as_slice()?[i]);
        let (small, pair, word, long) =
            (a.small.as_slice()?, a.pair.as_slice()?, a.word.as_slice()?, a.long.as_slice()?);
        let (point, real, bytes, longs) =
            (a.point.as_slice()?, a.real.as_slice()?, a.bytes.as_slice()?, a.longs.as_slice()?);
        let grid = Grid::from_slice(a.grid.as_slice()?, GRID)?;
        let call = || {
            reference(
                at, &mut own, &mut byte, &small[i], &pair[i], &word[i], &long[i], &point[i], &real[i], bytes,
                longs, grid, a.n, a.scale,
            )
        };
        Ok(panic::catch_unwind(AssertUnwindSafe(call)).ok().map(|out| (out, own, byte)))
    };
    (0..a.out.len()).map(item).collect()
}

/// How the launch differs from the calls, if it does.
fn difference(
    device: &Device,
    launch: Launch,
    seed: u64,
    expected: &[Option<(u64, [i32; 3], u8)>],
) -> Option<String> {
    let found = arguments(device, seed).and_then(|mut a| {
        launch(device, &mut a)?;
        Ok((a.out.to_vec()?, a.own.to_vec()?, a.byte.to_vec()?))
    });
    match found {
        Err(Error::Fault { item, .. }) if expected.get(item) == Some(&None) => None,
        Err(error) => Some(error.to_string()),
        Ok((out, own, byte)) => expected.iter().enumerate().find_map(|(i, expected)| {
            let found = Some((out[i], own[i], byte[i]));
            (found != *expected).then(|| format!("item {i} gives {found:x?}, not {expected:x?}"))
        }),
    }
}

pub fn run(kernels: &[(&str, Reference, Launch)]) -> ExitCode {
    panic::set_hook(Box::new(|_| ()));
    let paths = Backend::available().filter(|&path| path != Backend::Wide);
    let mut devices: Vec<_> = paths.map(|path| (path, Device::cpu().with_backend(path).unwrap())).collect();
    devices.extend(Device::cuda(0).map(|gpu| (Backend::Cuda, gpu)));
    let (mut failures, mut faulting) = (0, 0);
    for (name, reference, launch) in kernels {
        for seed in 0..2 {
            let expected = expected(*reference, seed).unwrap();
            faulting += usize::from(seed == 0 && expected.contains(&None));
            for (path, device) in &devices {
                if let Some(difference) = difference(device, *launch, seed, &expected) {
                    eprintln!("{name} on {path}: {difference}");
                    failures += 1;
                }
            }
        }
    }
    if failures > 0 {
        return ExitCode::FAILURE;
    }
    let paths: Vec<_> = devices.iter().map(|(path, _)| path.name()).collect();
    println!("{} kernels agree, {faulting} of them on a fault, on {}", kernels.len(), paths.join(", "));
    ExitCode::SUCCESS
}
