//! The types of kernel parameters that are not plain references or values.

mod atomic;
mod grid;
mod index;

pub use atomic::{Atomic, AtomicNumber};
pub use grid::Grid;
pub use index::Index;
