"""Polarised light together with the other features."""

import csv
import json
import subprocess

import numpy as np
import pytest
from support import (
    BINARY,
    Estimate,
    Result,
    assert_agrees,
    assert_ledger_closes,
    assert_same_bits,
    assert_standard_normal,
    merged,
)
from sweep.test_scale_out import MPIRUN, needs_mpi

from .bodies import phantom
from .polarised import MUELLER, PARTS, STOKES, reading, spheres


def beads(photons: int, stokes=STOKES, **detector):
    """An oblique, diverging beam on a cube with a core, so that no element vanishes by symmetry."""
    mesh, config = phantom(photons)
    return mesh, merged(
        config,
        {
            "run": {"wavelength": 632.8, "polarised": True},
            "region.1": spheres(0.001, 1.9, mus=0.15),
            "region.2": {"g": None, "scatterer": "rayleigh", "mus": 0.3},
            "source": {"type": "cone", "half_angle": 10, "direction": (1, 0.6, 1), "up": (1, 2, 0)},
            "detector.side": {"position": (5, 3, 7), "radius": 4, "up": (0, 1, 1), **detector},
        },
        {"source": {"position": (-1, 0, -1), "stokes": stokes}},
    )


@pytest.mark.numeric
@pytest.mark.study
def test_the_mueller_matrix_predicts_any_source(simulate):
    count = simulate.photons(3e5)
    matrix = reading(simulate(*beads(count, None, mueller=True)), MUELLER)
    for seed, stokes in enumerate((STOKES, np.array([-0.6, 0, -0.8])), 2):
        launched = np.array([1, *stokes])
        # The elements come from the same photons, so their errors are added at their worst.
        expected = Estimate(matrix.value.reshape(4, 4) @ launched, matrix.error.reshape(4, 4) @ abs(launched))
        measured = reading(simulate(*beads(count, stokes), "--seed", seed))
        assert_agrees(measured, expected)
        assert np.abs(measured.value[1:]).max() > 20 * expected.error.max()


def test_an_analyser_passes_its_own_state(simulate):
    mesh, config = beads(simulate.photons(5e4))
    state = np.array([-0.6, 0, 0.8])
    behind = {"detector.behind": {**config["detector.side"], "analyser": state / 2}}
    result = simulate(mesh, merged(config, behind))
    passed, whole = reading(result, detector="behind"), reading(result)
    assert_agrees(passed[0], whole.value @ [1, *state] / 2)
    assert abs(whole.value[1:] @ state) > 20 * passed.error[0]
    assert passed.value[1:] == pytest.approx(passed.value[0] * state, rel=1e-5)
    assert_ledger_closes(result)


def test_curves_images_and_saved_photons_add_up_to_the_summary(simulate):
    mesh, config = beads(10_000, None, type="rings", rings=3, mueller=True, save_photons=True)
    view = {"type": "camera", "position": (9, 0, 5), "size": (10, 10), "pixels": (3, 2), "mueller": True}
    result = simulate(mesh, merged(config, {"detector.camera": view, "source": {"power": 2}}))
    areas = np.pi * np.diff(result["/detectors/side/ring_edges"] ** 2)
    assert result["/detectors/camera/mueller_image"].shape == (4, 4, 2, 3)
    for detector, array, sizes in (
        ("side", "time_of_flight", 1),
        ("side", "reflectance", areas),
        ("camera", "image", 1),
    ):
        stokes = [
            np.sum(result[f"/detectors/{detector}/{array}{part}"] * sizes) for part in ("", "_q", "_u", "_v")
        ]
        matrix = (result[f"/detectors/{detector}/mueller_{array}"] * sizes).reshape(16, -1).sum(axis=1)
        assert stokes == pytest.approx(reading(result, PARTS, detector).value, abs=1e-6)
        assert matrix == pytest.approx(reading(result, MUELLER, detector).value, abs=1e-6)
        assert matrix[::4] == pytest.approx(stokes, abs=1e-6)
    photons = result.photons("side")
    saved = 2 * photons["weight"].astype(float) @ photons["stokes"] / 10_000
    assert saved == pytest.approx(reading(result).value[1:], abs=1e-6)


