//! Fills the parameter block of a launch, in the order that `wrapper` declares it, and chooses the
//! variant of the code that fits its layouts.

use std::mem::MaybeUninit;
use std::slice;

use super::fault::{self, Entry, Ledger, Touch};
use super::programs::{Program, Recipe};
use super::sink::Sink;
use super::touch::touches;
use super::wrapper::{Access, MAX_OPERANDS, Operand, Shell};
use super::{Buffer, tuning};
use crate::kernel::{CudaBody, ParamKind};
use crate::launch::{Consumer, Launch};
use crate::operator::{Axes, Operator};
use crate::tensor::{Layout, Raw};
use crate::{Error, Result, Shape};

/// CUDA gives a kernel 4096 bytes of parameters.
const MAX_WORDS: usize = 512;
/// What a consumer's own words take at most, besides an identity.
const CONSUMER_WORDS: usize = 36;
/// The words of `pl::Faults`.
const FAULT_WORDS: usize = 5;

/// Kernel parameters. Past the end it only counts, so that an error can give the size.
pub(super) struct Words {
    words: [MaybeUninit<u64>; MAX_WORDS],
    len: usize,
}

impl Words {
    #[inline(always)]
    pub fn new() -> Self {
        Self { words: [const { MaybeUninit::uninit() }; MAX_WORDS], len: 0 }
    }

    #[inline]
    pub fn extend(&mut self, words: impl IntoIterator<Item = u64>) {
        for word in words {
            if let Some(slot) = self.words.get_mut(self.len) {
                slot.write(word);
            }
            self.len += 1;
        }
    }

    /// A `pl::Value`.
    pub fn push_bytes(&mut self, value: &[MaybeUninit<u8>]) {
        let words = value.len().div_ceil(8).max(1);
        if let Some(room) = self.words.get_mut(self.len..self.len + words) {
            // SAFETY: the room is at least as large as the value.
            unsafe { value.as_ptr().copy_to_nonoverlapping(room.as_mut_ptr().cast(), value.len()) };
        }
        self.len += words;
    }

    /// A `pl::Shape`: each size but the first, with the multiplier that divides by it.
    fn push_shape(&mut self, shape: &Shape) {
        self.extend(
            shape[1..]
                .iter()
                .flat_map(|&size| [size as u64, (u64::MAX / size.max(1) as u64).wrapping_add(1)]),
        );
    }

    /// A `pl::Offsets`.
    fn push_strided(&mut self, layout: &Layout) {
        self.extend(layout.strides().iter().map(|&stride| stride as u64));
        self.push_shape(layout.shape());
    }

    /// What follows the sizes in a reduction's `pl::Pass`.
    pub fn push_reduction(&mut self, operator: &Operator, axes: &Axes) {
        let strided = [&axes.kept, &axes.reduced].into_iter().filter(|layout| !layout.is_contiguous());
        strided.for_each(|layout| self.push_strided(layout));
        self.push_bytes(&operator.identity);
    }

    pub fn as_slice(&self) -> &[MaybeUninit<u64>] {
        &self.words[..self.len]
    }
}

