//! parlane's CPU paths beside the peers that run in Rust. `scripts/bench` adds the others, and the ratios.
//!
//! `PARLANE_BENCH` picks one workload, such as `sum-65536`: a name below and, for some, any size.

mod race;
#[path = "../workloads/mod.rs"]
mod workloads;

use std::hint::black_box;
use std::time::Duration;

use bytemuck::Pod;
use criterion::Criterion;
use parlane::Backend::{IspcAvx2, IspcAvx512, IspcSse4, Wide};
use parlane::reduce::Sum;
use parlane::{
    Device, Grid, Index, Number, Result, Tensor, View, compact, fold, foreign_kernel, ops, parallel_for,
    parallel_reduce, transform, vectorized,
};
use rayon::prelude::*;

use crate::race::{Race, share};
use crate::workloads::vision::{self, Pose, SPACE, Sensor, Volume};
use crate::workloads::{self as once, RANGE, by_hand, filter_by_hand, icp, random};

const CPU: &Device = &Device::cpu();
const ALL: &str = "mandelbrot black_scholes-1048576 tsdf bilateral icp-300000 cloud exp-1048576 sin-1048576 add_f32-65536 add_u8-65536 saxpy-1000 saxpy-1000000 sum-65536 matrices-1048576 transposed";

foreign_kernel! {
    // SAFETY: the body touches items start..end of its arguments and nothing else.
    unsafe extern {
        fn black_scholes_by_hand(price: &f32, strike: &f32, years: &f32, rate: f32, volatility: f32) -> f32 {
            ispc: "black_scholes",
        }
    }
}

fn mandelbrot(c: &mut Criterion, name: &str) -> Result<()> {
    let axis = |from: f32| Vec::from_iter((0..1024).map(|i| from + 3.0 * i as f32 / 1024.0));
    let (re, im) = (axis(-2.0), axis(-1.5));
    let column = View::from_slice(&im, [1024, 1])?;
    let row = |(out, im): (&mut [u32], &f32)| {
        out.iter_mut().zip(&re).for_each(|(out, re)| *out = once::mandelbrot(re, im, 256))
    };
    Race::new(c, name, Tensor::zeros(CPU, [1024, 1024])?, 0.0)
        .paths(|cpu, out| transform(cpu, out, vectorized!(once::mandelbrot, &re, column, 256)))?
        .by_hand(&[IspcAvx512, IspcAvx2, IspcSse4, Wide], |cpu, out| {
            transform(cpu, out, vectorized!(by_hand::mandelbrot, &re, column, 256))
        })?
        .peer("serial", |out| out.chunks_mut(1024).zip(&im).for_each(row))?
        .peer("rayon", |out| out.par_chunks_mut(1024).zip(&im).for_each(row))
        .map(drop)
}

fn black_scholes(c: &mut Criterion, name: &str, n: usize) -> Result<()> {
    let inputs =
        [random(CPU, n, 1, [5.0, 30.0])?, random(CPU, n, 2, [1.0, 100.0])?, random(CPU, n, 3, [0.25, 10.0])?];
    let [price, strike, years] = [inputs[0].as_slice()?, inputs[1].as_slice()?, inputs[2].as_slice()?];
    [("price", price), ("strike", strike), ("years", years)]
        .into_iter()
        .for_each(|(name, values)| share(name, values));
    let normal = |d: f32| {
        let k = 1.0 / (1.0 + 0.231_641_9 * d.abs());
        let tail = 0.398_942_3
            * (-0.5 * d * d).exp()
            * k
            * (0.319_381_53 + k * (-0.356_563_78 + k * (1.781_477_9 + k * (-1.821_256 + k * 1.330_274_5))));
        if d > 0.0 { 1.0 - tail } else { tail }
    };
    let with_std_math = |(out, price, strike, years): (&mut f32, &f32, &f32, &f32)| {
        let spread = 0.3 * years.sqrt();
        let d = ((price / strike).ln() + (0.02 + 0.5 * 0.3 * 0.3) * years) / spread;
        *out = price * normal(d) - strike * (-0.02 * years).exp() * normal(d - spread);
    };
    Race::new(c, name, Tensor::zeros(CPU, n)?, 1e-4)
        .paths(|cpu, out| {
            transform(cpu, out, vectorized!(once::black_scholes, price, strike, years, 0.02, 0.3))
        })?
        .by_hand(&[IspcAvx512, IspcAvx2], |cpu, out| {
            transform(cpu, out, vectorized!(black_scholes_by_hand, price, strike, years, 0.02, 0.3))
        })?
        .peer("rayon", |out| (out, price, strike, years).into_par_iter().for_each(with_std_math))
        .map(drop)
}

