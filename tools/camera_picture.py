"""Draws the picture of docs/cameras.md: a glowing ball through three cameras, and three through a lens.

python3 tools/camera_picture.py docs/images/cameras.png
"""

import sys

import matplotlib.pyplot as plt
import numpy as np
import tetmc
from camera_bias import Keys, ball

TISSUE: Keys = {
    "region.1": {"mua": 0.01, "mus": 1, "g": 0, "n": 1.37},
    "source": {"type": "volume", "region": 1},
}
VIEW: Keys = {"position": [0, 0, -30], "direction": [0, 0, 1], "size": [11, 11], "pixels": [64, 64]}


def main() -> None:
    one = ball(5)
    flat = VIEW | {"type": "camera"}
    cameras = {
        "detector.open": flat,
        "detector.exact": flat | {"na": 0.05},
        "detector.diffuse": flat | {"na": 0.05, "estimate": "diffuse"},
    }
    single = tetmc.run(TISSUE | cameras, one, photons=1e7)

    centres = np.array([(5, -2, -14), (-1, 0, 5), (-16, 4, 40)])
    nodes = np.vstack([one.nodes + centre for centre in centres])
    tets = np.vstack([one.tets + i * len(one.nodes) for i in range(len(centres))])
    lens = {"type": "lens", "position": [0, 0, -40], "aperture": 6, "focus": 45, "estimate": "diffuse"}
    lens = VIEW | lens | {"size": [36, 27], "pixels": [128, 96]}
    row = tetmc.run(
        TISSUE | {"detector.eye": lens}, tetmc.Mesh(nodes, tets, np.ones(len(tets), int)), photons=1e7
    )

    panels = {
        "camera without na": (single, "open/image"),
        "na = 0.05": (single, "exact/radiance"),
        "na = 0.05, estimate = diffuse": (single, "diffuse/radiance"),
        "lens, estimate = diffuse": (row, "eye/radiance"),
    }
    figure, axes = plt.subplots(2, 2, figsize=(10, 7.5), layout="constrained")
    for ax, (title, (result, name)) in zip(axes.flat, panels.items(), strict=True):
        result.plot(f"detectors/{name}", ax=ax).set_title(title)
    figure.savefig(sys.argv[1], dpi=80)


if __name__ == "__main__":
    main()
