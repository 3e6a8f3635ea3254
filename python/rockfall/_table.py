"""Results, as arrays with a row for each thing."""

from collections.abc import Mapping
from typing import Any

from numpy.typing import NDArray

# The columns of each field that is a vector, as the command's CSV files name them.
AXES = {
    "position": ("x", "y", "z"),
    "point": ("x", "y", "z"),
    "rotation": ("qx", "qy", "qz", "qw"),
    "velocity": ("vx", "vy", "vz"),
    "angular_velocity": ("wx", "wy", "wz"),
    "normal": ("nx", "ny", "nz"),
    "force": ("fx", "fy", "fz"),
    "torque": ("tx", "ty", "tz"),
}


class Table(dict[str, NDArray[Any]]):
    """A dict of columns, which `pandas.DataFrame` takes as it is.

    Each field is also an attribute, and there a vector is one array: `table.position` has the shape (n, 3), and
    `table["x"]` is its first column. The arrays are copies, so writing to them changes no world.
    """

    def __init__(self, fields: Mapping[str, NDArray[Any]]) -> None:
        self._fields = dict(fields)
        for name, array in fields.items():
            self.update(zip(AXES[name], array.T, strict=True) if array.ndim == 2 else {name: array})

    def __getattr__(self, name: str) -> NDArray[Any]:
        if name in self:
            return self[name]
        if name.startswith("_") or name not in self._fields:
            raise AttributeError(f"the table has no field {name!r}; it has {', '.join(self)}")
        return self._fields[name]

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *self._fields, *self})

    def __reduce__(self) -> tuple[Any, ...]:
        return Table, (self._fields,)

    def where(self, rows: NDArray[Any]) -> "Table":
        """The rows that a mask or an array of indices picks."""
        return Table({name: array[rows] for name, array in self._fields.items()})
