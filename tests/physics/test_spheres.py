"""Regions whose optics follow from their scatterers, in light that is not polarised."""

import csv
import json

import numpy as np
import pytest
from scipy.integrate import trapezoid
from support import (
    Estimate,
    assert_agrees,
    assert_follows,
    assert_ledger_closes,
    block,
    box,
    medium,
    merged,
    pencil,
)

from . import polarised
from .bodies import recorded, recorders
from .polarised import mie_coefficients, spheres


def suspension(wavelength=632.8, **region):
    mesh, config = block()
    water = {"mua": None, "n": 1.33, **region}
    return mesh, merged(config, {"run": {"wavelength": wavelength}, "region.1": water})


@pytest.mark.parametrize("name", polarised.names_of("mie"))
def test_spheres_have_the_reference_optics(simulate, name):
    case = polarised.CASES[name]
    keys = spheres(**case["sphere"], mus=None, sphere_density=case["number_density"])
    result = simulate(*suspension(case["wavelength_nm"], **keys), "-n", 10)
    for key in ("mua", "mus", "g"):
        polarised.assert_expected(name, key, Estimate(result.summary["regions"]["1"][key], 0))
    matrix = result["/inputs/region.1.scattering_matrix"]
    rows = matrix[np.isin(matrix[:, 0], case["angles_deg"])]
    for column, quantity in enumerate(("phase_function", "m12", "m33", "m34"), 1):
        polarised.assert_expected(name, quantity, Estimate(rows[:, column], 0))


@pytest.mark.parametrize(
    ("size", "n", "k"), [(0.003, 2.5, 0.1), (np.pi, 1, 0), (0.5, 0.2, 3.4), (40, 1.4, 1e-4), (700, 1.59, 0)]
)
def test_cross_sections_agree_with_bessel_functions(simulate_cpu, size, n, k):
    """Soot, a bubble whose first Bessel function vanishes, gold, a cell and a bead."""
    diameter = size * 632.8e-6 / (np.pi * 1.33)
    density = 1e-3 / diameter**3
    keys = spheres(diameter, n, k, mua=0.25, mus=None, sphere_density=f"{density * 1e3} /mL")
    region = simulate_cpu(*suspension(**keys), "-n", 1).summary["regions"]["1"]
    orders, a, b = mie_coefficients((n + 1j * k) / 1.33, size)
    weights = density * np.pi * diameter**2 / (2 * size**2) * (2 * orders + 1)
    assert region["mus"] == pytest.approx(weights @ (abs(a) ** 2 + abs(b) ** 2), rel=1e-7)
    assert region["mua"] + region["mus"] == pytest.approx(0.25 + weights @ (a + b).real, rel=1e-7)


@pytest.mark.numeric
@pytest.mark.parametrize("scatterers", [spheres(0.002), {"g": None, "scatterer": "rayleigh"}])
def test_single_scatters_follow_the_phase_function(simulate, scatterers):
    mesh = box(-1, 1, 2)
    config = {
        "run": {"wavelength": 632.8},
        "ambient": {"n": 1.33},
        "region.1": {**medium(0, 0.02, n=1.33), **scatterers},
        "source": pencil((0, 0, 0)),
    }
    result = simulate(mesh, merged(config, recorders(mesh)), "-n", 200_000)
    photons = recorded(result)
    once = photons["scatters"][:, 0] == 1
    # A longer way out leaves fewer photons that scatter only once, so the others are thinned to match.
    chance = np.exp(0.02 * (photons["path"][once, 0] - 4))
    kept = np.random.default_rng(1).random(len(chance)) < chance
    degrees, density = result["/inputs/region.1.scattering_matrix"][::-1, :2].T
    cosines = np.cos(np.radians(degrees))
    shares = np.pi * np.cumsum(np.diff(cosines) * (density[1:] + density[:-1]))
    assert shares[-1] == pytest.approx(1, abs=3e-5)
    assert_follows(photons["direction"][once, 2][kept], lambda at: np.interp(at, cosines[1:], shares))


