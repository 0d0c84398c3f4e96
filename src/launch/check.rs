//! Refuses a launch whose arguments do not fit, before anything is written.

use super::{Consumer, Launch};
use crate::kernel::ParamKind;
use crate::operator::Axes;
use crate::tensor::Raw;
use crate::{Device, Error, Result, Shape};

impl Launch<'_> {
    /// Checks that the device has code for the kernel, and each buffer's place and shape.
    pub fn check(&self, device: &Device) -> Result<()> {
        if device.is_cuda() {
            self.call.cuda_code()?;
        }
        self.check_buffers(Some(device))
    }

    /// Checks the shapes, and with a device that the buffers are on it.
    pub fn check_buffers(&self, device: Option<&Device>) -> Result<()> {
        let Launch { extent, call, .. } = *self;
        extent.check_count()?;
        let mut buffers = call.buffers.iter();
        for param in call.def.params {
            let name = || format!("argument `{}` of kernel `{}`", param.name, call.def.name);
            match param.kind {
                ParamKind::Value(_) => {}
                ParamKind::Index(rank) if rank == 1 || rank == extent.rank() => {}
                ParamKind::Index(rank) => {
                    return Err(Error::Shape(format!(
                        "{} is an `Index<{rank}>`, but the extent {extent} has another rank",
                        name()
                    )));
                }
                kind => {
                    let raw = buffers.next().expect("one buffer for each parameter");
                    place(device, raw, name)?;
                    fit(extent, kind, raw, name)?;
                }
            }
        }
        let name = || format!("the output of kernel `{}`", call.def.name);
        self.consumer.outputs().try_for_each(|out| place(device, out, name))?;
        let refuse = |out: &Raw<'_>, problem: String| {
            Err(Error::Shape(format!("{} has the shape {}, but {problem}", name(), out.layout.shape())))
        };
        match self.consumer {
            Consumer::Map(None) => Ok(()),
            Consumer::Map(Some(out)) | Consumer::Scan { out, .. } => fit(extent, ParamKind::Write, out, name),
            Consumer::Reduce { axes, out, .. } => match Axes::result(extent, axes) {
                kept if kept.iter().filter(|&&size| size != 1).eq(out
                    .layout
                    .shape()
                    .iter()
                    .filter(|&&size| size != 1)) =>
                {
                    Ok(())
                }
                kept => refuse(out, format!("the reduction of {extent} leaves {kept}")),
            },
            Consumer::Compact { count, .. } if count.layout.shape().count() != 1 => {
                refuse(count, "a count is one element".to_owned())
            }
            Consumer::Compact { out, .. } if out.layout.shape().count() < self.items.len() => {
                refuse(out, format!("it needs room for all of {extent}"))
            }
            Consumer::Compact { .. } if self.size() == 0 || self.items.len() > u32::MAX as usize => {
                Err(Error::Shape(format!(
                    "kernel `{}` cannot be compacted: that takes values of 1 byte or more, and in a graph fewer than 2^32",
                    call.def.name
                )))
            }
            Consumer::Compact { .. } => Ok(()),
        }
    }
}

#[inline]
fn place(device: Option<&Device>, raw: &Raw<'_>, name: impl Fn() -> String) -> Result<()> {
    match device {
        Some(device) if raw.memory.is_on(device) => Ok(()),
        Some(&expected) => raw.memory.exists().and(Err(Error::WrongDevice {
            argument: name(),
            found: raw.memory.device(),
            expected,
        })),
        None => raw.memory.exists(),
    }
}

#[inline]
fn fit(extent: &Shape, kind: ParamKind, raw: &Raw<'_>, name: impl Fn() -> String) -> Result<()> {
    let (layout, shape) = (&raw.layout, raw.layout.shape());
    let problem = match kind {
        ParamKind::Write if shape != extent => {
            format!("but it is written, so its shape must equal the extent {extent}")
        }
        ParamKind::Read if shape != extent && layout.broadcast(extent).is_none() => {
            format!("which does not broadcast to the extent {extent}")
        }
        ParamKind::Grid(rank) | ParamKind::DenseGrid(rank) if shape.rank() != rank => {
            format!("but its `Grid` needs rank {rank}")
        }
        ParamKind::Slice | ParamKind::Atomic if !layout.is_contiguous() => {
            format!("with strides {:?}, but a slice must be contiguous", layout.strides())
        }
        _ => return Ok(()),
    };
    Err(Error::Shape(format!("{} has the shape {shape}, {problem}", name())))
}
