"""A probe's emitted readings, and its sensitivity to the dye."""

import numpy as np
import pytest
from probe.probes import column, matrix, small
from support import Estimate, Result, assert_agrees, box, merged

from .dyes import COLOURS, dye, emitting

DYES = {
    **COLOURS,
    "region.1": {**dye(0.001, 0.3, 0.5), **emitting(0.05, 0.7)},
    "region.2": {**dye(0.008, 0.6, 1.5), **emitting(0.004, 0.3)},
}


@pytest.mark.study
def test_the_matrix_times_the_dye_is_the_emitted_reading(simulate):
    """The matrix is first order in each cell, which the slack of 2% allows for. A row's sum averages over
    all of two runs' photons, so it is no noisier than the reading."""
    _, config = small(
        simulate,
        DYES,
        {"time": {"frequencies": "100 MHz"}, "probe": {"jacobian": "dye", "max_separation": 7}},
    )
    mesh = box((-15, -10, 0), (15, 10, 12), (12, 8, 6), lambda centres: 1 + (centres[:, 2] > 4))
    result = simulate(mesh, config, "-n", simulate.photons(6e4, 30))
    dyes = result["/VTKHDF/CellData/dye_mua"].astype(float)
    steady, cosine, sine = (
        matrix(result, f"jacobian_dye{part}").value @ dyes for part in ("", "_cosine", "_sine")
    )
    power = column(result, "power.emission")
    assert_agrees(Estimate(steady, power.error), power, 0.02 * power.value, sees=0.2)
    wave = cosine + 1j * sine
    amplitude, phase = column(result, "amplitude.emission")[:, 0], column(result, "phase.emission")[:, 0]
    assert_agrees(Estimate(np.abs(wave), amplitude.error), amplitude, 0.02 * amplitude.value, sees=0.2)
    assert_agrees(Estimate(np.angle(wave, deg=True), phase.error), phase, 0.02 * phase.value, sees=0.2)


def test_the_matrix_needs_no_dye_and_leaves_that_of_mua_as_it_is(simulate):
    none = {"region.1": {"dye_mua": 0}, "region.2": {"dye_mua": 0}, "run": {"photons": 1000}}
    mesh, config = small(simulate, DYES, none, {"probe": {"jacobian": "mua dye", "cutoff": 0}})
    both = simulate(mesh, config)
    assert not column(both, "power.emission").value.any() and "emi" not in both.warnings
    alone = simulate(mesh, merged(config, {"probe": {"jacobian": "mua"}}))
    assert np.array_equal(matrix(both).value, matrix(alone).value)
    born = simulate(mesh, merged(config, {"probe": {"jacobian": "dye", "normalised": True}}))
    expected = matrix(both, "jacobian_dye").value / column(both, "power").value[:, None]
    assert expected.sum() > 0 and matrix(born, "jacobian_dye").value == pytest.approx(expected, rel=1e-5)


def test_probes_merge_their_emitted_readings(simulate_cpu):
    mesh, config = small(simulate_cpu, DYES, {"probe": {"jacobian": "dye"}, "run": {"photons": 500}})
    parts = [simulate_cpu(mesh, config, "--seed", seed) for seed in (1, 2)]
    simulate_cpu.run("merge", *(part.path for part in parts), "-o", "all.hdf")
    whole = Result(simulate_cpu.folder / "all.hdf")
    powers = np.array([column(part, "power.emission").value for part in parts])
    times = np.array([column(part, "mean_time.emission").value for part in parts])
    assert column(whole, "power.emission").value == pytest.approx(powers.mean(axis=0))
    assert column(whole, "mean_time.emission").value == pytest.approx(np.average(times, 0, powers))
    rows = np.mean([matrix(part, "jacobian_dye").value for part in parts], axis=0)
    assert matrix(whole, "jacobian_dye").value == pytest.approx(rows, rel=1e-5)


def test_each_wavelength_of_a_probe_must_be_short_enough_to_excite(simulate_cpu):
    colours = {"run": {"wavelength": None}, "probe": {"wavelengths": "600 800"}}
    job = simulate_cpu.prepare(*small(simulate_cpu, DYES, colours))
    assert "is shorter than the excitation's, 800 nm" in simulate_cpu.run("check", job, status=2).stderr
