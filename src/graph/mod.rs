//! Task graphs: steps that are described once and run many times.
//!
//! ```
//! use parlane::graph::{copy, transform};
//! use parlane::{Device, Graph, vectorized};
//!
//! let mut g = Graph::new(&Device::best());
//! let (hx, dx, dy) = (g.host(&[1.0f32, 2.0])?, g.zeros(2)?, g.zeros(2)?);
//! let up = g.add("up", copy(dx, hx))?;
//! let k = g.add("k", transform(dy, vectorized!(|x: &f32| *x + 2.0, dx)))?;
//! let down = g.add("down", copy(hx, dy))?;
//! g.succeed(k, [up])?;
//! g.precede(k, [down])?;
//! g.run_n(3)?;
//! assert_eq!(g.read(hx)?, [7.0, 8.0]);
//! # Ok::<(), parlane::Error>(())
//! ```

mod buffers;
mod dot;
mod handle;
mod hazards;
mod nodes;
mod order;
mod paths;
mod run;
mod task;

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

pub use handle::Handle;
pub use nodes::{Capture, Node};
pub use task::{
    Task, compact, copy, fill, parallel_for, parallel_reduce, parallel_scan, parallel_scan_exclusive,
    reduce_along, transform,
};

use crate::Device;
use crate::tensor::Storage;

/// The most nodes in a graph. The check for races can take a bit for each pair.
pub const MAX_NODES: usize = 16_384;

/// Buffers, named nodes that work on them, and edges that order the nodes.
///
/// On a GPU it is a CUDA graph, which is built at the first run and updated after a change. On the CPU,
/// nodes with no path between them run in parallel. A change that is refused changes nothing.
/// It prints as DOT, for Graphviz.
pub struct Graph {
    id: u64,
    device: Device,
    /// Declared before the buffers, so that it is dropped first.
    built: run::Built,
    buffers: Vec<Storage>,
    nodes: Vec<nodes::Entry>,
    hazards: hazards::Hazards,
}

impl Graph {
    /// An empty graph, whose kernels run on `device`.
    pub fn new(device: &Device) -> Self {
        Self {
            id: unique(),
            device: *device,
            built: run::Built::default(),
            buffers: Vec::new(),
            nodes: Vec::new(),
            hazards: hazards::Hazards::default(),
        }
    }

    /// The device that runs its kernels.
    pub fn device(&self) -> Device {
        self.device
    }
}

/// A number that no other graph or node has.
fn unique() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Relaxed)
}

impl std::fmt::Debug for Graph {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Graph of {} nodes and {} buffers on {}", self.nodes.len(), self.buffers.len(), self.device)
    }
}
