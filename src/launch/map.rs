//! The consumers that treat each item by itself.

use super::{Consumer, Launch};
use crate::device::Kind;
use crate::element::Type;
use crate::kernel::Call;
use crate::tensor::Raw;
use crate::{ArgMut, Device, Element, Extent, Kernel, Result, Shape, cpu};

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
    // SAFETY: the kernel returns `T`, `out` is an exclusive borrow of such, and this function owns both.
    unsafe { map(device, out.layout.shape(), &call, Some((&out, T::TYPE))) }
}

/// # Safety
///
/// Nothing else launches `call` meanwhile. If it returns values, `out` is an exclusive borrow of their type.
#[inline(always)]
unsafe fn map(
    device: &Device,
    extent: &Shape,
    call: &Call<'_>,
    out: Option<(&Raw<'_>, &'static Type)>,
) -> Result<()> {
    let (out, returns) = out.unzip();
    // SAFETY: the caller vouches for the call and the output.
    unsafe {
        if let Kind::Cpu(settings) = device.0
            && let Some(outcome) = cpu::try_short(settings, extent, call, out)
        {
            return outcome;
        }
        Launch::new(extent, call, returns, Consumer::Map(out)).start(device)
    }
}
