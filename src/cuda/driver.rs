//! Finds the driver, and turns its codes into errors.
//!
//! Only cudarc's `sys` layer is used. Its safe layer adds driver calls to every launch, and reports
//! an error in a `Drop` from some later, unrelated call.

use std::sync::LazyLock;

pub(super) use cudarc::driver::sys;

use super::nvrtc;
use super::stable::{self, OLDEST};
use crate::{Error, Result};

/// Calls a driver function, and gives a `Result`.
macro_rules! call {
    ($name:ident($($arg:expr),* $(,)?)) => {
        $crate::cuda::driver::check(stringify!($name), $crate::cuda::driver::sys::$name($($arg),*))
    };
}

/// Calls a driver function whose first parameter receives the result.
macro_rules! fetch {
    ($name:ident($($arg:expr),* $(,)?)) => {{
        let mut out = std::mem::MaybeUninit::uninit();
        $crate::cuda::driver::call!($name(out.as_mut_ptr(), $($arg),*)).map(|()| out.assume_init())
    }};
}

pub(super) use {call, fetch};

#[inline]
pub(super) fn check(call: &'static str, code: sys::CUresult) -> Result<()> {
    match code {
        sys::CUresult::CUDA_SUCCESS => Ok(()),
        code => Err(Error::Driver { call, code: format!("{code:?}") }),
    }
}

/// The number of GPUs, or why CUDA cannot be used. No other driver call may come before it succeeds.
pub(crate) fn count() -> Result<usize> {
    static COUNT: LazyLock<Result<usize>> = LazyLock::new(probe);
    if crate::fork::is_child() { Err(Error::forked()) } else { COUNT.clone() }
}

/// The lines of the environment report that are about CUDA.
pub(crate) fn describe() -> [(&'static str, Result<String>); 3] {
    // SAFETY: `count` has found the driver.
    let driver = count().and_then(|_| unsafe { fetch!(cuDriverGetVersion()) });
    let cache = super::cache::Cache::from_env()
        .map(|cache| cache.map_or("off".to_owned(), |cache| cache.to_string()));
    [
        ("driver", driver.map(|version: i32| format!("CUDA {}.{}", version / 1000, version % 1000 / 10))),
        ("NVRTC", nvrtc::version().map(|(major, minor)| format!("{major}.{minor}"))),
        ("cache", cache),
    ]
}

/// cudarc panics on a missing library or symbol, so each is known to exist before it is used.
fn probe() -> Result<usize> {
    crate::fork::watch();
    let unavailable = |why: String| Err(Error::CudaUnavailable(why));
    if !stable::has_driver() {
        return unavailable(
            "the NVIDIA driver (libcuda) was not found; install a driver for CUDA 12 or later".into(),
        );
    }
    // SAFETY: the library is there, and every version of it has these two calls.
    let version = match unsafe { call!(cuInit(0)).and_then(|()| fetch!(cuDriverGetVersion())) } {
        Ok(version) => version,
        Err(error) => return unavailable(format!("the NVIDIA driver did not start or sees no GPU: {error}")),
    };
    let (major, minor) = (version / 1000, version % 1000 / 10);
    if version < OLDEST {
        return unavailable(format!(
            "the NVIDIA driver is for CUDA {major}.{minor}; install one for CUDA 12 or later"
        ));
    }
    // A driver loads the machine code of its own major version and of older ones.
    let (compiler, compiler_minor) = nvrtc::version()?;
    if compiler > major {
        return unavailable(format!(
            "NVRTC {compiler}.{compiler_minor} is too new for the NVIDIA driver, which is for CUDA {major}.{minor}; \
             install NVRTC {major}, or a driver for CUDA {compiler}"
        ));
    }
    // SAFETY: the driver is initialised.
    unsafe { fetch!(cuDeviceGetCount()) }.map(|count: i32| count as usize)
}
