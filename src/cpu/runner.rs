//! Calls a kernel's CPU entry on ranges of items.
//!
//! An entry sees dense operands only. Those with another layout pass through tiles that fit the
//! L1 cache, so the size of a kernel's code does not depend on layouts.

use std::mem::MaybeUninit;
use std::ops::Range;
use std::ptr;

use super::schedule::{self, Work};
use crate::kernel::{CONTEXT, Call, Entry, HEADER, KEEP, MAX_WORDS, OUT, ParamKind, START};
use crate::settings::CpuSettings;
use crate::tensor::strided::{self, Direction};
use crate::tensor::{HostBuffer, Layout, Raw};
use crate::{Backend, Device, Error, Result, Shape};

/// The most items in one call, so that an entry can count them in 32 bits.
const MAX_CALL: usize = 1 << 20;
/// The bytes that the tiles of one thread take together.
const TILE_BYTES: usize = 16 << 10;
/// Rows of this many items are worth a call of their own; shorter ones are gathered into tiles.
const LONG_ROW: usize = 64;
/// A launch of at most this many operations ends before a helper could start.
const SHORT_COST: usize = 200_000;

/// Runs every item, and stores what they return in `out`, whose elements have the size given.
///
/// # Safety
///
/// The arguments and `out` are on the host and fit `extent`. Nothing else launches `call` meanwhile.
#[inline]
pub(crate) unsafe fn map(
    settings: CpuSettings,
    extent: &Shape,
    call: &Call<'_>,
    out: Option<(&Raw<'_>, usize)>,
) -> Result<()> {
    let runner = Runner::new(settings, extent, call, out)?;
    if runner.is_short() {
        // SAFETY: this is the only range, and the caller vouches for the arguments.
        return runner.with_worker(|worker| unsafe { worker.run(0..extent.count()) });
    }
    schedule::run(runner.work(), &|claims| {
        // SAFETY: the scheduler hands each item to one thread.
        runner.with_worker(|worker| claims.try_for_each(|items| unsafe { worker.run(items) }))
    })
}

/// A launch, as all its threads see it.
pub(super) struct Runner<'a> {
    call: &'a Call<'a>,
    extent: &'a Shape,
    out: Option<(&'a Raw<'a>, usize)>,
    path: Backend,
    entry: Entry,
    threads: Option<usize>,
    /// The own-element operands that are not dense over the extent.
    strided: Vec<Strided>,
}

/// An operand that may need a tile.
struct Strided {
    word: usize,
    base: *mut u8,
    size: usize,
    /// Broadcast to the extent, and merged.
    layout: Layout,
    read: bool,
    written: bool,
}

// SAFETY: threads share `base` to read, or to write the elements of their own items.
unsafe impl Sync for Strided {}

impl Strided {
    fn row(&self) -> usize {
        self.layout.shape()[self.layout.shape().rank() - 1]
    }

    fn step(&self) -> isize {
        self.layout.strides()[self.layout.shape().rank() - 1]
    }
}

impl<'a> Runner<'a> {
    #[inline]
    pub fn new(
        settings: CpuSettings,
        extent: &'a Shape,
        call: &'a Call<'a>,
        out: Option<(&'a Raw<'a>, usize)>,
    ) -> Result<Self> {
        let settings = settings.or_env()?;
        let (path, entry) = call.cpu_code(settings.path)?;
        let threads = settings.threads.map(usize::from);
        let mut runner = Self { call, extent, out, path, entry, threads, strided: Vec::new() };
        let mut strided = Vec::new();
        runner.each_own(|word, raw, size, read, written| {
            if !runner.is_dense(raw) {
                let layout = raw.layout.broadcast(extent).expect("the shapes were checked").merged();
                strided.push(Strided { word, base: raw.ptr, size, layout, read, written });
            }
        });
        runner.strided = strided;
        Ok(runner)
    }

    #[inline]
    fn is_dense(&self, raw: &Raw<'_>) -> bool {
        raw.layout.is_contiguous() && raw.layout.shape().count() == self.extent.count()
    }

