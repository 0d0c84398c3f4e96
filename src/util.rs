//! Two conveniences that every part of the runtime uses.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Locks a mutex. A panic leaves nothing that ours guard half changed, so poison is ignored.
#[inline]
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// With the `tracing` feature, enters a span until the end of the block.
macro_rules! span {
    ($($arguments:tt)*) => {
        #[cfg(feature = "tracing")]
        let _span = tracing::debug_span!(target: "parlane", $($arguments)*).entered();
    };
}
pub(crate) use span;
