//! Notices that this process is a forked child, which has none of its parent's other threads.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

static IS_CHILD: AtomicBool = AtomicBool::new(false);

/// Call this before starting what a fork would break: a thread pool, or CUDA.
pub(crate) fn watch() {
    // Not a `Once`: a child that is forked while one is running would wait for ever.
    static WATCHING: AtomicBool = AtomicBool::new(false);
    if !WATCHING.load(Relaxed) && !WATCHING.swap(true, Relaxed) {
        #[cfg(unix)]
        {
            extern "C" fn in_child() {
                IS_CHILD.store(true, Relaxed);
            }
            // SAFETY: the handler only stores to an atomic, which is allowed right after a fork.
            unsafe { libc::pthread_atfork(None, None, Some(in_child)) };
        }
    }
}

/// Whether the process was forked after a call of `watch`.
#[inline]
pub(crate) fn is_child() -> bool {
    IS_CHILD.load(Relaxed)
}