@pytest.mark.parametrize(
    "feature",
    [
        {"grid": {"spacing": 2}},
        {"time": {"stop": 1, "gates": 3, "frequencies": "100 MHz"}, "run": {"derivatives": "mua mus"}},
        {"run": {"importance": "detectors"}},
        {
            "run": {"importance": "detectors"},
            "detector.side": {"jacobian": "mua", "lags": "1 ms"},
            "region.1": {"brownian": 1e-6},
        },
    ],
    ids=["grid", "extras", "aimed", "replayed"],
)
@pytest.mark.numeric
def test_other_walks_give_the_same_light(simulate, feature):
    mesh, config = beads(simulate.photons(4e4, 30))
    result = simulate(mesh, merged(config, feature), "--seed", 2)
    assert_agrees(reading(result), reading(simulate(mesh, config)))
    assert result.summary["lost_photons"] == 0


@pytest.mark.numeric
def test_stokes_readings_have_derivatives(simulate):
    """Points that differ in mua share their photons, so their difference has little noise."""
    mesh, config = beads(20_000)
    result = simulate(mesh, merged(config, {"run": {"derivatives": "mua"}}))
    path = simulate.prepare(mesh, config)
    table = simulate.run(path.name, "--device", simulate.device, "--sweep", "region.1.mua=0.029,0.031").stdout
    low, high = (
        np.array([float(row[f"detectors.side.{part}"]) for part in PARTS])
        for row in csv.DictReader(table.splitlines())
    )
    assert_agrees(result.quantities("derivatives.mua.1.detectors.side.{}", PARTS), (high - low) / 0.002)
    assert_agrees(reading(result), (high + low) / 2)


def test_a_run_resumes_to_the_bit_and_merges(simulate):
    mesh, config = beads(3000, None, mueller=True, save_photons=True)
    whole, other = simulate(mesh, config), simulate(mesh, config, "--seed", 2)
    part = simulate(mesh, config, "-n", 1000)
    simulate.run(part.path.with_suffix(".ini").name, "--device", simulate.device, "--resume")
    assert_same_bits(Result(part.path), whole)
    simulate.run("merge", whole.path, other.path, "-o", "both.hdf")
    both = reading(Result(simulate.folder / "both.hdf"), MUELLER)
    assert both.value == pytest.approx((reading(whole, MUELLER) + reading(other, MUELLER)).value / 2)


@needs_mpi
@pytest.mark.numeric
def test_ranks_stop_at_the_same_precision_with_the_same_bits(simulate_cpu):
    mesh, config = beads(10**9, None, mueller=True)
    config = merged(config, {"run": {"precision": "3%", "precision_of": "detector.side"}})
    alone, path = simulate_cpu(mesh, config), simulate_cpu.prepare(mesh, config)
    command = [*MPIRUN, "-n", "2", BINARY, path, "--device", "cpu", "--threads", "1"]
    subprocess.run(command, cwd=simulate_cpu.folder, check=True, timeout=120)
    assert alone.summary["ended_by"] == "precision"
    assert_same_bits(Result(path.with_suffix(".hdf")), alone)


@pytest.mark.numeric
@pytest.mark.study
def test_the_spread_over_seeds_matches_the_errors(simulate):
    path = simulate.prepare(*beads(5000, None, mueller=True))
    table = simulate.run(path.name, "--device", simulate.device, "--sweep", "run.seed=1:80:80").stdout
    rows = list(csv.DictReader(table.splitlines()))
    for name in ("stokes.q", "mueller.m23", "mueller.m44"):
        values, errors = (
            np.array([float(row[f"detectors.side.{name}{part}"]) for row in rows]) for part in ("", ".error")
        )
        assert_standard_normal((values[::2] - values[1::2]) / np.hypot(errors[::2], errors[1::2]))


@pytest.mark.numeric
@pytest.mark.study
def test_a_fit_finds_the_diameter_from_the_stokes_vector(simulate):
    mesh, config = beads(40_000)
    measured = reading(simulate(mesh, merged(config, {"region.1": spheres(2.5e-4, 1.9)}), "--seed", 2))
    headings = ",".join(f"detectors.side.{part},error" for part in PARTS[1:])
    row = np.column_stack([measured.value, measured.error])[1:].reshape(1, -1)
    np.savetxt(simulate.folder / "data.csv", row, delimiter=",", header=headings, comments="")
    path = simulate.prepare(mesh, merged(config, {"region.1": spheres(1.8e-4, 1.9)}))
    options = ("--device", simulate.device, "--data", "data.csv", "--json")
    done = simulate.run("fit", path.name, *options, "--vary", "region.1.sphere_diameter=0.1:0.35 um")
    (found,) = json.loads(done.stdout)["parameters"]
    assert_agrees(Estimate(found["value"], found["error"]), 2.5e-4, sees=0.25)


