//! The exponential, and the functions that are made from it.

use super::*;

/// `(k, head, tail)` with x = k · ln 2 + head + tail, where the head is exact.
#[inline]
fn reduced(x: Real) -> (Integer, Real, Real) {
    let (k, count) = nearest(x * LOG2_E, BIASES);
    (count, x - k * LN_2_HIGH, k * -LN_2_LOW)
}

/// e^r - 1 - r, for |r| ≤ ½ ln 2.
#[inline]
pub(super) fn curve(r: Real) -> Real {
    r * r * polynomial(r, EXP)
}

/// e^x · 2^shift
#[inline]
fn exp_shifted(x: Real, shift: Integer) -> Real {
    let (k, head, tail) = reduced(limited(x, -EXP_LIMIT, EXP_LIMIT));
    let r = head + tail;
    scaled(1.0 + (r + curve(r)), k.wrapping_add(shift))
}

/// e^x
#[inline]
pub fn exp(x: Real) -> Real {
    exp_shifted(x, 0)
}

/// 2^x
#[inline]
pub fn exp2(x: Real) -> Real {
    let x = limited(x, -EXP2_LIMIT, EXP2_LIMIT);
    let (k, count) = nearest(x, BIASES);
    let r = (x - k) * LN_2;
    scaled(1.0 + (r + curve(r)), count)
}

/// e^x - 1, accurate near 0 too.
#[inline]
pub fn exp_m1(x: Real) -> Real {
    let (k, head, tail) = reduced(limited(x, -40.0, EXP_LIMIT));
    let rest = tail + curve(head + tail);
    // 2^k · (1 - 2^-k + head + rest). Past 2^-64 the second term no longer counts.
    let one = 1.0 - two_to(k.min(64).wrapping_neg());
    if x == 0.0 { x } else { scaled((one + head) + rest, k) }
}

/// The hyperbolic sine.
#[inline]
pub fn sinh(x: Real) -> Real {
    let (a, z) = (x.abs(), x * x);
    let half = exp_shifted(a, -1);
    (if a < 1.0 { a + a * z * polynomial(z, SINH) } else { half - 0.25 / half }).copysign(x)
}

/// The hyperbolic cosine.
#[inline]
pub fn cosh(x: Real) -> Real {
    let half = exp_shifted(x.abs(), -1);
    half + 0.25 / half
}

/// The hyperbolic tangent.
#[inline]
pub fn tanh(x: Real) -> Real {
    let (a, z) = (x.abs(), x * x);
    let (near, far) = (a + a * z * polynomial(z, TANH), 1.0 - 2.0 / (exp(a + a) + 1.0));
    (if a < 0.625 { near } else { far }).copysign(x)
}

/// The error function.
#[inline]
pub fn erf(x: Real) -> Real {
    // From 6 on the result rounds to 1.
    let a = limited(x.abs(), 0.0, 6.0);
    let z = a * a;
    let near = a + a * polynomial(z, ERF_NEAR);
    let far = 1.0 - exp(-z) * polynomial(1.0 / (a + 2.0) - 0.25, ERF_FAR);
    (if a < 1.0 { near } else { far }).copysign(x)
}