    /// Visits the operands with an element for each item: their word, their element's size, and
    /// whether they are read and written.
    #[inline(always)]
    fn each_own(&self, mut visit: impl FnMut(usize, &Raw<'_>, usize, bool, bool)) {
        let (mut word, mut buffers) = (HEADER, self.call.buffers.iter());
        for param in self.call.def.params {
            if param.kind.is_buffer()
                && let Some(raw) = buffers.next()
                && param.kind.is_own()
            {
                visit(word, raw, param.size, true, param.kind.writes());
            }
            word += words(param.kind);
        }
        if let Some((raw, size)) = self.out {
            visit(OUT, raw, size, false, true);
        }
    }

    #[inline]
    fn is_short(&self) -> bool {
        let cost = self.call.def.cost.and_then(|cost| self.extent.count().checked_mul(cost as usize));
        self.extent.count() == 0 || cost.is_some_and(|cost| cost <= SHORT_COST)
    }

    pub fn work(&self) -> Work {
        let items = self.extent.count();
        // Whole cache lines and vectors where there are plenty, and single items where each may be slow.
        let grain = match (items, self.path) {
            (4096.., _) => 64,
            (_, Backend::Scalar) => 1,
            _ => 16,
        };
        Work { items, grain, key: self.entry as usize, threads: self.threads }
    }

    /// Lends `body` the state for one thread.
    #[inline]
    pub fn with_worker<R>(&self, body: impl FnOnce(&mut Worker<'_>) -> Result<R>) -> Result<R> {
        let mut frame = [MaybeUninit::uninit(); MAX_WORDS];
        let mut worker =
            Worker { runner: self, frame: &mut frame, index: None, tile: MAX_CALL, tiles: Vec::new() };
        worker.prepare()?;
        body(&mut worker)
    }
}

/// How many words of a frame a parameter takes.
#[inline]
fn words(kind: ParamKind) -> usize {
    match kind {
        ParamKind::Write | ParamKind::Read | ParamKind::Value(_) => 1,
        ParamKind::Slice | ParamKind::Atomic => 2,
        ParamKind::Grid(rank) | ParamKind::DenseGrid(rank) => 1 + 2 * rank,
        ParamKind::Index(rank) => rank,
    }
}

/// One thread's frame and tiles.
pub(super) struct Worker<'a> {
    runner: &'a Runner<'a>,
    frame: &'a mut [MaybeUninit<u64>; MAX_WORDS],
    /// The highest rank among the `Index` parameters.
    index: Option<usize>,
    /// The most items in one call.
    tile: usize,
    /// One for each strided operand.
    tiles: Vec<HostBuffer>,
}

impl Worker<'_> {
    #[inline(always)]
    fn set(&mut self, word: usize, value: usize) {
        self.frame[word].write(value as u64);
    }

