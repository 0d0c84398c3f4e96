//! Smooths a 16-bit depth frame with a 7x7 bilateral filter, on every back end at hand.

mod by_hand;
mod frame;

use std::error::Error;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use clap::Parser;
use parlane::{Backend, Device, Kernel, Tensor, parallel_for};

use crate::frame::{Frame, UNITS_PER_METRE};

/// The back ends' `exp` functions differ in the last bits, which is far less than this, in millimetres.
const TOLERANCE: f32 = 0.1;
const ROUNDS: usize = 15;

/// Smooths a depth frame with a 7x7 bilateral filter, and compares the back ends.
#[derive(Parser)]
struct Options {
    /// A 16-bit grey PNG, 5000 units to the metre, 0 for no reading [default: a generated scene]
    #[arg(value_name = "DEPTH.png")]
    frame: Option<PathBuf>,
    /// Compare only this device with the closure: cpu, cuda, cuda:N or best [default: all at hand]
    #[arg(long)]
    device: Option<Device>,
    /// Where to write the before-and-after picture
    #[arg(long, default_value = "depth-filtered.png")]
    out: PathBuf,
}

/// The filter on one back end.
struct Run {
    device: Device,
    depth: Tensor<u16>,
    out: Tensor<f32>,
    times: Vec<Duration>,
}

impl Run {
    fn new(device: Device, frame: &Frame) -> parlane::Result<Self> {
        let depth = Tensor::from_slice(&device, &frame.depths)?.reshape(frame.shape)?;
        Ok(Self { device, depth, out: Tensor::zeros(&device, frame.shape)?, times: Vec::new() })
    }

    fn backend(&mut self) -> Backend {
        by_hand::filter(&mut self.out, &self.depth).backend(&self.device)
    }

    fn time(&mut self) -> parlane::Result<()> {
        let start = Instant::now();
        parallel_for(&self.device, self.depth.shape(), by_hand::filter(&mut self.out, &self.depth))?;
        self.device.synchronize()?;
        self.times.push(start.elapsed());
        Ok(())
    }

    /// The median, which leaves out a first launch's compile.
    fn milliseconds(&mut self) -> f64 {
        self.times.sort();
        self.times[self.times.len() / 2].as_secs_f64() * 1e3
    }
}

/// The closure's device first, then those to compare with it.
fn devices(only: Option<Device>) -> parlane::Result<Vec<Device>> {
    let mut devices = vec![Device::cpu().with_backend(Backend::Scalar)?];
    if only.is_none_or(|device| device.is_cpu()) {
        for path in Backend::available().filter(|&path| path != Backend::Scalar) {
            devices.push(Device::cpu().with_backend(path)?);
        }
    }
    match only {
        Some(device) => devices.extend(Some(device).filter(Device::is_cuda)),
        None => match Device::cuda(0) {
            Ok(gpu) => devices.push(gpu),
            Err(why) => println!("{why}"),
        },
    }
    Ok(devices)
}

fn demo(options: &Options) -> Result<(), Box<dyn Error>> {
    let frame = options.frame.as_deref().map_or_else(|| Ok(Frame::generated()), Frame::read)?;
    let mut runs: Vec<Run> = Vec::new();
    for device in devices(options.device)? {
        let mut run = Run::new(device, &frame)?;
        if runs.is_empty() || run.backend() != Backend::Scalar {
            runs.push(run);
        }
    }
    // In turns, so that a change in the machine's load falls on all alike.
    for _ in 0..ROUNDS {
        runs.iter_mut().try_for_each(Run::time)?;
    }

    let (reference, base) = (runs[0].out.to_vec()?, runs[0].milliseconds());
    println!("7x7 bilateral filter, {}x{}, median of {ROUNDS}\n", frame.shape[1], frame.shape[0]);
    println!("{:<16}{:>10}{:>10}{:>22}", "back end", "ms", "speed-up", "largest difference");
    for run in &mut runs {
        let differences =
            run.out.to_vec()?.into_iter().zip(&reference).map(|(a, b)| (a - b).abs() * 1e3 / UNITS_PER_METRE);
        let (largest, time) = (differences.max_by(f32::total_cmp).unwrap_or(0.0), run.milliseconds());
        println!("{:<16}{time:>10.3}{:>9.1}x{largest:>19.4} mm", run.backend(), base / time);
        if largest > TOLERANCE || largest.is_nan() {
            return Err(
                format!("{} differs from the closure by more than {TOLERANCE} mm", run.backend()).into()
            );
        }
    }
    let picture = frame.before_and_after(&reference);
    picture.save(&options.out).map_err(|error| format!("cannot write {}: {error}", options.out.display()))?;
    println!("\nwrote {}", options.out.display());
    Ok(())
}

fn main() -> ExitCode {
    match demo(&Options::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
