//! The owning tensor.

use std::{fmt, marker::PhantomData, slice};

use super::{Extent, HostBuffer, Layout, Memory, Raw, Shape};
use crate::device::Kind;
use crate::{Device, Element, Error, Result, cuda};

/// Contiguous, row-major elements with a shape, on one device.
///
/// ```
/// use parlane::{Device, Tensor};
///
/// let image = Tensor::from_slice(&Device::best(), &[1u8, 2, 3, 4, 5, 6])?.reshape([2, 3])?;
/// assert_eq!(image.shape(), [2, 3]);
/// assert_eq!(image.to(&Device::cpu())?.as_slice()?[3], 4);
/// # Ok::<(), parlane::Error>(())
/// ```
pub struct Tensor<T> {
    storage: Storage,
    layout: Layout,
    device: Device,
    element: PhantomData<T>,
}

enum Storage {
    Host(HostBuffer),
    Cuda(cuda::Buffer),
}

impl<T: Element> Tensor<T> {
    /// A tensor of zeros (`false` for `bool`).
    ///
    /// # Errors
    ///
    /// If the shape is not valid, or the device lacks the memory.
    pub fn zeros(device: &Device, extent: impl Extent) -> Result<Self> {
        let shape = extent.into_shape()?;
        let too_large = || Error::out_of_memory::<T>(&shape, *device);
        let bytes = shape.count().checked_mul(size_of::<T>()).ok_or_else(too_large)?;
        let storage = match device.0 {
            Kind::Cpu(_) => Storage::Host(HostBuffer::zeroed(bytes).ok_or_else(too_large)?),
            Kind::Cuda(gpu) => Storage::Cuda(cuda::Buffer::zeroed(gpu, bytes)?),
        };
        Ok(Self { storage, layout: Layout::contiguous(shape), device: *device, element: PhantomData })
    }

    /// A tensor of rank 1 that holds a copy of `values`.
    ///
    /// # Errors
    ///
    /// If the device lacks the memory.
    pub fn from_slice(device: &Device, values: &[T]) -> Result<Self> {
        let mut tensor = Self::zeros(device, values.len())?;
        match &tensor.storage {
            Storage::Host(_) => tensor.as_mut_slice()?.copy_from_slice(values),
            // SAFETY: the new buffer has the size of `values`, and nothing else uses it.
            Storage::Cuda(buffer) => unsafe {
                buffer.upload(buffer.ptr(), values.as_ptr().cast(), size_of_val(values))?
            },
        }
        Ok(tensor)
    }

    /// A copy of the elements, in row-major order. It waits for the kernels that write them.
    ///
    /// # Errors
    ///
    /// If one of those kernels faulted, or the host lacks the memory.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        let mut values = Vec::<T>::new();
        (values.try_reserve_exact(self.len()))
            .map_err(|_| Error::out_of_memory::<T>(&self.shape(), Device::cpu()))?;
        match &self.storage {
            Storage::Host(_) => values.extend_from_slice(self.as_slice()?),
            // SAFETY: the vector has room for the buffer's elements, and the copy fills them all.
            Storage::Cuda(buffer) => unsafe {
                buffer.download(buffer.ptr(), values.as_mut_ptr().cast(), self.len() * size_of::<T>())?;
                values.set_len(self.len());
            },
        }
        Ok(values)
    }

    /// A copy on `device`, with the same shape.
    ///
    /// # Errors
    ///
    /// As for [`to_vec`](Self::to_vec) and [`from_slice`](Self::from_slice).
    pub fn to(&self, device: &Device) -> Result<Self> {
        match &self.storage {
            Storage::Host(_) => Self::from_slice(device, self.as_slice()?),
            Storage::Cuda(_) => Self::from_slice(device, &self.to_vec()?),
        }?
        .reshape(self.shape())
    }

    /// The same elements with another shape.
    ///
    /// # Errors
    ///
    /// If the number of items differs.
    pub fn reshape(mut self, extent: impl Extent) -> Result<Self> {
        let (from, to) = (self.shape(), extent.into_shape()?);
        if from.count() != to.count() {
            let (have, want) = (from.count(), to.count());
            return Err(Error::Shape(format!("cannot reshape {from} ({have} items) to {to} ({want} items)")));
        }
        self.layout = Layout::contiguous(to);
        Ok(self)
    }

    /// The size of each axis.
    pub fn shape(&self) -> Shape {
        *self.layout.shape()
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.layout.shape().count()
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The device that holds the elements.
    pub fn device(&self) -> Device {
        self.device
    }

    /// The elements, without a copy.
    ///
    /// # Errors
    ///
    /// If they are on a GPU.
    pub fn as_slice(&self) -> Result<&[T]> {
        // SAFETY: the buffer holds `len` aligned, initialised elements, and `self` is borrowed.
        Ok(unsafe { slice::from_raw_parts(self.host_ptr()?, self.len()) })
    }

    /// The elements, mutably and without a copy.
    ///
    /// # Errors
    ///
    /// If they are on a GPU.
    pub fn as_mut_slice(&mut self) -> Result<&mut [T]> {
        // SAFETY: as in `as_slice`, and the borrow of `self` is exclusive.
        Ok(unsafe { slice::from_raw_parts_mut(self.host_ptr()?, self.len()) })
    }

    fn host_ptr(&self) -> Result<*mut T> {
        match &self.storage {
            Storage::Host(buffer) => Ok(buffer.ptr().cast()),
            Storage::Cuda(_) => Err(Error::NotOnHost(self.device)),
        }
    }

    #[inline]
    pub(crate) fn raw(&self) -> Raw<'_> {
        let (ptr, memory) = match &self.storage {
            Storage::Host(buffer) => (buffer.ptr(), Memory::Host),
            Storage::Cuda(buffer) => (buffer.ptr(), Memory::Cuda(buffer)),
        };
        Raw { ptr, layout: self.layout, memory }
    }
}

impl<T: Element + fmt::Debug> fmt::Debug for Tensor<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Tensor {} on {}", self.shape(), self.device)
    }
}