fn tsdf(c: &mut Criterion, name: &str) -> Result<()> {
    let frame = workloads::frame();
    let (depth, grid) = (frame.on(CPU)?, Grid::from_slice(&frame.depths, frame.shape)?);
    let (camera, pose, volume) = (Sensor::TUM.camera(4.0), Pose::to_camera(), Volume::CUBE);
    Race::new(c, name, Tensor::zeros(CPU, [2, 256, 256, 256])?, 0.0)
        .paths(|cpu, out| {
            let (distances, weights) = out.view_mut().split_at(0, 1)?;
            parallel_for(
                cpu,
                [256; 3],
                vectorized!(
                    vision::integrate,
                    distances.select(0, 0)?,
                    weights.select(0, 0)?,
                    &depth,
                    camera,
                    pose,
                    volume
                ),
            )
        })?
        .peer("rayon", |out| {
            let (distances, weights) = out.split_at_mut(1 << 24);
            distances.par_chunks_mut(256).zip(weights.par_chunks_mut(256)).enumerate().for_each(
                |(row, (distances, weights))| {
                    for (i, (distance, weight)) in distances.iter_mut().zip(weights).enumerate() {
                        vision::integrate(
                            distance,
                            weight,
                            Index::new([row / 256, row % 256, i], row * 256 + i),
                            grid,
                            camera,
                            pose,
                            volume,
                        );
                    }
                },
            )
        })
        .map(drop)
}

fn bilateral(c: &mut Criterion, name: &str) -> Result<()> {
    let frame = workloads::frame();
    let (depth, grid, cols) = (frame.on(CPU)?, Grid::from_slice(&frame.depths, frame.shape)?, frame.shape[1]);
    let row = |(row, out): (usize, &mut [f32])| {
        out.iter_mut().enumerate().for_each(|(col, out)| {
            *out = filter_by_hand::pixel(Index::new([row, col], row * cols + col), grid, SPACE, RANGE)
        })
    };
    Race::new(c, name, Tensor::zeros(CPU, frame.shape)?, 1e-5)
        .paths(|cpu, out| transform(cpu, out, vectorized!(vision::bilateral, &depth, SPACE, RANGE)))?
        .by_hand(&[IspcAvx512, IspcAvx2, IspcSse4], |cpu, out| {
            parallel_for(cpu, frame.shape, filter_by_hand::filter(out, &depth, [SPACE, RANGE]))
        })?
        .peer("serial", |out| out.chunks_mut(cols).enumerate().for_each(row))?
        .peer("rayon", |out| out.par_chunks_mut(cols).enumerate().for_each(row))
        .map(drop)
}

fn icp(c: &mut Criterion, name: &str, n: usize) -> Result<()> {
    let inputs = [1, 2, 3]
        .into_iter()
        .map(|seed| random::<f32>(CPU, 3 * n, seed, [0.0, 1.0]))
        .collect::<Result<Vec<_>>>()?;
    let [p, q, normals] =
        [0, 1, 2].map(|i| inputs[i].as_slice().expect("it is on the host").as_chunks::<3>().0);
    let add = |a: [f32; 29], b: [f32; 29]| std::array::from_fn(|i| a[i] + b[i]);
    type Points = [[f32; 3]];
    let chunk = |(p, q, normals): (&Points, &Points, &Points)| {
        p.iter().zip(q).zip(normals).fold([0.0; 29], |sum, ((p, q), n)| add(sum, icp::terms(p, q, n)))
    };
    Race::new(c, name, Tensor::zeros(CPU, 29)?, 1e-3)
        .paths(|cpu, out| {
            out.copy_from(&parallel_reduce(cpu, n, vectorized!(icp::terms, p, q, normals), Sum)?)
        })?
        .peer("rayon", |out| {
            out.copy_from_slice(
                &(p.par_chunks(4096), q.par_chunks(4096), normals.par_chunks(4096))
                    .into_par_iter()
                    .map(chunk)
                    .reduce(|| [0.0; 29], add),
            )
        })
        .map(drop)
}

