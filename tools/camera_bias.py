"""Measures the bias and the gain of `estimate = diffuse`, for the tables of docs/cameras.md.

python3 tools/camera_bias.py --photons 5e8

Each view has an exact camera and estimates with the same optics, which read the same photons.
"""

import argparse
from collections.abc import Iterator
from typing import Any

import numpy as np
import tetmc
from numpy.typing import NDArray
from scipy.spatial import ConvexHull

Keys = dict[str, Any]
ANGLES = (45, 20)
PIXELS = 80


def polyhedron(corners: NDArray[np.float64]) -> tetmc.Mesh:
    """Of a tet for each face."""
    faces = ConvexHull(corners).simplices
    tets = np.column_stack([faces, np.full(len(faces), len(corners))])
    return tetmc.Mesh(np.vstack([corners, corners.mean(axis=0)]), tets, np.ones(len(tets), int))


def ball(radius: float, count: int = 2000) -> tetmc.Mesh:
    z, turn = 1 - (2 * np.arange(count) + 1) / count, np.pi * (3 - np.sqrt(5)) * np.arange(count)
    across = np.sqrt(1 - z**2)
    return polyhedron(radius * np.column_stack([across * np.cos(turn), across * np.sin(turn), z]))


def with_estimates(name: str, keys: Keys) -> dict[str, Keys]:
    estimates = {f"detector.{name}_{a}": keys | {"estimate": "diffuse", "estimate_angle": a} for a in ANGLES}
    return {f"detector.{name}": keys} | estimates


def compare(result: tetmc.Result, name: str, where: NDArray[np.bool_]) -> Iterator[str]:
    """For each cone, the bias of the power in some pixels, and the ratio of their squared relative errors."""

    def total(detector: str) -> tuple[float, float]:
        image = result[f"detectors/{detector}/image"]
        value = float(image.value[where].sum(dtype=float))
        return value, float(np.sum(np.asarray(image.error, float)[where] ** 2)) / value**2

    exact, variance = total(name)
    for angle in ANGLES:
        value, own = total(f"{name}_{angle}")
        percent = 100 * value / exact
        yield f"{percent - 100:+.1f} ± {percent * np.sqrt(variance):.1f}% (×{variance / own:.0f})"


def study_ball(n: float, source: Keys, options: Keys) -> Iterator[tuple[str, Iterator[str]]]:
    view = {"position": [0, 0, -100], "direction": [0, 0, 1], "size": [10, 10], "pixels": [PIXELS, PIXELS]}
    job = {"region.1": {"mua": 0.01, "mus": 10, "g": 0.9, "n": n}, "source": source}
    job |= with_estimates("flat", view | {"type": "camera", "na": 0.05})
    job |= with_estimates("lens", view | {"type": "lens", "aperture": 10, "focus": 100})
    result = tetmc.run(job, ball(5), **options)
    places = (np.arange(PIXELS) + 0.5) / PIXELS * 2 - 1
    radius = np.hypot(*np.meshgrid(places, places))
    yield "all", compare(result, "flat", radius < 2)
    yield "inner half of the radius", compare(result, "flat", radius < 0.5)
    yield "outer tenth of the radius", compare(result, "flat", radius > 0.9)
    yield "all, through a lens", compare(result, "lens", radius < 2)


def study_beam(n: float, options: Keys) -> Iterator[tuple[str, Iterator[str]]]:
    """All the light of a pencil beam has the angles of a wide beam's."""
    source = {"position": [0, 0, -1], "direction": [0, 0, 1]}
    job: dict[str, Keys] = {"region.1": {"mua": 0.05, "mus": 10, "g": 0.9, "n": n}, "source": source}
    for tilt in (0, 45):
        sine, cosine = np.sin(np.radians(tilt)), np.cos(np.radians(tilt))
        view = {"position": [-50 * sine, 0, -50 * cosine], "direction": [sine, 0, cosine], "na": 0.1}
        job |= with_estimates(
            f"at{tilt}", view | {"type": "camera", "size": [20 * cosine, 20], "pixels": [PIXELS] * 2}
        )
    corners = np.array([(x, y, z) for x in (-30.0, 30) for y in (-30, 30) for z in (0, 30)])
    result = tetmc.run(job, polyhedron(corners), **options)
    places = ((np.arange(PIXELS) + 0.5) / PIXELS - 0.5) * 20
    towards, aside = np.meshgrid(places, places)  # Columns run along -x, to the tilted camera's side.
    radius = np.hypot(towards, aside)
    yield "all, from above", compare(result, "at0", radius < 20)
    for low, high in ((0, 0.5), (0.5, 1), (1, 2), (2, 10)):
        yield f"{low} to {high} mm", compare(result, "at0", (low <= radius) & (radius < high))
    yield "all, from 45°", compare(result, "at45", radius < 20)
    for side, half in (("near", towards > 0), ("far", towards < 0)):
        for low, high in ((0, 2), (2, 10)):
            yield (
                f"{low} to {high} mm, {side} side",
                compare(result, "at45", half & (low <= radius) & (radius < high)),
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photons", type=float, default=1e7)
    parser.add_argument("--device", default="auto")
    options = vars(parser.parse_args())
    print("| Case | Pixels |", " | ".join(f"n {n}, {angle}°" for n in (1, 1.37) for angle in ANGLES), "|")
    print("|---" * (2 + 2 * len(ANGLES)) + "|")
    studies = {
        "Ball, source at its centre": lambda n: study_ball(
            n, {"type": "isotropic", "position": [0, 0, 0]}, options
        ),
        "Ball, glowing throughout": lambda n: study_ball(n, {"type": "volume", "region": 1}, options),
        "Pencil beam": lambda n: study_beam(n, options),
    }
    for case, study in studies.items():
        for (part, matched), (_, mismatched) in zip(study(1), study(1.37), strict=True):
            print("|", " | ".join([case, part, *matched, *mismatched]), "|", flush=True)


if __name__ == "__main__":
    main()
