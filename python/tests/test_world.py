"""Arrays in and out."""

import copy
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy
import pandas
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from rockfall import InputError, StaleIdError, World, built_in_scenes

Scene = dict[str, Any]
BALL = {"shape": {"type": "sphere", "radius": 0.1}}
WEIGHTLESS = {"world": {"gravity": (0, 0, 0)}}


def test_bodies_events_and_gauges_are_tables_that_pandas_takes(drop: Scene, backend: str) -> None:
    world = World(drop, backend)
    assert len(pandas.DataFrame(world.events())) == 0
    world.listen()
    world.run(5, until_still=True)
    assert world.backend == backend and 0.5 < world.time < 2
    bodies = world.bodies()
    assert bodies.position.dtype == numpy.float64 and bodies.rotation.shape == (4, 4)
    assert_allclose(bodies.position, [[x, 0.25, 0] for x in range(4)], atol=2e-3)
    assert pandas.DataFrame(bodies).groupby("name").mass.sum().to_dict() == {"ball": 8}
    landings = pandas.DataFrame(world.events()).query("type == 'contact_begin'")
    assert list(landings.id) == list(bodies.id) and set(landings.other) == set(world.ids("ground"))
    assert_allclose(landings.step, 60 * (2 / 9.81) ** 0.5, atol=1.5)
    assert_allclose(world.gauges().force, [[0, -8 * 9.81, 0]], atol=0.5)
    assert_array_equal(pickle.loads(pickle.dumps(bodies.where(bodies.x > 1.5))).position, bodies.position[2:])


def test_a_scene_is_a_path_a_name_or_a_dict() -> None:
    Path("ball.toml").write_text('[[body]]\nname = "a \\"é\\""\nshape = { type = "sphere", radius = 0.1 }')
    scenes = ["ball.toml", Path("ball.toml"), {"body": [BALL | {"name": 'a "é"', "mass": None}]}]
    for scene in scenes:
        world = World(scene, "cpu", set={"world.rate": numpy.float32(120), "body.0.velocity": numpy.arange(3)})
        assert world.rate == 120 and list(world.bodies().name) == ['a "é"']
        assert_array_equal(world.bodies().velocity, [[0, 1, 2]])
    assert "pyramid" in built_in_scenes() and len(World("pyramid", "cpu").bodies().id) > 50


def test_meshes_height_fields_and_particles_can_be_arrays(backend: str) -> None:
    heights = numpy.ma.masked_equal(numpy.asfortranarray([[0, 1, 2, 3], [0, 1, 2, 3], [0, 1, 2, -1]]), -1)
    corners, faces = numpy.array([[9, 5, 0], [9, 5, 4], [13, 5, 0]], numpy.float32), numpy.array([[0, 1, 2]], "u2")
    grains = numpy.array([[20, 0, 0, 0.1], [21, 0, 0, 0.2]])
    hill = {"name": "hill", "shape": {"type": "heightfield", "heights": heights, "spacing": 2}}
    statics = [hill, {"shape": {"type": "mesh", "vertices": corners, "triangles": faces}}]
    world = World({"static": statics, "particles": [{"name": "grain", "positions": grains}]}, backend)
    origins = [[3, 9, 1], [10, 9, 1], [5.9, 9, 3.9], [21, 9, 0]]
    hits = world.cast_rays(origins, [0, -1, 0], particles=True)
    assert_allclose(hits.distance, [7.5, 4, numpy.nan, 8.8], atol=1e-3)
    assert list(hits.hit) == [True, True, False, True] and hits.id[2] == -1
    world.set_heights("hill", numpy.zeros((2, 2)), column=1)
    assert_allclose(world.cast_rays(origins[:2], [0, -1, 0], [10, 3]).distance, [9, numpy.nan], atol=1e-3)
    world.spawn_particles({"positions": [[30, 0, 0]], "radius": 0.15})
    particles = world.particles(stresses=True)
    assert_allclose(particles.radius, [0.1, 0.2, 0.15])
    assert list(particles.name) == ["grain", "grain", ""] and list(particles.contacts) == [0, 0, 0]


def test_spawns_and_edits_take_arrays(backend: str) -> None:
    world, places = World(WEIGHTLESS, backend), numpy.arange(15).reshape(5, 3)
    turn = [0, 0.6, 0, 0.8]
    ids = world.spawn(BALL | {"mass": 2, "velocity": [1, 0, 0]}, places, velocity=[0, 2, 0], rotation=turn)
    world.apply_impulse(ids[::2], numpy.array([[0, 0, 2], [0, 0, 4], [0, 0, 6]], numpy.int8))
    world.teleport(ids[1], [50, 0, 0])
    world.remove(ids[3])
    world.step(30)
    bodies = world.bodies()
    assert_array_equal(bodies.id, ids[[0, 1, 2, 4]])
    assert_allclose(bodies.position, [[0.5, 2, 2.5], [50.5, 1, 0], [6.5, 8, 9], [12.5, 14, 15.5]], atol=1e-4)
    assert_allclose(bodies.rotation, [turn] * 4, atol=1e-6)


