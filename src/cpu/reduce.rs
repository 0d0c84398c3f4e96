//! Reductions, in the order that `operator::routines` describes.
//!
//! Consecutive outputs are worked on together, as a *strip* of columns. A tile holds some of a strip's
//! values, one after the other with a place for each column, so `width` values make a row of lanes.
//! Tiles and rows are planar: each channel has an array, at its offset times the number of places.

use std::ops::Range;
use std::ptr;

use super::runner::{Runner, SHORT_COST, Worker, weight_of_unit};
use super::{Shared, combiner, threads};
use crate::Result;
use crate::operator::{Axes, LANES, Operator, RUN};
use crate::tensor::strided::copy_row;
use crate::tensor::{HostBuffer, Raw};

/// The bytes of one value of a wide strip.
const STRIP_BYTES: usize = 1024;
/// A tile has four runs if they fit the L1 cache, else one.
const TILE_BYTES: usize = 32 << 10;
/// The rows that are folded at once where they need not be computed.
const ROWS_IN_PLACE: usize = 4096;
/// Enough pieces for each thread that the last ones balance.
const UNITS_PER_THREAD: usize = 32;

struct Reduction<'a> {
    operator: &'a Operator,
    axes: &'a Axes,
    out: &'a Raw<'a>,
    size: usize,
    /// The values of each output.
    count: usize,
    /// Strips have up to `columns` outputs, and do not cross a multiple of `group`.
    columns: usize,
    group: usize,
    /// Whether the columns are outputs that each take a few consecutive items.
    turned: bool,
    /// The values in a tile.
    tile: usize,
    /// The kernel's input, if those are the values as they lie.
    in_place: Option<Shared>,
    /// Whether the kernel can fill a tile by itself.
    direct: bool,
}

/// The totals of aligned subtrees, as a binary counter: each is of more leaves than the next.
struct Totals {
    rows: HostBuffer,
    row_bytes: usize,
    leaves: usize,
    /// The lanes of the last one that have a value. Those before it have all.
    filled: usize,
}

