//! Where data lives and kernels run.

use std::{fmt, str::FromStr};

use crate::cuda::{self, Gpu};
use crate::settings::{self, CpuSettings};
use crate::{Backend, Error, Result};

/// The CPU, or one CUDA GPU.
///
/// ```
/// use parlane::Device;
///
/// let device: Device = "CPU".parse()?;
/// assert_eq!(device, Device::cpu());
/// let serial = device.with_threads(1)?;
/// assert_eq!(serial.to_string(), "cpu");
/// # Ok::<(), parlane::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Device(pub(crate) Kind);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    Cpu(CpuSettings),
    Cuda(Gpu),
}

/// What [`Device::info`] tells.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// The model of a GPU, or the architecture of the CPU.
    pub name: String,
    /// The size of a GPU's memory in bytes.
    pub memory: Option<usize>,
    /// How much of that no process has taken. What parlane's pool holds for reuse counts as taken.
    pub free_memory: Option<usize>,
    /// A GPU's compute capability: `(9, 0)` for 9.0.
    pub capability: Option<(u32, u32)>,
}

impl Device {
    /// The CPU, set up by `PARLANE_CPU` and `PARLANE_THREADS`.
    pub const fn cpu() -> Self {
        Self(Kind::Cpu(CpuSettings { path: None, threads: None }))
    }

    /// The GPU with that index.
    ///
    /// # Errors
    ///
    /// If the driver, NVRTC, the GPU or the `cuda` feature is missing, or NVRTC cannot compile for that
    /// driver and card. The error says which.
    pub fn cuda(index: usize) -> Result<Self> {
        Gpu::get(index).map(|gpu| Self(Kind::Cuda(gpu)))
    }

    /// The first GPU that kernels can run on, else the CPU.
    pub fn best() -> Self {
        (0..Self::cuda_count()).flat_map(Self::cuda).next().unwrap_or(Self::cpu())
    }

    /// The number of GPUs: 0 if the driver, NVRTC or the `cuda` feature is missing.
    pub fn cuda_count() -> usize {
        cuda::count().unwrap_or(0)
    }

    /// The CPU, and then each GPU that can be used.
    pub fn list() -> Vec<Self> {
        [Self::cpu()].into_iter().chain((0..Self::cuda_count()).flat_map(Self::cuda)).collect()
    }

    /// Its name, memory and capability.
    ///
    /// # Errors
    ///
    /// If the driver fails.
    pub fn info(&self) -> Result<DeviceInfo> {
        let cpu = || {
            Ok(DeviceInfo {
                name: format!("{} CPU", std::env::consts::ARCH),
                memory: None,
                free_memory: None,
                capability: None,
            })
        };
        self.gpu().map_or_else(cpu, Gpu::info)
    }

    /// Whether this device can reach the other's own memory. A copy between two GPUs that cannot goes
    /// through the host.
    pub fn can_access(&self, peer: &Self) -> bool {
        self.gpu().zip(peer.gpu()).map_or(self.is_cpu() && peer.is_cpu(), |(gpu, peer)| gpu.can_access(peer))
    }

    /// Whether this is the CPU.
    pub fn is_cpu(&self) -> bool {
        matches!(self.0, Kind::Cpu(_))
    }

    /// Whether this is a GPU.
    pub fn is_cuda(&self) -> bool {
        !self.is_cpu()
    }

    /// The CPU, with launches forced onto one path. This overrides `PARLANE_CPU`.
    ///
    /// A closure runs as `scalar` whatever the path, and so does a foreign kernel that lacks the
    /// path but has an `or_scalar` closure. Any other kernel that lacks it is refused.
    ///
    /// # Errors
    ///
    /// If this is a GPU, or the path is not among [`Backend::available`].
    pub fn with_backend(self, path: Backend) -> Result<Self> {
        let settings = self.cpu_settings("a CPU path")?;
        Ok(Self(Kind::Cpu(CpuSettings { path: Some(path.require()?), ..settings })))
    }

    /// The CPU, with launches on at most that many threads. This overrides `PARLANE_THREADS`.
    ///
    /// With one thread, items run on the caller's thread, and in order, but for those of a reduction along
    /// axes.
    ///
    /// # Errors
    ///
    /// If this is a GPU, or the count is not from 1 to 4096.
    pub fn with_threads(self, threads: usize) -> Result<Self> {
        let settings = self.cpu_settings("a thread count")?;
        let threads = Some(settings::thread_count(threads)?);
        Ok(Self(Kind::Cpu(CpuSettings { threads, ..settings })))
    }

    /// Waits for the work that was launched on this device. CPU launches have always finished.
    ///
    /// # Errors
    ///
    /// As for [`Stream::synchronize`](crate::Stream::synchronize), in any of its streams.
    pub fn synchronize(&self) -> Result<()> {
        match self.0 {
            Kind::Cpu(_) => Ok(()),
            Kind::Cuda(gpu) => gpu.synchronize(),
        }
    }

    #[inline]
    pub(crate) fn gpu(&self) -> Option<Gpu> {
        if let Kind::Cuda(gpu) = self.0 { Some(gpu) } else { None }
    }

    /// The device without its settings.
    #[inline]
    pub(crate) fn hardware(&self) -> Kind {
        if self.is_cpu() { Self::cpu().0 } else { self.0 }
    }

    fn cpu_settings(self, what: &str) -> Result<CpuSettings> {
        match self.0 {
            Kind::Cpu(settings) => Ok(settings),
            Kind::Cuda(_) => Err(Error::Setting(format!("{what} cannot be set on {self}"))),
        }
    }
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Kind::Cpu(_) => f.pad("cpu"),
            Kind::Cuda(gpu) => f.pad(&format!("cuda:{}", gpu.index())),
        }
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self}")?;
        if let Kind::Cpu(CpuSettings { path, threads }) = self.0 {
            path.map_or(Ok(()), |path| write!(f, ", path {path}"))?;
            threads.map_or(Ok(()), |threads| write!(f, ", threads {threads}"))?;
        }
        Ok(())
    }
}

/// Parses `cpu`, `cpu:0`, `cuda`, `cuda:N` or `best`, in any letter case.
impl FromStr for Device {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let name = text.trim().to_ascii_lowercase();
        let (kind, index) = name.split_once(':').unwrap_or((&name, "0"));
        match (kind, index.parse::<usize>()) {
            ("cpu", Ok(0)) => Ok(Self::cpu()),
            ("cuda", Ok(index)) => Self::cuda(index),
            _ if name == "best" => Ok(Self::best()),
            _ => Err(Error::Setting(format!("{text:?} is not a device; write cpu, cuda, cuda:N or best"))),
        }
    }
}
