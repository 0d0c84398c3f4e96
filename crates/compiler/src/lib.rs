//! The kernel compiler behind parlane's macros and build script. It has no stable interface.
//!
//! A module passes through `resolve`, `types`, `lower`, `passes` and `emit`, in that order.

pub mod closure;
mod copies;
mod emit;
pub mod fold;
pub mod grouping;
mod ir;
mod kernel;
mod lower;
pub mod manifest;
mod opaque;
mod passes;
mod plan;
mod program;
mod reference;
mod resolve;
pub mod scalar;
pub mod signature;
mod stack;
mod tokens;
mod traits;
mod types;

pub use emit::ispc::Ispc;
pub use ir::{Fault, Site};
pub use kernel::{Kernel, Module, Overload, compile, is_kernel_attribute};
pub use lower::Element;
pub use opaque::is_name_of_opaque;
pub use reference::{Notes, is_name_of_sort};
pub use resolve::{
    attribute, check_attribute, check_attribute_of_module, derives, drop_raw_marks, is_for_tests, is_impl_of,
};
pub use stack::Stack;
pub use tokens::macros_in;
pub use traits::Traits;
