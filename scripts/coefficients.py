#!/usr/bin/env python3
"""Computes the constants and the polynomials in crates/math/src/constants. It needs mpmath."""

import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import mpmath as mp

mp.mp.prec = 400
Function = Callable[[mp.mpf], mp.mpf]
GRID = 600


@dataclass
class Format:
    module: str
    bits: int
    digits: int
    bias: int

    def literal(self, value: mp.mpf) -> str:
        text = str(mp.nstr(rounded(value, self.digits), 9 if self.bits == 32 else 17))
        return text.replace("e+", "e")


def rounded(value: mp.mpf, digits: int) -> mp.mpf:
    with mp.workprec(digits):
        return +mp.mpf(value)


def pieces(value: mp.mpf, digits: int, count: int) -> list[mp.mpf]:
    """`count` parts of that many digits, and then the rest."""
    parts: list[mp.mpf] = []
    for _ in range(count):
        parts.append(rounded(value - sum(parts), digits))
    return [*parts, value - sum(parts)]


def remez(target: Function, weight: Function, span: tuple[float, float], terms: int) -> tuple[list[mp.mpf], mp.mpf]:
    """The polynomial with the least weighted error, highest power first, and that error."""
    low, high = map(mp.mpf, span)
    grid = [low + (high - low) * (1 - mp.cos(mp.pi * (i + 0.5) / GRID)) / 2 for i in range(GRID)]
    values, weights = [target(x) for x in grid], [weight(x) for x in grid]
    points = [int((i + 0.7) * GRID / (terms + 1.2)) for i in range(terms + 1)]
    for _ in range(12):
        rows = [[grid[p] ** n for n in reversed(range(terms))] + [(-1) ** i / weights[p]] for i, p in enumerate(points)]
        fit = list(mp.lu_solve(mp.matrix(rows), mp.matrix([values[p] for p in points])))[:terms]
        errors = [(mp.polyval(fit, x) - value) * w for x, value, w in zip(grid, values, weights, strict=True)]
        peaks = [0]
        for i, error in enumerate(errors):
            if error * errors[peaks[-1]] < 0:
                peaks.append(i)
            elif abs(error) > abs(errors[peaks[-1]]):
                peaks[-1] = i
        while len(peaks) > terms + 1:
            peaks.pop(0 if abs(errors[peaks[0]]) < abs(errors[peaks[-1]]) else -1)
        if peaks == points or len(peaks) <= terms:
            break
        points = peaks
    return fit, max(map(abs, errors))


def odd(function: Function) -> Function:
    """P, where function(x) = x + x³ P(x²)."""
    return lambda z: (function(mp.sqrt(z)) / mp.sqrt(z) - 1) / z


def polynomials(form: Format) -> list[str]:
    def far(t: mp.mpf) -> mp.mpf:
        return 1 / (t + 0.25) - 2

    # Each weight turns an error of the polynomial into a relative error of the whole function.
    fits: list[tuple[str, str, Function, Function, tuple[float, float]]] = [
        ("EXP", "e^r = 1 + r + r² P(r)", lambda r: (mp.expm1(r) - r) / r**2, lambda r: abs(r) + 0.01, (-0.3467, 0.3467)),
        ("SINH", "sinh x = x + x³ P(x²)", odd(mp.sinh), lambda z: z, (0, 1)),
        ("TANH", "tanh x = x + x³ P(x²)", odd(mp.tanh), lambda z: z, (0, 0.391)),
        ("ERF_NEAR", "erf x = x + x P(x²)", lambda z: z * odd(mp.erf)(z), lambda _: 1, (0, 1)),
        ("ERF_FAR", "erf x = 1 - exp(-x²) P(1 / (x + 2) - ¼)", lambda t: mp.erfc(far(t)) * mp.exp(far(t) ** 2), lambda t: mp.exp(-far(t) ** 2) + 1e-4, (-0.125, 0.0834)),
        ("LOG", "2 atanh s = 2s + s³ P(s²)", lambda z: 2 * odd(mp.atanh)(z), lambda z: z, (0, 0.0295)),
        ("POWER_LOG", "3 atanh s = 3s + s³ + s⁵ P(s²)", lambda z: (3 * odd(mp.atanh)(z) - 1) / z, lambda z: z * z * form.bias, (0, 0.0295)),
        ("SIN", "sin x = x + x³ P(x²)", odd(mp.sin), lambda z: z, (0, 0.618)),
        ("COS", "cos x = 1 - ½x² + x⁴ P(x²)", lambda z: (mp.cos(mp.sqrt(z)) - 1 + z / 2) / z**2, lambda z: z * z, (0, 0.618)),
        ("ASIN", "asin x = x + x³ P(x²)", odd(mp.asin), lambda z: z, (0, 0.25)),
        ("ATAN", "atan x = x + x³ P(x²)", odd(mp.atan), lambda z: z, (0, 0.25)),
    ]  # fmt: skip
    lines = []
    for name, meaning, target, weight, span in fits:
        # The fewest terms that leave a quarter of an ulp at most.
        tries = (remez(target, weight, span, terms) for terms in range(2, 24))
        fit = next(fit for fit, error in tries if error < 2 ** -(form.digits + 2))
        values = ", ".join(map(form.literal, fit))
        lines.append(f"/// {meaning}\npub const {name}: [Real; {len(fit)}] = [{values}];")
    return lines


