//! Launches on the CPU's lanes and threads.

mod detect;
mod generated;
mod history;
mod job;
mod pool;
mod runner;
mod schedule;

pub(crate) use detect::supports;
pub use generated::may_lack_ispc;
pub(crate) use runner::map;
