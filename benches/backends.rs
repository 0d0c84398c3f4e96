//! Compares the back ends on saxpy, Mandelbrot and the bilateral filter.

#[path = "workloads/by_hand.rs"]
mod by_hand;
#[path = "../examples/depth/by_hand.rs"]
mod filter_by_hand;
#[path = "../examples/depth/frame.rs"]
#[allow(dead_code, unused_imports, reason = "the benchmark draws no picture")]
mod frame;

use std::time::Duration;

use criterion::Criterion;
use parlane::{Backend, Device, Element, Kernel, Result, Tensor, parallel_for, transform, vectorized};

use crate::frame::Frame;

/// Each back end at hand with a device that asks for it, the scalar one first.
fn devices() -> Result<Vec<(Backend, Device)>> {
    let mut devices = Backend::available()
        .map(|path| Ok((path, Device::cpu().with_backend(path)?)))
        .collect::<Result<Vec<_>>>()?;
    devices.reverse();
    devices.extend(Device::cuda(0).map(|gpu| (Backend::Cuda, gpu)));
    Ok(devices)
}

/// One workload, on one device after another.
struct Comparison<'a, T> {
    criterion: &'a mut Criterion,
    name: &'static str,
    /// The most that a result may differ from the first one.
    tolerance: f64,
    reference: Option<Vec<T>>,
}

impl<'a, T: Element + Into<f64>> Comparison<'a, T> {
    fn new(criterion: &'a mut Criterion, name: &'static str, tolerance: f64) -> Self {
        Self { criterion, name, tolerance, reference: None }
    }

    /// Checks one launch's result, and then times it. `launch` gives the back end that it took;
    /// one that is not `path` is measured elsewhere.
    fn measure(
        &mut self,
        label: &str,
        path: Backend,
        mut out: Tensor<T>,
        launch: impl Fn(&mut Tensor<T>) -> Result<Backend>,
    ) -> Result<()> {
        if launch(&mut out)? != path {
            return Ok(());
        }
        let result = out.to_vec()?;
        let reference = self.reference.get_or_insert_with(|| result.clone());
        let close = |(&a, &b): (&T, &T)| (a.into() - b.into()).abs() <= self.tolerance;
        assert!(result.iter().zip(&*reference).all(close), "{} differs on {path}", self.name);
        let device = out.device();
        self.criterion.bench_function(&format!("{}/{label}/{path}", self.name), |bencher| {
            bencher.iter(|| launch(&mut out).and_then(|_| device.synchronize()).expect("it ran before"));
        });
        Ok(())
    }
}

/// Launches a kernel unless it has no code for the device, and gives its back end.
fn launched<K: Kernel>(device: &Device, kernel: K, launch: impl FnOnce(K) -> Result<()>) -> Result<Backend> {
    match kernel.backend(device) {
        Backend::None => Ok(Backend::None),
        path => launch(kernel).map(|()| path),
    }
}

fn saxpy(criterion: &mut Criterion) -> Result<()> {
    let x: Vec<f32> = (0..1 << 20).map(|i| (i % 1009) as f32 / 7.0).collect();
    let mut comparison = Comparison::new(criterion, "saxpy", 0.0);
    for (path, device) in devices()? {
        let x = Tensor::from_slice(&device, &x)?;
        comparison.measure("by hand", path, x.to(&device)?, |y| {
            let kernel = vectorized!(by_hand::saxpy, y, &x, 0.3).or_scalar(|y, x, a| *y += a * x);
            launched(&device, kernel, |kernel| parallel_for(&device, x.len(), kernel))
        })?;
    }
    Ok(())
}

fn mandelbrot(criterion: &mut Criterion) -> Result<()> {
    const SIDE: usize = 1024;
    let axis = |from: f32| (0..SIDE).map(|i| from + 3.0 * i as f32 / SIDE as f32).collect::<Vec<_>>();
    let mut comparison = Comparison::new(criterion, "mandelbrot", 0.0);
    for (path, device) in devices()? {
        let (re, im) = (
            Tensor::from_slice(&device, &axis(-2.0))?,
            Tensor::from_slice(&device, &axis(-1.5))?.reshape([SIDE, 1])?,
        );
        comparison.measure("by hand", path, Tensor::zeros(&device, [SIDE, SIDE])?, |steps| {
            let kernel =
                vectorized!(by_hand::mandelbrot, &re, &im, 256).or_scalar(by_hand::mandelbrot_scalar);
            launched(&device, kernel, |kernel| transform(&device, steps, kernel))
        })?;
    }
    Ok(())
}

/// On the frame that `PARLANE_DEPTH_FRAME` names, else on a generated one.
fn bilateral(criterion: &mut Criterion) -> Result<()> {
    let read = |path: std::ffi::OsString| Frame::read(path.as_ref()).unwrap_or_else(|why| panic!("{why}"));
    let frame = std::env::var_os("PARLANE_DEPTH_FRAME").map_or_else(Frame::generated, read);
    let mut comparison = Comparison::new(criterion, "bilateral", 0.5);
    for (path, device) in devices()? {
        let depth = Tensor::from_slice(&device, &frame.depths)?.reshape(frame.shape)?;
        comparison.measure("by hand", path, Tensor::zeros(&device, frame.shape)?, |out| {
            launched(&device, filter_by_hand::filter(out, &depth), |kernel| {
                parallel_for(&device, frame.shape, kernel)
            })
        })?;
    }
    Ok(())
}

fn main() -> Result<()> {
    let criterion = Criterion::default().sample_size(20).warm_up_time(Duration::from_millis(300));
    let mut criterion = criterion.measurement_time(Duration::from_secs(2)).configure_from_args();
    [saxpy, mandelbrot, bilateral].into_iter().try_for_each(|bench| bench(&mut criterion))?;
    criterion.final_summary();
    Ok(())
}
