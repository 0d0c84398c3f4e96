//! Programs that could make a kernel touch memory that is not its own.

use parlane::{
    Device, Grid, Index, Result, Tensor, View, kernels, parallel_reduce, reduce, transform, vectorized,
};

use crate::common::{Suite, large_memory, tensor};
use crate::{agree, tests};

pub fn add(suite: &mut Suite) {
    tests!(suite, GENERATED: an_empty_array_raises_the_alignment, slices_of_arrays_stay_inside);
    tests!(suite, GENERATED_ON_THE_CPU: past_the_reach_of_narrow_indices, the_library_keeps_its_own_methods);
    tests!(suite, GENERATED: only_the_identity_is_reduced_in_place);
    tests!(suite: an_early_return_is_no_overwrite, the_stack_has_room_for_uniform_values);
    tests!(suite, GENERATED_ON_THE_CPU: a_step_for_each_lane_fits_any_stack);
    #[cfg(debug_assertions)]
    tests!(suite, GENERATED: exhaustiveness_is_not_trusted);
}

#[kernels]
mod k {
    use parlane::prelude::*;

    pub struct Bytes {
        pub values: [u8; 8],
        pub align: [u64; 0],
    }

    pub struct Words {
        pub values: [u32; 3],
        pub align: [u64; 0],
    }

    #[kernel]
    pub fn bytes(at: Index<2>) -> Bytes {
        Bytes { values: [at[1] as u8; 8], align: [] }
    }

    #[kernel]
    pub fn words(at: Index<2>) -> Words {
        Words { values: [1, 2, at[1] as u32], align: [] }
    }

    pub struct Gap {
        pub first: u8,
        pub align: [u32; 0],
        pub second: u8,
        pub third: u64,
    }

    #[kernel]
    pub fn gap() -> Gap {
        Gap { first: 1, align: [], second: 2, third: 3 }
    }

    #[kernel]
    pub fn chooses_a_tail(row: &[u32; 4], start: &usize) -> [u32; 2] {
        const OTHER: [u32; 4] = [1, 2, 3, 4];
        let tail: &[u32] = if row[0] > 0 { &row[*start..] } else { &OTHER[*start..] };
        [tail[0], tail[tail.len() - 1]]
    }

    /// The index becomes a constant only after lowering.
    #[kernel]
    pub fn guards_a_far_index(len: &usize, i: &usize) -> [u32; 2] {
        let (mut all, mut far) = ([7; 4], 0);
        far += 100;
        all[*i] = 9;
        if let Some(element) = all[..*len].get_mut(far) {
            *element = 1;
        }
        [all[*len], all[..*len].get(far).map_or(0, |element| *element)]
    }

    #[kernel]
    pub fn adds_uniform_values(x: &f32, terms: [f32; 200]) -> f32 {
        let mut sum = *x;
        let _ = terms.map(|term| sum += term);
        sum
    }

    const TABLE: [Words; 12] = {
        let (mut table, mut i) = ([Words { values: [0; 3], align: [] }; 12], 0);
        while i < 12 {
            table[i].values = [i as u32, 100 + i as u32, 200 + i as u32];
            i += 1;
        }
        table
    };

    #[kernel]
    pub fn looks_up(row: &usize, column: &usize) -> u32 {
        TABLE[*row].values[*column]
    }

    #[kernel]
    pub fn turned(x: &Words) -> Words {
        Words { values: [x.values[2], x.values[0], x.values[1]], align: [] }
    }
}

/// The constant is 0 to rustc, which so finds the match exhaustive. A kernel leaves the assertion out.
#[cfg(debug_assertions)]
#[kernels]
mod unsure {
    const ZERO: u32 = {
        let mut value = 1;
        debug_assert!({
            value = 0;
            true
        });
        value
    };

