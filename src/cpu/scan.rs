//! Scans, in the order that `operator::routines` describes.
//!
//! The items go in slabs that stay in the cache between two passes. The first computes each tile's
//! values and its total, and the second adds what comes before.

use std::ptr;

use super::Shared;
use super::map::pieces;
use super::runner::Runner;
use crate::Result;
use crate::operator::{Operator, SPAN, TILE};
use crate::tensor::strided::{Direction, transfer};
use crate::tensor::{HostBuffer, Raw};

const SLAB_BYTES: usize = 4 << 20;
/// Enough to share, however large the elements are.
const LEAST_TILES: usize = 8;

/// # Safety
///
/// As for `cpu::launch`.
pub(super) unsafe fn run(
    runner: &Runner<'_>,
    operator: &Operator,
    exclusive: bool,
    out: &Raw<'_>,
) -> Result<()> {
    let (size, count, layout) = (operator.identity.len(), runner.launch.items.len(), out.layout.merged());
    let tiles = if runner.threads == Some(1) { 1 } else { (SLAB_BYTES / (TILE * size)).max(LEAST_TILES) }
        .min(count.div_ceil(TILE).max(1));
    let staged = (!layout.is_contiguous()).then(|| HostBuffer::scratch(tiles * TILE * size)).transpose()?;
    // The totals of the spans so far and of this span's tiles so far, then each tile's total and its carry.
    let slots = HostBuffer::scratch((2 + 2 * tiles) * size)?;
    let slots = Shared(slots.ptr());
    let [spans, within] = [0, 1].map(|slot| slots.at(slot * size));
    let (total, carry) =
        (|tile: usize| slots.at((2 + 2 * tile) * size), |tile: usize| slots.at((3 + 2 * tile) * size));
    for slab in pieces(0..count, tiles * TILE) {
        let values = Shared(staged.as_ref().map_or(out.ptr.wrapping_add(slab.start * size), HostBuffer::ptr));
        runner.deal(4, slab.len(), TILE, &|claims| {
            runner.with_worker(|worker| {
                claims.flat_map(|claim| pieces(claim, TILE)).try_for_each(|tile| {
                    let first = values.at(tile.start * size);
                    // SAFETY: the scheduler hands each tile to one thread, and with it its values and its slots.
                    unsafe {
                        worker.fill(
                            slab.start + tile.start..slab.start + tile.end,
                            first,
                            ptr::null_mut(),
                            0,
                        )?;
                        for channel in &operator.channels {
                            (channel.scan_runs)(
                                operator,
                                first.add(channel.offset),
                                tile.len(),
                                total(tile.start / TILE).add(channel.offset),
                            );
                        }
                    }
                    Ok(())
                })
            })
        })?;
        for tile in 0..slab.len().div_ceil(TILE) {
            let (span, place) = ((slab.start / TILE + tile) / SPAN, (slab.start / TILE + tile) % SPAN);
            // SAFETY: the threads have ended, and each slot that is read has been written.
            unsafe {
                let append = |to: *mut u8, exists: bool, next: *mut u8| {
                    if exists { operator.join(to, next) } else { to.copy_from_nonoverlapping(next, size) }
                };
                if span > 0 {
                    append(carry(tile), false, spans);
                }
                if place > 0 {
                    append(carry(tile), span > 0, within);
                }
                append(within, place > 0, total(tile));
                if place == SPAN - 1 {
                    append(spans, span > 0, within);
                }
            }
        }
        runner.deal(5, slab.len(), TILE, &|claims| {
            for tile in claims.flat_map(|claim| pieces(claim, TILE)) {
                let (first, items) =
                    (values.at(tile.start * size), slab.start + tile.start..slab.start + tile.end);
                // SAFETY: as in the first pass, and every tile but the first has a carry.
                unsafe {
                    for channel in &operator.channels {
                        let before = if items.start > 0 {
                            carry(tile.start / TILE).add(channel.offset)
                        } else {
                            ptr::null_mut()
                        };
                        let identity = operator.identity.as_ptr().add(channel.offset).cast();
                        (channel.scan_finish)(
                            operator,
                            first.add(channel.offset),
                            tile.len(),
                            before,
                            exclusive,
                            identity,
                        );
                    }
                    if !layout.is_contiguous() {
                        transfer(Direction::Scatter, out.first(), &layout, size, items, first);
                    }
                }
            }
            Ok(())
        })?;
    }
    Ok(())
}
