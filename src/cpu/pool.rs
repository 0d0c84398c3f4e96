//! Where helper threads come from.

use std::error::Error as _;
use std::panic;
use std::sync::{Arc, LazyLock, Mutex};

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::job::Job;
use crate::util::lock;

/// The threads that help one launch.
pub(super) struct Pool {
    board: Arc<Board>,
    /// How many threads run the launch, the caller among them.
    pub threads: usize,
}

/// The calls for help in one pool.
///
/// rayon cannot take a job back, and a busy pool may not get to ours for long. So a helper is not tied to a
/// launch: when it starts it takes whichever call is open then. The helpers in rayon's queues are thus never more
/// than the calls that were open at one time.
#[derive(Default)]
struct Board {
    /// `None` stands for rayon's current pool: the enclosing one, else the global one.
    own: Option<ThreadPool>,
    state: Mutex<Calls>,
}

#[derive(Default)]
struct Calls {
    /// Each job that wants a helper, with the home range for it.
    open: Vec<(Arc<Job>, usize)>,
    /// The helpers that have been spawned, and have not started.
    waiting: usize,
}

impl Pool {
    /// rayon sizes its global pool by CPU quotas and affinity. An enclosing pool is never exceeded.
    pub fn get(wanted: Option<usize>) -> Self {
        static GLOBAL: LazyLock<Arc<Board>> = LazyLock::new(Arc::default);
        // rayon gives a pool no name, but each worker belongs to one.
        thread_local!(static ENCLOSING: Arc<Board> = Arc::default());
        let current = threads(None);
        let threads = wanted.unwrap_or(current);
        if rayon::current_thread_index().is_some() {
            return Self {
                board: ENCLOSING.try_with(Arc::clone).unwrap_or_default(),
                threads: threads.min(current),
            };
        }
        match (threads > current).then(|| larger(threads)).flatten() {
            Some(board) => Self { board, threads },
            None => Self { board: Arc::clone(&GLOBAL), threads: threads.min(current) },
        }
    }

    /// Asks for a helper that starts on that home range of the job.
    pub fn call(&self, job: &Arc<Job>, home: usize) {
        let mut calls = lock(&self.board.state);
        calls.open.push((Arc::clone(job), home));
        if calls.waiting >= calls.open.len() {
            return;
        }
        calls.waiting += 1;
        drop(calls);
        let board = Arc::clone(&self.board);
        match &self.board.own {
            Some(pool) => pool.spawn(move || board.answer()),
            None => rayon::spawn(move || board.answer()),
        }
    }

    /// Takes back the job's calls that no helper has answered. It makes no more.
    pub fn withdraw(&self, job: &Job) {
        lock(&self.board.state).open.retain(|(other, _)| !std::ptr::eq(&**other, job));
    }
}

impl Board {
    fn answer(&self) {
        let call = {
            let mut calls = lock(&self.state);
            calls.waiting -= 1;
            (!calls.open.is_empty()).then(|| calls.open.remove(0))
        };
        if let Some((job, home)) = call {
            job.help(home);
        }
    }
}

/// A pool for launches that ask for more threads than the global one has, if the system grants them.
fn larger(threads: usize) -> Option<Arc<Board>> {
    /// The pool, and the least size that was refused, which is too slow to ask for at every launch.
    static LARGER: Mutex<(Option<Arc<Board>>, usize)> = Mutex::new((None, usize::MAX));
    let (board, refused) = &mut *lock(&LARGER);
    let size = board.as_ref().and_then(|board| board.own.as_ref()).map_or(0, ThreadPool::current_num_threads);
    if size < threads {
        let builder = ThreadPoolBuilder::new().num_threads(threads).thread_name(|i| format!("parlane-{i}"));
        let Some(pool) = (threads < *refused).then(|| builder.build().ok()).flatten() else {
            *refused = threads.min(*refused);
            return None;
        };
        *board = Some(Arc::new(Board { own: Some(pool), state: Mutex::default() }));
    }
    board.clone()
}

/// The threads of rayon's current pool, or 1 if the system has refused the global one its threads.
fn current_threads() -> usize {
    /// Any other call would start that pool too, and panic if it cannot. Only a refusal has a source, and only
    /// the first attempt learns of it, which may have been the application's.
    static HAS_GLOBAL: LazyLock<bool> = LazyLock::new(|| {
        !ThreadPoolBuilder::new().build_global().is_err_and(|error| error.source().is_some())
            && panic::catch_unwind(rayon::current_num_threads).is_ok()
    });
    if rayon::current_thread_index().is_some() || *HAS_GLOBAL { rayon::current_num_threads() } else { 1 }
}

/// How many threads a launch asks for. A forked child has lost the pool's, and runs on its own.
pub(crate) fn threads(wanted: Option<usize>) -> usize {
    crate::fork::watch();
    if crate::fork::is_child() { 1 } else { wanted.unwrap_or_else(current_threads) }
}
