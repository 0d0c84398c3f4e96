//! Shaped data on a device. This module knows nothing of kernels.

mod host;
mod layout;
mod owned;
mod raw;
mod shape;
pub(crate) mod strided;

pub(crate) use host::HostBuffer;
pub(crate) use layout::Layout;
pub use owned::Tensor;
pub(crate) use raw::Memory;
pub use raw::Raw;
pub use shape::{Extent, MAX_RANK, Shape};
