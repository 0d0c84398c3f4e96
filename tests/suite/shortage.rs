//! Busy pools, and too few threads or too little memory. Each test runs in a process of its own.

use std::sync::{Arc, Barrier};

use parlane::graph::{MAX_NODES, fill};
use parlane::{Device, Graph, Result, Tensor, parallel_for, transform, vectorized};
use rayon::prelude::*;

use crate::common::{Suite, child, stdout};

/// `sh` runs the words that follow this with less address space.
const LIMITED: &[&str] = &["sh", "-c", "ulimit -v 900000 && exec \"$0\""];

pub fn add(suite: &mut Suite) {
    let linux = cfg!(target_os = "linux");
    suite.when(linux, "::shortage::helpers_do_not_pile_up", || {
        for name in ["launch inside a busy pool", "launch beside a busy pool"] {
            let grown: usize = stdout(child(name, &[]).env("RAYON_NUM_THREADS", "32")).parse().unwrap();
            assert!(grown < 4 << 10, "{name}: the process grew by {grown} KiB");
        }
        Ok(())
    });
    suite.when(linux, "::shortage::the_caller_works_if_threads_are_refused", || {
        let mut command = child("count", LIMITED);
        assert_eq!(stdout(command.env("RUST_MIN_STACK", "2000000000")), "Ok(300000) Ok(300000)");
        Ok(())
    });
    suite.when(linux, "::shortage::a_graph_runs_in_little_memory", || {
        assert_eq!(stdout(child("graph", LIMITED).env("RAYON_NUM_THREADS", "2")), "Ok(())");
        Ok(())
    });
    suite.child("launch inside a busy pool", || {
        let threads = rayon::current_num_threads();
        let all_busy = Barrier::new(threads);
        let grown = rayon::broadcast(|worker| {
            all_busy.wait();
            let grown = if worker.index() == 0 { growth_over_launches() } else { 0 };
            all_busy.wait();
            grown
        });
        println!("{}", grown.into_par_iter().sum::<usize>());
    });
    suite.child("launch beside a busy pool", || {
        let all_busy = Arc::new(Barrier::new(rayon::current_num_threads() + 1));
        let waiting = Arc::clone(&all_busy);
        rayon::spawn_broadcast(move |_| (0..2).for_each(|_| _ = waiting.wait()));
        all_busy.wait();
        println!("{}", growth_over_launches());
        all_busy.wait();
    });
    suite.child("count", || println!("{:?} {:?}", count(), count()));
    suite.child("graph", || println!("{:?}", run_a_graph_in_little_memory()));
}

fn resident_kib() -> usize {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap();
    line.trim_end_matches("kB").trim().parse().unwrap()
}

/// Each launch is long enough to call for helpers.
fn growth_over_launches() -> usize {
    let mut x = vec![0.5f32; 1 << 15];
    let mut launch = |times| {
        for _ in 0..times {
            let kernel = vectorized!(|x: &mut f32| *x = x.sin() + x.cos().exp(), &mut x);
            parallel_for(&Device::cpu(), 1 << 15, kernel).unwrap();
        }
        resident_kib()
    };
    let before = launch(10);
    launch(2000).saturating_sub(before)
}

fn count() -> Result<usize> {
    let mut ones = vec![0; 300_000];
    transform(&Device::cpu(), &mut ones, |_: usize| 1usize)?;
    Ok(ones.iter().sum())
}

fn run_a_graph_in_little_memory() -> Result<()> {
    let (cpu, block) = (Device::cpu(), 16 << 20);
    let mut g = Graph::new(&cpu);
    let x = g.zeros::<u32>(1)?;
    g.capture(|c| (0..MAX_NODES).try_for_each(|_| c.add("fill", fill(x, 1)).map(drop)))?;
    let rest: Vec<_> = std::iter::from_fn(|| Tensor::<u8>::zeros(&cpu, block).ok()).take(100).collect();
    assert!(rest.len() < 100, "the limit has no effect");
    g.run()
}
