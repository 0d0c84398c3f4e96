//! What a node does.

use std::fmt;
use std::sync::Mutex;

use super::Handle;
use crate::copy::Copier;
use crate::element::Type;
use crate::kernel::Call;
use crate::launch::{Consumer, Launch};
use crate::operator::{Axes, Operator};
use crate::reduce::Operation;
use crate::tensor::Raw;
use crate::util::lock;
use crate::{Element, Error, Extent, Kernel, Result, Returned, Shape, ops};

/// The work of one node, for [`Graph::add`](super::Graph::add) or [`replace`](super::Graph::replace).
/// Those report what is wrong with it.
#[must_use = "a task does nothing until it is added to a graph"]
pub struct Task(pub(super) Result<Action>);

impl fmt::Debug for Task {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Task").field(&self.0.as_ref().map(Action::describe)).finish()
    }
}

trait Bound: Send {
    fn call(&self) -> Call<'_>;
}

impl<K: Kernel + Send> Bound for K {
    fn call(&self) -> Call<'_> {
        self.as_call()
    }
}

pub(super) struct Action {
    /// Handles that it writes, besides a kernel's arguments.
    outputs: Vec<Raw<'static>>,
    work: Work,
}

enum Work {
    Copy(Copier, Raw<'static>),
    /// The lock lets another thread run a kernel that is `Send`, but perhaps not `Sync`.
    Launch {
        kernel: Mutex<Box<dyn Bound>>,
        extent: Shape,
        returns: Option<&'static Type>,
        sink: Sink,
    },
}

enum Sink {
    Map,
    Reduce(Operator, u8),
    Scan(Operator, bool),
    Compact,
}

/// An action, with memory in the place of handles.
#[allow(clippy::large_enum_variant, reason = "it lives for one call")]
pub(super) enum Step<'a> {
    /// Both sides have one shape, and the copier's type.
    Copy {
        copier: Copier,
        to: Raw<'a>,
        from: Raw<'a>,
    },
    Launch(Launch<'a>),
}

impl Action {
    pub fn describe(&self) -> String {
        let Work::Launch { kernel, extent, sink, .. } = &self.work else {
            return format!("copy {}", self.outputs[0].layout.shape());
        };
        let consumer = match sink {
            Sink::Map => "",
            Sink::Reduce(..) => "reduce ",
            Sink::Scan(..) => "scan ",
            Sink::Compact => "compact ",
        };
        format!("{consumer}{} {extent}", lock(kernel).call().def.name)
    }

