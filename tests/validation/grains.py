"""Packing, wall loads, hopper flow and column collapse, beside the published results."""

import math
import statistics

from common import GRAVITY, Row, plot, publish, run, table

RADIUS = 0.05
DIAMETER = 2 * RADIUS
VOLUME = 4 / 3 * math.pi * RADIUS**3
SPACING = 0.12
FLOOR = '[[static]]\nshape = { type = "plane" }\n'
SAND = "{ friction = 0.5, rolling_friction = 0.1 }"


def pit(half: float, keys: str = "") -> str:
    sides = [([half, 0, 0], [0, 0, 90]), ([-half, 0, 0], [0, 0, -90])]
    sides += [([0, 0, half], [-90, 0, 0]), ([0, 0, -half], [90, 0, 0])]
    return "".join(f"{FLOOR}position = {position}\nrotation = {rotation}\n{keys}" for position, rotation in sides)


def square(side: int, layers: int, material: str) -> str:
    """Grains on a loose lattice about the y axis, that fall into disorder."""
    corner = -(side - 1) * SPACING / 2
    grid = f"{{ count = {[side, layers, side]}, spacing = {SPACING}, jitter = 0.009 }}"
    keys = f"radius = {RADIUS}\nposition = {[corner, 0.08, corner]}\ngrid = {grid}\nvelocity_jitter = 0.5"
    return f"[[particles]]\n{keys}\nmaterial = {material}\n"


def band(inner: tuple[float, float], outer: tuple[float, float]) -> str:
    """An OBJ of the surface between two circles about y, each a radius and a height."""
    angles = [i * math.pi / 24 for i in range(48)]
    points = "".join(f"v {r * math.cos(a)} {y} {r * math.sin(a)}\n" for a in angles for r, y in (inner, outer))
    return points + "".join(f"f {i + 1} {(i + 2) % 96 + 1} {(i + 2) % 96 + 2} {i + 2}\n" for i in range(0, 96, 2))


def solid_share(bed: list[Row], half: float, low: float, high: float) -> float:
    """Within a box. A grain on its border counts in part, which takes out most of the noise of layering."""

    def inside(depth: float) -> float:
        return min(max(depth / DIAMETER + 0.5, 0), 1)

    shares = (inside(half - abs(g.x)) * inside(half - abs(g.z)) * inside(min(g.y - low, high - g.y)) for g in bed)
    return sum(shares) * VOLUME / (4 * half * half * (high - low))


def packing() -> float:
    """Returns that of the default friction."""
    found = {}
    for friction in (0.0, 0.1, 0.3, 0.5, 1.0):
        bed = run(FLOOR + pit(1.08) + square(18, 24, f"{{ friction = {friction} }}"), 5, 300)[300]
        found[friction] = solid_share(bed, 0.75, 0.3, 1.05)
    axes = plot("friction between grains", "share of space filled")
    axes.axhspan(0.55, 0.64, alpha=0.15, label="random loose to random close packing")
    axes.plot(list(found), list(found.values()), "o-", label="Rockfall")
    publish("packing", axes, ["friction", "packing"], [[f"{key:g}", f"{share:.3f}"] for key, share in found.items()])
    return found[0.5]


def floor_pressure(width: float, height: float) -> tuple[float, float]:
    """What a square silo bears in all, and what its floor bears, both over its area, in kPa."""
    walls = pit(width / 2, 'name = "wall"\n')
    fill = f'position = [0, {height / 2}, 0]\nfill = {{ type = "box", size = {[width, height, width]} }}'
    gauges = '[[gauge]]\ntarget = "floor"\n[[gauge]]\ntarget = "wall"\n'
    scene = f'{FLOOR}name = "floor"\n{walls}[[particles]]\nradius = {RADIUS}\nmaterial = {SAND}\n{fill}\n{gauges}'
    rows = table(scene, ["--seconds", "2", "--every", "30", "--gauges"])
    loads = {row["gauge"]: -float(row["fy"]) / width**2 / 1e3 for row in rows}
    return loads["floor"] + loads["wall"], loads["floor"]


