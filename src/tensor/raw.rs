//! A borrow of elements with their type erased.

use super::{Layout, Shape};
use crate::device::Kind;
use crate::{Device, Error, MAX_RANK, Result, cuda};

/// The memory that a borrow points into.
#[derive(Clone, Copy)]
pub(crate) enum Memory<'a> {
    Host,
    /// A GPU's own memory, or pinned or unified memory, which work on a GPU may be using.
    Cuda(&'a cuda::Buffer),
    /// None yet: it names a buffer of a graph.
    Handle {
        graph: u64,
        buffer: usize,
    },
    /// None: it stands for an array of that rank.
    #[cfg_attr(not(feature = "ndarray"), allow(dead_code))]
    TooManyAxes(usize),
}

impl Memory<'_> {
    pub fn device(self) -> Device {
        match self {
            Self::Cuda(buffer) if !buffer.is_pinned() => Device(Kind::Cuda(buffer.gpu())),
            _ => Device::cpu(),
        }
    }

    #[inline]
    pub fn is_on(self, device: &Device) -> bool {
        match (self, device.0) {
            (Self::Host, Kind::Cpu(_)) => true,
            (Self::Cuda(buffer), Kind::Cpu(_)) => buffer.is_on_host(),
            (Self::Cuda(buffer), Kind::Cuda(gpu)) => buffer.gpu() == gpu && !buffer.is_pinned(),
            _ => false,
        }
    }

    /// Refuses what is no memory at all.
    pub fn exists(self) -> Result<()> {
        match self {
            Self::Handle { .. } => Err(Error::Graph(
                "a handle names a buffer only inside its graph; lend it with `Graph::view`".to_owned(),
            )),
            Self::TooManyAxes(rank) => {
                Err(Error::Shape(format!("an array has rank {rank}, but the limit is {MAX_RANK}")))
            }
            _ => Ok(()),
        }
    }

    /// Waits for the GPU work that the host's access would race with.
    #[inline]
    pub fn reach_from_host(self, write: bool) -> Result<()> {
        match self {
            Self::Host => Ok(()),
            Self::Cuda(buffer) if buffer.is_on_host() => buffer.wait(write),
            _ => self.exists().and(Err(Error::NotOnHost { device: self.device() })),
        }
    }

    /// As `reach_from_host`, for an access that reads nothing.
    #[inline]
    pub fn reach_to_write(self) -> Result<()> {
        match self {
            Self::Cuda(buffer) if buffer.is_on_host() => buffer.wait_to_write(),
            _ => self.reach_from_host(true),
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

    /// A layout with no memory behind it.
    pub(crate) fn nowhere(shape: Shape) -> Self {
        Self { ptr: std::ptr::null_mut(), layout: Layout::contiguous(shape), memory: Memory::Host }
    }

    /// Contiguous elements of `size` bytes, seen as those of a larger whole from the flat index `start` on.
    pub(crate) fn starting_at(self, start: usize, size: usize) -> Self {
        Self { ptr: self.ptr.wrapping_sub(start.wrapping_mul(size)), ..self }
    }

    /// `ptr`, through a method, so that a closure borrows the whole and can be shared.
    pub(crate) fn first(&self) -> *mut u8 {
        self.ptr
    }

    /// Whether item `i` of an extent that it broadcasts to has element `i`.
    #[inline]
    pub(crate) fn is_dense_over(&self, extent: &Shape) -> bool {
        extent.count() == 0 || self.layout.is_contiguous() && self.layout.shape().count() == extent.count()
    }
}
