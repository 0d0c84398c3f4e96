//! What parlane itself costs: building a graph, and a launch in a build without optimisation.
//!
//! Run `cargo bench --bench overhead` for the first, and add `--profile dev` for the second.

use std::hint::black_box;
use std::time::Instant;

use parlane::graph::{MAX_NODES, Node, copy, fill};
use parlane::{Backend, Device, Graph, Result, transform, vectorized};

const ROUNDS: usize = 5;

#[parlane::kernels]
mod k {
    #[kernel]
    pub fn axpy(x: &f32) -> f32 {
        2.0 * *x + 1.0
    }

    #[kernel]
    pub fn sine(x: &f32) -> f32 {
        x.sin()
    }
}

/// The median of each contender's seconds. They take turns.
fn medians<const N: usize>(mut contenders: [&mut dyn FnMut() -> Result<()>; N]) -> Result<[f64; N]> {
    let mut seconds = [[0.0; ROUNDS]; N];
    for round in 0..ROUNDS {
        for (work, seconds) in contenders.iter_mut().zip(&mut seconds) {
            let start = Instant::now();
            work()?;
            seconds[round] = start.elapsed().as_secs_f64();
        }
    }
    Ok(seconds.map(|mut seconds| *seconds.select_nth_unstable_by(ROUNDS / 2, f64::total_cmp).1))
}

fn each_captured_apart(g: &mut Graph, nodes: usize) -> Result<()> {
    let x = g.zeros::<u32>(1)?;
    (0..nodes).try_for_each(|_| g.capture(|c| c.add("fill", fill(x, 1))).map(drop))
}

fn each_replaced(g: &mut Graph, nodes: usize) -> Result<()> {
    let (x, y) = (g.zeros::<u32>(1)?, g.zeros(1)?);
    let chain: Vec<Node> = g.capture(|c| (0..nodes).map(|_| c.add("fill", fill(x, 1))).collect())?;
    chain.into_iter().try_for_each(|node| g.replace(node, copy(y, x)))
}

fn chained_backwards(g: &mut Graph, nodes: usize) -> Result<()> {
    let x = g.zeros::<u32>(1)?;
    let all = (0..nodes).map(|_| g.add("fill", fill(x, 1))).collect::<Result<Vec<_>>>()?;
    all.windows(2).try_for_each(|pair| g.precede(pair[1], [pair[0]]))
}

fn two_chains_laced(g: &mut Graph, nodes: usize) -> Result<()> {
    let mut chain = || {
        let x = g.zeros::<u32>(1)?;
        g.capture(|c| (0..nodes / 2).map(|_| c.add("fill", fill(x, 1))).collect::<Result<Vec<_>>>())
    };
    let (a, b) = (chain()?, chain()?);
    (1..a.len()).try_for_each(|i| g.precede(a[i - 1], [b[i - 1]]).and_then(|()| g.precede(b[i - 1], [a[i]])))
}

fn readers_of_one_buffer(g: &mut Graph, nodes: usize) -> Result<()> {
    let x = g.zeros::<u32>(1)?;
    for _ in 1..nodes {
        let own = g.zeros(1)?;
        g.capture(|c| c.add("read", copy(own, x)))?;
    }
    g.capture(|c| c.add("write", fill(x, 1))).map(drop)
}

fn graphs() -> Result<()> {
    type Build = fn(&mut Graph, usize) -> Result<()>;
    let builds: [(&str, Build); 5] = [
        ("each captured apart", each_captured_apart),
        ("each replaced", each_replaced),
        ("chained backwards", chained_backwards),
        ("two chains laced", two_chains_laced),
        ("readers of one buffer", readers_of_one_buffer),
    ];
    println!("| Graph | {MAX_NODES} nodes | Against an eighth as many |\n|---|---|---|");
    for (name, build) in builds {
        let built_and_run = |nodes| {
            let mut g = Graph::new(&Device::cpu());
            build(&mut g, nodes).and_then(|()| g.run())
        };
        let [all, eighth] =
            medians([&mut || built_and_run(MAX_NODES), &mut || built_and_run(MAX_NODES / 8)])?;
        println!("| {name} | {:.0} ms | {:.1}x the time |", all * 1e3, all / eighth);
    }
    Ok(())
}

fn launches() -> Result<()> {
    let x: Vec<f32> = (0..300_000).map(|i| i as f32 * 1e-6).collect();
    let (default, mut outputs) = (Device::cpu().with_threads(1)?, [(); 3].map(|()| vec![0.0; x.len()]));
    let scalar = default.with_backend(Backend::Scalar)?;
    println!("\n| Kernel | Path | Against `scalar` | Against a plain loop |\n|---|---|---|---|");
    macro_rules! row {
        ($kernel:path) => {
            let [first, second, third] = &mut outputs;
            let [ours, forced, plain] = medians([
                &mut || transform(&default, &mut *first, vectorized!($kernel, &x)),
                &mut || transform(&scalar, &mut *second, vectorized!($kernel, &x)),
                &mut || {
                    third.iter_mut().zip(black_box(&x)).for_each(|(out, x)| *out = $kernel(x));
                    Ok(())
                },
            ])?;
            assert!(first == second && first == third);
            let path = vectorized!($kernel, &x).backend(&default);
            println!("| {} | {path} | {:.2}x | {:.2}x |", stringify!($kernel), forced / ours, plain / ours);
        };
    }
    row!(k::axpy);
    row!(k::sine);
    Ok(())
}

fn main() -> Result<()> {
    graphs().and_then(|()| launches())
}