def silo() -> None:
    width, heights = 1.0, [0.5, 1, 2, 3, 4.5, 6, 8]
    weights, rough = zip(*(floor_pressure(width, height) for height in heights), strict=True)

    def janssen(weight: float, limit: float) -> float:
        return limit * (1 - math.exp(-weight / limit))

    def misfit(limit: float) -> float:
        return sum((janssen(weight, limit) / found - 1) ** 2 for weight, found in zip(weights, rough, strict=True))

    limit = min((i / 100 for i in range(100, 5000)), key=misfit)
    axes = plot("weight of the grains / floor area (kPa)", "pressure on the floor (kPa)")
    steps = [weights[-1] * i / 50 for i in range(51)]
    axes.plot(steps, [janssen(weight, limit) for weight in steps], label="Janssen")
    axes.plot(weights, rough, "o", label="Rockfall")
    axes.plot(weights, weights, ":", label="the whole weight")
    columns = zip(weights, rough, (janssen(weight, limit) for weight in weights), strict=True)
    headings = ["weight / area (kPa)", "Rockfall (kPa)", "Janssen (kPa)"]
    # At the limit, the walls' friction bears all further weight: 4 w μ K p = w² γ.
    product = 0.56 * 1000 * GRAVITY / 1e3 * width / 4 / limit
    note = f"The fitted limit is {limit:.1f} kPa, which at a packing of 0.56 is μ*K* = {product:.2f}."
    publish("silo", axes, headings, [[f"{value:.1f}" for value in row] for row in columns], note)


def hopper(share: float) -> None:
    openings, flows = [0.8, 1.1, 1.4], []
    for opening in openings:
        plate = '[[static]]\nshape = { type = "mesh", file = "plate.obj" }\n'
        world = "[world]\nbounds = { min = [-9, -1, -9], max = [9, 99, 9] }\n"
        scene = world + plate + pit(1.56) + square(26, 56, "{}")
        frames = run(scene, 4.5, 90, {"plate.obj": band((opening / 2, 0), (3, 0))})
        before, after = (sum(grain.y > -0.2 for grain in frames[step]) for step in (90, 270))
        flows.append((before - after) / 3 * VOLUME / share)
    widths = [opening - 1.4 * DIAMETER for opening in openings]
    law = [0.58 * math.sqrt(GRAVITY) * width**2.5 for width in widths]
    exponent = statistics.linear_regression([math.log(w) for w in widths], [math.log(f) for f in flows]).slope
    axes = plot("opening less 1.4 diameters (m)", "bulk flow (m³/s)")
    axes.loglog(widths, law, "-", label="Beverloo")
    axes.loglog(widths, flows, "o", label="Rockfall")
    rows = [[f"{o / DIAMETER:.0f}", f"{f:.2f}", f"{b:.2f}"] for o, f, b in zip(openings, flows, law, strict=True)]
    headings = ["opening in diameters", "Rockfall (m³/s)", "Beverloo (m³/s)"]
    publish("hopper", axes, headings, rows, f"The fitted exponent is {exponent:.2f}.")


def front(heap: list[Row]) -> float:
    """The radius at which grains cover less than a third of the floor."""
    rings = [int(math.hypot(grain.x, grain.z) / DIAMETER) for grain in heap]
    ring = 0
    while rings.count(ring) * RADIUS**2 > (2 * ring + 1) * DIAMETER**2 / 3:
        ring += 1
    return ring * DIAMETER


def lube(aspect: float) -> float:
    return 1.24 * aspect if aspect < 1.7 else 1.6 * math.sqrt(aspect)


def collapse() -> None:
    results = []
    # The columns hold about equally many grains, so that the low ones are still many grains tall.
    for radius, height in [(3.0, 1.9), (2.5, 2.8), (2.1, 3.6), (1.85, 4.9), (1.65, 6.0)]:
        column = (
            f'position = [0, {height / 2}, 0]\nfill = {{ type = "cylinder", radius = {radius}, height = {height} }}'
        )
        scene = f"{FLOOR}material = {SAND}\n[[particles]]\nradius = {RADIUS}\nmaterial = {SAND}\n{column}\n"
        frames = run(scene, 3.5, 210)
        aspect = 2 * statistics.mean(grain.y for grain in frames[0]) / radius
        results.append((aspect, front(frames[210]) / radius - 1))
    axes = plot("height / radius of the column", "runout / radius")
    aspects = [i / 10 for i in range(int(results[-1][0] * 10) + 3)]
    axes.plot(aspects, [lube(aspect) for aspect in aspects], label="Lube et al.")
    axes.plot(*zip(*results, strict=True), "o", label="Rockfall")
    rows = [[f"{a:.2f}", f"{runout:.2f}", f"{lube(a):.2f}", f"{runout / lube(a) - 1:+.0%}"] for a, runout in results]
    publish("collapse", axes, ["aspect ratio", "Rockfall", "Lube et al.", "difference"], rows)


if __name__ == "__main__":
    hopper(packing())
    silo()
    collapse()
