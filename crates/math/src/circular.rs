//! Sine, cosine and tangent.

use super::*;

/// The upper half of a 128-bit product.
#[inline]
fn upper_product(a: u64, b: u64) -> u64 {
    let (a0, a1, b0, b1) = (a & 0xffff_ffff, a >> 32, b & 0xffff_ffff, b >> 32);
    let first = a1 * b0 + ((a0 * b0) >> 32);
    let second = a0 * b1 + (first & 0xffff_ffff);
    a1 * b1 + (first >> 32) + (second >> 32)
}

/// As `reduced`, for a large `a`. Of the digits of 2/π, those that give whole turns are skipped, and
/// the next 192 are multiplied as integers.
#[inline]
#[cold]
fn reduced_far(a: Real) -> (Integer, Real, Real) {
    let x = a as f64;
    let digits = (x.to_bits() & ((1 << 52) - 1)) | (1 << 52);
    let skipped = (x.to_bits() >> 52).wrapping_sub(1013);
    let (word, bit) = (((skipped >> 6) as usize).min(TWO_OVER_PI.len() - 4), skipped & 63);
    let window = |i: usize| {
        let (upper, lower) = ((word + i).min(TWO_OVER_PI.len() - 1), (word + i + 1).min(TWO_OVER_PI.len() - 1));
        (TWO_OVER_PI[upper] << bit) | (TWO_OVER_PI[lower] >> 1 >> (63 - bit))
    };
    let (low, carry) = digits.wrapping_mul(window(1)).overflowing_add(upper_product(digits, window(2)));
    let top = digits.wrapping_mul(window(0)).wrapping_add(upper_product(digits, window(1))).wrapping_add(carry as u64);
    // The top two bits count quarter turns, and the others are a signed fraction of one.
    let (quarters, fraction) = (top.wrapping_add(1 << 61) >> 62, ((top << 2) | (low >> 62)) as i64);
    let unit = 1.0 / 18446744073709551616.0;
    let head = f64::from_bits((fraction as f64).to_bits() & (u64::MAX << 27));
    let tail = fraction.wrapping_sub(head as i64) as f64 + (low << 2) as f64 * unit;
    let exact = head * WIDE_HALF_PI_HIGH * unit;
    let small = (head * WIDE_HALF_PI_LOW + tail * (WIDE_HALF_PI_HIGH + WIDE_HALF_PI_LOW)) * unit;
    let first = (exact + small) as Real;
    (quarters as Integer, if x < f64::INFINITY { first } else { Real::NAN }, ((exact - first as f64) + small) as Real)
}

/// `(k, head, tail)` with a = k · π/2 + head + tail, for a ≥ 0. Only the low two bits of `k` count.
#[inline]
fn reduced(a: Real) -> (Integer, Real, Real) {
    // The first three parts of π/2 are so short that their products with `k` are exact.
    let (k, count) = nearest(a * TWO_OVER_PI_NEAR, 0);
    let (rough, third) = ((a - k * HALF_PI_PARTS[0]) - k * HALF_PI_PARTS[1], k * HALF_PI_PARTS[2]);
    let head = rough - third;
    let mut result = (count, head, ((rough - head) - third) - k * HALF_PI_PARTS[3]);
    if a > TURN_LIMIT {
        result = reduced_far(a);
    }
    result
}

/// The quarter turns in |x|, and the sine and cosine of what remains.
#[inline]
fn quadrant(x: Real) -> (Integer, Real, Real) {
    let (k, head, tail) = reduced(x.abs());
    let r = head + tail;
    let z = r * r;
    (k, head + (tail + r * z * polynomial(z, SIN)), 1.0 + z * (z * polynomial(z, COS) - 0.5))
}

/// `value`, negated if the top bit of `sign` is set.
#[inline]
fn signed(value: Real, sign: Bits) -> Real {
    Real::from_bits(value.to_bits() ^ (sign & (1 << (Bits::BITS - 1))))
}

/// The half turns in `k` quarter turns, in the top bit.
#[inline]
fn halves(k: Integer) -> Bits {
    (k as Bits) << (Bits::BITS - 2)
}

/// The sine and the cosine.
#[inline]
pub fn sin_cos(x: Real) -> (Real, Real) {
    let (k, s, c) = quadrant(x);
    let (sine, cosine) = if k & 1 == 0 { (s, c) } else { (c, s) };
    (signed(sine, halves(k) ^ x.to_bits()), signed(cosine, halves(k.wrapping_add(1))))
}

/// The sine.
#[inline]
pub fn sin(x: Real) -> Real {
    sin_cos(x).0
}

/// The cosine.
#[inline]
pub fn cos(x: Real) -> Real {
    sin_cos(x).1
}

/// The tangent.
#[inline]
pub fn tan(x: Real) -> Real {
    let (k, s, c) = quadrant(x);
    let (above, below) = if k & 1 == 0 { (s, c) } else { (-c, s) };
    signed(above / below, x.to_bits())
}
