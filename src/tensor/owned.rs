//! The owning tensor.

use std::ffi::c_void;
use std::marker::PhantomData;

use super::{Extent, HostBuffer, Layout, Placement, Raw, Shape, Storage, View, ViewMut};
use crate::cuda;
use crate::device::Kind;
use crate::{Arg, Device, Element, Error, Result};

/// Contiguous, row-major elements with a shape, on one device.
///
/// A GPU's tensors come from a pool, so making and dropping them is cheap, and neither waits.
///
/// ```
/// use parlane::{Device, Tensor};
///
/// let image = Tensor::from_slice(&Device::best(), &[1u8, 2, 3, 4, 5, 6])?.reshape([2, 3])?;
/// assert_eq!(image.shape(), [2, 3]);
/// assert_eq!(image.to(&Device::cpu())?[[1, 0]], 4);
/// # Ok::<(), parlane::Error>(())
/// ```
pub struct Tensor<T> {
    pub(crate) storage: Storage,
    layout: Layout,
    element: PhantomData<T>,
}

impl<T: Element> Tensor<T> {
    /// A tensor of zeros (`false` for `bool`).
    ///
    /// # Errors
    ///
    /// If the shape is not valid, or the device lacks the memory.
    pub fn zeros(device: &Device, extent: impl Extent) -> Result<Self> {
        Self::allocate(device, extent.into_shape()?, Placement::Device)
    }

    /// Zeros in page-locked host memory, which `device` copies at full speed without making the host
    /// wait. The tensor is on the CPU. For the CPU device this is plain memory.
    ///
    /// # Errors
    ///
    /// As for [`zeros`](Self::zeros).
    pub fn pinned(device: &Device, extent: impl Extent) -> Result<Self> {
        Self::allocate(device, extent.into_shape()?, Placement::Pinned)
    }

    /// Zeros in unified memory, which both `device` and the host can use: the driver moves pages as
    /// they are touched. The host waits for pending work first. For the CPU device this is plain memory.
    ///
    /// # Errors
    ///
    /// If it is more than the GPU has free, or the GPU cannot share pages while it runs.
    pub fn unified(device: &Device, extent: impl Extent) -> Result<Self> {
        Self::allocate(device, extent.into_shape()?, Placement::Unified)
    }

    /// # Safety
    ///
    /// Each element is written before it is read, or the tensor is dropped.
    pub(crate) unsafe fn unwritten(device: &Device, shape: Shape) -> Result<Self> {
        // A fault can leave elements unwritten, and they must be valid even so.
        let any_bits = !T::TYPE.contains(crate::element::ScalarType::Bool);
        Self::allocate(device, shape, if any_bits { Placement::Scratch } else { Placement::Device })
    }

    fn allocate(device: &Device, shape: Shape, placement: Placement) -> Result<Self> {
        let storage = Storage::new(device, shape.count(), size_of::<T>(), placement)?;
        Ok(Self { storage, layout: Layout::contiguous(shape), element: PhantomData })
    }

    /// A tensor of rank 1 that holds a copy of `values`.
    ///
    /// # Errors
    ///
    /// If the device lacks the memory.
    pub fn from_slice(device: &Device, values: &[T]) -> Result<Self> {
        View::of(values).to(device)
    }

    /// A tensor over memory that something else owns. Dropping it waits for the work that uses it,
    /// and frees nothing.
    ///
    /// # Errors
    ///
    /// If the shape is not valid, or the pointer is null or not aligned.
    ///
    /// # Safety
    ///
    /// `first` points to that many valid elements on `device`; for a GPU, in its primary context.
    /// Earlier work on them has ended, or is in the current stream. Until the tensor is dropped they
    /// stay allocated, and are touched only through it.
    pub unsafe fn from_raw(device: &Device, first: *mut T, extent: impl Extent) -> Result<Self> {
        let layout = Layout::contiguous(extent.into_shape()?);
        if first.is_null() || !first.is_aligned() {
            return Err(Error::Setting(format!("{first:p} is null, or not aligned for its elements")));
        }
        let storage = match device.0 {
            Kind::Cpu(_) => Storage::Host(HostBuffer::borrowed(first.cast())),
            Kind::Cuda(gpu) => Storage::Cuda(Box::new(cuda::Buffer::borrowed(
                gpu,
                first.cast(),
                layout.shape().count() * size_of::<T>(),
            )?)),
        };
        Ok(Self { storage, layout, element: PhantomData })
    }