def module(form: Format) -> str:
    single, fraction = form.bits == 32, form.digits - 1
    # Three parts of π/2 leave room for this many bits of quarter turns.
    turn_bits = 12 if single else 20
    reals = {
        "SQRT_HALF": mp.sqrt(0.5),
        "TWO_OVER_PI_NEAR": 2 / mp.pi,
        "TURN_LIMIT": mp.floor(1.5 * 2**turn_bits),
        "EXP2_LIMIT": form.bias + form.digits + 4,
        "EXP_LIMIT": mp.ceil((form.bias + form.digits + 4) * mp.ln2),
        "LN_2": mp.ln2,
        "LOG2_E": 1 / mp.ln2,
        "POWER_SCALE": 2 / (3 * mp.ln2),
    }
    halves = {name: reals[name] for name in ["LN_2", "LOG2_E", "POWER_SCALE"]}
    for name, value in (halves | {"LOG10_2": mp.log10(2), "LOG10_E": mp.log10(mp.e)}).items():
        reals[f"{name}_HIGH"], reals[f"{name}_LOW"] = pieces(value, form.digits // 2, 1)
    reals["QUARTER_PI_HIGH"], reals["QUARTER_PI_LOW"] = pieces(mp.pi / 4, form.digits - 2, 1)
    parts = ", ".join(map(form.literal, pieces(mp.pi / 2, form.digits - turn_bits, 3)))
    wide = [repr(float(part)) for part in pieces(mp.pi / 2, 26, 1)]
    count = (form.bias + 11) // 64 + 4
    with mp.workprec(64 * count + 64):
        digits = int(2 / mp.pi * 2 ** (64 * (count - 1)))
    words = ", ".join(f"{digits >> 64 * i & 2**64 - 1:#018x}" for i in reversed(range(count)))
    return "\n".join(
        [
            f"//! The constants for `f{form.bits}`, as `scripts/coefficients.py` computes them.\n//!",
            "//! A `_HIGH` part is so short that its products are exact, and its `_LOW` part is the rest.\n",
            f"pub type Real = f{form.bits};\npub type Bits = u{form.bits};\npub type Integer = i{form.bits};\n",
            f"pub const FRACTION_BITS: u32 = {fraction};\npub const BIAS: Integer = {form.bias};",
            f"pub const CBRT_OFFSET: Bits = {int((mp.mpf(2) / 3 * form.bias - 0.033) * 2**fraction):#x};",
            f"pub const CBRT_STEPS: u32 = {3 if single else 4};",
            *(f"pub const {name}: Real = {form.literal(value)};" for name, value in reals.items()),
            f"pub const HALF_PI_PARTS: [Real; 4] = [{parts}];",
            f"pub const WIDE_HALF_PI_HIGH: f64 = {wide[0]};\npub const WIDE_HALF_PI_LOW: f64 = {wide[1]};",
            f"/// The binary digits of 2/π, after 64 zeros.\npub const TWO_OVER_PI: [u64; {count}] = [{words}];\n",
            *polynomials(form),
        ]
    )


def main() -> None:
    for form in [Format("single", 32, 24, 127), Format("double", 64, 53, 1023)]:
        path = Path(__file__).parent.parent / f"crates/math/src/constants/{form.module}.rs"
        path.write_text(module(form) + "\n", encoding="utf-8")
        subprocess.run(["rustfmt", "--edition=2024", path], check=True)


if __name__ == "__main__":
    main()
