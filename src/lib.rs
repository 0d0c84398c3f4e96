//! Runs a loop body on CPU SIMD lanes and threads, or on a CUDA GPU, through one safe call.
//!
//! ```
//! use parlane::{Device, Tensor, kernels, parallel_for, vectorized};
//!
//! #[kernels]
//! mod sim {
//!     use parlane::prelude::*;
//!
//!     #[kernel(T = [f32, f64])]
//!     pub fn saxpy<T: Float>(y: &mut T, x: &T, a: T) {
//!         *y += a * *x;
//!     }
//! }
//!
//! let device = Device::best();
//! let x = Tensor::from_slice(&device, &[1.0f32, 2.0, 3.0])?;
//! let mut y = Tensor::zeros(&device, 3)?;
//! parallel_for(&device, 3, vectorized!(sim::saxpy, &mut y, &x, 2.0))?;
//! assert_eq!(y.to_vec()?, [2.0, 4.0, 6.0]);
//! # Ok::<(), parlane::Error>(())
//! ```
//!
//! The [`manual`] starts with a [tutorial](manual::tutorial).

// Lets the macros' absolute paths work inside this crate too.
extern crate self as parlane;

// Supplies the task system that hand-written ISPC needs for `launch`.
#[cfg(feature = "ispc")]
use ispc_rt as _;

#[cfg(not(target_pointer_width = "64"))]
compile_error!("parlane needs a 64-bit target: `usize` has 64 bits on every back end");

mod backend;
mod caller;
mod copy;
mod cpu;
#[cfg_attr(not(feature = "cuda"), path = "cuda/absent.rs")]
mod cuda;
mod device;
mod element;
mod environment;
mod error;
mod expansion;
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
/// Makes a [`reduce::Operation`] of a function: `fold!(module::function, identity)`.
///
/// The function is a `pub fn(T, T) -> T` of a [`kernels`] module. It must be associative, and need
/// not be commutative. The identity is the result for no items. See [`manual::tensors`].
pub use parlane_macros::fold;
/// Declares kernels that are written by hand for ISPC, `wide` or CUDA. See [`manual::foreign`].
pub use parlane_macros::foreign_kernel;
/// Marks a function of a [`kernels`] module as one that can be launched.
///
/// `#[kernel(T = [f32, f64])]` lists the overloads of a type parameter. `#[kernel(fast)]` gives up the
/// same bits everywhere for fused multiply-add and the GPU's own math.
pub use parlane_macros::kernel;
/// Compiles the [`kernel`](macro@kernel) functions of an inline module to Rust, ISPC and CUDA. See [`manual::language`].
pub use parlane_macros::kernels;
/// Binds a kernel to its arguments, for a consumer to launch: `vectorized!(kernel, args...)`.
///
/// The kernel is a [`kernel`](macro@kernel) function, a [`foreign_kernel!`], or a closure with typed parameters and
/// no captures. The arguments' types pick the overload, and a `&mut` variable is reborrowed. An [`Index`]
/// parameter takes no argument. The result is a [`Kernel`], and that of generated code also has
/// `.code()`, which gives its [`Code`].
pub use parlane_macros::vectorized;
pub use stream::{Event, Stream};
pub use tensor::{Extent, Iter, IterMut, MAX_RANK, Mirror, Shape, Tensor, View, ViewMut};

/// The manual.
#[cfg(any(doc, doctest))]
pub mod manual {
    /// Of two definitions of a link the first counts, so these override those for the repository.
    macro_rules! pages {
        ($($page:ident)*) => {
            pages!(@linked concat!(
                $("[", stringify!($page), "]: crate::manual::", stringify!($page), "\n",)*
                "[faults]: crate::manual::streams#faults-on-a-gpu\n",
                "[add-ispc]: crate::manual::tutorial#add-ispc\n\n",
            ), $($page)*);
        };
        (@linked $links:expr, $($page:ident)*) => {$(
            #[doc = concat!($links, include_str!(concat!("../docs/", stringify!($page), ".md")))]
            pub mod $page {}
        )*};
    }
    pages!(tutorial language math tensors streams foreign performance platforms porting);

    #[cfg(doctest)]
    #[doc = include_str!("../README.md")]
    pub mod readme {}
}

/// What kernels are written with.
pub mod prelude {
    pub use crate::{Atomic, AtomicNumber, Float, Grid, Index, Int, Number, Scalar};
}

/// What the macros expand to. None of it is stable.
#[doc(hidden)]
pub mod __private {
    pub use crate::cpu::{combiner, is_optimised, lanes, may_lack_ispc};
    pub use crate::element::{ScalarType, Type};
    pub use crate::expansion::{around_closure, confirm, in_closure, in_module, math};
    pub use crate::kernel::{
        Bound, Call, CudaBody, Def, Entry, Frame, Moves, Param, ParamKind, Probe, Site, Stack, Traits,
    };
}
