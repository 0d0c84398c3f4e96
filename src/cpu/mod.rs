//! Launches on the CPU's lanes and threads.

mod blocks;
pub mod combiner;
mod compact;
mod detect;
mod generated;
mod history;
mod job;
pub mod lanes;
mod map;
mod pool;
mod reduce;
mod runner;
mod scan;
mod schedule;
pub(crate) mod stack;
mod words;

pub(crate) use detect::supports;
pub use generated::{is_optimised, may_lack_ispc};
pub(crate) use map::{each, each_tile, try_short};
pub(crate) use pool::threads;
pub(crate) use runner::is_short;

use crate::Result;
use crate::launch::{Consumer, Launch};
use crate::operator::Axes;
use crate::settings::CpuSettings;

/// Runs a launch to its end.
///
/// # Safety
///
/// It has been checked for the CPU, and nothing else uses what it writes.
pub(crate) unsafe fn launch(settings: CpuSettings, launch: &Launch<'_>) -> Result<()> {
    let runner = &runner::Runner::new(settings, launch)?;
    if let Consumer::Reduce { operator, .. } | Consumer::Scan { operator, .. } = launch.consumer {
        // A panic in an earlier run of a graph can have left a fault.
        _ = operator.check();
    }
    // SAFETY: the caller vouches for the launch, and each consumer gets its own outputs.
    unsafe {
        match launch.consumer {
            Consumer::Map(_) => map::run(runner),
            Consumer::Reduce { operator, axes, out } => {
                reduce::run(runner, operator, &Axes::new(launch.extent, axes, operator), out)
                    .and(operator.check())
            }
            Consumer::Scan { operator, exclusive, out } => {
                scan::run(runner, operator, exclusive, out).and(operator.check())
            }
            Consumer::Compact { out, count } => {
                compact::run(runner, out.ptr).map(|kept| count.ptr.cast::<usize>().write(kept))
            }
        }
    }
}

/// An address that the threads of a launch share. Each touches only the part that is for its own items.
#[derive(Clone, Copy)]
struct Shared(*mut u8);

// SAFETY: it is only an address, and each use says why its part is its own.
unsafe impl Sync for Shared {}

impl Shared {
    fn at(&self, bytes: usize) -> *mut u8 {
        self.0.wrapping_add(bytes)
    }
}