    /// Visits each buffer that it was given, with whether it writes it.
    pub fn each_buffer(&self, mut visit: impl FnMut(&Raw<'_>, bool) -> Result<()>) -> Result<()> {
        self.outputs.iter().try_for_each(|out| visit(out, true))?;
        match &self.work {
            Work::Copy(_, from) => visit(from, false),
            Work::Launch { kernel, .. } => {
                lock(kernel).call().arguments().try_for_each(|(param, raw)| visit(raw, param.kind.writes()))
            }
        }
    }

    /// Lends the step, in which `resolve` has replaced each handle.
    pub fn with_step<'g, R>(
        &self,
        resolve: impl Fn(&Raw<'_>) -> Raw<'g>,
        then: impl FnOnce(Step<'_>) -> R,
    ) -> R {
        let outputs: Vec<_> = self.outputs.iter().map(&resolve).collect();
        match &self.work {
            Work::Copy(copier, from) => {
                then(Step::Copy { copier: *copier, to: outputs[0], from: resolve(from) })
            }
            Work::Launch { kernel, extent, returns, sink } => {
                let kernel = lock(kernel);
                let buffers: Vec<_> = kernel.call().buffers.iter().map(&resolve).collect();
                let consumer = match *sink {
                    Sink::Map => Consumer::Map(outputs.first()),
                    Sink::Reduce(ref operator, axes) => Consumer::Reduce { operator, axes, out: &outputs[0] },
                    Sink::Scan(ref operator, exclusive) => {
                        Consumer::Scan { operator, exclusive, out: &outputs[0] }
                    }
                    Sink::Compact => Consumer::Compact { out: &outputs[0], count: &outputs[1] },
                };
                then(Step::Launch(Launch::new(
                    extent,
                    &Call { buffers: &buffers, ..kernel.call() },
                    *returns,
                    consumer,
                )))
            }
        }
    }
}

fn launch<K: Kernel + Send + 'static>(
    outputs: Vec<Raw<'static>>,
    extent: impl Extent,
    kernel: K,
    sink: impl FnOnce(&Shape) -> Result<Sink>,
) -> Task {
    Task(extent.into_shape().and_then(|extent| {
        Ok(Action {
            outputs,
            work: Work::Launch {
                kernel: Mutex::new(Box::new(kernel)),
                extent,
                returns: K::Output::STORED,
                sink: sink(&extent)?,
            },
        })
    }))
}

/// Copies a buffer to another with as many elements, on the host or the device.
pub fn copy<T: Element>(to: Handle<T>, from: Handle<T>) -> Task {
    let refuse = |_| {
        Error::Shape(format!(
            "cannot copy the shape {} to {}: the numbers of elements differ",
            from.shape, to.shape
        ))
    };
    Task(
        from.reshape(to.shape)
            .map_err(refuse)
            .map(|from| Action { outputs: vec![to.raw()], work: Work::Copy(Copier::of::<T>(), from.raw()) }),
    )
}

/// Stores `value` in each element of a buffer on the device.
pub fn fill<T: Element>(out: Handle<T>, value: T) -> Task {
    parallel_for(out.shape, ops::fill::bind(out, value))
}

/// As [`parallel_for`](crate::parallel_for).
pub fn parallel_for(extent: impl Extent, kernel: impl Kernel<Output = ()> + Send + 'static) -> Task {
    launch(Vec::new(), extent, kernel, |_| Ok(Sink::Map))
}

/// As [`transform`](crate::transform).
pub fn transform<T: Element>(out: Handle<T>, kernel: impl Kernel<Output = T> + Send + 'static) -> Task {
    launch(vec![out.raw()], out.shape, kernel, |_| Ok(Sink::Map))
}

/// As [`reduce::into`](crate::reduce::into): the result goes to the one element of `out`.
pub fn parallel_reduce<T: Element>(
    out: Handle<T>,
    extent: impl Extent,
    kernel: impl Kernel<Output = T> + Send + 'static,
    op: impl Operation<T>,
) -> Task {
    launch(vec![out.raw()], extent, kernel, |_| Ok(Sink::Reduce(op.operator()?, u8::MAX)))
}

/// As [`reduce::along_into`](crate::reduce::along_into).
pub fn reduce_along<T: Element>(
    out: Handle<T>,
    extent: impl Extent,
    axes: impl AsRef<[usize]>,
    kernel: impl Kernel<Output = T> + Send + 'static,
    op: impl Operation<T>,
) -> Task {
    launch(vec![out.raw()], extent, kernel, |extent| {
        Ok(Sink::Reduce(op.operator()?, Axes::mask(extent, axes.as_ref())?))
    })
}

/// As [`parallel_scan`](crate::parallel_scan).
pub fn parallel_scan<T: Element>(
    out: Handle<T>,
    kernel: impl Kernel<Output = T> + Send + 'static,
    op: impl Operation<T>,
) -> Task {
    launch(vec![out.raw()], out.shape, kernel, |_| Ok(Sink::Scan(op.operator()?, false)))
}

/// As [`parallel_scan_exclusive`](crate::parallel_scan_exclusive).
pub fn parallel_scan_exclusive<T: Element>(
    out: Handle<T>,
    kernel: impl Kernel<Output = T> + Send + 'static,
    op: impl Operation<T>,
) -> Task {
    launch(vec![out.raw()], out.shape, kernel, |_| Ok(Sink::Scan(op.operator()?, true)))
}

/// As [`compact`](crate::compact). `out` has room for every item, and the one element of `count` says
/// how many were kept. The rest of `out` holds unspecified but valid values.
pub fn compact<T: Element>(
    out: Handle<T>,
    count: Handle<usize>,
    extent: impl Extent,
    kernel: impl Kernel<Output = Option<T>> + Send + 'static,
) -> Task {
    launch(vec![out.raw(), count.raw()], extent, kernel, |_| Ok(Sink::Compact))
}