@pytest.mark.parametrize(
    ("key", "values"), [("run.wavelength", "500,800,801"), ("region.1.sphere_diameter", "2e-4,1e-3,3e-3")]
)
def test_points_of_a_sweep_have_their_own_phase_functions(simulate, key, values):
    """With `mus` fixed, nothing else tells these points apart."""
    path = simulate.prepare(*suspension(**spheres(0.0005)))
    arguments = (path.name, "--device", simulate.device, "-n", 2000)
    rows = csv.DictReader(simulate.run(*arguments, "--sweep", f"{key}={values}").stdout.splitlines())
    for row, value in zip(rows, values.split(","), strict=True):
        alone = simulate.run(*arguments, "--set", f"{key}={value}", "--json", "--no-output").stdout
        reflected = json.loads(alone)["escaped_by_side"]["zmin"]["value"]
        assert float(row["escaped_by_side.zmin"]) == pytest.approx(reflected)


def test_the_three_ways_to_say_how_many_agree(simulate_cpu):
    keys = spheres(0.001, 1.59, 0.01, mus=None)
    by_density = simulate_cpu(*suspension(**keys, sphere_density=1e6), "-n", 1).summary["regions"]["1"]
    for key, value in (("mus", by_density["mus"]), ("musp", by_density["mus"] * (1 - by_density["g"]))):
        region = simulate_cpu(*suspension(**{**keys, key: value}), "-n", 1).summary["regions"]["1"]
        for name in ("mua", "mus", "g"):
            assert_agrees(Estimate(region[name], 0), by_density[name])


@pytest.mark.parametrize(("density", "warns"), [(9e7, False), (2e8, True)])
def test_crowded_spheres_get_a_warning(simulate_cpu, density, warns):
    result = simulate_cpu(*suspension(**spheres(0.001, mus=None, sphere_density=density)), "-n", 1)
    assert ("% of its volume" in result.warnings) == warns


@pytest.mark.parametrize(
    ("size", "n", "k"), [(1e-3, 1.59, 0), (999, 1.330001, 0), (999, 10, 100), (60, 0.01, 0)]
)
@pytest.mark.study
def test_the_table_of_an_extreme_sphere_has_its_mean_cosine(simulate_cpu, size, n, k):
    """The trapezoids miss some ten-thousandths of the narrowest forward peaks."""
    mesh, config = suspension(**spheres(size * 632.8e-6 / (np.pi * 1.33), n, k, mua=0.1))
    result = simulate_cpu(mesh, merged(config, {"run": {"polarised": True}}), "-n", 100)
    degrees, density, *elements = result["/inputs/region.1.scattering_matrix"].T
    cosines = np.cos(np.radians(degrees))
    total, moment = (-2 * np.pi * trapezoid(density * f, cosines) for f in (1, 1 - cosines))
    assert [total, moment] == pytest.approx([1, 1 - result.summary["regions"]["1"]["g"]], rel=1e-3)
    assert np.sum(np.square(elements), axis=0) == pytest.approx(1)
    assert_ledger_closes(result)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (spheres(1), "a bare number is in mm"),
        (spheres(0.001, 1.33), "scatter nothing"),
        (spheres(0.001, None), "lacks `sphere_n`"),
        (spheres(0.001, g=0.9), "both `g` and `sphere_diameter`"),
        (spheres(0.001, mus=None), "lacks `sphere_density`, `mus` or `musp`"),
        (spheres(0.001, sphere_density=1e6), "both `mus` and `sphere_density`"),
        (spheres(0.001, mus=None, sphere_density=1e10), "would fill 5.24 times"),
        (spheres(0.001, wavelength=None), "needs a wavelength"),
    ],
)
def test_bad_spheres_are_refused(simulate_cpu, keys, message):
    assert message in simulate_cpu.refusal(*suspension(**keys))
