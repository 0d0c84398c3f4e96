//! Launches on the CPU's lanes and threads.

mod detect;
mod history;
mod job;
mod pool;
mod runner;
mod schedule;

pub(crate) use detect::supports;
pub(crate) use runner::map;
