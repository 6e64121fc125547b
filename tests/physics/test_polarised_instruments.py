"""Polarised light at fibres' tips, inner detectors, lenses, and periodic and diffuse sides."""

import numpy as np
import pytest
from support import assert_agrees, box, medium, merged, pencil, rectilinear

from .polarised import MUELLER, PARTS, STOKES, faces, reading, spheres

POLARISED = {"run": {"polarised": True}}


def refracted(stokes, ratio: float, degrees: float):
    """(I, Q, U, V) beyond a plane, with p in the plane of incidence. `ratio` is near n over far n."""
    cosine, through = np.sqrt(1 - (np.sin(np.radians(degrees)) * np.array([1, ratio])) ** 2)
    p = 1 - ((cosine - ratio * through) / (cosine + ratio * through)) ** 2
    s = 1 - ((ratio * cosine - through) / (ratio * cosine + through)) ** 2
    q, u, v = stokes
    return np.array(
        [(p + s + (p - s) * q) / 2, (p - s + (p + s) * q) / 2, *np.sqrt(p * s) * np.array([u, v])]
    )


def tilted(degrees: float):
    return np.array([np.sin(np.radians(degrees)), 0, np.cos(np.radians(degrees))])


def assert_reads(result, detector: str, expected) -> None:
    """The power may be noisy, but each packet's state is exact."""
    measured = reading(result, PARTS, detector)
    assert_agrees(measured[0], expected[0], 1e-5, sees=0.05)
    assert measured.value / measured.value[0] == pytest.approx(expected / expected[0], abs=1e-4)


def test_detectors_inside_read_the_refracted_beam_on_their_own_axes(simulate):
    """A detector's `up` that is turned by 45° about the ray takes U for Q."""
    across = np.array([-20.0, 7, 20])
    mesh = rectilinear(across, across, [0, 1, 3], lambda centres: 1 + (centres[:, 2] > 1))
    onward = tilted(np.degrees(np.arcsin(np.sin(np.radians(60)) / 2)))
    spot = np.array([0, 0.3, 0.5]) + tilted(60)
    fiber = {"type": "fiber", "position": spot + onward, "direction": -onward, "radius": 0.2}
    config = {
        "ambient": {"boundary": "absorbing"},
        "region.1": medium(),
        "region.2": medium(n=2),
        "source": pencil((0, 0.3, 0.5), tilted(60), stokes=STOKES),
        "detector.entry": {"region": 2, "position": spot, "radius": 0.2},
        "detector.fiber": fiber,
        "detector.turned": {**fiber, "up": (-onward[2], 1, onward[0])},
        "detector.filtered": {**fiber, "analyser": (0, 0, -1)},
    }
    result = simulate(mesh, merged(POLARISED, config), "-n", 40_000)
    i, q, u, v = expected = refracted(STOKES, 0.5, 60)
    assert_reads(result, "entry", expected)
    assert_reads(result, "fiber", expected)
    assert_reads(result, "turned", np.array([i, u, -q, v]))
    assert_reads(result, "filtered", (i - v) / 2 * np.array([1, 0, 0, -1]))


def test_light_refracts_into_a_fibre_on_the_surface(simulate):
    config = merged(
        POLARISED,
        {"ambient": {"boundary": "absorbing"}, "region.1": medium(n=1.2)},
        {"source": pencil((0, 0.3, 0.5), tilted(65), stokes=STOKES)},
        {"detector.tip": {"position": (1, 0, 1), "radius": 1, "n": 2.5}},
    )
    result = simulate(box((-9, -9, 0), (9, 9, 1), 2), config, "-n", 10_000)
    assert_reads(result, "tip", refracted(STOKES, 1.2 / 2.5, 65))


def test_a_tilted_fibre_refracts_its_light_into_the_body(simulate):
    fiber = {"type": "fiber", "radius": 0.01, "na": 1e-4, "n": 2, "snap": True, "stokes": STOKES}
    config = merged(
        POLARISED,
        {"ambient": {"boundary": "absorbing"}, "region.1": medium(n=1.2)},
        {"source": {**fiber, "position": (0, 0.3, 0), "direction": tilted(30)}},
        faces(0, 1),
    )
    result = simulate(box((-9, -9, 0), (9, 9, 1), 2), config, "-n", 1000)
    assert_reads(result, "t", refracted(STOKES, 2 / 1.2, 30))


def test_a_lens_turns_an_oblique_ray_onto_its_axis(simulate):
    """The ray lies in the plane of x = y, about whose normal the lens turns it."""
    ray = np.array([1, 1, 2]) / np.sqrt(6)
    lens = {"type": "lens", "direction": (0, 0, -1), "aperture": 1, "size": (30, 30), "pixels": (3, 3)}
    config = {
        "region.1": medium(),
        "source": pencil((0, 0, 0.5), ray, stokes=STOKES, up=(-1, 1, 0)),
        "detector.lens": {**lens, "position": (0, 0, 0.5) + 10 * ray, "focus": 7},
    }
    result = simulate(box((-9, -9, 0), (9, 9, 1), 2), merged(POLARISED, config), "-n", 1000)
    q, u, v = STOKES
    assert_reads(result, "lens", np.array([1, -u, q, v]))


@pytest.mark.numeric
def test_a_periodic_cell_has_the_mueller_matrix_of_the_whole_slab(simulate):
    config = merged(
        {"run": {"wavelength": 632.8}, "region.1": medium(0.1, 1, n=1.4, **spheres(0.0005, 1.9))},
        {"source": pencil((0.1, 0.05, -1e-3), (1, 0.6, 1))},
        POLARISED,
        faces(0, 1, mueller=True),
    )
    count = simulate.photons(3e4)
    wide = simulate(box((-300, -300, 0), (300, 300, 1), 2), config, "-n", count)
    sides = {"ambient": {"boundary": "periodic", "boundary_zmin": "fresnel", "boundary_zmax": "fresnel"}}
    cell = simulate(box((-0.3, -0.4, 0), (0.3, 0.4, 1), 2), merged(config, sides), "-n", count, "--seed", 2)
    for face in "rt":
        assert_agrees(reading(cell, MUELLER, face), reading(wide, MUELLER, face))
        assert reading(cell, MUELLER, face).error.max() < 0.004


def test_a_diffuse_side_takes_its_share_of_a_beam_from_outside(simulate):
    config = merged(
        POLARISED,
        {"ambient": {"boundary": "absorbing", "boundary_zmin": "diffuse", "reflectance": 0.3}},
        {"region.1": medium(n=1.4), "source": pencil((0, 0.3, -1), tilted(40), stokes=STOKES)},
        faces(0, 1),
    )
    result = simulate(box((-9, -9, 0), (9, 9, 1), 2), config, "-n", 1000)
    assert_reads(result, "t", 0.7 * np.array([1, *STOKES]))
