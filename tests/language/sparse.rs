//! Kernels in which many items touch no element. A GPU thread takes several of those, across rows.

use parlane::{Device, Error, Result, Tensor, kernels, offload, parallel_for, vectorized};

use crate::common::Suite;
use crate::tests;

pub fn add(suite: &mut Suite) {
    tests!(suite, GENERATED: each_item_runs_once_at_its_place, a_fault_names_its_item);
}

#[kernels]
mod k {
    use parlane::prelude::*;

    #[kernel]
    pub fn stamp(out: &mut u32, at: Index<3>, faulty: usize) {
        assert!(at.flat() != faulty);
        if at.flat() % 7 != 0 {
            *out += (at[0] * 1009 + at[1] * 31 + at[2]) as u32 + 1;
        }
    }
}

/// Rows that are shorter than a warp, that end inside one, and that outlast a thread's rounds.
const SHAPES: [[usize; 3]; 5] = [[1, 1, 1], [3, 5, 33], [700, 301, 5], [41, 200, 200], [2, 3, 700_001]];

fn each_item_runs_once_at_its_place(device: &Device) -> Result<()> {
    for shape @ [layers, rows, cols] in SHAPES {
        let stamp = |i: usize| (i / (rows * cols) * 1009 + i / cols % rows * 31 + i % cols) as u32 + 1;
        let expected = Vec::from_iter((0..layers * rows * cols).map(|i| stamp(i) * u32::from(i % 7 != 0)));

        let mut padded = Tensor::zeros(device, [layers, rows, cols + 1])?;
        parallel_for(device, shape, vectorized!(k::stamp, padded.view_mut().slice(2, 1..)?, usize::MAX))?;
        assert!(padded.view().slice(2, 1..)?.to_vec()? == expected, "{shape:?}");

        let mut host = vec![0; expected.len()];
        let view = parlane::ViewMut::from_slice(&mut host, shape)?;
        offload::parallel_for(device, 8 << 20, shape, vectorized!(k::stamp, view, usize::MAX))?;
        assert!(host == expected, "{shape:?}, offloaded");
    }
    Ok(())
}

fn a_fault_names_its_item(device: &Device) -> Result<()> {
    let mut out = Tensor::zeros(device, SHAPES[3])?;
    for faulty in [0, 97, out.len() - 1] {
        let outcome = parallel_for(device, SHAPES[3], vectorized!(k::stamp, &mut out, faulty));
        let outcome = outcome.and_then(|()| out.to_vec().map(drop));
        assert!(matches!(outcome, Err(Error::Fault { item, .. }) if item == faulty), "{outcome:?}");
    }
    Ok(())
}
