//! Launches and memory on CUDA GPUs. The driver and NVRTC are loaded at run time.

mod buffer;
mod cache;
mod driver;
mod fault;
mod gpu;
mod launch;
mod nvrtc;
mod params;
mod programs;
mod queue;
mod wrapper;

pub(crate) use buffer::Buffer;
pub(crate) use driver::count;
pub(crate) use gpu::Gpu;
pub(crate) use launch::{check, map};
