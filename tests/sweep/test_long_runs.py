"""Precision targets, interruptions, checkpoints and merging."""

import random
import signal
import time

import numpy as np
import pytest
from support import Result, assert_ledger_closes, assert_same_bits

from .jobs import full_disk, layers, stamp, wait_until

OFTEN = ("--set", "run.checkpoint=10 ms")


@pytest.mark.parametrize(
    ("target", "name"),
    [
        ("absorbed", "fractions.absorbed"),
        ("detector.near", "detectors.near.power"),
        ("region.deep", "regions.2.mean_fluence"),
    ],
)
def test_a_run_stops_at_its_precision(job, target, name):
    pilot = job.result("pilot.hdf", "-n", 1e7 if job.device == "cuda" else 2e4)
    goal = float(pilot.quantity(name).error / pilot.quantity(name).value) / 2
    result = job.result(
        "out.hdf", "-n", 1e13, "--set", f"run.precision={goal}", "--set", f"run.precision_of={target}"
    )
    reached = result.quantity(name).error / result.quantity(name).value
    assert result.summary["ended_by"] == "precision" and reached <= goal
    assert result.summary["precision"]["reached"] == pytest.approx(reached)
    # Halving the error takes four times the photons.
    assert 3 < result.summary["photons"] / pilot.summary["photons"] < 12


def test_precision_of_the_dose(job):
    job.configure(
        {"run": {"photons": 1e13, "precision": "3%", "precision_of": "dose", "precision_share": "80%"}}
    )
    result = job.result("out.hdf")
    assert result.summary["ended_by"] == "precision"
    density = result["/VTKHDF/CellData/absorbed"]
    order = np.argsort(-density)
    share = np.cumsum((density * result.mesh.volumes)[order])
    errors = result["/VTKHDF/CellData/fluence_rel_error"][order[share <= 0.8 * share[-1]]]
    assert 0 < np.median(errors) <= 0.03


def test_the_summary_says_which_limit_came_first(job):
    job.configure({"run": {"precision": 1e-7}})
    summary = job.summary()
    assert (summary["ended_by"], summary["photons"]) == ("photons", 3000) and summary["precision"][
        "reached"
    ] > 1e-7
    summary = job.summary("-n", 1e15, "--set", "run.time_limit=50 ms")
    assert summary["ended_by"] == "time_limit" and 0 < summary["photons"] < 1e15
    assert sum(part["value"] for part in summary["fractions"].values()) == pytest.approx(1, abs=1e-6)


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGUSR1])
def test_a_signal_leaves_a_valid_result_that_resumes(job, how):
    with job.started("-n", 1e15, *OFTEN) as process:
        assert wait_until(lambda: job.files("*.checkpoint"), process)
        process.send_signal(how)
        assert "Interrupted" in process.communicate(timeout=60)[0] and process.returncode == -how
    stopped = Result(job.folder / "job.hdf")
    assert stopped.summary["ended_by"] == "interrupt"
    assert_ledger_closes(stopped)
    done = stopped.summary["photons"]
    assert_same_bits(stopped, job.result("part.hdf", "-n", done))
    assert_same_bits(
        job.result("job.hdf", "-n", done + 777, "--resume"), job.result("whole.hdf", "-n", done + 777)
    )


@pytest.mark.numeric
def test_runs_killed_at_random_moments_end_with_the_same_bits(job):
    job.configure({"time": {"gates": 2, "stop": 0.2}})
    run = ("-n", job.photons_for(1), *OFTEN)
    checkpoint = job.folder / "job.hdf.checkpoint"
    moments, progress = random.Random(5), []
    while len(progress) < 5:
        before = stamp(checkpoint)
        with job.started(*run, "--resume") as process:
            wait_until(lambda: stamp(checkpoint) != before, process)  # noqa: B023
            time.sleep(moments.uniform(0, 0.04))
        if not checkpoint.exists():
            break
        progress.append(Result(checkpoint).summary["photons"])
    assert len(progress) >= 2 and progress == sorted(progress)
    assert_same_bits(job.result("job.hdf", *run, "--resume"), job.result("whole.hdf", *run[:2]))
    assert not checkpoint.exists()


