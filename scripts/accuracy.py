#!/usr/bin/env python3
"""Measures the largest error of each math function, for the table in docs/math.md. It needs mpmath.

f32 is compared with libm's f64, and f64 with mpmath at 120 bits.
"""

import argparse
import math
import os
import re
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

import mpmath as mp

mp.mp.prec = 120
BINARY: dict[str, Callable[[mp.mpf, mp.mpf], mp.mpf]] = {"atan2": mp.atan2, "powf": mp.power, "hypot": mp.hypot}
RENAMED: dict[str, Callable[[mp.mpf], mp.mpf]] = {
    "exp2": lambda x: mp.power(2, x),
    "exp_m1": mp.expm1,
    "log2": lambda x: mp.log(x, 2),
    "ln_1p": mp.log1p,
    "cbrt": lambda x: mp.sign(x) * mp.cbrt(abs(x)),
}


def error(name: str, x: float, y: float, found: float) -> float:
    """The error in ulps. The tests hold zeros, infinities and NaNs to libm, so here they count as none."""
    if not all(map(math.isfinite, [x, y, found])) or 0 in (x, y, found):
        return 0.0
    unary = RENAMED.get(name) or getattr(mp, name, mp.nan)
    exact = BINARY[name](mp.mpf(x), mp.mpf(y)) if name in BINARY else unary(mp.mpf(x))
    return float(abs(found - exact) / mp.ldexp(1, max(mp.frexp(exact)[1], -1021) - 53))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--step", default="7", help="take every STEP-th f32; 1 takes them all")
    parser.add_argument("--draws", default="100000", help="random arguments for f64; f32 gets ten times as many")
    options = parser.parse_args()
    with tempfile.NamedTemporaryFile("r") as samples:
        settings = {"STEP": options.step, "DRAWS": options.draws, "SAMPLES": samples.name}
        printed = subprocess.check_output(
            ["cargo", "test", "--release", "-p", "parlane-math", "--test", "accuracy", "--", "--show-output"],
            env=os.environ | {f"PARLANE_MATH_{name}": value for name, value in settings.items()},
            cwd=Path(__file__).parent,
            text=True,
        )
        worst: dict[str, float] = {}
        for name, *numbers in map(str.split, samples):
            worst[name] = max(worst.get(name, 0.0), error(name, *map(float, numbers)))
    print("| Function | f32 | f64 |\n|---|---|---|")
    for name, single in re.findall(r"^f32 (\w+) (\S+)$", printed, re.MULTILINE):
        print(f"| `{name}` | {single} | {worst[name]:.2f} |")


if __name__ == "__main__":
    main()
