//! Task graphs.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

use parlane::graph::{self, Node, Task, copy, transform};
use parlane::reduce::{Max, Sum};
use parlane::{Device, Graph, Number, Result, Tensor, ops, vectorized};

use crate::common::{Suite, assert_contains, assert_error, tensor};
use crate::streams::{for_taskflow_sizes, k};
use crate::tests;

pub fn add(suite: &mut Suite) {
    tests!(suite, DEVICES:
        as_taskflow_tests_transform, every_consumer_is_a_node, a_refused_change_changes_nothing, a_race_is_refused_before_anything_runs,
        a_capture_follows_what_it_would_race_with, a_fault_leaves_the_graph_usable, empty_nodes_and_stale_errors,
    );
    tests!(suite: independent_nodes_run_in_parallel, names_stay_text_in_dot, the_number_of_nodes_is_limited, a_long_cycle_has_a_short_message, races_and_cycles_agree_with_a_model);
    tests!(suite: a_panic_leaves_no_fault_behind);
}

/// Adds nodes in a chain, by hand or by capture.
fn chain<const N: usize>(g: &mut Graph, by_hand: bool, tasks: [Task; N]) -> Result<Vec<Node>> {
    if !by_hand {
        return g.capture(|c| tasks.into_iter().map(|task| c.add("step", task)).collect());
    }
    let nodes = tasks.into_iter().map(|task| g.add("step", task)).collect::<Result<Vec<_>>>()?;
    nodes.windows(2).try_for_each(|pair| g.precede(pair[0], [pair[1]])).map(|()| nodes)
}

fn as_taskflow_tests_transform(device: &Device) -> Result<()> {
    fn run<T: Number>(device: &Device, n: usize, by_hand: bool) -> Result<()> {
        let values = |f: fn(i32) -> i32| Vec::from_iter((0..n as i32).map(|i| T::of(f(i % 100))));
        let mut g = Graph::new(device);
        let (hx, hy, dx, dy, dz) =
            (g.host(&values(|x| x))?, g.host(&values(|_| 0))?, g.zeros(n)?, g.zeros(n)?, g.zeros(n)?);
        let nodes = chain(
            &mut g,
            by_hand,
            [copy(dx, hx), transform(dy, vectorized!(k::plus, dx, T::of(2))), copy(hy, dy)],
        )?;
        g.run()?;
        assert!(g.read(hy)? == values(|x| x + 2));
        g.replace(nodes[0], copy(dy, hy))?;
        g.replace(nodes[1], transform(dx, vectorized!(k::plus, dy, T::of(-4))))?;
        g.replace(nodes[2], copy(hx, dx))?;
        g.run()?;
        assert!(g.read(hx)? == values(|x| x - 2));

        let more = chain(
            &mut g,
            by_hand,
            [copy(dz, hy), transform(dy, vectorized!(sums::with_ten, dz, dx)), copy(hy, dy)],
        )?;
        g.succeed(more[0], [nodes[2]])?;
        g.run()?;
        assert!(g.read(hy)? == values(|x| (x + 2) + (x - 2) + 10));
        g.replace(more[1], transform(dy, vectorized!(ops::sub, dz, dx)))?;
        g.run()?;
        assert!(g.read(hy)? == values(|_| 4));
        Ok(())
    }
    for_taskflow_sizes(|n| {
        [true, false].into_iter().try_for_each(|by_hand| {
            run::<i32>(device, n, by_hand)
                .and(run::<f32>(device, n, by_hand))
                .and(run::<f64>(device, n, by_hand))
        })
    })
}

#[parlane::kernels]
mod sums {
    use parlane::prelude::*;

    #[kernel(T = [i32, f32, f64])]
    pub fn with_ten<T: Number>(z: &T, x: &T) -> T {
        *z + *x + T::of(10)
    }
}

