//! The heat example, split by rows over MPI ranks, with parlane on each.

#[path = "../../common/mod.rs"]
mod common;
#[path = "../../heat/model.rs"]
mod model;

use std::process::ExitCode;

use clap::Parser;
use mpi::point_to_point::send_receive_into;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, Destination, Source};
use parlane::{Device, Tensor, transform, vectorized};

use crate::common::{Outcome, ensure, progress};

/// Lets heat spread in a plate that is split over MPI ranks. The field's bits do not depend on their number.
#[derive(Parser)]
struct Options {
    /// The device of each rank: cpu, cuda, cuda:N or best
    #[arg(long, default_value = "best")]
    device: Device,
    /// The cells along each side
    #[arg(long, default_value_t = 510, value_parser = clap::value_parser!(u16).range(1..=16384))]
    side: u16,
    /// The number of steps
    #[arg(long, default_value_t = 500)]
    steps: usize,
}

fn run(world: &SimpleCommunicator, &Options { device, side, steps }: &Options) -> Outcome {
    let (side, rank, ranks) = (usize::from(side), world.rank(), world.size());
    ensure(ranks as usize <= side, "there are more ranks than rows")?;
    let [first, end] = [rank, rank + 1].map(|rank| side * rank as usize / ranks as usize);
    // Above and below its own rows a rank keeps a copy of its neighbour's, or the plate's cold edge.
    let (rows, cold) = (end - first, vec![0.0; side]);
    let start = [&cold, &model::exact(side, 0)[first * side..end * side], &cold].concat();
    let mut field = Tensor::from_slice(&device, &start)?.reshape([rows + 2, side])?;
    let mut next = Tensor::zeros(&device, field.shape())?;

    for step in 1..=steps {
        for (neighbour, own, copy) in [(rank - 1, 1, 0), (rank + 1, rows, rows + 1)] {
            let mut row = cold.clone();
            if (0..ranks).contains(&neighbour) {
                let neighbour = world.process_at_rank(neighbour);
                send_receive_into(
                    &field.view().select(0, own)?.to_vec()?[..],
                    &neighbour,
                    &mut row[..],
                    &neighbour,
                );
            }
            field.view_mut().select(0, copy)?.copy_from(&row)?;
        }
        transform(&device, &mut next, vectorized!(model::step, &field, model::RATE))?;
        std::mem::swap(&mut field, &mut next);
        if rank == 0 {
            progress("steps", step, steps);
        }
    }

    let mut whole = field.view().slice(0, 1..=rows)?.to_vec()?;
    if rank > 0 {
        world.process_at_rank(0).send(&whole[..]);
        return Ok(());
    }
    (1..ranks).for_each(|other| whole.extend(world.process_at_rank(other).receive_vec::<f32>().0));
    let (error, bytes) =
        (model::error(&whole, side, steps), Vec::from_iter(whole.iter().flat_map(|x| x.to_le_bytes())));
    println!("{steps} steps on {ranks} rank(s), within {error:.1e} of the exact field");
    println!("bits {:016x}", xxhash_rust::xxh3::xxh3_64(&bytes));
    ensure(error < 1e-3, "the field is wrong")
}

fn main() -> ExitCode {
    let options = Options::parse();
    let universe = mpi::initialize().expect("nothing else starts MPI");
    let code = common::finish(run(&universe.world(), &options));
    if code != ExitCode::SUCCESS {
        // The other ranks would wait for this one for ever.
        universe.world().abort(1);
    }
    code
}
