"""Runs each CPU workload beside its peers, in turns, and prints each ratio beside its target."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from chart import draw

HERE = Path(__file__).parent
PATHS = ["ispc-avx512", "rust-avx512", "ispc-avx2", "rust-avx2"]
IN_PYTHON = {"mandelbrot", "black_scholes", "cloud", "exp", "sin", "add_f32", "add_u8", "saxpy", "transposed"}
# The bytes that an item reads and writes, where memory is the limit.
BYTES = {"add_f32": 12, "add_u8": 3, "saxpy": 12, "sum": 4, "transposed": 12}

# A workload, a peer, and the least speed as a multiple of the peer's, with and without ISPC.
Target = tuple[str, str, float, float | None]
TARGETS: list[Target] = [
    ("mandelbrot", "rayon", 12, 12),
    ("mandelbrot", "plain ISPC", 1.6, None),
    (f"black_scholes-{2**20}", "rayon", 8, 6),
    (f"black_scholes-{2**20}", "plain ISPC", 1.2, None),
    ("tsdf", "rayon", 4, 3),
    ("bilateral", "rayon", 4, 4),
    ("bilateral", "plain ISPC", 1 / 1.1, None),
    ("icp-300000", "rayon", 1.5, 1.5),
    ("cloud", "Open3D", 10, 10),
    ("cloud", "numba", 1.3, 1.3),
    *((f"{kind}-{2**20}", "NumPy", 2, 2) for kind in ("exp", "sin")),
    *((f"add_{ty}-{2**power}", "Open3D", 3, 3) for ty in ("f32", "u8") for power in (16, 24)),
    ("saxpy-1000", "serial", 1 / 1.5, 1 / 1.5),
    *((f"saxpy-{10**power}", "serial or rayon", 1, 1) for power in range(4, 9)),
    *((f"saxpy-{10**power}", "OpenMP", 1 / 1.15, 1 / 1.15) for power in range(6, 9)),
    *((f"sum-{2**power}", "unordered", 0.8, 0.8) for power in (16, 26)),
    (f"matrices-{2**20}", "rayon", 1, 1),
    ("transposed", "contiguous", 0.5, 0.5),
]


def in_rust(program: str, workload: str, **variables: str) -> tuple[dict[str, float], int]:
    """Each contender's median in seconds, and the peak memory in bytes."""
    with tempfile.TemporaryDirectory() as home:
        environment = {**os.environ, **variables, "PARLANE_BENCH": workload, "CRITERION_HOME": home}
        command = [program, "--bench", "--noplot"]
        child = subprocess.run(command, check=False, env=environment, capture_output=True, text=True)
        if child.returncode != 0:
            sys.exit(f"{workload} failed:\n{child.stderr}")
        files = Path(home).glob("*/*/new/estimates.json")
        medians = {file.parts[-3]: json.loads(file.read_text())["median"]["point_estimate"] / 1e9 for file in files}
        return medians, int(child.stdout.split("VmHWM:")[1].split()[0]) * 1024


def measure(program: str, workload: str, data: str, rounds: int) -> dict[str, float]:
    kind, samples = workload.split("-")[0], defaultdict(list)
    for _ in range(rounds):
        times = in_rust(program, workload, PARLANE_BENCH_DATA=data)[0]
        if kind in IN_PYTHON:
            times |= json.loads(subprocess.check_output([sys.executable, HERE / "peers.py", kind, data]))
        for name, seconds in times.items():
            samples[name].append(seconds)
    return {name: statistics.median(values) for name, values in sorted(samples.items())}


def shown(seconds: float) -> str:
    scale, unit = next(pair for pair in [(1e-3, "ms"), (1e-6, "µs"), (1e-9, "ns")] if seconds >= pair[0])
    return f"{seconds / scale:.3g} {unit}"


def speed_ratio(times: dict[str, float], peer: str, path: str) -> float:
    """NaN where the peer has no form for the path's instructions."""
    names = [f"hand-ispc-{path.split('-')[1]}"] if peer == "plain ISPC" else peer.split(" or ")
    return min(times.get(name, float("nan")) for name in names) / times[path]


def paths_run(results: dict[str, dict[str, float]]) -> list[str]:
    """The paths to show on this machine, the widest first."""
    return [path for path in PATHS if all(path in times for times in results.values())] or ["rust-portable"]


