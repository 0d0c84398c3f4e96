//! Where helper threads come from.

use std::sync::{Arc, Mutex, PoisonError};

use rayon::{ThreadPool, ThreadPoolBuilder};

/// The threads that help one launch.
pub(super) struct Pool {
    /// `None` stands for rayon's current pool: the enclosing one, else the global one.
    own: Option<Arc<ThreadPool>>,
    /// How many threads run the launch, the caller among them.
    pub threads: usize,
}

impl Pool {
    /// rayon sizes its global pool by CPU quotas and affinity. An enclosing pool is never exceeded.
    pub fn get(wanted: Option<usize>) -> Self {
        let current = threads(None);
        let threads = wanted.unwrap_or(current);
        let own =
            (threads > current && rayon::current_thread_index().is_none()).then(|| larger(threads)).flatten();
        Self { threads: if own.is_some() { threads } else { threads.min(current) }, own }
    }

    pub fn spawn(&self, helper: impl FnOnce() + Send + 'static) {
        match &self.own {
            Some(pool) => pool.spawn(helper),
            None => rayon::spawn(helper),
        }
    }
}

/// A pool for launches that ask for more threads than the global one has, if the system grants them.
fn larger(threads: usize) -> Option<Arc<ThreadPool>> {
    static POOL: Mutex<Option<Arc<ThreadPool>>> = Mutex::new(None);
    let mut pool = POOL.lock().unwrap_or_else(PoisonError::into_inner);
    if pool.as_ref().is_none_or(|pool| pool.current_num_threads() < threads) {
        let builder = ThreadPoolBuilder::new().num_threads(threads).thread_name(|i| format!("parlane-{i}"));
        *pool = Some(Arc::new(builder.build().ok()?));
    }
    pool.clone()
}

/// How many threads a launch asks for. A forked child has lost the pool's, and runs on its own.
pub(crate) fn threads(wanted: Option<usize>) -> usize {
    crate::fork::watch();
    if crate::fork::is_child() { 1 } else { wanted.unwrap_or_else(rayon::current_num_threads) }
}
