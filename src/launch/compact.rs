//! The consumer that keeps some items' values.

use super::{Consumer, Launch};
use crate::device::Kind;
use crate::{Device, Element, Extent, Kernel, Result, Shape, Tensor};

/// The room that the CPU asks for at once, before it knows how much of it is needed.
const CPU_SLAB_BYTES: usize = 16 << 20;

/// Runs the kernel once for each item, and keeps each `Some`, in order, in a new tensor of rank 1.
///
/// It waits for the kernel, since the tensor's length depends on it.
///
/// ```
/// use parlane::{Device, Tensor, compact, vectorized};
///
/// let device = Device::best();
/// let x = Tensor::from_slice(&device, &[4.0f32, -1.0, 9.0])?;
/// let roots = compact(&device, 3, vectorized!(|x: &f32| (*x >= 0.0).then(|| x.sqrt()), &x))?;
/// assert_eq!(roots.to_vec()?, [2.0, 3.0]);
/// # Ok::<(), parlane::Error>(())
/// ```
///
/// # Errors
///
/// As for [`parallel_for`](crate::parallel_for), or if memory is short.
pub fn compact<T: Element>(
    device: &Device,
    extent: impl Extent,
    kernel: impl Kernel<Output = Option<T>>,
) -> Result<Tensor<T>> {
    let (extent, call) = (extent.into_shape()?, kernel.as_call());
    let room = match device.0 {
        Kind::Cpu(_) => CPU_SLAB_BYTES,
        Kind::Cuda(gpu) => gpu.memory() / 8,
    };
    let (slab, count) =
        ((room / size_of::<T>().max(1)).clamp(1, 1 << 31), Tensor::<usize>::zeros(device, 1)?);
    let mut parts = Vec::new();
    for start in (0..extent.count().max(1)).step_by(slab) {
        let items = start..extent.count().min(start + slab);
        // SAFETY: only the elements that the launch counts are kept, and it has written those.
        let out = unsafe { Tensor::<T>::unwritten(device, Shape::flat(items.len()))? };
        // SAFETY: the kernel returns `Option<T>`, and this function owns it and both outputs.
        unsafe {
            Launch {
                items,
                ..Launch::new(
                    &extent,
                    &call,
                    Some(T::TYPE),
                    Consumer::Compact { out: &out.raw(), count: &count.raw() },
                )
            }
            .start(device)?
        };
        let kept = count.to_vec()?[0];
        // A result that fills little of its room moves out of it.
        parts.push(if 2 * kept >= out.len() { out.truncate(kept) } else { out.truncate(kept).to(device)? });
    }
    if parts.len() == 1 {
        return Ok(parts.remove(0));
    }
    // SAFETY: the parts cover it.
    let mut whole = unsafe { Tensor::unwritten(device, Shape::flat(parts.iter().map(Tensor::len).sum()))? };
    let mut rest = whole.view_mut();
    for part in parts {
        let (mut first, after) = rest.split_at(0, part.len())?;
        first.copy_from(&part)?;
        rest = after;
    }
    Ok(whole)
}
