//! What would panic in Rust comes back as an error.

use parlane::{Device, Error, FaultKind, Result, Tensor, kernels, transform, vectorized};

use crate::common::{LENGTHS, Suite, assert_error, tensor};
use crate::tests;

pub fn add(suite: &mut Suite) {
    tests!(suite, GENERATED: each_kind_names_its_item, a_uniform_fault_needs_a_lane, a_fault_follows_the_data);
}

#[kernels]
mod k {
    use parlane::prelude::*;

    #[kernel]
    pub fn fails(how: &u8, at: Index<1>, x: &[i32], grid: Grid<i32, 2>, zero: i32) -> i32 {
        let (far, local) = (at[0] + (1 << 40), [zero; 12]);
        match how {
            1 => x[far],
            2 => grid[[0, x.len()]],
            3 => local[at[0] + 12],
            4 => x[1..at[0] + 9].len() as i32,
            5 => 5 / zero,
            6 => x[0] % (zero * at[0] as i32),
            7 => (i32::MIN + zero) / (zero - 1),
            8 => {
                assert!(zero > 0, "it is {zero}");
                0
            }
            9 => x.get(far).copied().expect("it is there"),
            10 => unreachable!(),
            _ => 1,
        }
    }

    #[kernel]
    pub fn guarded(wanted: &bool, x: &[i32], by: i32) -> i32 {
        if *wanted { x[7] / by } else { 3 }
    }
}

fn each_kind_names_its_item(device: &Device) -> Result<()> {
    use FaultKind::*;
    let (x, grid) = (tensor(device, &[1, 2]), tensor(device, &[1, 2, 3, 4]).reshape([2, 2])?);
    let faults = [
        (OutOfBounds, "x[far]"),
        (OutOfBounds, "grid[[0, x.len()]]"),
        (OutOfBounds, "local[at[0] + 12]"),
        (OutOfBounds, "x[1..at[0] + 9]"),
        (DivisionByZero, "5 / zero"),
        (DivisionByZero, "x[0] %"),
        (DivisionOverflow, "i32::MIN"),
        (Assertion, "assert!(zero > 0"),
        (Assertion, "x.get(far)"),
        (Assertion, "unreachable!()"),
    ];
    for len in LENGTHS {
        let mut out = Tensor::zeros(device, len)?;
        let mut run = |how: &[u8]| {
            transform(device, &mut out, vectorized!(k::fails, &tensor(device, how), &x, &grid, 0))
                .and_then(|()| out.to_vec())
        };
        for (how, (expected, text)) in (1..).zip(faults) {
            let (mut hows, place) = (vec![0; len], (len - 1) * how as usize / 10);
            hows[place] = how;
            let Err(Error::Fault { kernel, kind, item, code, .. }) = run(&hows) else {
                panic!("{text} did not fault")
            };
            assert_eq!((kernel, kind, item), ("fails", expected, place));
            assert!(code.contains(text), "{code}");
        }
        assert_eq!(run(&vec![0; len])?, vec![1; len]);
    }
    Ok(())
}

fn a_uniform_fault_needs_a_lane(device: &Device) -> Result<()> {
    let mut out = Tensor::zeros(device, 33)?;
    transform(
        device,
        &mut out,
        vectorized!(k::guarded, &tensor(device, &[false; 33]), &tensor::<i32>(device, &[]), 0),
    )?;
    assert_eq!(out.to_vec()?, [3; 33]);
    Ok(())
}

/// On a GPU the launches return at once, and the first call that waits reports the fault.
fn a_fault_follows_the_data(device: &Device) -> Result<()> {
    let (mut first, mut second) = (Tensor::zeros(device, 5)?, Tensor::zeros(device, 5)?);
    let result = transform(
        device,
        &mut first,
        vectorized!(k::guarded, &tensor(device, &[true; 5]), &tensor(device, &[1; 8]), 0),
    )
    .and_then(|()| transform(device, &mut second, vectorized!(|x: &i32| x + 1, &first)))
    .and_then(|()| second.to_vec());
    assert_error(result, &["kernel `guarded` failed at item", "division by zero in `x[7] / by`"]);
    Ok(())
}
