#!/usr/bin/env python3
"""Plots F1 against time and against the share of wrong matches, from `scripts/bench --csv=DIR`."""

import argparse
import csv
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

# A method's label and colour. svmcv's are blue; the colours suit colour-blind readers.
METHODS = {
    "sheets": ("svmcv", "#0072b2"),
    "global": ("svmcv, METHOD_GLOBAL", "#56b4e9"),
    "magsac-h": ("MAGSAC, H", "#d55e00"),
    "magsac-f": ("MAGSAC, F", "#e69f00"),
    "ransac-h": ("RANSAC, H", "#555555"),
    "ransac-f": ("RANSAC, F", "#aaaaaa"),
    "gms": ("GMS", "#cc79a7"),
}

Row = dict[str, str]


def read_table(path: Path) -> dict[str, Row]:
    """Returns the row of each plotted method."""
    with path.open(newline="") as file:
        return {row.pop("method"): row for row in csv.DictReader(file) if row["method"] in METHODS}


def plot_time(axes: Axes, table: dict[str, Row]) -> None:
    for method, row in table.items():
        label, colour = METHODS[method]
        axes.plot(float(row["ms"]), float(row["F1"]), "o", color=colour, markersize=9, label=label)
    axes.set(xscale="log", xlabel="Time per case (ms)", ylabel="Mean F1 (%)")
    axes.xaxis.set_major_formatter("{x:g}")


def plot_wrong_share(axes: Axes, table: dict[str, Row]) -> None:
    for method, row in table.items():
        axes.plot(list(row), [float(f1) for f1 in row.values()], "o-", color=METHODS[method][1])
    axes.set(xlabel="Wrong matches")
    axes.tick_params(axis="x", labelsize=8)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the benchmark's CSV files")
    parser.add_argument("picture", type=Path, help="the PNG or SVG file to write")
    arguments = parser.parse_args()
    figure = Figure(figsize=(10.5, 3.8), layout="constrained")
    by_time, by_share = figure.add_subplot(1, 2, 1), figure.add_subplot(1, 2, 2)
    try:
        plot_time(by_time, read_table(arguments.folder / "accuracy.csv"))
        plot_wrong_share(by_share, read_table(arguments.folder / "wrong-share.csv"))
        for axes in (by_time, by_share):
            axes.set_ylim(top=102)
            axes.grid(alpha=0.3)
        by_share.legend(*by_time.get_legend_handles_labels(), bbox_to_anchor=(1, 1), frameon=False)
        figure.savefig(arguments.picture, dpi=100)
    except (OSError, ValueError) as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
