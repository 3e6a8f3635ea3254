"""Times reading and setting a million bodies, and what a call to `step` adds. Each is the median of nine tries."""

import functools
import statistics
import time
import timeit
from collections.abc import Callable

import numpy

import rockfall


def milliseconds(work: Callable[[], object], between: Callable[[], object] = lambda: None) -> float:
    times = []
    for _ in range(9):
        between()
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return 1e3 * statistics.median(times)


world, places = rockfall.World({}, "cpu"), numpy.random.default_rng(1).uniform(0, 1000, (1_000_000, 3))
ids = world.spawn({"name": "box", "shape": {"type": "box", "size": [1, 1, 1]}}, places)
print(f"{milliseconds(world.bodies):6.1f} ms to read a million bodies")
for edit in (world.set_velocity, world.teleport):
    # Taking the events hands the edits to the backend.
    print(f"{milliseconds(functools.partial(edit, ids, places), world.events):6.1f} ms for {edit.__name__}")
print(f"{milliseconds(world.events, lambda: world.set_velocity(ids, places)):6.1f} ms for the backend to apply them")

empty = rockfall.World({}, "cpu")
added = milliseconds(lambda: timeit.timeit(empty.step, number=1000)) - milliseconds(lambda: empty.step(1000))
print(f"{added:6.1f} µs that a call to step adds")
