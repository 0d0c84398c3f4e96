//! `#[cold]` helpers widen a kernel's gangs, and mean what any helper means.

use parlane::{Device, Error, Result, Tensor, View, kernels, transform, vectorized};

use crate::common::{LENGTHS, Suite, assert_contains, tensor};
use crate::harness::edges;
use crate::{agree, tests};

pub fn add(suite: &mut Suite) {
    tests!(suite, GENERATED: cold_code_gives_the_same, cold_code_reads_counts_and_faults);
    suite.when(true, "cold_code_leaves_the_width_alone", cold_code_leaves_the_width_alone);
}

#[kernels]
mod k {
    use parlane::prelude::*;

    fn look_up(table: &[f32], x: f32) -> f32 {
        table[x as usize]
    }

    #[cold]
    fn seldom_look_up(table: &[f32], x: f32) -> f32 {
        look_up(table, x)
    }

    #[kernel]
    pub fn unmarked(x: &f32, table: &[f32]) -> f32 {
        if *x > 9.0 { look_up(table, *x) } else { x * x }
    }

    #[kernel]
    pub fn marked(x: &f32, table: &[f32]) -> f32 {
        if *x > 9.0 { seldom_look_up(table, *x) } else { x * x }
    }

    #[cold]
    fn scaled(x: f32, by: f32) -> f32 {
        x * (by * by)
    }

    #[kernel]
    pub fn hoisted(x: &f32, by: f32) -> f32 {
        if *x > 9.0 { scaled(*x, by) } else { *x }
    }

    #[kernel]
    pub fn sine(x: &f32) -> f32 {
        x.sin()
    }

    #[kernel]
    pub fn counted(x: &f32, point: &[f32; 3], table: &[f32], calls: &[Atomic<u32>]) -> f32 {
        #[cold]
        fn rare(x: f32, point: &[f32; 3], table: &[f32], calls: &[Atomic<u32>]) -> f32 {
            calls[0].fetch_add(1);
            table[x as usize] + point[2]
        }
        if *x < 9.0 {
            return -x;
        }
        rare(*x, point, table, calls)
    }

    #[cold]
    fn mix(state: &mut u64, by: u32) -> Option<u32> {
        *state = state.rotate_left(by) ^ (*state / (by as u64 + 1));
        u32::try_from(*state >> 20).ok()
    }

    #[kernel]
    pub fn everywhere(a: &u64, b: &u32) -> u64 {
        let mut state = *a;
        for step in 0..b % 5 {
            if (step ^ b) & 1 == 0 && mix(&mut state, step + 3).is_none() {
                break;
            }
        }
        mix(&mut state, *b).map_or(state, u64::from)
    }
}

fn cold_code_leaves_the_width_alone() -> Result<()> {
    let x = View::from_slice(&[0.0], 1)?;
    assert_contains(vectorized!(k::unmarked, x, x).code().report, &["ISPC: 16 lanes", "1 gathers"]);
    for report in [vectorized!(k::marked, x, x).code().report, vectorized!(k::sine, x).code().report] {
        assert_contains(report, &["Rust: 64 lanes", "ISPC: 64 lanes", "leave out `#[cold]` code"]);
        assert!(!report.contains("64-bit"), "{report}");
    }
    // What moves ahead of the loop always runs, wherever it came from.
    let code = vectorized!(k::hoisted, x, 1.0).code().rust;
    let (always, seldom) = code.split_once("if (9.0f32 <").expect("the kernel branches");
    assert!(!always.contains("cold_path") && seldom.contains("cold_path"), "{code}");
    Ok(())
}

fn cold_code_gives_the_same(device: &Device) -> Result<()> {
    agree!(device, k::everywhere, edges::<u64>(), edges::<u32>());
    Ok(())
}

fn cold_code_reads_counts_and_faults(device: &Device) -> Result<()> {
    let table = Vec::from_iter((0..13).map(|i| 100.0 * i as f32));
    for len in LENGTHS {
        let x = Vec::from_iter((0..len).map(|i| (i * 5 % 13) as f32));
        let points = Vec::from_iter((0..len).map(|i| [0.0, 1.0, (i % 50) as f32]));
        let (mut out, mut calls) = (Tensor::zeros(device, len)?, Tensor::<u32>::zeros(device, 1)?);
        let inputs = (tensor(device, &x), tensor(device, &points), tensor(device, &table));
        transform(device, &mut out, vectorized!(k::counted, &inputs.0, &inputs.1, &inputs.2, &mut calls))?;
        let expected =
            x.iter().zip(&points).map(|(&x, point)| if x < 9.0 { -x } else { 100.0 * x + point[2] });
        assert_eq!(out.to_vec()?, Vec::from_iter(expected));
        assert_eq!(calls.to_vec()?, [x.iter().filter(|&&x| x >= 9.0).count() as u32]);
    }

    let x = Vec::from_iter((0..200).map(|i| if i == 131 { 13.0 } else { (i % 13) as f32 }));
    let mut out = Tensor::zeros(device, x.len())?;
    let outcome =
        transform(device, &mut out, vectorized!(k::marked, &tensor(device, &x), &tensor(device, &table)));
    let outcome = outcome.and_then(|()| out.to_vec().map(drop));
    assert!(matches!(outcome, Err(Error::Fault { item: 131, .. })), "{outcome:?}");
    Ok(())
}
