//! The crate's one error type.

use std::fmt;

use crate::{Backend, Device};

/// The result of a parlane call.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call was refused, or failed.
///
/// A refused call has written nothing. After [`Error::Fault`] the outputs hold unspecified but
/// valid values.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A shape, axis or range does not fit.
    #[error("{0}")]
    Shape(String),

    /// An argument lives on another device than the launch's.
    #[error(
        "{argument} is on {found}, but the launch is on {expected}; \
         copy it with `Tensor::to` or `Tensor::from_slice`"
    )]
    #[non_exhaustive]
    WrongDevice {
        /// The argument, and the kernel that it belongs to.
        argument: String,
        /// Where it is.
        found: Device,
        /// Where the launch runs.
        expected: Device,
    },

    /// The host was asked to touch memory that is on a GPU.
    #[error("the data is on {device}, where the host cannot see it; copy it with `to_vec` or `to`")]
    #[non_exhaustive]
    NotOnHost {
        /// Where it is.
        device: Device,
    },

    /// The kernel has no code that the device can run.
    #[error("kernel `{kernel}` has no body for {device}: {hint}")]
    #[non_exhaustive]
    NoBody {
        /// The kernel's name.
        kernel: &'static str,
        /// The kind of device that it was launched on.
        device: &'static str,
        /// What is missing, and how to supply it.
        hint: String,
    },

    /// The CUDA driver, NVRTC or the GPU that was asked for is missing.
    #[error("CUDA is unavailable: {0}")]
    CudaUnavailable(String),

    /// NVRTC rejected a kernel's CUDA source.
    #[error("NVRTC could not compile kernel `{kernel}`:\n{log}")]
    #[non_exhaustive]
    Compile {
        /// The kernel's name.
        kernel: &'static str,
        /// The compiler's log, with line numbers of the source as it was written.
        log: String,
    },

    /// A call into the CUDA driver failed.
    #[error("the CUDA call {call} failed with {code}")]
    #[non_exhaustive]
    Driver {
        /// The driver function.
        call: &'static str,
        /// The name of its error code.
        code: String,
    },

    /// A device name, a `PARLANE_*` variable or a setting of a [`Device`] is not valid.
    #[error("{0}")]
    Setting(String),

    /// A graph has a cycle or a race, or was given what belongs to another.
    #[error("{0}")]
    Graph(String),

    /// The device cannot supply that much memory.
    #[error("cannot allocate {bytes} bytes on {device}: out of memory")]
    #[non_exhaustive]
    OutOfMemory {
        /// The size that was asked for.
        bytes: u128,
        /// The device that was asked.
        device: Device,
    },

    /// An item did what would be a panic in Rust.
    #[error("{}kernel `{kernel}` failed at item {item}: {kind} in `{code}`", Place(node))]
    #[non_exhaustive]
    Fault {
        /// The kernel's name.
        kernel: &'static str,
        /// What went wrong.
        kind: FaultKind,
        /// The flat index of one item that failed. Others may have failed too. It is 0 where the function of a
        /// `fold!` has failed, since that combines many.
        item: usize,
        /// The expression that failed.
        code: &'static str,
        /// The name of the node, if the kernel ran in a graph.
        node: Option<String>,
    },
}

/// The start of a fault's message.
struct Place<'a>(&'a Option<String>);

impl fmt::Display for Place<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|name| write!(f, "node `{name}`: "))
    }
}

/// What an item of a kernel did wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FaultKind {
    /// An index or range was out of bounds.
    OutOfBounds,
    /// An integer was divided by zero.
    DivisionByZero,
    /// The least value of a signed integer was divided by -1.
    DivisionOverflow,
    /// An `assert!` did not hold, or `panic!`, `unreachable!` or `unwrap` on `None` was reached.
    Assertion,
}

impl fmt::Display for FaultKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::OutOfBounds => "index out of bounds",
            Self::DivisionByZero => "division by zero",
            Self::DivisionOverflow => "division overflow",
            Self::Assertion => "assertion failed",
        })
    }
}

impl Error {
    pub(crate) fn out_of_memory(count: usize, size: usize, device: Device) -> Self {
        Self::OutOfMemory { bytes: count as u128 * size as u128, device }
    }

    /// Names the node in a fault that has none.
    pub(crate) fn in_node(mut self, name: &str) -> Self {
        if let Self::Fault { node, .. } = &mut self {
            node.get_or_insert_with(|| name.to_owned());
        }
        self
    }

    #[cfg(feature = "cuda")]
    pub(crate) fn forked() -> Self {
        Self::CudaUnavailable("this process was forked after CUDA had started, and the driver does not survive that; start children with exec".to_owned())
    }

    pub(crate) fn unknown_backend(name: &str) -> Self {
        let names = Backend::CPU.map(Backend::name).join(", ");
        Self::Setting(format!("{name:?} is not a CPU path; the paths are {names}"))
    }
}
