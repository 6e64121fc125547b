"""OCT detectors with the rest of the program: threads, resuming, merging, sweeps, precision and refusals."""

import csv
import io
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
    medium,
    merged,
    pencil,
    rectilinear,
)
from sweep.test_scale_out import MPIRUN, needs_mpi

from .oct_bodies import PLAIN, curve, hollow, phase_functions, probe, scan, strata, tissue

DYE = {
    "run": {"wavelength": 650},
    "fluorescence": {"wavelength": 700},
    "region.1": {"dye_mua": 0.05, "quantum_yield": 0.5},
}


@pytest.mark.parametrize("job", [scan, hollow, phase_functions])
def test_threads_and_resuming_change_no_bit(simulate, job):
    mesh, config = job(simulate.folder)
    whole = simulate(mesh, config, "-n", 700, "--threads", 3)
    part = simulate(mesh, config, "-n", 301, "--threads", 1)
    simulate.run(part.path.with_suffix(".ini").name, "--device", simulate.device, "-n", 700, "--resume")
    assert curve(whole).value.any()
    assert_same_bits(whole, Result(part.path))
    assert_ledger_closes(whole)


@needs_mpi
def test_ranks_change_no_bit(simulate_cpu):
    alone = simulate_cpu(*scan(simulate_cpu.folder))
    job = [BINARY, alone.path.with_suffix(".ini"), "--device", "cpu", "--threads", "1", "-o", "ranks.hdf"]
    subprocess.run([*MPIRUN, "-n", "2", *job], cwd=simulate_cpu.folder, timeout=120, check=True)
    assert_same_bits(alone, Result(simulate_cpu.folder / "ranks.hdf"))


def test_merging_pools_the_scans(simulate):
    parts = [simulate(*scan(simulate.folder), "--seed", seed) for seed in (1, 2)]
    simulate.run("merge", *(part.path for part in parts), "-o", "both.hdf")
    both = Result(simulate.folder / "both.hdf")
    for name in ("a_scan", "class_2", "b_scan"):
        assert curve(both, name).value == pytest.approx(sum(curve(part, name).value for part in parts) / 2)
    assert both.summary["detectors"]["eye"]["median_error"] > 0


def test_it_changes_no_other_reading(simulate):
    mesh, config = strata(simulate.folder)
    disk = {"detector.disk": {"position": (0, 0, 0), "radius": 1}, "run": {"photons": 2000}}
    with_it = simulate(mesh, merged(config, disk))
    without = simulate(
        mesh, merged({name: keys for name, keys in config.items() if name != "detector.eye"}, disk)
    )
    assert with_it.summary["fractions"] == without.summary["fractions"]
    assert with_it.summary["detectors"]["disk"] == without.summary["detectors"]["disk"]
    assert not {"/detectors/eye/time_of_flight", "/detectors/disk/a_scan"} & set(with_it.arrays)


def test_a_sweep_s_rows_are_the_single_runs(simulate):
    mesh, config = tissue(simulate.folder)
    job = simulate.prepare(mesh, merged(config, {"run": {"photons": 1000}}))
    table = simulate.run(job, "--device", simulate.device, "--sweep", "region.1.mua=0.1,2", "--no-output")
    row = list(csv.DictReader(io.StringIO(table.stdout)))[1]
    alone = simulate(mesh, config, "-n", 1000, "--set", "region.1.mua=2")
    for part in ("power", "single_scatter", "class_2"):
        assert float(row[f"detectors.eye.{part}"]) == pytest.approx(
            alone.quantity(f"detectors.eye.{part}").value
        )


@pytest.mark.numeric
@pytest.mark.parametrize(("job", "array"), [(tissue, "a_scan"), (scan, "b_scan")])
def test_it_stops_at_a_median_error(simulate, job, array):
    mesh, config = job(simulate.folder)
    result = simulate(
        mesh, merged(config, {"run": {"precision": "10%", "precision_of": "a_scan"}}), "-n", 1e7
    )
    errors = result[f"/detectors/eye/{array}_rel_error"]
    assert result.summary["ended_by"] == "precision"
    assert 0.05 < np.median(errors[errors > 0]) <= result.summary["precision"]["reached"] * 1.0001 <= 0.1001


@pytest.mark.numeric
def test_sources_are_kept_apart(simulate):
    mesh, config = tissue(simulate.folder, 5)
    sources = {"source.on": pencil((0, 0, 0), power=2), "source.off": pencil((0.5, 0, 0))}
    others = {name: keys for name, keys in config.items() if name != "source"}
    apart = simulate(mesh, merged(others, sources, {"run": {"separate_sources": True}}), "-n", 3e4)
    assert_agrees(
        curve(apart, "a_scan.on")[:3], curve(simulate(mesh, config, "-n", 2e4, "--seed", 2))[:3] * 2
    )
    assert curve(apart, "a_scan.off").value.sum() < 1e-2 * curve(apart, "a_scan.on").value.sum()


def test_a_scan_may_start_beside_the_body(simulate):
    mesh, config = tissue(simulate.folder, 2)
    start = {"position": (-3, 0, 0), "direction": (0, 0, 1)}
    lines = {**start, "scan_to": (3, 0, 0), "scan_lines": 3}
    result = simulate(mesh, merged(config, {"source": start, "detector.eye": lines}), "-n", 1000)
    assert result["/detectors/eye/b_scan"].any(axis=0).tolist() == [False, True, False]
    assert_ledger_closes(result)