/// # Safety
///
/// As for `cpu::launch`.
pub(super) unsafe fn run(runner: &Runner<'_>, operator: &Operator, axes: &Axes, out: &Raw<'_>) -> Result<()> {
    let reduction = Reduction::new(runner, operator, axes, out);
    let Reduction { size, count, columns, group, tile, .. } = reduction;
    if count == 0 || axes.outputs() == 0 {
        // SAFETY: these are the output's own elements, and the identity is one too.
        (0..axes.outputs()).for_each(|output| unsafe {
            reduction.output(output).copy_from_nonoverlapping(operator.identity.as_ptr().cast(), size)
        });
        return Ok(());
    }
    let (strips, tiles) = (axes.outputs() / group * group.div_ceil(columns), count.div_ceil(tile));
    let chunk = if runner.is_short() || runner.threads == Some(1) {
        tiles
    } else {
        let worth_a_row = runner
            .launch
            .call
            .def
            .traits
            .cost
            .map_or(1, |cost| SHORT_COST / 4 / (cost as usize * tile * columns));
        (strips * tiles / (UNITS_PER_THREAD * threads(runner.threads)))
            .max(worth_a_row)
            .next_power_of_two()
            .min(tiles)
    };
    let chunks = tiles.div_ceil(chunk);
    let weight = weight_of_unit(strips * chunks, count.min(chunk * tile) * columns);
    let row_bytes = reduction.row_bytes();
    let partial = (chunks > 1).then(|| HostBuffer::scratch(strips * chunks * row_bytes)).transpose()?;
    let rows = Shared(partial.as_ref().map_or(ptr::null_mut(), HostBuffer::ptr));
    runner.deal(3, strips * chunks * weight, weight, &|claims| {
        let room = |needed: bool| needed.then(|| HostBuffer::scratch(reduction.plane() * size)).transpose();
        let spare = || HostBuffer::unwritten(combiner::spare_bytes(tile, columns * size));
        let rooms = [
            room(reduction.in_place.is_none())?,
            room(!reduction.direct)?,
            axes.by_pairs.then(spare).transpose()?,
        ];
        let [planar, staged, spare] =
            rooms.each_ref().map(|room| room.as_ref().map_or(ptr::null_mut(), HostBuffer::ptr));
        let mut totals = Totals::new(row_bytes, chunk)?;
        runner.with_worker(|worker| {
            claims.flat_map(|claim| claim.start / weight..claim.end / weight).try_for_each(|unit| {
                let (strip, first) = (reduction.strip(unit / chunks), unit % chunks * chunk * tile);
                // SAFETY: the scheduler hands each unit to one thread, and with it its items, and its
                // outputs or its row. The rooms are for a tile.
                unsafe {
                    for start in (first..count.min(first + chunk * tile)).step_by(tile) {
                        let values = start..count.min(start + tile);
                        let places = reduction.fill(worker, &strip, values.clone(), planar, staged)?;
                        reduction.fold(places, strip.len(), values.len(), totals.next(), spare);
                        totals.push(&reduction, values.len().min(axes.width) * strip.len());
                    }
                    let row = totals.finish(&reduction, axes.width * strip.len());
                    if chunks == 1 {
                        reduction.store(&strip, row)
                    } else {
                        rows.at(unit * row_bytes).copy_from_nonoverlapping(row, row_bytes)
                    }
                }
                Ok(())
            })
        })
    })?;
    if chunks > 1 {
        let mut totals = Totals::new(row_bytes, chunks)?;
        for index in 0..strips {
            let strip = reduction.strip(index);
            // SAFETY: the threads have ended, and left a row for each unit.
            unsafe {
                for unit in 0..chunks {
                    totals
                        .next()
                        .copy_from_nonoverlapping(rows.at((index * chunks + unit) * row_bytes), row_bytes);
                    totals.push(&reduction, (count - unit * chunk * tile).min(axes.width) * strip.len());
                }
                reduction.store(&strip, totals.finish(&reduction, axes.width * strip.len()));
            }
        }
    }
    Ok(())
}

impl<'a> Reduction<'a> {
    fn new(runner: &Runner<'_>, operator: &'a Operator, axes: &'a Axes, out: &'a Raw<'a>) -> Self {
        let (size, count, call) = (operator.identity.len(), axes.reduced.shape().count(), runner.launch.call);
        let turned =
            count <= LANES && axes.outputs() > 1 && axes.columns == 1 && axes.reduced.is_contiguous();
        let group = if turned { axes.outputs() } else { axes.columns };
        let columns = group.min((STRIP_BYTES / size).max(1).next_multiple_of(LANES));
        let is_whole = matches!(operator.channels[..], [only] if only.size == size);
        let lies_as_tiles = is_whole && !turned && columns == group && axes.reduced.shape().rank() == 1;
        let in_place = (call.def.traits.copies && runner.strided.is_empty() && lies_as_tiles)
            .then(|| Shared(call.buffers[0].ptr));
        let rows = match in_place {
            _ if axes.by_pairs && turned => LANES,
            _ if axes.by_pairs => combiner::tile_rows(columns * size),
            Some(_) => ROWS_IN_PLACE,
            None if 4 * RUN * axes.width * columns * size <= TILE_BYTES => 4 * RUN,
            None => RUN,
        };
        debug_assert!(
            !turned || count <= rows * axes.width,
            "`fill` turns all of an output's values at once"
        );
        let direct = !turned && (is_whole || call.def.traits.planar && runner.is_generated());
        Self {
            operator,
            axes,
            out,
            size,
            count,
            columns,
            group,
            turned,
            tile: count.clamp(1, rows * axes.width),
            in_place,
            direct,
        }
    }

