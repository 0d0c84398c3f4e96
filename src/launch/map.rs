//! The consumers that treat each item by itself.

use super::check;
use crate::device::Kind;
use crate::element::Type;
use crate::kernel::Call;
use crate::tensor::Raw;
use crate::{ArgMut, Device, Element, Extent, Kernel, Result, Shape, cpu, cuda};

/// Runs the kernel exactly once for each item of `extent`.
///
/// On the CPU it returns when all items have run. On a GPU it returns at once, and whatever reads
/// the results waits for them.
///
/// ```
/// use std::sync::atomic::{AtomicUsize, Ordering};
///
/// let sum = AtomicUsize::new(0);
/// parlane::parallel_for(&parlane::Device::cpu(), [2, 5], |i: usize| {
///     sum.fetch_add(i, Ordering::Relaxed);
/// })?;
/// assert_eq!(sum.into_inner(), 45);
/// # Ok::<(), parlane::Error>(())
/// ```
///
/// # Errors
///
/// If an argument has the wrong shape or device, the kernel has no body for the device, or an item
/// faults.
///
/// # Panics
///
/// A panic in a closure reaches the caller, once every thread has stopped.
#[inline]
pub fn parallel_for(device: &Device, extent: impl Extent, kernel: impl Kernel<Output = ()>) -> Result<()> {
    // SAFETY: the kernel returns nothing, and this function owns it.
    unsafe { map(device, &extent.into_shape()?, &kernel.as_call(), None) }
}

/// Runs the kernel once for each element of `out`, and stores there what it returns.
///
/// ```
/// let mut squares = vec![0u64; 4];
/// parlane::transform(&parlane::Device::cpu(), &mut squares, |i: usize| (i * i) as u64)?;
/// assert_eq!(squares, [0, 1, 4, 9]);
/// # Ok::<(), parlane::Error>(())
/// ```
///
/// # Errors
///
/// As for [`parallel_for`].
#[inline]
pub fn transform<'a, T: Element>(
    device: &Device,
    out: impl ArgMut<'a, Element = T>,
    kernel: impl Kernel<Output = T>,
) -> Result<()> {
    let (out, call) = (out.into_raw(), kernel.as_call());
    check::output(device, &out, &call)?;
    // SAFETY: the kernel returns `T`, `out` is an exclusive borrow of such, and this function owns both.
    unsafe { map(device, out.layout.shape(), &call, Some((&out, T::TYPE))) }
}

/// # Safety
///
/// Nothing else launches `call` meanwhile. If it returns values, `out` is an exclusive borrow on
/// `device` with their type and the shape `extent`.
unsafe fn map(
    device: &Device,
    extent: &Shape,
    call: &Call<'_>,
    out: Option<(&Raw<'_>, &'static Type)>,
) -> Result<()> {
    if device.is_cuda() {
        call.cuda_code()?;
    }
    check::arguments(device, extent, call)?;
    // SAFETY: the arguments fit the device and the extent, and the caller vouches for the rest.
    unsafe {
        match device.0 {
            Kind::Cpu(settings) => cpu::map(settings, extent, call, out.map(|(raw, ty)| (raw, ty.size()))),
            Kind::Cuda(gpu) => cuda::map(gpu, extent, call, out),
        }
    }
}
