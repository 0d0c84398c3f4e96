//! On whose behalf a thread works. A fault on a GPU is reported to each caller whom it concerns.

#![cfg_attr(not(feature = "cuda"), allow(dead_code, reason = "only GPU faults wait to be reported"))]

use std::cell::RefCell;
use std::sync::{Arc, Weak};

/// One of the application's threads, with the helpers that parlane runs for it.
#[derive(Clone, Default)]
pub(crate) struct Caller(Arc<()>);

/// Names a caller, and tells whether its thread has ended.
pub(crate) struct CallerId(Weak<()>);

thread_local! {
    static CURRENT: RefCell<Caller> = RefCell::default();
}

impl Caller {
    /// A thread that is ending counts as a new caller each time, and so misses no fault.
    pub fn current() -> Self {
        CURRENT.try_with(|current| current.borrow().clone()).unwrap_or_default()
    }

    /// Runs `body` on this thread, as a helper of the caller.
    pub fn helped_by<R>(&self, body: impl FnOnce() -> R) -> R {
        struct Restore(Option<Caller>);
        impl Drop for Restore {
            fn drop(&mut self) {
                self.0.take().map(|own| CURRENT.replace(own));
            }
        }
        let _restore = Restore(CURRENT.try_with(|current| current.replace(self.clone())).ok());
        body()
    }

    pub fn id(&self) -> CallerId {
        CallerId(Arc::downgrade(&self.0))
    }
}

impl CallerId {
    pub fn is(&self, caller: &Caller) -> bool {
        self.0.as_ptr() == Arc::as_ptr(&caller.0)
    }

    pub fn is_same(&self, other: &Self) -> bool {
        self.0.ptr_eq(&other.0)
    }

    /// A number that no other caller has, or 0 once its thread has ended.
    pub fn number(&self) -> usize {
        if self.has_ended() { 0 } else { self.0.as_ptr().addr() }
    }

    pub fn has_ended(&self) -> bool {
        self.0.strong_count() == 0
    }
}
