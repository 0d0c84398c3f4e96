//! Fills the words of a [`Frame`](crate::kernel::Frame), and calls an entry with them.

use std::mem::MaybeUninit;
use std::ops::Range;

use super::stack;
use crate::kernel::{
    CONTEXT, Call, Def, Entry, HEADER, KEEP, MAX_WORDS, NARROW, OUT, PLANE, Param, ParamKind, START,
};
use crate::tensor::Raw;
use crate::{Result, Shape};

pub(super) struct Words([MaybeUninit<u64>; MAX_WORDS]);

/// Each parameter, with its first word.
#[inline(always)]
fn placed(def: &Def) -> impl Iterator<Item = (usize, &'static Param)> + use<> {
    let mut next = HEADER;
    def.params.iter().map(move |param| {
        let word = next;
        next += match param.kind {
            ParamKind::Write | ParamKind::Read | ParamKind::Value(_) => 1,
            ParamKind::Slice | ParamKind::Atomic => 2,
            ParamKind::Grid(rank) | ParamKind::DenseGrid(rank) => 1 + 2 * rank,
            ParamKind::Index(rank) => rank,
        };
        (word, param)
    })
}

/// Each buffer parameter, with its first word and its argument.
#[inline(always)]
pub(super) fn buffers<'a>(
    call: &Call<'a>,
) -> impl Iterator<Item = ((usize, &'static Param), &'a Raw<'a>)> + use<'a> {
    placed(call.def).filter(|(_, param)| param.kind.is_buffer()).zip(call.buffers)
}

impl Words {
    #[inline(always)]
    pub fn new() -> Self {
        Self([const { MaybeUninit::uninit() }; MAX_WORDS])
    }

    #[inline(always)]
    pub fn set(&mut self, word: usize, value: usize) {
        self.0[word].write(value as u64);
    }

    #[inline(always)]
    pub fn point(&mut self, word: usize, to: *const u8) {
        self.set(word, to.expose_provenance());
    }

    /// Fills the words for a call that starts at item 0 of dense operands, positions apart.
    #[inline(always)]
    pub fn describe(&mut self, call: &Call<'_>, extent: &Shape) {
        self.point(CONTEXT, call.closure.map_or(std::ptr::null(), |(closure, _)| closure));
        [OUT, KEEP, PLANE].into_iter().for_each(|word| self.set(word, 0));
        self.set(NARROW, (call.def.traits.narrows && call.is_narrow(extent)).into());
        let mut buffers = call.buffers.iter();
        for (word, param) in placed(call.def) {
            match param.kind {
                ParamKind::Value(offset) => self.point(word, call.values.wrapping_add(offset)),
                ParamKind::Index(_) => {}
                kind => {
                    let Raw { ptr, layout, .. } = buffers.next().expect("one buffer for each parameter");
                    self.point(word, *ptr);
                    if let ParamKind::Grid(rank) | ParamKind::DenseGrid(rank) = kind {
                        for axis in 0..rank {
                            self.set(word + 1 + axis, layout.shape()[axis]);
                            self.set(word + 1 + rank + axis, layout.strides()[axis] as usize);
                        }
                    } else if !kind.is_own() {
                        self.set(word + 1, layout.shape().count());
                    }
                }
            }
        }
    }

    /// Gives each `Index` parameter the position of that item.
    #[inline]
    pub fn locate(&mut self, def: &Def, extent: &Shape, flat: usize) {
        for (word, param) in placed(def) {
            match param.kind {
                ParamKind::Index(1) => self.set(word, flat),
                ParamKind::Index(rank) => extent.position(flat)[..rank]
                    .iter()
                    .enumerate()
                    .for_each(|(axis, &at)| self.set(word + axis, at)),
                _ => {}
            }
        }
    }

    /// # Safety
    ///
    /// The entry is one of `def` that this CPU can run. The words are filled for these items, which
    /// are this thread's. `stack` is what `stack::needed` gives for it.
    #[inline(always)]
    pub unsafe fn call(&mut self, def: &Def, entry: Entry, stack: usize, items: &Range<usize>) -> Result<()> {
        self.set(START, items.start);
        // SAFETY: the caller vouches for all that the entry reads.
        let code =
            stack::with_room(stack, || unsafe { entry(self.0.as_ptr().cast(), items.end - items.start) })?;
        match code >> 32 {
            0 => Ok(()),
            site => Err(def.fault(site as usize - 1, items.start + code as u32 as usize)),
        }
    }
}
