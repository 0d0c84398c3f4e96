//! Heat diffusion, as a graph that is built once and replayed.

#[path = "../common/mod.rs"]
mod common;
mod model;

use std::process::ExitCode;
use std::time::Instant;

use clap::Parser;
use parlane::graph::{copy, parallel_reduce, transform};
use parlane::reduce::{Max, Min};
use parlane::{Device, Graph, Tensor, ops, vectorized};

use crate::common::{Outcome, ensure, progress};
use crate::model::{RATE, step};

/// The runs between two looks at the result.
const BATCH: usize = 100;

/// Lets heat spread in a plate, and compares the field with the exact solution.
#[derive(Parser)]
struct Options {
    /// cpu, cuda, cuda:N or best
    #[arg(long, default_value = "best")]
    device: Device,
    /// The cells along each side
    #[arg(long, default_value_t = 512, value_parser = clap::value_parser!(u16).range(1..=16384))]
    side: u16,
    /// How often to run the graph, which takes two steps
    #[arg(long, default_value_t = 1000)]
    runs: usize,
    /// Print the graph as DOT instead
    #[arg(long)]
    dot: bool,
}

fn run(&Options { device, side, runs, dot }: &Options) -> Outcome {
    let (side, mut g) = (usize::from(side), Graph::new(&device));
    let shape = [side, side];
    let (field, between) =
        (g.adopt(Tensor::from_slice(&device, &model::exact(side, 0))?.reshape(shape)?), g.zeros(shape)?);
    let (hottest, coldest, seen) = (g.zeros(1)?, g.zeros(1)?, [g.host(&[0.0])?, g.host(&[0.0])?]);
    let back = g.capture(|c| {
        c.add("there", transform(between, vectorized!(step, field, RATE)))?;
        c.add("back", transform(field, vectorized!(step, between, RATE)))
    })?;
    let extremes = [
        g.add("hottest", parallel_reduce(hottest, shape, vectorized!(ops::copy, field), Max))?,
        g.add("coldest", parallel_reduce(coldest, shape, vectorized!(ops::copy, field), Min))?,
    ];
    g.precede(back, extremes)?;
    for ((node, result), host) in extremes.into_iter().zip([hottest, coldest]).zip(seen) {
        let download = g.add("download", copy(host, result))?;
        g.precede(node, [download])?;
    }
    if dot {
        print!("{g}");
        return Ok(());
    }

    let start = Instant::now();
    for done in (0..runs).step_by(BATCH) {
        g.run_n(BATCH.min(runs - done))?;
        progress("runs", done + BATCH, runs);
    }
    println!("{} steps of {side}x{side} on {device} in {:.1?}", 2 * runs, start.elapsed());
    let error = model::error(&g.view(field)?.to_vec()?, side, 2 * runs);
    println!(
        "from {:.5} to {:.5}, and within {error:.1e} of the exact field",
        g.read(seen[1])?[0],
        g.read(seen[0])?[0]
    );
    ensure(error < 1e-3, "the field is wrong")
}

fn main() -> ExitCode {
    common::finish(run(&Options::parse()))
}
