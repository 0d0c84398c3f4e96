//! What the functions are built from.

use super::*;

/// Adding this leaves a small number rounded to an integer, in the low bits of the sum.
const ROUNDER: Real = (3u64 << (FRACTION_BITS - 1)) as Real;

/// What `scaled` adds to an exponent: the bias of each of its two factors.
pub(super) const BIASES: Integer = 2 * BIAS;

/// Horner's rule. The highest power comes first.
#[inline]
pub(super) fn polynomial<const N: usize>(x: Real, coefficients: [Real; N]) -> Real {
    let mut sum = coefficients[0];
    #[allow(clippy::needless_range_loop, reason = "the kernel compiler unrolls this form fastest")]
    for i in 1..N {
        sum = sum * x + coefficients[i];
    }
    sum
}

/// The nearest integer, as a float and as an integer. The even `offset` changes neither: it is what a
/// caller will add to the integer, which the optimiser then finds ready in the bits of the sum.
#[inline]
pub(super) fn nearest(x: Real, offset: Integer) -> (Real, Integer) {
    let rounder = ROUNDER + offset as Real;
    let shifted = x + rounder;
    (shifted - rounder, shifted.to_bits().wrapping_sub(rounder.to_bits()) as Integer)
}

/// The upper half of the digits. The product of two such halves is exact.
#[inline]
pub(super) fn high(x: Real) -> Real {
    Real::from_bits(x.to_bits() & (Bits::MAX << (FRACTION_BITS / 2 + 1)))
}

/// `x` within the bounds. A NaN stays one.
#[inline]
pub(super) fn limited(x: Real, least: Real, greatest: Real) -> Real {
    let x = if x < least { least } else { x };
    if x > greatest { greatest } else { x }
}

/// 2^k, which must be a normal number.
#[inline]
pub(super) fn two_to(k: Integer) -> Real {
    Real::from_bits((k.wrapping_add(BIAS) as Bits) << FRACTION_BITS)
}

/// x · 2^k, in two steps, so that the result can overflow or be subnormal.
#[inline]
pub(super) fn scaled(x: Real, k: Integer) -> Real {
    let both = k.wrapping_add(BIASES) as Bits;
    let first = both >> 1 << FRACTION_BITS;
    x * Real::from_bits(first) * Real::from_bits((both << FRACTION_BITS).wrapping_sub(first))
}

/// `(e, m)` with x = 2^e · m and √½ ≤ m < √2, for a positive, finite `x`.
#[inline]
pub(super) fn decomposed(x: Real) -> (Real, Real) {
    let is_subnormal = x < Real::MIN_POSITIVE;
    let bits = (if is_subnormal { x * two_to(64) } else { x }).to_bits();
    let e = bits.wrapping_sub(SQRT_HALF.to_bits()) as Integer >> FRACTION_BITS;
    let m = Real::from_bits(bits.wrapping_sub((e as Bits) << FRACTION_BITS));
    (e as i32 as Real - if is_subnormal { 64.0 } else { 0.0 }, m)
}
