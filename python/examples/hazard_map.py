"""Rocks run down a generated valley, in four runs whose maps are added. It writes hazard.png and hazard.tif."""

import matplotlib.pyplot as plt
import numpy
from matplotlib.colors import LightSource, LogNorm

import rockfall

# Rows run from north to south, 2 m apart.
south, east = numpy.mgrid[0:240:2, 0:160:2]
heights = 70 * numpy.maximum(1 - south / 130, 0) ** 2 + 4 * numpy.cos(east / 13) * numpy.exp(-south / 150)
rough = numpy.random.default_rng(1).normal(0, 0.08, heights.shape)
cliff = "POLYGON ((30 -6, 130 -6, 130 -16, 30 -16, 30 -6))"
scene = {
    "hazard": {},
    "static": [{"shape": {"type": "heightfield", "heights": heights + rough, "spacing": 2}}],
    "body": [
        {
            "shape": {"type": "box", "size": [1.0, 0.9, 0.8]},
            "material": {"density": 2600, "friction": 0.7, "restitution": 0.3},
            "rotation": "random",
            "release": {"area": cliff, "count": 250, "height": 2, "scale": [0.6, 1.4], "independent": True},
        }
    ],
}

runs = rockfall.sweep(scene, seeds=range(4), seconds=40, until_still=True, progress=True)
hazards = runs.hazard_map
assert hazards is not None
hazards.save("hazard.tif")

plt.imshow(LightSource().hillshade(hazards.elevation, dx=2, dy=2), cmap="gray", extent=hazards.extent)
plt.imshow(hazards.energy / 1e3, norm=LogNorm(1), cmap="inferno_r", extent=hazards.extent)
plt.colorbar(label="greatest kinetic energy, kJ")
plt.gca().set(xlabel="east, m", ylabel="north, m")
plt.savefig("hazard.png")
