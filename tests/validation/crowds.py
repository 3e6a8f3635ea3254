"""The results that the model of people is calibrated on: speed against density, and flow through doors."""

import math
import statistics

from common import plot, publish
from walks import flow, goal, last_of, mirrored, people, polygon, rectangle, stair, storey, walk


def weidmann(density: float) -> float:
    return 1.34 * (1 - math.exp(-1.913 * (1 / density - 1 / 5.4)))


def speed_at(density: float, seed: int) -> float:
    tables = [goal(rectangle(129, 0, 130, 3)), people(round(300 * density), rectangle(0, 0, 100, 3))]
    frames = walk(rectangle(0, 0, 130, 3), tables, 15, 300, seed).frames
    return statistics.mean((frames[900][i][0] - u) / 5 for i, (u, _) in frames[600].items() if 25 < u < 75)


def speed_against_density() -> None:
    densities = [0.5, 1, 1.5, 2, 3, 4, 5]
    speeds = [statistics.mean(speed_at(density, seed) for seed in (1, 2, 3)) for density in densities]
    axes = plot("people in a square metre", "speed (m/s)")
    curve = [i / 10 for i in range(2, 55)]
    axes.plot(curve, [weidmann(density) for density in curve], label="Weidmann")
    axes.plot(densities, speeds, "o", label="Rockfall")
    rows = [[f"{d:g}", f"{speed:.2f}", f"{weidmann(d):.2f}"] for d, speed in zip(densities, speeds, strict=True)]
    publish("density", axes, ["people/m²", "Rockfall (m/s)", "Weidmann (m/s)"], rows)


def gate(seed: int) -> float:
    side = [(2.8, -7.0), (2.8, 0.0), (0.4, 0.0), (0.25, 0.15), (0.25, 1.1), (2.8, 1.1), (2.8, 3.0)]
    plan = polygon(*side, *((-u, v) for u, v in reversed(side)))
    result = walk(plan, [goal(rectangle(-2.8, 2, 2.8, 3)), people(75, rectangle(-2.8, -6, 2.8, 0))], 100, seed=seed)
    return last_of(75, result) - result.arrivals[0]


def two_streams(seed: int) -> float:
    plan = mirrored((-8, 4), (0, 4), (0, 0.5), (0.2, 0.5), (0.2, 4), (8, 4))
    tables = [goal(rectangle(7, -4, 8, 4), "east"), goal(rectangle(-8, -4, -7, 4), "west")]
    tables += [people(25, rectangle(-6, -3, -1, 3), "east"), people(25, rectangle(1, -3, 6, 3), "west")]
    return last_of(50, walk(plan, tables, 100, seed=seed))


def stair_flow(up: bool) -> float:
    tables = [storey("upper", rectangle(5, -4, 13, 4), 3), stair("ground", 0, "upper", 5, (-1, 1))]
    tables.append(goal(rectangle(12, -4, 13, 4), storey="upper") if up else goal(rectangle(-8, -4, -7, 4)))
    tables.append(people(100, rectangle(-6, -4, -1, 4)) if up else people(100, rectangle(6, -4, 11, 4), storey="upper"))
    return flow(walk(rectangle(-8, -4, 0, 4), tables, 120).arrivals) / 2


def doors() -> None:
    widths, flows = [0.8, 1.0, 1.5, 2.0, 3.0], []
    for width in widths:
        plan = mirrored((0, 5), (10, 5), (10, width / 2), (11, width / 2), (11, 5), (15, 5))
        tables = [goal(rectangle(13, -5, 15, 5)), people(200, rectangle(0, -5, 9, 5))]
        flows.append(flow(walk(plan, tables, 30 + 200 / width).arrivals))
    axes = plot("width of the door (m)", "people a second")
    axes.fill_between([0, 3], [0, 3.9], [0, 5.7], alpha=0.15, label="1.3 to 1.9 a metre and second")
    axes.plot(widths, flows, "o", label="Rockfall")
    rows = [[f"{width:g}", f"{rate:.2f}", f"{rate / width:.2f}"] for width, rate in zip(widths, flows, strict=True)]
    gates, streams = [gate(seed) for seed in range(1, 11)], [two_streams(seed) for seed in range(1, 51)]
    note = (
        f"- 75 people pass a gate 0.5 m wide in {min(gates):.0f} to {max(gates):.0f} s, over ten seeds. In the"
        " Wuppertal experiment of PedPy's demo data they took 65 s.\n"
        f"- Two streams of 25 that meet at a door of 1 m are all through in {min(streams):.0f} to {max(streams):.0f} s,"
        " over 50 seeds.\n"
        f"- A stair 2 m wide passes {stair_flow(False):.2f} people a metre and second down, and {stair_flow(True):.2f}"
        " up. The IMO's design values are 1.1 and 0.88."
    )
    publish("doors", axes, ["width (m)", "people a second", "for each metre"], rows, note)


if __name__ == "__main__":
    speed_against_density()
    doors()
