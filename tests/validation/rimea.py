"""The tests of the RiMEA guideline. Each gives a row: the test, what is expected, and the result."""

import itertools
import math
import statistics

from common import plot, publish
from walks import (
    Point,
    Walk,
    alone,
    flow,
    goal,
    last_of,
    line,
    mirrored,
    people,
    polygon,
    rectangle,
    stair,
    storey,
    table,
    union,
    walk,
)

Row = list[str]


def corridor() -> Row:
    result = walk(rectangle(-1, 0, 42, 2), [goal(rectangle(40, 0, 42, 2)), alone((0, 1), speed=1.33)], 36)
    return ["1: 40 m of corridor at 1.33 m/s", "26 to 34 s", f"{last_of(1, result):.1f} s"]


def flight(up: bool) -> Row:
    run, speed = 8.5, 0.6 if up else 0.7
    tables = [storey("upper", rectangle(run, -2, run + 4, 2), 5.25), stair("ground", 0, "upper", run, (-1, 1))]
    tables += [line("foot", (0, -1), (0, 1)), line("head", (run, -1), (run, 1), storey="upper")]
    if up:
        tables += [goal(rectangle(run + 3, -2, run + 4, 2), storey="upper"), alone((-2, 0))]
    else:
        tables += [goal(rectangle(-4, -2, -3, 2)), alone((run + 2, 0), storey="upper")]
    crossings = walk(rectangle(-4, -2, 0, 2), tables, 25).crossings
    name = f"{2 if up else 3}: a stair 10 m long, {'up' if up else 'down'}, at {speed} m/s across the floor"
    return [name, f"{run / speed:.1f} s", f"{abs(crossings['head'][0] - crossings['foot'][0]):.1f} s"]


