//! The consumers: what checks a launch and sends it to a device.

mod check;
mod compact;
mod map;
pub mod offload;
pub mod precompile;
pub mod reduce;
mod scan;

use std::ops::Range;

pub use compact::compact;
pub use map::{parallel_for, transform};
pub use reduce::parallel_reduce;
pub use scan::{parallel_scan, parallel_scan_exclusive};

use crate::device::Kind;
use crate::element::Type;
use crate::kernel::{Call, Param, ParamKind};
use crate::operator::Operator;
use crate::tensor::{Layout, Placement, Raw, Storage};
use crate::util::span;
use crate::{Device, Result, Shape, copy, cpu, cuda};

/// A kernel, the items that it runs for, and what becomes of their values.
#[derive(Clone)]
pub(crate) struct Launch<'a> {
    pub extent: &'a Shape,
    pub call: &'a Call<'a>,
    /// The type of the value that an item returns.
    pub returns: Option<&'static Type>,
    /// The flat indices to run. A reduction or a scan runs them all.
    pub items: Range<usize>,
    pub consumer: Consumer<'a>,
}

/// Each output is an exclusive borrow, with elements of the type that the consumer stores.
#[derive(Clone, Copy)]
pub(crate) enum Consumer<'a> {
    Map(Option<&'a Raw<'a>>),
    /// Bit `i` of `axes` says that axis `i` is reduced.
    Reduce {
        operator: &'a Operator,
        axes: u8,
        out: &'a Raw<'a>,
    },
    Scan {
        operator: &'a Operator,
        exclusive: bool,
        out: &'a Raw<'a>,
    },
    /// `out` is contiguous, with room for every item. `count` is one `usize`.
    Compact {
        out: &'a Raw<'a>,
        count: &'a Raw<'a>,
    },
}

impl<'a> Launch<'a> {
    #[inline]
    pub fn new(
        extent: &'a Shape,
        call: &'a Call<'a>,
        returns: Option<&'static Type>,
        consumer: Consumer<'a>,
    ) -> Self {
        Self { extent, call, returns, items: 0..extent.count(), consumer }
    }

    /// The size of an item's value in bytes.
    #[inline]
    pub fn size(&self) -> usize {
        self.returns.map_or(0, Type::size)
    }

    /// The operands that have an element for each item, a map's output among them, with the size of one.
    #[cfg(feature = "cuda")]
    pub fn own(&self) -> impl Iterator<Item = (&'a Raw<'a>, usize)> + use<'a> {
        let out = if let Consumer::Map(Some(out)) = self.consumer { Some((out, self.size())) } else { None };
        self.call
            .arguments()
            .filter(|(param, _)| param.kind.is_own())
            .map(|(param, raw)| (raw, param.size))
            .chain(out)
    }

    /// Checks the launch, and runs it.
    ///
    /// # Safety
    ///
    /// The kernel returns what the launch says, an operator is for that type, and nothing else launches
    /// the call meanwhile.
    pub unsafe fn start(&self, device: &Device) -> Result<()> {
        self.check(device)?;
        // SAFETY: it has been checked, and the caller vouches for the rest.
        unsafe { self.run(device) }
    }

    /// # Safety
    ///
    /// As for `start`, and the launch has been checked for `device`.
    pub unsafe fn run(&self, device: &Device) -> Result<()> {
        span!("launch", kernel = self.call.def.name, %device, items = self.items.len());
        // SAFETY: the caller vouches for the launch.
        self.prepared(device, |launch| unsafe {
            match device.0 {
                Kind::Cpu(settings) => cpu::launch(settings, launch),
                Kind::Cuda(gpu) => cuda::launch(gpu, launch),
            }
        })
    }

    /// Lends a checked launch in the form that the device's own code takes: on the CPU no GPU is still
    /// using its buffers, and the grids of a hand-written body are contiguous.
    #[inline]
    fn prepared(&self, device: &Device, run: impl FnOnce(&Launch<'_>) -> Result<()>) -> Result<()> {
        cuda::around_launch(device, self, || self.with_dense_grids(device, run))
    }

    #[inline]
    fn with_dense_grids(&self, device: &Device, run: impl FnOnce(&Launch<'_>) -> Result<()>) -> Result<()> {
        let needs_copy = |(param, raw): &(&Param, &Raw<'_>)| {
            matches!(param.kind, ParamKind::DenseGrid(_)) && !raw.layout.is_contiguous()
        };
        if !self.call.arguments().any(|argument| needs_copy(&argument)) {
            return run(self);
        }
        let allocate = |(param, raw): (&Param, &Raw<'_>)| {
            Storage::new(device, raw.layout.shape().count(), param.size, Placement::Device)
        };
        let copies = self.call.arguments().filter(needs_copy).map(allocate).collect::<Result<Vec<_>>>()?;
        let (mut buffers, mut unused) = (self.call.buffers.to_vec(), copies.iter());
        for (buffer, (param, raw)) in
            buffers.iter_mut().zip(self.call.arguments()).filter(|(_, argument)| needs_copy(argument))
        {
            *buffer = unused.next().expect("one copy for each").raw(Layout::contiguous(*raw.layout.shape()));
            // SAFETY: both have the parameter's type, and nothing else knows of the new one.
            unsafe { copy::between(param.copier(), buffer, raw)? };
        }
        run(&Launch { call: &Call { buffers: &buffers, ..*self.call }, ..self.clone() })
    }
}

impl<'a> Consumer<'a> {
    #[inline]
    pub fn outputs(self) -> impl Iterator<Item = &'a Raw<'a>> + Clone {
        let both = match self {
            Self::Map(out) => [out, None],
            Self::Reduce { out, .. } | Self::Scan { out, .. } => [Some(out), None],
            Self::Compact { out, count } => [Some(out), Some(count)],
        };
        both.into_iter().flatten()
    }
}
