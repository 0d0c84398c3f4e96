//! Hand-written ISPC, `wide` and CUDA code behind one call.

mod by_hand;
#[path = "../common/mod.rs"]
mod common;

use std::process::ExitCode;
use std::time::Instant;

use clap::Parser;
use parlane::{Backend, Device, Tensor, parallel_for, transform, vectorized};

use crate::common::{Outcome, ensure};

const SIDE: usize = 1024;
const LIMIT: u32 = 256;

/// Computes the Mandelbrot set with each hand-written body that the device can run.
#[derive(Parser)]
struct Options {
    /// cpu, cuda, cuda:N or best
    #[arg(long, default_value = "best")]
    device: Device,
}

fn run(Options { device }: &Options) -> Outcome {
    let axis = |from: f32| Vec::from_iter((0..SIDE).map(|i| from + 3.0 * i as f32 / SIDE as f32));
    let (re, im) = (axis(-2.0), axis(-1.5));
    let expected = Vec::from_iter(
        im.iter().flat_map(|im| re.iter().map(move |re| by_hand::mandelbrot_scalar(re, im, LIMIT))),
    );
    // A row and a column, which the launch broadcasts. Each body still sees dense arrays.
    let (re, im) = (Tensor::from_slice(device, &re)?, Tensor::from_slice(device, &im)?.reshape([SIDE, 1])?);

    let forced = Backend::available().filter_map(|path| Some((path, device.with_backend(path).ok()?)));
    for (path, device) in forced.chain(device.is_cuda().then_some((Backend::Cuda, *device))) {
        let kernel = vectorized!(by_hand::mandelbrot, &re, &im, LIMIT).or_scalar(by_hand::mandelbrot_scalar);
        if kernel.backend(&device) != path {
            continue;
        }
        let (mut steps, start) = (Tensor::zeros(&device, [SIDE, SIDE])?, Instant::now());
        transform(&device, &mut steps, kernel)?;
        device.synchronize()?;
        println!("{path:<14}{:>10.1?}", start.elapsed());
        ensure(steps.to_vec()? == expected, format!("{path} gives other counts than the plain function"))?;

        let mut y = re.to(&device)?;
        parallel_for(
            &device,
            SIDE,
            vectorized!(by_hand::saxpy, &mut y, &re, -1.0).or_scalar(|y, x, a| *y += a * x),
        )?;
        ensure(y.to_vec()? == [0.0; SIDE], format!("saxpy is wrong on {path}"))?;
    }
    println!("each agrees with the plain function");
    Ok(())
}

fn main() -> ExitCode {
    common::finish(run(&Options::parse()))
}
