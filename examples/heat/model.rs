//! Heat in a square plate whose edges are held at zero.

use std::f64::consts::PI;

pub use plate::*;

/// The share of a difference that flows in one step. Above 1/4 the scheme is unstable.
pub const RATE: f32 = 0.2;
/// The half waves of the first field, down and across.
const WAVES: [f64; 2] = [3.0, 5.0];

#[parlane::kernels]
mod plate {
    use parlane::prelude::*;

    #[kernel]
    pub fn step(at: Index<2>, field: Grid<f32, 2>, rate: f32) -> f32 {
        let mut around = 0.0;
        for [dy, dx] in [[-1, 0], [1, 0], [0, -1], [0, 1]] {
            around += field
                .get([at[0].wrapping_add_signed(dy), at[1].wrapping_add_signed(dx)])
                .copied()
                .unwrap_or(0.0);
        }
        field[at] + rate * (around - 4.0 * field[at])
    }
}

/// The exact field after that many steps. A product of sines keeps its shape, and only decays.
pub fn exact(side: usize, steps: usize) -> Vec<f32> {
    let [down, across] = WAVES.map(|waves| waves * PI / (side + 1) as f64);
    let decay = (1.0 + f64::from(RATE) * (2.0 * down.cos() + 2.0 * across.cos() - 4.0)).powf(steps as f64);
    (0..side * side)
        .map(|i| {
            (decay * (down * (i / side + 1) as f64).sin() * (across * (i % side + 1) as f64).sin()) as f32
        })
        .collect()
}

/// The largest distance of a field from the exact one.
pub fn error(field: &[f32], side: usize, steps: usize) -> f32 {
    field.iter().zip(exact(side, steps)).map(|(a, b)| (a - b).abs()).max_by(f32::total_cmp).unwrap_or(0.0)
}