@pytest.mark.numeric
def test_a_working_distance_costs_no_precision(simulate):
    """Both runs draw the same paths, so they differ only by rounding."""
    mesh, config = tissue(simulate.folder, 2)
    far = probe(0.01, config["detector.eye"]["na"], 51.4, 2, (0, 0, -25), path_start=50)
    near, far = (curve(simulate(mesh, merged(config, change), "-n", 2000)) for change in ({}, far))
    assert np.all(np.abs(far.value - near.value) < 0.1 * near.error)
    assert far.error == pytest.approx(near.error, rel=0.02)


@pytest.mark.parametrize(("reentry", "warns"), [(None, True), (True, False), (False, False)])
def test_a_gap_that_hides_the_sample_gets_a_warning(simulate_cpu, reentry, warns):
    across = [-1, 0.1, 1]
    mesh = rectilinear(across, across, [0, 0.2, 0.4, 1], lambda at: np.abs(at[:, 2] - 0.3) > 0.1)
    config = {"region.1": medium(0, 5, 0, 1.4), "source": pencil((0, 0, 0)), "ambient": {"reentry": reentry}}
    result = simulate_cpu(mesh, merged(config, probe(0.01, 0.1, 2, 2)), "-n", 10)
    assert ("set ambient.reentry = true" in result.warnings) == warns


def test_a_dark_probe_is_not_told_to_aim(simulate_cpu):
    mesh, config = tissue(simulate_cpu.folder)
    warnings = simulate_cpu(mesh, merged(config, {"source": pencil((1.5, 0, 0))}), "-n", 100).warnings
    assert "check that the beam passes the aperture" in warnings
    assert "run.importance" not in warnings


@pytest.mark.numeric
@pytest.mark.parametrize("reading", ["a_scan", "class_2"])
def test_a_fit_finds_mus(simulate, reading):
    mesh, config = tissue(simulate.folder, 4)
    measured = simulate(mesh, config, "-n", 2e4, "--seed", 2)
    if reading == "a_scan":
        headings, data = "path (um),", curve(measured)
        rows = np.column_stack([175 + 350 * np.arange(4), data.value, data.error])
    else:
        headings, data = "", measured.quantity("detectors.eye.class_2")
        rows = np.array([[data.value, data.error]])
    headings += f"detectors.eye.{reading},error"
    np.savetxt(simulate.folder / "data.csv", rows, delimiter=",", header=headings, comments="")
    job = simulate.prepare(mesh, merged(config, {"region.1": {"mus": 3}}))
    options = ("--device", simulate.device, "--data", "data.csv", "-n", 2e4, "--json")
    done = simulate.run("fit", job.name, *options, "--vary", "region.1.mus=1:10")
    (found,) = json.loads(done.stdout)["parameters"]
    assert_agrees(Estimate(found["value"], found["error"]), 6, sees=0.5)


def test_importance_chooses_the_sampling(simulate):
    mesh, config = strata(simulate.folder)

    def a_scan(*changes):
        result = simulate(mesh, merged(config, *changes), "-n", 2000)
        return curve(result).value.tolist(), "sampling = plain" in result.text("/config")

    assert a_scan({"run": {"importance": "off"}}) == a_scan(PLAIN) != a_scan()
    assert a_scan({"run": {"importance": "detectors"}}) == a_scan()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"detector.eye": {"path_stop": None}}, "lacks `path_stop`"),
        ({"detector.eye": {"path_start": 2}}, "is not before `path_stop`"),
        ({"detector.eye": {"path_stop": 3}}, "farther than light gets by `time.stop`"),
        ({"detector.eye": {"scan_lines": 5}}, "lacks `scan_to`"),
        ({"detector.eye": {"save_photons": True}}, "does not apply to type `oct`"),
        ({"detector.eye": {"position": (0, 0, 0.3), "direction": (0, 0, 1)}}, "`eye` is inside the body"),
        (
            {"detector.eye": {"scan_to": (1, 0, 0.2), "scan_lines": 5}},
            "`eye` is inside the body at 0.25 0 0.05",
        ),
        ({"detector.eye": {"position": (5, 0, -1), "direction": (0, 0, 1)}}, "misses the mesh"),
        ({"detector.eye": {"position": (0, 0, -3)}}, "less than the round trip to the surface"),
        (
            {"source": {"direction": (0.1, 0, 1)}},
            "has no `direction`, and the nearest surface's normal is 5.71",
        ),
        (
            {"source": pencil((0, 5, 0)), "detector.eye": {"scan_to": (1, 0, 0), "scan_lines": 2}},
            "the light misses the mesh at every line",
        ),
        ({"detector.eye": {"na": 1e-5}}, "is under 1e-4"),
        (DYE, "cannot be `oct` with [fluorescence]"),
        ({"source": {"position": (0, 0, 0.5)}}, "source `source` is inside the body"),
        ({"source": {"type": "isotropic", "direction": None}}, "does not shine along the axis"),
        ({"run": {"derivatives": "mua"}}, "cannot be taken with a detector of type `oct`"),
        (
            {"run": {"polarised": True}, "region.1": {"g": None, "scatterer": "rayleigh"}},
            "cannot be used with a detector of type `oct`",
        ),
        (
            {"ambient": {"boundary_xmin": "periodic", "boundary_xmax": "periodic"}},
            "periodic or diffuse sides",
        ),
        ({"region.1": medium(0, 5, 1, 1.4)}, "cannot aim through"),
        (merged(PLAIN, {"run": {"importance": "detector.eye"}}), "`run.importance` aims at it"),
        (
            {"run": {"importance": "detectors"}, "detector.disk": {"position": (1, 0, 0), "radius": 1}},
            "cannot aim at an `oct` detector along with others",
        ),
    ],
)
def test_refusals(simulate_cpu, change, message):
    mesh, config = tissue(simulate_cpu.folder)
    assert message in simulate_cpu.refusal(mesh, merged(config, change))
