"""A GPU simulator of rigid bodies, particles and crowds, with NumPy in and out.

>>> import rockfall
>>> world = rockfall.World("pyramid")
>>> world.step(60)
>>> heights = world.bodies().position[:, 1]

Units are SI, and y is up.
"""

from ._devices import Adapter, adapters
from ._hazards import HazardMap
from ._native import VERSION, EngineError, InputError, StaleIdError
from ._scenes import built_in_scenes
from ._sweep import Sweep, sweep
from ._table import Table
from ._world import World

__version__ = VERSION
__all__ = [
    "Adapter",
    "EngineError",
    "HazardMap",
    "InputError",
    "StaleIdError",
    "Sweep",
    "Table",
    "World",
    "adapters",
    "built_in_scenes",
    "sweep",
]
