"""The package's tests of input, in a Python that has the sanitizers from its start."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from support import SANITIZED


@pytest.mark.skipif(not SANITIZED, reason="for the sanitized build")
def test_the_library_handles_pythons_input_cleanly(tmp_path):
    runtime = subprocess.check_output(["cc", "-print-file-name=libasan.so"], text=True).strip()
    # Python keeps much at its exit, and the sanitizer must find C++'s exceptions when it starts.
    variables = {
        "LD_PRELOAD": f"{runtime} libstdc++.so.6",
        "ASAN_OPTIONS": "detect_leaks=0",
        "PYTEST_ADDOPTS": "",
    }
    files = [Path(__file__).with_name(f"test_{name}.py") for name in ("bad_input", "meshes", "pmmc", "runs")]
    command = [sys.executable, "-m", "pytest", "-q", "--capture=sys", f"--basetemp={tmp_path}/inner", *files]
    done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True, check=False)
    assert done.returncode == 0 and " passed" in done.stdout, done.stdout + done.stderr
