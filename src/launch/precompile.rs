//! Compiles the GPU code of a launch ahead of time, so that a program's first frame need not.
//!
//! Each function takes what the consumer of its name does, and runs nothing. Code depends on the layouts
//! of the arguments, so pass the ones that the launch will have. For the CPU there is nothing to compile.
//!
//! With `None` for the device, the code is compiled and discarded. That takes NVRTC but no GPU, and the
//! arguments can be anywhere, so a CI job can find errors in `cuda:` bodies.
//!
//! ```
//! use parlane::{Device, Tensor, ops, precompile, reduce::Sum, vectorized};
//!
//! let device = Device::best();
//! let x = Tensor::<f32>::zeros(&device, 1000)?;
//! precompile::parallel_reduce(&device, 1000, vectorized!(ops::copy, &x), Sum)?;
//! # Ok::<(), parlane::Error>(())
//! ```
//!
//! They fail as the launch would, or if NVRTC is missing.

use super::reduce::Operation;
use super::{Consumer, Launch};
use crate::device::Kind;
use crate::element::Type;
use crate::kernel::Call;
use crate::operator::Axes;
use crate::tensor::Raw;
use crate::{ArgMut, Device, Element, Extent, Kernel, MAX_RANK, Result, Returned, Shape, cuda};

/// `consumer` may have outputs of no memory, for which `checked` has others or none.
fn compile<K: Kernel>(
    device: Option<&Device>,
    extent: &Shape,
    kernel: &K,
    checked: Option<&Raw<'_>>,
    consumer: Consumer<'_>,
) -> Result<()> {
    let call = kernel.as_call();
    let launch = Launch::new(extent, &call, K::Output::STORED, consumer);
    if device.is_none_or(Device::is_cuda) {
        call.cuda_code()?;
    }
    Launch { consumer: Consumer::Map(checked), ..launch.clone() }.check_buffers(device)?;
    match device.map(|device| device.0) {
        None => cuda::check(&launch),
        Some(Kind::Cuda(gpu)) => cuda::compile(gpu, &launch),
        Some(Kind::Cpu(_)) => Ok(()),
    }
}

/// Compiles a kernel for dense arguments of no items, and discards the code.
pub(crate) fn alone(call: &Call<'_>, returns: Option<&'static Type>, optional: bool) -> Result<()> {
    call.cuda_code()?;
    let extent = Shape::new(&[0; MAX_RANK][..call.def.index_rank().max(1)])?;
    let out = &Raw::nowhere(extent);
    let consumer =
        if optional { Consumer::Compact { out, count: out } } else { Consumer::Map(returns.map(|_| out)) };
    cuda::check(&Launch::new(&extent, call, returns, consumer))
}

/// For [`parallel_for`](crate::parallel_for).
pub fn parallel_for<'d>(
    device: impl Into<Option<&'d Device>>,
    extent: impl Extent,
    kernel: impl Kernel<Output = ()>,
) -> Result<()> {
    compile(device.into(), &extent.into_shape()?, &kernel, None, Consumer::Map(None))
}

/// For [`transform`](crate::transform).
pub fn transform<'a, 'd, T: Element>(
    device: impl Into<Option<&'d Device>>,
    out: impl ArgMut<'a, Element = T>,
    kernel: impl Kernel<Output = T>,
) -> Result<()> {
    let out = &out.into_raw();
    compile(device.into(), out.layout.shape(), &kernel, Some(out), Consumer::Map(Some(out)))
}

/// For [`parallel_reduce`](crate::parallel_reduce) and [`reduce::into`](crate::reduce::into).
pub fn parallel_reduce<'d, T: Element>(
    device: impl Into<Option<&'d Device>>,
    extent: impl Extent,
    kernel: impl Kernel<Output = T>,
    op: impl Operation<T>,
) -> Result<()> {
    let extent = extent.into_shape()?;
    reduce_along(device, extent, &Axes::ALL[..extent.rank()], kernel, op)
}

/// For [`reduce::along`](crate::reduce::along).
pub fn reduce_along<'d, T: Element>(
    device: impl Into<Option<&'d Device>>,
    extent: impl Extent,
    axes: impl AsRef<[usize]>,
    kernel: impl Kernel<Output = T>,
    op: impl Operation<T>,
) -> Result<()> {
    let extent = extent.into_shape()?;
    let axes = Axes::mask(&extent, axes.as_ref())?;
    compile(
        device.into(),
        &extent,
        &kernel,
        None,
        Consumer::Reduce { operator: &op.operator()?, axes, out: &Raw::nowhere(Axes::result(&extent, axes)) },
    )
}

/// For [`parallel_scan`](crate::parallel_scan) and [`parallel_scan_exclusive`](crate::parallel_scan_exclusive).
pub fn parallel_scan<'a, 'd, T: Element>(
    device: impl Into<Option<&'d Device>>,
    out: impl ArgMut<'a, Element = T>,
    kernel: impl Kernel<Output = T>,
    op: impl Operation<T>,
) -> Result<()> {
    let out = &out.into_raw();
    compile(
        device.into(),
        out.layout.shape(),
        &kernel,
        Some(out),
        Consumer::Scan { operator: &op.operator()?, exclusive: false, out },
    )
}

/// For [`compact`](crate::compact).
pub fn compact<'d, T: Element>(
    device: impl Into<Option<&'d Device>>,
    extent: impl Extent,
    kernel: impl Kernel<Output = Option<T>>,
) -> Result<()> {
    let out = &Raw::nowhere(Shape::flat(1));
    compile(device.into(), &extent.into_shape()?, &kernel, None, Consumer::Compact { out, count: out })
}
