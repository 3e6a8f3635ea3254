"""Scenes from paths, built-in names and dicts. All go through the command's own reader."""

import json
import numbers
import os
import warnings
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy
from numpy.typing import NDArray

from . import _arrays, _native
from ._native import InputError

Path: TypeAlias = str | os.PathLike[str]
SceneLike: TypeAlias = Path | Mapping[str, Any]

# Under these keys an array goes to the reader as it is, and not as text.
BULK = {"vertices", "triangles", "points", "heights", "positions"}


def built_in_scenes() -> dict[str, str]:
    """The name of each scene that comes with Rockfall, and a line that describes it."""
    return dict(_native.built_ins())


class Spelling:
    """Spells Python's values as TOML, and sets large arrays aside."""

    def __init__(self) -> None:
        self.arrays: list[tuple[str, NDArray[numpy.float64]]] = []

    def of(self, value: object, key: str, between: str = ", ") -> str:
        """`key` is the dotted path to the value. A key whose value is None is left out."""
        if isinstance(value, bool | numpy.bool_):
            return str(value).lower()
        if isinstance(value, numbers.Integral):
            return str(int(value))
        if isinstance(value, numbers.Real):
            return repr(float(value))
        if isinstance(value, str | os.PathLike):
            return json.dumps(os.fspath(value), ensure_ascii=False).replace("\x7f", r"\u007f")
        if isinstance(value, Mapping):
            return "{ " + ", ".join(self.entries(value, key + ".", ", ")) + " }"
        if hasattr(value, "__array__"):
            if key.rpartition(".")[2] in BULK and not key.startswith("crowd.") and numpy.ndim(value) == 2:
                array = numpy.require(_arrays.numbers(key, value), numpy.float64, ["C", "A"])
                self.arrays.append((f"array {len(self.arrays)} of the shape {array.shape}", array))
                return self.of(self.arrays[-1][0], key)
            return self.of(numpy.asarray(value).tolist(), key)
        if isinstance(value, Sequence) and not isinstance(value, bytes):
            return "[" + between.join(self.of(item, key) for item in value) + "]"
        raise InputError(f"`{key}` must be a number, text, a list, a dict or an array, not {value!r:.60}")

    def entries(self, table: Mapping[Any, object], prefix: str, between: str) -> list[str]:
        given = ((str(key), value) for key, value in table.items() if value is not None)
        return [f"{self.of(key, '')} = {self.of(value, prefix + key, between)}" for key, value in given]


def read(scene: SceneLike, changes: Mapping[str, object] | None = None, seed: int | None = None) -> _native.Scene:
    spelling, changes = Spelling(), {**(changes or {}), **({} if seed is None else {"world.seed": seed})}
    spelt = [(str(key), spelling.of(value, str(key))) for key, value in changes.items()]
    if isinstance(scene, Mapping):
        return _native.Scene(None, "\n".join(spelling.entries(scene, "", ",\n")), spelt, spelling.arrays)
    if not isinstance(scene, str | os.PathLike):
        raise InputError(f"a scene is a path, a built-in name or a dict, not {scene!r:.60}")
    return _native.Scene(scene, "", spelt, spelling.arrays)


def warn(scene: _native.Scene) -> None:
    for warning in scene.warnings():
        warnings.warn(warning, stacklevel=3)
