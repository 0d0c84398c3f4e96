//! Calls a kernel's CPU entry on ranges of items.
//!
//! An entry sees dense operands only. Those with another layout pass through tiles that fit the
//! L1 cache, so the size of a kernel's code does not depend on layouts.

use std::ops::Range;

use super::schedule::{self, Body, Work};
use super::words::{self, Words};
use crate::kernel::{Def, Entry, KEEP, OUT, PLANE};
use crate::launch::{Consumer, Launch};
use crate::settings::CpuSettings;
use crate::tensor::strided::{self, Direction};
use crate::tensor::{HostBuffer, Layout, Raw};
use crate::{Backend, Result};

/// The most items in one call, so that an entry can count them in 32 bits.
const MAX_CALL: usize = 1 << 20;
/// The bytes that the tiles of one thread take together.
const TILE_BYTES: usize = 16 << 10;
/// Rows of this many items are worth a call of their own; shorter ones are gathered into tiles.
const LONG_ROW: usize = 64;
/// A launch of at most this many operations ends before a helper could start.
pub(super) const SHORT_COST: usize = 200_000;

/// Whether that many items of the kernel are known to be too little work to share.
#[inline(always)]
pub(crate) fn is_short(def: &Def, items: usize) -> bool {
    items == 0 || def.traits.cost.is_some_and(|cost| items.saturating_mul(cost as usize) <= SHORT_COST)
}

/// How many items with that many bytes each make a tile.
pub(super) fn tile_items(bytes: usize) -> usize {
    (TILE_BYTES / bytes.max(1)).next_multiple_of(64).clamp(64, 4096)
}

/// A launch, as all its threads see it.
pub(super) struct Runner<'a> {
    pub launch: &'a Launch<'a>,
    path: Backend,
    entry: Entry,
    /// The bytes of stack that the entry needs.
    stack: usize,
    pub threads: Option<usize>,
    /// The highest rank among the `Index` parameters, or 0.
    index_rank: usize,
    /// The own-element operands that are not dense over the extent.
    pub strided: Vec<Strided>,
}

/// An operand that may need a tile.
pub(super) struct Strided {
    word: usize,
    pub base: *mut u8,
    pub size: usize,
    /// Broadcast to the extent, and merged.
    pub layout: Layout,
    pub read: bool,
    pub written: bool,
}

// SAFETY: threads share `base` to read, or to write the elements of their own items.
unsafe impl Sync for Strided {}

impl Strided {
    /// The length of the rows whose elements lie side by side, if there are such.
    fn dense_row(&self) -> Option<usize> {
        self.layout.inner(0).filter(|&(_, step)| step == 1).map(|(row, _)| row)
    }

    pub fn element(&self, item: usize) -> *mut u8 {
        self.base.wrapping_offset(self.layout.offset_of(item) * self.size as isize)
    }
}

/// How many items to deal for each of so many units, which have at most `items` each. One at an edge counts
/// as whole, so the total could otherwise overflow.
pub(super) fn weight_of_unit(units: usize, items: usize) -> usize {
    items.min(isize::MAX as usize / units.max(1))
}

impl<'a> Runner<'a> {
    pub fn new(settings: CpuSettings, launch: &'a Launch<'a>) -> Result<Self> {
        let (settings, Launch { extent, call, .. }) = (settings.or_env()?, launch);
        let (path, entry) = call.cpu_code(settings.path)?;
        let mut strided = Vec::new();
        each_own(launch, |word, raw, size, written| {
            if !raw.is_dense_over(extent) {
                let layout = raw.layout.broadcast(extent).expect("the shapes were checked").merged();
                strided.push(Strided { word, base: raw.ptr, size, layout, read: word != OUT, written });
            }
        });
        Ok(Self {
            launch,
            path,
            entry,
            stack: super::stack::needed(call.def, path),
            threads: settings.threads.map(usize::from),
            index_rank: call.def.index_rank(),
            strided,
        })
    }

    /// Whether the entry is the compiler's own code, for which the kernel's traits hold.
    pub fn is_generated(&self) -> bool {
        self.launch.call.def.cpu[self.path as usize].is_some()
    }

    pub fn is_short(&self) -> bool {
        is_short(self.launch.call.def, self.launch.items.len())
    }

    /// Whole cache lines and vectors where there are plenty, and single items where each may be slow.
    pub fn grain(&self) -> usize {
        match (self.launch.items.len(), self.path) {
            (4096.., _) => 64,
            (_, Backend::Scalar) => 1,
            _ => 16,
        }
    }

    /// Deals out `0..items`, in multiples of `grain`. `step` tells apart the timings of one kernel's uses.
    pub fn deal(&self, step: usize, items: usize, grain: usize, body: &Body<'_>) -> Result<()> {
        let threads = if self.is_short() { Some(1) } else { self.threads };
        schedule::run(
            Work { items, grain, key: Some((self.entry as usize).wrapping_add(step)), threads },
            body,
        )
    }

