"""The pressure on a silo's wall stops growing with depth, as Janssen found. It writes silo.png."""

import matplotlib.pyplot as plt
import numpy

import rockfall

RADIUS, RING, RINGS, GRAIN = 0.5, 0.5, 12, 0.04

# The wall is a stack of rings, each a mesh with a gauge of its own. Half a ring shows the sideways push.
angles = numpy.linspace(0, numpy.pi, 17)
arc = numpy.column_stack([RADIUS * numpy.sin(angles), 0 * angles, RADIUS * numpy.cos(angles)])
strip = numpy.array([[[i, i + 1, i + 17], [i + 1, i + 18, i + 17]] for i in range(16)]).reshape(-1, 3)
half = {"type": "mesh", "vertices": numpy.vstack([arc, arc + [0, RING, 0]]), "triangles": strip}
wall = [
    {"name": f"{side} {ring}", "shape": half, "position": [0, ring * RING, 0], "rotation": [0, turn, 0]}
    for ring in range(RINGS)
    for side, turn in [("east", 0), ("west", 180)]
]
column = {"type": "cylinder", "radius": RADIUS - 0.01, "height": RINGS * RING}
scene = {
    "static": [{"shape": {"type": "plane"}}, *wall],
    "particles": [{"radius": [0.9 * GRAIN, 1.1 * GRAIN], "fill": column, "position": [0, RINGS * RING / 2, 0]}],
    "gauge": [{"target": f"east {ring}"} for ring in range(RINGS)],
}

world = rockfall.World(scene)
world.run(4, until_still=True, progress=True)
grains = world.particles()
top = grains["y"].max()
depth = top - (numpy.arange(RINGS) + 0.5) * RING
pressure = world.gauges()["fx"] / (2 * RADIUS * RING)
unit_weight = 9.81 * grains.mass.sum() / (numpy.pi * RADIUS**2 * top)

plt.plot(pressure[depth > 0] / 1e3, depth[depth > 0], "o-", label="on the wall")
plt.plot([0, unit_weight * top / 1e3], [0, top], ":", label="in a liquid of the same weight")
plt.gca().set(xlabel="pressure, kPa", ylabel="depth, m", ylim=(top, 0))
plt.legend()
plt.savefig("silo.png")
