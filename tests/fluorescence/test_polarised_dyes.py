"""A dye in a polarised run."""

import csv

import numpy as np
import pytest
from physics.polarised import faces
from support import assert_agrees, box, medium, merged, pencil

from .dyes import COLOURS, dye, emitting

RULE = {"fluorescence": {"polarisation_rule": "depolarising"}}


def sheet(*changes):
    """It is thick to the beam and clear to the emission, which is lost at the bottom."""
    return box((-50, -50, 0), (50, 50, 1), 2), merged(
        COLOURS,
        {
            "run": {"polarised": True},
            "ambient": {"boundary": "absorbing", "boundary_zmin": "fresnel"},
            "region.1": {**medium(20, 0, None, 1.5), **dye(20, 1), **emitting(0, 0)},
            "source": pencil(stokes=(0.6, 0, 0.8)),
        },
        faces(0, 1),
        *changes,
    )


def test_the_surface_polarises_the_emission_as_fresnel_says(simulate):
    mesh, config = sheet(RULE, {"detector.r": {"save_photons": True}})
    result = simulate(mesh, config, "-n", 2000)
    photons = result.photons("r")
    x, y, z = photons["direction.emission"].astype(float).T
    squeeze = np.cos(np.arccos(-z.clip(min=-1)) - np.arcsin(np.hypot(x, y) / 1.5)) ** 2  # T_s over T_p
    linear = (1 - squeeze) / (1 + squeeze) * np.exp(2j * np.arctan2(y, -x))
    assert len(z) > 100
    assert photons["stokes.emission"] == pytest.approx(
        np.column_stack([linear.real, linear.imag, 0 * z]), abs=1e-4
    )
    assert result.summary["emission"]["polarisation_rule"] == "depolarising"


@pytest.mark.numeric
@pytest.mark.study
def test_emitted_light_scatters_by_the_matrix_of_its_own_wavelength(simulate):
    """The dye takes all of the beam at the surface, and so shines like a lamp there."""
    beads = {"sphere_diameter": "0.3 um", "sphere_n": 2.2, "sphere_density": 2e7, "emission_mus": None}
    aside = {"detector.r": {"direction": (1, 0, 0.6), "na": 0.5}}
    mesh, config = sheet(RULE, aside, {"region.1": {**beads, "mus": None, "mua": 1e5, "dye_mua": 1e5}})
    count = simulate.photons(1e5)
    emitted = simulate(mesh, config, "-n", count)
    plain = {name: keys for name, keys in config.items() if name != "fluorescence"}
    lamp = {
        "run": {"wavelength": 750},
        "region.1": {
            "mua": 0,
            "dye_mua": None,
            "quantum_yield": None,
            "lifetime": None,
            "emission_mua": None,
        },
        "source": {"type": "isotropic", "position": (0, 0, 1e-5), "direction": None, "stokes": None},
    }
    direct = simulate(mesh, merged(plain, lamp), "-n", count, "--seed", 2)
    parts = ["power", "stokes.q"]
    generated = emitted.quantity("emission.generated").value
    measured = emitted.quantities("emission.detectors.r.{}", parts) / generated
    assert_agrees(measured, direct.quantities("detectors.r.{}", parts))


def test_points_of_a_sweep_emit_as_they_do_alone(simulate):
    beads = {"sphere_diameter": "0.3 um", "sphere_n": 2.2, "sphere_density": 2e7, "emission_mus": None}
    mesh, config = sheet(RULE, {"run": {"photons": 500}, "region.1": {**beads, "mus": None}})
    path = simulate.prepare(mesh, config)
    table = simulate.run(path.name, "--device", simulate.device, "--sweep", "fluorescence.wavelength=700,900")
    rows = csv.DictReader(table.stdout.splitlines())
    for row, wavelength in zip(rows, (700, 900), strict=True):
        alone = simulate(mesh, merged(config, {"fluorescence": {"wavelength": wavelength}}))
        key = "emission.detectors.r.stokes.q"
        assert float(row[key]) == pytest.approx(alone.quantity(key).value) != 0


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ([], "`polarisation_rule = depolarising` to [fluorescence]"),
        ([RULE, {"region.1": emitting(0, 1, 0.9)}], "`emission_g` of [region.1] does not say"),
        ([RULE, {"source": {"stokes": None}, "detector.r": {"mueller": True}}], "with [fluorescence]"),
    ],
)
def test_approximations_must_be_named(simulate_cpu, changes, message):
    assert message in simulate_cpu.refusal(*sheet(*changes))