    /// Lends `body` the state for one thread.
    #[inline]
    pub fn with_worker<R>(&self, body: impl FnOnce(&mut Worker<'_>) -> Result<R>) -> Result<R> {
        let mut words = Words::new();
        words.describe(self.launch.call, self.launch.extent);
        let most = if self.strided.is_empty() {
            MAX_CALL
        } else {
            tile_items(self.strided.iter().map(|operand| operand.size).sum())
        };
        let tiles = self
            .strided
            .iter()
            .map(|operand| Ok(Tile { room: HostBuffer::scratch(most * operand.size)?, lent: None }));
        body(&mut Worker { runner: self, words: &mut words, most, tiles: tiles.collect::<Result<_>>()? })
    }
}

/// Visits the operands with an element for each item: their word, their element's size, and whether
/// they are written.
#[inline(always)]
fn each_own(launch: &Launch<'_>, mut visit: impl FnMut(usize, &Raw<'_>, usize, bool)) {
    for ((word, param), raw) in words::buffers(launch.call).filter(|((_, param), _)| param.kind.is_own()) {
        visit(word, raw, param.size, param.kind.writes());
    }
    if let Consumer::Map(Some(out)) = launch.consumer {
        visit(OUT, out, launch.size(), true);
    }
}

/// One thread's room for a strided operand.
pub(super) struct Tile {
    room: HostBuffer,
    /// Dense elements that stand in for the operand's, as the address that item 0 would have.
    pub lent: Option<*mut u8>,
}

/// One thread's frame and tiles.
pub(super) struct Worker<'a> {
    runner: &'a Runner<'a>,
    words: &'a mut Words,
    /// The most items in one call.
    most: usize,
    /// One for each strided operand.
    pub tiles: Vec<Tile>,
}

impl Worker<'_> {
    /// Runs these items of a map.
    ///
    /// # Safety
    ///
    /// They lie within the extent, and no other thread runs them.
    pub unsafe fn run(&mut self, mut items: Range<usize>) -> Result<()> {
        while !items.is_empty() {
            // SAFETY: the span is a part of `items`.
            items.start = unsafe { self.call(&items)? };
        }
        Ok(())
    }

    /// Runs these items, and stores their values at `out`, and for an `Option` the flags at `keep`.
    /// `plane` is the frame's word of that name.
    ///
    /// # Safety
    ///
    /// As for `run`, and there is initialised room for those results.
    pub unsafe fn fill(
        &mut self,
        items: Range<usize>,
        out: *mut u8,
        keep: *mut u8,
        plane: usize,
    ) -> Result<()> {
        let step = self.runner.launch.returns.map_or(0, |ty| if plane > 0 { ty.align() } else { ty.size() });
        self.words.set(PLANE, plane);
        let mut next = items.start;
        while next < items.end {
            self.words.point(OUT, out.wrapping_add((next - items.start) * step));
            self.words.point(KEEP, keep.wrapping_add(next - items.start));
            // SAFETY: the span is a part of `items`, and its results are a part of theirs.
            next = unsafe { self.call(&(next..items.end))? };
        }
        Ok(())
    }

    /// Runs as many of the items as one call can take, and gives the end of those.
    ///
    /// # Safety
    ///
    /// As for `run`, and the words for results are set unless it is a map.
    #[inline]
    unsafe fn call(&mut self, items: &Range<usize>) -> Result<usize> {
        let Runner { launch, entry, stack, index_rank, ref strided, .. } = *self.runner;
        let rest_of = |row: usize| row - items.start % row;
        let mut count = items.len().min(self.most);
        if index_rank > 1 {
            count = count.min(rest_of(launch.extent[index_rank - 1]));
        }
        for row in strided.iter().filter_map(Strided::dense_row).filter(|&row| row >= LONG_ROW) {
            count = count.min(rest_of(row));
        }
        let items = items.start..items.start + count;
        each_own(launch, |word, raw, size, _| {
            self.words.point(word, raw.ptr.wrapping_add(items.start.wrapping_mul(size)))
        });
        if index_rank > 0 {
            self.words.locate(launch.call.def, launch.extent, items.start);
        }
        // SAFETY: after `stage`, each operand's word points to dense elements for these items, which
        // are this thread's. The entry was chosen for this CPU.
        unsafe {
            self.stage(Direction::Gather, &items);
            let outcome = self.words.call(launch.call.def, entry, stack, &items);
            self.stage(Direction::Scatter, &items);
            outcome.map(|()| items.end)
        }
    }

    /// Fills the tiles before a call, or writes them back after it. An operand whose items lie side
    /// by side needs no tile.
    ///
    /// # Safety
    ///
    /// As for `run`, and a tile has room for that many items.
    #[inline]
    unsafe fn stage(&mut self, direction: Direction, items: &Range<usize>) {
        for (operand, tile) in self.runner.strided.iter().zip(&self.tiles) {
            let Strided { word, base, size, ref layout, read, written } = *operand;
            let place = if let Some(lent) = tile.lent {
                lent.wrapping_add(items.start.wrapping_mul(size))
            } else if operand.dense_row().is_some_and(|row| items.start % row + items.len() <= row) {
                operand.element(items.start)
            } else {
                if if direction == Direction::Gather { read } else { written } {
                    // SAFETY: the tile has the room, and only an operand that is borrowed exclusively is written.
                    unsafe {
                        strided::transfer(direction, base, layout, size, items.clone(), tile.room.ptr())
                    };
                }
                tile.room.ptr()
            };
            self.words.point(word, place);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::weight_of_unit;

    #[test]
    fn the_weights_of_a_huge_launch_have_a_total() {
        assert_eq!(weight_of_unit(32, 4096), 4096);
        assert_eq!(weight_of_unit(32, 1 << 59).checked_mul(32), Some((1 << 63) - 32));
    }
}