    #[kernel]
    pub fn write(own: &mut [u32; 4], i: usize, tag: u32) {
        match (tag, own.get_mut(i)) {
            (ZERO, None) => {}
            (1.., None) => {}
            (_, Some(element)) => *element = 1,
        }
    }
}

macro_rules! local_trait {
    ($name:ident) => {
        #[allow(dead_code, reason = "only the kernel compiler could take it for another")]
        trait $name {
            fn min(self, other: usize) -> usize;
        }
    };
}

#[kernels]
mod impostor {
    #[allow(dead_code, reason = "no kernel may reach it")]
    fn unreached() {
        local_trait!(Ord);
        impl Ord for usize {
            fn min(self, other: usize) -> usize {
                other
            }
        }
    }

    #[kernel]
    pub fn write(own: &mut [u32; 1], count: usize) {
        own.iter_mut().take(count).for_each(|element| *element = 1);
    }

    #[kernel]
    pub fn returns_early(y: &mut u32, x: &u32) {
        *y = match *x {
            0 => return,
            1 => 5,
            _ => 7,
        };
    }
}

fn the_library_keeps_its_own_methods(device: &Device) -> Result<()> {
    let mut all = [[0]; 4];
    parlane::parallel_for(device, 1, vectorized!(impostor::write, &mut all[..1], 4))?;
    assert_eq!(all, [[1], [0], [0], [0]]);
    Ok(())
}

/// A kernel that overwrites its output clears the faults that had spoiled it.
fn an_early_return_is_no_overwrite() -> Result<()> {
    assert_eq!(impostor::returns_early::DEF.traits.overwrites, 0);
    Ok(())
}

/// An optimiser spills each as a vector of 64 bytes.
fn only_the_identity_is_reduced_in_place(device: &Device) -> Result<()> {
    let x = tensor(device, &[1u32, 2, 3, 4, 5]);
    let ignores_its_input = vectorized!(
        |_x: &u32| {
            const TABLE: [u32; 9] = [10, 20, 30, 40, 50, 60, 70, 80, 90];
            let mut i = 0;
            i += 3;
            TABLE[i]
        },
        &x
    );
    assert_eq!(parallel_reduce(device, 5, ignores_its_input, reduce::Sum)?, 200);
    Ok(())
}

fn the_stack_has_room_for_uniform_values() -> Result<()> {
    let stack = &k::adds_uniform_values::DEF.traits.stack;
    assert!(stack.rust[0].min(stack.ispc) >= 200 * 64);
    Ok(())
}

fn slices_of_arrays_stay_inside(device: &Device) -> Result<()> {
    agree!(device, k::chooses_a_tail, [[10, 11, 12, 13], [0; 4]], [0, 1, 2, 3]);
    agree!(device, k::guards_a_far_index, [0, 1, 2], [0, 1, 3]);
    Ok(())
}

fn an_empty_array_raises_the_alignment(device: &Device) -> Result<()> {
    assert_eq!(parallel_reduce(device, [100, 2], vectorized!(k::bytes), reduce::Sum)?.values, [100; 8]);
    assert_eq!(
        parallel_reduce(device, [5000, 2], vectorized!(k::words), reduce::Sum)?.values,
        [10_000, 20_000, 5000]
    );
    let gap = parallel_reduce(device, 100, vectorized!(k::gap), reduce::Sum)?;
    assert_eq!((gap.first, gap.second, gap.third), (100, 200, 300));
    agree!(device, k::looks_up, [0, 1, 5, 11], [0, 1, 2]);
    let words: Vec<_> = (0..100).map(|i| k::Words { values: [i, 2 * i, 3 * i], align: [] }).collect();
    let mut out = Tensor::zeros(device, words.len())?;
    transform(device, &mut out, vectorized!(k::turned, &tensor(device, &words)))?;
    assert!(out.to_vec()?.iter().map(|x| x.values).eq(words.iter().map(|x| k::turned(x).values)));
    Ok(())
}

