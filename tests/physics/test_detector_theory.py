"""Detector readings against reciprocity and diffusion theory."""

import numpy as np
import pytest
from support import assert_agrees, box, medium, merged, pencil

from .bodies import LIGHT_SPEED, phantom


@pytest.mark.numeric
def test_source_and_detector_can_change_places(simulate):
    """Between two patches that emit and collect at all angles, power times the emitter's area is the same."""
    patches = [((-2, 1, 0), (0, 0, 1), 2.5), ((5, 0, 4), (-1, 0, 0), 3.5)]
    mesh, config = phantom(simulate.photons(8e4))
    readings = []
    for seed, (emitter, collector) in enumerate((patches, patches[::-1])):
        probe = {
            "source": pencil(*emitter[:2], type="led", radius=emitter[2], power=emitter[2] ** 2),
            "detector.a": {"position": collector[0], "radius": collector[2], "frequencies": "2 GHz"},
        }
        names = ("power", "mean_time", "mean_path.2", "frequencies.0.amplitude", "frequencies.0.phase")
        readings.append(
            simulate(mesh, merged(config, probe), "--seed", seed).quantities("detectors.a.{}", names)
        )
    assert_agrees(*readings)


MUA, MUSP, INDEX = 0.01, 1.0, 1.4


def fresnel(cosine):
    refracted = np.sqrt(np.maximum(1 - INDEX**2 * (1 - cosine**2), 0))
    s = (INDEX * cosine - refracted) / (INDEX * cosine + refracted)
    p = (cosine - INDEX * refracted) / (cosine + INDEX * refracted)
    return (s**2 + p**2) / 2


def middles(low, high, count):
    return low + (high - low) * (np.arange(count) + 0.5) / count


def diffuse_reflectance(distance, time):
    """Per mm² and ns, from a half-space: a point source one transport length deep, and its negative image
    beyond the extrapolated boundary. Both the fluence and the flux carry light through the surface.
    """
    cosine = middles(0, 1, 10_000)
    fluence_back, flux_back = np.mean(2 * cosine * fresnel(cosine)), np.mean(3 * cosine**2 * fresnel(cosine))
    diffusion, speed = 1 / (3 * MUSP), LIGHT_SPEED / INDEX
    beyond = 2 * diffusion * (1 + flux_back) / (1 - fluence_back)
    spread = 4 * diffusion * speed * time
    total = 0
    for sign, depth in ((1, 1 / MUSP), (-1, -1 / MUSP - 2 * beyond)):
        fluence = sign * speed * (np.pi * spread) ** -1.5 * np.exp(-(distance**2 + depth**2) / spread)
        total += fluence * ((1 - fluence_back) / 4 + (1 - flux_back) * diffusion * depth / spread)
    entering = 1 - ((INDEX - 1) / (INDEX + 1)) ** 2
    return entering * total * np.exp(-MUA * speed * time)


@pytest.mark.numeric
def test_diffusion_theory_holds_far_from_the_source(simulate):
    """The theory is approximate: at 12 to 20 transport lengths it is allowed 6% in power and 3% in time."""
    rings = {"type": "rings", "position": (0, 0, 0), "inner_radius": 12, "radius": 20, "rings": 4}
    timing = {"time_bins": 8, "time_stop": 1.6, "frequencies": "100 400 MHz"}
    config = {
        "run": {"photons": simulate.photons(1e5)},
        "time": {"stop": 3},
        "region.1": medium(MUA, MUSP, 0, INDEX),
        "source": pencil((0, 0, 0)),
        "detector.a": {**rings, **timing},
    }
    result = simulate(box((-80, -80, 0), (80, 80, 80), 3), config)

    distance, time = middles(12, 20, 80)[:, None], middles(0, 3, 1500)
    power = diffuse_reflectance(distance, time) * 2 * np.pi * distance * 0.1 * 0.002
    curve = power.sum(axis=0)
    phasors = np.exp(2j * np.pi * np.outer((0.1, 0.4), time)) @ curve
    by_ring = power.reshape(4, -1).sum(axis=1) / (np.pi * np.diff(np.linspace(12, 20, 5) ** 2))
    for measured, expected, allowance in (
        (result.map("/detectors/a/reflectance"), by_ring, 0.06),
        # The first light is not yet diffuse.
        (result.map("/detectors/a/time_of_flight")[1:], curve.reshape(15, -1).sum(axis=1)[1:8], 0.06),
        (result.quantities("detectors.a.frequencies.{}.amplitude", (0, 1)), np.abs(phasors), 0.06),
        (result.quantities("detectors.a.frequencies.{}.phase", (0, 1)), np.degrees(np.angle(phasors)), 0.03),
        (result.quantity("detectors.a.mean_time"), curve @ time / curve.sum(), 0.03),
    ):
        assert_agrees(measured, expected, slack=allowance * expected)
