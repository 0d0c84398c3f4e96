//! Times the filter on each back end, written once and by hand.

use std::time::{Duration, Instant};

use parlane::{Backend, Device, Kernel, Tensor, parallel_for, transform, vectorized};

use crate::by_hand;
use crate::common::{Outcome, ensure, progress};
use crate::frame::Frame;
use crate::kernels::{SPACE, Sensor, bilateral};

/// The hand-written bodies' `exp` functions differ in the last bits, which is far less than this, in millimetres.
const TOLERANCE: f32 = 0.1;
const ROUNDS: usize = 15;

/// The filter on one back end.
struct Run {
    device: Device,
    is_by_hand: bool,
    range: f32,
    depth: Tensor<u16>,
    out: Tensor<f32>,
    times: Vec<Duration>,
}

impl Run {
    fn backend(&mut self) -> Backend {
        if self.is_by_hand {
            by_hand::filter(&mut self.out, &self.depth, [SPACE, self.range]).backend(&self.device)
        } else {
            vectorized!(bilateral, &self.depth, SPACE, self.range).backend(&self.device)
        }
    }

    fn time(&mut self) -> parlane::Result<()> {
        let (Self { device, is_by_hand, range, depth, out, .. }, start) = (&mut *self, Instant::now());
        match is_by_hand {
            true => parallel_for(device, depth.shape(), by_hand::filter(out, depth, [SPACE, *range]))?,
            false => transform(device, out, vectorized!(bilateral, &*depth, SPACE, *range))?,
        }
        device.synchronize()?;
        self.times.push(start.elapsed());
        Ok(())
    }

    /// The median, which leaves out a first launch's compile.
    fn milliseconds(&mut self) -> f64 {
        self.times.sort();
        self.times[self.times.len() / 2].as_secs_f64() * 1e3
    }
}

/// The closure's run first, then those to compare with it.
fn runs(frame: &Frame, sensor: Sensor, only: Option<Device>) -> parlane::Result<Vec<Run>> {
    let paths = Backend::available()
        .filter(|&path| path != Backend::Scalar && only.is_none_or(|device| device.is_cpu()));
    let mut devices = [Backend::Scalar]
        .into_iter()
        .chain(paths)
        .map(|path| Ok((path, Device::cpu().with_backend(path)?)))
        .collect::<parlane::Result<Vec<_>>>()?;
    match only.map_or_else(|| Device::cuda(0), Ok) {
        Ok(device) => devices.extend(device.is_cuda().then_some((Backend::Cuda, device))),
        Err(why) => println!("{why}\n"),
    }
    let mut runs = Vec::new();
    for is_by_hand in [true, false] {
        for &(path, device) in &devices {
            let mut run = Run {
                device,
                is_by_hand,
                range: sensor.range(),
                depth: frame.on(&device)?,
                out: Tensor::zeros(&device, frame.shape)?,
                times: Vec::new(),
            };
            if run.backend() == path {
                runs.push(run);
            }
        }
    }
    Ok(runs)
}

/// Prints the table, and checks that the kernel written once gives the same bits everywhere.
pub fn back_ends(frame: &Frame, sensor: Sensor, only: Option<Device>) -> Outcome {
    let mut runs = runs(frame, sensor, only)?;
    // In turns, so that a change in the machine's load falls on all alike.
    for round in 1..=ROUNDS {
        runs.iter_mut().try_for_each(Run::time)?;
        progress("timing", round, ROUNDS);
    }
    let (closure, base, mut bits) = (runs[0].out.to_vec()?, runs[0].milliseconds(), None);
    println!("7x7 bilateral filter, {}x{}, median of {ROUNDS}\n", frame.shape[1], frame.shape[0]);
    println!("{:<14}{:<16}{:>10}{:>10}{:>22}", "written", "back end", "ms", "speed-up", "largest difference");
    for run in &mut runs {
        let (found, path, time) = (run.out.to_vec()?, run.backend(), run.milliseconds());
        let largest = found
            .iter()
            .zip(&closure)
            .map(|(a, b)| (a - b).abs() * 1e3 / sensor.units_per_metre)
            .max_by(f32::total_cmp)
            .unwrap_or(0.0);
        let written = match (run.is_by_hand, path) {
            (true, Backend::Scalar) => "as a closure",
            (true, _) => "by hand",
            (false, _) => "once",
        };
        println!("{written:<14}{path:<16}{time:>10.3}{:>9.1}x{largest:>19.4} mm", base / time);
        ensure(largest <= TOLERANCE, format!("{path} differs from the closure by more than {TOLERANCE} mm"))?;
        ensure(
            run.is_by_hand || found == *bits.get_or_insert_with(|| found.clone()),
            format!("{path} gives other bits than scalar"),
        )?;
    }
    println!("\nwritten once, it gives the same bits on each of these");
    Ok(())
}
