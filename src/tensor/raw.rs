//! A borrow of elements with their type erased.

use super::Layout;
use crate::device::Kind;
use crate::{Device, cuda};

/// The memory that a borrow points into.
#[derive(Clone, Copy)]
pub(crate) enum Memory<'a> {
    Host,
    Cuda(&'a cuda::Buffer),
}

impl Memory<'_> {
    pub fn device(self) -> Device {
        match self {
            Self::Host => Device::cpu(),
            Self::Cuda(buffer) => Device(Kind::Cuda(buffer.gpu())),
        }
    }

    #[inline]
    pub fn is_on(self, device: &Device) -> bool {
        match (self, device.0) {
            (Self::Host, Kind::Cpu(_)) => true,
            (Self::Cuda(buffer), Kind::Cuda(gpu)) => buffer.gpu() == gpu,
            _ => false,
        }
    }
}

/// Elements that are borrowed for `'a`.
///
/// Every position of the layout is an initialised element. Whoever holds a `Raw` knows the element
/// type, and whether the borrow is exclusive.
#[derive(Clone, Copy)]
pub struct Raw<'a> {
    /// The element at position zero: a device address if the memory is a GPU's.
    pub(crate) ptr: *mut u8,
    pub(crate) layout: Layout,
    pub(crate) memory: Memory<'a>,
}

// SAFETY: it stands for a `&[T]` or `&mut [T]` of an `Element`, which is `Send` and `Sync`.
unsafe impl Send for Raw<'_> {}
// SAFETY: as for `Send`.
unsafe impl Sync for Raw<'_> {}

impl Raw<'_> {
    #[inline]
    pub(crate) fn host<T>(slice: *mut [T]) -> Self {
        Self { ptr: slice.cast(), layout: Layout::flat(slice.len()), memory: Memory::Host }
    }
}
