"""Draws how far each result is from its target. `chart.py TABLE.md OUT.svg` does that for the GPU's table."""

import sys
from pathlib import Path

from matplotlib import rcParams
from matplotlib.figure import Figure


def draw(path: Path, labels: list[str], series: dict[str, list[float]], targets: list[list[float]]) -> None:
    """One group of bars for each label. `targets` has a list for each of the first series."""
    rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "parlane", "font.size": 9})
    figure = Figure(figsize=(8, 0.8 + 0.14 * len(labels) * (len(series) + 1)), layout="constrained")
    axes, height = figure.subplots(), 0.8 / len(series)
    for i, (name, ratios) in enumerate(series.items()):
        places = [row + i * height for row in range(len(labels))]
        axes.barh(places, ratios, height, label=name)
        if i < len(targets):
            axes.plot(targets[i], places, "k|", markersize=9, label=None if i else "target")
    axes.set_yticks([row + 0.4 - height / 2 for row in range(len(labels))], labels)
    axes.set(xscale="log", xlabel="speed, as a multiple of the peer's", ylim=(len(labels), -0.5))
    axes.xaxis.set_major_formatter("{x:g}x")
    axes.axvline(1, color="grey", linewidth=0.5)
    axes.legend()
    figure.savefig(path, metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    rows = [line.strip("| ").split(" | ") for line in Path(sys.argv[1]).read_text().splitlines() if line[:2] == "| "]
    found, wanted = ([float(row[column].split("x")[0]) for row in rows[1:]] for column in (4, 5))
    draw(Path(sys.argv[2]), [f"{row[0]}, against {row[2]}" for row in rows[1:]], {"parlane": found}, [wanted])
