//! The launches that can fault, each with its slot. They come in pages, so that a set of them is a few masks.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use super::sites;
use crate::caller::{Caller, CallerId};
use crate::cuda::driver::{fetch, sys};
use crate::cuda::queue::Ticket;
use crate::util::lock;
use crate::{Error, Result};

/// A mask has a bit for each.
const SLOTS: usize = u64::BITS as usize;
/// Pinning memory is slow, so this many pages are pinned at once.
const PAGES_AT_ONCE: usize = 128;

type Slots = [AtomicU64; SLOTS];

/// Pinned memory that no page has. It is never freed.
static SPARE: Mutex<Vec<&'static Slots>> = Mutex::new(Vec::new());

pub(super) struct Page {
    /// Later pages have higher numbers.
    pub number: u64,
    slots: &'static Slots,
    /// The slots that are known to stay empty.
    clean: AtomicU64,
    /// Those of launches that may still be running.
    pending: AtomicU64,
    /// Those that a report has seen a fault in, whether or not they are known to have ended.
    seen: AtomicU64,
    /// Those whose fault a later one stands for: see `Suspects::thin`.
    pub thinned: AtomicU64,
    /// The launches that are not clean.
    launches: Mutex<Vec<Launch>>,
}

pub(super) struct Launch {
    pub slot: usize,
    ticket: Ticket,
    /// Which use of its queue it was in: see `Queue::lease`.
    pub lease: u64,
    pub launcher: CallerId,
    /// The name of its node, in a graph.
    node: Option<String>,
    /// Whether any caller has had an error for its fault.
    pub is_known: bool,
    callers: Vec<(CallerId, Standing)>,
}

/// What a caller knows of a fault. It only ever rises.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Standing {
    Unaware,
    /// It has been given another fault, by a call that this one would have failed too.
    Warned,
    /// And it has since overwritten or dropped what this one spoiled. Only a read can still give it this one.
    Recovered,
    Told,
}

/// The slot of one launch.
pub(in crate::cuda) struct Entry {
    pub(super) page: Arc<Page>,
    pub(super) slot: usize,
}

/// Hands out slots.
pub(in crate::cuda) struct Ledger {
    page: Option<Arc<Page>>,
    next: usize,
}

impl Ledger {
    /// A slot that is empty. Some GPU's context is current.
    pub fn reserve() -> Result<Entry> {
        static LEDGER: Mutex<Ledger> = Mutex::new(Ledger { page: None, next: SLOTS });
        let ledger = &mut *lock(&LEDGER);
        if ledger.next == SLOTS {
            let number = ledger.page.as_ref().map_or(0, |page| page.number + 1);
            *ledger = Self { page: Some(Arc::new(Page::new(number)?)), next: 0 };
        }
        ledger.next += 1;
        Ok(Entry { page: ledger.page.clone().expect("it was just made, if need be"), slot: ledger.next - 1 })
    }
}

impl Entry {
    /// Where a kernel writes the slot. With unified addressing that is the host's address, on every GPU.
    pub fn address(&self) -> u64 {
        self.page.slots[self.slot].as_ptr().expose_provenance() as u64
    }

    /// A number that no other launch has, and that is not 0.
    pub fn serial(&self) -> u64 {
        self.page.number * SLOTS as u64 + self.slot as u64 + 1
    }

    /// Call this once the launch is in its stream, and before it joins any set.
    pub fn launched(&self, ticket: Ticket) {
        self.add(ticket, None);
    }

    /// Enters the fault of a graph's node, whose run has ended.
    pub fn faulted(&self, ticket: Ticket, word: u64, node: &str) {
        self.page.slots[self.slot].store(word, Relaxed);
        self.add(ticket, Some(node.to_owned()));
    }

    fn add(&self, ticket: Ticket, node: Option<String>) {
        let (slot, lease, launcher) = (self.slot, ticket.queue.lease(), Caller::current().id());
        let mut launches = lock(&self.page.launches);
        launches.push(Launch { slot, ticket, lease, launcher, node, is_known: false, callers: Vec::new() });
        self.page.pending.fetch_or(1 << slot, Relaxed);
    }
}

