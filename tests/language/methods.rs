//! The methods of numbers, at the edges of every type.

use parlane::{Device, Result, kernels};

use crate::common::Suite;
use crate::harness::edges;
use crate::{agree, tests};

pub fn add(suite: &mut Suite) {
    tests!(suite, GENERATED: integers, signed_and_unsigned, floats, math);
}

#[kernels]
mod k {
    use parlane::prelude::*;

    #[kernel(T = [i8, i16, i32, i64, u8, u16, u32, u64, usize])]
    pub fn integers<T: Int>(&a: &T, &b: &T) -> [T; 30] {
        let (count, or_7) = (b.cast::<u32>(), |x: Option<T>| x.unwrap_or(T::of(7)));
        let divisor = if b == T::ZERO || a == T::MIN { T::of(3) } else { b };
        let counts = a.count_ones()
            + 3 * a.leading_zeros()
            + 7 * a.trailing_zeros()
            + 11 * a.leading_ones()
            + 13 * a.trailing_ones();
        [
            a.wrapping_add(b),
            a.wrapping_sub(b),
            a.wrapping_mul(b),
            a.wrapping_neg(),
            a.wrapping_shl(count),
            a.wrapping_shr(count),
            a.saturating_add(b),
            a.saturating_sub(b),
            a.saturating_mul(b),
            or_7(a.checked_add(b)),
            or_7(a.checked_sub(b)),
            or_7(a.checked_mul(b)),
            or_7(a.checked_div(b)),
            or_7(a.checked_rem(b)),
            a.div_euclid(divisor),
            a.rem_euclid(divisor),
            a.wrapping_pow(count),
            a.abs(),
            a.min(b),
            a.max(b),
            a.clamp(T::ONE, T::of(100)),
            counts.cast(),
            a.rotate_left(count),
            a.rotate_right(count),
            a.swap_bytes(),
            a.reverse_bits(),
            a.max(T::ZERO).isqrt(),
            a.max(T::ONE).ilog2().cast(),
            (a & !b) ^ (a | b),
            (a / T::of(7)) ^ (a % T::of(10)),
        ]
    }

    #[kernel]
    pub fn signed_and_unsigned(&a: &i16, &b: &u64) -> [u64; 16] {
        let (c, d) = (b as i16, a as u8);
        [
            a.unsigned_abs() as u64,
            a.abs_diff(c) as u64,
            a.signum() as u64,
            a.saturating_abs() as u64,
            a.saturating_neg() as u64,
            a.midpoint(c) as u64,
            b.midpoint(a as u64),
            b.wrapping_add_signed(a.into()),
            b.saturating_add_signed(a.into()),
            b.checked_add_signed(a.into()).unwrap_or(5),
            b.div_ceil(d as u64 + 1),
            (b >> 2).next_power_of_two(),
            (b >> 1).next_multiple_of(24),
            b.is_power_of_two() as u64 + 2 * b.is_multiple_of(d.into()) as u64,
            a.wrapping_div(c | 1) as u64,
            *[b, 3].iter().min().unwrap().max(&2),
        ]
    }

    #[kernel(T = [f32, f64])]
    pub fn floats<T: Float>(&a: &T, &b: &T) -> [T; 25] {
        let flags = [
            a.is_nan(),
            a.is_finite(),
            a.is_infinite(),
            a.is_normal(),
            a.is_subnormal(),
            a < b,
            a <= b,
            a == b,
            a != b,
        ];
        [
            a + b,
            a - b,
            a * b,
            a / b,
            a % b,
            -a,
            a.abs(),
            a.floor(),
            a.ceil(),
            a.round(),
            a.round_ties_even(),
            a.trunc(),
            a.fract(),
            a.sqrt(),
            a.signum(),
            a.min(b),
            a.max(b),
            a.clamp(-T::ONE, T::PI),
            a.mul_add(b, T::of(0.1)),
            a.powi(b.cast::<i8>().into()),
            a.rem_euclid(b),
            a.div_euclid(b),
            a.to_degrees() + b.to_radians(),
            if b.is_nan() { b } else { a.copysign(b) },
            flags.iter().fold(0, |all, &flag| 2 * all + flag as i32).cast(),
        ]
    }

    #[kernel(T = [f32, f64])]
    pub fn math<T: Float>(a: &T, &b: &T) -> [T; 21] {
        [
            a.exp(),
            a.exp2(),
            a.exp_m1(),
            a.ln(),
            a.log2(),
            a.log10(),
            a.ln_1p(),
            a.sin(),
            a.cos(),
            a.tan(),
            a.asin(),
            a.acos(),
            T::atan(*a),
            a.sinh(),
            a.cosh(),
            a.tanh(),
            a.cbrt(),
            a.erf(),
            a.atan2(b),
            a.powf(b),
            a.hypot(b),
        ]
    }

    /// On a concrete type these are the standard library's names, so the user's copy must be redirected.
    #[kernel]
    pub fn concrete(a: &f32, b: &f64) -> [f64; 4] {
        [
            (a * 0.7).sin().into(),
            [*b].map(f64::tanh)[0],
            b.erf(),
            f32::from_bits(a.abs().to_bits() >> 1 & 0x3fff_ffff).log(3.0).cast(),
        ]
    }
}

fn integers(device: &Device) -> Result<()> {
    macro_rules! each {
        ($($ty:ty)*) => { $(agree!(device, k::integers, edges::<$ty>(), edges::<$ty>());)* };
    }
    each!(i8 i16 i32 i64 u8 u16 u32 u64 usize);
    Ok(())
}

fn signed_and_unsigned(device: &Device) -> Result<()> {
    agree!(device, k::signed_and_unsigned, edges::<i16>(), edges::<u64>());
    Ok(())
}

fn floats(device: &Device) -> Result<()> {
    agree!(device, k::floats, edges::<f32>(), edges::<f32>());
    agree!(device, k::floats, edges::<f64>(), edges::<f64>());
    Ok(())
}

fn math(device: &Device) -> Result<()> {
    let mut random = fastrand::Rng::with_seed(3);
    let wide: Vec<f64> =
        (0..300).map(|i| (random.f64() - 0.5) * 1.3f64.powi(i % 100 - 20)).chain(edges()).collect();
    let narrow: Vec<f32> = wide.iter().map(|&x| x as f32).collect();
    agree!(device, k::math, wide, wide[280..]);
    agree!(device, k::math, narrow, narrow[280..]);
    agree!(device, k::concrete, narrow[..300], wide[..40]);
    Ok(())
}
