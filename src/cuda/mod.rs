//! Launches and memory on CUDA GPUs. The driver and NVRTC are loaded at run time.

mod buffer;
mod cache;
mod driver;
mod event;
mod fault;
mod gpu;
mod graph;
mod launch;
mod nvrtc;
mod params;
mod programs;
mod queue;
mod sink;
mod stable;
mod touch;
mod transfer;
mod tuning;
mod types;
mod wrapper;

pub(crate) use buffer::Buffer;
pub(crate) use driver::{count, describe};
pub(crate) use event::Event;
pub(crate) use gpu::Gpu;
pub(crate) use graph::{Executable, Recording};
pub(crate) use launch::{check, compile, launch};
pub(crate) use queue::{Lease, Queue};
pub(crate) use touch::{around_launch, copied_by_host, ran_on_host};
pub(crate) use transfer::{copy, download, upload};
