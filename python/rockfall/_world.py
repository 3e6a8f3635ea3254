"""A running simulation."""

import contextlib
import math
import pathlib
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy
from numpy.typing import ArrayLike, NDArray

from . import _native, _scenes
from ._arrays import id_list, layer_bits, numbers, rows, vector, whole
from ._hazards import HazardMap
from ._native import EngineError, InputError
from ._scenes import Path, SceneLike
from ._table import Table


def _choice(backend: str, adapter: int | None, threads: int | None) -> tuple[str, int | None, int | None]:
    return (
        str(backend),
        None if adapter is None else whole("adapter", adapter),
        None if threads is None else whole("threads", threads),
    )


class World:
    """A running simulation.

    An edit takes one id or an array of them, and one value for all or a row for each. If any of it is wrong, it raises
    `InputError` and changes nothing.

    Args:
        scene: a scene file's path, a built-in scene's name, or a dict of a scene file's tables.
        backend: "gpu", "cpu", or "auto" for a hardware GPU if there is one.
        set: values to change first, by their dotted paths, as in `{"world.rate": 120}`.
        seed: in place of the scene's.
        adapter: an index into `rockfall.adapters()`.
        threads: how many to work on, which changes no result.
    """

    def __init__(
        self,
        scene: SceneLike,
        backend: str = "auto",
        *,
        set: Mapping[str, object] | None = None,
        seed: int | None = None,
        adapter: int | None = None,
        threads: int | None = None,
    ) -> None:
        checked = _scenes.read(scene, set, seed)
        _scenes.warn(checked)
        self._backend = backend
        self._native = _native.World(checked, *_choice(backend, adapter, threads))

    @classmethod
    def load(
        cls, path: Path | bytes, backend: str = "auto", *, adapter: int | None = None, threads: int | None = None
    ) -> "World":
        """Goes on from a snapshot, given as a file or as its bytes."""
        world = cls.__new__(cls)
        world._backend = backend
        world._native = _native.World.restore(path, *_choice(backend, adapter, threads))
        return world

    def save(self, path: Path) -> None:
        """Writes a snapshot, as `rockfall run --save` does."""
        self._native.save(path)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self).load, (self._native.snapshot(), self._backend)

    def __repr__(self) -> str:
        return f"<rockfall.World at {self.time:.2f} s, on the {self.backend} backend ({self._native.device()[1]})>"

    @property
    def backend(self) -> str:
        """Either "gpu" or "cpu"."""
        return self._native.device()[0]

    @property
    def step_count(self) -> int:
        """The steps that it has taken."""
        return self._native.clock()[0]

    @property
    def rate(self) -> float:
        """Its steps a second."""
        return self._native.clock()[1]

    @property
    def time(self) -> float:
        """The seconds that it has simulated."""
        steps, rate, _ = self._native.clock()
        return steps / rate

    def step(self, steps: int = 1, *, progress: bool = False) -> None:
        """Takes steps. Other threads run meanwhile, and Ctrl-C stops it between two steps."""
        self._advance(whole("steps", steps), False, progress)

    def run(self, seconds: float | None = None, *, until_still: bool = False, progress: bool = False) -> None:
        """Steps on for some seconds, or else to the scene's duration. `until_still` ends it once all is at rest."""
        steps, rate, duration = self._native.clock()
        if seconds is not None and not 0 <= seconds <= 1e9:
            raise InputError(f"`seconds` must be from 0 to 1e9, not {seconds}")
        count = math.floor((duration if seconds is None else seconds) * rate + 0.5)
        self._advance(count - steps if seconds is None else count, until_still, progress)

    def _advance(self, steps: int, until_still: bool, progress: bool) -> None:
        bar = None
        if progress:
            # It takes a while to import.
            from tqdm.auto import tqdm

            bar = tqdm(total=steps, unit="step")
        try:
            while steps > 0:
                taken, is_still = self._native.step(steps, until_still)
                steps = 0 if is_still else steps - taken
                if bar is not None:
                    bar.update(taken)
        finally:
            if bar is not None:
                bar.close()

    def bodies(self, name: str | None = None) -> Table:
        """The dynamic and kinematic bodies and the characters, or those of one name, in id order.

        Fields: id, name, position (of the centre), rotation (x, y, z, w), velocity, angular_velocity, mass, awake.
        """
        return Table(_native.bodies(self._native, name))

    def ids(self, name: str) -> NDArray[numpy.int64]:
        """The ids of the bodies and statics of a name. It does not wait for the GPU."""
        return _native.ids(self._native, name)

    def particles(self, *, stresses: bool = False) -> Table:
        """Fields: id, name, position, radius, velocity, angular_velocity, mass, awake.

        With `stresses` there are also contacts, and pressure in Pa.
        """
        fields, more = _native.particles(self._native, stresses)
        return Table(fields | (more or {}))

    def people(self) -> Table:
        """The crowd's people who have not left. Fields: id, name, position, velocity, free_speed."""
        return Table(_native.people(self._native))

    def gauges(self) -> Table:
        """Each gauge's means over the last step. Fields: name, force, torque."""
        return Table(_native.gauges(self._native))

    def summary(self) -> dict[str, Any]:
        """Its steps, time, substeps, bodies, awake, still and state_hash, and its people, arrived and evacuation_time.

        That time is NaN while anyone is on the way.
        """
        return _native.summary(self._native)

    def listen(
        self,
        *,
        zones: bool = True,
        contacts: bool = True,
        impacts: bool = False,
        losses: bool = True,
        arrivals: bool = True,
        people: bool = False,
        layers: Iterable[int] | None = None,
        min_impulse: float = 0.0,
    ) -> None:
        """Chooses the events to gather from now on, as a scene's `[events]` table does."""
        kinds = (zones, contacts, impacts, losses, arrivals, people)
        _native.listen(self._native, [bool(kind) for kind in kinds], layer_bits(layers), min_impulse)

    def sense(self) -> None:
        """Adds an event for each of the scene's rays and counting zones, and each gauge's means since the last time."""
        _native.sense(self._native)

    def events(self) -> Table:
        """Takes the events so far, oldest first.

        Fields: step, type, name, id, other, point, normal, impulse, speed, distance, load, force, torque, forward,
        particles, people. Where a type has no such value, an id is -1, a float is NaN and a count is 0.
        """
        return Table(_native.events(self._native))

    def cast_rays(
        self,
        origins: ArrayLike,
        directions: ArrayLike,
        max_distance: ArrayLike = math.inf,
        *,
        layers: Iterable[int] | None = None,
        particles: bool = False,
        people: bool = False,
    ) -> Table:
        """What each ray meets first. Fields: hit, id, distance, point, normal; a miss has the id -1, and NaN."""
        starts, ways = rows("origins", origins, None), rows("directions", directions, None)
        count, reach = len(ways) if numpy.ndim(origins) == 1 else len(starts), numbers("max_distance", max_distance)
        if reach.shape not in ((), (count,)):
            raise InputError(f"`max_distance` must be one number or {count}, not of the shape {reach.shape}")
        parts = rows("origins", origins, count), rows("directions", directions, count), numpy.broadcast_to(reach, count)
        return Table(_native.cast_rays(self._native, numpy.column_stack(parts), layer_bits(layers), particles, people))

    def spawn(
        self,
        body: Mapping[str, Any],
        position: ArrayLike | None = None,
        *,
        rotation: ArrayLike | None = None,
        velocity: ArrayLike | None = None,
        angular_velocity: ArrayLike | None = None,
        static: bool = False,
    ) -> NDArray[numpy.int64]:
        """Adds what a `[[body]]` table describes, or with `static` a `[[static]]`, and returns the new ids.

        With `position`, it adds a copy at each row of that. The velocities are then added to the table's own.
        """
        scene = _scenes.read({"static" if static else "body": [body]})
        if position is None:
            if any(given is not None for given in (rotation, velocity, angular_velocity)):
                raise InputError("`rotation`, `velocity` and `angular_velocity` need a `position`")
            return _native.spawn(self._native, scene, None)
        places = rows("position", position, None)
        count, zero = len(places), (0, 0, 0)
        turns = rows("rotation", (math.nan,) * 4 if rotation is None else rotation, count, 4)
        if rotation is not None and numpy.isnan(turns).any():
            raise InputError("`rotation` must be finite")
        linear = rows("velocity", zero if velocity is None else velocity, count)
        angular = rows("angular_velocity", zero if angular_velocity is None else angular_velocity, count)
        return _native.spawn(self._native, scene, numpy.hstack((places, linear, angular, turns)))

    def spawn_particles(self, particles: Mapping[str, Any]) -> None:
        """Adds what a `[[particles]]` table describes. Its `positions` can be an array."""
        _native.spawn_particles(self._native, _scenes.read({"particles": [particles]}))

    def remove(self, ids: ArrayLike) -> None:
        """Removes bodies and statics, with their joints."""
        _native.remove(self._native, id_list(ids))

    def _change(self, kind: str, ids: ArrayLike, values: ArrayLike, width: int = 3) -> None:
        listed = id_list(ids)
        _native.change(self._native, kind, listed, rows(kind, values, len(listed), width))

    def teleport(self, ids: ArrayLike, position: ArrayLike) -> None:
        """Puts the origins of bodies' shapes at new places, at once. They keep their velocities."""
        self._change("position", ids, position)

    def set_rotation(self, ids: ArrayLike, rotation: ArrayLike) -> None:
        """Turns bodies to quaternions (x, y, z, w), at once."""
        self._change("rotation", ids, rotation, 4)

    def set_velocity(self, ids: ArrayLike, velocity: ArrayLike) -> None:
        """In m/s."""
        self._change("velocity", ids, velocity)

    def set_angular_velocity(self, ids: ArrayLike, velocity: ArrayLike) -> None:
        """In rad/s, about the world's axes."""
        self._change("angular_velocity", ids, velocity)

    def apply_impulse(self, ids: ArrayLike, impulse: ArrayLike) -> None:
        """In N·s, at the centres of mass."""
        self._change("impulse", ids, impulse)

    def apply_angular_impulse(self, ids: ArrayLike, impulse: ArrayLike) -> None:
        """In N·m·s."""
        self._change("angular_impulse", ids, impulse)

    def set_force(self, ids: ArrayLike, force: ArrayLike) -> None:
        """Replaces the constant forces on bodies, in N."""
        self._change("force", ids, force)

    def set_torque(self, ids: ArrayLike, torque: ArrayLike) -> None:
        """Replaces the constant torques on bodies, in N·m."""
        self._change("torque", ids, torque)

    def set_drive(self, ids: ArrayLike, velocity: ArrayLike) -> None:
        """Sets the velocities that bodies or characters keep across gravity, in m/s."""
        self._change("drive", ids, velocity)

    def set_gravity(self, gravity: ArrayLike) -> None:
        """In m/s². Every body wakes."""
        _native.set_gravity(self._native, vector("gravity", gravity))

    def explode(self, position: ArrayLike, radius: float, speed: float) -> None:
        """Throws what is within a radius outward: at `speed` m/s in the middle, and less toward the edge."""
        _native.explode(self._native, vector("position", position), radius, speed)

    def set_motor(self, joint: str, speed: float, strength: float) -> None:
        """Drives the joints of a name: a hinge in degrees a second with up to `strength` N·m, a slider in m/s and N."""
        _native.set_motor(self._native, joint, speed, strength)

    def set_goal(self, group: str, *goals: str) -> None:
        """Sends a group of the crowd to the nearest of some goals."""
        _native.set_goal(self._native, group, list(goals))

    def set_heights(self, terrain: str | int, heights: ArrayLike, row: int = 0, column: int = 0) -> None:
        """Replaces a patch of a height field, which is given by its name or id. Rows run along z, and NaN is a hole."""
        patch = numbers("heights", heights)
        if patch.ndim != 2:
            raise InputError(f"`heights` must have two dimensions, not the shape {patch.shape}")
        first = whole("column", column, most=2**32 - 1), whole("row", row, most=2**32 - 1)
        _native.set_heights(self._native, self._one(terrain), first, numpy.require(patch, numpy.float32, ["C", "A"]))

    def _one(self, terrain: str | int) -> int:
        ids = self.ids(terrain) if isinstance(terrain, str) else id_list(terrain)
        if len(ids) != 1:
            raise InputError(f"`terrain` must name one static, and {terrain!r} names {len(ids)}")
        return int(ids[0])

    def map_hazards(self, terrain: str | int | None) -> None:
        """Starts an empty hazard map on a height field, as a scene's `[hazard]` table does. None drops the map."""
        _native.map_hazards(self._native, None if terrain is None else self._one(terrain))

    def hazard_map(self) -> HazardMap:
        """The hazard map so far."""
        return HazardMap(_native.hazard_map(self._native))

    @contextlib.contextmanager
    def record(
        self,
        *out: Path,
        every: int = 1,
        events: Path | None = None,
        gauges: Path | None = None,
        stops: Path | None = None,
        people: Path | None = None,
        flows: Path | None = None,
        density: Path | Sequence[Path] = (),
        density_cell: float = 0.5,
        usd_models: bool = False,
    ) -> Iterator[None]:
        """Writes the steps within a `with` block to the files of `rockfall run`, whose options these are.

        After Ctrl-C the files end at the last step. After any other exception none is written, and earlier ones stay.
        """
        named = {"events": events, "gauges": gauges, "stops": stops, "people": people, "flows": flows}
        maps = density if isinstance(density, Sequence) and not isinstance(density, str) else [density]
        files = [*(("out", path) for path in out), *(("density", path) for path in maps)]
        files += [(option, path) for option, path in named.items() if path is not None]
        _native.start_recording(self._native, files, whole("every", every, 1), usd_models, density_cell)
        try:
            yield
        except BaseException as error:
            _native.finish_recording(self._native, isinstance(error, KeyboardInterrupt))
            raise
        _native.finish_recording(self._native, True)

    def render(
        self,
        width: int = 1280,
        height: int = 720,
        *,
        eye: ArrayLike | None = None,
        target: ArrayLike | None = None,
        band: str | None = None,
    ) -> NDArray[numpy.uint8]:
        """A picture, of the shape (height, width, 3). It needs an adapter on either backend; a software one will do.

        The camera frames the world, or stands at `eye` and faces `target`. `band` colours the ground by its hazard map.
        """
        if (eye is None) != (target is None):
            raise InputError("`eye` and `target` go together")
        look = None if eye is None or target is None else (vector("eye", eye), vector("target", target))
        size = whole("width", width, 1, 8192), whole("height", height, 1, 8192)
        return _native.render(self._native, size, look, band).reshape(height, width, 3)

    def _repr_png_(self) -> bytes | None:
        """What a notebook shows. With no adapter, it shows the text."""
        with tempfile.TemporaryDirectory() as folder, contextlib.suppress(EngineError):
            path = pathlib.Path(folder, "world.png")
            _native.save_picture(self._native, (768, 432), path)
            return path.read_bytes()
        return None
