//! Point-to-plane ICP: each step is one reduction of 29 values.

#[path = "../common/mod.rs"]
mod common;
mod kernels;

use std::array::from_fn;
use std::process::ExitCode;

use clap::Parser;
use parlane::reduce::Sum;
use parlane::{Device, Tensor, parallel_reduce, transform, vectorized};

use crate::common::{Outcome, ensure};

const STEPS: usize = 8;

/// Moves a surface by a known pose, and finds the way back with point-to-plane ICP.
#[derive(Parser)]
struct Options {
    /// cpu, cuda, cuda:N or best
    #[arg(long, default_value = "best")]
    device: Device,
    /// The samples along each side of the surface
    #[arg(long, default_value_t = 548, value_parser = clap::value_parser!(u16).range(100..=4000))]
    side: u16,
}

type Pose = [[f64; 4]; 3];

/// The pose for a turn (an axis times an angle) and a shift.
fn pose([a, b, c, x, y, z]: [f64; 6]) -> Pose {
    let angle = (a * a + b * b + c * c).sqrt().max(1e-30);
    let (axis, (sin, cos)) = ([a, b, c].map(|part| part / angle), angle.sin_cos());
    let cross = [[0.0, -axis[2], axis[1]], [axis[2], 0.0, -axis[0]], [-axis[1], axis[0], 0.0]];
    from_fn(|i| {
        from_fn(|j| {
            if j == 3 {
                [x, y, z][i]
            } else {
                (1.0 - cos) * axis[i] * axis[j] + sin * cross[i][j] + if i == j { cos } else { 0.0 }
            }
        })
    })
}

fn after(second: Pose, first: Pose) -> Pose {
    from_fn(|i| {
        from_fn(|j| {
            (0..3).map(|k| second[i][k] * first[k][j]).sum::<f64>() + if j == 3 { second[i][3] } else { 0.0 }
        })
    })
}

fn single(pose: Pose) -> [[f32; 4]; 3] {
    pose.map(|row| row.map(|x| x as f32))
}

/// Solves JᵀJ x = -Jᵀr by elimination, which needs no pivoting for such a matrix.
fn solve(sums: [f32; 29]) -> [f64; 6] {
    let entry = |i: usize, j: usize| {
        f64::from(if j == 6 { -sums[21 + i] } else { sums[i.max(j) * (i.max(j) + 1) / 2 + i.min(j)] })
    };
    let mut rows: [[f64; 7]; 6] = from_fn(|i| from_fn(|j| entry(i, j)));
    for k in 0..6 {
        let pivot = rows[k].map(|x| x / rows[k][k]);
        rows = from_fn(|i| if i == k { pivot } else { from_fn(|j| rows[i][j] - rows[i][k] * pivot[j]) });
    }
    rows.map(|row| row[6])
}

fn run(Options { device, side }: &Options) -> Outcome {
    let (shape, known) = ([usize::from(*side); 2], pose([0.03, -0.04, 0.06, 0.05, -0.03, 0.04]));
    let (mut target, mut source) = (Tensor::zeros(device, shape)?, Tensor::zeros(device, shape)?);
    transform(device, &mut target, vectorized!(kernels::hills, shape[0]))?;
    transform(device, &mut source, vectorized!(kernels::moved, &target, single(known)))?;

    let mut found = pose([0.0; 6]);
    for step in 1..=STEPS {
        let sums = parallel_reduce(
            device,
            shape,
            vectorized!(kernels::matched_terms, &source, &target, single(found)),
            Sum,
        )?;
        println!("step {step}: {} pairs, residual {:.2e}", sums[28], (sums[27] / sums[28]).sqrt());
        found = after(pose(solve(sums)), found);
    }
    let (left, identity) = (after(found, known), pose([0.0; 6]));
    let error =
        left.as_flattened().iter().zip(identity.as_flattened()).map(|(a, b)| (a - b).abs()).sum::<f64>();
    println!("on {device}, the pose that was found undoes the known one to within {error:.1e}");
    ensure(error < 1e-4, "the pose was not recovered")
}

fn main() -> ExitCode {
    common::finish(run(&Options::parse()))
}