fn every_consumer_is_a_node(device: &Device) -> Result<()> {
    const N: usize = 30_000;
    let mut g = Graph::new(device);
    let (x, prefixes, kept, count) = (g.zeros::<i32>(N)?, g.zeros(N)?, g.zeros(N)?, g.zeros(1)?);
    let (total, columns) = (g.adopt(tensor(device, &[0])), g.zeros(3)?);
    let first = chain(
        &mut g,
        true,
        [graph::fill(x, 1), graph::parallel_scan_exclusive(prefixes, vectorized!(ops::copy, x), Sum)],
    )?;
    let rest = [
        g.add("total", graph::parallel_reduce(total, N, vectorized!(ops::copy, prefixes), Sum))?,
        g.add(
            "columns",
            graph::reduce_along(
                columns,
                [N / 3, 3],
                [0],
                vectorized!(ops::copy, prefixes.reshape([N / 3, 3])?),
                Max,
            ),
        )?,
        g.add(
            "kept",
            graph::compact(kept, count, N, vectorized!(|x: &i32| (*x % 10_000 == 1).then_some(*x), prefixes)),
        )?,
    ];
    g.precede(first[1], rest)?;
    g.run_n(3)?;
    assert_eq!(
        (g.view(total)?.to_vec()?, g.view(columns)?.to_vec()?),
        (vec![449_985_000], vec![29_997, 29_998, 29_999])
    );
    assert_eq!(g.view(kept)?.slice(0, ..g.view(count)?.to_vec()?[0])?.to_vec()?, [1, 10_001, 20_001]);
    // Another kind of node, and another size.
    g.replace(rest[0], graph::parallel_for(1, vectorized!(|x: &mut i32| *x += 1, total)))?;
    g.run_n(2)?;
    assert_eq!(g.view(total)?.to_vec()?, [449_985_002]);
    Ok(())
}

fn a_refused_change_changes_nothing(device: &Device) -> Result<()> {
    let (mut g, mut other) = (Graph::new(device), Graph::new(device));
    let (host, x, y, spare, foreign) =
        (g.host(&[1, 2])?, g.zeros(2)?, g.zeros(2)?, g.zeros(3)?, other.zeros::<i32>(2)?);
    let (up, step, down) = (
        g.add("up", copy(x, host))?,
        g.add("step", transform(y, vectorized!(k::plus, x, 1)))?,
        g.add("down", copy(host, y))?,
    );
    let (aside, stranger) =
        (g.add("aside", graph::fill(spare, 1))?, other.add("stranger", graph::fill(foreign, 1))?);
    g.succeed(step, [up]).and(g.precede(step, [down]))?;
    g.run()?;
    let picture = g.to_string();

    assert_error(g.precede(down, [aside, up]), &["cycle `up` -> `step` -> `down` -> `up`"]);
    assert_error(g.precede(up, [up]), &["cycle `up` -> `up`"]);
    assert_error(g.precede(up, [stranger]), &["`up`", "another graph"]);
    assert_error(g.replace(stranger, graph::fill(x, 1)), &["another graph"]);
    assert_error(g.replace(aside, graph::fill(y, 1)), &["`aside`", "`step`", "neither comes before"]);
    assert_error(g.replace(step, transform(x, vectorized!(k::plus, x, 1))), &["`step`", "alias"]);
    assert_error(g.add("itself", copy(x, x)), &["`itself`", "alias"]);
    assert_error(g.add("mixed", copy(x, foreign)), &["`mixed`", "another graph"]);
    assert_error(g.add("short", copy(x, spare)), &["`short`", "[3]", "[2]"]);
    assert_error(g.add("wide", transform(x, vectorized!(ops::copy, spare))), &["`wide`", "[3]", "[2]"]);
    assert_error(g.add("loose", transform(x, vectorized!(ops::copy, &[1, 2]))), &["`loose`", "no handle"]);
    assert_error(g.capture(|c| c.add("fine", graph::fill(x, 0)).and(c.add("bad", copy(y, y)))), &["`bad`"]);
    assert_error(g.read(foreign), &["another graph"]);
    assert_error(parlane::parallel_for(device, 2, vectorized!(ops::fill, x, 0)), &["only inside its graph"]);
    assert_error(
        parlane::parallel_for(device, 2, vectorized!(|x: &mut i32| *x = 0, x)),
        &["only inside its graph"],
    );
    if device.is_cuda() {
        assert_error(g.add("far", graph::fill(host, 0)), &["`far`", "is on cpu"]);
    }

    g.run()?;
    assert_eq!((g.read(host)?, g.to_string()), (&[3, 4][..], picture));
    Ok(())
}

fn a_race_is_refused_before_anything_runs(device: &Device) -> Result<()> {
    let mut g = Graph::new(device);
    let (x, host) = (g.zeros(1)?, g.host(&[9])?);
    let (reader, writer) = (g.add("reader", copy(host, x))?, g.add("writer", graph::fill(x, 5))?);
    assert_error(g.run(), &["node `writer` writes", "node `reader` touches"]);
    assert_eq!(g.read(host)?, [9]);
    g.precede(writer, [reader])?;
    g.run()?;
    assert_eq!(g.read(host)?, [5]);
    Ok(())
}

