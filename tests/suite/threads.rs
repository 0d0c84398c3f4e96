//! The CPU scheduler.

use std::collections::HashSet;
use std::sync::atomic::{AtomicU8, AtomicUsize, Ordering::Relaxed};
use std::sync::{Condvar, Mutex, mpsc};
use std::time::Duration;
use std::{panic, thread};

use parlane::{Device, Result, parallel_for, transform};
use rayon::prelude::*;

use crate::common::{Suite, child, stdout};
use crate::tests;

pub fn add(suite: &mut Suite) {
    tests!(suite:
        each_item_runs_once, one_thread_runs_in_order, parlane_threads_sets_the_count, an_enclosing_pool_is_the_limit,
        a_panic_reaches_the_caller, nested_launches_under_a_mutex_finish, the_caller_does_not_wait_for_a_busy_pool,
        uneven_work_is_stolen,
    );
    suite.when(
        cfg!(target_os = "linux"),
        "::threads::an_affinity_mask_of_one_gives_one_thread",
        an_affinity_mask_of_one_gives_one_thread,
    );
    suite.when(cfg!(unix), "::threads::a_forked_child_runs_or_says_why_not", || {
        assert_eq!(stdout(&mut child("fork", &[])), "0");
        Ok(())
    });
    #[cfg(unix)]
    suite.child("fork", launch_after_a_fork);
    suite.child("threads", || println!("{}", threads_used(&Device::cpu()).len()));
}

/// The threads that a launch with plenty of slow items runs on.
fn threads_used(device: &Device) -> HashSet<thread::ThreadId> {
    let seen = Mutex::new(HashSet::new());
    let item = |_: usize| {
        seen.lock().unwrap().insert(thread::current().id());
        thread::sleep(Duration::from_millis(2));
    };
    parallel_for(device, 280, item).unwrap();
    seen.into_inner().unwrap()
}

fn each_item_runs_once() -> Result<()> {
    for threads in [1, 2, 7] {
        for n in [0, 1, 2, 3, 63, 64, 65, 4095, 4097, 1_000_003] {
            let runs: Vec<AtomicU8> = (0..n).map(|_| AtomicU8::new(0)).collect();
            parallel_for(&Device::cpu().with_threads(threads)?, n, |i: usize| {
                _ = runs[i].fetch_add(1, Relaxed)
            })?;
            assert!(runs.iter().all(|runs| runs.load(Relaxed) == 1), "{n} items on {threads} threads");
        }
    }
    Ok(())
}

fn one_thread_runs_in_order() -> Result<()> {
    let (next, caller) = (AtomicUsize::new(0), thread::current().id());
    parallel_for(&Device::cpu().with_threads(1)?, 100_000, |i: usize| {
        assert_eq!((i, thread::current().id()), (next.fetch_add(1, Relaxed), caller));
    })
}

fn parlane_threads_sets_the_count() -> Result<()> {
    for threads in ["1", "2", "7"] {
        assert_eq!(stdout(child("threads", &[]).env("PARLANE_THREADS", threads)), threads);
    }
    Ok(())
}

fn an_affinity_mask_of_one_gives_one_thread() -> Result<()> {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let allowed = status.lines().find_map(|line| line.strip_prefix("Cpus_allowed_list:")).unwrap();
    let first = allowed.trim().split([',', '-']).next().unwrap();
    assert_eq!(stdout(&mut child("threads", &["taskset", "-c", first])), "1");
    Ok(())
}

fn an_enclosing_pool_is_the_limit() -> Result<()> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    let workers: HashSet<_> = pool.broadcast(|_| thread::current().id()).into_iter().collect();
    for device in [Device::cpu(), Device::cpu().with_threads(16)?] {
        assert_eq!(pool.install(|| threads_used(&device)), workers);
    }
    Ok(())
}

fn a_panic_reaches_the_caller() -> Result<()> {
    let device = Device::cpu().with_threads(4)?;
    for bad in [0, 50, 99] {
        let running = AtomicUsize::new(0);
        let item = |i: usize| {
            if i == bad {
                // Unlike `panic!`, this prints nothing.
                panic::resume_unwind(Box::new(i));
            }
            running.fetch_add(1, Relaxed);
            thread::sleep(Duration::from_millis(1));
            running.fetch_sub(1, Relaxed);
        };
        let payload =
            panic::catch_unwind(panic::AssertUnwindSafe(|| parallel_for(&device, 100, item))).unwrap_err();
        assert_eq!((payload.downcast_ref(), running.into_inner()), (Some(&bad), 0));
    }
    Ok(())
}

fn nested_launches_under_a_mutex_finish() -> Result<()> {
    let total = Mutex::new(0);
    (0..64).into_par_iter().try_for_each(|_| {
        let mut total = total.lock().unwrap();
        let mut ones = vec![0u8; 1_000_000];
        transform(&Device::cpu(), &mut ones, |_: usize| 1u8)?;
        *total += ones.iter().map(|&one| usize::from(one)).sum::<usize>();
        Ok::<_, parlane::Error>(())
    })?;
    assert_eq!(total.into_inner().unwrap(), 64_000_000);
    Ok(())
}

fn the_caller_does_not_wait_for_a_busy_pool() -> Result<()> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    let ((release, blocked), (started, ready)) = (mpsc::channel::<()>(), mpsc::channel());
    pool.spawn(move || {
        started.send(()).unwrap();
        blocked.recv().unwrap();
    });
    ready.recv().unwrap();
    assert_eq!(pool.install(|| threads_used(&Device::cpu())).len(), 1);
    release.send(()).unwrap();
    Ok(())
}

/// The first item ends only once all the others have, so another thread must take them from its range.
fn uneven_work_is_stolen() -> Result<()> {
    let (done, changed) = (Mutex::new(0), Condvar::new());
    let item = |i: usize| {
        let mut done = done.lock().unwrap();
        *done += 1;
        changed.notify_all();
        if i == 0 {
            assert!(
                !changed
                    .wait_timeout_while(done, Duration::from_secs(60), |done| *done < 6)
                    .unwrap()
                    .1
                    .timed_out()
            );
        }
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    pool.install(|| parallel_for(&Device::cpu(), 6, item))
}

/// Prints the wait status of a child that launches after its parent has.
#[cfg(unix)]
fn launch_after_a_fork() {
    let sum = |device: &Device| {
        parlane::parallel_reduce(
            device,
            1 << 22,
            parlane::vectorized!(parlane::ops::iota, 0u64, 1),
            parlane::reduce::Sum,
        )
    };
    let (cpu, best, mut status) = (Device::cpu().with_threads(4).unwrap(), Device::best(), -1);
    let expected = sum(&cpu).and(sum(&best)).unwrap();
    // SAFETY: the child makes only calls that must work there, and leaves without running destructors.
    unsafe {
        if libc::fork() == 0 {
            libc::alarm(60);
            let on_best =
                sum(&best).map_or_else(|error| error.to_string().contains("forked"), |_| best.is_cpu());
            libc::_exit(i32::from(!on_best || sum(&cpu).ok() != Some(expected)));
        }
        libc::wait(&mut status);
    }
    println!("{status}");
}