def test_people_walk_and_arrive(backend: str) -> None:
    goal = {"name": "end", "area": "POLYGON ((4 0, 5 0, 5 2, 4 2, 4 0))"}
    group = {"name": "walker", "positions": numpy.array([[1.0, 1.0]]), "goal": "end", "speed": 1.5, "speed_sd": 0}
    crowd = {"walkable": "POLYGON ((0 0, 5 0, 5 2, 0 2, 0 0))", "goal": [goal], "group": [group]}
    world = World({"crowd": crowd, "events": {}}, backend)
    world.run(1)
    assert list(world.people().name) == ["walker"] and numpy.isnan(world.summary()["evacuation_time"])
    assert_allclose(world.people().velocity, [[1.5, 0, 0]], atol=0.02)
    world.run(9, until_still=True)
    assert list(world.events().name) == ["end"]
    assert world.summary()["evacuation_time"] == pytest.approx(2.2, abs=0.1)


def test_a_world_goes_on_the_same_from_a_file_a_pickle_or_a_copy(drop: Scene, backend: str) -> None:
    world = World(drop, backend)
    world.step(20)
    world.save("cut.snap")
    worlds = [World.load(Path("cut.snap"), backend), pickle.loads(pickle.dumps(world)), copy.deepcopy(world), world]
    for each in worlds:
        each.step(20)
    assert len({(each.backend, each.summary()["state_hash"], each.step_count) for each in worlds}) == 1


def test_a_picture_is_an_array_and_a_notebook_gets_a_png(backend: str) -> None:
    world = World({"body": [BALL | {"color": "#ff0000"}]}, backend)
    picture = world.render(64, 48, eye=[0, 0.1, 0.6], target=[0, 0, 0]).astype(int)
    assert picture.shape == (48, 64, 3) and picture[24, 32, 0] > 2 * picture[24, 32, 2]
    assert picture[0, 0, 0] < picture[0, 0, 2]
    assert (world._repr_png_() or b"").startswith(b"\x89PNG")


MISTAKES: list[tuple[str, Callable[[World, Any], object]]] = [
    (r"shape \(4, 3\)", lambda world, ids: world.set_velocity(ids, numpy.ones((3, 4)))),
    ("numbers, not complex", lambda world, ids: world.set_velocity(ids, [1j, 0, 0])),
    ("numbers, not <U", lambda world, ids: world.set_force(ids, ["1", "2", "3"])),
    ("no array", lambda world, ids: world.set_force(ids[:2], [[1, 2, 3], [1]])),
    ("whole numbers, not float", lambda world, ids: world.remove(ids * 1.0)),
    ("whole numbers, not bool", lambda world, ids: world.remove(ids > 1)),
    ("NaN", lambda world, ids: world.set_velocity(ids[:2], [[1, 0, 0], [numpy.nan, 0, 0]])),
    ("nothing has id 99", lambda world, ids: world.teleport([ids[0], 99], [0, 9, 0])),
    ("nothing has id 99", lambda world, ids: world.remove([ids[0], 99])),
    ("dynamic", lambda world, ids: world.apply_impulse([ids[0], *world.ids("ground")], [0, 9, 0])),
    ("not zero", lambda world, ids: world.set_rotation(ids, [0, 0, 0, 0])),
    ("position", lambda world, ids: world.spawn(BALL, [[0, 5, 0], [0, 1e30, 0]])),
    ("nearest known key is `drag`", lambda world, ids: world.spawn(BALL | {"dragg": 1}, [0, 5, 0])),
    ("direction", lambda world, ids: world.cast_rays([0, 1, 0], [0, 0, 0])),
    ("steps", lambda world, ids: world.step(-1)),
    ("seconds", lambda world, ids: world.run(numpy.nan)),
    ("height field", lambda world, ids: world.map_hazards("ground")),
    ("no joint", lambda world, ids: world.set_motor("axle", 1, 1)),
    ("band", lambda world, ids: world.render(band="power")),
]


@pytest.mark.parametrize(("words", "mistake"), MISTAKES)
def test_a_mistake_is_named_and_changes_nothing(
    drop: Scene, words: str, mistake: Callable[[World, Any], object]
) -> None:
    world, twin = World(drop, "cpu"), World(drop, "cpu")
    with pytest.raises(StaleIdError if "id 99" in words else InputError, match=words):
        mistake(world, world.ids("ball"))
    for each in (world, twin):
        each.spawn(BALL | {"rotation": "random"})
        each.step(5)
    assert world.summary()["state_hash"] == twin.summary()["state_hash"]


@pytest.mark.parametrize(
    ("words", "scene"),
    [
        ("`body.postion`.*`position`", {"body": [BALL | {"postion": [0, 0, 0]}]}),
        ('nearest is "quarry"', "quary"),
        ("absent.toml", "absent.toml"),
        ("a path, a built-in name or a dict", 7),
        ("`body.mass` must be a number", {"body": [BALL | {"mass": object()}]}),
        (
            "row 1, counting from 0",
            {"particles": [{"radius": 0.1, "positions": numpy.array([[0] * 3, [numpy.nan] * 3])}]},
        ),
        ("rows of 3", {"body": [{"shape": {"type": "hull", "points": numpy.ones((6, 2))}}]}),
        (
            "whole numbers",
            {"static": [{"shape": {"type": "mesh", "vertices": numpy.eye(3), "triangles": -numpy.eye(3)}}]},
        ),
        ("whole rows", {"static": [{"shape": {"type": "heightfield", "heights": numpy.ones((3, 0)), "spacing": 1}}]}),
    ],
)
def test_a_bad_scene_is_a_value_error(words: str, scene: Scene) -> None:
    with pytest.raises(ValueError, match=words):
        World(scene, "cpu")
