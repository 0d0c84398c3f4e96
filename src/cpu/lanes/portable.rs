//! Gangs of 4 · `K` lanes on any CPU, through `wide`: SSE2 on x86-64, NEON on AArch64.

use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Sub};

use wide::{f32x4, f64x2, i32x4, u32x4, u64x2};

use super::Lanes;
use super::table::cast;

/// A mask has all 32 bits of a lane set, or none.
pub struct Portable<const K: usize>;

#[inline(always)]
unsafe fn join_mask([low, high]: [u64x2; 2]) -> u32x4 {
    let ([a, b], [c, d]) = (low.to_array(), high.to_array());
    u32x4::from_array([a as u32, b as u32, c as u32, d as u32])
}

#[inline(always)]
unsafe fn select64(c: i32x4, a: [u64x2; 2], b: [u64x2; 2]) -> [u64x2; 2] {
    let [low, high]: [u64x2; 2] = cast(c.to_array().map(i64::from));
    [(a[0] & low) | (b[0] & !low), (a[1] & high) | (b[1] & !high)]
}

// SAFETY: the vectors are arrays of `wide`'s, which hold their lanes in order.
unsafe impl<const K: usize> Lanes for Portable<K> {
    const N: usize = 4 * K;
    const FUSES: bool = cfg!(any(target_feature = "fma", target_arch = "aarch64"));
    type Mask = [u32x4; K];
    type Single = [u32x4; K];
    type Double = [[u64x2; 2]; K];

    table! {
        #[cfg(true)]
        whole (a: Single, b: Single) -> Single {
            and: <u32x4 as BitAnd>::bitand, or: <u32x4 as BitOr>::bitor, xor: <u32x4 as BitXor>::bitxor,
            and32: <u32x4 as BitAnd>::bitand, or32: <u32x4 as BitOr>::bitor, xor32: <u32x4 as BitXor>::bitxor,
            add32: <i32x4 as Add>::add, sub32: <i32x4 as Sub>::sub, mul32: <i32x4 as Mul>::mul,
            min_i32: i32x4::min, max_i32: i32x4::max, min_u32: u32x4::min, max_u32: u32x4::max,
            add_f32: <f32x4 as Add>::add, sub_f32: <f32x4 as Sub>::sub, mul_f32: <f32x4 as Mul>::mul, div_f32: <f32x4 as Div>::div,
        }
        halves (a: Double, b: Double) -> Double {
            and64: <u64x2 as BitAnd>::bitand, or64: <u64x2 as BitOr>::bitor, xor64: <u64x2 as BitXor>::bitxor,
            add64: <u64x2 as Add>::add, sub64: <u64x2 as Sub>::sub,
            add_f64: <f64x2 as Add>::add, sub_f64: <f64x2 as Sub>::sub, mul_f64: <f64x2 as Mul>::mul, div_f64: <f64x2 as Div>::div,
        }
        whole (a: Single) -> Single { sqrt_f32: f32x4::sqrt, f32_to_i32: f32x4::fast_trunc_int, i32_to_f32: i32x4::round_float }
        halves (a: Double) -> Double { sqrt_f64: f64x2::sqrt }
        whole (a: Single, b: Single) -> Mask {
            eq32: |a: i32x4, b: i32x4| a.simd_eq(b), lt_i32: |a: i32x4, b: i32x4| a.simd_lt(b),
            lt_u32: |a: u32x4, b: u32x4| a.simd_lt(b), eq_f32: |a: f32x4, b: f32x4| a.simd_eq(b),
            lt_f32: |a: f32x4, b: f32x4| a.simd_lt(b), le_f32: |a: f32x4, b: f32x4| a.simd_le(b),
        }
        joined (a: Double, b: Double) -> Mask {
            eq_f64: |a: f64x2, b: f64x2| a.simd_eq(b), lt_f64: |a: f64x2, b: f64x2| a.simd_lt(b),
            le_f64: |a: f64x2, b: f64x2| a.simd_le(b),
        }
        whole (c: Mask, a: Single, b: Single) -> Single { select32: |c: u32x4, a: u32x4, b: u32x4| (a & c) | (b & !c) }
        whole (c: Mask, a: Double, b: Double) -> Double { select64: select64 }
    }

    #[inline]
    unsafe fn bits(mask: Self::Mask) -> u64 {
        (0..K).fold(0, |bits, k| bits | u64::from(mask[k].to_bitmask()) << (4 * k))
    }

    #[inline]
    unsafe fn from_bits(bits: u64) -> Self::Mask {
        let lanes = u32x4::from_array([1, 2, 4, 8]);
        for_k!(k => (u32x4::splat((bits >> (4 * k)) as u32) & lanes).simd_eq(lanes))
    }

    #[inline]
    unsafe fn any(mask: Self::Mask) -> bool {
        mask.into_iter().fold(mask[0], BitOr::bitor).any()
    }

    #[inline]
    unsafe fn splat32(value: u32) -> Self::Single {
        [u32x4::splat(value); K]
    }

    #[inline]
    unsafe fn splat64(value: u64) -> Self::Double {
        [[u64x2::splat(value); 2]; K]
    }
}
