"""Checks on arguments, before any reaches a world."""

import operator
from collections.abc import Iterable
from typing import Any, SupportsIndex

import numpy
from numpy.typing import ArrayLike, NDArray

from ._native import InputError


def numbers(name: str, values: ArrayLike, kinds: str = "iuf") -> NDArray[Any]:
    """An array whose dtype is of one of NumPy's `kinds`. What is masked becomes NaN."""
    try:
        array = numpy.asarray(values)
    except (TypeError, ValueError) as error:
        raise InputError(f"`{name}` is no array: {error}") from None
    if array.dtype.kind not in kinds and array.size > 0:
        raise InputError(f"`{name}` must hold {'numbers' if 'f' in kinds else 'whole numbers'}, not {array.dtype}")
    if isinstance(values, numpy.ma.MaskedArray) and numpy.any(values.mask):
        return numbers(name, numpy.where(values.mask, numpy.nan, array), kinds)
    return array


def id_list(values: ArrayLike) -> NDArray[numpy.int64]:
    array = numbers("ids", values, "iu")
    if array.ndim > 1:
        raise InputError(f"`ids` must be one id or a list of them, not of the shape {array.shape}")
    return numpy.require(array.reshape(-1), numpy.int64, ["C", "A"])


def rows(name: str, values: ArrayLike, count: int | None, width: int = 3) -> NDArray[numpy.float64]:
    """`count` rows, or with None any number of them. One vector stands for all."""
    array = numbers(name, values)
    if array.shape == (width,):
        array = numpy.broadcast_to(array, (1 if count is None else count, width))
    if array.ndim != 2 or array.shape[1] != width or count not in (None, len(array)):
        wanted = f"({'n' if count is None else count}, {width}) or ({width},)"
        raise InputError(f"`{name}` must have the shape {wanted}, not {array.shape}")
    return numpy.require(array, numpy.float64, ["C", "A"])


def vector(name: str, value: ArrayLike) -> list[float]:
    return [float(part) for part in rows(name, value, 1)[0]]


def whole(name: str, value: SupportsIndex, least: int = 0, most: int = 2**53) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise InputError(f"`{name}` must be a whole number, not {value!r}") from None
    if not least <= number <= most:
        raise InputError(f"`{name}` must be from {least} to {most}, not {number}")
    return number


def layer_bits(layers: Iterable[int] | None) -> int:
    return sum({1 << whole("layers", layer, most=31) for layer in (range(32) if layers is None else layers)})
