//! The state that a caller shares with its helpers.

use std::any::Any;
use std::ops::Range;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use super::pool::Pool;
use super::schedule::{Body, Claims};
use crate::{Error, Result};

/// Set in `Job::helping` once the caller has left. No helper enters after that.
const CLOSED: usize = 1 << (usize::BITS - 1);

/// How long the caller spins for a helper's last chunk before it sleeps. Being woken costs about
/// as much.
const SPIN: Duration = Duration::from_micros(50);

/// The rest of one thread's share, on a cache line of its own.
#[repr(align(128))]
struct Home {
    next: AtomicUsize,
    end: usize,
}

enum Failure {
    Error(Error),
    Panic(Box<dyn Any + Send>),
}

/// A range of items, split into a home range for each thread.
pub(super) struct Job {
    homes: Box<[Home]>,
    pool: Pool,
    /// Valid until `finish` returns. Only a helper that has entered may call it.
    body: *const Body<'static>,
    /// The number of helpers that have entered and not left, and the bit `CLOSED`.
    helping: AtomicUsize,
    caller: Thread,
    stopped: AtomicBool,
    failure: Mutex<Option<Failure>>,
    pub grain: usize,
}

// SAFETY: the one raw pointer is to a `Sync` closure; the other fields are `Send` and `Sync`.
unsafe impl Send for Job {}
// SAFETY: as for `Send`.
unsafe impl Sync for Job {}

impl Job {
    /// Calls helpers in, to run `body` on what the caller does not get to.
    ///
    /// # Safety
    ///
    /// The caller calls `finish` before the borrow of `body` ends, also if it unwinds.
    pub unsafe fn start(items: Range<usize>, grain: usize, pool: Pool, body: &Body<'_>) -> Arc<Self> {
        let share = items.len().div_ceil(pool.threads).next_multiple_of(grain);
        let homes = (items.clone().step_by(share))
            .map(|start| Home { next: AtomicUsize::new(start), end: items.end.min(start + share) });
        let job = Arc::new(Self {
            homes: homes.collect(),
            pool,
            // SAFETY: only the lifetime changes, and `finish` ends all use before it does.
            body: unsafe { std::mem::transmute::<&Body<'_>, *const Body<'static>>(body) },
            helping: AtomicUsize::new(0),
            caller: thread::current(),
            stopped: AtomicBool::new(false),
            failure: Mutex::new(None),
            grain,
        });
        job.call_helpers(0);
        job
    }

    /// Waking a thread takes microseconds, so each thread wakes just two more.
    fn call_helpers(self: &Arc<Self>, home: usize) {
        for child in (2 * home + 1..=2 * home + 2).filter(|&child| child < self.homes.len()) {
            self.pool.call(self, child);
        }
    }

    pub fn help(self: Arc<Self>, home: usize) {
        let enter = |helping: usize| (helping & CLOSED == 0).then_some(helping + 1);
        if self.helping.try_update(Ordering::Acquire, Ordering::Relaxed, enter).is_err() {
            return;
        }
        self.note(panic::catch_unwind(AssertUnwindSafe(|| {
            self.call_helpers(home);
            // SAFETY: this helper has entered, so `finish` is not done and the body is alive.
            let body = unsafe { &*self.body };
            body(&mut Claims::helping(Arc::clone(&self), home))
        })));
        if self.helping.fetch_sub(1, Ordering::Release) == CLOSED + 1 {
            self.caller.unpark();
        }
    }

    /// Takes up to `count` items, from `*home` or else from the next range that has any left.
    pub fn claim(&self, home: &mut usize, count: usize) -> Option<Range<usize>> {
        for _ in 0..self.homes.len() {
            if self.stopped.load(Ordering::Relaxed) {
                break;
            }
            let Home { next, end } = &self.homes[*home];
            // A quarter of what is left at most, so that the last chunks are small and balance.
            let after = |start: usize| {
                (start + count.min((end - start).div_ceil(4)).next_multiple_of(self.grain)).min(*end)
            };
            let advance = |start: usize| (start < *end).then(|| after(start));
            if let Ok(start) = next.try_update(Ordering::Relaxed, Ordering::Relaxed, advance) {
                return Some(start..after(start));
            }
            *home = (*home + 1) % self.homes.len();
        }
        None
    }

    /// Keeps the first failure, and stops the other threads at their next claim.
    fn note(&self, outcome: thread::Result<Result<()>>) {
        let failure = match outcome {
            Ok(Ok(())) => return,
            Ok(Err(error)) => Failure::Error(error),
            Err(payload) => Failure::Panic(payload),
        };
        self.stopped.store(true, Ordering::Relaxed);
        let mut first = self.failure.lock().unwrap_or_else(PoisonError::into_inner);
        match *first {
            None => *first = Some(failure),
            // Dropping a panic's payload may panic again, where nothing would catch it.
            Some(_) => {
                panic::catch_unwind(AssertUnwindSafe(|| drop(failure))).unwrap_or_else(std::mem::forget)
            }
        }
    }

    /// Waits for the helpers that have entered, and for no others.
    ///
    /// The caller runs no other rayon job meanwhile, since that job would find the caller's locks
    /// held.
    pub fn finish(&self, own: thread::Result<Result<()>>) -> Result<()> {
        self.note(own);
        if self.helping.fetch_or(CLOSED, Ordering::Acquire) != 0 {
            let since = Instant::now();
            while self.helping.load(Ordering::Acquire) != CLOSED {
                if since.elapsed() < SPIN { std::hint::spin_loop() } else { thread::park() }
            }
        }
        self.pool.withdraw(self);
        let failure = self.failure.lock().unwrap_or_else(PoisonError::into_inner).take();
        match failure {
            None => Ok(()),
            Some(Failure::Error(error)) => Err(error),
            Some(Failure::Panic(payload)) => panic::resume_unwind(payload),
        }
    }
}
