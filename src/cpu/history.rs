//! Remembers how long an item of each kernel took last time.
//!
//! It only guides when helpers are called in, so entries may overwrite each other.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Each entry holds a tag of its key in the high half, and an `f32` in the low.
static TABLE: [AtomicU64; 512] = [const { AtomicU64::new(0) }; 512];

fn slot(key: usize) -> (&'static AtomicU64, u64) {
    let hash = (key as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (&TABLE[(hash >> 55) as usize], (hash >> 23) as u32 as u64 | 1)
}

/// The nanoseconds for one item, if they are on record.
pub(super) fn recall(key: usize) -> Option<f32> {
    let (slot, tag) = slot(key);
    let entry = slot.load(Relaxed);
    (entry >> 32 == tag).then(|| f32::from_bits(entry as u32))
}

pub(super) fn record(key: usize, nanos_per_item: f32) {
    let (slot, tag) = slot(key);
    slot.store(tag << 32 | u64::from(nanos_per_item.to_bits()), Relaxed);
}
