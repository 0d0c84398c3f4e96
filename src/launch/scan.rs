//! The consumers that store running totals.

use super::reduce::Operation;
use super::{Consumer, Launch};
use crate::{ArgMut, Device, Element, Kernel, Result};

/// Runs the kernel once for each element of `out`, and stores there the total of the values up to and
/// including its own, in row-major order.
///
/// The operation must be associative. Values are combined in an order that depends on their number
/// alone, so the bits are the same on every back end and thread count.
///
/// ```
/// use parlane::{Device, ops, parallel_scan, reduce::Sum, vectorized};
///
/// let mut totals = [0; 4];
/// parallel_scan(&Device::cpu(), &mut totals, vectorized!(ops::copy, &[3, 1, 4, 1]), Sum)?;
/// assert_eq!(totals, [3, 4, 8, 9]);
/// # Ok::<(), parlane::Error>(())
/// ```
///
/// # Errors
///
/// As for [`parallel_reduce`](crate::parallel_reduce).
pub fn parallel_scan<'a, T: Element>(
    device: &Device,
    out: impl ArgMut<'a, Element = T>,
    kernel: impl Kernel<Output = T>,
    op: impl Operation<T>,
) -> Result<()> {
    scan(device, out, kernel, op, false)
}

/// As [`parallel_scan`], but each total leaves the item's own value out. The first is the identity.
///
/// # Errors
///
/// As for [`parallel_reduce`](crate::parallel_reduce).
pub fn parallel_scan_exclusive<'a, T: Element>(
    device: &Device,
    out: impl ArgMut<'a, Element = T>,
    kernel: impl Kernel<Output = T>,
    op: impl Operation<T>,
) -> Result<()> {
    scan(device, out, kernel, op, true)
}

fn scan<'a, T: Element>(
    device: &Device,
    out: impl ArgMut<'a, Element = T>,
    kernel: impl Kernel<Output = T>,
    op: impl Operation<T>,
    exclusive: bool,
) -> Result<()> {
    let (out, operator) = (&out.into_raw(), &op.operator()?);
    // SAFETY: the kernel, the operator and the output are all for `T`, and this function owns them.
    unsafe {
        Launch::new(
            out.layout.shape(),
            &kernel.as_call(),
            Some(T::TYPE),
            Consumer::Scan { operator, exclusive, out },
        )
        .start(device)
    }
}
