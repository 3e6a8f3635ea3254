"""Writes and runs scenes of crowds."""

import csv
import json
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

Point = tuple[float, float]
# Frames at the start and the end only.
NEVER = 60_000


@dataclass(frozen=True)
class Walk:
    arrivals: list[float]
    # By id: the group, the goal that was reached, and the speed in the last frame that has the person.
    groups: dict[int, str]
    goals: dict[int, str]
    speeds: dict[int, float]
    # The seconds of each crossing, by line.
    crossings: dict[str, list[float]]
    # Each frame's plan positions by id.
    frames: dict[int, dict[int, Point]]


def polygon(*points: Point) -> str:
    return "POLYGON ((" + ", ".join(f"{u} {v}" for u, v in (*points, points[0])) + "))"


def rectangle(u0: float, v0: float, u1: float, v1: float) -> str:
    return polygon((u0, v0), (u1, v0), (u1, v1), (u0, v1))


def union(*polygons: str) -> str:
    return f"GEOMETRYCOLLECTION ({', '.join(polygons)})"


def mirrored(*side: Point) -> str:
    """The polygon that has these points above v = 0, and their images below."""
    return polygon(*side, *((u, -v) for u, v in reversed(side)))


def table(kind: str, **keys: object) -> str:
    """A key may end in an underscore, to keep clear of Python's words."""
    return f"[[crowd.{kind}]]\n" + "".join(f"{key.rstrip('_')} = {json.dumps(value)}\n" for key, value in keys.items())


def goal(area: str, name: str = "out", **keys: object) -> str:
    return table("goal", name=name, area=area, **keys)


def people(count: int, area: str, goal: str | list[str] = "out", **keys: object) -> str:
    return table("group", count=count, area=area, goal=goal, **keys)


def alone(at: Point, **keys: object) -> str:
    return table("group", positions=[at], goal="out", speed_sd=0, **keys)


def line(name: str, start: Point, end: Point, **keys: object) -> str:
    return table("line", name=name, from_=start, to=end, **keys)


def storey(name: str, plan: str, elevation: float) -> str:
    return table("storey", name=name, walkable=plan, elevation=elevation)


def stair(lower: str, foot: float, upper: str, head: float, sides: Point) -> str:
    """A flight along u, between two values of v."""
    return table("stair", from_=lower, to=upper, foot=[(foot, v) for v in sides], head=[(head, v) for v in sides])


def walk(plan: str, tables: list[str], seconds: float, every: int = NEVER, seed: int = 1) -> Walk:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "scene.toml").write_text(f'[crowd]\nwalkable = "{plan}"\n' + "".join(tables))
        options = ["--seconds", str(seconds), "--every", str(every), "--out", "out.csv", "--events", "events"]
        command = [sys.argv[1], "run", "scene.toml", "--seed", str(seed), *options, *sys.argv[2:]]
        subprocess.run(command, cwd=folder, check=True)
        result = Walk([], {}, {}, {}, {}, {})
        for row in csv.DictReader((folder / "out.csv").read_text().splitlines()):
            person = int(row["id"])
            result.frames.setdefault(int(row["step"]), {})[person] = (float(row["x"]), -float(row["z"]))
            result.groups[person], result.speeds[person] = row["name"], abs(complex(float(row["vx"]), float(row["vz"])))
        for event in map(json.loads, (folder / "events").read_text().splitlines()):
            if event["type"] == "arrive":
                result.arrivals.append(event["step"] / 60)
                result.goals[event["id"]] = event["goal"]
            elif event["type"] == "cross":
                result.crossings.setdefault(event["line"], []).append(event["step"] / 60)
        return result


def flow(times: list[float]) -> float:
    """People a second, over the middle four fifths."""
    skip = len(times) // 10
    return (len(times) - 1 - 2 * skip) / (times[-1 - skip] - times[skip])


def last_of(count: int, result: Walk) -> float:
    """The seconds at which all have arrived."""
    assert len(result.arrivals) == count, f"{len(result.arrivals)} of {count} arrived"
    return result.arrivals[-1]
