//! Sets of launches that are pending or have faulted, and the rules for whom a fault is reported to.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::ledger::{Entry, Launch, Page, Standing};
use crate::Result;
use crate::caller::Caller;

/// A set with more faults than this is thinned.
const MOST_FAULTS: u32 = 256;

/// What a piece of work does with a buffer.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::cuda) enum Touch {
    Read,
    /// It reads and writes.
    Update,
    /// It writes a part, and reads nothing.
    Write,
    /// It writes every element, and reads nothing.
    Overwrite,
}

impl Touch {
    /// What is known of work that may have failed half-way.
    #[inline]
    pub fn if_done(self, is_done: bool) -> Self {
        if self == Self::Overwrite && !is_done { Self::Write } else { self }
    }

    pub fn reads(self) -> bool {
        matches!(self, Self::Read | Self::Update)
    }

    pub fn writes(self) -> bool {
        self != Self::Read
    }
}

/// A mask for each page, in the order of the pages.
#[derive(Clone, Default)]
pub(in crate::cuda) struct Suspects(Vec<(Arc<Page>, u64)>);

impl Suspects {
    pub const fn new() -> Self {
        Self(Vec::new())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn add(&mut self, entry: &Entry) {
        self.add_mask(&entry.page, 1 << entry.slot);
    }

    fn add_mask(&mut self, page: &Arc<Page>, mask: u64) {
        match self.0.binary_search_by_key(&page.number, |(known, _)| known.number) {
            Ok(place) => self.0[place].1 |= mask,
            Err(place) => self.0.insert(place, (Arc::clone(page), mask)),
        }
    }

    pub fn merge(&mut self, other: &Self) {
        other.0.iter().for_each(|(page, mask)| self.add_mask(page, *mask));
    }

    /// Keeps the launches in the mask that `keep` gives for each page.
    fn retain(&mut self, mut keep: impl FnMut(&Page, u64) -> u64) {
        self.0.retain_mut(|(page, mask)| {
            *mask = keep(page, *mask);
            *mask != 0
        });
    }

    /// Drops the launches that some `refresh` has found clean.
    pub fn prune(&mut self) {
        self.retain(Page::suspects);
    }

    /// Drops the launches whose tickets are done, and that have not faulted.
    pub fn refresh(&mut self) {
        self.0.iter().for_each(|(page, _)| page.refresh());
        self.prune();
    }

    /// For a GPU's own set: also drops the faults that no wait will report any more.
    pub fn settle(&mut self) {
        self.refresh();
        self.retain(|page, mask| match page.ended_in_faults(mask) {
            0 => mask,
            faults => {
                mask & !page.thinned.load(Relaxed) & !page.faults(faults, |launch, _| launch.is_settled())
            }
        });
        self.thin();
    }

    /// Keeps a loop that faults at every step from growing the set for ever. Of the faults with one origin, the
    /// first and the latest stand for those between them.
    pub fn thin(&mut self) {
        let faults = self.0.iter().map(|(page, mask)| page.ended_in_faults(*mask).count_ones());
        if faults.sum::<u32>() <= MOST_FAULTS {
            return;
        }
        let (mut ends, mut ended) = (HashMap::new(), Vec::new());
        for (place, (page, mask)) in self.0.iter().enumerate() {
            ended.push(page.faults(page.ended_in_faults(*mask), |launch, page| {
                ends.entry(page.origin(launch)).or_insert([(place, launch.slot); 2])[1] =
                    (place, launch.slot);
                true
            }));
        }
        ends.into_values().flatten().for_each(|(place, slot)| ended[place] &= !(1 << slot));
        let mut between = ended.into_iter();
        self.retain(|page, mask| {
            let between = between.next().expect("each page has one");
            // No read of this buffer will give them now, so no wait may be left to.
            page.thinned.fetch_or(between, Relaxed);
            mask & !between
        });
    }

    /// Counts every fault as given to the caller.
    pub fn excuse(&self) {
        while self.report_to_reader().is_err() {}
    }

    /// For a buffer whose contents are gone. Its faults stay only to reach those who have yet to hear of them.
    pub fn recover(&mut self) {
        self.retain(|page, mask| match page.known_faults(mask) {
            0 => mask,
            faults => {
                let caller = Caller::current();
                let is_handled = |launch: &mut Launch, _: &Page| {
                    let knows = launch.standing(&caller) >= Standing::Warned;
                    if knows {
                        launch.raise(&caller, Standing::Recovered);
                    }
                    knows || launch.is_known && !launch.launcher.is(&caller)
                };
                mask & !page.faults(faults, is_handled)
            }
        });
    }

    /// For a read: the first fault that the caller has not been given.
    pub fn report_to_reader(&self) -> Result<()> {
        self.report(|launch, caller| launch.standing(caller) < Standing::Told)
    }

    /// For the run of a graph: the first fault that no error has told or warned the caller of.
    pub fn report_news(&self) -> Result<()> {
        self.report(|launch, caller| launch.standing(caller) == Standing::Unaware)
    }

    /// For a wait on one use of a queue, or on all: the first fault that is the caller's own, or that nobody has had.
    pub fn report_to_waiter(&self, lease: Option<u64>) -> Result<()> {
        self.report(|launch, caller| {
            lease.is_none_or(|lease| lease == launch.lease)
                && launch.standing(caller) < Standing::Recovered
                && (launch.launcher.is(caller) || !launch.is_known)
        })
    }

    fn report(&self, is_due: impl Fn(&Launch, &Caller) -> bool) -> Result<()> {
        let (caller, mut error) = (Caller::current(), None);
        for (page, mask) in &self.0 {
            let faults = page.faults(*mask, |launch, page| {
                if is_due(launch, &caller) {
                    launch.raise(&caller, if error.is_none() { Standing::Told } else { Standing::Warned });
                    error.get_or_insert_with(|| page.error(launch));
                }
                true
            });
            page.note_seen(faults);
        }
        error.map_or(Ok(()), Err)
    }
}

impl PartialEq for Suspects {
    fn eq(&self, other: &Self) -> bool {
        let key = |(page, mask): &(Arc<Page>, u64)| (page.number, *mask);
        self.0.iter().map(key).eq(other.0.iter().map(key))
    }
}
