"""How long 60 people take to leave a room, against the width of its door. It writes doors.png."""

import matplotlib.pyplot as plt
import numpy

import rockfall

WIDTHS, SEEDS = [0.8, 1.0, 1.4, 2.0], range(3)


def room(door: float) -> str:
    """8 m square, with a passage 3 m long from the middle of one wall."""
    low, high = 4 - door / 2, 4 + door / 2
    return f"POLYGON ((0 0, 8 0, 8 {low}, 11 {low}, 11 {high}, 8 {high}, 8 8, 0 8, 0 0))"


scene = {
    "crowd": {
        "goal": [{"name": "out", "area": "POLYGON ((10 0, 11 0, 11 8, 10 8, 10 0))"}],
        "group": [{"count": 60, "area": "POLYGON ((0 0, 7 0, 7 8, 0 8, 0 0))", "goal": "out"}],
    }
}

plans = {"crowd.walkable": [room(width) for width in WIDTHS]}
runs = rockfall.sweep(scene, plans, SEEDS, seconds=120, until_still=True, progress=True)
times = runs.evacuation_time.reshape(len(WIDTHS), len(SEEDS))

plt.plot(WIDTHS, times, ".", color="gray")
plt.plot(WIDTHS, numpy.mean(times, axis=1))
plt.gca().set(xlabel="door width, m", ylabel="evacuation time, s", ylim=(0, None))
plt.savefig("doors.png")
