"""Many runs of one scene, on any executor."""

import concurrent.futures
import contextlib
import dataclasses
import functools
import hashlib
import inspect
import itertools
import os
import pathlib
import warnings
from collections.abc import Generator, Iterable, Iterator, Mapping
from concurrent.futures import Executor, Future
from typing import Any, Protocol

import numpy
from numpy.typing import NDArray

from . import _devices, _scenes
from ._arrays import whole
from ._hazards import BANDS, HazardMap
from ._native import InputError
from ._runs import Measure, Outcome, Run, column, perform
from ._scenes import Path, SceneLike
from ._table import Table
from ._world import World


class DaskClient(Protocol):
    def get_executor(self, **options: object) -> Executor: ...


class Sweep(Table):
    """A row for each run: its values from the grid, its seed, `World.summary`, what was measured, and its `error`.

    Attributes:
        hazard_map: the sum of the runs' maps, if the scene has a `[hazard]` table and a run succeeded.
    """

    def __init__(self, fields: Mapping[str, NDArray[Any]], hazard_map: HazardMap | None) -> None:
        super().__init__(fields)
        self.hazard_map = hazard_map


def sweep(
    scene: SceneLike,
    grid: Mapping[str, Iterable[object]] | None = None,
    seeds: Iterable[int] | None = None,
    *,
    seconds: float | None = None,
    until_still: bool = False,
    measure: Measure | None = None,
    backend: str = "auto",
    executor: Executor | DaskClient | None = None,
    folder: Path | None = None,
    progress: bool = False,
) -> Sweep:
    """Runs a scene for each combination of values and each seed. A run that fails has an `error`, and the rest go on.

    Args:
        scene: as for `World`. Workers must find its files at the same paths.
        grid: the values to try for each dotted path, as in `{"world.rate": [60, 120]}`.
        seeds: the seeds to try, in place of the scene's own.
        seconds: how long each run is, in place of the scene's duration.
        until_still: whether a run ends once all is at rest.
        measure: takes the world, and returns more columns as a dict. If neither `seconds` nor `until_still` is given,
            it gets the world at its start, and steps it itself.
        backend: as for `World`. Each hardware GPU does one run at a time.
        executor: a `concurrent.futures` executor or a Dask `Client`. By default each run has a local process.
        folder: where each outcome is kept as it comes. A run that is there already is not repeated.
        progress: whether to show a bar.
    """
    from tqdm.auto import tqdm

    if backend not in ("auto", "gpu", "cpu"):
        raise InputError(f'`backend` must be "auto", "gpu" or "cpu", not {backend!r}')
    if not isinstance(scene, Mapping) and os.path.isfile(scene):
        scene = os.path.abspath(scene)
    plan = list(planned(Run(scene, {}, None, seconds, until_still, measure, backend, None), grid or {}, seeds))
    store = None if folder is None else pathlib.Path(folder)
    if store is not None:
        store.mkdir(parents=True, exist_ok=True)
    results, waiting = Results([run for run, _ in plan]), {}
    for index, (run, name) in enumerate(plan):
        if isinstance(name, InputError):
            results.add(index, Outcome.failed(name))
        elif store is not None and (store / name).exists():
            results.add(index, Outcome.load(store / name))
        else:
            waiting[index] = run
    bar = tqdm(total=len(plan), initial=len(plan) - len(waiting), unit="run", disable=not progress)
    with bar, contextlib.closing(outcomes(waiting, executor, backend)) as arriving:
        for index, outcome in arriving:
            if store is not None and "error" not in outcome.row:
                outcome.save(store / str(plan[index][1]))
            results.add(index, outcome)
            bar.update()
    return results.table(seeds is not None)


def planned(
    base: Run, grid: Mapping[str, Iterable[object]], seeds: Iterable[int] | None
) -> Iterator[tuple[Run, str | InputError]]:
    """Each run, with the name of its file or what is wrong with its scene. If every scene is wrong, that is raised."""
    for key, values in {**grid, "seeds": [] if seeds is None else seeds}.items():
        if isinstance(values, str | Mapping) or not isinstance(values, Iterable):
            raise InputError(f"`{key}` needs a list of values to try, not {values!r:.60}")
    seed_list = [None] if seeds is None else [whole("seeds", seed, most=2**64 - 1) for seed in seeds]
    combinations = [dict(zip(grid, values, strict=True)) for values in itertools.product(*grid.values())]
    digests: list[int | InputError] = []
    for changes in combinations:
        try:
            checked = _scenes.read(base.scene, changes)
            _scenes.warn(checked)
            digests.append(checked.digest())
        except InputError as error:
            digests.append(error)
    if digests and all(isinstance(digest, InputError) for digest in digests):
        raise InputError(str(digests[0]))
    method = base.seconds if base.seconds is None else float(base.seconds), base.until_still, source(base.measure)
    for (changes, digest), seed in itertools.product(zip(combinations, digests, strict=True), seed_list):
        name = hashlib.sha256(repr((digest, seed, base.backend, method)).encode()).hexdigest()[:24] + ".npz"
        yield dataclasses.replace(base, changes=changes, seed=seed), digest if isinstance(digest, InputError) else name