def test_a_finished_run_is_extended_to_the_same_bits(job):
    job.configure({"detector.near": {"save_photons": True, "jacobian": "mua"}, "grid": {"spacing": 2}})
    job("-n", 1001)
    whole = job.result("whole.hdf", "-n", 4321)
    assert_same_bits(job.result("job.hdf", "-n", 4321, "--resume"), whole)
    assert_same_bits(job.result("job.hdf", "-n", 4321, "--resume"), whole)


def test_a_changed_run_is_not_resumed(cpu_job):
    cpu_job()
    before = (cpu_job.folder / "job.hdf").read_bytes()
    for key, value in [("region.2.mua", 0.03), ("run.seed", 2), ("detector.near.radius", 1)]:
        assert key in cpu_job("-n", 5000, "--resume", "--set", f"{key}={value}", status=2).stderr
    layers(4).write(cpu_job.folder / "job")
    assert "mesh" in cpu_job("-n", 5000, "--resume", status=2).stderr
    assert (cpu_job.folder / "job.hdf").read_bytes() == before


@pytest.mark.parametrize("arguments", [("--seed", 2), ("-n", 5000, "--resume"), ("-n", 1e13, *OFTEN)])
def test_a_full_disk_leaves_the_earlier_file_whole(cpu_job, arguments):
    cpu_job()
    before = {path: path.read_bytes() for path in cpu_job.folder.iterdir()}
    assert "job.hdf" in cpu_job(*arguments, status=1, timeout=60, **full_disk(4096)).stderr
    assert {path: path.read_bytes() for path in cpu_job.folder.iterdir()} == before


def test_merging_pools_the_photons(job):
    parts = [
        job.result(f"{seed}.hdf", "--seed", seed, "-n", count)
        for seed, count in [(1, 2000), (2, 6000), (3, 2000)]
    ]
    job.tetmc("merge", "1.hdf", "2.hdf", "3.hdf", "-o", "all.hdf")
    whole, weights = Result(job.folder / "all.hdf"), np.array([0.2, 0.6, 0.2])
    assert (whole.summary["photons"], whole.summary["ended_by"]) == (10000, "merge")
    assert_ledger_closes(whole)
    for name in ("fractions.absorbed", "detectors.near.power"):
        values, errors = np.array(
            [(part.quantity(name).value, part.quantity(name).error) for part in parts]
        ).T
        assert whole.quantity(name).value == pytest.approx(weights @ values, rel=1e-6)
        assert whole.quantity(name).error == pytest.approx(np.linalg.norm(weights * errors), rel=0.25)
    np.testing.assert_allclose(
        whole.cells().value, weights @ [part.cells().value for part in parts], rtol=1e-5
    )


def test_merging_refuses_other_problems_and_repeated_streams(cpu_job):
    cpu_job("-o", "a.hdf")
    cpu_job("-o", "b.hdf", "--seed", 2)
    cpu_job("-o", "longer.hdf", "-n", 4000)
    cpu_job("-o", "darker.hdf", "--seed", 3, "--set", "region.1.mua=0.06")
    cpu_job.tetmc("merge", "a.hdf", "b.hdf", "-o", "ab.hdf")
    layers(4).write(cpu_job.folder / "job")
    cpu_job("-o", "finer.hdf", "--seed", 4)
    faults = {
        "a.hdf": "seed",
        "longer.hdf": "seed",
        "ab.hdf": "seed",
        "darker.hdf": "region.1.mua",
        "finer.hdf": "mesh",
    }
    for other, cause in {**faults, "job.ini": "job.ini"}.items():
        assert cause in cpu_job.tetmc("merge", "a.hdf", other, "-o", "out.hdf", status=2).stderr
    assert not cpu_job.files("*out.hdf")
