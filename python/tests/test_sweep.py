"""Sweeps, on local processes, threads and Dask."""

import functools
import os
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import distributed
import numpy
import pandas
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from rockfall import InputError, World, _devices, sweep

Scene = dict[str, Any]
GRAVITIES = {"world.gravity": [[0, -g, 0] for g in (1, 2, 4)]}


def speed(world: World) -> dict[str, float]:
    return {"speed": -world.bodies().velocity[0, 1]}


def test_local_processes_give_a_row_a_run_and_a_crash_costs_only_its_own(drop: Scene, backend: str) -> None:
    def measure(world: World) -> dict[str, Any]:
        world.run(0.5)
        fall = -world.bodies().velocity[0, 1]
        if abs(fall - 1) < 0.01:
            os.kill(os.getpid(), signal.SIGKILL)
        return {"speed": fall, "heights": world.bodies().y}

    with pytest.warns(UserWarning, match="2 of 4 runs failed"):
        grid = {"world.gravity": [*GRAVITIES["world.gravity"], "down"]}
        runs = pandas.DataFrame(sweep(drop, grid, measure=measure, backend=backend))
    assert_allclose(runs.speed, [0.5, numpy.nan, 2, numpy.nan], atol=1e-4)
    assert [bool(error) for error in runs.error] == [False, True, False, True] and "gravity" in runs.error[3]
    assert len(runs.heights[0]) == 4 and runs["world.gravity"][2] == [0, -4, 0]


def test_it_resumes_without_repeating_what_has_finished(drop: Scene) -> None:
    done, broken = [], {2}

    def measure(world: World) -> dict[str, float]:
        done.append(round(2 * speed(world)["speed"]))
        assert done[-1] not in broken
        return speed(world)

    with ThreadPoolExecutor(1) as pool:
        again = functools.partial(sweep, seconds=0.5, measure=measure, backend="cpu", executor=pool, folder="runs")
        with pytest.warns(UserWarning, match="AssertionError"):
            again(drop, GRAVITIES)
        broken.clear()
        assert_allclose(again(drop, GRAVITIES).speed, [0.5, 1, 2], atol=1e-4)
        assert done == [1, 2, 4, 2]
        again(drop | {"gauge": []}, GRAVITIES)
        assert len(done) == 7


def test_hazard_maps_are_added() -> None:
    heights = numpy.tile(numpy.linspace(4, 0, 12), (6, 1))
    heights[5, 0] = numpy.nan
    release = {"area": "POLYGON ((1 -1, 3 -1, 3 -3, 1 -3, 1 -1))", "count": 5, "height": 1, "independent": True}
    scene = {
        "hazard": {},
        "static": [{"shape": {"type": "heightfield", "heights": heights, "spacing": 1}}],
        "body": [{"shape": {"type": "sphere", "radius": 0.2}, "release": release}],
    }
    worlds = [World(scene, "cpu", seed=seed) for seed in (3, 4)]
    for world in worlds:
        world.run(1.5)
    wanted = worlds[0].hazard_map() + worlds[1].hazard_map()
    with ThreadPoolExecutor(2) as pool:
        for _ in ("running", "resuming"):
            runs = sweep(scene, seeds=numpy.arange(3, 5), seconds=1.5, backend="cpu", executor=pool, folder="runs")
            assert runs.hazard_map is not None and numpy.nansum(runs.hazard_map.deposits) == 10
            assert_array_equal(list(runs.hazard_map._bands().values()), list(wanted._bands().values()))
    assert list(runs.seed) == [3, 4] and list(runs.state_hash) == [world.summary()["state_hash"] for world in worlds]
    assert runs.hazard_map is not None and runs.hazard_map.extent == (-0.5, 11.5, -5.5, 0.5)
    runs.hazard_map.save("sum.tif")
    assert Path("sum.tif").read_bytes().startswith(b"II*")


def test_a_dask_cluster_finishes_though_a_worker_is_killed(drop: Scene, tmp_path: Path) -> None:
    def measure(world: World) -> dict[str, float]:
        fall = -world.bodies().velocity[0, 1]
        if abs(fall - 1) < 0.01 and not (tmp_path / "killed").exists():
            (tmp_path / "killed").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return {"speed": fall}

    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster) as client:
        runs = sweep(drop, GRAVITIES, [1, 2], seconds=0.5, measure=measure, backend="cpu", executor=client)
    assert (tmp_path / "killed").exists() and list(runs.error) == [""] * 6
    assert_allclose(runs.speed, [0.5, 0.5, 1, 1, 2, 2], atol=1e-4)


def test_each_gpu_goes_to_one_run_at_a_time(monkeypatch: pytest.MonkeyPatch, tmp_path: Path) -> None:
    found = [("A", "vulkan", "discrete")] * 2 + [("A", "dx12", "discrete"), ("B", "vulkan", "software")]
    monkeypatch.setattr(_devices._native, "adapters", lambda: found)
    monkeypatch.setattr(_devices.tempfile, "tempdir", str(tmp_path))
    with _devices.claim(_devices.cards()) as first:
        with _devices.claim(_devices.cards()) as second:
            assert (first, second) == (0, 1)
        with _devices.claim(_devices.cards()) as third:
            assert third == 1


def test_a_sweep_that_cannot_run_is_refused_at_once(drop: Scene) -> None:
    with pytest.raises(InputError, match="nearest known key is `rate`"):
        sweep(drop, {"world.rte": [60, 120]})
    with pytest.raises(InputError, match="a list of values"):
        sweep(drop, {"world.rate": 60})
