//! Compaction.
//!
//! The output has room for every item. A thread packs what it keeps of consecutive items where the
//! first of those would lie, and at the end these few segments are moved together.

use std::ops::Range;
use std::sync::Mutex;
use std::{ptr, slice};

use super::Shared;
use super::map::pieces;
use super::runner::{Runner, tile_items};
use crate::Result;
use crate::tensor::HostBuffer;
use crate::util::lock;

/// Kept and dropped items tend to come in runs, so this many flags are looked at together.
const FLAGS: usize = 16;

/// Gives the number of values that were kept.
///
/// # Safety
///
/// As for `cpu::launch`, and `out` is its output.
pub(super) unsafe fn run(runner: &Runner<'_>, out: *mut u8) -> Result<usize> {
    let (first, size, out) = (runner.launch.items.start, runner.launch.size(), Shared(out));
    let (most, segments) = (tile_items(size + 1), Mutex::new(Vec::<Range<usize>>::new()));
    runner.deal(6, runner.launch.items.len(), runner.grain(), &|claims| {
        let tile = HostBuffer::scratch(most * (size + 1))?;
        let (values, flags) = (tile.ptr(), tile.ptr().wrapping_add(most * size));
        let (mut segment, mut reached) = (0..0, 0);
        runner.with_worker(|worker| {
            claims.flat_map(|claim| pieces(claim, most)).try_for_each(|items| {
                if std::mem::replace(&mut reached, items.end) != items.start {
                    lock(&segments).push(std::mem::replace(&mut segment, items.start..items.start));
                }
                // SAFETY: the scheduler hands each item to one thread, and a segment is no longer than its
                // items, whose places in the output are therefore this thread's.
                unsafe {
                    worker.fill(first + items.start..first + items.end, values, flags, 0)?;
                    segment.end += pack(
                        values,
                        slice::from_raw_parts(flags, items.len()),
                        out.at(segment.end * size),
                        size,
                    );
                }
                Ok(())
            })
        })?;
        lock(&segments).push(segment);
        Ok(())
    })?;
    let mut segments = lock(&segments);
    segments.sort_unstable_by_key(|segment| segment.start);
    Ok(segments.iter().fold(0, |kept, segment| {
        if kept < segment.start {
            // SAFETY: the threads have ended, and the segment moves toward the start of the output.
            unsafe { ptr::copy(out.at(segment.start * size), out.at(kept * size), segment.len() * size) };
        }
        kept + segment.len()
    }))
}

/// Copies the values whose flag is 1, and counts them.
///
/// # Safety
///
/// Both sides have room for a value for each flag, and a flag is 0 or 1.
unsafe fn pack(values: *const u8, flags: &[u8], to: *mut u8, size: usize) -> usize {
    /// Inlined for each common size, so that the copy of one element is a move and not a call.
    #[inline(always)]
    unsafe fn sized(values: *const u8, flags: &[u8], to: *mut u8, size: usize) -> usize {
        let mut kept = 0;
        for (group, flags) in flags.chunks(FLAGS).enumerate().filter(|(_, flags)| **flags != [0; FLAGS]) {
            // SAFETY: no more have been kept than have been looked at. A dropped value is written over.
            unsafe {
                let values = values.add(group * FLAGS * size);
                if *flags == [1; FLAGS] {
                    ptr::copy_nonoverlapping(values, to.add(kept * size), FLAGS * size);
                    kept += FLAGS;
                    continue;
                }
                for (i, &flag) in flags.iter().enumerate() {
                    ptr::copy_nonoverlapping(values.add(i * size), to.add(kept * size), size);
                    kept += usize::from(flag);
                }
            }
        }
        kept
    }
    // SAFETY: the caller vouches for both sides.
    unsafe {
        match size {
            1 => sized(values, flags, to, 1),
            2 => sized(values, flags, to, 2),
            4 => sized(values, flags, to, 4),
            8 => sized(values, flags, to, 8),
            12 => sized(values, flags, to, 12),
            16 => sized(values, flags, to, 16),
            24 => sized(values, flags, to, 24),
            _ => sized(values, flags, to, size),
        }
    }
}
