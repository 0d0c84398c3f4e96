//! Operations that ISPC, CUDA C and Rust each get differently when left to themselves.

use parlane::{Atomic, Device, Index, Result, Tensor, kernels, parallel_for, transform, vectorized};

use crate::common::{LENGTHS, Suite, cycled, large_memory, tensor};
use crate::{gives, tests};

pub fn add(suite: &mut Suite) {
    tests!(suite, GENERATED: idle_lanes, division, bools_are_bytes, shifts, casts, nan, math_edges, fusing, short_circuit, literals, past_2_gib, past_2_to_the_32_items);
}

#[kernels]
mod k {
    use parlane::prelude::*;

    #[kernel]
    pub fn guarded(a: &i32, b: &i32) -> i32 {
        if *b != 0 { a / b } else { 0 }
    }

    #[kernel]
    pub fn quotients(a: &i32, b: &i32) -> [i32; 4] {
        [a / b, a % b, a.div_euclid(*b), a.rem_euclid(*b)]
    }

    #[kernel]
    pub fn ratio(a: &f32, b: &f32) -> f32 {
        a / b
    }

    #[kernel]
    pub fn positive(x: &i32) -> bool {
        *x > 0
    }

    #[kernel]
    pub fn shifts(a: &u8, b: &u32, c: &i32, counts: &[u32; 3]) -> [i64; 5] {
        [
            a.wrapping_shr(counts[0]) as i64,
            b.wrapping_shl(counts[1]) as i64,
            (c >> counts[2]) as i64,
            (a >> counts[0]) as i64,
            (b << counts[1]) as i64,
        ]
    }

    #[kernel]
    pub fn casts(x: &f32) -> [i64; 3] {
        [*x as i32 as i64, *x as u8 as i64, *x as u32 as i64]
    }

    #[kernel]
    pub fn least(a: &f32, b: &f32) -> f32 {
        a.min(*b)
    }

    #[kernel]
    pub fn math(x: &[f32; 6]) -> [f32; 5] {
        [x[0].powf(x[1]), x[2].exp(), x[3].exp(), x[4].ln(), x[5].sin()]
    }

    #[kernel]
    pub fn fusing(a: &f32, c: &f32) -> [f32; 2] {
        [a * a + c, a.mul_add(*a, *c)]
    }

    #[kernel]
    pub fn starts_a_run(at: Index<1>, x: &[i32]) -> bool {
        let i = at[0];
        i == 0 || x[i] != x[i - 1]
    }

    #[kernel]
    pub fn literals(x: &u8) -> [f64; 6] {
        let (wide, small) = (*x as i64 + -2147483648, x.wrapping_add(100));
        [
            wide as f64,
            small as f64,
            (*x as i32 * 2 * 64) as f64,
            *x as f64 * 0.1,
            (*x as f32 * 0.1) as f64,
            (*x as u64 | 0xffff_ffff_0000_0000) as f64,
        ]
    }

    #[kernel]
    pub fn note_the_last(at: Index<1>, from: usize, largest: &[Atomic<usize>]) {
        if at.flat() >= from {
            largest[0].fetch_max(at.flat());
        }
    }
}

fn idle_lanes(device: &Device) -> Result<()> {
    gives!(device, k::guarded, [8, 5, 9], [2, 0, 3] => [4, 0, 3]);
    Ok(())
}

fn division(device: &Device) -> Result<()> {
    gives!(device, k::quotients, [-9], [4] => [[-2, -1, -3, 3]]);
    gives!(device, k::ratio, [2.0], [0.0] => [f32::INFINITY]);
    Ok(())
}

fn bools_are_bytes(device: &Device) -> Result<()> {
    for len in LENGTHS {
        let mut out = Tensor::<bool>::zeros(device, len)?;
        transform(device, &mut out, vectorized!(k::positive, &tensor(device, &cycled(&[-1, 2], len))))?;
        let flags = out.to_vec()?;
        assert_eq!(
            // SAFETY: a bool is one initialised byte.
            unsafe { std::slice::from_raw_parts(flags.as_ptr().cast::<u8>(), len) },
            cycled(&[0, 1], len)
        );
    }
    Ok(())
}

fn shifts(device: &Device) -> Result<()> {
    gives!(device, k::shifts, [200], [1], [-8], [[9, 32, 1]] => [[100, 1, -4, 100, 1]]);
    Ok(())
}

fn casts(device: &Device) -> Result<()> {
    gives!(device, k::casts, [f32::NAN, 3e9, 300.0, -5.0] => [[0, 0, 0], [2147483647, 255, 3_000_000_000], [300, 255, 300], [-5, 0, 0]]);
    Ok(())
}

fn nan(device: &Device) -> Result<()> {
    gives!(device, k::least, [f32::NAN, 4.0], [4.0, f32::NAN] => [4.0]);
    Ok(())
}

fn math_edges(device: &Device) -> Result<()> {
    gives!(device, k::math, [[-2.0, 3.0, f32::INFINITY, f32::NEG_INFINITY, f32::NAN, 1e9]] => [[-8.0, f32::INFINITY, 0.0, f32::NAN, 0.5458434]]);
    Ok(())
}

fn fusing(device: &Device) -> Result<()> {
    gives!(device, k::fusing, [1.0 + 2f32.powi(-12)], [-(1.0 + 2f32.powi(-11))] => [[0.0, 2f32.powi(-24)]]);
    Ok(())
}

fn short_circuit(device: &Device) -> Result<()> {
    for len in LENGTHS {
        let mut out = Tensor::zeros(device, len)?;
        transform(device, &mut out, vectorized!(k::starts_a_run, &tensor(device, &cycled(&[4, 4, 6], len))))?;
        assert_eq!(out.to_vec()?, cycled(&[true, false, true], len));
    }
    Ok(())
}

fn literals(device: &Device) -> Result<()> {
    gives!(device, k::literals, [200] => [[-2147483448.0, 44.0, 25600.0, 20.0, 20.0, 18446744069414584520.0]]);
    Ok(())
}

fn past_2_gib(device: &Device) -> Result<()> {
    let _turn = large_memory();
    let n = (1 << 29) + 64;
    let (mut x, mut ones) = (Tensor::<f32>::zeros(device, n)?, Tensor::<u64>::zeros(device, 1)?);
    parallel_for(device, n, vectorized!(|x: &mut f32| *x += 1.0, &mut x))?;
    // Reading by index passes 2 GiB in a gather too.
    let last = vectorized!(
        |at: Index<1>, x: &[f32], ones: &[Atomic<u64>]| _ = ones[0].fetch_add(x[x.len() - 1 - at[0]] as u64),
        &x,
        &mut ones
    );
    parallel_for(device, 100, last)?;
    assert_eq!(ones.to_vec()?, [100]);
    let host = if device.is_cpu() { x } else { x.to(&Device::cpu())? };
    assert!(host.as_slice()?.chunks(4096).all(|chunk| chunk == &[1.0; 4096][..chunk.len()]));
    Ok(())
}

fn past_2_to_the_32_items(device: &Device) -> Result<()> {
    for n in [(1 << 31) - 1, 1 << 31, (1 << 32) + 3] {
        let mut largest = Tensor::zeros(device, 1)?;
        parallel_for(device, n, vectorized!(k::note_the_last, n - 100, &mut largest))?;
        assert_eq!(largest.to_vec()?, [n - 1]);
    }
    Ok(())
}
