//! Shaped data on a device. This module knows nothing of kernels.

mod access;
mod cut;
mod host;
mod layout;
mod mirror;
#[cfg(feature = "ndarray")]
mod ndarray;
mod owned;
mod raw;
mod shape;
mod storage;
pub(crate) mod strided;
pub(crate) mod transpose;
pub(crate) mod uncached;
mod view;

pub use access::{Iter, IterMut};
pub(crate) use host::HostBuffer;
pub(crate) use layout::Layout;
pub use mirror::Mirror;
pub use owned::Tensor;
pub(crate) use raw::Memory;
pub use raw::Raw;
pub use shape::{Extent, MAX_RANK, Shape};
pub(crate) use storage::{Placement, Storage};
pub use view::{View, ViewMut};