/// The bytes of a `pl::Kernel`, and the buffers that it uses.
pub(super) struct Params<'a> {
    block: Words,
    buffers: [Option<(&'a Buffer, Touch)>; MAX_OPERANDS],
    operands: usize,
    /// The slot of a launch in a stream, if it can fault.
    entry: Option<Entry>,
}

impl<'a> Params<'a> {
    #[inline(always)]
    pub fn new() -> Self {
        Self { block: Words::new(), buffers: [None; MAX_OPERANDS], operands: 0, entry: None }
    }

    /// Takes the arguments of a launch whose shapes have been checked, and says which code they are for.
    pub fn fill(&mut self, launch: &Launch<'a>) -> Result<Recipe> {
        let Launch { extent, call, .. } = *launch;
        if extent.count() >> fault::ITEM_BITS != 0 {
            return Err(Error::Shape(format!(
                "the extent {extent} has more than the 2^44 items that a GPU launch can take"
            )));
        }
        let mut recipe = Recipe::new(launch, shell(launch));
        self.block.extend([launch.items.start as u64, launch.items.end as u64]);
        if call.def.index_rank() > 1 {
            self.block.push_shape(extent);
        }
        let mut buffers = call.buffers.iter();
        self.buffers.iter_mut().zip(touches(launch)).for_each(|(place, touch)| *place = Some(touch));
        for param in call.def.params {
            match param.kind {
                ParamKind::Index(_) => {}
                // SAFETY: the call holds a value of that size there.
                ParamKind::Value(offset) => self
                    .block
                    .push_bytes(unsafe { slice::from_raw_parts(call.values.add(offset).cast(), param.size) }),
                kind => {
                    let raw = buffers.next().expect("one buffer for each parameter");
                    self.push_buffer(&mut recipe, kind, raw, extent);
                }
            }
        }
        let mut room = MAX_WORDS - CONSUMER_WORDS;
        for out in launch.consumer.outputs() {
            let extent = if let Consumer::Map(_) = launch.consumer { extent } else { out.layout.shape() };
            self.push_buffer(&mut recipe, ParamKind::Write, out, extent);
        }
        if let Consumer::Reduce { operator, .. } | Consumer::Scan { operator, .. } = launch.consumer {
            room -= operator.identity.len().div_ceil(8);
        }
        self.block.len += FAULT_WORDS;
        if self.block.len > room {
            return Err(Error::Shape(format!(
                "the arguments of kernel `{}` take {} bytes, but a GPU launch has room for {}; pass large values in a tensor",
                call.def.name,
                8 * self.block.len,
                8 * room
            )));
        }
        Ok(recipe)
    }

    fn touched(&self) -> impl Iterator<Item = (&'a Buffer, Touch)> + Clone {
        self.buffers[..self.operands].iter().flatten().copied()
    }

    fn push_buffer(&mut self, recipe: &mut Recipe, kind: ParamKind, raw: &Raw<'a>, extent: &Shape) {
        self.block.extend([raw.ptr.addr() as u64]);
        match kind {
            ParamKind::Slice | ParamKind::Atomic => self.block.extend([raw.layout.shape().count() as u64]),
            ParamKind::Grid(_) | ParamKind::DenseGrid(_) => {
                self.block.extend(
                    raw.layout
                        .shape()
                        .iter()
                        .map(|&size| size as u64)
                        .chain(raw.layout.strides().iter().map(|&stride| stride as u64)),
                );
                recipe.operands[self.operands].access =
                    if raw.layout.inner(0).is_some_and(|(_, step)| step == 1) {
                        Access::Rows
                    } else {
                        Access::Any
                    };
            }
            _ => {
                if let Some(layout) = strided(raw, extent) {
                    let merged = layout.merged();
                    let access = match (recipe.shell, merged.inner(0)) {
                        (Shell::Tiles, _) if layout.transposed().is_some() => Access::Tile,
                        (Shell::Map { width: 2.. }, Some((_, 0))) => Access::Repeat,
                        _ => Access::Any,
                    };
                    recipe.operands[self.operands] = Operand { rank: merged.shape().rank() as u8, access };
                    self.block.push_strided(&merged);
                }
            }
        }
        self.operands += 1;
    }

    /// Orders the launch after other work on its buffers, fills in `pl::Faults`, and gives the finished block.
    pub fn finish(&mut self, sink: &mut Sink<'_>, program: &Program) -> Result<*const u64> {
        let [guard, serial, slot] = match sink {
            Sink::Stream { queue, .. } => {
                self.touched().try_for_each(|(buffer, touch)| buffer.prepare(queue, touch.writes()))?;
                self.entry = program.can_fault.then(Ledger::reserve).transpose()?;
                self.entry.as_ref().map_or([0; 3], |entry| [queue.guard, entry.serial(), entry.address()])
            }
            Sink::Graph(recording) => {
                self.touched().for_each(|(buffer, touch)| recording.touch(buffer, touch));
                let [guard, slot] = if program.can_fault { recording.fault_words() } else { [0; 2] };
                [guard, 1, slot]
            }
        };
        self.block.len -= FAULT_WORDS;
        self.block.extend([guard, serial, slot, program.first_sites[0], program.first_sites[1]]);
        Ok(self.block.words.as_ptr().cast())
    }

    /// Call this once the launch is in the sink, or a part of it has failed to start.
    pub fn launched(&self, sink: &Sink<'_>, is_whole: bool) {
        let Sink::Stream { queue, .. } = *sink else { return };
        let ticket = queue.ticket();
        self.touched().for_each(|(buffer, touch)| buffer.note(ticket, touch.writes()));
        if let Some(entry) = &self.entry {
            entry.launched(ticket);
            queue.watch(entry);
        }
        Buffer::pass_faults(
            self.touched().map(|(buffer, touch)| (buffer, touch.if_done(is_whole))),
            self.entry.as_ref(),
        );
    }
}

/// An own-element operand's layout over the extent, unless it is dense.
#[inline]
fn strided(raw: &Raw<'_>, extent: &Shape) -> Option<Layout> {
    (!raw.is_dense_over(extent)).then(|| raw.layout.broadcast(extent).expect("the shapes were checked"))
}

fn shell(launch: &Launch<'_>) -> Shell {
    match launch.consumer {
        Consumer::Map(_) => map_shell(launch),
        Consumer::Reduce { operator, axes, .. } => {
            let axes = Axes::new(launch.extent, axes, operator);
            let pairs = axes.by_pairs.then(|| {
                let widest = launch.own().map(|(_, size)| size).max().unwrap_or(0);
                tuning::batch(&axes, operator.ty.size(), widest, launch.call.def.traits.cost)
            });
            let ranks = [axes.kept, axes.reduced]
                .map(|layout| if layout.is_contiguous() { 0 } else { layout.shape().rank() as u8 });
            Shell::Reduce { how: operator.how, total: operator.ty, ranks, pairs }
        }
        Consumer::Scan { operator, .. } => Shell::Scan { how: operator.how },
        Consumer::Compact { .. } => Shell::Compact,
    }
}

fn map_shell(launch: &Launch<'_>) -> Shell {
    let Launch { extent, call, .. } = *launch;
    // A hand-written body gets pointers to whole arrays, which registers and tiles are not. And an
    // element of no size has nothing to move.
    if !matches!(call.def.cuda, CudaBody::Generated(_)) || launch.own().any(|(_, size)| size == 0) {
        return Shell::Map { width: 1 };
    }
    let width = tuning::vector_width(launch.own().map(|(_, size)| size), call.def.traits.cost);
    // The items of a thread share all coordinates but the last.
    let splits_rows = matches!(call.def.index_rank(), rank @ 2.. if !extent[rank - 1].is_multiple_of(width));
    let (mut fits, mut transposed) = (launch.items.start.is_multiple_of(width) && !splits_rows, 0);
    for (raw, size) in launch.own() {
        let is_aligned = raw.ptr.addr().is_multiple_of(width * size);
        let Some(layout) = strided(raw, extent) else {
            fits &= is_aligned;
            continue;
        };
        transposed += if layout.transposed().is_some() { size } else { 0 };
        let merged = layout.merged();
        let (&step, outer) = merged.strides().split_last().expect("a merged layout has an axis");
        let rows_align = is_aligned && outer.iter().all(|stride| stride.unsigned_abs().is_multiple_of(width));
        fits &= merged.shape()[outer.len()].is_multiple_of(width) && (step == 0 || step == 1 && rows_align);
    }
    match *extent.dims() {
        [.., rows, cols]
            if launch.items.len() == extent.count() && tuning::uses_tiles([rows, cols], transposed) =>
        {
            Shell::Tiles
        }
        _ if call.def.traits.sparse && tuning::is_short(call.def.traits.cost) => Shell::Sparse,
        _ => Shell::Map { width: if fits { width as u8 } else { 1 } },
    }
}
