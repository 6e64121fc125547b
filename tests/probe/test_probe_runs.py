"""A probe with stopping rules, resuming, merging, sweeps and ranks, and its rows as pictures and files."""

import csv
import io
import signal
import subprocess

import h5py
import numpy as np
import pytest
from support import BINARY, Result, assert_same_bits
from sweep.jobs import wait_until
from sweep.test_scale_out import MPIRUN, needs_mpi

from .probes import CHANNELS, column, matrix, names, small

MATRIX = {"probe": {"jacobian": "mua musp"}, "time": {"frequencies": "200 MHz"}}


def test_the_table_has_a_line_for_each_channel(simulate_cpu):
    path = simulate_cpu.prepare(*small(simulate_cpu, MATRIX))
    done = simulate_cpu.run(path, "--device", "cpu")
    lines = [line for line in done.stdout.splitlines() if line.startswith(("Channel ", "S1.", "S2."))]
    assert [line.split()[0] for line in lines] == ["Channel", *CHANNELS] and len(
        done.stdout.splitlines()
    ) < 15
    assert "° at 200 MHz" in lines[0] and "mm in deep" in lines[0] and lines[1].count("±") == 5
    assert lines[2].startswith("S1.D2 ?") and "too few photons for a reliable error in" in done.stderr
    assert lines[1] in simulate_cpu.run("info", path.with_suffix(".hdf")).stdout


@pytest.mark.numeric
def test_the_stored_config_repeats_the_run_without_the_table(simulate):
    first = simulate(*small(simulate, MATRIX))
    (simulate.folder / "optodes.csv").unlink()
    (simulate.folder / "again.ini").write_text(first.text("/config"))
    simulate.run("again.ini", "--device", simulate.device, "--threads", 1)
    assert_same_bits(Result(simulate.folder / "again.hdf"), first)


@pytest.mark.numeric
def test_the_precision_is_that_of_every_channel(simulate):
    result = simulate(*small(simulate, {"run": {"precision": 0.06, "photons": 1e9}}))
    errors = result["/probe/channels/power_rel_error"]
    assert result.summary["ended_by"] == "precision" and errors.max() <= 0.06
    assert result.summary["precision"] == {
        "of": "detectors",
        "target": 0.06,
        "reached": pytest.approx(errors.max()),
    }
    simulate.run(
        result.path.with_suffix(".ini"), "--device", simulate.device, "--resume", "--set", "run.precision=4%"
    )
    assert Result(result.path)["/probe/channels/power_rel_error"].max() <= 0.04


@pytest.mark.numeric
def test_the_worst_detector_of_an_ordinary_run(simulate_cpu):
    changes = {"run": {"precision": 0.1, "precision_of": "detectors", "photons": 1e9}}
    changes |= {"source": {"position": "-6 0 0", "snap": True}, "detector.*": {"radius": 3}}
    changes |= {"detector.far": {"position": "7 0 0"}, "detector.near": {"position": "0 0 0"}}
    mesh, config = small(simulate_cpu, changes)
    result = simulate_cpu(mesh, {name: keys for name, keys in config.items() if name != "probe"})
    far = result.quantity("detectors.far.power")
    assert (
        result.summary["precision"]["reached"] == pytest.approx(far.error / far.value)
        and far.error <= 0.1 * far.value
    )


def test_the_time_limit_is_shared_among_the_optodes(simulate):
    result = simulate(*small(simulate, MATRIX, {"run": {"time_limit": "0.2 s", "photons": 1e13}}))
    assert result.summary["ended_by"] == "time_limit"
    assert all(channel["photons"] > 0 for channel in result.summary["channels"].values())


@pytest.mark.numeric
def test_an_interrupted_probe_resumes_to_the_same_bits(simulate):
    run = {"photons": simulate.photons(40000, 1500), "checkpoint": "1 ms"}
    path = simulate.prepare(
        *small(simulate, {"probe": {"jacobian": "mua", "wavelengths": "700 800"}, "run": run})
    )
    command = [path.name, "--device", simulate.device, "--threads", "1", "-q"]
    with subprocess.Popen([BINARY, *command], cwd=simulate.folder, stderr=subprocess.DEVNULL) as process:
        assert wait_until(lambda: list(simulate.folder.glob("*.checkpoint")), process)
        process.send_signal(signal.SIGINT)
    stopped = Result(path.with_suffix(".hdf"))
    powers = stopped["/probe/channels/power"]
    assert stopped.summary["ended_by"] == "interrupt" and powers[0] > 0 and np.isnan(powers[-1])
    simulate.run(*command, "--resume")
    simulate.run(*command, "-o", "whole.hdf")
    resumed, whole = Result(stopped.path), Result(simulate.folder / "whole.hdf")
    assert resumed.summary["channels"] == whole.summary["channels"]
    for part in ("data", "data_rel_error", "indices", "indptr"):
        assert np.array_equal(resumed[f"/probe/jacobian_mua/{part}"], whole[f"/probe/jacobian_mua/{part}"])