fn a_capture_follows_what_it_would_race_with(device: &Device) -> Result<()> {
    let mut g = Graph::new(device);
    let (x, y, host) = (g.zeros(1)?, g.zeros(1)?, g.host(&[0])?);
    g.add("x", graph::fill(x, 5))?;
    g.add("y", graph::fill(y, 6))?;
    g.capture(|c| {
        c.add("add", graph::parallel_for(1, vectorized!(|x: &mut i32, y: &i32| *x += *y, x, y)))
            .and(c.add("down", copy(host, x)))
    })?;
    g.run()?;
    assert_eq!(g.read(host)?, [11]);
    Ok(())
}

fn a_fault_leaves_the_graph_usable(device: &Device) -> Result<()> {
    let mut g = Graph::new(device);
    let (host, x, y) = (g.host(&[4, 0])?, g.zeros(2)?, g.zeros(2)?);
    chain(&mut g, false, [copy(x, host), transform(y, vectorized!(ops::div, x, x)), copy(host, y)])?;
    assert_error(g.run(), &["node `step`", "div<i32>", "item 1"]);
    g.write(host)?.fill(3);
    g.run()?;
    assert_eq!(g.read(host)?, [1, 1]);
    Ok(())
}

fn empty_nodes_and_stale_errors(device: &Device) -> Result<()> {
    let mut g = Graph::new(device);
    g.run()?;
    let (host, x, total) = (g.host::<i32>(&[])?, g.zeros(0)?, g.adopt(tensor(device, &[9])));
    chain(
        &mut g,
        true,
        [copy(x, host), graph::fill(x, 1), graph::parallel_reduce(total, 0, vectorized!(ops::copy, x), Sum)],
    )?;
    g.run()?;
    assert_eq!(g.view(total)?.to_vec()?, [0]);
    drop(g);
    let mut after = Tensor::zeros(device, 2)?;
    parlane::parallel_for(device, 2, vectorized!(ops::fill, &mut after, 3))?;
    assert_eq!(after.to_vec()?, [3, 3]);
    Ok(())
}

/// Each node ends only once the other has started.
fn independent_nodes_run_in_parallel() -> Result<()> {
    let (mut g, meeting) =
        (Graph::new(&Device::cpu().with_threads(2)?), Arc::new((Mutex::new(0), Condvar::new())));
    for meeting in [meeting.clone(), meeting] {
        let meet = move |_: usize| {
            let mut arrived = meeting.0.lock().unwrap();
            *arrived += 1;
            meeting.1.notify_all();
            assert!(
                !meeting
                    .1
                    .wait_timeout_while(arrived, Duration::from_secs(60), |arrived| *arrived < 2)
                    .unwrap()
                    .1
                    .timed_out()
            );
        };
        g.add("meet", graph::parallel_for(1, meet))?;
    }
    rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap().install(|| g.run())
}

