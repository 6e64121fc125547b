"""A GPU that cannot be used says why: its driver is too old, or the process was forked after CUDA started.

These build their own helpers, so that they need only the program, libtetmc.so and a C compiler.
"""

import json
import os
from pathlib import Path

import pytest

from .test_headers import LIBRARY, TODAY, build_and_run, run

HERE = Path(__file__).parent


def test_too_old_a_driver_is_named_with_both_versions(workshop, tmp_path):
    run("cc", "-shared", "-fPIC", HERE / "old_driver.c", "-o", tmp_path / "libcuda.so.1")
    folders = filter(None, [str(tmp_path), os.environ.get("LD_LIBRARY_PATH")])
    old = {**os.environ, "LD_LIBRARY_PATH": ":".join(folders)}
    refusal = workshop("job.ini", "--device", "cuda", status=1, env=old).stderr
    if "built without CUDA" in refusal:
        pytest.skip("needs a build with CUDA, though no GPU")
    cause = "the driver serves CUDA 10.2, and this tetmc was built with CUDA 1"
    assert cause in refusal and "--device cpu" in refusal
    assert not (workshop.folder / "job.hdf").exists()

    passed_over = workshop("job.ini", "--device", "auto", "--json", env=old)
    assert passed_over.stderr.count(cause) == 1 and json.loads(passed_over.stdout)["device"] == "cpu"
    assert cause in workshop("smooth", "a.hdf", "-o", "smooth.nii", env=old).stderr
    assert "driver" not in workshop("job.ini", "--device", "cpu", env=old).stderr


# Where a GPU is required, a missing library must fail the test.
@pytest.mark.skipif(
    not LIBRARY.exists() and os.environ.get("TETMC_REQUIRE_GPU") != "1",
    reason="needs the build folder's libtetmc.so",
)
def test_a_forked_child_has_the_cpu_and_is_told_why_not_the_gpu(workshop, device, monkeypatch):
    monkeypatch.setenv("DEVICE", device)
    printed = build_and_run((HERE / "forking_host.c").read_text(), TODAY, workshop.folder)
    runs = dict(line.split(": ", 1) for line in printed.splitlines())
    assert runs["before"].startswith("absorbed 0.") and runs["after"] == runs["before"]
    assert runs["cpu"].startswith("absorbed 0.")
    for name in ("inherited", "new"):
        if device == "cpu":
            assert runs[name] == runs["before"]
        else:
            assert runs[name].startswith("status 1, this process was forked after CUDA had started")
            assert "spawn" in runs[name]
