"""How the hazard map of `mountainside` changes with the step rate and the number of rocks."""

import csv
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy
import rasterio
from numpy.typing import NDArray

from common import plot, publish

RUNS = [(60, 250), (60, 1000), (60, 4000), (30, 1000), (120, 1000), (240, 1000)]


def run(rate: int, count: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """Each rock's distance, and the map's bands."""
    changes = [f"--set=world.rate={rate}", f"--set=body.rock.release.count={count}"]
    command = [sys.argv[1], "run", "mountainside", "--until-still", "--out=map.tif", "--stops=stops.csv", *changes]
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([*command, *sys.argv[2:]], cwd=folder, check=True)
        with Path(folder, "stops.csv").open() as rows, rasterio.open(Path(folder, "map.tif")) as bands:
            return numpy.sort([float(row["distance"] or "inf") for row in csv.DictReader(rows)]), bands.read()


def runout() -> None:
    axes, rows = plot("distance, m", "share of rocks that go farther"), []
    for rate, count in RUNS:
        distances, (passes, energy, height, _) = run(rate, count)
        if count == 1000:
            axes.plot(distances, 1 - numpy.arange(count) / count, label=f"{rate} steps a second")
        lengths = [f"{distances[int(share * count)]:.0f}" for share in (0.5, 0.95)]
        cells = [f"{(passes > least).sum():,}" for least in (0, count / 100)]
        rows.append([str(rate), f"{count:,}", *lengths, *cells, f"{energy.max() / 1e6:.1f}", f"{height.max():.0f}"])
    headings = ["rate", "rocks", "median distance, m", "95th percentile, m", "cells reached", "by over 1% of rocks"]
    publish("runout", axes, [*headings, "most energy, MJ", "most height, m"], rows, page="terrain.md")


if __name__ == "__main__":
    runout()
