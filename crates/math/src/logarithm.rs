//! Logarithms.

use super::*;

/// `(e, f, c)` with ln x = e · ln 2 + f - c, where `f` is exact and `c` is small beside it.
///
/// With s = f / (2 + f), ln(1 + f) is 2 atanh s, and 2s is f - s · f.
#[inline]
fn terms(x: Real) -> (Real, Real, Real) {
    let (e, m) = decomposed(x);
    let f = m - 1.0;
    let s = f / (m + 1.0);
    let z = s * s;
    (e, f, s * (f - z * polynomial(z, LOG)))
}

/// `result` where `x` is positive and finite, else what every logarithm gives.
#[inline]
fn in_domain(x: Real, result: Real) -> Real {
    let outside = if x == 0.0 { Real::NEG_INFINITY } else { Real::NAN };
    let result = if x < Real::INFINITY { result } else { x };
    if x > 0.0 { result } else { outside }
}

/// The natural logarithm.
#[inline]
pub fn ln(x: Real) -> Real {
    let (e, f, c) = terms(x);
    in_domain(x, e * LN_2_HIGH + (f + (e * LN_2_LOW - c)))
}

/// The logarithm to a base, given those of 2 and of e in two parts each. It carries extra digits, so
/// that a power of the base gives its exponent.
#[inline]
fn based(x: Real, of_2: [Real; 2], of_e: [Real; 2]) -> Real {
    let (e, f, c) = terms(x);
    let head = high(f - c);
    let tail = (f - head) - c;
    let (large, medium) = (e * of_2[0], head * of_e[0]);
    let small = e * of_2[1] + (head + tail) * of_e[1] + tail * of_e[0];
    let sum = large + medium;
    in_domain(x, sum + (((large - sum) + medium) + small))
}

/// The logarithm to base 2.
#[inline]
pub fn log2(x: Real) -> Real {
    based(x, [1.0, 0.0], [LOG2_E_HIGH, LOG2_E_LOW])
}

/// The logarithm to base 10.
#[inline]
pub fn log10(x: Real) -> Real {
    based(x, [LOG10_2_HIGH, LOG10_2_LOW], [LOG10_E_HIGH, LOG10_E_LOW])
}

/// The logarithm to any base, as a quotient of two natural ones.
#[inline]
pub fn log(x: Real, base: Real) -> Real {
    ln(x) / ln(base)
}

/// ln(1 + x), accurate near 0 too.
#[inline]
pub fn ln_1p(x: Real) -> Real {
    let sum = 1.0 + x;
    let (e, f, c) = terms(sum);
    let lost = (x - (sum - 1.0)) / sum;
    if sum == 1.0 { x } else { in_domain(sum, e * LN_2_HIGH + (f + ((e * LN_2_LOW + lost) - c))) }
}