fn names_stay_text_in_dot() -> Result<()> {
    let mut g = Graph::new(&Device::cpu());
    let x = g.zeros::<u8>([2, 3])?;
    g.capture(|c| {
        c.add("a\"]; n0 -> n0 \\N &lt;\n\0é", graph::fill(x, 1)).and(c.add("b", graph::fill(x, 2)))
    })?;
    assert_contains(
        &g.to_string(),
        &[r#"n0 [label="a\"]; n0 -> n0 \\N &amp;lt;\n\\u{0}é\nfill<u8> [2, 3]"];"#, "    n0 -> n1;\n}"],
    );
    Ok(())
}

fn the_number_of_nodes_is_limited() -> Result<()> {
    let mut g = Graph::new(&Device::cpu());
    let x = g.zeros::<u32>(1)?;
    let step = || graph::parallel_for(1, vectorized!(|x: &mut u32| *x += 1, x));
    g.capture(|c| (0..graph::MAX_NODES).try_for_each(|_| c.add("step", step()).map(drop)))?;
    assert_error(g.add("last", step()), &["`last`", "16384"]);
    g.run()?;
    assert_eq!(g.read(x)?, [16_384]);
    Ok(())
}

fn a_long_cycle_has_a_short_message() -> Result<()> {
    let mut g = Graph::new(&Device::cpu());
    let x = g.zeros::<u32>(1)?;
    let nodes: Vec<_> =
        g.capture(|c| (0..16_000).map(|i| c.add(format!("n{i}"), graph::fill(x, i))).collect())?;
    let message = g.precede(nodes[15_999], [nodes[0]]).unwrap_err().to_string();
    assert_contains(&message, &["cycle `n0` -> `n1`", "`n15999` -> `n0`"]);
    assert!(message.len() < 400, "{message}");
    Ok(())
}

/// Nodes that each copy one buffer to another, with every path between them.
#[derive(Clone, Default)]
struct Model {
    copies: Vec<[usize; 2]>,
    /// For each node, a bit for itself and for each node that comes after it.
    after: Vec<u64>,
}

impl Model {
    fn add(&mut self, buffers: [usize; 2]) -> usize {
        self.copies.push(buffers);
        self.after.push(1 << self.after.len());
        self.after.len() - 1
    }

    fn leads(&self, from: usize, to: usize) -> bool {
        self.after[from] >> to & 1 == 1
    }

    fn precede(&mut self, from: usize, to: usize) {
        let later = self.after[to];
        self.after.iter_mut().filter(|after| **after >> from & 1 == 1).for_each(|after| *after |= later);
    }

    fn conflict(&self, a: usize, b: usize) -> bool {
        self.copies[b].contains(&self.copies[a][0]) || self.copies[a].contains(&self.copies[b][0])
    }

    fn races(&self) -> bool {
        let races = |a, b| self.conflict(a, b) && !self.leads(a, b) && !self.leads(b, a);
        (0..self.copies.len()).any(|a| (0..a).any(|b| races(a, b)))
    }
}

fn races_and_cycles_agree_with_a_model() -> Result<()> {
    let mut runs = [0; 2];
    for seed in 0..1500 {
        let (mut random, mut g) = (fastrand::Rng::with_seed(seed), Graph::new(&Device::cpu()));
        let buffers = (0..random.usize(3..12)).map(|_| g.zeros::<u8>(1)).collect::<Result<Vec<_>>>()?;
        let (mut model, mut nodes) = (Model::default(), Vec::new());
        for _ in 0..40 {
            let to = random.usize(..buffers.len());
            let from = (to + random.usize(1..buffers.len())) % buffers.len();
            let task = copy(buffers[to], buffers[from]);
            let [a, b] = [(); 2].map(|()| random.usize(..nodes.len().max(1)));
            match if nodes.is_empty() { 0 } else { random.u8(..12) } {
                0 => {
                    nodes.push(g.add("added", task)?);
                    model.add([to, from]);
                }
                1..4 => {
                    nodes.push(g.capture(|c| c.add("captured", task))?);
                    let new = model.add([to, from]);
                    let rivals = Vec::from_iter((0..new).filter(|&old| model.conflict(old, new)));
                    rivals.into_iter().for_each(|old| model.precede(old, new));
                }
                4..7 => {
                    let mut changed = model.clone();
                    changed.copies[a] = [to, from];
                    let is_allowed = model.races() || !changed.races();
                    assert_eq!(g.replace(nodes[a], task).is_ok(), is_allowed, "seed {seed}");
                    model = if is_allowed { changed } else { model };
                }
                _ => {
                    assert_eq!(g.precede(nodes[a], [nodes[b]]).is_err(), model.leads(b, a), "seed {seed}");
                    if !model.leads(b, a) {
                        model.precede(a, b);
                    }
                }
            }
            if random.u8(..4) == 0 {
                assert_eq!(g.run().is_err(), model.races(), "seed {seed}");
                runs[usize::from(model.races())] += 1;
            }
        }
    }
    assert!(runs.iter().all(|&runs| runs > 1000), "{runs:?}");
    Ok(())
}

#[parlane::kernels]
mod dividing {
    pub fn quotient(a: u32, b: u32) -> u32 {
        a / b
    }
}

fn a_panic_leaves_no_fault_behind() -> Result<()> {
    const ITEMS: usize = 1 << 20;
    let is_first = Arc::new(AtomicBool::new(true));
    let seen = Arc::clone(&is_first);
    let divisor = move |i: usize| match seen.load(Relaxed) {
        true if i == ITEMS - 1 => std::panic::resume_unwind(Box::new(())),
        true => 0,
        false => 1u32,
    };
    let mut g = Graph::new(&Device::cpu().with_threads(1)?);
    let total = g.zeros::<u32>(1)?;
    g.add("divide", graph::parallel_reduce(total, ITEMS, divisor, parlane::fold!(dividing::quotient, 1)))?;
    assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| g.run())).is_err());
    is_first.store(false, Relaxed);
    g.run()
}
