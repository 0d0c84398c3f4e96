//! Checks the contenders of one workload against each other, and has criterion time them.

use std::path::PathBuf;
use std::{env, fs};

use bytemuck::Pod;
use criterion::{Criterion, SamplingMode};
use parlane::{Backend, Device, Result, Scalar, Tensor};

pub struct Race<'a, T> {
    criterion: &'a mut Criterion,
    name: &'a str,
    /// Every contender writes here, so all see the same pages and alignment.
    out: Tensor<T>,
    /// How far a peer may be from parlane, relative to 1 plus the value. parlane's paths must agree exactly.
    tolerance: f64,
    reference: Option<Vec<T>>,
}

/// Whether to time only the path that parlane picks, and keep no copy of its result.
pub fn is_alone() -> bool {
    env::var_os("PARLANE_BENCH_ALONE").is_some()
}

/// Leaves an array for the peers that run in Python, if the driver asks for that.
pub fn share<T: Pod>(name: &str, values: &[T]) {
    if let Some(folder) = env::var_os("PARLANE_BENCH_DATA") {
        fs::write(PathBuf::from(folder).join(name), bytemuck::cast_slice(values))
            .expect("the driver made the folder");
    }
}

impl<'a, T: Scalar + Pod> Race<'a, T> {
    pub fn new(criterion: &'a mut Criterion, name: &'a str, out: Tensor<T>, tolerance: f64) -> Self {
        Self { criterion, name, out, tolerance, reference: None }
    }

    /// parlane, on each path for generated code.
    pub fn paths(&mut self, run: impl Fn(&Device, &mut Tensor<T>) -> Result<()>) -> Result<&mut Self> {
        if is_alone() {
            return Ok(self.time("parlane", |out| run(&Device::cpu(), out).expect("the launch is valid")));
        }
        for path in Backend::available().filter(|&path| path != Backend::Wide) {
            let device = Device::cpu().with_backend(path)?;
            self.check(path.name(), 0.0, |out| run(&device, out))?;
            self.time(path.name(), |out| run(&device, out).expect("it ran before"));
        }
        Ok(self)
    }

    /// A kernel written by hand, on each of these paths that the machine has.
    pub fn by_hand(
        &mut self,
        paths: &[Backend],
        run: impl Fn(&Device, &mut Tensor<T>) -> Result<()>,
    ) -> Result<&mut Self> {
        for path in Backend::available().filter(|path| paths.contains(path) && !is_alone()) {
            let (device, name) = (Device::cpu().with_backend(path)?, format!("hand-{path}"));
            self.check(&name, self.tolerance, |out| run(&device, out))?;
            self.time(&name, |out| run(&device, out).expect("it ran before"));
        }
        Ok(self)
    }

    pub fn peer(&mut self, name: &str, run: impl Fn(&mut [T])) -> Result<&mut Self> {
        if !is_alone() {
            self.check(name, self.tolerance, |out| out.as_mut_slice().map(&run))?;
            self.time(name, |out| run(out.as_mut_slice().expect("it is on the host")));
        }
        Ok(self)
    }

    /// Times other work on the same output, for comparison.
    pub fn time(&mut self, name: &str, run: impl Fn(&mut Tensor<T>)) -> &mut Self {
        let mut group = self.criterion.benchmark_group(self.name);
        group
            .sampling_mode(SamplingMode::Flat)
            .bench_function(name, |bencher| bencher.iter(|| run(&mut self.out)));
        group.finish();
        self
    }

    fn check(
        &mut self,
        name: &str,
        tolerance: f64,
        run: impl Fn(&mut Tensor<T>) -> Result<()>,
    ) -> Result<()> {
        self.out.as_mut_slice()?.fill(T::of(0));
        run(&mut self.out)?;
        let found = self.out.as_slice()?;
        let reference = self.reference.get_or_insert_with(|| {
            share("out", found);
            found.to_vec()
        });
        let differs = |(a, b): (&T, &T)| {
            !(0.0..=tolerance * (1.0 + b.cast::<f64>().abs()))
                .contains(&(a.cast::<f64>() - b.cast::<f64>()).abs())
        };
        let first = found.iter().zip(&*reference).position(differs);
        assert!(first.is_none(), "{}: {name} differs at {first:?}", self.name);
        Ok(())
    }
}
