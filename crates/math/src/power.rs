//! Powers and roots.

use super::*;

/// log2 x for a positive, finite `x`, as a half-width head and a tail. A power multiplies the error of
/// this by up to the exponent range, so it has a dozen more bits than `Real`.
///
/// ln m = ⅔ s · (3 + s² + s⁴ P(s²)), with s = (m - 1) / (m + 1).
#[inline]
fn precise_log2(x: Real) -> (Real, Real) {
    let (e, m) = decomposed(x);
    let (f, inverse) = (m - 1.0, 1.0 / (m + 1.0));
    let (s, d_high) = (f * inverse, high(m + 1.0));
    let s_high = high(s);
    let s_low = ((f - s_high * d_high) - s_high * (m - (d_high - 1.0))) * inverse;
    let (z, square) = (s * s, s_high * s_high);
    let rest = s_low * (s + s_high) + z * z * polynomial(z, POWER_LOG);
    let q_high = high(3.0 + square + rest);
    let q_low = rest - ((q_high - 3.0) - square);
    let (exact, small) = (s_high * q_high, s_low * q_high + s * q_low);
    let p_high = high(exact + small);
    let p_low = small - (p_high - exact);
    let exact = POWER_SCALE_HIGH * p_high;
    let small = POWER_SCALE_LOW * p_high + POWER_SCALE * p_low;
    let head = high(e + (exact + small));
    (head, small - ((head - e) - exact))
}

/// 2^(head + tail), with so little error before the last rounding that 3² is 9.
#[inline]
fn precise_exp2(head: Real, tail: Real) -> Real {
    let sum = head + tail;
    let (k, count) = nearest(limited(sum, -EXP2_LIMIT, EXP2_LIMIT), BIASES);
    let r_high = high((head - k) + tail);
    let exact = r_high * LN_2_HIGH;
    let small = r_high * LN_2_LOW + (((head - k) - r_high) + tail) * LN_2;
    let first = 1.0 + exact;
    let power = first + ((((1.0 - first) + exact) + small) + curve(exact + small));
    scaled(if sum.abs() > EXP2_LIMIT { 1.0 } else { power }, count)
}

/// x^y
#[inline]
pub fn powf(x: Real, y: Real) -> Real {
    // Beyond this every exponent gives 0, 1 or infinity, and is even.
    let (a, y) = (x.abs(), limited(y, -1e22, 1e22));
    let ((head, tail), y_high) = (precise_log2(a), high(y));
    let finite = precise_exp2(y_high * head, (y - y_high) * head + y * tail);
    let extreme = if (a == 0.0) == (y < 0.0) { Real::INFINITY } else { 0.0 };
    let size = if (a == 0.0) | (a == Real::INFINITY) { extreme } else { finite };
    let is_whole = y.floor() == y;
    let is_odd = is_whole & ((0.5 * y).floor() != 0.5 * y);
    let is_undefined = x.is_nan() | y.is_nan() | ((x < 0.0) & (a < Real::INFINITY) & !is_whole);
    let signed = if is_odd { size.copysign(x) } else { size };
    let result = if is_undefined { Real::NAN } else { signed };
    if (y == 0.0) | (x == 1.0) { 1.0 } else { result }
}

/// The cube root.
#[inline]
pub fn cbrt(x: Real) -> Real {
    let is_subnormal = x.abs() < Real::MIN_POSITIVE;
    let a = if is_subnormal { x.abs() * two_to(60) } else { x.abs() };
    // The bits of a float are roughly its logarithm, so a third of them is within 4% of the root.
    let spare = Bits::BITS - 32;
    let third = ((a.to_bits() >> spare) as i32 as f32 * (1.0 / 3.0)) as i32;
    let mut root = Real::from_bits(((third as Bits) << spare).wrapping_add(CBRT_OFFSET));
    for _ in 0..CBRT_STEPS {
        root -= (root - a / (root * root)) * (1.0 / 3.0);
    }
    let root = if is_subnormal { root * two_to(-20) } else { root };
    if (a > 0.0) & (a < Real::INFINITY) { root.copysign(x) } else { x }
}

/// √(x² + y²), with no overflow or underflow on the way.
#[inline]
pub fn hypot(x: Real, y: Real) -> Real {
    let (a, b) = (x.abs(), y.abs());
    let (larger, far, shift) = (if a > b { a } else { b }, BIAS / 3, BIAS * 3 / 4);
    let shift = if larger > two_to(far) { -shift } else if larger < two_to(-far) { shift } else { 0 };
    let (u, v) = (a * two_to(shift), b * two_to(shift));
    let length = (u * u + v * v).sqrt() * two_to(-shift);
    if (a == Real::INFINITY) | (b == Real::INFINITY) { Real::INFINITY } else { length }
}

/// The chain of products that Rust's own makes at run time. Its optimiser folds constants in another way.
#[inline]
pub fn powi(x: Real, exponent: i32) -> Real {
    let (mut power, mut square, count): (Real, Real, u32) = (1.0, x, exponent.unsigned_abs());
    for bit in 0..32 - count.leading_zeros() {
        power *= if count >> bit & 1 == 1 { square } else { 1.0 };
        square *= square;
    }
    if exponent < 0 { 1.0 / power } else { power }
}
