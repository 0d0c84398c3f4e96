//! The buffers that a graph owns.

use std::marker::PhantomData;

use super::{Graph, Handle};
use crate::tensor::{Memory, Raw};
use crate::{Element, Error, Extent, Result, Tensor, View, ViewMut};

impl Graph {
    /// A buffer of zeros on the graph's device.
    ///
    /// # Errors
    ///
    /// As for [`Tensor::zeros`].
    pub fn zeros<T: Element>(&mut self, extent: impl Extent) -> Result<Handle<T>> {
        Tensor::zeros(&self.device, extent).map(|tensor| self.adopt(tensor))
    }

    /// A buffer on the host with a copy of `values`, for [`copy`](super::copy) nodes. It is pinned for a GPU.
    ///
    /// # Errors
    ///
    /// If memory is short.
    pub fn host<T: Element>(&mut self, values: &[T]) -> Result<Handle<T>> {
        let mut tensor = Tensor::pinned(&self.device, values.len())?;
        tensor.copy_from(values).map(|()| self.adopt(tensor))
    }

    /// Takes a tensor as a buffer, without a copy.
    pub fn adopt<T: Element>(&mut self, tensor: Tensor<T>) -> Handle<T> {
        let handle = Handle {
            graph: self.id,
            buffer: self.buffers.len(),
            shape: tensor.shape(),
            element: PhantomData,
        };
        self.buffers.push(tensor.storage);
        handle
    }

    /// The elements of a buffer that the host can see.
    ///
    /// # Errors
    ///
    /// If the handle is another graph's, or the buffer is in a GPU's own memory: use [`view`](Self::view).
    pub fn read<T: Element>(&self, handle: Handle<T>) -> Result<&[T]> {
        self.view(handle)?.as_slice()
    }

    /// The elements of a buffer that the host can see, to change before the next run.
    ///
    /// # Errors
    ///
    /// As for [`read`](Self::read).
    pub fn write<T: Element>(&mut self, handle: Handle<T>) -> Result<&mut [T]> {
        self.view_mut(handle)?.into_slice()
    }

    /// Lends any buffer, to copy or to launch on outside the graph.
    ///
    /// # Errors
    ///
    /// If the handle is another graph's.
    pub fn view<T: Element>(&self, handle: Handle<T>) -> Result<View<'_, T>> {
        // SAFETY: a handle has the type and the count of its buffer, which only `&mut self` can change.
        self.lend(handle).map(|raw| unsafe { View::from_raw(raw) })
    }

    /// As [`view`](Self::view), to write.
    ///
    /// # Errors
    ///
    /// If the handle is another graph's.
    pub fn view_mut<T: Element>(&mut self, handle: Handle<T>) -> Result<ViewMut<'_, T>> {
        // SAFETY: a handle has the type and the count of its buffer, and the graph is borrowed exclusively.
        self.lend(handle).map(|raw| unsafe { ViewMut::from_raw(raw) })
    }

    fn lend<T: Element>(&self, handle: Handle<T>) -> Result<Raw<'_>> {
        if handle.graph == self.id {
            Ok(self.resolve(&handle.raw()))
        } else {
            Err(Error::Graph("the handle belongs to another graph".to_owned()))
        }
    }

    /// The memory for one of this graph's handles.
    pub(super) fn resolve(&self, handle: &Raw<'_>) -> Raw<'_> {
        let Memory::Handle { buffer, .. } = handle.memory else {
            unreachable!("a node with other arguments is refused")
        };
        self.buffers[buffer].raw(handle.layout)
    }
}