#[cfg(debug_assertions)]
fn exhaustiveness_is_not_trusted(device: &Device) -> Result<()> {
    let mut own = Tensor::zeros(device, 1)?;
    let outcome = parlane::parallel_for(device, 1, vectorized!(unsure::write, &mut own, 5, 0))
        .and_then(|()| own.to_vec());
    assert!(matches!(outcome, Err(parlane::Error::Fault { .. })), "{outcome:?}");
    Ok(())
}

/// Each grid spans just under 2 GiB.
fn past_the_reach_of_narrow_indices(device: &Device) -> Result<()> {
    let _turn = large_memory();
    let mut bytes = vec![0u8; (1 << 31) + 64];
    let (first, step) = (3 - bytes.as_ptr().addr() % 4, (1 << 31) - 2);
    bytes[first + step] = 7;
    let mut out = [0; 64];
    let ends = View::from_strided(&bytes, first, 2, [step as isize])?;
    transform(device, &mut out, vectorized!(|i: &usize, grid: Grid<u8, 1>| grid[[*i]], &[1; 64], ends))?;
    assert_eq!(out, [7; 64]);

    // The first lanes are idle, and would lie before the row.
    bytes[..2].copy_from_slice(&[8, 9]);
    let rows = View::from_strided(&bytes, step - 1, [2, 2], [1 - step as isize, 1])?;
    let shifted = vectorized!(
        |at: Index<1>, grid: Grid<u8, 2>, back: usize| grid
            .get([1, at[0].wrapping_sub(back)])
            .map_or(0, |x| *x),
        rows,
        5
    );
    transform(device, &mut out, shifted)?;
    assert_eq!(out[4..8], [0, 8, 9, 0]);

    // The last element has nearly the least of the narrow indices.
    let len = (1 << 31) - 4200;
    let backwards = View::from_slice(&bytes[..len], len)?.step_by(0, 8)?.reverse(0)?;
    let (last, mut out) = (vec![backwards.shape()[0] as u32 - 1; 8192], vec![0; 8192]);
    transform(
        device,
        &mut out,
        vectorized!(|i: &u32, grid: Grid<u8, 1>| grid[[*i as usize]], &last, backwards),
    )?;
    assert!(out.iter().all(|&byte| byte == 8));
    Ok(())
}

#[kernels]
mod by_lanes {
    use parlane::prelude::*;

    fn swapped(cell: &Atomic<u64>, mut value: u64) -> u64 {
        for _ in 0..50 {
            value = cell.swap(value);
        }
        value
    }

    #[kernel]
    pub fn swaps(x: &u64, cells: &[Atomic<u64>]) -> u64 {
        let cell = &cells[(*x % 77) as usize];
        swapped(cell, swapped(cell, swapped(cell, swapped(cell, *x))))
    }

    #[cold]
    fn zeros(x: u64) -> u64 {
        let mut value = x;
        for _ in 0..5 {
            for _ in 0..25 {
                value = u64::from(value.leading_zeros()) ^ x;
            }
        }
        value
    }

    #[kernel]
    pub fn seldom(x: &u64) -> u64 {
        if *x == 77 { zeros(*x) } else { *x }
    }
}

/// The frames take 100 KiB or more where they are optimised.
fn a_step_for_each_lane_fits_any_stack(device: &Device) -> Result<()> {
    let launches = || {
        let (x, mut cell, mut out) = ([77; 128], [77], [0; 128]);
        transform(device, &mut out, vectorized!(by_lanes::swaps, &x, &mut cell))?;
        assert_eq!(out, x);
        transform(device, &mut out, vectorized!(by_lanes::seldom, &x))?;
        assert_eq!(out, [by_lanes::seldom(&77); 128]);
        Ok(())
    };
    (96..200).step_by(8).try_for_each(|kib| {
        let small = std::thread::Builder::new().stack_size(kib << 10);
        std::thread::scope(|scope| small.spawn_scoped(scope, launches).unwrap().join().unwrap())
    })
}