impl Page {
    fn new(number: u64) -> Result<Self> {
        let mut spare = lock(&SPARE);
        if spare.is_empty() {
            let flags = sys::CU_MEMHOSTALLOC_PORTABLE | sys::CU_MEMHOSTALLOC_DEVICEMAP;
            // SAFETY: a context is current. The block is aligned to a page of memory, is cleared here, and is
            // never freed.
            spare.extend(unsafe {
                let first =
                    fetch!(cuMemHostAlloc(PAGES_AT_ONCE * size_of::<Slots>(), flags))?.cast::<Slots>();
                first.write_bytes(0, PAGES_AT_ONCE);
                std::slice::from_raw_parts(first, PAGES_AT_ONCE)
            });
        }
        let slots = spare.pop().expect("some were just added");
        slots.iter().for_each(|slot| slot.store(0, Relaxed));
        let launches = Mutex::new(Vec::with_capacity(SLOTS));
        Ok(Self {
            number,
            slots,
            clean: 0.into(),
            pending: 0.into(),
            seen: 0.into(),
            thinned: 0.into(),
            launches,
        })
    }

    /// Those of the launches that are pending or have faulted, as of the last `refresh`.
    pub fn suspects(&self, mask: u64) -> u64 {
        mask & !self.clean.load(Relaxed)
    }

    /// Forgets the launches that are known to have ended without a fault.
    pub fn refresh(&self) {
        if self.pending.load(Relaxed) == 0 {
            return;
        }
        let (mut launches, mut ended, mut clean) = (lock(&self.launches), 0, 0);
        launches.retain(|launch| {
            // The slot is read second, so that it is final if the launch has ended.
            let has_ended = launch.ticket.is_done();
            let is_clean = has_ended && self.slots[launch.slot].load(Relaxed) == 0;
            ended |= u64::from(has_ended) << launch.slot;
            clean |= u64::from(is_clean) << launch.slot;
            !is_clean
        });
        self.clean.fetch_or(clean, Relaxed);
        self.pending.fetch_and(!ended, Relaxed);
        // A fault can keep its page for long.
        if ended >> (SLOTS - 1) == 1 {
            launches.shrink_to_fit();
        }
    }

    /// Visits those of the launches that have faulted, and gives the mask of those for which `visit` says true.
    pub fn faults(&self, mask: u64, mut visit: impl FnMut(&mut Launch, &Self) -> bool) -> u64 {
        let mut launches = lock(&self.launches);
        let has_faulted =
            |launch: &&mut Launch| mask >> launch.slot & 1 == 1 && self.slots[launch.slot].load(Relaxed) != 0;
        launches
            .iter_mut()
            .filter(has_faulted)
            .fold(0, |chosen, launch| chosen | u64::from(visit(launch, self)) << launch.slot)
    }

    /// Those of the launches that are known to have ended, and with a fault.
    pub fn ended_in_faults(&self, mask: u64) -> u64 {
        self.suspects(mask) & !self.pending.load(Relaxed)
    }

    /// Those of the launches that are known to have faulted.
    pub fn known_faults(&self, mask: u64) -> u64 {
        self.ended_in_faults(mask) | mask & self.seen.load(Relaxed)
    }

    pub fn note_seen(&self, mask: u64) {
        self.seen.fetch_or(mask, Relaxed);
    }

    /// What faults have in common that repeat each other: the site, the queue, and the launcher if that lives.
    pub fn origin(&self, launch: &Launch) -> [usize; 3] {
        let site = self.slots[launch.slot].load(Relaxed) >> sites::ITEM_BITS;
        [site as usize, std::ptr::from_ref(launch.ticket.queue).addr(), launch.launcher.number()]
    }

    pub fn error(&self, launch: &Launch) -> Error {
        let error = sites::explain(self.slots[launch.slot].load(Relaxed));
        launch.node.iter().fold(error, |error, name| error.in_node(name))
    }
}

impl Drop for Page {
    /// Its GPU's set holds a page until all its launches have ended, so no kernel will write these slots.
    fn drop(&mut self) {
        lock(&SPARE).push(self.slots);
    }
}

impl Launch {
    pub fn standing(&self, caller: &Caller) -> Standing {
        self.callers.iter().find(|(id, _)| id.is(caller)).map_or(Standing::Unaware, |&(_, standing)| standing)
    }

    pub fn raise(&mut self, caller: &Caller, standing: Standing) {
        if standing > self.standing(caller) {
            self.callers.retain(|(id, _)| !id.is(caller) && !id.has_ended());
            self.callers.push((caller.id(), standing));
            self.is_known |= standing >= Standing::Recovered;
        }
    }

    /// Whether no wait for a stream or a device will have to report its fault any more.
    pub fn is_settled(&self) -> bool {
        let is_launcher = |id: &CallerId| id.is_same(&self.launcher);
        self.is_known && self.launcher.has_ended()
            || self.callers.iter().any(|(id, standing)| is_launcher(id) && *standing >= Standing::Recovered)
    }
}
