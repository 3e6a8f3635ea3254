"""Where rocks went over a height field, how high and how hard."""

import pathlib
from collections.abc import Mapping

import numpy
from numpy.typing import NDArray

from . import _native
from ._native import InputError
from ._scenes import Path

# Each band, and how those of two runs make one.
BANDS = {"passes": numpy.add, "energy": numpy.maximum, "height": numpy.maximum, "deposits": numpy.add}

Band = NDArray[numpy.float32]


class HazardMap:
    """Bands with a value for each cell of the ground, in rows from north to south. A hole is NaN.

    Attributes:
        passes: how often a body's centre entered the cell, or began there.
        energy: the most kinetic energy there, in J.
        height: the highest centre above the ground, in m.
        deposits: the centres that are in the cell now.
        elevation: the ground's own height, in m.
        extent: the west, east, south and north edges, as `matplotlib.pyplot.imshow` takes them.
    """

    def __init__(self, native: _native.HazardMap, bands: Mapping[str, Band] | None = None) -> None:
        (columns, rows), (across, down), (east, north) = native.grid()
        values = [native.values(name) if bands is None else bands[name] for name in BANDS]
        self._native = native
        self.passes, self.energy, self.height, self.deposits = (band.reshape(rows, columns) for band in values)
        self.elevation = native.values("elevation").reshape(rows, columns)
        west, top = east - across / 2, north + down / 2
        self.extent = (west, west + columns * across, top - rows * down, top)

    def _bands(self) -> dict[str, Band]:
        return {name: numpy.ascontiguousarray(getattr(self, name), numpy.float32).reshape(-1) for name in BANDS}

    def __add__(self, other: "HazardMap") -> "HazardMap":
        """The map of both runs: counts are summed, and of energy and height the greater is kept."""
        if (self.extent, self.passes.shape) != (other.extent, other.passes.shape):
            raise InputError("hazard maps can be added only if they have the same cells")
        own, others = self._bands(), other._bands()
        return HazardMap(self._native, {name: join(own[name], others[name]) for name, join in BANDS.items()})

    def save(self, path: Path) -> None:
        """Writes a GeoTIFF (.tif) in the ground's own reference system, or a picture over a hillshade (.png)."""
        suffix = pathlib.Path(path).suffix.lower()
        if suffix not in (".tif", ".tiff", ".png"):
            raise InputError(f"{path}: unknown format; the name must end in .tif or .tiff or .png")
        self._native.save(path, suffix == ".png", list(self._bands().items()))
