//! The memory that a tensor owns, with its type erased.

use super::{HostBuffer, Layout, Memory, Raw};
use crate::device::Kind;
use crate::{Device, Error, Result, cuda};

/// The kind of memory to allocate. For the CPU each is plain memory.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Placement {
    Device,
    /// As `Device`, but not cleared.
    Scratch,
    Pinned,
    Unified,
}

pub(crate) enum Storage {
    Host(HostBuffer),
    Cuda(Box<cuda::Buffer>),
}

impl Storage {
    /// Room for `count` elements of `size` bytes.
    pub fn new(device: &Device, count: usize, size: usize, placement: Placement) -> Result<Self> {
        let too_large = || Error::out_of_memory(count, size, *device);
        let bytes = count.checked_mul(size).ok_or_else(too_large)?;
        Ok(match device.0 {
            Kind::Cpu(_) => {
                Self::Host(HostBuffer::new(bytes, placement != Placement::Scratch).ok_or_else(too_large)?)
            }
            Kind::Cuda(gpu) => Self::Cuda(Box::new(cuda::Buffer::new(gpu, bytes, placement)?)),
        })
    }

    #[inline]
    pub fn raw(&self, layout: Layout) -> Raw<'_> {
        match self {
            Self::Host(buffer) => Raw { ptr: buffer.ptr(), layout, memory: Memory::Host },
            Self::Cuda(buffer) => Raw { ptr: buffer.ptr(), layout, memory: Memory::Cuda(buffer) },
        }
    }
}
