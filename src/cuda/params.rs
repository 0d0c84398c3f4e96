//! Fills the parameter block of a launch, in the order that `wrapper` declares it.

use std::mem::MaybeUninit;
use std::ptr;

use super::buffer::Buffer;
use super::fault;
use super::queue::Queue;
use super::wrapper::{MAX_OPERANDS, Variant};
use crate::element::Type;
use crate::kernel::{Call, ParamKind};
use crate::tensor::{Layout, Memory, Raw};
use crate::{Error, Result, Shape};

/// CUDA gives a kernel 4096 bytes of parameters. The consumers keep a few words for their own.
const MAX_WORDS: usize = 480;
/// Where the words of `pl::Faults` start: after the count.
const FAULTS: usize = 1;

/// The bytes of a `pl::Kernel`, and the variant of the code that they are for.
pub(super) struct Params<'a> {
    words: [MaybeUninit<u64>; MAX_WORDS],
    len: usize,
    pub variant: Variant,
    /// Each buffer, and whether the launch writes it. The output comes last.
    buffers: [Option<(&'a Buffer, bool)>; MAX_OPERANDS],
    /// Whether the outputs may depend on a fault.
    suspect: bool,
}

impl<'a> Params<'a> {
    /// `returns` is the type of what the items return, and `out` is where a map stores it. The
    /// arguments have been checked.
    pub fn new(
        extent: &Shape,
        call: &Call<'a>,
        returns: Option<&'static Type>,
        out: Option<&Raw<'a>>,
    ) -> Result<Self> {
        if extent.count() >> fault::ITEM_BITS != 0 {
            return Err(Error::Shape(format!(
                "the extent {extent} has more than the 2^44 items that a GPU launch can take"
            )));
        }
        let mut params = Self {
            words: [MaybeUninit::uninit(); MAX_WORDS],
            len: 0,
            variant: Variant::new(call.def, extent, returns, out.is_some()),
            buffers: [None; MAX_OPERANDS],
            suspect: false,
        };
        params.push(extent.count() as u64);
        params.len += 3 + params.variant.operands() + 1;
        if params.variant.index_rank > 1 {
            extent.iter().for_each(|&size| params.push(size as u64));
        }
        let mut buffers = call.buffers.iter().enumerate();
        for param in call.def.params {
            match param.kind {
                ParamKind::Index(_) => {}
                ParamKind::Value(offset) => params.push_value(call.values.wrapping_add(offset), param.size),
                kind => {
                    let (operand, raw) = buffers.next().expect("one buffer for each parameter");
                    params.push_buffer(operand, kind, raw, extent);
                }
            }
        }
        if let Some(out) = out {
            params.push_buffer(call.buffers.len(), ParamKind::Write, out, extent);
        }
        if params.len > MAX_WORDS {
            return Err(Error::Shape(format!(
                "the arguments of kernel `{}` take {} bytes, but a GPU launch has room for {}; pass large values in a tensor",
                call.def.name,
                8 * params.len,
                8 * MAX_WORDS
            )));
        }
        Ok(params)
    }

    /// Past the end it only counts, so that the error can give the size.
    #[inline]
    fn push(&mut self, word: u64) {
        if let Some(slot) = self.words.get_mut(self.len) {
            slot.write(word);
        }
        self.len += 1;
    }

    fn push_value(&mut self, value: *const u8, size: usize) {
        let words = size.div_ceil(8).max(1);
        if let Some(room) = self.words.get_mut(self.len..self.len + words) {
            // SAFETY: the call holds a value of that size there, and the room is as large.
            unsafe { ptr::copy_nonoverlapping(value, room.as_mut_ptr().cast(), size) };
        }
        self.len += words;
    }

    fn push_buffer(&mut self, operand: usize, kind: ParamKind, raw: &Raw<'a>, extent: &Shape) {
        if let Memory::Cuda(buffer) = raw.memory {
            self.buffers[operand] = Some((buffer, kind.writes()));
        }
        self.push(raw.ptr.addr() as u64);
        match kind {
            ParamKind::Slice | ParamKind::Atomic => self.push(raw.layout.shape().count() as u64),
            ParamKind::Grid(_) | ParamKind::DenseGrid(_) => self.push_layout(&raw.layout),
            _ if raw.layout.is_contiguous() && raw.layout.shape().count() == extent.count() => {}
            _ => {
                let layout = raw.layout.broadcast(extent).expect("the shapes were checked").merged();
                self.variant.ranks[operand] = layout.shape().rank() as u8;
                self.push_layout(&layout);
            }
        }
    }

    fn push_layout(&mut self, layout: &Layout) {
        layout.shape().iter().for_each(|&size| self.push(size as u64));
        layout.strides().iter().for_each(|&stride| self.push(stride as u64));
    }

    /// Fills in `pl::Faults`, and gives the finished block.
    pub fn finish(&mut self, queue: &Queue, first_site: u64) -> *const u64 {
        let mut suspects = 0;
        let operands = self.variant.operands();
        for (i, (buffer, _)) in self.buffers[..operands].iter().flatten().enumerate() {
            suspects |= u64::from(buffer.record.is_suspect()) << i;
            self.words[FAULTS + 3 + i].write(buffer.record.address);
        }
        self.words[FAULTS + 3 + operands].write(queue.record.address);
        let can_fault = !self.variant.def.sites.is_empty();
        self.words[FAULTS].write(if can_fault { fault::next_serial() } else { 0 });
        self.words[FAULTS + 1].write(first_site);
        self.words[FAULTS + 2].write(suspects);
        self.suspect = can_fault || suspects != 0;
        self.words.as_ptr().cast()
    }

    /// Call this once the launch is in the stream.
    pub fn launched(&self, queue: &Queue) {
        if self.suspect {
            queue.record.suspect();
            self.buffers
                .iter()
                .flatten()
                .filter(|(_, written)| *written)
                .for_each(|(buffer, _)| buffer.record.suspect());
        }
    }
}