    /// The places in a tile. A gap keeps the channels from falling on the same cache sets.
    fn plane(&self) -> usize {
        (self.tile * self.columns).next_multiple_of(64) + 16
    }

    /// The places in a row of totals.
    fn lanes(&self) -> usize {
        self.axes.width * self.columns
    }

    fn row_bytes(&self) -> usize {
        self.lanes() * self.size
    }

    fn strip(&self, index: usize) -> Range<usize> {
        let each = self.group.div_ceil(self.columns);
        let (group, first) = (index / each * self.group, index % each * self.columns);
        group + first..group + self.group.min(first + self.columns)
    }

    fn output(&self, index: usize) -> *mut u8 {
        self.out.ptr.wrapping_offset(self.out.layout.offset_of(index) * self.size as isize)
    }

    /// Gives the tile of these values.
    ///
    /// # Safety
    ///
    /// Their items are this thread's. `planar` is room for a tile unless the values lie in place, and
    /// so is `staged` unless the kernel is `direct`.
    unsafe fn fill(
        &self,
        worker: &mut Worker<'_>,
        strip: &Range<usize>,
        values: Range<usize>,
        planar: *mut u8,
        staged: *mut u8,
    ) -> Result<*const u8> {
        let (axes, size, columns) = (self.axes, self.size, strip.len());
        let first = axes.kept.offset_of(strip.start) as usize;
        let item = |value: usize| first + axes.reduced.offset_of(value) as usize;
        if let Some(input) = self.in_place {
            return Ok(input.at(item(values.start) * size));
        }
        let (room, plane, step) = match self.operator.channels[0].size {
            _ if !self.direct => (staged, 0, size),
            step => (planar, if step == size { 0 } else { self.plane() }, step),
        };
        let consecutive = if self.turned || columns == self.group {
            axes.reduced.inner(0).map_or(1, |(row, _)| row)
        } else {
            1
        };
        let mut next = values.start;
        // SAFETY: the caller vouches for the items and the rooms, and a tile has a place for each.
        unsafe {
            while next < values.end {
                let taken = (values.end - next).min(consecutive - next % consecutive);
                worker.fill(
                    item(next)..item(next) + taken * columns,
                    room.add((next - values.start) * columns * step),
                    ptr::null_mut(),
                    plane,
                )?;
                next += taken;
            }
            let (lines, len) = if self.turned { (self.count, columns) } else { (1, values.len() * columns) };
            for channel in self.operator.channels.iter().filter(|_| !self.direct) {
                for line in 0..lines {
                    let to = planar.add(channel.offset * self.plane() + line * len * channel.size);
                    copy_row(
                        staged.add(line * size + channel.offset),
                        (lines * size) as isize,
                        to,
                        channel.size as isize,
                        channel.size,
                        len,
                    );
                }
            }
        }
        Ok(planar)
    }

    /// Folds a tile into a row.
    ///
    /// # Safety
    ///
    /// The tile has that many columns and values, and `row` is room for a row. For a fold by pairs, `spare` is
    /// the room that it needs.
    unsafe fn fold(&self, tile: *const u8, columns: usize, values: usize, row: *mut u8, spare: *mut u8) {
        if self.axes.by_pairs {
            // SAFETY: only a `fold!` goes by pairs. It has one channel and one lane, so each value is a row.
            return unsafe { self.operator.fold_pairs(combiner::frame(row, tile, spare, columns), values) };
        }
        let (lanes, rows, longer) =
            (self.axes.width * columns, values / self.axes.width, values % self.axes.width * columns);
        for channel in &self.operator.channels {
            for (part, rows) in [(0..longer, rows + 1), (longer..lanes, rows)]
                .into_iter()
                .filter(|(part, rows)| !part.is_empty() && *rows > 0)
            {
                let at = |plane: usize| channel.offset * plane + part.start * channel.size;
                // SAFETY: these lanes have that many rows in the tile.
                unsafe {
                    channel.fold(
                        self.operator,
                        row.add(at(self.lanes())),
                        (tile.add(at(self.plane())), (lanes * channel.size) as isize),
                        rows,
                        part.len(),
                    )
                };
            }
        }
    }