def source(measure: Measure | None) -> str:
    """What tells one measure from another: its own text, where Python has that."""
    if isinstance(measure, functools.partial):
        return f"{source(measure.func)} {measure.args!r} {measure.keywords!r}"
    try:
        return "" if measure is None else inspect.getsource(measure)
    except (OSError, TypeError):
        return str(getattr(measure, "__qualname__", type(measure).__qualname__))


def in_own_process(run: Run) -> Outcome:
    """A crash then costs only this run."""
    import loky

    with loky.ProcessPoolExecutor(1) as process:
        outcome: Outcome = process.submit(perform, run).result()
        return outcome


def outcomes(
    runs: dict[int, Run], executor: Executor | DaskClient | None, backend: str
) -> Generator[tuple[int, Outcome], None, None]:
    """In the order in which they finish. Runs that have not begun are cancelled if it is closed early."""
    with contextlib.ExitStack() as stack:
        work, threads = perform, None
        if executor is None:
            cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
            workers = max(1, min(len(runs), (0 if backend == "cpu" else len(_devices.cards())) or cores))
            pool: Executor = stack.enter_context(concurrent.futures.ThreadPoolExecutor(workers))
            work, threads = in_own_process, max(1, cores // workers)
        elif hasattr(executor, "get_executor"):
            # Else Dask would take a repeated run for one that it has done.
            pool = executor.get_executor(pure=False)
        else:
            pool = executor
        futures: dict[Future[Outcome], int] = {}
        stack.callback(lambda: [future.cancel() for future in futures])
        for index, run in runs.items():
            try:
                futures[pool.submit(work, dataclasses.replace(run, threads=threads))] = index
            except concurrent.futures.BrokenExecutor as error:
                yield index, Outcome.failed(error)
        for future in concurrent.futures.as_completed(futures):
            try:
                outcome = future.result()
            except (Exception, concurrent.futures.CancelledError) as error:
                outcome = Outcome.failed(error)
            yield futures.pop(future), outcome


class Results:
    """The rows so far, and the sum of the maps."""

    def __init__(self, runs: list[Run]) -> None:
        self.runs = runs
        self.rows: list[dict[str, Any]] = [{} for _ in runs]
        # By grid: the first run on it, and the sums. Counts are exact in float64, so their order does not matter.
        self.maps: dict[tuple[float, ...], tuple[int, dict[str, NDArray[numpy.float64]]]] = {}

    def add(self, index: int, outcome: Outcome) -> None:
        self.rows[index] = outcome.row
        if outcome.hazards:
            grid, cells = tuple(outcome.hazards["grid"]), outcome.hazards["cells"]
            first, sums = self.maps.get(grid) or (index, {name: numpy.zeros(int(grid[4] * grid[5])) for name in BANDS})
            for name, join in BANDS.items():
                sums[name][cells] = join(sums[name][cells], outcome.hazards[name])
            self.maps[grid] = min(first, index), sums

    def table(self, with_seeds: bool) -> Sweep:
        seeds = [{"seed": run.seed} if with_seeds else {} for run in self.runs]
        rows = [{**run.changes, **seed, **row} for run, seed, row in zip(self.runs, seeds, self.rows, strict=True)]
        keys = {key: None for row in rows for key in row if key != "error"}
        fields = {key: column([row.get(key) for row in rows]) for key in keys}
        fields["error"] = numpy.array([row.get("error", "") for row in rows], object)
        if failed := [error for error in fields["error"] if error]:
            warnings.warn(f"{len(failed)} of {len(rows)} runs failed; the first: {failed[0]}", stacklevel=3)
        if len(self.maps) > 1:
            warnings.warn("the runs' hazard maps have different cells, so they are not added", stacklevel=3)
        return Sweep(fields, self.summed_map() if len(self.maps) == 1 else None)

    def summed_map(self) -> HazardMap:
        ((first, sums),) = self.maps.values()
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", UserWarning)
            ground = World(self.runs[first].scene, "cpu", set=self.runs[first].changes).hazard_map()
        holes = numpy.isnan(ground.elevation).reshape(-1)
        bands = {name: numpy.where(holes, numpy.nan, band).astype(numpy.float32) for name, band in sums.items()}
        return HazardMap(ground._native, bands)
