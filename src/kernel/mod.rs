//! Kernels, and how they are bound to arguments.

mod arg;
mod bound;
mod closure;
mod code;
mod def;
mod frame;
pub(crate) mod plain;
mod reborrow;

pub use arg::{Arg, ArgMut};
pub use bound::{Bound, Call, Kernel, WithScalar};
pub use closure::Returned;
pub use code::Code;
pub use def::{CudaBody, Def, Entry, Param, ParamKind, Site, Stack, Traits};
pub use frame::Frame;
pub(crate) use frame::{CONTEXT, HEADER, KEEP, MAX_WORDS, NARROW, OUT, PLANE, START};
pub use reborrow::{Moves, Probe};