@pytest.mark.parametrize(("second", "warns"), [({}, True), ({"scatterer": None, "g": 0.9}, False)])
def test_a_rule_that_no_region_follows_gets_a_warning(simulate_cpu, second, warns):
    mesh, config = beads(100)
    config = merged(config, {"region.*": {"polarisation_rule": "depolarising"}, "region.2": second})
    assert ("`polarisation_rule` of" in simulate_cpu(mesh, config).warnings) == warns


@pytest.mark.numeric
@pytest.mark.study
def test_the_rayleigh_like_rule_is_exact_for_the_dipole_pattern(simulate):
    degrees = np.arange(181)
    np.savetxt(
        simulate.folder / "dipole.txt", np.column_stack([degrees, 1 + np.cos(np.radians(degrees)) ** 2])
    )
    mesh, config = beads(simulate.photons(1e5), None, mueller=True)
    config = merged(
        config, {"region.1": {"sphere_diameter": None, "sphere_n": None, "sphere_k": None, "mus": 0.4}}
    )
    exact = simulate(mesh, merged(config, {"region.1": {"scatterer": "rayleigh"}}))
    keys = {"phase_function": "dipole.txt", "polarisation_rule": "rayleigh_like"}
    ruled = simulate(mesh, merged(config, {"region.1": keys}), "--seed", 2)
    assert_agrees(reading(ruled, MUELLER), reading(exact, MUELLER))
    assert ruled.summary["regions"]["1"]["polarisation_rule"] == "rayleigh_like"
    assert "polarisation_rule" not in exact.summary["regions"]["1"]


@pytest.mark.numeric
@pytest.mark.study
def test_the_depolarising_rule_leaves_nothing_and_walks_as_scalar_light(simulate):
    """Without interfaces. The detector is out of the beam, and most of its light has scattered once."""
    mesh, config = phantom(simulate.photons(2e5))
    matched = {"n": 1, "mus": 0.1, "polarisation_rule": "depolarising"}
    config = merged(
        config,
        {"region.1": matched, "region.2": matched, "detector.side": {"position": (5, 3, 7), "radius": 4}},
    )
    power = reading(simulate(mesh, config, "--seed", 2), ["power"])
    expected = Estimate(*(np.pad(part, (0, 15)) for part in (power.value, power.error)))
    whole = simulate(mesh, merged(config, {"run": {"polarised": True}, "detector.side": {"mueller": True}}))
    assert_agrees(reading(whole, MUELLER), expected)
    lit = simulate(mesh, merged(config, {"run": {"polarised": True}, "source": {"stokes": STOKES}}))
    assert_agrees(reading(lit), expected[:4])
    assert reading(lit).error.max() < 0.02 * power.value


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"region.2": {"scatterer": None, "g": 0.9}}, "`polarisation_rule = rayleigh_like` or"),
        (
            {"run": {"polarised": None}, "source": {"up": None}, "detector.side": {"up": None}},
            "needs a polarised run",
        ),
        ({"run": {"polarised": False}, "detector.side": {"analyser": (1, 0, 0)}}, "needs a polarised run"),
        ({"source": {"stokes": (1, 1, 0)}}, "more than fully polarised"),
        ({"source": {"type": "isotropic", "half_angle": None, "direction": None}}, "needs a beam"),
        (
            {
                "source": {
                    "type": "isotropic",
                    "half_angle": None,
                    "direction": None,
                    "stokes": None,
                    "up": None,
                },
                "detector.side": {"mueller": True},
            },
            "needs beams",
        ),
        ({"detector.side": {"mueller": True}}, "needs unpolarised sources"),
        ({"detector.side": {"mueller": True, "analyser": (1, 0, 0)}}, "behind an `analyser`"),
        ({"detector.side": {"analyser": (0, 0, 0)}}, "is zero"),
        ({"probe": {"radius": 1}}, "`polarised` of [run] cannot be used with a [probe]"),
    ],
)
def test_what_cannot_work_is_refused(simulate_cpu, change, message):
    mesh, config = beads(100)
    assert message in simulate_cpu.refusal(mesh, merged(config, change))
