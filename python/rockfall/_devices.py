"""GPUs, and giving each to one run at a time."""

import contextlib
import getpass
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import filelock

from . import _native

# Seconds between looks for a GPU that is free.
PAUSE = 0.1


class Adapter(NamedTuple):
    """A GPU as one graphics API offers it. `kind` is "discrete", "integrated", "software" or "other"."""

    name: str
    api: str
    kind: str


def adapters() -> list[Adapter]:
    """This machine's adapters, the best first. `World(adapter=...)` takes an index into them."""
    return [Adapter(*each) for each in _native.adapters()]


def cards() -> list[int]:
    """The indices of the hardware GPUs that are as good as the best. A card that two APIs offer comes once."""
    found = adapters()
    return [index for index, own in enumerate(found) if own.kind != "software" and own[1:] == found[0][1:]]


@contextlib.contextmanager
def claim(indices: list[int]) -> Iterator[int | None]:
    """Holds one of these adapters that no other run on this machine holds. A killed process frees it too."""
    if not indices:
        yield None
        return
    while True:
        for index in indices:
            lock = filelock.FileLock(Path(tempfile.gettempdir(), f"rockfall-{getpass.getuser()}-gpu-{index}.lock"))
            try:
                held = lock.acquire(blocking=False)
            except filelock.Timeout:
                continue
            with held:
                yield index
            return
        time.sleep(PAUSE)