fn cloud(c: &mut Criterion, name: &str) -> Result<()> {
    let frame = workloads::frame();
    let (depth, camera) = (frame.on(CPU)?, Sensor::TUM.camera(4.0));
    let points = |cpu: &Device| compact(cpu, frame.shape, vectorized!(vision::unproject, &depth, camera));
    share("depth", &frame.depths);
    share("shape", &frame.shape);
    share("points", points(CPU)?.as_slice()?);
    Race::new(c, name, Tensor::zeros(CPU, 1)?, 0.0)
        .paths(|cpu, out| out.copy_from(&[points(cpu)?.len() as u64]))
        .map(drop)
}

fn math(c: &mut Criterion, name: &str, n: usize, is_exp: bool) -> Result<()> {
    let x = random::<f32>(CPU, n, 1, [-10.0, 10.0])?;
    let x = x.as_slice()?;
    share("x", x);
    Race::new(c, name, Tensor::zeros(CPU, n)?, 1e-6)
        .paths(|cpu, out| {
            if is_exp {
                transform(cpu, out, vectorized!(ops::exp, x))
            } else {
                transform(cpu, out, vectorized!(ops::sin, x))
            }
        })?
        .peer("rayon", |out| {
            (out, x).into_par_iter().for_each(|(out, x)| *out = if is_exp { x.exp() } else { x.sin() })
        })
        .map(drop)
}

fn add<T: Number + Pod>(c: &mut Criterion, name: &str, n: usize) -> Result<()> {
    let (a, b) = (random::<T>(CPU, n, 1, [0.0, 100.0])?, random::<T>(CPU, n, 2, [0.0, 100.0])?);
    let (a, b) = (a.as_slice()?, b.as_slice()?);
    share("a", a);
    share("b", b);
    Race::new(c, name, Tensor::zeros(CPU, n)?, 0.0)
        .paths(|cpu, out| transform(cpu, out, vectorized!(ops::add, a, b)))?
        .peer("serial", |out| out.iter_mut().zip(a).zip(b).for_each(|((out, &a), &b)| *out = a + b))
        .map(drop)
}

fn saxpy(c: &mut Criterion, name: &str, n: usize) -> Result<()> {
    let x = random::<f32>(CPU, n, 1, [0.0, 1.0])?;
    let x = x.as_slice()?;
    share("x", x);
    let serial =
        |(y, x): (&mut [f32], &[f32])| y.iter_mut().zip(black_box(x)).for_each(|(y, x)| *y += 0.3 * x);
    Race::new(c, name, Tensor::zeros(CPU, n)?, 0.0)
        .paths(|cpu, y| parallel_for(cpu, n, vectorized!(once::saxpy, y, black_box(x), 0.3)))?
        .by_hand(&[IspcAvx512, IspcAvx2, Wide], |cpu, y| {
            parallel_for(cpu, n, vectorized!(by_hand::saxpy, y, x, 0.3))
        })?
        .peer("serial", |y| serial((y, x)))?
        .peer("rayon", |y| y.par_chunks_mut(1 << 14).zip(x.par_chunks(1 << 14)).for_each(serial))
        .map(drop)
}

/// A sum in whatever order suits the widest vectors that the CPU has.
fn unordered(x: &[f32]) -> f32 {
    #[inline(always)]
    fn lanes(x: &[f32]) -> f32 {
        let ((rows, rest), mut sums) = (x.as_chunks::<64>(), [0.0; 64]);
        rows.iter().for_each(|row| sums.iter_mut().zip(row).for_each(|(sum, x)| *sum += x));
        sums.iter().chain(rest).sum()
    }
    #[cfg(target_arch = "x86_64")]
    {
        #[target_feature(enable = "avx512f")]
        fn avx512(x: &[f32]) -> f32 {
            lanes(x)
        }
        #[target_feature(enable = "avx2")]
        fn avx2(x: &[f32]) -> f32 {
            lanes(x)
        }
        if is_x86_feature_detected!("avx2") {
            // SAFETY: the CPU has the instructions.
            return unsafe { if is_x86_feature_detected!("avx512f") { avx512(x) } else { avx2(x) } };
        }
    }
    lanes(x)
}

