//! Runs a loop body on CPU SIMD lanes and threads, or on a CUDA GPU, through one safe call.

// Lets the macros' absolute paths work inside this crate too.
extern crate self as parlane;

// Supplies the task system that hand-written ISPC needs for `launch`.
#[cfg(feature = "ispc")]
use ispc_rt as _;

#[cfg(not(target_pointer_width = "64"))]
compile_error!("parlane needs a 64-bit target: `usize` has 64 bits on every back end");

mod backend;
mod cpu;
#[cfg_attr(not(feature = "cuda"), path = "cuda/absent.rs")]
mod cuda;
mod device;
mod element;
mod error;
mod kernel;
mod launch;
mod number;
mod params;
mod settings;
mod tensor;

pub use backend::Backend;
pub use device::Device;
pub use element::Element;
pub use error::{Error, FaultKind, Result};
pub use kernel::{Arg, ArgMut, Code, Kernel, Returned, WithScalar};
pub use launch::{parallel_for, transform};
pub use number::{Float, Int, Number, Scalar};
pub use params::{Atomic, AtomicNumber, Grid, Index};
pub use parlane_macros::{foreign_kernel, kernel, kernels, vectorized};
pub use tensor::{Extent, MAX_RANK, Shape, Tensor};

/// What kernels are written with.
pub mod prelude {
    pub use crate::{Atomic, AtomicNumber, Float, Grid, Index, Int, Number, Scalar};
}

/// What the macros expand to. None of it is stable.
#[doc(hidden)]
pub mod __private {
    pub use crate::cpu::may_lack_ispc;
    pub use crate::element::{ScalarType, Type};
    pub use crate::kernel::{Bound, Call, CudaBody, Def, Entry, Frame, Param, ParamKind, Probe, Site};
}
