"""One run of a sweep: what it is, doing it, and keeping its outcome."""

import dataclasses
import json
import numbers
import os
import pathlib
import tempfile
import warnings
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import numpy
from numpy.typing import NDArray

from . import _devices
from ._hazards import BANDS
from ._native import InputError
from ._scenes import SceneLike
from ._world import World

# Of the layout of an outcome's file.
VERSION = 1

Measure: TypeAlias = Callable[[World], Mapping[str, Any]]


@dataclasses.dataclass(frozen=True)
class Outcome:
    row: dict[str, Any]
    # Of a hazard map: its `grid`, the `cells` that were passed, and each band's values in those. Else it is empty.
    hazards: dict[str, NDArray[Any]] = dataclasses.field(default_factory=dict)

    @classmethod
    def failed(cls, error: BaseException) -> "Outcome":
        return cls({"error": f"{type(error).__name__}: {error}"})

    def save(self, path: pathlib.Path) -> None:
        """The file is whole or absent."""
        arrays: dict[str, Any] = {"version": VERSION, "row": json.dumps(self.row), **self.hazards}
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as folder:
            numpy.savez_compressed(pathlib.Path(folder, path.name), **arrays)
            os.replace(pathlib.Path(folder, path.name), path)

    @classmethod
    def load(cls, path: pathlib.Path) -> "Outcome":
        try:
            with numpy.load(path) as file:
                arrays = dict(file)
            version, row = arrays.pop("version"), json.loads(str(arrays.pop("row")))
        except Exception as error:
            raise InputError(f"{path} is damaged ({error}); delete it, and its run is repeated") from None
        if version > VERSION:
            raise InputError(f"{path} is of version {version}, and this Rockfall reads up to {VERSION}")
        return cls(row, arrays)


@dataclasses.dataclass(frozen=True)
class Run:
    scene: SceneLike
    changes: dict[str, object]
    seed: int | None
    seconds: float | None
    until_still: bool
    measure: Measure | None
    backend: str
    threads: int | None


def perform(run: Run) -> Outcome:
    """This is what a worker does."""
    with _devices.claim([] if run.backend == "cpu" else _devices.cards()) as adapter:
        with warnings.catch_warnings():
            # The sweep has given the scene's warnings already.
            warnings.simplefilter("ignore", UserWarning)
            world = World(run.scene, run.backend, set=run.changes, seed=run.seed, adapter=adapter, threads=run.threads)
        if run.measure is None or run.seconds is not None or run.until_still:
            world.run(run.seconds, until_still=run.until_still)
        measured = {} if run.measure is None else {str(key): plain(key, own) for key, own in run.measure(world).items()}
        return Outcome(world.summary() | measured, passed_cells(world))


def plain(key: str, value: object) -> object:
    """As JSON holds it, so that a row is the same when it is read back."""
    if isinstance(value, bool | str):
        return value
    array = numpy.asarray(value)
    if array.dtype.kind not in "biuf":
        raise InputError(f"`measure` gave {value!r:.60} for {key!r}; it must give numbers, arrays of them or text")
    return array.tolist()


def passed_cells(world: World) -> dict[str, NDArray[Any]]:
    try:
        hazards = world.hazard_map()
    except InputError:
        return {}
    cells = numpy.flatnonzero(hazards.passes > 0)
    bands = {name: getattr(hazards, name).reshape(-1)[cells] for name in BANDS}
    return {"grid": numpy.array([*hazards.extent, *hazards.passes.shape]), "cells": cells, **bands}


def column(values: list[Any]) -> NDArray[Any]:
    """None stands for a value that a run lacks: NaN among numbers, and empty among text."""
    given = [value for value in values if value is not None]
    if all(isinstance(value, numbers.Real | numpy.bool_) for value in given):
        return numpy.array([numpy.nan if value is None else value for value in values])
    blank = "" if all(isinstance(value, str) for value in given) else None
    return numpy.fromiter((blank if value is None else value for value in values), object, len(values))
