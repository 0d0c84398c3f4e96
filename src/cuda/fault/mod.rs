//! Brings faults from a GPU to the calls that wait for the results.
//!
//! A trap would end the context, so a faulting item only writes a word of pinned memory: the *slot* of its launch
//! (`ledger`). The host knows which buffers each launch read and wrote. So each buffer has a set of *suspects*:
//! the launches that its contents depend on, and that are pending or have faulted. A read waits, and then looks
//! at their slots.
//!
//! A fault is remembered, with who has been told of it, for as long as it is in any set. Sets that grow large are
//! thinned.

mod ledger;
mod sites;
mod suspects;

pub(super) use ledger::{Entry, Ledger};
pub(super) use sites::{ITEM_BITS, register};
pub(super) use suspects::{Suspects, Touch};
