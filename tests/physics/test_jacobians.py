"""Sensitivity maps against finite differences."""

from dataclasses import replace

import numpy as np
import pytest
from support import Estimate, assert_agrees, cube, medium, merged, pencil

from .bodies import phantom, slab, uniform
from .slab_solver import Layer, solve

DETECTOR = {"position": (2, 0, 0), "radius": 2.5}


def region_sums(result, name):
    """Neighbouring tets are correlated, so the sum of their errors is only a bound."""
    cells = result.cells(name)
    return Estimate(*(np.bincount(result.mesh.regions, part)[1:] for part in (cells.value, cells.error)))


def difference(simulate, job, key, value, step, seeds=(1, 1)):
    """The central difference of the detector's power."""
    high, low = (
        simulate(*job, "--set", f"{key}={value + change}", "--seed", seed).quantity("detectors.a.power")
        for change, seed in zip((step, -step), seeds, strict=True)
    )
    return (high - low) / (2 * step)


def test_absorption_matches_differences_over_the_same_paths(simulate):
    mesh, config = phantom(simulate.photons(1e4))
    job = mesh, merged(config, {"run": {"roulette": 0}, "source": {"power": 0.3}, "detector.a": DETECTOR})
    sums = region_sums(simulate(*job, "--set", "detector.a.jacobian=mua"), "jacobian_mua.a").value
    for label in (1, 2):
        slope = difference(simulate, job, f"region.{label}.mua", config[f"region.{label}"]["mua"], 5e-4)
        assert sums[label - 1] == pytest.approx(slope.value, rel=2e-3)


@pytest.mark.numeric
def test_scattering_matches_differences_between_runs(simulate):
    """Transmission through about one free path. A step of a fifth leaves a curvature error under 1%."""
    config = {
        "run": {"photons": simulate.photons(6e5), "batches": 256},
        "region.1": medium(0.01, 0.1, 0, 1.1),
        "source": pencil((1, 2, -1)),
        "detector.a": {"position": (1, 2, 10), "radius": 3},
    }
    job = cube(1), config
    sums = region_sums(simulate(*job, "--set", "detector.a.jacobian=mus"), "jacobian_mus.a")
    slope = difference(simulate, job, "region.1.mus", 0.1, 0.02, seeds=(2, 3))
    assert_agrees(sums[0], slope, slack=0.01 * abs(slope.value), sees=0.05)


@pytest.mark.numeric
def test_both_match_differences_of_the_slab_solver(simulate):
    """Thin layers, in which a scatter changes much and so the slopes stand well clear of their noise."""
    layers = [Layer(0.5, 0.2, 0.5, 0.2, 1.1), Layer(1, 0.4, 0.4, 0, 1.05)]
    mesh, config = slab(layers, 1000)
    faces = {"r_total": 0, "t_total": 1.5}
    detectors = {
        f"detector.{name}": {"position": (0, 0, z), "radius": 100, "jacobian": "mua mus"}
        for name, z in faces.items()
    }
    run = {"photons": simulate.photons(6e5), "batches": 256, "roulette": 0.05}
    result = simulate(mesh, merged(config, detectors, {"run": run}))
    for key in ("mua", "mus"):
        for index, layer in enumerate(layers):
            changed = (replace(layer, **{key: getattr(layer, key) + step}) for step in (1e-3, -1e-3))
            high, low = (solve([*layers[:index], each, *layers[index + 1 :]], order=16) for each in changed)
            for name in faces:
                slope = (getattr(high, name) - getattr(low, name)) / 2e-3
                measured = region_sums(result, f"jacobian_{key}.{name}")[index]
                assert_agrees(measured, slope, slack=1e-5, sees=0.05)


def test_each_tet_gets_its_own_paths_and_scatters(simulate):
    """With a region for each tet, saved photons give the maps. Two detectors overlap; two sources shine."""
    mesh = replace(cube(), regions=np.arange(48, 0, -1))
    asked = {"jacobian": "mua mus", "save_photons": True}
    config = {
        "run": {"photons": 20_000, "roulette": 0.05},
        "region.7": medium(0.05, 0, 0, 1.4),
        "source.beam": pencil((1, 2, -1), power=0.5),
        "source.lamp": {"type": "isotropic", "position": (-1, 1, 6), "power": 1.5},
        "detector.a": {**DETECTOR, **asked},
        "detector.b": {"position": (0, 0, 0), "radius": 4, **asked},
    }
    result = simulate(mesh, merged(uniform(mesh, medium(0.05, 0.8, 0.5, 1.4)), config))
    column = np.argsort(result["/regions/label"])[mesh.regions - 1]
    for name in "ab":
        photons = result.photons(name)
        power = photons["weight"].astype(float) * 2 / 20_000
        path, scatters = power @ photons["path"][:, column], power @ photons["scatters"][:, column]
        rounding = 1e-4 * path.max()
        assert result.cells(f"jacobian_mua.{name}").value == pytest.approx(-path, abs=rounding)
        expected = np.where(mesh.regions == 7, np.nan, scatters / 0.8 - path)
        assert result.cells(f"jacobian_mus.{name}").value == pytest.approx(
            expected, abs=rounding, nan_ok=True
        )
