//! The name of a graph's buffer.

use std::fmt;
use std::marker::PhantomData;

use crate::tensor::{Memory, Raw};
use crate::{Arg, ArgMut, Element, Extent, Result, Shape};

/// Names a buffer of one [`Graph`](super::Graph). It is an argument, to read or to write, in that
/// graph's nodes and nowhere else.
#[derive(Clone, Copy)]
pub struct Handle<T> {
    pub(super) graph: u64,
    pub(super) buffer: usize,
    pub(super) shape: Shape,
    pub(super) element: PhantomData<fn(T) -> T>,
}

impl<T: Element> Handle<T> {
    /// The size of each axis.
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// The same buffer with another shape.
    ///
    /// # Errors
    ///
    /// If the number of items differs.
    pub fn reshape(self, extent: impl Extent) -> Result<Self> {
        Ok(Self { shape: *self.raw().reshape(extent.into_shape()?)?.layout.shape(), ..self })
    }

    pub(super) fn raw(self) -> Raw<'static> {
        Raw { memory: Memory::Handle { graph: self.graph, buffer: self.buffer }, ..Raw::nowhere(self.shape) }
    }
}

impl<T> PartialEq for Handle<T> {
    fn eq(&self, other: &Self) -> bool {
        (self.graph, self.buffer, self.shape) == (other.graph, other.buffer, other.shape)
    }
}

impl<T> Eq for Handle<T> {}

impl<T> std::hash::Hash for Handle<T> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        (self.graph, self.buffer).hash(state);
    }
}

impl<T> fmt::Debug for Handle<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Handle {} to buffer {}", self.shape, self.buffer)
    }
}

macro_rules! arguments {
    ($($ty:ty),*) => {$(
        // SAFETY: it points to nothing, and every launch but a graph's refuses it.
        unsafe impl<'a, T: Element> Arg<'a> for $ty {
            type Element = T;

            fn into_raw(self) -> Raw<'a> {
                self.raw()
            }
        }

        // SAFETY: as above. A graph owns the buffer, and checks that what one node writes nothing else touches.
        unsafe impl<T: Element> ArgMut<'_> for $ty {}
    )*};
}

arguments!(Handle<T>, &Handle<T>, &mut Handle<T>);