    /// Lends the address of the elements to other code, with the current stream's `CUstream` (null on
    /// the CPU). Work that `lend` puts in that stream is ordered as a launch that writes the tensor is.
    ///
    /// It does not wait for a GPU, and so reports no fault. That stays with the tensor and with its stream: call
    /// [`Stream::synchronize`](crate::Stream::synchronize) before you trust what the other code has read.
    ///
    /// # Errors
    ///
    /// If the driver fails.
    pub fn with_raw<R>(&mut self, lend: impl FnOnce(*mut T, *mut c_void) -> R) -> Result<R> {
        match &self.storage {
            Storage::Host(buffer) => Ok(lend(buffer.ptr().cast(), std::ptr::null_mut())),
            Storage::Cuda(buffer) if buffer.is_pinned() => {
                buffer.wait(true).map(|()| lend(buffer.ptr().cast(), std::ptr::null_mut()))
            }
            Storage::Cuda(buffer) => buffer.lend(|stream| lend(buffer.ptr().cast(), stream)),
        }
    }

    /// A copy of the elements, in row-major order. It waits for the kernels that write them.
    ///
    /// # Errors
    ///
    /// If one of those kernels faulted, or the host lacks the memory.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        self.view().to_vec()
    }

    /// A copy on `device`, with the same shape.
    ///
    /// # Errors
    ///
    /// As for [`to_vec`](Self::to_vec) and [`from_slice`](Self::from_slice).
    pub fn to(&self, device: &Device) -> Result<Self> {
        self.view().to(device)
    }

    /// As [`ViewMut::copy_from`].
    ///
    /// # Errors
    ///
    /// If the shapes do not broadcast, or as for [`to_vec`](Self::to_vec).
    pub fn copy_from<'s>(&mut self, source: impl Arg<'s, Element = T>) -> Result<()> {
        self.view_mut().copy_from(source)
    }

    /// The same elements with another shape.
    ///
    /// # Errors
    ///
    /// If the number of items differs.
    pub fn reshape(mut self, extent: impl Extent) -> Result<Self> {
        self.layout = self.raw().reshape(extent.into_shape()?)?.layout;
        Ok(self)
    }

    /// The first `len` elements, in the same allocation.
    pub(crate) fn truncate(mut self, len: usize) -> Self {
        self.layout = Layout::flat(len.min(self.len()));
        if let Storage::Cuda(buffer) = &mut self.storage {
            buffer.truncate(self.layout.shape().count() * size_of::<T>());
        }
        self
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
        self.raw().memory.device()
    }

    /// All the elements, to read.
    pub fn view(&self) -> View<'_, T> {
        View::of(self)
    }

    /// All the elements, to write.
    pub fn view_mut(&mut self) -> ViewMut<'_, T> {
        // SAFETY: the tensor is borrowed exclusively, and repeats no element.
        unsafe { ViewMut::from_raw(self.raw()) }
    }

    /// The elements, without a copy.
    ///
    /// # Errors
    ///
    /// If they are in a GPU's own memory, or a kernel that wrote them faulted.
    pub fn as_slice(&self) -> Result<&[T]> {
        self.view().as_slice()
    }

    /// The elements, mutably and without a copy.
    ///
    /// # Errors
    ///
    /// As for [`as_slice`](Self::as_slice).
    pub fn as_mut_slice(&mut self) -> Result<&mut [T]> {
        self.view_mut().into_slice()
    }

    #[inline]
    pub(crate) fn raw(&self) -> Raw<'_> {
        self.storage.raw(self.layout)
    }
}