def print_targets(results: dict[str, dict[str, float]], targets: list[Target], chart: Path) -> None:
    paths = paths_run(results)
    if paths[0] != PATHS[0]:
        print("\nThe targets are for AVX-512, which did not run, so none is marked as missed.")
    print(f"\n| Work | Peer | Target, with and without ISPC | {' | '.join(paths)} |\n{'|---' * (3 + len(paths))}|")
    table = [[speed_ratio(results[workload], peer, path) for path in paths] for workload, peer, *_ in targets]
    for (workload, peer, *least), found in zip(targets, table, strict=True):
        target_of = {"ispc-avx512": least[0], "rust-avx512": least[1]}
        pairs = zip(found, map(target_of.get, paths), strict=True)
        cells = [f"{ratio:.2f}x{' (missed)' if target and ratio < target else ''}" for ratio, target in pairs]
        wanted = ", ".join(f"{target:.2g}x" if target else "none" for target in least)
        print(f"| {workload} | {peer} | {wanted} | {' | '.join(cells)} |")
    series = {path: [row[i] for row in table] for i, path in enumerate(paths[:2])}
    marks = [[row[2] for row in targets], [row[3] or float("nan") for row in targets]]
    draw(chart, [f"{workload}, against {peer}" for workload, peer, *_ in targets], series, marks)


def print_bandwidth(results: dict[str, dict[str, float]]) -> None:
    if "saxpy-100000000" not in results:
        return
    peak = 12e8 / min(results["saxpy-100000000"][peer] for peer in ("OpenMP", "rayon"))
    print(f"\n| Work | GB/s | Share of the best peer's {peak / 1e9:.0f} GB/s on saxpy |\n|---|---|---|")
    for workload, times in results.items():
        kind, _, size = workload.partition("-")
        if (moved := BYTES.get(kind, 0) * int(size or 4096**2)) >= 200e6:
            speed = moved / times[paths_run(results)[0]]
            print(f"| {workload} | {speed / 1e9:.0f} | {speed / peak:.0%} |")


def print_growth(program: str) -> None:
    most = len(os.sched_getaffinity(0))
    counts = sorted({most} | {2**power for power in range(most.bit_length())})
    heads = " | ".join(f"{count} thread(s)" for count in counts)
    print(f"\n| Work | {heads} | Peak memory |\n{'|---' * (len(counts) + 2)}|")
    for kind, size in [("black_scholes", 2**20), ("icp", 300_000), ("saxpy", 10**7), ("sum", 2**24)]:
        for workload in (f"{kind}-{size}", f"{kind}-{10 * size}"):
            runs = [in_rust(program, workload, PARLANE_BENCH_ALONE="1", PARLANE_THREADS=str(n)) for n in counts]
            cells = " | ".join(shown(times["parlane"]) for times, _ in runs)
            print(f"| {workload} | {cells} | {runs[-1][1] / 1e6:.0f} MB |")


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("program", help=argparse.SUPPRESS)
    parser.add_argument("only", nargs="*", help="run only the workloads whose names start like one of these")
    parser.add_argument("--rounds", type=int, default=3, help="how many turns each contender gets")
    parser.add_argument("--chart", type=Path, default=Path("target/cpu.svg"), help="where to draw the chart")
    options = parser.parse_intermixed_args()
    targets = [row for row in TARGETS if row[0].startswith(tuple(options.only or [""]))]
    if not targets:
        parser.error(f"no workload starts like {options.only}")
    results = {}
    with tempfile.TemporaryDirectory() as data:
        flags = ["-O3", "-fopenmp", "-ffp-contract=off", "-shared", "-fPIC"]
        subprocess.run(["cc", *flags, HERE / "openmp.c", "-o", f"{data}/openmp.so"], check=True)
        for workload in dict.fromkeys(row[0] for row in targets):
            results[workload] = measure(options.program, workload, data, options.rounds)
            print(f"{workload}: {', '.join(f'{name} {shown(t)}' for name, t in results[workload].items())}", flush=True)
    print_targets(results, targets, options.chart)
    print_bandwidth(results)
    if not options.only:
        print_growth(options.program)


if __name__ == "__main__":
    main()
