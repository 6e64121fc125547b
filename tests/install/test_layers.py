"""tools/check_layers.py, which tools/lint.sh runs, passes a sound tree and finds each kind of fault."""

import subprocess
import sys

import pytest
from support import ROOT

SOUND = {
    "src/api/tetmc_run.h": "tetmc_status tetmc_run(void);",
    "src/api/tetmc_run.c": '#include "run/job.h"\ntetmc_status tetmc_run(void) { return job(); }',
    "src/cli/main.c": '#include "tetmc_run.h"\nint main(void) { tetmc_run(); }',
    "src/mpi/mpi_module.h": '#include "tetmc_run.h"',
    "src/run/job.h": '#include "mesh/mesh.h"\n/* As tetmc_run(). */\ntypedef tetmc_status (*Step)(void);',
    "src/mesh/mesh.h": '#include "config/config.h"\n#include "transport/vector.h"',
    "src/config/config.h": '#include "tetmc_run.h"\n#include <stdio.h>',
    "src/base/error.h": "",
    "kernels/transport/vector.h": "",
}


def check(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text + "\n")
    command = [sys.executable, ROOT / "tools/check_layers.py", root]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_a_sound_tree_passes(tmp_path):
    done = check(tmp_path, SOUND)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize(
    ("name", "text", "fault"),
    [
        ("src/base/up.c", '\n#include "run/job.h"', "src/base/up.c:2: base uses run"),
        ("src/base/up.c", '#include "../run/job.h"', "base uses run"),
        ("kernels/cuda/walk.cu", "#include <base/error.h>", "kernels uses base"),
        ("src/config/back.c", '#include "mesh/mesh.h"', "cycle"),
        ("kernels/transport/job.h", "", "has the same name"),
        ("src/run/own.c", "tetmc_status\ntetmc_extra(int n) { return 0; }", "tetmc_extra is defined"),
        ("src/cli/own.c", "char *tetmc_extra(void) { return 0; }", "tetmc_extra is defined"),
        ("src/run/own.c", "void f(void) { tetmc_free(*thing); }", "tetmc_free is called"),
        ("src/cli/inside.c", '#include "base/error.h"', "only the public headers"),
        ("src/api/tetmc_leak.h", '#include "base/error.h"', "not installed"),
        ("src/novel/thing.c", "", "has no layer"),
    ],
)
def test_each_fault_is_found(tmp_path, name, text, fault):
    done = check(tmp_path, {**SOUND, name: text})
    assert done.returncode == 1 and fault in done.stderr and done.stderr.count("\n") == 1