    /// Folds `lanes` lanes of `right`, from `skipped` on, into the first of `left`.
    ///
    /// # Safety
    ///
    /// Both are rows in one allocation, with values in those lanes.
    unsafe fn merge(&self, left: *mut u8, right: *const u8, skipped: usize, lanes: usize) {
        let channels = &self.operator.channels[..];
        // Whole rows of one type are one long row.
        let (channels, lanes) = if lanes == self.lanes() && self.operator.is_uniform {
            (&channels[..1], lanes * channels.len())
        } else {
            (channels, lanes)
        };
        for channel in channels {
            // SAFETY: the caller vouches for the lanes.
            unsafe {
                let first = left.add(channel.offset * self.lanes());
                channel.fold(
                    self.operator,
                    first,
                    (first, right.add(skipped * channel.size).offset_from(left)),
                    2,
                    lanes,
                );
            }
        }
    }

    /// Halves the lanes of a strip's last row, and writes its outputs.
    ///
    /// # Safety
    ///
    /// The outputs are this thread's.
    unsafe fn store(&self, strip: &Range<usize>, row: *mut u8) {
        // SAFETY: a row has a value in each lane below the count, and each output has room for all channels.
        unsafe {
            for step in (0..self.axes.width.ilog2()).rev().map(|level| 1 << level) {
                self.merge(row, row, step * strip.len(), step.min(self.count - step) * strip.len());
            }
            let together = if self.out.layout.is_contiguous() { strip.len() } else { 1 };
            for column in (0..strip.len()).step_by(together) {
                for channel in &self.operator.channels {
                    let (from, to) = (
                        row.add(channel.offset * self.lanes() + column * channel.size),
                        self.output(strip.start + column).add(channel.offset),
                    );
                    copy_row(from, channel.size as isize, to, self.size as isize, channel.size, together);
                }
            }
        }
    }
}

impl Totals {
    fn new(row_bytes: usize, most_leaves: usize) -> Result<Self> {
        Ok(Self {
            rows: HostBuffer::scratch((most_leaves.ilog2() as usize + 2) * row_bytes)?,
            row_bytes,
            leaves: 0,
            filled: 0,
        })
    }

    fn row(&self, index: u32) -> *mut u8 {
        self.rows.ptr().wrapping_add(index as usize * self.row_bytes)
    }

    /// The room for the next leaf.
    fn next(&self) -> *mut u8 {
        self.row(self.leaves.count_ones())
    }

    /// Counts the leaf at `next`.
    ///
    /// # Safety
    ///
    /// That many of its lanes have a value, and those before it had as many or more.
    unsafe fn push(&mut self, reduction: &Reduction<'_>, filled: usize) {
        let (top, full) = (self.leaves.count_ones(), self.filled);
        self.filled = filled;
        for right in (top - self.leaves.trailing_ones() + 1..=top).rev() {
            // SAFETY: both rows are on the stack.
            unsafe {
                reduction.merge(
                    self.row(right - 1),
                    self.row(right),
                    0,
                    std::mem::replace(&mut self.filled, full),
                )
            };
        }
        self.leaves += 1;
    }

    /// Gives the total of all the leaves, and starts afresh.
    ///
    /// # Safety
    ///
    /// There is at least one, and `full` lanes of each but the last have a value.
    unsafe fn finish(&mut self, reduction: &Reduction<'_>, full: usize) -> *mut u8 {
        for right in (1..std::mem::take(&mut self.leaves).count_ones()).rev() {
            // SAFETY: both rows are on the stack.
            unsafe {
                reduction.merge(
                    self.row(right - 1),
                    self.row(right),
                    0,
                    std::mem::replace(&mut self.filled, full),
                )
            };
        }
        self.row(0)
    }
}
