//! The inverses of sine, cosine and tangent.

use super::*;

/// eighths · π/4 + head + tail
#[inline]
fn angle(eighths: Real, head: Real, tail: Real) -> Real {
    (eighths * QUARTER_PI_HIGH + head) + (eighths * QUARTER_PI_LOW + tail)
}

/// `(s, rest)` whose sum is asin a for a ≤ ½, and above that ½ acos a.
#[inline]
fn arc(a: Real) -> (Real, Real) {
    let z = if a > 0.5 { 0.5 - 0.5 * a } else { a * a };
    let s = if a > 0.5 { z.sqrt() } else { a };
    (s, s * z * polynomial(z, ASIN))
}

/// The arcsine.
#[inline]
pub fn asin(x: Real) -> Real {
    let (s, rest) = arc(x.abs());
    (if x.abs() > 0.5 { angle(2.0, -2.0 * s, -2.0 * rest) } else { s + rest }).copysign(x)
}

/// The arccosine.
#[inline]
pub fn acos(x: Real) -> Real {
    let (s, rest) = arc(x.abs());
    let sign = Real::copysign(1.0, x);
    let (eighths, factor) = if x.abs() > 0.5 { (2.0 - 2.0 * sign, 2.0 * sign) } else { (2.0, -sign) };
    angle(eighths, factor * s, factor * rest)
}

/// The angle of the point (x, y).
#[inline]
pub fn atan2(y: Real, x: Real) -> Real {
    // The sum below must not overflow.
    let scale = if (y.abs() > 4.0) & (x.abs() > 4.0) { 0.25 } else { 1.0 };
    let (b, a) = (y.abs() * scale, x.abs() * scale);
    // Measured from the nearest of 0°, 45° and 90°, the tangent is at most ½. There b - a is exact.
    let (eighths, above, below) = if b > a + a {
        (2.0, -a, b)
    } else if b + b > a {
        (1.0, b - a, b + a)
    } else {
        (0.0, b, a)
    };
    // Two zeros lie on the axis, and two infinities on the diagonal.
    let eighths = if (a == b) & (a > 0.0) { 1.0 } else { eighths };
    let t = if a == b { 0.0 } else { above / below };
    let (eighths, t) = if x.is_sign_negative() { (4.0 - eighths, -t) } else { (eighths, t) };
    let z = t * t;
    angle(eighths, t, t * z * polynomial(z, ATAN)).copysign(y)
}

/// The arctangent.
#[inline]
pub fn atan(x: Real) -> Real {
    atan2(x, 1.0)
}