    /// Fills the words that are the same for every call, and makes the tiles.
    #[inline]
    fn prepare(&mut self) -> Result<()> {
        let Runner { call, strided, .. } = self.runner;
        self.set(CONTEXT, call.closure.map_or(0, |(closure, _)| closure.expose_provenance()));
        self.set_results(ptr::null_mut(), ptr::null_mut());
        let (mut word, mut buffers) = (HEADER, call.buffers.iter());
        for param in call.def.params {
            match param.kind {
                ParamKind::Value(offset) => {
                    self.set(word, call.values.wrapping_add(offset).expose_provenance())
                }
                ParamKind::Index(rank) => self.index = self.index.max(Some(rank)),
                kind => {
                    let Raw { ptr, layout, .. } = buffers.next().expect("one buffer for each parameter");
                    self.set(word, ptr.expose_provenance());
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
            word += words(param.kind);
        }
        if !strided.is_empty() {
            let item_bytes: usize = strided.iter().map(|operand| operand.size).sum();
            self.tile = (TILE_BYTES / item_bytes.max(1)).next_multiple_of(64).clamp(64, 4096);
            for operand in strided {
                let bytes = self.tile * operand.size;
                let tile = HostBuffer::zeroed(bytes);
                self.tiles
                    .push(tile.ok_or(Error::OutOfMemory { bytes: bytes as u128, device: Device::cpu() })?);
            }
        }
        Ok(())
    }

    #[inline]
    fn set_results(&mut self, out: *mut u8, keep: *mut u8) {
        self.set(OUT, out.expose_provenance());
        self.set(KEEP, keep.expose_provenance());
    }

    /// Runs these items.
    ///
    /// # Safety
    ///
    /// They lie within the extent, and no other thread runs them.
    #[inline]
    pub unsafe fn run(&mut self, mut items: Range<usize>) -> Result<()> {
        while !items.is_empty() {
            let span = items.start..items.start + self.span(&items);
            items.start = span.end;
            // SAFETY: the span is a part of `items`.
            unsafe { self.call(span)? };
        }
        Ok(())
    }

    /// How many of the items the next call can take.
    #[inline]
    fn span(&self, items: &Range<usize>) -> usize {
        let Runner { extent, strided, .. } = self.runner;
        let rest_of = |row: usize| row - items.start % row;
        let mut count = items.len().min(self.tile);
        if let Some(rank @ 2..) = self.index {
            count = count.min(rest_of(extent[rank - 1]));
        }
        for operand in strided.iter().filter(|operand| operand.step() == 1 && operand.row() >= LONG_ROW) {
            count = count.min(rest_of(operand.row()));
        }
        count
    }

    /// # Safety
    ///
    /// As for `run`, and `span` allows that many items.
    #[inline]
    unsafe fn call(&mut self, items: Range<usize>) -> Result<()> {
        let runner = self.runner;
        self.set(START, items.start);
        runner.each_own(|word, raw, size, _, _| {
            self.set(word, raw.ptr.wrapping_add(items.start.wrapping_mul(size)).expose_provenance());
        });
        if self.index.is_some() {
            self.set_position(items.start);
        }
        // SAFETY: after `stage`, each operand's word points to dense elements for these items, which
        // are this thread's. The entry was made for this frame, and chosen for this CPU.
        let code = unsafe {
            self.stage(Direction::Gather, &items);
            let code = (runner.entry)(self.frame.as_ptr().cast(), items.len());
            self.stage(Direction::Scatter, &items);
            code
        };
        match code >> 32 {
            0 => Ok(()),
            site => Err(runner.call.def.fault(site as usize - 1, items.start + code as u32 as usize)),
        }
    }

    fn set_position(&mut self, flat: usize) {
        let Runner { call, extent, .. } = self.runner;
        let mut word = HEADER;
        for param in call.def.params {
            match param.kind {
                ParamKind::Index(1) => self.set(word, flat),
                ParamKind::Index(rank) => {
                    let at = extent.position(flat);
                    (0..rank).for_each(|axis| self.set(word + axis, at[axis]));
                }
                _ => {}
            }
            word += words(param.kind);
        }
    }

    /// Fills the tiles before a call, or writes them back after it. An operand whose items lie side
    /// by side needs no tile.
    ///
    /// # Safety
    ///
    /// As for `call`.
    #[inline]
    unsafe fn stage(&mut self, direction: Direction, items: &Range<usize>) {
        for (i, operand) in self.runner.strided.iter().enumerate() {
            let Strided { word, base, size, ref layout, read, written } = *operand;
            let place = if operand.step() == 1 && items.start % operand.row() + items.len() <= operand.row() {
                base.wrapping_offset(layout.offset(&layout.shape().position(items.start)) * size as isize)
            } else {
                if if direction == Direction::Gather { read } else { written } {
                    // SAFETY: the tile has room for a span, and only an operand that is borrowed
                    // exclusively is written.
                    unsafe {
                        strided::transfer(direction, base, layout, size, items.clone(), self.tiles[i].ptr())
                    };
                }
                self.tiles[i].ptr()
            };
            self.set(word, place.expose_provenance());
        }
    }
}
