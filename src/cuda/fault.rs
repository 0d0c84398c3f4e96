//! Brings faults from a GPU to the call that waits for the results.
//!
//! Each buffer and each stream has a record in device memory (`pl::Record` in `launch.cuh`). A
//! faulting item marks those of its outputs and its stream, and a later launch passes the marks of
//! its inputs on to its outputs. So the host keeps no list of launches in flight.

use std::collections::BTreeSet;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use super::driver::call;
use super::queue::Queue;
use crate::kernel::Def;
use crate::util::lock;
use crate::{Error, Result};

pub(super) const RECORD_BYTES: usize = 16;
/// A record has this many bits for the item, which limits a launch on a GPU.
pub(super) const ITEM_BITS: u32 = 44;

/// Every fault site of the kernels compiled so far. A record names one by its index.
static SITES: Mutex<Vec<(&'static Def, usize)>> = Mutex::new(Vec::new());
/// The launches whose fault a caller has been told of. It is told once, by the first call to see it.
static REPORTED: Mutex<BTreeSet<u64>> = Mutex::new(BTreeSet::new());

/// The index of the kernel's first site.
pub(super) fn register(def: &'static Def) -> u64 {
    let mut sites = lock(&SITES);
    let first = sites.iter().position(|&(known, _)| std::ptr::eq(known, def));
    first.unwrap_or_else(|| {
        sites.extend((0..def.sites.len()).map(|site| (def, site)));
        sites.len() - def.sites.len()
    }) as u64
}

/// A number for a launch, above those of all before it.
pub(super) fn next_serial() -> u64 {
    static SERIAL: AtomicU64 = AtomicU64::new(1);
    SERIAL.fetch_add(1, Ordering::Relaxed)
}

/// The error for a record's second word.
pub(super) fn explain(detail: u64) -> Error {
    let (def, site) = lock(&SITES)[(detail >> ITEM_BITS) as usize];
    def.fault(site, (detail & ((1 << ITEM_BITS) - 1)) as usize)
}

/// The host's handle on a record.
pub(super) struct Record {
    pub address: u64,
    /// Whether a launch since the last check may have marked it.
    suspect: AtomicBool,
    /// Launches before this one were those of an earlier user.
    since: AtomicU64,
}

impl Record {
    pub fn new(address: u64) -> Self {
        Self { address, suspect: AtomicBool::new(false), since: AtomicU64::new(1) }
    }

    #[inline]
    pub fn is_suspect(&self) -> bool {
        self.suspect.load(Ordering::Acquire)
    }

    /// Call this once a launch that may mark the record is in its stream.
    #[inline]
    pub fn suspect(&self) {
        self.suspect.store(true, Ordering::Release);
    }

    /// Disregards the launches so far.
    pub fn forget(&self) {
        self.since.store(next_serial(), Ordering::Relaxed);
    }

    /// Its two words, after the work in `queue`.
    pub fn read(&self, queue: &Queue) -> Result<[u64; 2]> {
        let mut words = [0u64; 2];
        // SAFETY: the record is alive, and the wait ends the use of `words`.
        unsafe {
            call!(cuMemcpyAsync(
                words.as_mut_ptr().expose_provenance() as u64,
                self.address,
                RECORD_BYTES,
                queue.handle()
            ))?;
            call!(cuStreamSynchronize(queue.handle()))?;
        }
        Ok(words)
    }

    /// Reports a fault that the work in `queue` leaves in the record. It waits only if there may be one.
    pub fn check(&self, queue: &Queue) -> Result<()> {
        if !self.suspect.swap(false, Ordering::AcqRel) {
            return Ok(());
        }
        match self.read(queue)? {
            [launch, detail]
                if launch >= self.since.load(Ordering::Relaxed) && lock(&REPORTED).insert(launch) =>
            {
                Err(explain(detail))
            }
            _ => Ok(()),
        }
    }
}
