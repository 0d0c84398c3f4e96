"""Times the peers of one workload that run from Python, and prints their seconds as JSON.

Each gets the arrays that the Rust benchmark left in a folder, and must match parlane's result.
"""

import ctypes
import json
import math
import statistics
import sys
import timeit
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
import numpy as np
import open3d as o3d
from numpy.typing import NDArray

Array = NDArray[Any]
Peers = dict[str, Callable[[], Any]]
F = np.float32


def compiled(function: Callable[..., Any]) -> Any:
    return numba.njit(parallel=True, cache=True, error_model="numpy")(function)


@compiled
def mandelbrot(out: Array) -> Array:
    for row in numba.prange(1024):
        for col in range(1024):
            re, im = F(-2 + 3 * col / 1024), F(-1.5 + 3 * row / 1024)
            x, y, step = F(0), F(0), 0
            while step < 256 and x * x + y * y <= F(4):
                x, y, step = x * x - y * y + re, F(2) * x * y + im, step + 1
            out[row * 1024 + col] = step
    return out


@compiled
def black_scholes(price: Array, strike: Array, years: Array, out: Array) -> Array:
    def normal(d: Any) -> Any:
        k = F(1) / (F(1) + F(0.2316419) * abs(d))
        series = F(0.31938153) + k * (F(-0.35656378) + k * (F(1.7814779) + k * (F(-1.821256) + k * F(1.3302745))))
        tail = F(0.3989423) * math.exp(F(-0.5) * d * d) * k * series
        return F(1) - tail if d > 0 else tail

    for i in numba.prange(len(out)):
        spread = F(0.3) * math.sqrt(years[i])
        d = (math.log(price[i] / strike[i]) + F(0.065) * years[i]) / spread
        out[i] = price[i] * normal(d) - strike[i] * math.exp(F(-0.02) * years[i]) * normal(d - spread)
    return out


@compiled
def cloud(depth: Array) -> Array:
    rows, cols = depth.shape
    counts = np.zeros(rows + 1, np.int64)
    for row in numba.prange(rows):
        kept = 0
        for col in range(cols):
            kept += 0 < depth[row, col] < 20000
        counts[row + 1] = kept
    starts = np.cumsum(counts)
    points = np.empty((starts[rows], 3), F)
    for row in numba.prange(rows):
        at = starts[row]
        for col in range(cols):
            if 0 < depth[row, col] < 20000:
                z = F(depth[row, col]) / F(5000)
                points[at, 0] = F(col - (cols - 1) / 2) * z / F(525)
                points[at, 1] = F(row - (rows - 1) / 2) * z / F(525)
                points[at, 2] = z
                at += 1
    return points


def peers(kind: str, folder: Path) -> tuple[Array, Peers]:
    """The result to match, and the peers."""
    element = {"add_u8": np.uint8, "mandelbrot": np.uint32}.get(kind, F)

    def load(name: str, dtype: Any = element) -> Array:
        return np.fromfile(folder / name, dtype)

    expected = load("points" if kind == "cloud" else "out")
    out = np.zeros_like(expected)
    if kind == "mandelbrot":
        return expected, {"numba": lambda: mandelbrot(out)}
    if kind == "black_scholes":
        inputs = [load(name) for name in ("price", "strike", "years")]
        return expected, {"numba": lambda: black_scholes(*inputs, out)}
    if kind == "cloud":
        rows, cols = load("shape", np.int64)
        depth = load("depth", np.uint16).reshape(rows, cols)
        image = o3d.t.geometry.Image(o3d.core.Tensor(depth))
        camera = o3d.core.Tensor([[525, 0, (cols - 1) / 2], [0, 525, (rows - 1) / 2], [0, 0, 1]])
        unproject = o3d.t.geometry.PointCloud.create_from_depth_image
        return expected, {
            "numba": lambda: cloud(depth),
            "Open3D": lambda: unproject(image, camera, depth_scale=5000, depth_max=4).point.positions,
        }
    if kind in ("exp", "sin"):
        x, function = load("x"), getattr(np, kind)
        return expected, {"NumPy": lambda: function(x, out=out)}
    if kind == "saxpy":
        x, saxpy = load("x"), ctypes.CDLL(str(folder / "openmp.so")).saxpy
        saxpy.argtypes = [ctypes.c_void_p, ctypes.c_void_p, ctypes.c_float, ctypes.c_size_t]
        arguments = (out.ctypes.data, x.ctypes.data, 0.3, len(x))
        return expected, {"OpenMP": lambda: (saxpy(*arguments), x, out)[2]}
    a, b = load("a"), load("b")
    if kind == "transposed":
        a, b, out = (array.reshape(4096, 4096) for array in (a, b, out))
    left, right = o3d.core.Tensor(a), o3d.core.Tensor(b)
    if kind == "transposed":
        b, right = b.T, right.T()
    return expected, {"NumPy": lambda: np.add(a, b, out=out), "Open3D": lambda: left + right}


def main(kind: str, folder: str) -> None:
    expected, contenders = peers(kind, Path(folder))
    seconds = {}
    for name, run in contenders.items():
        result = run()
        found = (result.numpy() if name == "Open3D" else result).ravel()
        if (kind, name) == ("cloud", "Open3D"):
            # Its points come in any order.
            found, wanted = (np.sort(points.reshape(-1, 3), axis=0) for points in (found, expected))
        else:
            wanted = expected
        np.testing.assert_allclose(found, wanted, rtol=1e-4, atol=1e-4, err_msg=f"{kind}: {name}")
        number = max(1, int(0.015 / min(timeit.repeat(run, number=1, repeat=3))))
        seconds[name] = statistics.median(timeit.repeat(run, number=number, repeat=9)) / number
    print(json.dumps(seconds))


if __name__ == "__main__":
    main(*sys.argv[1:])