def delays() -> Row:
    room = polygon((0, 0), (8, 0), (8, 2), (10, 2), (10, 3), (8, 3), (8, 5), (0, 5))
    waits = range(10, 101, 10)
    groups = [alone((6.5 - 1.4 * (n // 2), 1 + 3 * (n % 2)), delay=wait) for n, wait in enumerate(waits)]
    frames = walk(room, [goal(rectangle(9, 2, 10, 3)), *groups], 115, 1).frames
    starts = [
        min(step for step, at in frames.items() if i in at and math.dist(at[i], frames[0][i]) > 0.01) for i in frames[0]
    ]
    late = [start / 60 - wait for start, wait in zip(starts, waits, strict=True)]
    result = f"each has moved 1 cm within {max(late):.2f} s of its time"
    return ["5: ten people with delays of 10 to 100 s", "each sets out on time", result]


def corner() -> Row:
    bend = polygon((0, 0), (12, 0), (12, 12), (10, 12), (10, 2), (0, 2))
    result = walk(bend, [goal(rectangle(10, 11, 12, 12)), people(20, rectangle(0, 0, 6, 2))], 60, 1)
    cut = sum(u < 10 and v > 2 for frame in result.frames.values() for u, v in frame.values())
    return [
        "6: 20 people round a corner",
        "none cuts it",
        f"{len(result.arrivals)} arrive; {cut} positions in the wall",
    ]


def speeds() -> Row:
    ranges = [(0.58, 1.61), (1.41, 1.54), (0.68, 1.41), (0.46, 0.76)]
    tables = [goal(rectangle(19, 0, 20, 600))]
    for n, (low, high) in enumerate(ranges):
        places = [(1, 150 * n + 3 * row + 1.5) for row in range(50)]
        keys = {"speed": (low + high) / 2, "speed_sd": (high - low) / 6}
        tables.append(table("group", name=str(n), positions=places, goal="out", **keys))
    result = walk(rectangle(0, 0, 20, 600), tables, 3)
    found = [[speed for i, speed in result.speeds.items() if result.groups[i] == str(n)] for n in range(len(ranges))]
    expected = "; ".join(f"{low} to {high}" for low, high in ranges) + " m/s"
    return [
        "7: the speeds of four groups of 50",
        expected,
        "; ".join(f"{min(own):.2f} to {max(own):.2f}" for own in found),
    ]


def parameters() -> Row:
    room, names, building = rectangle(0, 0, 20, 10), ["ground", "first", "second"], [goal(rectangle(0, 0, 1, 10))]
    for n, (lower, upper) in enumerate(itertools.pairwise(names)):
        building += [storey(upper, room, 3 * n + 3), storey(f"landing {n}", rectangle(22.5, 1, 24, 4.2), 3 * n + 1.5)]
        building += [
            stair(lower, 20, f"landing {n}", 22.5, (1, 2.5)),
            stair(f"landing {n}", 22.5, upper, 20, (2.7, 4.2)),
        ]

    def seconds(speed: float) -> float:
        groups = [people(50, rectangle(2, 0, 20, 10), storey=name, speed=speed, speed_sd=0.1) for name in names]
        return last_of(150, walk(room, building + groups, 400))

    result = ", ".join(f"{seconds(speed):.0f}" for speed in (0.75, 1.0, 1.34, 1.6)) + " s"
    return ["8: 150 people on three storeys, at 0.75, 1, 1.34 and 1.6 m/s", "to be stated", result]


def exits_at(places: tuple[float, ...], v: float, out: float) -> list[str]:
    return [rectangle(u, min(v, v + out), u + 1, max(v, v + out)) for u in places]


def big_room(exits: int) -> Walk:
    """30 by 20 m, with exits of 1 m in one long wall or in both."""
    doors = exits_at((7, 22), 0, -1) + exits_at((7, 22), 20, 1)
    goals = exits_at((7, 22), -0.5, -0.5) + exits_at((7, 22), 20.5, 0.5)
    hall = rectangle(0, 0, 30, 20)
    return walk(union(hall, *doors[:exits]), [*map(goal, goals[:exits]), people(1000, hall)], 1000 / exits)


def assigned_exits() -> Row:
    parts = [rectangle(-1, 5, 19, 6.2)]
    tables = [goal(rectangle(-1, 5, -0.5, 6.2), "main"), goal(rectangle(18.5, 5, 19, 6.2), "second")]
    for n in range(12):
        u, (low, high, door) = 3 * (n % 6), (0, 4.8, 4.8) if n < 6 else (6.4, 11.2, 6.2)
        room, own = rectangle(u + 0.1, low, u + 2.9, high), "second" if n in (4, 5, 10, 11) else "main"
        parts += [room, rectangle(u + 1, door, u + 1.9, door + 0.2)]
        tables.append(people(2, room, own, name=own))
    result = walk(union(*parts), tables, 60)
    right = sum(result.goals.get(i) == own for i, own in result.groups.items())
    return ["10: 24 people in 12 rooms, with assigned exits", "each takes its own", f"{right} do"]


def choice_of_exit() -> Row:
    plan = union(rectangle(0, 0, 30, 20), *exits_at((20, 26), 20, 1))
    goals = [goal(area, name) for area, name in zip(exits_at((20, 26), 20.5, 0.5), ("near", "far"), strict=True)]
    taken = list(walk(plan, [*goals, people(1000, rectangle(0, 0, 14, 20), ["near", "far"])], 500).goals.values())
    result = f"{taken.count('near')} take the nearer, and {taken.count('far')} the farther"
    return ["11: 1,000 people and two exits", "most take the nearer, and some the other", result]


def most_near(result: Walk, u: float) -> int:
    """The most people who are ever within 2 m before the point (u, 0)."""
    return max(
        sum(math.dist(at, (u, 0)) < 2 and at[0] < u for at in frame.values()) for frame in result.frames.values()
    )


def two_necks() -> Row:
    plan = mirrored((0, 5), (10, 5), (10, 0.5), (15, 0.5), (15, 5), (25, 5), (25, 0.5), (26, 0.5))
    result = walk(plan, [goal(rectangle(25.5, -0.5, 26, 0.5)), people(150, rectangle(0, -5, 5, 5))], 150, 60)
    found = f"at most {most_near(result, 10)} people within 2 m of the first, and {most_near(result, 25)} of the second"
    return ["12: 150 people through two necks", "a jam at the first only", found]


def jam_at_a_stair() -> Row:
    tables = [storey("upper", rectangle(25, -1, 28, 1), 1.75), stair("ground", 22, "upper", 25, (-1, 1))]
    tables += [line("door", (10.5, -1), (10.5, 1)), line("foot", (22, -1), (22, 1))]
    tables += [goal(rectangle(27, -1, 28, 1), storey="upper"), people(150, rectangle(0, -5, 10, 5))]
    crossings = walk(mirrored((0, 5), (10, 5), (10, 1), (22, 1)), tables, 150).crossings
    door, foot = crossings["door"], crossings["foot"]
    # The first 60, since the queue later reaches back to the door.
    found = f"{flow(door[:60]):.2f} a second enter the corridor at first, and {flow(foot):.2f} the stair"
    return ["13: 150 people by a corridor to a stair", "a jam at its foot", found]


def choice_of_route() -> Row:
    plan = polygon((0, 0), (4, 0), (4, 28), (16, 28), (16, 0), (20, 0), (20, 30), (0, 30))
    tables = [storey("bridge", rectangle(8, 1, 12, 3), 2), line("short", (10, 1), (10, 3), storey="bridge")]
    tables += [stair("ground", 4, "bridge", 8, (1, 3)), stair("ground", 16, "bridge", 12, (1, 3))]
    result = walk(plan, [*tables, goal(rectangle(19, 0, 20, 4)), people(20, rectangle(0, 0, 4, 4))], 100)
    found = f"{len(result.crossings['short'])} of {len(result.arrivals)} take the short one: people take the quickest"
    return ["14: a short way over stairs, or a long one on the level", "to be stated", found]


def large_corner() -> Row:
    def seconds(plan: str, end: str) -> float:
        tables = [goal(end), people(500, rectangle(0, 0, 10, 20))]
        return statistics.mean(last_of(500, walk(plan, tables, 200, seed=seed)) for seed in (1, 2, 3))

    bend: list[Point] = [(0, 0), (10, 0), (10, 30), (30, 30), (30, 40), (0, 40)]
    short, long = (seconds(rectangle(0, 0, 10, length), rectangle(0, length - 1, 10, length)) for length in (50, 70))
    found = f"{seconds(polygon(*bend), rectangle(29, 30, 30, 40)):.0f} s, between {short:.0f} and {long:.0f} s"
    return ["15: 500 people round a corner", "between straight ways as long as its inner and outer wall", found]


if __name__ == "__main__":
    four, two = big_room(4), big_room(2)
    times = [last_of(1000, four), last_of(1000, two)]
    nine = ["9: 1,000 people, four exits or two", "about twice as long"]
    nine.append(f"{times[0]:.0f} s and {times[1]:.0f} s: {times[1] / times[0]:.2f} times")
    rows = [corridor(), flight(True), flight(False), delays(), corner(), speeds(), parameters(), nine]
    rows += [assigned_exits(), choice_of_exit(), two_necks(), jam_at_a_stair(), choice_of_route(), large_corner()]
    axes = plot("seconds", "people left in the room")
    for name, result in (("four exits", four), ("two exits", two)):
        axes.plot(result.arrivals, range(999, 999 - len(result.arrivals), -1), label=name)
    publish("rimea", axes, ["test", "expected", "Rockfall"], rows)
