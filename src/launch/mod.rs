//! The consumers: what checks a launch and sends it to a device.

mod check;
mod map;

pub use map::{parallel_for, transform};
