//! Refuses a launch whose arguments do not fit, before anything is written.

use crate::kernel::{Call, ParamKind};
use crate::tensor::Raw;
use crate::{Device, Error, Result, Shape};

/// Checks each argument's device and shape.
#[inline]
pub(super) fn arguments(device: &Device, extent: &Shape, call: &Call<'_>) -> Result<()> {
    let mut buffers = call.buffers.iter();
    for param in call.def.params {
        let name = || format!("argument `{}` of kernel `{}`", param.name, call.def.name);
        match param.kind {
            ParamKind::Value(_) => {}
            ParamKind::Index(rank) if rank == 1 || rank == extent.rank() => {}
            ParamKind::Index(rank) => {
                let name = name();
                return Err(Error::Shape(format!(
                    "{name} is an `Index<{rank}>`, but the extent {extent} has another rank"
                )));
            }
            kind => {
                buffer(device, extent, kind, buffers.next().expect("one buffer for each parameter"), name)?
            }
        }
    }
    Ok(())
}

/// Checks where a consumer stores the results.
#[inline]
pub(super) fn output(device: &Device, out: &Raw<'_>, call: &Call<'_>) -> Result<()> {
    buffer(device, out.layout.shape(), ParamKind::Write, out, || {
        format!("the output of kernel `{}`", call.def.name)
    })
}

#[inline]
fn buffer(
    device: &Device,
    extent: &Shape,
    kind: ParamKind,
    raw: &Raw<'_>,
    name: impl Fn() -> String,
) -> Result<()> {
    let (layout, shape) = (&raw.layout, raw.layout.shape());
    let fits = match kind {
        ParamKind::Write => shape == extent,
        ParamKind::Read => shape == extent || layout.broadcast(extent).is_some(),
        ParamKind::Grid(rank) | ParamKind::DenseGrid(rank) => shape.rank() == rank,
        _ => layout.is_contiguous(),
    };
    if fits && raw.memory.is_on(device) { Ok(()) } else { Err(refuse(device, extent, kind, raw, name())) }
}

#[cold]
fn refuse(device: &Device, extent: &Shape, kind: ParamKind, raw: &Raw<'_>, argument: String) -> Error {
    if !raw.memory.is_on(device) {
        return Error::WrongDevice { argument, found: raw.memory.device(), expected: *device };
    }
    let problem = match kind {
        ParamKind::Write => format!("but it is written, so its shape must equal the extent {extent}"),
        ParamKind::Read => format!("which does not broadcast to the extent {extent}"),
        ParamKind::Grid(rank) | ParamKind::DenseGrid(rank) => format!("but its `Grid` needs rank {rank}"),
        _ => format!("with strides {:?}, but a slice must be contiguous", raw.layout.strides()),
    };
    Error::Shape(format!("{argument} has the shape {}, {problem}", raw.layout.shape()))
}
