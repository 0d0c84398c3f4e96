//! Runs a loop body on CPU SIMD lanes and threads, or on a CUDA GPU, through one safe call.

// Lets the macros' absolute paths work inside this crate too.
extern crate self as parlane;

// Supplies the task system that hand-written ISPC needs for `launch`.
#[cfg(feature = "ispc")]
use ispc_rt as _;

#[cfg(not(target_pointer_width = "64"))]
compile_error!("parlane needs a 64-bit target: `usize` has 64 bits on every back end");

mod backend;
mod copy;
mod cpu;
#[cfg_attr(not(feature = "cuda"), path = "cuda/absent.rs")]
mod cuda;
mod device;
mod element;
mod environment;
mod error;
mod fork;
pub mod graph;
mod kernel;
mod launch;
mod number;
mod operator;
pub mod ops;
mod params;
mod settings;
mod stream;
mod tensor;
mod util;

pub use backend::Backend;
pub use device::{Device, DeviceInfo};
pub use element::Element;
pub use environment::environment;
pub use error::{Error, FaultKind, Result};
pub use graph::Graph;
pub use kernel::{Arg, ArgMut, Code, Kernel, Returned, WithScalar};
pub use launch::{
    compact, offload, parallel_for, parallel_reduce, parallel_scan, parallel_scan_exclusive, precompile,
    reduce, transform,
};
pub use number::{Float, Int, Number, Scalar};
pub use params::{Atomic, AtomicNumber, Grid, Index};
pub use parlane_macros::{fold, foreign_kernel, kernel, kernels, vectorized};
pub use stream::{Event, Stream};
pub use tensor::{Extent, Iter, IterMut, MAX_RANK, Mirror, Shape, Tensor, View, ViewMut};

/// What kernels are written with.
pub mod prelude {
    pub use crate::{Atomic, AtomicNumber, Float, Grid, Index, Int, Number, Scalar};
}

/// What the macros expand to. None of it is stable.
#[doc(hidden)]
pub mod __private {
    pub use crate::cpu::{lanes, may_lack_ispc};
    pub use crate::element::{ScalarType, Type};
    pub use crate::kernel::{
        Bound, Call, CudaBody, Def, Entry, Frame, Param, ParamKind, Probe, Site, Traits,
    };
}
