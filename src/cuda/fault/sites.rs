//! The word in which a kernel says where it faulted: the site above `ITEM_BITS`, and the item below.

use std::sync::Mutex;

use crate::Error;
use crate::kernel::Def;
use crate::util::lock;

/// This limits a launch on a GPU.
pub(in crate::cuda) const ITEM_BITS: u32 = 44;

/// Every fault site of the kernels compiled so far. They are numbered from 1, so that no fault's word is 0.
static SITES: Mutex<Vec<(&'static Def, usize)>> = Mutex::new(Vec::new());

/// The number of the kernel's first site.
pub(in crate::cuda) fn register(def: &'static Def) -> u64 {
    let mut sites = lock(&SITES);
    let first = sites.iter().position(|&(known, _)| std::ptr::eq(known, def));
    1 + first.unwrap_or_else(|| {
        sites.extend((0..def.sites.len()).map(|site| (def, site)));
        sites.len() - def.sites.len()
    }) as u64
}

pub(super) fn explain(word: u64) -> Error {
    let (def, site) = lock(&SITES)[(word >> ITEM_BITS) as usize - 1];
    def.fault(site, (word & ((1 << ITEM_BITS) - 1)) as usize)
}