def test_merging_weighs_rows_by_their_photons_and_their_light(simulate_cpu):
    job = small(simulate_cpu, MATRIX)
    a, b = simulate_cpu(*job, "--seed", 1, "-n", 1500), simulate_cpu(*job, "--seed", 2, "-n", 4500)
    other = simulate_cpu(*job, "--seed", 3, "-n", 10, "--set", "probe.radius=2")
    (simulate_cpu.folder / "optodes.csv").unlink()
    simulate_cpu.run("merge", a.path, b.path, "-o", "both.hdf")
    both = Result(simulate_cpu.folder / "both.hdf")
    assert names(both) == CHANNELS and both.summary["channels"]["S2.D1"]["photons"] == 6000
    light = 0.75 * column(b, "power").value / column(both, "power").value
    for read, share in (
        (lambda result: column(result, "power"), 0.75),
        (lambda result: column(result, "mean_time"), light),
        (lambda result: column(result, "phase"), light[:, None]),
        (lambda result: matrix(result, "jacobian_musp"), 0.75),
        (lambda result: matrix(result, "jacobian_mua_phase"), light[:, None]),
    ):
        expected = read(a) * (1 - share) + read(b) * share
        np.testing.assert_allclose(
            read(both).value, expected.value, 1e-5, 1e-7 * np.abs(expected.value).max()
        )
        np.testing.assert_allclose(read(both).error, expected.error, 1e-5)
    assert "probe.radius" in simulate_cpu.run("merge", a.path, other.path, "-o", "x.hdf", status=2).stderr
    assert "its own --seed" in simulate_cpu.run("merge", a.path, "both.hdf", "-o", "x.hdf", status=2).stderr


def test_extending_adds_independent_photons(simulate_cpu):
    first = simulate_cpu(*small(simulate_cpu, MATRIX))
    config = first.path.with_suffix(".ini")
    simulate_cpu.run(config, "--device", "cpu", "--resume")
    assert Result(first.path).summary["channels"] == first.summary["channels"]
    simulate_cpu.run(config, "--device", "cpu", "--resume", "-n", 6000)
    longer = Result(first.path)
    assert longer.summary["photons"] == 2 * first.summary["photons"] == 4 * 6000
    assert np.all(longer["/probe/channels/power"] != first["/probe/channels/power"])
    assert matrix(longer).error.sum() < 0.9 * matrix(first).error.sum()
    refused = simulate_cpu.run(config, "--resume", "--set", "probe.normalised=true", status=2)
    assert "probe.normalised" in refused.stderr


@pytest.mark.numeric
def test_a_sweep_has_a_column_for_each_reading(simulate_cpu):
    path = simulate_cpu.prepare(*small(simulate_cpu))
    (simulate_cpu.folder / "radii.csv").write_text("detector.*.radius\n2\n3\n")
    single = simulate_cpu(*small(simulate_cpu)).summary["channels"]["S1.D1"]["power"]["value"]
    for how in (("--sweep", "detector.*.radius=2,3"), ("--sweep-table", "radii.csv")):
        rows = list(csv.DictReader(io.StringIO(simulate_cpu.run(path, "--device", "cpu", *how).stdout)))
        assert float(rows[0]["channels.S1.D1.power"]) < float(rows[1]["channels.S1.D1.power"]) == single
    refused = simulate_cpu.run(path, "--sweep", "probe.max_separation=20,1", status=2)
    assert "no channel" in refused.stderr and not refused.stdout


@needs_mpi
@pytest.mark.numeric
def test_two_ranks_give_the_same_bits(simulate_cpu):
    path = simulate_cpu.prepare(*small(simulate_cpu, MATRIX))
    for more in ([], ["--resume", "-n", "4000"]):
        command = [BINARY, path, "--device", "cpu", "--threads", "1", *more]
        subprocess.run(
            [*command, "-o", "alone.hdf"], cwd=simulate_cpu.folder, check=True, capture_output=True
        )
        subprocess.run([*MPIRUN, "-n", "2", *command], cwd=simulate_cpu.folder, check=True, timeout=120)
        assert_same_bits(Result(path.with_suffix(".hdf")), Result(simulate_cpu.folder / "alone.hdf"))


@pytest.mark.parametrize("basis", ["tets", "nodes", "grid"])
def test_any_row_is_drawn_and_exported(simulate_cpu, basis):
    grid = {"grid": {"spacing": 4}} if basis == "grid" else {}
    result = simulate_cpu(*small(simulate_cpu, MATRIX, {"probe": {"basis": basis}}, grid), "-n", 1000)
    row, name, tetmc = matrix(result, "jacobian_musp_phase")[2], "jacobian_musp_phase.S2.D1", simulate_cpu.run
    tetmc("export", result.path, "--array", name, "-o", "row.hdf")
    with h5py.File(simulate_cpu.folder / "row.hdf") as file:
        maps = file["VTKHDF/CellData" if basis == "tets" else "VTKHDF/PointData"]
        np.testing.assert_allclose(maps[name][()].ravel(), row.value, 1e-6)
        np.testing.assert_allclose(np.abs(row.value) * maps[f"{name}_rel_error"][()].ravel(), row.error, 1e-5)
        densities = (maps if basis == "grid" else file["VTKHDF/CellData"])[f"{name}_per_volume"][()]
        volumes = 4**3 if basis == "grid" else result.mesh.volumes
        assert np.sum(densities * volumes) == pytest.approx(
            row.value.sum(), abs=1e-5 * np.abs(row.value).sum()
        )
    pictures = set()
    for array in ([], ["--array", name], ["--array", "jacobian_mua.S1.D1_per_volume"]):
        assert not tetmc("slice", result.path, *array, "--size", 100, "-o", "row.png").stderr
        pictures.add((simulate_cpu.folder / "row.png").read_bytes())
    assert len(pictures) == 3
    assert (
        "no channel 'S3.D1'"
        in tetmc("slice", result.path, "--array", "jacobian_mua.S3.D1", "-o", "a.png", status=2).stderr
    )
    tetmc("export", result.path, "--array", name, "-o", "row.nii", status=0 if basis == "grid" else 2)
