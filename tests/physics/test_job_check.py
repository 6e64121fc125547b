"""What `tetmc check` says of a job before it runs: its memory, and where its detectors land."""

import json
import re

import pytest
from support import block, cube, merged

DISK = {"position": (1, 2, 0), "radius": 1}


@pytest.fixture
def check(simulate_cpu):
    def run(change, *arguments, cells=2):
        return simulate_cpu.run(
            "check", simulate_cpu.prepare(cube(cells), merged(block()[1], change)), *arguments
        )

    return run


@pytest.mark.parametrize("place", ["host", "gpu"])
def test_each_jacobian_takes_only_its_own_memory(check, place):
    def needed(jacobian, cells):
        report = check({"detector.d": {**DISK, "jacobian": jacobian}}, "--json", cells=cells)
        return json.loads(report.stdout)["memory"][place]

    none, mua, both = (needed(jacobian, 6) - needed(jacobian, 2) for jacobian in (None, "mua", "mua mus"))
    # Each takes one map: 16 batches of 8 bytes for each further tet, or a multiple.
    assert both - mua == pytest.approx(mua - none, rel=0.05)
    assert both - mua >= 16 * 8 * 6 * (6**3 - 2**3)


def test_a_job_too_large_for_the_memory_is_warned_of(check):
    assert check({}, cells=16).stderr == ""
    done = check({"run": {"batches": 256}, "time": {"gates": 100_000}}, "--json", cells=16)
    (warning,) = done.stderr.splitlines()
    assert "cannot run here" in warning and "time.gates" in warning
    terabytes = float(re.search(r"needs ([\d.]+) TB of host memory", warning)[1])
    assert json.loads(done.stdout)["memory"]["host"] == pytest.approx(1e12 * terabytes, rel=0.01)


def test_a_snapped_detector_is_reported_as_a_snapped_source_is(check):
    above = {"position": (1, 2, -3.5), "snap": True}
    job = {"source": above, "detector.moved": {**DISK, **above}, "detector.still": DISK}
    report = json.loads(check(job, "--json").stdout)
    for placed in (report["sources"]["source"], report["detectors"]["moved"]):
        assert [*placed["position"], placed["moved"]] == pytest.approx([1, 2, 0, 3.5], abs=1e-5)
    assert report["detectors"]["still"]["moved"] == 0
    assert re.findall(r"(\w+): .*snapped by 3.5 mm", check(job).stdout) == ["source", "moved"]


def test_many_buried_detectors_give_one_warning(check):
    detectors = {f"detector.d{i}": {"position": (i / 10, 0, 1), "radius": 2} for i in range(30)}
    (warning,) = check(detectors).stderr.splitlines()
    assert "30 detectors" in warning and "`d0`" in warning and len(warning) < 400