fn sum(c: &mut Criterion, name: &str, n: usize) -> Result<()> {
    let x = random::<f32>(CPU, n, 1, [0.0, 1.0])?;
    let x = x.as_slice()?;
    Race::new(c, name, Tensor::zeros(CPU, 1)?, 1e-4)
        .paths(|cpu, out| parallel_reduce(cpu, n, vectorized!(ops::copy, x), Sum).map(|sum| out[[0]] = sum))?
        .peer("unordered", |out| {
            out[0] =
                if n < 1 << 20 { unordered(black_box(x)) } else { x.par_chunks(1 << 18).map(unordered).sum() }
        })
        .map(drop)
}

fn matrices(c: &mut Criterion, name: &str, n: usize) -> Result<()> {
    const UNIT: [f32; 4] = [1.0, 0.0, 0.0, 1.0];
    let x = random::<f32>(CPU, n, 1, [-1.0, 1.0])?;
    let x = x.as_slice()?;
    let serial = |x: &[f32]| x.iter().map(once::turn).fold(UNIT, once::product);
    Race::new(c, name, Tensor::zeros(CPU, 4)?, 1e-3)
        .paths(|cpu, out| {
            out.copy_from(&parallel_reduce(cpu, n, vectorized!(once::turn, x), fold!(once::product, UNIT))?)
        })?
        .peer("rayon", |out| {
            out.copy_from_slice(&x.par_chunks(4096).map(serial).reduce(|| UNIT, once::product))
        })
        .map(drop)
}

fn transposed(c: &mut Criterion, name: &str) -> Result<()> {
    let (a, b) =
        (random::<f32>(CPU, [4096; 2], 1, [0.0, 1.0])?, random::<f32>(CPU, [4096; 2], 2, [0.0, 1.0])?);
    share("a", a.as_slice()?);
    share("b", b.as_slice()?);
    Race::new(c, name, Tensor::zeros(CPU, a.shape())?, 0.0)
        .paths(|cpu, out| transform(cpu, out, vectorized!(ops::add, &a, b.view().transpose())))?
        .time("contiguous", |out| {
            transform(CPU, out, vectorized!(ops::add, &a, &b)).expect("the shapes agree")
        });
    Ok(())
}

fn main() -> Result<()> {
    let criterion =
        Criterion::default().sample_size(10).nresamples(2000).warm_up_time(Duration::from_millis(40));
    let c = &mut criterion.measurement_time(Duration::from_millis(120)).configure_from_args();
    for name in std::env::var("PARLANE_BENCH").as_deref().unwrap_or(ALL).split(' ') {
        match name.split_once('-').map_or((name, Ok(0)), |(kind, size)| (kind, size.parse())) {
            ("mandelbrot", _) => mandelbrot(c, name),
            ("black_scholes", Ok(n)) => black_scholes(c, name, n),
            ("tsdf", _) => tsdf(c, name),
            ("bilateral", _) => bilateral(c, name),
            ("icp", Ok(n)) => icp(c, name, n),
            ("cloud", _) => cloud(c, name),
            (kind @ ("exp" | "sin"), Ok(n)) => math(c, name, n, kind == "exp"),
            ("add_f32", Ok(n)) => add::<f32>(c, name, n),
            ("add_u8", Ok(n)) => add::<u8>(c, name, n),
            ("saxpy", Ok(n)) => saxpy(c, name, n),
            ("sum", Ok(n)) => sum(c, name, n),
            ("matrices", Ok(n)) => matrices(c, name, n),
            ("transposed", _) => transposed(c, name),
            _ => panic!("PARLANE_BENCH={name} is no workload; some are: {ALL}"),
        }?;
    }
    // The peak memory, where the system tells it.
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    status.lines().filter(|line| line.starts_with("VmHWM:")).for_each(|line| println!("{line}"));
    Ok(())
}
