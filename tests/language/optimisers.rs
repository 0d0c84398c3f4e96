//! What the optimisers of CUDA and ISPC would change, if they saw it.

use parlane::reduce::{Max, Min};
use parlane::{Atomic, Device, Index, Result, Tensor, kernels, parallel_for, parallel_scan, vectorized};

use crate::common::{Suite, tensor};
use crate::harness::assert_same;
use crate::{agree, tests};

pub fn add(suite: &mut Suite) {
    tests!(suite, GENERATED: a_choice_keeps_the_sign_of_a_zero, an_extreme_is_the_first_zero);
    tests!(suite: a_loop_that_may_not_end_has_an_effect, a_counted_loop_has_none);
}

#[kernels]
mod k {
    use parlane::prelude::*;

    #[kernel(T = [f32, f64])]
    pub fn beside_zeros<T: Float>(x: &T, _: &u8) -> [T; 12] {
        let (x, plus, minus) = (*x, T::ZERO, -T::ZERO);
        [
            if x < plus { x } else { plus },
            if x > plus { x } else { plus },
            if x <= plus { x } else { plus },
            if x >= plus { x } else { plus },
            if x < minus { x } else { minus },
            if x > minus { x } else { minus },
            if x <= minus { x } else { minus },
            if x >= minus { x } else { minus },
            if x < plus { minus } else { x },
            if x > plus { minus } else { x },
            if x < minus { plus } else { x },
            x.clamp(-T::ONE, minus),
        ]
    }

    /// The kernel compiler does not know these for constants.
    #[kernel]
    #[allow(clippy::eq_op, reason = "the optimiser is to find the zero")]
    pub fn beside_computed_zeros(x: &f32, n: &u8) -> [f32; 3] {
        let zero = f32::from(*n - *n);
        let (mut raised, mut floor, mut round) = (*x, 0.0, 0u32);
        while round < 2 {
            raised = if raised < -floor { -floor } else { raised };
            floor += 1.0;
            round += 1;
        }
        [if *x < -zero { -zero } else { *x }, x.clamp(-zero, zero), raised]
    }

    /// Only once the first round is peeled off are the two constants.
    #[kernel]
    pub fn from_zeros(x: &f32, _: &u8) -> [f32; 2] {
        let (mut least, mut greatest, mut round) = (0.0, -0.0, 0u32);
        while round < 2 {
            least = if *x < least { *x } else { least };
            greatest = if *x > greatest { *x } else { greatest };
            round += 1;
        }
        [least, greatest]
    }
}

fn a_choice_keeps_the_sign_of_a_zero(device: &Device) -> Result<()> {
    let numbers = [0.0, -0.0, 0.5, -0.5, f32::NAN];
    agree!(device, k::beside_zeros, numbers, [0u8; 20]);
    agree!(device, k::beside_zeros, numbers.map(f64::from), [0u8; 20]);
    agree!(device, k::beside_computed_zeros, numbers, [0u8; 20]);
    agree!(device, k::from_zeros, numbers, [0u8; 20]);
    Ok(())
}

fn an_extreme_is_the_first_zero(device: &Device) -> Result<()> {
    let describe = |i| format!("element {i}");
    let mut cells = tensor(device, &[-0.0f32, 0.0]);
    let updates = vectorized!(
        |cells: &[Atomic<f32>], zero: f32| {
            cells[0].fetch_max(zero);
            cells[1].fetch_min(-zero);
        },
        &mut cells,
        0.0
    );
    parallel_for(device, 1, updates)?;
    assert_same(&cells.to_vec()?, &[-0.0, 0.0], describe);

    // Where a thread takes several items, its first is a constant.
    let mut out = Tensor::zeros(device, 64)?;
    let zeros = vectorized!(|at: Index<1>, zero: f32| if at[0] % 2 == 0 { 0.0 } else { zero }, -0.0);
    parallel_scan(device, &mut out, zeros, Min)?;
    assert_same(&out.to_vec()?, &[0.0; 64], describe);
    let zeros = vectorized!(|at: Index<1>, zero: f32| if at[0] % 2 == 0 { -0.0 } else { zero }, 0.0);
    parallel_scan(device, &mut out, zeros, Max)?;
    assert_same(&out.to_vec()?, &[-0.0; 64], describe);
    Ok(())
}

/// How many loops of the body have the effect. A launch that never ends can be no test.
macro_rules! effects {
    (|$i:ident, $bins:ident| $($body:tt)*) => {{
        let mut bins = [0];
        let kernel = vectorized!(|mut $i: usize, $bins: &[Atomic<u32>]| { $($body)*; $bins[$i].store(1); }, 0, &mut bins);
        let code = kernel.code().cuda;
        code.matches("pl_may_not_end").count() / code.matches("pl_body").count()
    }};
}

#[allow(clippy::collapsible_if, reason = "each way through the loop is to have another test")]
fn a_loop_that_may_not_end_has_an_effect() -> Result<()> {
    let effects = [
        effects!(|i, bins| while i >= bins.len() {
            i *= 3
        }),
        effects!(|i, bins| while i <= bins.len() {
            i += 1
        }),
        effects!(|i, bins| while i != bins.len() {
            i += 2
        }),
        effects!(|i, bins| while i != i / 2 + bins.len() {
            i += 1
        }),
        effects!(|i, bins| while (i < 9) | (bins.len() > 9) {
            i += 1
        }),
        effects!(|i, bins| while i < 9 {
            if bins.len() > 9 {
                continue;
            }
            i += 1
        }),
        effects!(|i, bins| while i < 9 {
            i += 1;
            if bins.len() > 9 {
                i -= 1
            }
        }),
        effects!(|i, bins| while i != 9 {
            for _ in 0..bins.len() {
                i += 1
            }
        }),
        effects!(|i, bins| loop {
            i += 1;
            if bins.len() > 9 && i == 9 {
                break;
            }
        }),
        effects!(|i, bins| loop {
            if i == 1 {
                if i == 2 {
                    break;
                }
            }
            i += 1
        }),
        effects!(|i, bins| loop {
            if i >= 100 {
                if i <= 50 {
                    break;
                }
            }
            i += 1
        }),
    ];
    assert_eq!(effects, [1; 11]);
    Ok(())
}

fn a_counted_loop_has_none() -> Result<()> {
    let effects = [
        effects!(|i, bins| for step in (0..bins.len()).step_by(2) {
            i ^= step
        }),
        effects!(|i, bins| for step in 0..=i as u32 {
            for _ in 0..step {
                i /= 2
            }
        }),
        effects!(|i, bins| while i < bins.len() && i % 7 != 2 {
            i += 1
        }),
        effects!(|i, bins| while i > bins.len() {
            i -= 1
        }),
        effects!(|i, bins| while bins[i].load() != 0 {
            i += 1
        }),
        effects!(|i, bins| loop {
            i += 1;
            if i == bins.len() {
                break;
            }
        }),
    ];
    assert_eq!(effects, [0; 6]);
    Ok(())
}
